package testsite

import (
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// Respond answers with a status, a body, and headers given as "Name: value".
func Respond(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = nil // Keep net/http from guessing one.
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Add(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // The crawler may hang up.
	}
}

// Status answers without a body.
func Status(status int, headers ...string) http.HandlerFunc { return Respond(status, "", headers...) }

// Text answers 200 with plain text.
func Text(body string) http.HandlerFunc {
	return Respond(http.StatusOK, body, "Content-Type: text/plain")
}

// HTML answers with a page that has an ETag, or with 304 if the request has that too.
func HTML(body string, headers ...string) http.HandlerFunc {
	tag := fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(body)))
	headers = append([]string{"Content-Type: text/html", "Etag: " + tag}, headers...)
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") == tag {
			Status(http.StatusNotModified, headers...)(w, r)
		} else {
			Respond(http.StatusOK, body, headers...)(w, r)
		}
	}
}

// Links answers with a page of nothing but links.
func Links(targets ...string) http.HandlerFunc { return HTML(anchors(targets)) }

func anchors(targets []string) string {
	var page strings.Builder
	for _, target := range targets {
		fmt.Fprintf(&page, `<a href="%s"></a>`, target)
	}
	return page.String()
}

// Redirect answers 301.
func Redirect(location string) http.HandlerFunc {
	return Status(http.StatusMovedPermanently, "Location: "+location)
}

// Sitemap answers with a URL set.
func Sitemap(urls ...string) http.HandlerFunc { return Text(sitemap("urlset", "url", urls)) }

// SitemapIndex answers with an index of sitemaps.
func SitemapIndex(urls ...string) http.HandlerFunc {
	return Text(sitemap("sitemapindex", "sitemap", urls))
}

func sitemap(root, item string, urls []string) string {
	var file strings.Builder
	for _, url := range urls {
		fmt.Fprintf(&file, "<%s><loc>%s</loc></%[1]s>", item, url)
	}
	return fmt.Sprintf(`<%s xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">%s</%[1]s>`, root, &file)
}

// Slow waits before it answers, unless the client gives up.
func Slow(delay time.Duration, then http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(delay):
			then(w, r)
		case <-r.Context().Done():
		}
	}
}

// InTurn answers each request with the next handler, and then stays with the last.
func InTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var served atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(served.Add(1)), len(handlers))-1](w, r)
	}
}

// HangUp closes the connection without a complete answer.
func HangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// Raw sends bytes that net/http would not, and closes the connection.
func Raw(response string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer conn.Close()
			_, _ = io.WriteString(conn, response) // The crawler may hang up.
		}
	}
}

// Paths returns /p1 to /pN.
func Paths(n int) []string {
	paths := make([]string, n)
	for i := range paths {
		paths[i] = fmt.Sprint("/p", i+1)
	}
	return paths
}

// Tree is a site of n pages, / and /p1 onwards, each linking to the next few.
// Breadth-first order is the order of their numbers.
func Tree(n, children int) Routes {
	paths := append([]string{"/"}, Paths(n-1)...)
	routes := Routes{}
	for i, path := range paths {
		first := min(i*children+1, n)
		links := anchors(paths[first:min(first+children, n)])
		routes[path] = HTML(fmt.Sprintf(`<title>Page %d</title><p>This is page %[1]d.</p><a href="/">Home</a>%s`, i, links))
	}
	return routes
}

// Interstitials returns stand-ins for the bot challenges that answer 200 and set no header, by vendor.
func Interstitials() map[string]string {
	// As in the real page, the mark comes after 12 KB of styles and script.
	imunify := `<style>` + strings.Repeat(".spinner{margin:0 auto}\n", 250) + `</style>
		<div id="text">Please wait while your request is being verified...</div>
		<script>` + strings.Repeat("var a=+((+!+[])+(+[]));\n", 250) + `field.name='wsidchk';</script>`
	return map[string]string{
		"Imunify360":            `<!DOCTYPE html><html><title>One moment, please...</title>` + imunify,
		"Imunify360 in Chinese": `<!DOCTYPE html><html><title>请稍候…</title>` + imunify,
		"Imunify360 with a form": `<!doctype html><html><title>One moment, please...</title><link rel=icon href="data:,">
			<form id="wsidchk-form" action="/z0f"><input type="hidden" id="wsidchk" name="wsidchk"/></form>`,
		"Fastly": `<!DOCTYPE html><html><link href="/_fs-ch-1T1w/assets/styles.css" rel="stylesheet" />
			<title>Client Challenge</title><noscript><p>Please enable JavaScript to proceed.</p></noscript>
			<div id="loading-error">A required part of this site couldn’t load.</div>
			<script>loadScript('/_fs-ch-1T1w/errors.js')</script>`,
		"Akamai": `<!DOCTYPE html><html><body><script src="/Wjv3/a?v=1"></script>
			<div id="sec-if-cpt-container" role="main" style="display: none"><p>Powered and protected by</p>
			<a href="https://akamai.example/privacy">Privacy</a></div>`,
	}
}

// CloudflareBlock answers with a stand-in for Cloudflare's block page, which has no header of its own.
func CloudflareBlock() http.HandlerFunc {
	const page = `<!DOCTYPE html><title>Attention Required! | Cloudflare</title><div id="cf-error-details">
		<h1 data-translate="block_headline">Sorry, you have been blocked</h1></div>`
	return Respond(http.StatusForbidden, page, "Content-Type: text/html", "Server: cloudflare")
}
