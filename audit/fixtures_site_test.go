package audit_test

import (
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"hash/crc32"
	"html"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const siteOrigin = "https://example.test"

func shortURL(url string) string { return cmp.Or(strings.TrimPrefix(url, siteOrigin), url) }

// fixtureSite is a site and how to crawl and audit it. Unedited, it has three healthy pages, /, /a
// and /b, that are all in the menu and the sitemap. In what it serves, {origin} stands for its origin.
type fixtureSite struct {
	origin string
	pages  map[string]*fixturePage
	robots string
	// entries are in the sitemap beside the pages.
	entries []string
	// routes take the place of pages, robots.txt and the sitemap.
	routes testsite.Routes
	// network, if set, stands between the crawler and the site.
	network func(*http.Request, http.RoundTripper) (*http.Response, error)
	crux    *cruxtest.Server

	options    sitewalk.Options
	extractors []sitewalk.Extractor
	thresholds audit.Thresholds
	// recrawl is true if the site is crawled again a week later, after changes.
	recrawl bool
	changes []edit
}

// fixturePage is a page in parts, each of which is markup.
type fixturePage struct {
	parts            map[part]string
	headers          []string
	lastmod          string
	inMenu, isListed bool
	isPlain          bool
	delay            time.Duration
	// size is the number of bytes to pad it to.
	size int
}

type part int

// The parts, in the order in which they are served.
const (
	doctypePart part = iota
	htmlPart
	charsetPart
	viewportPart
	titlePart
	descriptionPart
	canonicalPart
	socialPart
	dataPart
	headPart
	menuPart
	mainPart
	h1Part
	textPart
	bodyPart
)

type (
	edit     func(*fixtureSite)
	pageEdit func(*fixturePage)
)

// auditSite crawls and audits an edit of the healthy site. It must run under testing/synctest.
func auditSite(t *testing.T, edits ...edit) *audit.Result {
	t.Helper()
	_, result := visitSite(t, memory.New(), edits...)
	return result
}

// visitSite is auditSite for a test that goes on with the site and the store.
func visitSite(t *testing.T, store storage.Storage, edits ...edit) (*fixtureSite, *audit.Result) {
	t.Helper()
	time.Sleep(time.Until(time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)))
	s := &fixtureSite{origin: siteOrigin, pages: map[string]*fixturePage{}, robots: openRobots, routes: testsite.Routes{}}
	together(page("/", data(`{"@type":"WebSite","name":"Example","url":"{origin}/"}`)), page("/a"), page("/b"), together(edits...))(s)
	result := s.audit(t, store)
	if s.recrawl {
		time.Sleep(7 * 24 * time.Hour)
		together(s.changes...)(s)
		result = s.audit(t, store)
	}
	return s, result
}

func (s *fixtureSite) audit(t *testing.T, store storage.Storage) *audit.Result {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	crawler, err := sitewalk.New(store, s.options)
	must(err)
	crawl, err := crawler.With(s.wiring(t)).Crawl(t.Context(), s.origin)
	if crawl == nil || crawl.State != storage.CrawlFailed { // One that failed can be audited too.
		must(err)
	}
	if s.crux != nil {
		client, err := vitals.New(vitals.Config{Key: s.crux.Key, BaseURL: "https://crux.test", Transport: pipes.Serve(t, s.crux)})
		must(err)
		_, err = client.Measure(t.Context(), store, crawl)
		must(err)
	}
	auditor, err := audit.New(store, audit.Options{Thresholds: s.thresholds})
	must(err)
	result, err := auditor.Audit(t.Context(), crawl)
	must(err)
	return result
}

func (s *fixtureSite) wiring(t *testing.T) sitewalk.Wiring {
	transport := testsite.New(t, s.render()).Transport()
	wiring := sitewalk.Wiring{Transport: transport, Authorize: func(context.Context, string, string) error { return nil }}
	wiring.Extractors = s.extractors
	if s.network != nil {
		wiring.Transport = roundTripper(func(r *http.Request) (*http.Response, error) { return s.network(r, transport) })
	}
	return wiring
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (s *fixtureSite) render() testsite.Routes {
	fill := strings.NewReplacer("{origin}", s.origin).Replace
	var menu, entries strings.Builder
	for _, url := range slices.Sorted(maps.Keys(s.pages)) {
		if s.pages[url].inMenu {
			menu.WriteString(anchor(url))
		}
		if s.pages[url].isListed {
			entries.WriteString(sitemapEntry(url, s.pages[url].lastmod))
		}
	}
	for _, url := range s.entries {
		entries.WriteString(sitemapEntry(url, ""))
	}
	routes := testsite.Routes{"/robots.txt": testsite.Text(fill(s.robots)), "/sitemap.xml": urlSet(fill(entries.String()))}
	for url, p := range s.pages {
		routes[url] = p.handler(strings.Replace(fill(p.markup()), "{menu}", menu.String(), 1))
	}
	maps.Copy(routes, s.routes)
	return routes
}

func (p *fixturePage) markup() string {
	var markup strings.Builder
	for name := range bodyPart + 1 {
		markup.WriteString(map[part]string{charsetPart: "<head>", menuPart: "</head><body>"}[name] + p.parts[name])
	}
	if p.parts[mainPart] != "" {
		markup.WriteString("</main>")
	}
	return markup.String() + "</body></html>"
}

func (p *fixturePage) handler(markup string) http.HandlerFunc {
	markup += strings.Repeat(" ", max(p.size-len(markup), 0))
	if p.isPlain {
		return testsite.Slow(p.delay, testsite.HTML(markup, p.headers...))
	}
	return testsite.Slow(p.delay, testsite.HTML(gzipped(markup), append([]string{"Content-Encoding: gzip"}, p.headers...)...))
}

func gzipped(text string) string {
	var packed strings.Builder
	writer, _ := gzip.NewWriterLevel(&packed, gzip.HuffmanOnly) // Nothing here can fail.
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return packed.String()
}

func absolute(url string) string {
	if strings.HasPrefix(url, "/") {
		return "{origin}" + url
	}
	return url
}

func anchor(url string) string { return fmt.Sprintf(`<a href="%s">Visit</a> `, html.EscapeString(url)) }

func sitemapEntry(url, lastmod string) string {
	if lastmod != "" {
		lastmod = "<lastmod>" + lastmod + "</lastmod>"
	}
	return "<url><loc>" + html.EscapeString(absolute(url)) + "</loc>" + lastmod + "</url>"
}

func urlSet(entries string) http.HandlerFunc {
	return testsite.Text(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` + entries + "</urlset>")
}

// prose returns n words that are the same for a seed, and unlike those of any other.
func prose(seed string, n int) string {
	return shuffled(seed, n, " ",
		"soap oil lye olive bar mould cure scent lather rinse cedar lemon "+
			"salt clay honey oat we make cut dry wrap and with slowly fresh mild")
}

func shuffled(seed string, n int, separator, vocabulary string) string {
	random, choices := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(seed))), 0)), strings.Fields(vocabulary)
	picked := make([]string, n)
	for i := range picked {
		picked[i] = choices[random.IntN(len(choices))]
	}
	return strings.Join(picked, separator)
}
