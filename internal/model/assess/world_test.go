package assess_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const (
	siteKey = "shop.example"
	origin  = "https://" + siteKey
	day     = 24 * time.Hour
)

// page is a page as its owner means it.
type page struct {
	title, description, text string
	links                    []string
	listed                   bool
}

func (p *page) html() string {
	var html strings.Builder
	fmt.Fprintf(&html, `<title>%s</title><meta name=description content="%s"><h1>%.30s</h1><p>%[3]s</p>`, p.title, p.description, p.text)
	for _, link := range p.links {
		fmt.Fprintf(&html, ` <a href="%s">See %[1]s</a>`, link)
	}
	return html.String()
}

// world is a site, what goes wrong with it, and a store of its crawls.
type world struct {
	*testing.T
	random  *rand.Rand
	store   storage.Storage
	server  *testsite.Site
	auditor *audit.Auditor

	mu      sync.Mutex
	pages   map[string]*page
	sitemap bool
	// overridden answers in place of the site, by path or for "*".
	overridden testsite.Routes
}

// newWorld makes a site of some pages, each linked from one or two of those before it.
func newWorld(t *testing.T, seed uint64, size int) *world {
	w := &world{T: t, random: rand.New(rand.NewPCG(seed, 16)), store: memory.New(), pages: map[string]*page{}}
	w.server = testsite.New(t, testsite.Routes{"*": w.serve})
	w.auditor = must(audit.New(w.store, audit.Options{}))(t)
	w.pages["/"] = w.newPage()
	for _, path := range testsite.Paths(size - 1) {
		w.add(path)
	}
	return w
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (w *world) prose(words int) string {
	text := make([]string, words)
	for i := range text {
		text[i] = fmt.Sprintf("w%d", w.random.IntN(5000))
	}
	return strings.Join(text, " ")
}

func (w *world) newPage() *page {
	return &page{title: w.prose(4), description: w.prose(9), text: w.prose(40 + w.random.IntN(120)), links: []string{"/"}, listed: true}
}

func (w *world) add(path string) {
	paths := w.paths()
	for range 1 + w.random.IntN(2) {
		parent := w.pages[paths[w.random.IntN(len(paths))]]
		parent.links = append(parent.links, path)
	}
	w.pages[path] = w.newPage()
}

// remove takes a page away with the links to it. Its own links go to the homepage.
func (w *world) remove(path string) {
	w.pages["/"].links = append(w.pages["/"].links, w.pages[path].links...)
	delete(w.pages, path)
	for _, p := range w.pages {
		p.links = slices.DeleteFunc(p.links, func(link string) bool { return link == path })
	}
}

func (w *world) paths() (paths []string) {
	for path := range w.pages {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths
}

func (w *world) serve(out http.ResponseWriter, r *http.Request) { w.answer(r.URL.Path)(out, r) }

func (w *world) answer(path string) http.HandlerFunc {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.overridden[path] != nil:
		return w.overridden[path]
	case w.overridden["*"] != nil:
		return w.overridden["*"]
	case path == "/sitemap.xml" && w.sitemap:
		return w.sitemapFile()
	case w.pages[path] != nil:
		return testsite.HTML(w.pages[path].html())
	}
	return http.NotFound
}

func (w *world) sitemapFile() http.HandlerFunc {
	var urls []string
	for _, path := range w.paths() {
		if w.pages[path].listed {
			urls = append(urls, origin+path)
		}
	}
	return testsite.Sitemap(urls...)
}

func (w *world) override(routes testsite.Routes) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.overridden = routes
}

// crawl crawls the site an hour later.
func (w *world) crawl(options sitewalk.Options) *archive.Crawl {
	w.Helper()
	time.Sleep(time.Hour)
	return must(w.crawler(w.store, options).Crawl(w.Context(), origin))(w)
}

func (w *world) crawler(store storage.Storage, options sitewalk.Options) *sitewalk.Crawler {
	return must(sitewalk.New(store, options))(w).With(sitewalk.Wiring{Transport: w.server.Transport()})
}

// notice is the same answer for any URL, with what quote adds to it.
func notice(text string, quote func(*http.Request) string) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		body := "<title>" + text + "</title><p>" + text
		if quote != nil {
			body += " " + quote(r)
		}
		testsite.HTML(body)(out, r)
	}
}

func quotePath(r *http.Request) string { return r.URL.Path }

var challenge = testsite.Status(http.StatusForbidden, "Cf-Mitigated: challenge")
