package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

// The keys are not flags, as those would show in the list of processes.
const (
	embedKeyVariable  = "SITEWALK_EMBED_KEY"
	openAIKeyVariable = "OPENAI_API_KEY"
)

// embedderFlags choose the model that embeds pages. Only a flag can choose one that is sent
// their text: a key in the environment chooses nothing.
type embedderFlags struct {
	provider, url, model string
	dimensions           int
}

func (f *embedderFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(filledFlag{&f.provider}, "embedder",
		"embed pages with this `provider`: builtin (the default, which sends nothing anywhere), openai or ollama")
	flags.Var(filledFlag{&f.url}, "embed-url",
		"send page text to the OpenAI-compatible server at this `URL`, with $"+embedKeyVariable+" as its key")
	flags.Var(filledFlag{&f.model}, "embed-model",
		"the embedding model's `name` (default text-embedding-3-small, or nomic-embed-text for ollama)")
	flags.Func("embed-dimensions", "ask for vectors of `N` dimensions (default: the model's own)", setCount(&f.dimensions))
}

// embedder returns nil for the built-in one. It makes no request.
func (f *embedderFlags) embedder() (embed.Embedder, error) {
	config, err := f.config()
	if config == nil {
		return nil, err
	}
	client, err := embed.New(*config)
	if err != nil {
		return nil, err
	}
	return client, nil
}

// config returns nil for the built-in embedder.
func (f *embedderFlags) config() (*embed.Config, error) {
	config := &embed.Config{BaseURL: withScheme(f.url), Model: f.model, Dimensions: f.dimensions}
	switch {
	case f.provider == "builtin" && f.url != "":
		return nil, usagef("--embedder builtin uses no server, so it cannot go with --embed-url")
	case f.provider == "builtin" || f.provider == "" && f.url == "":
		if f.model != "" || f.dimensions != 0 {
			return nil, usagef("--embed-model and --embed-dimensions need --embedder openai, --embedder ollama or --embed-url")
		}
		return nil, nil
	case f.provider == "ollama" && isOpenAIURL(config.BaseURL):
		return nil, usagef("--embedder ollama cannot go with OpenAI's URL")
	case f.provider == "ollama":
		config.BaseURL = cmp.Or(config.BaseURL, "http://localhost:11434/v1")
		config.Model = cmp.Or(f.model, "nomic-embed-text")
	case f.provider == "openai" || f.provider == "":
		config.BaseURL = cmp.Or(config.BaseURL, embed.OpenAIURL)
	default:
		return nil, usagef("--embedder takes builtin, openai or ollama; for another server, give --embed-url")
	}
	config.Key = strings.TrimSpace(os.Getenv(embedKeyVariable))
	if config.Key == "" && isOpenAIURL(config.BaseURL) {
		config.Key = strings.TrimSpace(os.Getenv(openAIKeyVariable))
		if config.Key == "" {
			return nil, usagef("OpenAI needs a key: set $%s or $%s", embedKeyVariable, openAIKeyVariable)
		}
	}
	return config, nil
}

func isOpenAIURL(raw string) bool {
	url, err := urls.Normalize(raw)
	return err == nil && urls.Origin(url) == urls.Origin(embed.OpenAIURL)
}

// withScheme completes an address such as localhost:8080, and leaves what is wrong for the client to refuse.
func withScheme(address string) string {
	if typed, err := urls.ParseTyped(address); err == nil && typed.Guessed && typed.User == nil {
		return typed.Exact
	}
	return address
}
