package archive_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

var histories = flag.Int("histories", 1, "how many random histories to try")

const (
	listKey = "sitewalk/dictionaries"
	// A history's site has few pages. Its homepage's links to redirects make it large enough for dictionaries.
	historyPages = 64
	movedURLs    = 200
)

var errKilled = errors.New("killed")

// mortal is a store as a process sees it that is killed after some commits. It notes the blobs that it is given.
type mortal struct {
	storage.Storage
	mu      sync.Mutex
	commits int // that are left; negative for no limit
	named   map[storage.Hash]bool
	// based counts the blobs that rest on another, and deltas those of them that are deltas.
	based, deltas int
}

func (m *mortal) Commit(ctx context.Context, batch storage.Batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if batch.Crawl != nil { // Its lease may end, as that would run out.
		if m.commits == 0 {
			return errKilled
		}
		m.commits--
	}
	for _, blob := range batch.Blobs {
		m.named[blob.Hash] = true
		if codec.BaseOf(blob.Data) != "" {
			m.based++
		}
		if codec.WholeCopy(blob.Data) != "" {
			m.deltas++
		}
	}
	return m.Storage.Commit(ctx, batch)
}

// history does random things to one site's crawls, while the site goes back and forth between a few states.
type history struct {
	fixture
	*rand.Rand
	process               *mortal
	template, nonce, edit int
	cached                bool
}

func (h *history) routes() Routes {
	routes, paths := Routes{}, append([]string{"/"}, Paths(historyPages-1)...)
	footer := noise(h.template, 60)
	for i, path := range paths {
		text := noise(path, 30)
		if i%4 == h.edit {
			text += noise(h.edit, 5)
		}
		body := fmt.Sprintf(`<title>%s</title><script nonce="%d"></script><p>%s<a href="%s">Next</a><a href="%s">Skip</a><footer>%s`,
			path, h.nonce, text, paths[(i+1)%len(paths)], paths[(i+2)%len(paths)], footer)
		for n := 0; i == 0 && n < movedURLs; n++ {
			moved := fmt.Sprint("/moved", n)
			routes[moved] = Redirect("/")
			body += `<a href="` + moved + `"></a>`
		}
		routes[path] = Respond(http.StatusOK, body, "Content-Type: text/html")
		if h.cached {
			routes[path] = HTML(body)
		}
	}
	return routes
}

func (h *history) changeSite() {
	h.nonce, h.cached = h.IntN(3), h.IntN(3) == 0
	if h.IntN(3) == 0 {
		h.template, h.edit = h.IntN(3), h.IntN(4)
	}
}

// crawlSomehow starts or resumes a crawl, which may be interrupted or killed.
func (h *history) crawlSomehow() string {
	options, start := sitewalk.Options{MaxDepth: historyPages}, origin
	kind := h.IntN(14)
	switch kind {
	case 0:
		options.Refetch = true
	case 1:
		options.MaxPages = 1234
	case 2:
		options.Keep = sitewalk.KeepContent
	case 3:
		options.Keep = sitewalk.KeepMinimal
	case 4:
		start = "https://user:hunter2@" + key
	}
	ctx, interrupt := context.WithCancel(h.Context())
	defer interrupt()
	last, isKilled := h.IntN(3*historyPages), h.IntN(2) == 0
	h.process.commits = -1
	wiring := sitewalk.Wiring{Transport: New(h.T, h.routes()).Transport(), Progress: func(progress sitewalk.Progress) {
		if progress.Counts.OK != last {
			return
		}
		if isKilled {
			h.process.mu.Lock()
			defer h.process.mu.Unlock()
			h.process.commits = 0
		}
		interrupt()
	}}
	crawler, err := sitewalk.New(h.process, options)
	h.must(err)
	crawl, err := crawler.With(wiring).Crawl(ctx, start)
	if err == nil && crawl.Counts.OK != historyPages {
		h.Fatalf("the crawl counts %+v", crawl.Counts)
	}
	if !errors.Is(err, context.Canceled) && !errors.Is(err, errKilled) {
		h.must(err)
	}
	return fmt.Sprint("a crawl of kind ", kind, ": ", err)
}

func (h *history) stored() (crawls []*archive.Crawl) {
	for crawl, err := range h.Crawls(h.Context(), key) {
		h.must(err)
		crawls = append(crawls, crawl)
	}
	return crawls
}

// step does one thing, and says what.
func (h *history) step() string {
	ctx, crawls, choice := h.Context(), h.stored(), h.IntN(14)
	if choice > 6 || len(crawls) < 2 {
		if h.IntN(3) > 0 {
			h.changeSite()
		}
		return h.crawlSomehow()
	}
	var err error
	crawl := crawls[h.IntN(len(crawls))]
	switch {
	case choice == 0:
		_, err = h.Prune(ctx, key, archive.Policy{KeepCrawls: 1 + h.IntN(2), KeepHTML: 1})
	case choice == 1:
		h.replaceList([]string{"", "damaged"}[h.IntN(2)])
	case choice < 5:
		err = h.DeleteCrawl(ctx, key, crawl.ID)
	case !crawl.State.Ended():
		_, err = sitewalk.CancelCrawl(ctx, h.store, key, crawl.ID)
	case choice == 5:
		err = h.DropHTML(ctx, key, crawl.ID)
	default:
		_, err = sitewalk.Reanalyze(ctx, h.store, key, crawl.ID)
	}
	h.must(err)
	return fmt.Sprint("choice ", choice, " with crawl ", crawl.ID)
}

func (f fixture) replaceList(value string) {
	f.Helper()
	list, err := storeio.Document(f.Context(), f.store, key, listKey)
	f.must(err)
	list.Value = []byte(value)
	f.must(f.store.PutDocuments(f.Context(), []storage.Document{list}))
}

// wantWhole reads every blob of a crawl's pages.
func (f fixture) wantWhole(crawl *archive.Crawl) {
	f.Helper()
	contents := storeio.Crawl{Store: f.store, Site: key, ID: crawl.ID}
	for pages, err := range contents.Pages(f.Context()) {
		f.must(err)
		var hashes []storage.Hash
		for i := range pages {
			named := &pages[i].Blobs
			if crawl.HTMLDropped {
				named.HTML = ""
			}
			hashes = append(hashes, named.HTML, named.Text, named.Links, named.Details, named.Layout, named.Signature)
		}
		blobs, err := contents.Blobs(f.Context(), slices.Clone(hashes)...)
		f.must(err)
		for _, hash := range hashes {
			_, err := storeio.Read(blobs, hash, storeio.Bytes)
			f.must(err)
		}
		for _, page := range pages {
			html, _ := storeio.Read(blobs, page.Blobs.HTML, storeio.Bytes)
			isItsOwn := strings.HasPrefix(string(html), "<title>"+strings.TrimPrefix(page.URL, origin)+"<")
			if page.Blobs.HTML != "" && (!isItsOwn || fmt.Sprintf("%.16x", sha256.Sum256(html)) != page.ContentHash) {
				f.Fatalf("crawl %d has other HTML than %s served: %s", crawl.ID, page.URL, html)
			}
		}
	}
}

func TestNoHistoryStrandsOrLeaksABlob(t *testing.T) {
	const steps = 20
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			onEachStore(t, func(f fixture) {
				process := &mortal{Storage: f.store, named: map[storage.Hash]bool{}}
				h := &history{fixture: f, Rand: rand.New(rand.NewPCG(seed, 0)), process: process}
				for i := 0; i < steps || len(h.stored()) > 0; i++ {
					if i < steps {
						f.Log(h.step())
					} else {
						f.must(f.DeleteCrawl(f.Context(), key, h.stored()[h.IntN(len(h.stored()))].ID))
					}
					for _, crawl := range h.stored() {
						f.wantWhole(crawl)
					}
				}
				if seed == 0 && (process.deltas == 0 || process.based == process.deltas) {
					f.Errorf("%d blobs rested on another, %d of them as deltas", process.based, process.deltas)
				}
				left, err := f.store.Blobs(f.Context(), key, slices.Collect(maps.Keys(process.named)))
				if err != nil || len(left) > 0 {
					f.Errorf("%d blobs outlived every crawl, with error %v", len(left), err)
				}
			})
		})
	}
}

func TestACrawlNeedsNoListOfDictionaries(t *testing.T) {
	for name, value := range map[string]string{"missing": "", "damaged": "{"} {
		t.Run(name, func(t *testing.T) {
			onEachStore(t, func(f fixture) {
				first := f.crawl(templated("one"), deep)
				f.replaceList(value)
				small := deep
				small.URLs = []string{f.lastPage(first).URL} // With every page, it would come by the same dictionaries again.
				second := f.crawl(templated("one"), small)
				f.must(f.DeleteCrawl(f.Context(), key, first.ID))
				f.wantReadable()
				f.wantWhole(second)
			})
		})
	}
}

func TestAPageThatReturnsToItsWholeCopyIsNoDeltaOnItself(t *testing.T) {
	process := &mortal{Storage: memory.New(), commits: -1, named: map[storage.Hash]bool{}}
	f := fixture{t, archive.New(process), process}
	for _, nonce := range []string{"one", "two", "one"} {
		body := `<script nonce="` + nonce + `"></script>` + footer
		f.crawl(Routes{"/": Respond(http.StatusOK, body, "Content-Type: text/html")}, sitewalk.Options{})
	}
	if process.deltas != 1 {
		t.Errorf("the store was given %d deltas, want the second crawl's alone", process.deltas)
	}
}
