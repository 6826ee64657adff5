//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/sitewalk-go/sitewalk/internal/bench/wcxb"
)

// compareOnHeavyPages runs colly and the command on WCXB's pages, which an index page links to. Neither follows their links.
func (b *bench) compareOnHeavyPages(ctx context.Context) error {
	folder := os.Getenv("SITEWALK_WCXB")
	if folder == "" {
		log.Print("SITEWALK_WCXB is not set, so WCXB's pages are left out")
		return nil
	}
	site, err := wcxbSite(folder)
	if err != nil {
		return err
	}
	server := httptest.NewServer(site)
	defer server.Close()
	r, err := b.table(ctx, "WCXB's pages",
		job{"colly", task{Kind: collyTask, Sites: []string{server.URL + "/"}, Shallow: true}.run},
		b.firstCrawl(server.URL, "--max-depth", "1"))
	if err == nil {
		printRatio("times colly's speed, into SQLite", r[0].Took, r[1].Took)
	}
	return err
}

func wcxbSite(folder string) (http.Handler, error) {
	pages, err := wcxb.Load(folder)
	if err != nil {
		return nil, err
	}
	site := http.NewServeMux()
	var index []byte
	for _, page := range pages {
		index = fmt.Appendf(index, `<a href="/%s">Page %[1]s</a> `, page.ID)
		site.Handle("/"+page.ID, htmlFrom(page.HTML))
	}
	site.Handle("/{$}", htmlFrom(func() ([]byte, error) { return index, nil }))
	return site, nil
}

func htmlFrom(read func() ([]byte, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		body, err := read()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		writeHTML(w, body)
	}
}

// compareOnManyLinks runs the commands that read every link on a site with a million of them.
func (b *bench) compareOnManyLinks(ctx context.Context) error {
	for _, distinct := range []bool{false, true} {
		title := "200 pages of 5,000 links, in 5,000 forms"
		if distinct {
			title = "200 pages of 5,000 links, each with a text of its own"
		}
		server := httptest.NewServer(linkHeavySite{newProse(), distinct})
		_, err := b.table(ctx, title, b.firstCrawl(server.URL), b.commandJob("anchors"), b.commandJob("suggest"), b.reportJob())
		server.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// linkHeavySite has few pages, which link to each other many times.
type linkHeavySite struct {
	prose prose
	// distinct gives each link a text that no other has. Otherwise all pages have the same links.
	distinct bool
}

func (s linkHeavySite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const pages, links = 200, 5000
	page, ok := pageAt(r.URL.Path, pages)
	if !ok {
		http.NotFound(w, r)
		return
	}
	body := fmt.Appendf(nil, `<!doctype html><html lang="en"><title>Article %d</title><main><h1>Article %[1]d</h1><p>%s</p><ul>`,
		page, s.prose.text(page))
	for link := range links {
		number := link
		if s.distinct {
			number += page * links
		}
		body = fmt.Appendf(body, `<li><a href="%s">Entry %d of the list</a></li>`, pathOf(link%pages), number)
	}
	writeHTML(w, append(body, "</ul></main>"...))
}
