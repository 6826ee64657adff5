package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

func parseEmbedderFlags(t *testing.T, line, ownKey, openAIKey string) (*embedderFlags, error) {
	t.Setenv(embedKeyVariable, ownKey)
	t.Setenv(openAIKeyVariable, openAIKey)
	flags, command := &embedderFlags{}, &cobra.Command{}
	flags.add(command)
	if err := command.ParseFlags(strings.Fields(line)); err != nil {
		return nil, usageError{err}
	}
	return flags, nil
}

// The configs are only looked at: nothing connects to these addresses.
func TestEmbedderFlagsChooseTheServerAndItsKey(t *testing.T) {
	for _, test := range []struct {
		line, ownKey string
		want         *embed.Config
	}{
		{"", "own", nil},
		{"--embedder builtin", "own", nil},
		{"--embedder openai", "", &embed.Config{BaseURL: embed.OpenAIURL, Key: "openai"}},
		{
			"--embedder openai --embed-model big --embed-dimensions 256", "own\n", &embed.Config{
				BaseURL: embed.OpenAIURL, Key: "own", Model: "big", Dimensions: 256,
			},
		},
		{"--embedder ollama", "", &embed.Config{BaseURL: "http://localhost:11434/v1", Model: "nomic-embed-text"}},
		{
			"--embedder ollama --embed-url gpu.test:11434 --embed-model other", "",
			&embed.Config{BaseURL: "http://gpu.test:11434/", Model: "other"},
		},
		{"--embed-url https://API.openai.com:443", "", &embed.Config{BaseURL: "https://API.openai.com:443", Key: "openai"}},
		{"--embed-url https://models.test", "own", &embed.Config{BaseURL: "https://models.test", Key: "own"}},
		{"--embedder openai --embed-url https://models.test", "", &embed.Config{BaseURL: "https://models.test"}},
		{"--embed-url https://api.openai.com.models.test", "", &embed.Config{BaseURL: "https://api.openai.com.models.test"}},
		{"--embed-url https://api.openai.com:8443", "", &embed.Config{BaseURL: "https://api.openai.com:8443"}},
	} {
		flags, err := parseEmbedderFlags(t, test.line, test.ownKey, "openai")
		if err != nil {
			t.Fatal(err)
		}
		got, err := flags.config()
		if diff := cmp.Diff(test.want, got); diff != "" || err != nil {
			t.Errorf("%q: %v (-want +got):\n%s", test.line, err, diff)
		}
		if embedder, err := flags.embedder(); err != nil || (embedder == nil) != (test.want == nil) {
			t.Errorf("%q: got the embedder %v, %v", test.line, embedder, err)
		}
	}
}

func TestEmbedderFlagMistakesAreUsageErrors(t *testing.T) {
	for line, want := range map[string]string{
		"--embedder cohere": "builtin, openai or ollama",
		"--embedder openai": "set $SITEWALK_EMBED_KEY or $OPENAI_API_KEY",
		"--embedder builtin --embed-url http://models.test": "cannot go with --embed-url",
		"--embedder builtin --embed-dimensions 64":          "need --embedder openai",
		"--embed-model nomic-embed-text":                    "need --embedder openai",
		"--embedder ollama --embed-url api.openai.com":      "cannot go with OpenAI's URL",
		"--embedder ollama --embed-dimensions 0":            "at least 1",
		"--embedder openai --embed-url=":                    "it is empty",
		"--embed-url ftp://models.test":                     "http or https",
		"--embed-url http://api.openai.com":                 "starts with https",
		"--embed-url me:hunter2@models.test":                "without credentials",
	} {
		flags, err := parseEmbedderFlags(t, line, "", "")
		if err == nil {
			_, err = flags.embedder()
		}
		_, usage := errors.AsType[usageError](err)
		if !usage && !errors.Is(err, sitewalk.ErrInvalid) || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want a usage error with %q", line, err, want)
		}
	}
}

func TestOpenAIsKeyGoesToNoOtherServer(t *testing.T) {
	for ownKey, want := range map[string]string{"": "", "own": "Bearer own"} {
		server := &embedtest.Server{}
		flags, err := parseEmbedderFlags(t, "--embedder openai --embed-url "+serve(t, server), ownKey, "openai")
		if err != nil {
			t.Fatal(err)
		}
		embedder, err := flags.embedder()
		if err == nil {
			_, err = embedder.EmbedQuery(t.Context(), "soap")
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := server.Requests()[0].Authorization; got != want {
			t.Errorf("got the header %q, want %q", got, want)
		}
	}
}
