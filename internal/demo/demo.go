// Package demo serves a small invented site, a bicycle workshop's, with faults
// planted in it.
package demo

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"
)

// Fault is something wrong that is planted in the site.
type Fault struct {
	Description string
	// Findings are what an audit should make of it.
	Findings []Finding
}

// Finding is a rule, and the path at which it should fire.
type Finding struct{ Rule, Path string }

// Faults says what is planted in the site.
var Faults = []Fault{
	{"a footer link to a page that is gone, and a guide that links to another", []Finding{
		{"link.broken", "/about"}, {"link.broken", "/guides/fix-a-puncture"},
	}},
	{"a link that redirects twice, and one that redirects in a loop", []Finding{
		{"redirect.chain", "/servicing"}, {"redirect.loop", "/hire"},
	}},
	{"an offer that is in the sitemap but that nothing links to", []Finding{{"graph.orphan", "/offers/spring-service"}}},
	{"one product described twice, in almost the same words", []Finding{
		{"content.near-duplicate", "/shop/city-bike"}, {"content.near-duplicate", "/shop/city-bike-green"},
	}},
	{"journal entries four and five clicks deep", []Finding{{"graph.deep", "/journal/4"}, {"graph.deep", "/journal/5"}}},
	{"a page without a title, and an image without alt text", []Finding{{"title.missing", "/contact"}, {"image.alt-missing", "/about"}}},
	{"a product picture that is missing", []Finding{{"asset.broken", "/shop/touring-bike"}}},
	{"a service page that is in the sitemap but marked noindex", []Finding{
		{"index.noindex", "/repairs/wheel-building"}, {"sitemap.bad-url", "/repairs/wheel-building"},
	}},
	{"a tracking parameter on an internal link", []Finding{{"url.parameters", "/"}}},
	{"no phone number, and no address in the shop's structured data", []Finding{{"business.missing", "/"}, {"schema.required", "/"}}},
}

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

var sitemap = []string{
	"/", "/about", "/contact", "/repairs/", "/repairs/wheel-building", "/shop/", "/shop/city-bike", "/shop/city-bike-green",
	"/shop/touring-bike", "/guides/", "/guides/fix-a-puncture", "/guides/winter-riding", "/journal/", "/offers/spring-service",
}

// published is every page's date, so that a second crawl finds it unchanged.
var published = time.Date(2025, time.March, 3, 9, 0, 0, 0, time.UTC)

// Handler returns the site.
func Handler() http.Handler {
	mux := http.NewServeMux()
	names, _ := fs.Glob(files, "pages/*.html") // The pattern is valid.
	for _, name := range names {
		var page bytes.Buffer
		if err := template.Must(template.ParseFS(files, "layout.html", name)).Execute(&page, nil); err != nil {
			panic(err) // The templates are built in, and a test runs them.
		}
		path := "/" + strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(name, "pages/"), ".html"), "_", "/")
		mux.HandleFunc(strings.Replace(path, "index", "{$}", 1), func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "page.html", published, bytes.NewReader(page.Bytes()))
		})
	}
	for from, to := range redirects {
		mux.Handle(from, http.RedirectHandler(to, http.StatusMovedPermanently))
	}
	mux.HandleFunc("/price-list.pdf", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "%PDF-1.4\n") })
	for _, name := range []string{"workshop", "city-black", "city-green"} {
		mux.HandleFunc("/images/"+name+".jpg", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\xff\xd8\xff\xd9") })
	}
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "User-agent: *\nDisallow: /basket\n\nSitemap: http://%s/sitemap.xml\n", local(r))
	})
	mux.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `<?xml version="1.0" encoding="UTF-8"?>`+"\n"+`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`+"\n")
		for _, path := range sitemap {
			fmt.Fprintf(w, "<url><loc>http://%s%s</loc></url>\n", local(r), path)
		}
		fmt.Fprint(w, "</urlset>\n")
	})
	return mux
}

func local(r *http.Request) string { return template.HTMLEscapeString(r.Host) }

// Server is the site, being served on loopback.
type Server struct {
	// URL is its homepage.
	URL    string
	server *http.Server
	served chan error
}

// Start serves the site on a free port.
func Start(ctx context.Context) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("serving the demo site: %w", err)
	}
	s := &Server{
		URL:    "http://" + listener.Addr().String() + "/",
		server: &http.Server{Handler: Handler(), ReadHeaderTimeout: 10 * time.Second},
		served: make(chan error, 1),
	}
	go func() { s.served <- s.server.Serve(listener) }()
	return s, nil
}

// Close stops serving.
func (s *Server) Close() error {
	err := s.server.Close()
	if served := <-s.served; !errors.Is(served, http.ErrServerClosed) {
		return served
	}
	return err
}
