package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestRedirectsSuggest(t *testing.T) {
	var guide atomic.Value
	guide.Store("/old")
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprintf(w, "<html><title>Home</title><p>Welcome to the shop. <a href=%s>Our guide</a>", guide.Load())
		case guide.Load():
			fmt.Fprint(w, "<html><title>Fix a puncture</title><p>Take the wheel off, find the hole, and patch the tube.")
		default:
			http.NotFound(w, r)
		}
	}))
	succeed(t, "crawl "+url)
	guide.Store("/new")
	succeed(t, "crawl "+url)

	wantText(t, succeed(t, "redirects suggest"), "from,to,confidence,reason\n"+url+"/old,"+url+"/new,0.9")
	wantText(t, succeed(t, "redirects suggest --json"), `"to": "`+url+`/new"`)
	wantText(t, succeed(t, "redirects suggest --format _redirects"), "\n/old /new 301\n")
	wantText(t, succeed(t, "redirects suggest --format _redirects --min-confidence 1"), "\n# /old /new 301\n")
	for flags, want := range map[string]string{
		"--format iis": "iis", "--json --format nginx": "--format", "--min-confidence 70": "70", "--against typo": "typo",
		"--crawl 1": "old pages", "--baseline 2": "baseline 2",
	} {
		code, stdout, stderr := command(t, "", strings.Fields("redirects suggest "+flags)...)
		if code == 0 || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s gave %d, %q and %q", flags, code, stdout, stderr)
		}
	}
}
