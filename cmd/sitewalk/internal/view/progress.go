package view

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const (
	barInterval  = 100 * time.Millisecond
	lineInterval = 5 * time.Second
	barWidth     = 24
	clearLine    = "\r\x1b[K"
)

// Progress shows a crawl's progress: on a terminal as one line that is redrawn, and
// elsewhere as a new line every few seconds.
type Progress struct {
	out      io.Writer
	terminal *os.File // nil if out is not one
	started  time.Time
	done     chan struct{}
	drawing  sync.WaitGroup

	mu     sync.Mutex
	latest sitewalk.Progress
	// pausedUntil is the end of the last pause that it has told of.
	pausedUntil time.Time
}

// StartProgress shows progress until Stop is called. With quiet it shows nothing.
func StartProgress(out io.Writer, quiet bool) *Progress {
	p := &Progress{out: out, started: time.Now(), done: make(chan struct{})}
	interval := lineInterval
	if quiet {
		p.out = io.Discard
	} else if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.terminal, interval = file, barInterval
	}
	p.drawing.Go(func() {
		ticks := time.Tick(interval)
		for {
			select {
			case <-ticks:
				p.draw()
			case <-p.done:
				return
			}
		}
	})
	return p
}

// Update takes what the crawler reports.
func (p *Progress) Update(now sitewalk.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case now.Phase == sitewalk.PhaseWaiting:
		p.say("Waiting for another crawl of " + now.Site + " to end. If its process was killed, this takes up to 10 s.")
	case now.Phase == sitewalk.PhaseChecking:
		if p.terminal == nil && p.latest.Phase != now.Phase {
			p.say(fmt.Sprintf("Checking what the pages of crawl %d of %s load or link to.", now.Crawl, now.Site))
		}
	case p.latest.Crawl == 0 && now.Resumed:
		p.say(fmt.Sprintf("Resuming crawl %d of %s, which has %s.", now.Crawl, now.Site, textutil.Plural(now.Counts.OK, "page")))
	case p.terminal == nil && p.latest.Counts.OK == 0 && now.Counts.OK > 0: // No sooner, so that a failure is one line.
		p.say(fmt.Sprintf("Crawl %d of %s is under way.", now.Crawl, now.Site))
	}
	p.latest = now
}

// Paused tells of a pause that is long enough to look like a hang. The gap between two requests is none.
func (p *Progress) Paused(pause sitewalk.Pause) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pause.Gap == 0 && min(time.Until(pause.Until), pause.Until.Sub(p.pausedUntil)) > lineInterval {
		p.pausedUntil = pause.Until
		p.say("The crawl is " + listing.Pause(pause) + ".")
	}
}

func (p *Progress) say(line string) {
	if p.terminal != nil {
		fmt.Fprint(p.out, clearLine)
	}
	fmt.Fprintln(p.out, textutil.Printable(line))
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.latest.Crawl == 0 {
		return
	}
	status := describeProgress(p.latest, time.Since(p.started))
	if p.terminal == nil {
		p.say(status)
		return
	}
	// A line that wraps could not be drawn over.
	line := []rune(bar(p.latest) + " " + status)
	if width, _, err := term.GetSize(int(p.terminal.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	fmt.Fprint(p.out, clearLine+string(line))
}

// Stop ends the display, and clears its line.
func (p *Progress) Stop() {
	close(p.done)
	p.drawing.Wait()
	if p.terminal != nil {
		fmt.Fprint(p.out, clearLine)
	}
}

func bar(now sitewalk.Progress) string {
	done, remaining := now.Counts.Total(), now.Remaining
	if now.Phase == sitewalk.PhaseChecking {
		done, _, remaining = checksSoFar(now)
	}
	filled := barWidth * done / max(done+remaining, 1)
	return strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)
}

func describeProgress(now sitewalk.Progress, elapsed time.Duration) string {
	parts := []string{textutil.Plural(now.Counts.OK, "URL") + " read"} // Which are utility pages is known only at the end.
	parts = listing.AppendCount(parts, now.Counts.Failed(), "broken")
	parts = listing.AppendCount(parts, now.Counts.Refused, "refused")
	switch now.Phase {
	case sitewalk.PhaseSitemaps:
		parts = append(parts, "reading sitemaps")
	case sitewalk.PhaseChecking:
		parts = describeChecking(now)
	case sitewalk.PhaseAnalyzing:
		parts = append(parts, "computing the link graph")
	default:
		parts = append(parts, textutil.Number(now.Remaining)+" to go")
	}
	return strings.Join(append(parts, elapsed.Truncate(time.Second).String()), ", ")
}
