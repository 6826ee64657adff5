package archive_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

const (
	key    = "example.test"
	origin = "https://example.test"
)

type fixture struct {
	*testing.T
	*archive.Archive
	store storage.Storage
}

// onEachStore runs a test on a store with the optional interfaces and on one without.
func onEachStore(t *testing.T, test func(f fixture)) {
	t.Run("memory", func(t *testing.T) {
		store := memory.New()
		test(fixture{t, archive.New(store), store})
	})
	t.Run("sqlite", func(t *testing.T) {
		store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "x.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer store.Close()
		test(fixture{t, archive.New(store), store})
	})
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) crawl(routes Routes, options sitewalk.Options) *archive.Crawl {
	f.Helper()
	crawler, err := sitewalk.New(f.store, options)
	f.must(err)
	crawl, err := crawler.With(sitewalk.Wiring{Transport: New(f.T, routes).Transport()}).Crawl(f.Context(), origin)
	if !errors.Is(err, sitewalk.ErrStartFailed) {
		f.must(err)
	}
	return crawl
}

func (f fixture) wantError(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Errorf("got error %v, want %q", err, want)
	}
}

func joined[T any](f fixture, items iter.Seq2[T, error], describe func(T) string) string {
	f.Helper()
	var parts []string
	for item, err := range items {
		f.must(err)
		parts = append(parts, describe(item))
	}
	return strings.Join(parts, " ")
}

func (f fixture) wantCrawls(want string) {
	f.Helper()
	got := joined(f, f.Crawls(f.Context(), key), func(crawl *archive.Crawl) string {
		page, err := crawl.Page(f.Context(), origin)
		f.must(err)
		if _, err := crawl.HTML(f.Context(), page); err == nil {
			return fmt.Sprint(crawl.ID, "+html")
		}
		return fmt.Sprint(crawl.ID)
	})
	if got != want {
		f.Errorf("got the crawls %q, want %q", got, want)
	}
}

func TestListsSpanManyReadsAndTheirLoopsMayUseTheStore(t *testing.T) {
	onEachStore(t, func(f fixture) {
		crawl := f.crawl(Tree(513, 8), sitewalk.Options{})
		pages, last := 0, ""
		for page, err := range crawl.Pages(f.Context()) {
			f.must(err)
			text, err := crawl.Text(f.Context(), page)
			f.must(err)
			f.must(f.store.PutDocuments(f.Context(), []storage.Document{{Site: key, Key: page.URL, Value: []byte(text)}}))
			pages++
			if page.URL <= last {
				f.Fatalf("%s came after %s", page.URL, last)
			}
			last = page.URL
		}
		links := len(strings.Fields(joined(f, crawl.AllLinks(f.Context()), func(link archive.SourcedLink) string { return link.URL })))
		if pages != 513 || links != 513+512 {
			f.Errorf("got %d pages and %d links", pages, links)
		}
		for range 17 {
			f.crawl(nil, sitewalk.Options{})
		}
		f.wantCrawls("18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1+html")
	})
}

func TestPreviousPassesOverCrawlsThatDidNotRunTheirCourse(t *testing.T) {
	onEachStore(t, func(f fixture) {
		first := f.crawl(Tree(2, 1), sitewalk.Options{})
		for _, alter := range []func(*storage.Crawl){
			func(c *storage.Crawl) { c.Incomplete = []storage.Reason{storage.ReasonCancelled} },
			func(c *storage.Crawl) { c.Incomplete = []storage.Reason{storage.ReasonHostGivenUp} },
			func(c *storage.Crawl) { c.Counts.OK = 0 },
		} {
			f.change(f.crawl(Tree(2, 1), sitewalk.Options{}), alter)
		}
		previous, err := f.Previous(f.Context(), f.crawl(Tree(2, 1), sitewalk.Options{}))
		f.must(err)
		if previous.ID != first.ID {
			f.Errorf("got crawl %d, want %d", previous.ID, first.ID)
		}
	})
}

func TestLatestAndPrevious(t *testing.T) {
	onEachStore(t, func(f fixture) {
		_, err := f.Latest(f.Context(), key)
		f.wantError(err, storage.ErrNotFound)
		first, other := f.crawl(Tree(2, 1), sitewalk.Options{}), f.crawl(Tree(2, 1), sitewalk.Options{Exclude: []string{"/p1"}})
		f.crawl(nil, sitewalk.Options{})
		f.crawl(Tree(2, 1), sitewalk.Options{})
		f.crawl(nil, sitewalk.Options{})
		latest, err := f.Latest(f.Context(), key)
		f.must(err)
		previous, err := f.Previous(f.Context(), latest)
		f.must(err)
		if latest.ID != 4 || !cmp.Equal(previous.Crawl, first.Crawl) {
			f.Errorf("the latest is %d and the one before it %d, want 4 and 1", latest.ID, previous.ID)
		}
		_, err = f.Previous(f.Context(), other)
		f.wantError(err, storage.ErrNotFound)
		_, err = f.Crawl(f.Context(), key, 6)
		f.wantError(err, storage.ErrNotFound)
		_, err = latest.Page(f.Context(), origin+"/p")
		f.wantError(err, storage.ErrNotFound)
	})
}

func TestCurrentIsTheRunningCrawlOrElseTheNewest(t *testing.T) {
	onEachStore(t, func(f fixture) {
		want := func(id int64, state storage.CrawlState) {
			f.Helper()
			crawl, err := f.Current(f.Context(), key)
			f.must(err)
			if crawl.ID != id || crawl.State != state {
				f.Errorf("got crawl %d, %s; want %d, %s", crawl.ID, crawl.State, id, state)
			}
		}
		_, err := f.Current(f.Context(), key)
		f.wantError(err, storage.ErrNotFound)
		resumed := f.crawl(Tree(2, 1), sitewalk.Options{}).Crawl
		f.crawl(nil, sitewalk.Options{})
		want(2, storage.CrawlFailed)

		lease := storage.Lease{Site: key, Token: rand.Text()}
		f.must(f.store.Acquire(f.Context(), lease, time.Now()))
		resumed.State = storage.CrawlRunning
		f.must(f.store.Commit(f.Context(), storage.Batch{Lease: lease, Crawl: &resumed}))
		want(1, storage.CrawlRunning)
	})
}

func TestAURLInPlaceOfASiteKeyIsExplained(t *testing.T) {
	_, err := archive.New(memory.New()).Latest(t.Context(), "https://me:password@example.test/")
	if !errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), "sitewalk.SiteKey") ||
		strings.Contains(err.Error(), "password") {
		t.Errorf("got error %v", err)
	}
}

func TestAPageIsFoundByItsPath(t *testing.T) {
	onEachStore(t, func(f fixture) {
		crawl := f.crawl(Routes{"/": Links("/a"), "/a": HTML("")}, sitewalk.Options{})
		page, err := crawl.Page(f.Context(), "/a?utm_source=mail#top")
		f.must(err)
		if page.URL != origin+"/a" {
			f.Errorf("got %s", page.URL)
		}
		_, err = crawl.Page(f.Context(), "/b")
		f.wantError(err, storage.ErrNotFound)
	})
}

func TestInboundLinksFollowRedirects(t *testing.T) {
	onEachStore(t, func(f fixture) {
		crawl := f.crawl(Routes{
			"/": Links("/a", "/b", "/x#1"), "/a": Links("/b", "/old", "/x"), "/b": Links("/"), "/old": Redirect("/x"), "/x": Links("/x"),
		}, sitewalk.Options{})
		page, err := crawl.Page(f.Context(), origin+"/x")
		f.must(err)
		got := joined(f, crawl.InboundLinks(f.Context(), page), func(link archive.SourcedLink) string {
			return fmt.Sprint(link.Source, link.Position, link.URL)
		})
		if got, want := strings.ReplaceAll(got, origin, ""), "/3/x /a2/old /a3/x"; got != want {
			f.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAReadFailsIfItsCrawlIsDeletedMeanwhile(t *testing.T) {
	onEachStore(t, func(f fixture) {
		var last error
		deleteOnce := sync.OnceFunc(func() { f.must(f.DeleteCrawl(f.Context(), key, 1)) })
		for _, last = range f.crawl(Tree(300, 8), sitewalk.Options{}).Pages(f.Context()) {
			deleteOnce()
		}
		f.wantError(last, storage.ErrNotFound)
	})
}

// change rewrites a crawl's record, and leaves it without an assessment.
func (f fixture) change(crawl *archive.Crawl, change func(*storage.Crawl)) {
	lease := storage.Lease{Site: key, Token: rand.Text()}
	f.must(f.store.Acquire(f.Context(), lease, time.Now()))
	change(&crawl.Crawl)
	crawl.Assessment = storage.Assessment{}
	f.must(f.store.Commit(f.Context(), storage.Batch{Lease: lease, Crawl: &crawl.Crawl}))
}

func TestALesserCrawlDoesNotDisplaceAFullOne(t *testing.T) {
	onEachStore(t, func(f fixture) {
		f.crawl(Tree(3, 1), sitewalk.Options{})
		full := f.crawl(Tree(3, 1), sitewalk.Options{})
		f.crawl(Tree(3, 1), sitewalk.Options{MaxPages: 1})
		f.change(f.crawl(Tree(3, 1), sitewalk.Options{}), func(c *storage.Crawl) {
			c.Incomplete = []storage.Reason{storage.ReasonCancelled}
		})
		f.change(f.crawl(Tree(3, 1), sitewalk.Options{}), func(c *storage.Crawl) {
			c.Incomplete = []storage.Reason{storage.ReasonHostGivenUp}
		})
		_, err := f.Prune(f.Context(), key, archive.Policy{KeepCrawls: 1, KeepHTML: 1})
		f.must(err)
		f.wantCrawls("5+html 3+html 2+html")

		f.change(full, func(c *storage.Crawl) { c.FinishedAt = c.FinishedAt.Add(time.Hour) }) // As if it was resumed.
		if latest, err := f.Latest(f.Context(), key); err != nil || latest.ID != full.ID {
			f.Errorf("the latest is %+v, %v; want the one that finished last", latest, err)
		}
	})
}

type undeleting struct{ storage.Storage }

func (undeleting) Delete(context.Context, storage.Deletion) error { return errors.ErrUnsupported }

func TestPruneFinishesDroppingHTMLAndSparesACrawlThatCanResume(t *testing.T) {
	onEachStore(t, func(f fixture) {
		f.change(f.crawl(Tree(1, 1), sitewalk.Options{MaxPages: 1}), func(c *storage.Crawl) { c.State = storage.CrawlInterrupted })
		page, err := f.crawl(Routes{"/": HTML("old")}, sitewalk.Options{}).Page(f.Context(), origin)
		f.must(err)
		f.crawl(Routes{"/": HTML("new")}, sitewalk.Options{})
		f.wantError(archive.New(undeleting{f.store}).DropHTML(f.Context(), key, 2), errors.ErrUnsupported)
		_, err = f.Prune(f.Context(), key, archive.Policy{KeepHTML: 1})
		f.must(err)
		f.wantCrawls("3+html 2 1+html")
		if blobs, err := f.store.Blobs(f.Context(), key, []storage.Hash{page.Blobs.HTML}); err != nil || len(blobs) > 0 {
			f.Errorf("the HTML is still stored: %q, %v", blobs, err)
		}
	})
}

func TestPruneAndDelete(t *testing.T) {
	onEachStore(t, func(f fixture) {
		for _, routes := range []Routes{Tree(2, 1), nil, Tree(3, 1), Tree(4, 1), nil} {
			f.crawl(routes, sitewalk.Options{})
		}
		for _, want := range []archive.Pruned{
			{Deleted: []int64{2, 1}, HTMLDropped: []int64{3}}, {Deleted: []int64{}, HTMLDropped: []int64{}},
		} {
			if got, err := f.Prune(f.Context(), key, archive.Policy{KeepCrawls: 2, KeepHTML: 1}); err != nil || !cmp.Equal(got, want) {
				f.Errorf("got %+v, %v; want %+v", got, err, want)
			}
		}
		f.wantCrawls("5 4+html 3")
		f.must(f.DeleteCrawl(f.Context(), key, 5))
		f.wantError(f.DeleteCrawl(f.Context(), key, 5), storage.ErrNotFound)
		f.crawl(Tree(2, 1), sitewalk.Options{})
		f.wantCrawls("6+html 4+html 3") // Number 5 is not used again.

		f.must(f.DeleteSite(f.Context(), key))
		f.crawl(Tree(2, 1), sitewalk.Options{})
		f.wantCrawls("1+html")

		f.must(f.store.Acquire(f.Context(), storage.Lease{Site: key, Token: "t", Expires: time.Now().Add(time.Hour)}, time.Now()))
		f.wantError(f.DeleteCrawl(f.Context(), key, 1), storage.ErrLeased)
	})
}

func TestLatestWithTextPrefersTheFullerCrawl(t *testing.T) {
	onEachStore(t, func(f fixture) {
		empty, whole := storage.Crawl{}, storage.Crawl{Counts: storage.Counts{OK: 1}}
		read, cancelled := whole, whole
		read.Options = []byte(`{"keep":"minimal"}`)
		cancelled.Incomplete = []storage.Reason{storage.ReasonCancelled}
		lease := storage.Lease{Site: key, Token: "t"}
		f.must(f.store.Acquire(f.Context(), lease, time.Now()))
		for i, step := range []struct {
			add  storage.Crawl
			want int64
		}{{empty, 1}, {read, 2}, {empty, 2}, {cancelled, 4}, {read, 4}, {whole, 6}, {cancelled, 6}, {whole, 8}} {
			crawl := step.add
			crawl.Site = key
			crawl.ID = int64(i + 1)
			crawl.State = storage.CrawlFinished
			crawl.FinishedAt = time.Unix(int64(i+1), 0)
			f.must(f.store.Commit(f.Context(), storage.Batch{Lease: lease, Crawl: &crawl}))
			got, err := f.LatestWithText(f.Context(), key)
			f.must(err)
			if got.ID != step.want {
				f.Errorf("of %d crawls it chose %d, want %d", i+1, got.ID, step.want)
			}
		}
	})
}
