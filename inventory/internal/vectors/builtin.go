package vectors

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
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
	return lists.Map(texts, b.lsa.Vector), ctx.Err()
}

func (b *builtin) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	return b.lsa.QueryVector(query), ctx.Err()
}

// loadBuiltin returns a stored model, or nil. One that cannot be read is as good as none, as it can be fitted again.
func (p *pass) loadBuiltin(ctx context.Context, name string) (*builtin, error) {
	for document, err := range storeio.Shared(ctx, p.Store, p.Crawl.Site, name) {
		if err != nil {
			return nil, err
		}
		if fit, err := lsa.Read(document.Value); err == nil {
			return &builtin{fit, document.Value, name}, nil
		}
	}
	return nil, nil
}

// chooseBuiltin settles on a model, and on the vectors that it has stored.
func (p *pass) chooseBuiltin(ctx context.Context) error {
	chosen, err := p.reusableBuiltin(ctx)
	if chosen == nil && err == nil {
		chosen, err = p.fitBuiltin(ctx)
	}
	if err != nil {
		return err
	}
	p.embedder = chosen
	return p.write(ctx, func() error {
		return storeio.Share(ctx, p.Store, p.Crawl.Site, p.Crawl.ID, map[string][]byte{chosen.name: chosen.stored})
	})
}

// reusableBuiltin returns the model of the last crawl that has one, if few passages are new to it and it
// knows their words. Otherwise it returns nil.
func (p *pass) reusableBuiltin(ctx context.Context) (*builtin, error) {
	last, err := p.lastRecord(ctx)
	if last == nil {
		return nil, err
	}
	if err := p.fetchVectors(ctx, last.Model); err != nil {
		return nil, err
	}
	missing := p.missing()
	p.Unfitted = last.Unfitted + len(missing)
	if p.Unfitted*pagesPerUnfitted > len(p.Content) {
		return nil, nil
	}
	found, err := p.loadBuiltin(ctx, last.Model)
	if found == nil {
		return nil, err
	}
	known := true
	err = p.readPassages(ctx, missing, func(_ *model.Row, text string) { known = known && found.lsa.Knows(text) })
	if err != nil || !known {
		return nil, err
	}
	return found, nil
}

// lastRecord returns the crawl's own record, or else that of the last one like it that has one, or nil.
func (p *pass) lastRecord(ctx context.Context) (*record, error) {
	for crawl, err := range storeio.CrawlsFrom(ctx, p.Store, p.Crawl.Site, p.Crawl.ID) {
		if err != nil {
			return nil, err
		}
		if crawl.Fingerprint == p.Crawl.Fingerprint {
			if record, err := p.loadRecord(ctx, crawl.ID); record != nil || err != nil {
				return record, err
			}
		}
	}
	return nil, nil
}

func (p *pass) fitBuiltin(ctx context.Context) (*builtin, error) {
	p.vectors, p.Unfitted = nil, 0
	var corpus lsa.Corpus
	err := p.readPassages(ctx, model.Sample(p.missing(), maxFitted), func(_ *model.Row, text string) { corpus.Add(text) })
	if err != nil {
		return nil, err
	}
	fit, err := corpus.Fit(ctx)
	if err != nil {
		return nil, err
	}
	fitted := &builtin{lsa: fit, stored: fit.Bytes()}
	fitted.name = builtinName + "/" + string(codec.Name(fitted.stored))
	return fitted, p.fetchVectors(ctx, fitted.name)
}
