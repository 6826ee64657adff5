package listing

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sitewalk-go/sitewalk"
)

// PauseCause says why a crawl is pausing, such as "the site asked for a pause".
func PauseCause(pause sitewalk.Pause) string {
	gap := fmt.Sprintf("%g s between requests", pause.Gap.Seconds())
	return cmp.Or(map[sitewalk.PauseCause]string{
		sitewalk.PauseAsked:      "the site asked for a pause",
		sitewalk.PauseRefused:    "the site is refusing requests",
		sitewalk.PauseDown:       "the site seems to be down",
		sitewalk.PauseCrawlDelay: "the site's Crawl-delay calls for " + gap,
		sitewalk.PauseGap:        "its options call for " + gap,
		sitewalk.PauseInherited:  "the site was promised a pause in another crawl",
	}[pause.Cause], "the site is being left alone")
}

// Pause says until when a crawl is pausing, in local time, and why.
func Pause(pause sitewalk.Pause) string {
	return "paused until " + pause.Until.Local().Format(time.TimeOnly) + ": " + PauseCause(pause)
}
