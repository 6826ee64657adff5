package main

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk/inventory"
)

func TestChanges(t *testing.T) {
	var edited, down atomic.Bool
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		brand := "Acme"
		if edited.Load() {
			brand = "Bolt\u009b"
		}
		if down.Load() || !slices.Contains([]string{"/", "/a", "/b"}, r.URL.Path) || edited.Load() && r.URL.Path == "/b" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, `<html><title>%s | %s</title><a href="/a">A</a> <a href="/b">B</a>`, r.URL.Path, brand)
	}))
	fails := func(wantCode int, want string, args ...string) {
		t.Helper()
		code, _, stderr := command(t, "", append([]string{"changes"}, args...)...)
		wantText(t, stderr, want)
		if code != wantCode {
			t.Errorf("%v: exit code %d, want %d", args, code, wantCode)
		}
	}
	succeed(t, "crawl "+url)
	fails(exitFailed, "has only one finished crawl; another is needed")
	edited.Store(true)
	succeed(t, "crawl "+url)
	wantText(t, succeed(t, "changes"), "from crawl 1 (", " /b was removed (now 404)\n",
		"2 pages changed title: “…| Acme” became “…| Bolt ”\n")
	wantText(t, succeed(t, "changes --limit 1"), "and 2 more; --limit shows them")
	wantText(t, succeed(t, "changes --limit unlimited --url /a"), "on /a: “/a | Acme”, now “/a | Bolt ”")
	wantText(t, succeed(t, "changes --crawl 1 --baseline 2"), "This reads backwards")
	fails(exitUsage, "crawl 2 with itself", "--baseline", "2")
	wantText(t, succeed(t, "changes --url /b --kind title"), "No change matches.")
	if got := decode[inventory.Changes](t, succeed(t, "changes --json --kind title,added"))[0]; len(got.Entries) != 1 ||
		got.Entries[0].PageCount != 2 {
		t.Errorf("titles: got %+v", got.Entries)
	}
	succeed(t, "crawl "+url)
	wantText(t, succeed(t, "changes"), "No changes were found.")
	wantText(t, succeed(t, "changes --json"), `"entries": []`)
	wantText(t, succeed(t, "changes --baseline 1"), "to crawl 3 (", "/b was removed")
	wantText(t, succeed(t, "changes --crawl 2"), "/b was removed")
	fails(exitUsage, `kind of change "colour"`, "--kind", "colour")
	fails(exitFailed, "crawl 9 of", "--baseline", "9")
	succeed(t, "crawl --exclude /elsewhere "+url)
	fails(exitFailed, "crawl again, or choose one with --baseline")
	down.Store(true)
	command(t, "", "crawl", url)
	fails(0, "Crawl 5 is newer, but failed", "--baseline", "1")
	fails(exitFailed, "crawl 5 failed, so it has no pages to compare", "--crawl", "5")
}
