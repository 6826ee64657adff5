package storage

import "context"

// The interfaces in this file are optional. The library looks for each with a type assertion, and does the
// same job itself without it. What holds for every method of [Storage] holds for theirs.

// LinkIndex finds a page's inbound links. Without it, package archive reads the links of every page.
type LinkIndex interface {
	// LinkSources lists, in order and once each, the URLs of the crawl's pages
	// whose links blob has any of the targets among its [Blob.Targets].
	LinkSources(ctx context.Context, site string, crawl int64, targets []string) ([]string, error)
}

// TextIndex is for a store with a search engine of its own. It searches the Title, H1 and text of a crawl's ok pages,
// as they were last committed. A text comes in [Blob.Text], but only with the blob's Data, so keep it or its words by
// hash: a later page may name the blob alone. Without a TextIndex, package inventory builds an index and keeps it as
// documents, as it does in every store of this module.
type TextIndex interface {
	// SearchText lists the pages that have every required phrase, or if none is required, any phrase.
	// The best come first, and equals in order of URL. A page is the better for having more of the
	// phrases, and for having one in its title or H1 rather than in its text.
	SearchText(ctx context.Context, site string, crawl int64, query TextQuery) ([]TextMatch, error)
}

// TextQuery is what a [TextIndex] is asked.
type TextQuery struct {
	// Phrases has at least one.
	Phrases []TextPhrase
	// Limit is the most matches to return, at least 1.
	Limit int
}

// TextPhrase is words that follow one another within a title, an H1 or a text.
type TextPhrase struct {
	// Text has at least one word, and no character in it is syntax. Case and the punctuation between
	// words make no difference, and an index may match other forms of a word too. Chinese and
	// Japanese match within a longer run of characters.
	Text     string
	Required bool
}

// TextMatch is a page that a [TextIndex] found.
type TextMatch struct {
	URL string
	// Score is above zero, and higher for a better match.
	Score float64
}

// VectorStore keeps the embeddings of pages. Without it, package inventory keeps them as documents.
type VectorStore interface {
	// PutVectors adds vectors to the site, once per model and hash, and the crawl refers to them from now
	// on. [Storage.Delete] removes those that no crawl refers to any more. It needs no lease. A crawl
	// that is not stored gives ErrNotFound. A model's name is at most 200 bytes.
	PutVectors(ctx context.Context, site string, crawl int64, model string, vectors []Vector) error

	// Vectors returns the values of those of the hashes that the site has for a model.
	Vectors(ctx context.Context, site, model string, hashes []Hash) (map[Hash][]float32, error)
}

// Vector is the embedding of some text.
type Vector struct {
	// Hash names the text.
	Hash Hash
	// Values are finite, and there is at least one.
	Values []float32
}
