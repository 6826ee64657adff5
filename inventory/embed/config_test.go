package embed_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

// clientOf returns a client with a key, all of whose requests reach the handler in memory.
func clientOf(t *testing.T, handler http.HandlerFunc, config embed.Config) *embed.Client {
	t.Helper()
	config.Key = apiKey
	config.Transport = pipes.Serve(t, handler)
	client, err := embed.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestBaseURLSpellings(t *testing.T) {
	for base, want := range map[string]string{
		"":                                      "api.openai.com/v1/embeddings",
		"http://models.test:8080":               "models.test:8080/v1/embeddings",
		"http://models.test/":                   "models.test/v1/embeddings",
		"HTTP://Models.test:80/v1/":             "models.test/v1/embeddings",
		"http://models.test/v1/embeddings":      "models.test/v1/embeddings",
		"http://models.test/api/v2/embeddings/": "models.test/api/v2/embeddings",
		"http://models.test/embeddings":         "models.test/embeddings",
	} {
		var got string
		embedTexts(t, clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			got = r.Host + r.RequestURI
			fmt.Fprint(w, `{"data":[{"index":0,"embedding":[1]}]}`)
		}, embed.Config{BaseURL: base}), "soap")
		wantSame(t, base, got, want)
	}
}

func TestBadConfigIsRefusedWithoutRepeatingIt(t *testing.T) {
	const own = "http://models.test"
	for _, test := range []struct {
		config embed.Config
		want   string
	}{
		{embed.Config{}, "OpenAI needs one"},
		{embed.Config{BaseURL: "https://API.openai.com:443/v1/embeddings"}, "OpenAI needs one"},
		{embed.Config{BaseURL: "http://api.openai.com/v1", Key: apiKey}, "starts with https"},
		{embed.Config{BaseURL: apiKey}, "base URL"},
		{embed.Config{BaseURL: "models.test:8080"}, "base URL"},
		{embed.Config{BaseURL: "ftp://models.test"}, "base URL"},
		{embed.Config{BaseURL: "http://me:0123@models.test"}, "without credentials"},
		{embed.Config{BaseURL: own + "/v1?key=" + apiKey}, "query"},
		{embed.Config{Key: apiKey + "\n"}, "line break"},
		{embed.Config{BaseURL: own, Model: "a\x00b"}, "model"},
		{embed.Config{BaseURL: own, Dimensions: -1}, "dimensions"},
		{embed.Config{BaseURL: own, QueryPrefix: "\xff"}, "prefix"},
		{embed.Config{BaseURL: own, Model: "nomic-embed-text", MaxInputBytes: 20}, "from 21 to 300,000 bytes"},
		{embed.Config{BaseURL: own, MaxInputBytes: 300_001}, "input limit"},
	} {
		_, err := embed.New(test.config)
		wantFailure(t, err, test.want)
		if !errors.Is(err, sitewalk.ErrInvalid) || strings.Contains(err.Error(), "0123") {
			t.Errorf("%q is not an ErrInvalid, or has the secret", err)
		}
	}
}

func TestNomicGetsItsPrefixes(t *testing.T) {
	sent := func(config embed.Config) []string {
		server := &embedtest.Server{}
		client := server.Client(t, config)
		embedTexts(t, client, "a")
		if _, err := client.EmbedQuery(t.Context(), "b"); err != nil {
			t.Fatal(err)
		}
		return server.Inputs()
	}
	for _, model := range []string{
		"nomic-embed-text", "nomic-embed-text:v1.5", "nomic-ai/nomic-embed-text-v1.5", "hf.co/nomic-ai/nomic-embed-text-v1.5-GGUF:Q8_0",
		`C:\models\Nomic-Embed-Text-v1.5.f16.gguf`, "nomic_embed_text_v1_5.gguf", "text-embedding-nomic-embed-text-v1.5",
	} {
		wantSame(t, model, sent(embed.Config{Model: model}), []string{"search_document: a", "search_query: b"})
	}
	for _, model := range []string{"", "nomic-ai/nomic-embed-code"} {
		wantSame(t, model, sent(embed.Config{Model: model}), []string{"a", "b"})
	}
	wantSame(t, "own prefix", sent(embed.Config{Model: "nomic-embed-text", DocumentPrefix: "clustering: "}),
		[]string{"clustering: a", "search_query: b"})
}

func TestModelChangesWithWhatChangesTheVectors(t *testing.T) {
	long := strings.Repeat("語", 100)
	seen := map[string]bool{}
	for _, alike := range [][]embed.Config{
		{{}, {Key: "other", BaseURL: "https://api.openai.com/", Model: "text-embedding-3-small", MaxInputBytes: 8000}},
		{{Model: "text-embedding-3-large"}},
		{{Dimensions: 256}},
		{{DocumentPrefix: "a"}},
		{{QueryPrefix: "a"}},
		{{MaxInputBytes: 2000}},
		{{BaseURL: "http://models.test"}, {BaseURL: "https://models.test/v1/embeddings"}},
		{{BaseURL: "http://models.test:8080"}},
		{{BaseURL: "http://models.test/0123+456/v1"}},
		{{Model: long + "a", Dimensions: 1 << 30, BaseURL: "http://" + strings.Repeat("long.", 40) + "test"}},
		{{Model: long + "b", Dimensions: 1 << 30, BaseURL: "http://" + strings.Repeat("long.", 40) + "test"}},
	} {
		for i, config := range alike {
			config.Key += apiKey
			client, err := embed.New(config)
			if err != nil {
				t.Fatal(err)
			}
			name := client.Model()
			if seen[name] != (i > 0) || len(name) > 200 || !utf8.ValidString(name) || strings.Contains(name, "0123+") {
				t.Errorf("%v is named %q (seen before: %t)", config, name, seen[name])
			}
			seen[name] = true
		}
	}
	if name := "text-embedding-3-small#ec7826ba9d75"; !seen[name] {
		t.Errorf("the default is no longer named %s, so users would pay to embed everything again", name)
	}
}

func TestPrintingDoesNotShowTheKey(t *testing.T) {
	config := embed.Config{Key: apiKey}
	client := clientOf(t, http.NotFound, config)
	var printed strings.Builder
	fmt.Fprintf(&printed, "%v %+[1]v %#[1]v %[1]s %v %+[2]v %#[2]v", config, client)
	slog.New(slog.NewJSONHandler(&printed, nil)).Info("", "config", config)
	if err := json.NewEncoder(&printed).Encode(config); err != nil || strings.Contains(printed.String(), apiKey) {
		t.Errorf("got %s, %v", &printed, err)
	}
}
