package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestSitesAreAddedChangedAndRemoved(t *testing.T) {
	url := serve(t, demo.Handler())
	wantText(t, succeed(t, "site list"), "There are no sites")
	wantText(t, succeed(t, "site add --cadence 7 --profile inventory --ignore-robots "+url),
		"inventory of up to 1,000 pages, every 7 days, ignoring robots.txt. Its first crawl is queued.")
	succeed(t, "site add --site second "+url)

	site := decode[service.Site](t, succeed(t, "site set --json --max-pages 40 --ignore-robots=false "+url))[0]
	want := service.Settings{Options: sitewalk.Options{Profile: sitewalk.ProfileInventory, MaxPages: 40}, CadenceDays: 7}
	if diff := cmp.Diff(want, site.Settings); diff != "" || !site.Private {
		t.Errorf("private is %v, and the settings (-want +got):\n%s", site.Private, diff)
	}
	wantText(t, succeed(t, "site cancel second"), "Cancelled")
	wantText(t, succeed(t, "site cancel second"), "No crawl of second is running")
	wantText(t, strings.Join(strings.Fields(succeed(t, "site list")), " "), "every 7 days queued", "on request idle 0", "cancelled")
	wantText(t, succeed(t, "site crawl second"), "is queued")

	succeed(t, "site remove second --yes")
	wantText(t, succeed(t, "site list --json"), `"state": "queued"`)
	if sites := decode[[]service.Site](t, succeed(t, "site list --json"))[0]; len(sites) != 1 || sites[0].Key != site.Key {
		t.Errorf("what is left: %+v", sites)
	}
}

func TestSiteMistakes(t *testing.T) {
	url := serve(t, demo.Handler())
	fail := func(want int, line, text string) {
		t.Helper()
		if code, _, stderr := command(t, "", strings.Fields(line)...); code != want || !strings.Contains(stderr, text) {
			t.Errorf("sitewalk %s: exit code %d: %s", line, code, stderr)
		}
	}
	fail(exitUsage, "site add ftp://127.0.0.1", "URL")
	fail(exitUsage, "site add --cadence -1 "+url, "cadence")
	fail(exitUsage, "site add --profile quick "+url, "quick")
	fail(exitFailed, "site crawl "+url, `"sitewalk site list" lists`)
	fail(exitFailed, "site list --db typo.db", "no database typo.db")
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("they left %v", files)
	}
	succeed(t, "site add "+url)
	fail(exitFailed, "site add "+url, `already added; "sitewalk site set"`)
	fail(exitUsage, "site remove "+url, "needs --yes")
	fail(exitUsage, "site set --profile site-read --ignore-robots "+url, "IgnoreRobots")
}
