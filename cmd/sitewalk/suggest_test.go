package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestSuggest(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/{$}", testsite.HTML(`<title>Acme</title><p>Book boiler servicing before the burner fails.</p>`))
	site.Handle("/boilers", testsite.HTML(`<title>Boiler servicing</title><p>Our boiler servicing checks the burner and flue.</p>`))
	site.Handle("/drains", testsite.HTML(`<title>Blocked drains</title><p>We clear roots and grease with a jet.</p>`))
	site.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, r *http.Request) {
		testsite.Sitemap("http://"+r.Host+"/boilers", "http://"+r.Host+"/drains")(w, r)
	})
	db := filepath.Join(t.TempDir(), "test.db")
	succeed(t, fmt.Sprintf("crawl %s --db %s", serve(t, site), db))

	wantText(t, succeed(t, "suggest --db "+db),
		"1. On /, link to /boilers (an orphan)", "Book [[boiler servicing]] before the burner fails.",
		"depth none → 1, link score 100 → 100", "No sentence was found for 1 page", "/drains  Blocked drains")
	wantText(t, succeed(t, "suggest --json --limit 1 --to /boilers --db "+db), `"anchor": "boiler servicing"`, `"unmatched": []`)
	wantText(t, succeed(t, "suggest --json --from /drains --db "+db), `"suggestions": []`)
	wantText(t, succeed(t, "suggest --to /drains --db "+db), "No suggestions: no sentence was found")
	code, _, stderr := command(t, "", "suggest", "--to", "/nowhere", "--db", db)
	wantText(t, stderr, "/nowhere")
	if code != exitFailed {
		t.Errorf("a page that was not crawled gave exit code %d", code)
	}
}
