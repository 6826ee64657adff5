// Package demo serves a small invented site, a bicycle workshop's, with faults planted in it.
package demo

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"time"
)

// Each file in pages defines the templates that layout.html uses. Its name is its
// path with "_" for "/", and "index" for the directory itself.
//
//go:embed layout.html pages
var files embed.FS

var redirects = map[string]string{
	"/servicing":  "/repairs",
	"/repairs":    "/repairs/",
	"/hire":       "/hire/bikes",
	"/hire/bikes": "/hire",
}

const emptyJPEG = "\xff\xd8\xff\xd9"

var assets = map[string]struct{ mediaType, content string }{
	"/price-list.pdf":        {"application/pdf", "%PDF-1.4\n"},
	"/images/workshop.jpg":   {"image/jpeg", emptyJPEG},
	"/images/city-black.jpg": {"image/jpeg", emptyJPEG},
	"/images/city-green.jpg": {"image/jpeg", emptyJPEG},
	"/js/analytics.js":       {"text/javascript", "// It counts nothing.\n"},
	"/js/booking.js":         {"text/javascript", `document.getElementById("app").textContent = "We have room on Thursday.";`},
}

var sitemap = []string{
	"/", "/about", "/contact", "/repairs/", "/repairs/book", "/repairs/wheel-building", "/shop/", "/shop/city-bike",
	"/shop/city-bike-green", "/shop/touring-bike", "/guides/", "/guides/fix-a-puncture", "/guides/tyres", "/guides/winter-riding",
	"/journal/", "/offers/spring-service",
}

const robots = `User-agent: *
Disallow: /basket

User-agent: GPTBot
Disallow: /

User-agent: OAI-SearchBot
Disallow: /basket
Disallow: /guides/

Sitemap: http://%s/sitemap.xml
`

// formerPaths says where pages were in the earlier edition, with "" for one that it lacked.
var formerPaths = map[string]string{"/guides/tyres": "/guides/choosing-tyres", "/repairs/book": ""}

// published is every page's date, so that a second crawl finds it unchanged.
var published = time.Date(2025, time.March, 3, 9, 0, 0, 0, time.UTC)

// edition is one state of the site. The pages' templates are given its fields.
type edition struct {
	// Earlier is true for the site as it was a month ago.
	Earlier bool
	// Neighbour is the homepage of another site to link to, if there is one.
	Neighbour string
}

// Handler returns the site. It names no other host.
func Handler() http.Handler { return edition{}.handler() }

func (e edition) handler() http.Handler {
	mux := http.NewServeMux()
	names, _ := fs.Glob(files, "pages/*.html") // The pattern is valid.
	for _, name := range names {
		path := "/" + strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(name, "pages/"), ".html"), "_", "/")
		if path = e.pathOf(path); path != "" {
			mux.Handle(strings.Replace(path, "index", "{$}", 1), e.page(name, strings.TrimSuffix(path, "index")))
		}
	}
	for from, to := range redirects {
		mux.Handle(from, http.RedirectHandler(to, http.StatusMovedPermanently))
	}
	for path, asset := range assets {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", asset.mediaType)
			fmt.Fprint(w, asset.content)
		})
	}
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, robots, local(r)) })
	mux.HandleFunc("/sitemap.xml", e.serveSitemap)
	return mux
}

// pathOf returns the path that one of today's pages has in this edition, or "".
func (e edition) pathOf(path string) string {
	if former, differs := formerPaths[path]; differs && e.Earlier {
		return former
	}
	return path
}

func (e edition) page(name, path string) http.HandlerFunc {
	data := struct {
		edition
		Path string
	}{e, path}
	var page bytes.Buffer
	if err := template.Must(template.ParseFS(files, "layout.html", name)).Execute(&page, data); err != nil {
		panic(err) // The templates are built in, and a test runs them.
	}
	modified := published
	if e.Earlier {
		modified = published.AddDate(0, -1, 0)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "page.html", modified, bytes.NewReader(page.Bytes()))
	}
}

func (e edition) serveSitemap(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, `<?xml version="1.0" encoding="UTF-8"?>`+"\n"+`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`+"\n")
	for _, path := range sitemap {
		if path = e.pathOf(path); path != "" {
			fmt.Fprintf(w, "<url><loc>http://%s%s</loc></url>\n", local(r), path)
		}
	}
	fmt.Fprint(w, "</urlset>\n")
}

func local(r *http.Request) string { return template.HTMLEscapeString(r.Host) }
