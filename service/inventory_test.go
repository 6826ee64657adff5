package service_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

type silentEmbedder struct {
	embed.Embedder
	waiting atomic.Bool
}

func (*silentEmbedder) Model() string { return "silent" }

func (e *silentEmbedder) EmbedDocuments(ctx context.Context, _ []string) ([][]float32, error) {
	e.waiting.Store(true)
	defer e.waiting.Store(false)
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestTheEmbeddingThatASearchLeftEndsWithTheService(t *testing.T) {
	scenario(t, testsite.Routes{"/": testsite.HTML("<title>Bells</title>Ring them.")}, func(w *world) {
		embedder := new(silentEmbedder)
		w.config.Pipeline.Inventory = inventory.New(w.store, inventory.Config{Embedder: embedder})
		svc, err := service.New(w.store, w.config)
		if err != nil {
			w.Fatal(err)
		}
		if _, err := svc.Add(w.Context(), shop, "http://"+shop, service.Settings{}); err != nil {
			w.Fatal(err)
		}
		ctx, stop := context.WithCancel(w.Context())
		defer stop()
		go func() { _ = svc.Run(ctx) }()
		time.Sleep(time.Minute)
		crawl, err := archive.New(w.store).LatestWithText(ctx, shop)
		if err != nil {
			w.Fatal(err)
		}
		_, _, err = svc.Inventory().SearchWithin(ctx, crawl, inventory.Query{Text: "bell", Mode: inventory.SearchSemantic}, 0)
		if err != nil || !embedder.waiting.Load() {
			w.Fatalf("the search left nothing to embed, and gave %v", err)
		}
		stop()
		synctest.Wait()
		if embedder.waiting.Load() {
			w.Error("the embedding goes on")
		}
	})
}
