package model_test

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const origin = "https://site.example"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func crawl(t *testing.T, store storage.Storage, routes Routes, options sitewalk.Options) *archive.Crawl {
	t.Helper()
	crawler, err := sitewalk.New(store, options)
	must(t, err)
	crawl, err := crawler.With(sitewalk.Wiring{Transport: New(t, routes).Transport()}).Crawl(t.Context(), origin)
	must(t, err)
	return crawl
}

func TestTheCrawlersModelEqualsTheStoredOne(t *testing.T) {
	store := memory.New()
	fresh := crawl(t, store, Routes{
		"/":            Links("/a", "/old", "/gone", "/private/listed", "/private/other"),
		"/a":           Links("/", "/deep"),
		"/old":         Status(http.StatusMovedPermanently, "Location: /a"),
		"/robots.txt":  Text("User-agent: *\nDisallow: /private"),
		"/sitemap.xml": Sitemap(origin+"/a", origin+"/private/listed"),
	}, sitewalk.Options{MaxDepth: 1})
	site, err := model.Of(t.Context(), fresh)
	must(t, err)

	var want, got []storage.Page
	for page, err := range fresh.Pages(t.Context()) {
		must(t, err)
		if page.Outcome != storage.OutcomeOK {
			page.Header = nil
		}
		want = append(want, page)
	}
	for _, row := range site.Rows {
		page := *row.Page
		if page.URL == "" {
			page.URL, page.FinalURL = row.URL, row.URL
		}
		if row.OK() {
			page.Header = site.Header(row)
		}
		got = append(got, page)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("records (-stored +model):\n%s", diff)
	}
	if landing := site.Landing(origin + "/old"); landing != site.Pages[1] || landing.URL != origin+"/a" {
		t.Errorf("the redirect lands on %+v", landing)
	}
	if landing := site.Landing(origin + "/gone"); landing != nil {
		t.Errorf("the broken URL lands on %+v", landing)
	}
}

// blobStore counts the blobs that it is asked for, and can pad them or fail.
type blobStore struct {
	storage.Storage
	asked   atomic.Int64
	padding []byte
	err     error
}

func (s *blobStore) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	s.asked.Add(int64(len(hashes)))
	blobs, err := s.Storage.Blobs(ctx, site, hashes)
	for hash := range blobs {
		if s.padding != nil {
			blobs[hash] = s.padding
		}
	}
	return blobs, errors.Join(err, s.err)
}

func load(t *testing.T, store storage.Storage, crawl *archive.Crawl) *model.Site {
	t.Helper()
	site, err := model.Load(t.Context(), storeio.Crawl{Store: store, Site: crawl.Site, ID: crawl.ID})
	must(t, err)
	return site
}

func readTexts(t *testing.T, site *model.Site) (texts []string) {
	t.Helper()
	for page, err := range site.Read(t.Context(), site.Pages, model.Text) {
		must(t, err)
		texts = append(texts, page.Text)
	}
	return texts
}

func numbered(pages int) Routes {
	routes := Routes{"/": Links(Paths(pages)...)}
	for _, path := range Paths(pages) {
		routes[path] = HTML("The page at " + path)
	}
	return routes
}

func TestBlobsPastTheBudgetAreReadAgain(t *testing.T) {
	store := &blobStore{Storage: memory.New()}
	site := load(t, store, crawl(t, store, numbered(20), sitewalk.Options{}))
	store.padding = make([]byte, 2<<20-4<<10) // Sixteen fit, and the homepage has no text.
	for _, want := range []int64{20, 4} {
		store.asked.Store(0)
		if texts := readTexts(t, site); len(texts) != 21 || store.asked.Load() != want {
			t.Errorf("%d texts took %d blobs from the store, want 21 and %d", len(texts), store.asked.Load(), want)
		}
	}
}

func TestPagesComeInOrderAndAFailureIsNotRemembered(t *testing.T) {
	store := &blobStore{Storage: memory.New()}
	site := load(t, store, crawl(t, store, numbered(300), sitewalk.Options{}))
	store.err = errors.New("the store is down")
	var failures []error
	for _, err := range site.Read(t.Context(), site.Pages, model.Text) {
		failures = append(failures, err)
	}
	if len(failures) != 1 || !errors.Is(failures[0], store.err) {
		t.Errorf("got %v, want one error", failures)
	}
	store.err = nil
	for i, text := range readTexts(t, site)[1:] {
		if want := "The page at " + strings.TrimPrefix(site.Pages[i+1].URL, origin); text != want {
			t.Fatalf("got %q, want %q", text, want)
		}
	}
}

func TestComparedCrawlsShareTheirBlobs(t *testing.T) {
	store := &blobStore{Storage: memory.New()}
	first := crawl(t, store, numbered(5), sitewalk.Options{})
	second := crawl(t, store, numbered(5), sitewalk.Options{})
	first, err := archive.New(store).Crawl(t.Context(), first.Site, first.ID)
	must(t, err)
	now, before, err := model.Compared(t.Context(), second, first)
	must(t, err)
	texts := readTexts(t, now)
	store.asked.Store(0)
	if diff := cmp.Diff(texts, readTexts(t, before)); diff != "" || now == before || store.asked.Load() != 0 {
		t.Errorf("the earlier crawl took %d blobs from the store, and its texts differ by %q", store.asked.Load(), diff)
	}
}

func TestCrawlsOfDifferentStoresShareNothing(t *testing.T) {
	type uncomparable struct {
		storage.Storage
		_ func()
	}
	for _, newStore := range []func() storage.Storage{
		func() storage.Storage { return memory.New() },
		func() storage.Storage { return uncomparable{Storage: memory.New()} },
	} {
		other := newStore()
		earlier := crawl(t, other, numbered(2), sitewalk.Options{})
		earlier, err := archive.New(other).Crawl(t.Context(), earlier.Site, earlier.ID)
		must(t, err)
		_, before, err := model.Compared(t.Context(), crawl(t, newStore(), numbered(5), sitewalk.Options{}), earlier)
		must(t, err)
		if len(before.Pages) != 3 {
			t.Errorf("the earlier crawl has %d pages, want its own 3", len(before.Pages))
		}
	}
}

func TestAModelKeepsOnlyOneEarlierModel(t *testing.T) {
	store := memory.New()
	crawl(t, store, numbered(1), sitewalk.Options{})
	crawl(t, store, numbered(1), sitewalk.Options{})
	third := load(t, store, crawl(t, store, numbered(1), sitewalk.Options{}))
	second, err := third.Earlier(t.Context(), 2)
	must(t, err)
	_, err = second.Earlier(t.Context(), 1)
	must(t, err)
	dropped := weak.Make(second)
	runtime.GC()
	if dropped.Value() != nil {
		t.Error("the third crawl keeps the second, and through it the first")
	}
	runtime.KeepAlive(third)
}

func TestACrawlMadeByHandHasNoModel(t *testing.T) {
	if _, err := model.Of(t.Context(), new(archive.Crawl)); err == nil {
		t.Error("got no error")
	}
}
