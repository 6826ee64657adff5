package main

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

func TestACommandEndsWithoutItsEmbedder(t *testing.T) {
	refusing, over := serve(t, embedtest.NoQuota), make(chan struct{})
	silent := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-over })) + " --embed-wait 1ms"
	defer close(over)
	succeed(t, "crawl "+serve(t, testsite.HTML("<title>Bells</title>Ring them.")))
	const timedOut = "gave no vector within 1ms; see that it is running"
	for _, test := range []struct{ line, lists, says string }{
		{"search bell --semantic --embed-url " + refusing, "Bells", "only the words were matched: embedding crawl 1"},
		{"search bell --hybrid --passages --embed-url " + silent, "Ring them", timedOut},
		{"search bell --semantic --json --embed-url " + silent, "", timedOut},
		{"similar / --embed-url " + silent, "", timedOut},
		{"suggest --embed-url " + silent, "", timedOut},
		{"topics --embed-url " + silent, "", timedOut},
	} {
		code, stdout, stderr := command(t, "", strings.Fields(test.line)...)
		if code != exitFailed || !strings.Contains(stdout, test.lists) || test.lists == "" && stdout != "" {
			t.Errorf("%s: exit code %d after %q", test.line, code, stdout)
		}
		wantText(t, stderr, test.says)
	}
}

type slowAtPages struct{ embed.Embedder }

func (e slowAtPages) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	if err := fetch.Sleep(ctx, 5*time.Minute); err != nil {
		return nil, err
	}
	return e.Embedder.EmbedDocuments(ctx, texts)
}

func TestAServerThatAnswersMayTakeItsTimeOverPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		embedder := watch(slowAtPages{new(embedtest.Server).Client(t, embed.Config{})}, defaultEmbedWait)
		if vectors, err := embedder.EmbedDocuments(t.Context(), []string{"a", "b"}); len(vectors) != 2 {
			t.Errorf("got %d vectors and %v", len(vectors), err)
		}
	})
}
