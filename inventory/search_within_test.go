package inventory_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const (
	stillEmbedding = "the embedder has not finished with the pages"
	tooSlow        = "the embedder did not answer in time"
)

var item7 = inventory.Query{Text: "item7", Mode: inventory.SearchSemantic}

// wantFallback checks that a search has an answer in time, on a fake clock. The reason is empty for one by meaning.
func (f *fixture) wantFallback(crawl *archive.Crawl, reason string) *inventory.Fallback {
	f.Helper()
	start := time.Now()
	hits, fallback, err := f.SearchPassagesWithin(f.Context(), crawl, item7, 0)
	f.must(err)
	if took := time.Since(start); took > inventory.DefaultSearchWait || len(hits) == 0 {
		f.Errorf("it gave %d hits after %v", len(hits), took)
	}
	if (fallback == nil) != (reason == "") || fallback != nil && (fallback.Reason != reason || hits[0].URL != origin+"/p7") {
		f.Errorf("the fallback is %+v, want %q", fallback, reason)
	}
	return fallback
}

func TestASearchAnswersByWordsWhileTheCrawlIsEmbedded(t *testing.T) {
	withSlowEmbedder(t, time.Minute, func(f *fixture, crawl *archive.Crawl, slow *slowEmbedder) {
		f.wantFallback(crawl, stillEmbedding)
		f.wantFallback(crawl, stillEmbedding)
		time.Sleep(2 * time.Minute)
		f.wantFallback(crawl, "")
		if batches := slow.started.Load(); batches != 2 {
			f.Errorf("%d batches were sent, want 2", batches)
		}
	})
}

func TestASearchDoesNotWaitForThePassOfASilentEmbedder(t *testing.T) {
	withSlowEmbedder(t, 24*time.Hour, func(f *fixture, crawl *archive.Crawl, slow *slowEmbedder) {
		ctx, cancel := context.WithTimeout(f.Context(), time.Minute)
		defer cancel()
		go func() { _, _ = f.Embed(ctx, crawl) }()
		time.Sleep(time.Second)
		f.wantFallback(crawl, stillEmbedding)
		time.Sleep(time.Hour)
		if slow.running.Load() != 0 {
			f.Error("the embedding goes on, though nobody has searched for an hour")
		}
	})
}

type slowAtQueries struct {
	embed.Embedder
	delay time.Duration
}

func (e slowAtQueries) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	if err := fetch.Sleep(ctx, e.delay); err != nil {
		return nil, err
	}
	return e.Embedder.EmbedQuery(ctx, query)
}

func TestAQuerysVectorThatComesLateServesTheNextSearch(t *testing.T) {
	for delay, then := range map[time.Duration]string{20 * time.Second: "", 24 * time.Hour: tooSlow} {
		withSlowEmbedder(t, 0, func(f *fixture, crawl *archive.Crawl, slow *slowEmbedder) {
			f = f.using(slowAtQueries{slow, delay})
			f.wantFallback(crawl, tooSlow)
			time.Sleep(time.Minute)
			f.wantFallback(crawl, then)
			time.Sleep(time.Minute)
		})
	}
}

func TestARefusingEmbedderIsAskedAgainByTheNextSearch(t *testing.T) {
	for _, embedded := range []bool{false, true} {
		withSlowEmbedder(t, 0, func(f *fixture, crawl *archive.Crawl, _ *slowEmbedder) {
			api := &embedtest.Server{Dimensions: 64}
			f = f.using(api.Client(f.T, embed.Config{}))
			if embedded {
				f.wantEmbedded(crawl, 100)
			}
			api.FailAll(embedtest.NoQuota)
			if _, ok := errors.AsType[*sitewalk.APIError](f.wantFallback(crawl, "the embedder failed").Err); !ok {
				f.Error("the fallback lacks the server's error")
			}
			if _, fallback, err := f.SearchWithin(f.Context(), crawl, item7, sitewalk.NoLimit); fallback == nil {
				f.Errorf("a search without a limit did not fall back, and gave %v", err)
			}
			if _, err := f.Search(f.Context(), crawl, item7); err == nil {
				f.Error("a plain search fell back")
			}
			api.FailAll(embedtest.Failure{})
			f.wantFallback(crawl, "")
		})
	}
}

func TestACancelledSearchDoesNotFallBack(t *testing.T) {
	withSlowEmbedder(t, time.Minute, func(f *fixture, crawl *archive.Crawl, _ *slowEmbedder) {
		ctx, cancel := context.WithTimeout(f.Context(), time.Second)
		defer cancel()
		if _, _, err := f.SearchWithin(ctx, crawl, item7, 0); !errors.Is(err, context.DeadlineExceeded) {
			f.Errorf("it gave %v", err)
		}
		time.Sleep(time.Hour)
	})
}

func TestEmbeddingThatWasStoppedStartsAgainWithTheNextSearch(t *testing.T) {
	withSlowEmbedder(t, time.Minute, func(f *fixture, crawl *archive.Crawl, slow *slowEmbedder) {
		f.wantFallback(crawl, stillEmbedding)
		f.StopEmbedding()
		time.Sleep(time.Second)
		if slow.running.Load() != 0 || slow.started.Load() != 1 {
			f.Errorf("of %d batches, %d are running", slow.started.Load(), slow.running.Load())
		}
		f.wantFallback(crawl, stillEmbedding)
		time.Sleep(3 * time.Minute)
		f.wantFallback(crawl, "")
	})
}
