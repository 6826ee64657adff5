package inventory

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// embeddingBatch is how many pages are embedded and then stored at a time, and so the most that an
	// outage can waste.
	embeddingBatch = 64
	maxModelName   = 200
)

// embeddingRecord is the document that says that a crawl has its vectors from some embedder.
type embeddingRecord struct {
	// Model is the name that they are stored under.
	Model string `json:"model"`
	// Passages has the hash of each page's passage, or an empty one for a page without.
	Passages []storage.Hash `json:"passages"`
	// Unfitted counts the passages that the built-in model has been given since it was fitted.
	Unfitted int `json:"unfitted,omitempty"`
}

// embeddingPass gives one crawl its vectors.
type embeddingPass struct {
	*cachedCrawl
	embeddingRecord
	store storage.Storage
	// embedder is the caller's, or nil until a built-in one has been found or fitted.
	embedder embed.Embedder
	// kind is the start of the key of the crawl's document.
	kind     string
	vectors  map[storage.Hash][]float32
	embedded int
	// unstored, if set, is told of the first write that fails, and the pass goes on without writing.
	unstored func(error)
	readOnly bool
}

func (inv *Inventory) newEmbeddingPass(s *cachedCrawl) *embeddingPass {
	p := &embeddingPass{cachedCrawl: s, store: inv.store, embedder: inv.config.Embedder, kind: "embeddings/" + builtinName}
	if p.embedder != nil {
		p.kind = "embeddings/" + string(codec.Name([]byte(p.embedder.Model())))
	}
	return p
}

func (p *embeddingPass) document(ctx context.Context, crawl int64) (*embeddingRecord, error) {
	return storeio.Value[embeddingRecord](ctx, p.store, p.Crawl.Site, storeio.CrawlKey(p.kind, crawl))
}

// load returns what an earlier pass stored for the crawl, or nil if any of that is missing.
func (p *embeddingPass) load(ctx context.Context) (*space, error) {
	done, err := p.document(ctx, p.Crawl.ID)
	if done == nil || len(done.Passages) != len(p.Pages) {
		return nil, err
	}
	embedder := p.embedder
	if embedder == nil {
		model, err := p.loadBuiltin(ctx, done.Model)
		if model == nil {
			return nil, err
		}
		embedder = model
	}
	p.Passages = done.Passages
	if err := p.fetchVectors(ctx, done.Model); err != nil || len(p.missing()) > 0 {
		return nil, err
	}
	return newSpace(embedder, p.Passages, p.vectors)
}

func (p *embeddingPass) run(ctx context.Context) (space *space, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("embedding crawl %d of %s: %w", p.Crawl.ID, p.Crawl.Site, err)
		}
	}()
	p.Passages = make([]storage.Hash, len(p.Pages))
	for passage, err := range p.passages(ctx, p.PageIDs()) {
		if err != nil {
			return nil, err
		}
		p.Passages[passage.page] = codec.Name([]byte(passage.text))
	}
	if p.embedder == nil {
		err = p.chooseBuiltin(ctx)
	} else if name := p.embedder.Model(); name == "" || len(name) > maxModelName {
		err = fmt.Errorf("%w embedder: its model's name must have 1 to %d bytes, not %d", sitewalk.ErrInvalid, maxModelName, len(name))
	} else {
		err = p.fetchVectors(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	p.Model = p.embedder.Model()
	if err := p.embedMissing(ctx); err != nil {
		return nil, err
	}
	if space, err = newSpace(p.embedder, p.Passages, p.vectors); err != nil {
		return nil, err
	}
	return space, p.write(ctx, func() error {
		return storeio.Put(ctx, p.store, p.Crawl.Site, storeio.CrawlKey(p.kind, p.Crawl.ID), p.Crawl.ID, &p.embeddingRecord)
	})
}

func (p *embeddingPass) fetchVectors(ctx context.Context, model string) (err error) {
	p.vectors = map[storage.Hash][]float32{}
	var hashes []storage.Hash
	for _, page := range p.missing() {
		hashes = append(hashes, p.Passages[page])
	}
	found, err := storeio.Vectors(p.store).Vectors(ctx, p.Crawl.Site, model, hashes)
	maps.Copy(p.vectors, found)
	return err
}

// missing returns a page for each passage that has no vector yet.
func (p *embeddingPass) missing() (pages []int) {
	met := map[storage.Hash]bool{"": true}
	for page, hash := range p.Passages {
		if p.vectors[hash] == nil && !met[hash] {
			met[hash], pages = true, append(pages, page)
		}
	}
	return pages
}

func (p *embeddingPass) embedMissing(ctx context.Context) error {
	// The crawl refers to the vectors that it reuses, so that they outlive the one that they were made for.
	for reused := range slices.Chunk(slices.Sorted(maps.Keys(p.vectors)), 16*embeddingBatch) {
		if err := p.putVectors(ctx, reused); err != nil {
			return err
		}
	}
	for pages := range slices.Chunk(p.missing(), embeddingBatch) {
		var texts []string
		var hashes []storage.Hash
		for passage, err := range p.passages(ctx, pages) {
			if err != nil {
				return err
			}
			texts, hashes = append(texts, passage.text), append(hashes, p.Passages[passage.page])
		}
		vectors, err := p.embedder.EmbedDocuments(ctx, texts)
		if err == nil {
			err = p.accept(hashes, vectors)
		}
		if err == nil {
			err = p.putVectors(ctx, hashes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// accept checks an embedder's answer before any of it is stored, as a bad vector would be reused for ever.
func (p *embeddingPass) accept(hashes []storage.Hash, vectors [][]float32) error {
	if len(vectors) != len(hashes) {
		return fmt.Errorf("the embedder gave %d vectors for %d texts", len(vectors), len(hashes))
	}
	dimensions := len(vectors[0])
	for _, earlier := range p.vectors {
		dimensions = len(earlier)
		break
	}
	for i, vector := range vectors {
		if err := checkVector(p.Model, vector, dimensions); err != nil {
			return err
		}
		p.vectors[hashes[i]] = slices.Clone(vector)
	}
	p.embedded += len(vectors)
	return nil
}

func checkVector(model string, vector []float32, dimensions int) error {
	switch {
	case len(vector) == 0:
		return errors.New("the embedder gave an empty vector")
	case len(vector) != dimensions:
		return fmt.Errorf("the model %q has given vectors of both %d and %d dimensions; a model that has changed needs a new name", model, dimensions, len(vector))
	case slices.ContainsFunc(vector, func(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }):
		return errors.New("the embedder gave a vector with a value that is not a finite number")
	}
	return nil
}

func (p *embeddingPass) putVectors(ctx context.Context, hashes []storage.Hash) error {
	vectors := make([]storage.Vector, len(hashes))
	for i, hash := range hashes {
		vectors[i] = storage.Vector{Hash: hash, Values: p.vectors[hash]}
	}
	return p.write(ctx, func() error {
		return storeio.Vectors(p.store).PutVectors(ctx, p.Crawl.Site, p.Crawl.ID, p.Model, vectors)
	})
}

func (p *embeddingPass) write(ctx context.Context, write func() error) error {
	if p.readOnly {
		return nil
	}
	err := write()
	if err == nil || p.unstored == nil || ctx.Err() != nil {
		return err
	}
	p.unstored(err)
	p.readOnly = true
	return nil
}

// passage is the text that a page's vector is made from: its title and H1 on one line, then its description and own text.
type passage struct {
	page int
	text string
}

// passages yields those of some pages, passing over the pages that have no text.
func (p *embeddingPass) passages(ctx context.Context, pages []int) iter.Seq2[passage, error] {
	return func(yield func(passage, error) bool) {
		boilerplate, err := p.Boilerplate(ctx)
		if err != nil {
			yield(passage{}, err)
			return
		}
		for c, err := range p.Read(ctx, p.Select(pages), model.Text|model.Details) {
			if err != nil {
				yield(passage{}, err)
				return
			}
			text := boilerplate.OwnTitle(c.Row) + "\n" + c.Description + "\n" + boilerplate.OwnText(c)
			if strings.TrimSpace(text) != "" && !yield(passage{c.PageID, text}, nil) {
				return
			}
		}
	}
}
