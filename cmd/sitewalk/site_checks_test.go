package main

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestASitesChecksAreKeptUntilSwitchedOff(t *testing.T) {
	url := serve(t, testsite.HTML(""))
	wantText(t, succeed(t, "site add --check outside,assets "+url), "checking assets and outside links")
	wantText(t, succeed(t, "site set --cadence 7 "+url), "every 7 days, checking assets and outside links")
	wantText(t, succeed(t, "site set --check assets "+url), "checking assets.")
	code, _, stderr := command(t, "", "site", "set", "--profile", "site-read", url)
	if code != exitUsage || !strings.Contains(stderr, "site read") {
		t.Errorf("a site read with checks: exit code %d: %s", code, stderr)
	}
	site := decode[service.Site](t, succeed(t, "site set --json --check none --profile site-read "+url))[0]
	if checks := site.Settings.Options.Check; len(checks) > 0 {
		t.Errorf("the checks are still %v", checks)
	}
}

func TestTheCommandsChecksObeyTheOptOutList(t *testing.T) {
	var requests atomic.Int64
	shy := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	url := serve(t, testsite.Links(strings.Replace(shy, "127.0.0.1", "localhost", 1)))
	succeed(t, "opt-out add localhost")
	for _, line := range []string{"crawl --check outside " + url, "audit --check outside"} {
		succeed(t, line)
		crawl := decode[[]storage.Crawl](t, succeed(t, "crawls --json"))[0][0]
		if check := crawl.Checked(storage.CheckOutside); check == nil || check.Unknown != 1 || requests.Load() > 0 {
			t.Errorf("sitewalk %s made %d requests, with the result %+v", line, requests.Load(), check)
		}
	}
}

func TestAURLThatNeedsALoginIsNotCalledBroken(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/{$}", testsite.Links("/members", "/staff", "/gone"))
	mux.Handle("/members", testsite.Status(http.StatusUnauthorized))
	mux.Handle("/staff", testsite.Status(http.StatusUnauthorized))
	wantText(t, succeed(t, "crawl "+serve(t, mux)), "1 broken, 2 behind a login")
	wantText(t, strings.Join(strings.Fields(succeed(t, "crawls")), " "), " 1 1 finished")
}
