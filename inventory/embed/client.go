// Package embed turns text into vectors with a model of your choice. Without one, package inventory
// uses latent semantic analysis, which needs no key and sends nothing anywhere.
//
// [Client] is tested against llama.cpp and Ollama, and against a stand-in that follows OpenAI's documentation.
package embed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Client is an [Embedder] that sends texts to OpenAI, or to a server with the same API such as
// Ollama or llama.cpp. It is safe for concurrent use, and its errors never show the key. A server's
// refusal or silence is a [*sitewalk.APIError]. A client is worth keeping, as it learns from a server's
// refusals how much that takes at once.
type Client struct {
	// config is a pointer so that printing a Client does not show the key.
	config *Config
	// length is that of the first vector, which all later ones must have.
	length atomic.Int64
	limits *limits
}

var _ Embedder = (*Client)(nil)

// New checks a config and makes no request. Its error matches [sitewalk.ErrInvalid].
func New(config Config) (*Client, error) {
	config, err := config.resolved()
	if err != nil {
		return nil, err
	}
	return &Client{config: &config, limits: new(limits)}, nil
}

// Model returns a name such as "nomic-embed-text@localhost:11434#0123456789ab". It changes with the
// model, dimensions, prefixes, input limit and server, and not with the key.
func (c *Client) Model() string { return c.config.spaceName() }

// EmbedDocuments returns a vector for each text, from as many requests as that takes, made one at a time.
// A text is cut at [Config.MaxInputBytes], and further if the server has no room for it. Where it is cut
// does not depend on other texts. An empty one is a [sitewalk.ErrInvalid].
func (c *Client) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	if i := slices.Index(texts, ""); i >= 0 {
		return nil, fmt.Errorf("%w text to embed: number %d of %d is empty", sitewalk.ErrInvalid, i+1, len(texts))
	}
	return c.embedAll(ctx, c.config.DocumentPrefix, texts)
}

// EmbedQuery is [Client.EmbedDocuments] for one question, which gets [Config.QueryPrefix].
func (c *Client) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	if query == "" {
		return nil, fmt.Errorf("%w query: it is empty", sitewalk.ErrInvalid)
	}
	vectors, err := c.embedAll(ctx, c.config.QueryPrefix, []string{query})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

func (c *Client) embedAll(ctx context.Context, prefix string, texts []string) ([][]float32, error) {
	b := batcher{client: c, prefix: prefix}
	vectors, err := b.embed(ctx, b.inputs(texts))
	if err != nil {
		return nil, fmt.Errorf("embedding with %s: %w", urls.Host(c.config.BaseURL), err)
	}
	return vectors, nil
}

func (c *Client) checkLengths(vectors [][]float32) error {
	length := len(vectors[0])
	if slices.ContainsFunc(vectors, func(vector []float32) bool { return len(vector) != length }) {
		return errors.New("the answer's vectors differ in length")
	}
	if asked := c.config.Dimensions; asked != 0 && length != asked {
		return fmt.Errorf("the server ignored the request for %d dimensions and gave %d; leave the dimensions unset", asked, length)
	}
	c.length.CompareAndSwap(0, int64(length))
	if before := c.length.Load(); before != int64(length) {
		return fmt.Errorf("the vectors had %d dimensions and now have %d, so the server has changed its model", before, length)
	}
	return nil
}

// Embedder is an embedding model. It must be safe for concurrent use. Vectors need not have unit length.
type Embedder interface {
	// Model names the vectors' space in at most 200 bytes. Stored vectors are reused under the same name,
	// so it has to change with anything that changes them, such as their length.
	Model() string
	// EmbedDocuments returns a vector for each text, in order and all of one length. No text is empty, and
	// it may cut one that is too long for the model.
	EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error)
	// EmbedQuery returns the vector of a question that is to be compared with documents.
	EmbedQuery(ctx context.Context, query string) ([]float32, error)
}
