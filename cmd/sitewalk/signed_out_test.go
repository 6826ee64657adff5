package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestASignedOutCrawlIsNoSuccess(t *testing.T) {
	var left atomic.Int32
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/robots.txt":
			http.NotFound(w, r)
		case r.URL.Path == "/login":
			fmt.Fprint(w, `<!doctype html><form method=post><input name=user><input type=password name=password></form>`)
		case left.Add(-1) < 0:
			http.Redirect(w, r, "/login", http.StatusFound)
		default:
			fmt.Fprintf(w, `<!doctype html><title>%s</title><a href=/a>A</a> <a href=/b>B</a> <a href=/c>C</a>`, r.URL.Path)
		}
	}))
	for _, pages := range []int32{2, 0} {
		db := t.TempDir() + "/crawls.db"
		crawl := "crawl " + url + " --allow-private --header Cookie:sid=0123456789abcdef"
		for _, line := range []string{crawl, crawl + " --fail-on error", "audit --fail-on error"} {
			left.Store(pages)
			code, stdout, stderr := command(t, "", append(strings.Fields(line), "--db", db)...)
			if code != 1 {
				t.Errorf("%s, after %d pages: the exit code is %d, want 1", line, pages, code)
			}
			wantText(t, stderr, "sign in again, and crawl again")
			if pages == 0 {
				wantText(t, stdout, "The audit could judge nothing.")
			}
		}
	}
}
