//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// serveSitemaps serves a shop whose pages are known only from so many full sitemaps.
func serveSitemaps(b *testing.B, files int) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/robots.txt":
			http.NotFound(w, r)
		case r.URL.Path == "/sitemap.xml":
			testsite.SitemapIndex(testsite.Paths(files)...)(w, r)
		case strings.HasPrefix(r.URL.Path, "/p"):
			out := bufio.NewWriter(w)
			fmt.Fprint(out, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
			for i := range 50_000 {
				fmt.Fprintf(out, "<url><loc>http://%s/shop%s/a-product-with-an-ordinary-name-%d.html</loc>"+
					"<lastmod>2026-01-02</lastmod></url>\n", r.Host, r.URL.Path, i)
			}
			fmt.Fprint(out, "</urlset>")
			_ = out.Flush() // The crawler would report a short file.
		default:
			testsite.HTML("<h1>"+r.URL.Path)(w, r)
		}
	}))
	b.Cleanup(server.Close)
	return server.URL
}

// BenchmarkSitemaps reports the command's peak memory over a whole crawl with 30 sitemaps of
// 50,000 URLs, and its ratio to that with 3. Run it alone: a child's peak counts its parent's.
func BenchmarkSitemaps(b *testing.B) {
	command := must(buildCommand(b.Context(), b.TempDir()))(b)
	peak := func(b *testing.B, profile string, files int) float64 {
		child := exec.CommandContext(b.Context(), command, "crawl", "--json",
			"--quiet", "--gap", "0", "--profile", profile, serveSitemaps(b, files))
		child.Dir = b.TempDir()
		var crawl storage.Crawl
		result := must(measure(child, &crawl))(b)
		listed := 0
		for _, file := range crawl.Sitemaps {
			listed += file.URLs
		}
		if listed != files*50_000 || crawl.Counts.OK < 1000 {
			b.Fatalf("the crawl read %d entries and %d pages", listed, crawl.Counts.OK)
		}
		return float64(result.peakBytes) / 1e6
	}
	for _, profile := range []string{"audit", "inventory"} {
		b.Run(profile, func(b *testing.B) {
			var few, many float64
			for b.Loop() {
				few, many = max(few, peak(b, profile, 3)), max(many, peak(b, profile, 30))
			}
			b.ReportMetric(many, "peak-MB")
			b.ReportMetric(many/few, "x-memory")
			if many > 1.5*few { // The garbage collector alone moves the ratio by a fifth.
				b.Errorf("30 sitemaps took %.0f MB and 3 took %.0f, but their number should not matter", many, few)
			}
		})
	}
}
