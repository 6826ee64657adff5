package sitewalk

import (
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// minPause is the shortest wait that [Wiring.Paused] is told of.
const minPause = 1500 * time.Millisecond

// Pause is a time in which one of a site's hosts is sent no request.
type Pause struct {
	Host  string     `json:"host"`
	Cause PauseCause `json:"cause"`
	// Until is when the next request may start.
	Until time.Time `json:"until"`
	// Gap is the time between requests, for [PauseCrawlDelay] and [PauseGap].
	Gap time.Duration `json:"gap,omitempty"`
}

// PauseCause is why a crawl pauses. Later releases may add causes.
type PauseCause string

// The causes.
const (
	PauseAsked      PauseCause = "asked"       // by a Retry-After
	PauseRefused    PauseCause = "refused"     // the host throttled or challenged the crawler, and named no time
	PauseDown       PauseCause = "down"        // it answered with a server error, or not at all
	PauseCrawlDelay PauseCause = "crawl_delay" // in its robots.txt
	PauseGap        PauseCause = "gap"         // [Options.Gap]
	PauseInherited  PauseCause = "inherited"   // it began in another crawl of the host
)

// backoffCause returns the cause of the pause that follows a failure.
func backoffCause(failure storage.Reason, asked bool) PauseCause {
	switch {
	case asked:
		return PauseAsked
	case failure == storage.ReasonThrottled || failure == storage.ReasonChallenge:
		return PauseRefused
	}
	return PauseDown
}

// gapPause returns the wait for the gap between two requests to pass.
func (g *gate) gapPause(now time.Time) Pause {
	pause := Pause{Cause: PauseGap, Gap: g.gap, Until: now.Add(time.Duration((1-g.pace.TokensAt(now))*float64(g.gap)) + 1)}
	if g.gap > g.options.Gap {
		pause.Cause = PauseCrawlDelay
	}
	return pause
}
