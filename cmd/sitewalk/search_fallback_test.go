package main

import (
	"net/http"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestSearchMatchesTheWordsWithoutItsEmbedder(t *testing.T) {
	refusing, over := serve(t, embedtest.NoQuota), make(chan struct{})
	silent := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-over
		embedtest.NoQuota.ServeHTTP(w, r)
	}))
	defer close(over)
	succeed(t, "crawl "+serve(t, testsite.HTML("<title>Bells</title>Ring them.")))
	for _, test := range []struct {
		server string
		wait   time.Duration
		want   string
	}{
		{refusing, time.Minute, "the embedder failed: embedding crawl 1"},
		{silent, time.Millisecond, `the embedder has not finished with the pages; "--embed-wait 0" waits for it`},
	} {
		code, stdout, stderr := command(t, "", "search", "bell", "--semantic", "--embed-url", test.server, "--embed-wait", test.wait.String())
		if code != 0 {
			t.Errorf("exit code %d: %s", code, stderr)
		}
		wantText(t, stdout, "Bells")
		wantText(t, stderr, "warning: only the words were matched, as "+test.want)
	}
	if code, _, _ := command(t, "", "search", "bell", "--semantic", "--embed-url", refusing, "--embed-wait", "0"); code != exitFailed {
		t.Errorf("without a limit, the exit code is %d", code)
	}
}
