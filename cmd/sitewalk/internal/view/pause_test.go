package view

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestAPauseIsToldOnceAndOnlyWhileItLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pause := sitewalk.Pause{Cause: sitewalk.PauseAsked, Until: time.Now().Add(2 * time.Minute)}
		want := "paused until " + pause.Until.Format(time.TimeOnly) + ": the site asked for a pause"
		var out strings.Builder
		progress := StartProgress(&out, false)
		progress.Paused(pause)
		progress.Paused(pause)
		progress.Stop()
		if got := out.String(); got != "The crawl is "+want+".\n" {
			t.Errorf("the progress is %q", got)
		}
		site := &service.Site{Job: &service.Job{Pause: pause}}
		for _, listed := range []bool{true, false} {
			if row := strings.Join(SiteRow(site, nil), " "); strings.Contains(row, want) != listed {
				t.Errorf("at %s the row is %q", time.Now(), row)
			}
			time.Sleep(time.Until(pause.Until))
		}
	})
}
