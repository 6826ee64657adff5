package inventory_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// slowEmbedder takes a while over each batch.
type slowEmbedder struct {
	embed.Embedder
	delay            time.Duration
	started, running atomic.Int64
}

func (e *slowEmbedder) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	e.started.Add(1)
	e.running.Add(1)
	defer e.running.Add(-1)
	if err := fetch.Sleep(ctx, e.delay); err != nil {
		return nil, err
	}
	return e.Embedder.EmbedDocuments(ctx, texts)
}

// withSlowEmbedder runs a test on a fake clock, with a crawl of two batches.
func withSlowEmbedder(t *testing.T, delay time.Duration, test func(*fixture, *archive.Crawl, *slowEmbedder)) {
	synctest.Test(t, func(t *testing.T) {
		slow := &slowEmbedder{Embedder: (&embedtest.Server{Dimensions: 64}).Client(t, embed.Config{}), delay: delay}
		f := newFixture(t, memory.New()).using(slow)
		test(f, f.crawl(catalogue(100, "").routes()), slow)
	})
}

// searchForAMinute gives up as an MCP client does.
func (f *fixture) searchForAMinute(crawl *archive.Crawl) error {
	ctx, cancel := context.WithTimeout(f.Context(), time.Minute)
	defer cancel()
	_, err := f.Search(ctx, crawl, inventory.Query{Text: "item7", Mode: inventory.SearchSemantic})
	return err
}

func TestCallsThatKeepTimingOutGetThere(t *testing.T) {
	for name, wrap := range map[string]func(storage.Storage) storage.Storage{
		"writable":  func(store storage.Storage) storage.Storage { return store },
		"read-only": func(store storage.Storage) storage.Storage { return unwritable{store} },
	} {
		withSlowEmbedder(t, 25*time.Minute+time.Second, func(f *fixture, crawl *archive.Crawl, slow *slowEmbedder) {
			f = newFixture(f.T, wrap(f.store)).using(slow)
			calls := 1
			for errors.Is(f.searchForAMinute(crawl), context.DeadlineExceeded) && calls < 100 {
				calls++
			}
			if calls != 51 || slow.started.Load() != 2 {
				f.Errorf("%s: it took %d calls and %d batches, want 51 and 2", name, calls, slow.started.Load())
			}
		})
	}
}

func TestACancelledCallStoresItsBatchAndStartsNoOther(t *testing.T) {
	withSlowEmbedder(t, 90*time.Second, func(f *fixture, crawl *archive.Crawl, slow *slowEmbedder) {
		if err := f.searchForAMinute(crawl); !errors.Is(err, context.DeadlineExceeded) {
			f.Errorf("the search gave %v", err)
		}
		time.Sleep(time.Hour)
		f.using(slow).wantEmbedded(crawl, 100-64)
	})
}

func TestABatchThatNobodyWaitsForEnds(t *testing.T) {
	withSlowEmbedder(t, 24*time.Hour, func(f *fixture, crawl *archive.Crawl, slow *slowEmbedder) {
		_ = f.searchForAMinute(crawl)
		time.Sleep(11 * time.Minute)
		if slow.running.Load() != 0 {
			f.Error("the batch is still running")
		}
		slow.delay = 0
		f.must(f.searchForAMinute(crawl))
	})
}

func TestARetryHearsWhyItsBatchFailed(t *testing.T) {
	withSlowEmbedder(t, 90*time.Second, func(f *fixture, crawl *archive.Crawl, slow *slowEmbedder) {
		api := &embedtest.Server{}
		api.FailAll(embedtest.NoQuota)
		slow.Embedder = api.Client(f.T, embed.Config{})
		_ = f.searchForAMinute(crawl)
		if err := f.searchForAMinute(crawl); err == nil || !strings.Contains(err.Error(), "quota") {
			f.Errorf("the retry gave %v", err)
		}
	})
}

type panickingEmbedder struct{ fixedEmbedder }

func (panickingEmbedder) EmbedDocuments(context.Context, []string) ([][]float32, error) {
	panic("out of order")
}

func TestAnEmbeddersPanicIsAnError(t *testing.T) {
	f := newFixture(t, memory.New()).using(panickingEmbedder{})
	if _, err := f.Embed(t.Context(), f.crawl(catalogue(2, "").routes())); err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Errorf("the pass gave %v", err)
	}
}
