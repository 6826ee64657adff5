package inventory

import (
	"context"
	"math"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lsa"
)

const (
	builtinName = "lsa-" + lsa.Version
	// maxFitted bounds the pages that a model is fitted on.
	maxFitted = 20_000
	// A model serves later crawls until it has been given a new passage for every so many pages.
	pagesPerUnfitted = 10
)

// builtin is a fitted model as an [embed.Embedder]. Each fit is a space of its own, and is named by its content.
type builtin struct {
	lsa    *lsa.Model
	stored []byte
	name   string
}

func (b *builtin) Model() string { return b.name }

func (b *builtin) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = b.lsa.Vector(text)
	}
	return vectors, ctx.Err()
}

func (b *builtin) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	return b.lsa.QueryVector(query), ctx.Err()
}

// breadth is what a page's cosine with a query is multiplied by, at most 1. The more that a page covers, the less
// its vector points at any one thing, and stubs would outrank the page that has the answer.
func breadth(words int) float64 {
	const stub, full, power = 50, 5000, 0.15
	return math.Pow(float64(min(words, full)+stub)/(full+stub), power)
}

// loadBuiltin returns a stored model, or nil. One that cannot be read is as good as none, as it can be fitted again.
func (p *embeddingPass) loadBuiltin(ctx context.Context, name string) (*builtin, error) {
	for document, err := range storeio.Shared(ctx, p.store, p.Crawl.Site, name) {
		if err != nil {
			return nil, err
		}
		if model, err := lsa.Read(document.Value); err == nil {
			return &builtin{model, document.Value, name}, nil
		}
	}
	return nil, nil
}

// chooseBuiltin settles on a model, and on the vectors that it has stored.
func (p *embeddingPass) chooseBuiltin(ctx context.Context) error {
	model, err := p.reusableBuiltin(ctx)
	if model == nil && err == nil {
		model, err = p.fitBuiltin(ctx)
	}
	if err != nil {
		return err
	}
	p.embedder = model
	return p.write(ctx, func() error {
		return storeio.Share(ctx, p.store, p.Crawl.Site, p.Crawl.ID, map[string][]byte{model.name: model.stored})
	})
}

// reusableBuiltin returns the model of the last crawl that has one, if few passages are new to it and it
// knows their words. Otherwise it returns nil.
func (p *embeddingPass) reusableBuiltin(ctx context.Context) (*builtin, error) {
	last, err := p.lastRecord(ctx)
	if last == nil {
		return nil, err
	}
	if err := p.fetchVectors(ctx, last.Model); err != nil {
		return nil, err
	}
	missing := p.missing()
	if p.Unfitted = last.Unfitted + len(missing); p.Unfitted*pagesPerUnfitted > len(p.Pages) {
		return nil, nil
	}
	found, err := p.loadBuiltin(ctx, last.Model)
	if found == nil {
		return nil, err
	}
	for passage, err := range p.passages(ctx, missing) {
		if err != nil || !found.lsa.Knows(passage.text) {
			return nil, err
		}
	}
	return found, nil
}

// lastRecord returns the crawl's own record, or else that of the last one like it that has one, or nil.
func (p *embeddingPass) lastRecord(ctx context.Context) (*embeddingRecord, error) {
	for crawl, err := range storeio.Crawls(ctx, p.store, p.Crawl.Site) {
		if err != nil {
			return nil, err
		}
		if crawl.ID <= p.Crawl.ID && crawl.Fingerprint == p.Crawl.Fingerprint {
			if record, err := p.document(ctx, crawl.ID); record != nil || err != nil {
				return record, err
			}
		}
	}
	return nil, nil
}

func (p *embeddingPass) fitBuiltin(ctx context.Context) (*builtin, error) {
	p.vectors, p.Unfitted = nil, 0
	var corpus lsa.Corpus
	for passage, err := range p.passages(ctx, p.Sample(p.missing(), maxFitted)) {
		if err != nil {
			return nil, err
		}
		corpus.Add(passage.text)
	}
	fit, err := corpus.Fit(ctx)
	if err != nil {
		return nil, err
	}
	fitted := &builtin{lsa: fit, stored: fit.Bytes()}
	fitted.name = builtinName + "/" + string(codec.Name(fitted.stored))
	return fitted, p.fetchVectors(ctx, fitted.name)
}
