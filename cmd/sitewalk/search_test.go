package main

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

func TestSearchAndSimilar(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "demo --db sitewalk.db")
	wantText(t, succeed(t, "search mend a puncture --limit 1"), " 1. ", "/guides/fix-a-puncture")
	for line, want := range map[string]string{
		"search puncture":            "/guides/fix-a-puncture",
		"search puncture --semantic": "/guides/fix-a-puncture",
		"search puncture --hybrid":   "/guides/fix-a-puncture",
		"similar /shop/city-bike":    "/shop/city-bike-green",
	} {
		if hits := decode[[]inventory.Hit](t, succeed(t, line+" --json"))[0]; len(hits) == 0 || !strings.HasSuffix(hits[0].URL, want) {
			t.Errorf("%s gave %+v, want %s first", line, hits, want)
		}
	}
	wantText(t, succeed(t, `search " --json`), "[]")
	wantText(t, succeed(t, "search -- --zeppelin"), "No pages were found.")
	wantText(t, succeed(t, "embed"), "0 of them newly embedded")
	for line, want := range map[string]string{
		"search": "needs a query", "search x --semantic --hybrid": "choose one", "search -x": "put --", "search x --offset -1": "negative",
	} {
		if code, _, stderr := command(t, "", strings.Fields(line)...); code != exitUsage || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit code %d and %q, want %q", line, code, stderr, want)
		}
	}
}

func TestSearchListsPassagesAndWhatItRespelled(t *testing.T) {
	succeed(t, "crawl "+serve(t, testsite.HTML(`<title>Bells</title><h1>Bells</h1><h2 id="care">Care</h2><p>Polish the brass.`)))
	wantText(t, succeed(t, "search polsih --passages"),
		" 1. Bells > Care\n", "/#care\n", "| Polish the brass.\n", `no page has "polsih", so the search is for "polish"`)
	hits := decode[[]map[string]any](t, succeed(t, "search brass --passages --json"))[0]
	if len(hits) != 1 || hits[0]["anchor"] != "care" || hits[0]["url"] == nil || hits[0]["headings"] == nil || hits[0]["text"] == nil {
		t.Errorf("got %v", hits)
	}
	wantText(t, succeed(t, "search zeppelin --passages"), "No passages were found.")
}

func TestTextIsSentOnlyToAChosenEmbedder(t *testing.T) {
	url := serve(t, testsite.HTML("<title>Bells</title>Ring them."))
	api := &embedtest.Server{}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	t.Setenv(embedKeyVariable, "key")
	t.Setenv("OPENAI_BASE_URL", server.URL)

	wantText(t, succeed(t, "crawl --profile inventory "+url), "1 of them newly embedded", "lsa")
	if text := succeed(t, "crawl "+url); strings.Contains(text, "Vectors") {
		t.Errorf("an audit crawl was embedded:\n%s", text)
	}
	wantText(t, succeed(t, "search bell --semantic"), "Bells")
	if sent := api.Inputs(); len(sent) > 0 {
		t.Fatalf("without a flag it was sent %q", sent)
	}

	api.FailNext(embedtest.NoQuota)
	if code, stdout, stderr := command(t, "", "crawl", url, "--embed-url", server.URL); code != 0 ||
		stdout == "" || !strings.Contains(stderr, "warning: embedding crawl 3") {
		t.Errorf("with an outage: exit code %d and %s", code, stderr)
	}
	wantText(t, succeed(t, "embed --embed-url "+server.URL), "1 of them newly embedded", "1,536 dimensions")
	wantText(t, succeed(t, "crawl "+url+" --embed-url "+server.URL), "0 of them newly embedded")
}

func TestSearchMentionsCutText(t *testing.T) {
	url := serve(t, testsite.HTML(strings.Repeat("felt and straw ", 3000)+"zeppelin"))
	succeed(t, "crawl --max-pages 5 --max-text-bytes 32768 "+url)
	const missed = "Pages may have been missed: the crawl kept only the first 32,768 bytes of the text of 1 page"
	for _, line := range []string{"search zeppelin", "search felt", "search felt --hybrid", "similar /"} {
		wantText(t, succeed(t, line), missed)
	}
	_, stdout, stderr := command(t, "", "search", "zeppelin", "--json")
	wantText(t, stdout, "[]")
	wantText(t, stderr, missed)
}
