package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

// defaultEmbedWait leaves a server time to load its model.
const defaultEmbedWait = 30 * time.Second

// watchedEmbedder tells a silent server from a slow one. A batch of pages may rightly take minutes, so it first asks for
// one word, which may not.
type watchedEmbedder struct {
	embed.Embedder
	wait     time.Duration
	answered atomic.Bool
}

func addEmbedWait(command *cobra.Command, wait *time.Duration) {
	*wait = defaultEmbedWait
	command.Flags().Func("embed-wait",
		"give up on an embedding server whose first answer takes longer than this `time`, or 0 for no limit (default 30s)", setDuration(wait))
}

// watch returns nil for the built-in embedder, which is nil.
func watch(embedder embed.Embedder, wait time.Duration) embed.Embedder {
	if embedder == nil || wait == sitewalk.NoLimit {
		return embedder
	}
	return &watchedEmbedder{Embedder: embedder, wait: wait}
}

func (w *watchedEmbedder) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	if !w.answered.Load() {
		if _, err := w.EmbedQuery(ctx, "test"); err != nil {
			return nil, err
		}
	}
	return w.Embedder.EmbedDocuments(ctx, texts)
}

func (w *watchedEmbedder) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	if w.answered.Load() {
		return w.Embedder.EmbedQuery(ctx, query)
	}
	timed, cancel := context.WithTimeout(ctx, w.wait)
	defer cancel()
	vector, err := w.Embedder.EmbedQuery(timed, query)
	if err != nil && timed.Err() != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("the embedding server gave no vector within %v; see that it is running, or raise --embed-wait", w.wait)
	}
	w.answered.Store(err == nil)
	return vector, err
}
