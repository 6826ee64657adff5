package inventory

import (
	"context"

	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Embedding is what the embedding pass did for a crawl.
type Embedding struct {
	Model      string `json:"model"`
	Dimensions int    `json:"dimensions"`
	// Pages is how many have a vector, which is all that have any text.
	Pages int `json:"pages"`
	// Embedded is how many texts were given to the model. The other pages' vectors were stored already, or
	// they have the same text as one of these.
	Embedded int `json:"embedded"`
}

// Embed is the embedding pass: it gives each page of a crawl a vector, and stores them. Only text that the
// site has no vector for is given to the model, and what was embedded before a failure is kept. A query that
// needs vectors runs the pass itself if it has to.
func (inv *Inventory) Embed(ctx context.Context, crawl *archive.Crawl) (Embedding, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return Embedding{}, err
	}
	space, err := s.vectors.Embed(ctx)
	if err != nil {
		return Embedding{}, err
	}
	return Embedding{Model: space.Model(), Dimensions: space.Dimensions, Pages: space.Pages, Embedded: space.Embedded}, nil
}
