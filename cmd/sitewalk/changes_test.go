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
	var edited atomic.Bool
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		brand := "Acme"
		if edited.Load() {
			brand = "Bolt\u009b"
		}
		if !slices.Contains([]string{"/", "/a", "/b"}, r.URL.Path) || edited.Load() && r.URL.Path == "/b" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, `<html><title>%s | %s</title><a href="/a">A</a> <a href="/b">B</a>`, r.URL.Path, brand)
	}))
	fails := func(wantCode int, want string, args ...string) {
		t.Helper()
		code, _, stderr := command(t, "", append([]string{"changes"}, args...)...)
		if wantText(t, stderr, want); code != wantCode {
			t.Errorf("%v: exit code %d, want %d", args, code, wantCode)
		}
	}
	succeed(t, "crawl "+url)
	fails(exitFailed, "crawl again, or choose one with --since")
	edited.Store(true)
	succeed(t, "crawl "+url)
	wantText(t, succeed(t, "changes"), "from crawl 1 (", "removed       /b was removed (now 404)\n", "2 pages changed title: “Acme” became “Bolt ”\n")
	wantText(t, succeed(t, "changes --limit 1"), "--limit 3 lists all")
	wantText(t, succeed(t, "changes --url /b --kind title"), "No change matches.")
	if got := decode[inventory.Changes](t, succeed(t, "changes --json --kind title,added"))[0]; len(got.Entries) != 1 || got.Entries[0].PageCount != 2 {
		t.Errorf("titles: got %+v", got.Entries)
	}
	succeed(t, "crawl "+url)
	wantText(t, succeed(t, "changes"), "No changes were found.")
	wantText(t, succeed(t, "changes --json"), `"entries": []`)
	wantText(t, succeed(t, "changes --since 1"), "to crawl 3 (", "/b was removed")
	wantText(t, succeed(t, "changes --crawl 2"), "/b was removed")
	fails(exitUsage, `kind of change "colour"`, "--kind", "colour")
	fails(exitFailed, "crawl 9 of", "--since", "9")
}
