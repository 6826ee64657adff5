// Package vectors gives the pages of a crawl their embeddings, and stores them.
package vectors

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// MinSimilarity is the cosine up to which two texts are unrelated, in any model.
const MinSimilarity = 0.05

// queryTimeout cuts short the retries that suit a pass, as someone is waiting.
const queryTimeout = 30 * time.Second

// Source supplies a crawl's vectors.
type Source struct {
	*snapshot.Snapshot
	// Embedder is the user's, or nil for the built-in model.
	Embedder embed.Embedder
	Logger   *slog.Logger
	// Background runs the work of the user's embedder.
	Background *Background

	space pool.Lazy[Space]
	// unfinished is the last pass with the user's embedder, if it did not succeed. The lock of space guards it.
	unfinished *pass

	// asked happens when the user's embedder is first given pages.
	asked event
	// errands guards the last errand for the crawl's vectors, and the last for a query's.
	errands                  sync.Mutex
	pagesErrand, queryErrand *errand
}

// Embed runs the embedding pass, and fails if it cannot store the result.
func (s *Source) Embed(ctx context.Context) (*Space, error) {
	return s.space.Update(ctx, func(*Space) (*Space, error) { return s.newPass().run(ctx) })
}

// Space returns the vectors from memory, the store or a new pass.
func (s *Source) Space(ctx context.Context) (*Space, error) {
	return s.space.Get(ctx, func() (*Space, error) {
		p := s.newPass()
		if space, err := p.load(ctx); space != nil || err != nil {
			return space, err
		}
		p.mayNotStore = true
		return p.run(ctx)
	})
}

// Space is the vectors of a crawl's pages. It has no index: comparing with ten thousand takes a few milliseconds.
type Space struct {
	embed.Embedder
	// Pages counts those that have a vector, and Embedded the texts that the model was given for them.
	Dimensions, Pages, Embedded int

	vectors [][]float32
}

func (p *pass) newSpace() (*Space, error) {
	s := &Space{Embedder: p.embedder, Embedded: p.embedded}
	for hash, vector := range p.vectors {
		s.Dimensions = cmp.Or(s.Dimensions, len(vector))
		if err := checkVector(s.Model(), vector, s.Dimensions); err != nil {
			return nil, err
		}
		p.vectors[hash] = linear.Unit(vector)
	}
	for _, hash := range p.Passages {
		s.vectors = append(s.vectors, p.vectors[hash])
		if hash != "" {
			s.Pages++
		}
	}
	return s, nil
}

// Vector returns a page's, which has unit length, or nil if it has no text or is a utility page.
func (s *Space) Vector(page *model.Row) []float32 { return s.vectors[page.PageID] }

// Similarity returns the cosine of two pages.
func (s *Space) Similarity(a, b *model.Row) float64 { return linear.Dot(s.Vector(a), s.Vector(b)) }

// QueryVector returns a query's, or nil if it can match nothing.
func (s *Space) QueryVector(ctx context.Context, query string) ([]float32, error) {
	if s.Dimensions == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	vector, err := s.EmbedQuery(ctx, query)
	if err == nil {
		err = checkVector(s.Model(), vector, s.Dimensions)
	}
	if err != nil {
		return nil, fmt.Errorf("embedding the query, which a text search does not need: %w", err)
	}
	return linear.Unit(vector), nil
}

const maxModelName = 200

// record is the document that says that a crawl has its vectors from some embedder.
type record struct {
	// Model is the name that they are stored under.
	Model string `json:"model"`
	// Passages has the hash of each page's passage, or an empty one for a page without.
	Passages []storage.Hash `json:"passages"`
	// Unfitted counts the passages that the built-in model has been given since it was fitted.
	Unfitted int `json:"unfitted,omitempty"`
}

// pass gives one crawl its vectors.
type pass struct {
	*Source
	record
	// embedder is the user's, or nil until a built-in one has been found or fitted.
	embedder embed.Embedder
	// kind is the start of the key of the crawl's record.
	kind     string
	vectors  map[storage.Hash][]float32
	embedded int
	// batch is the last that was started. While that runs, nothing else may touch the pass.
	batch *batch
	// If mayNotStore is set, the first write that fails is logged, and the pass goes on read-only.
	mayNotStore, readOnly bool
}

func (s *Source) newPass() *pass {
	name := builtinName
	if s.Embedder != nil {
		name = string(codec.Name([]byte(s.Embedder.Model())))
	}
	return &pass{Source: s, embedder: s.Embedder, kind: "embeddings/" + name}
}

func (p *pass) loadRecord(ctx context.Context, crawl int64) (*record, error) {
	return storeio.Value[record](ctx, p.Store, p.Crawl.Site, storeio.CrawlKey(p.kind, crawl))
}

// load returns what an earlier pass stored for the crawl, or nil if any of that is missing.
func (p *pass) load(ctx context.Context) (*Space, error) {
	done, err := p.loadRecord(ctx, p.Crawl.ID)
	if done == nil || len(done.Passages) != len(p.Pages) {
		return nil, err
	}
	if p.Embedder == nil {
		stored, err := p.loadBuiltin(ctx, done.Model)
		if stored == nil {
			return nil, err
		}
		p.embedder = stored
	}
	p.Passages = done.Passages
	if err := p.fetchVectors(ctx, done.Model); err != nil || len(p.missing()) > 0 {
		return nil, err
	}
	return p.newSpace()
}

func (p *pass) run(ctx context.Context) (space *Space, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("embedding crawl %d of %s: %w", p.Crawl.ID, p.Crawl.Site, err)
		}
	}()
	p.Passages = make([]storage.Hash, len(p.Pages))
	err = p.readPassages(ctx, p.Content, func(page *model.Row, text string) { p.Passages[page.PageID] = codec.Name([]byte(text)) })
	if err != nil {
		return nil, err
	}
	if p.Embedder == nil {
		err = p.chooseBuiltin(ctx)
	} else if name := p.embedder.Model(); name == "" || len(name) > maxModelName {
		err = fmt.Errorf("%w embedder: its model's name must have 1 to %d bytes, not %d", sitewalk.ErrInvalid, maxModelName, len(name))
	} else {
		err = p.resume(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	p.Model = p.embedder.Model()
	if err := p.embedMissing(ctx); err != nil {
		return nil, err
	}
	p.unfinished = nil
	if space, err = p.newSpace(); err != nil {
		return nil, err
	}
	return space, p.write(ctx, func() error {
		return storeio.Put(ctx, p.Store, p.Crawl.Site, storeio.CrawlKey(p.kind, p.Crawl.ID), p.Crawl.ID, &p.record)
	})
}

func (p *pass) fetchVectors(ctx context.Context, name string) error {
	p.vectors = map[storage.Hash][]float32{}
	found, err := storeio.Vectors(p.Store).Vectors(ctx, p.Crawl.Site, name, lists.Map(p.missing(), p.passageOf))
	maps.Copy(p.vectors, found)
	return err
}

func (p *pass) passageOf(page *model.Row) storage.Hash { return p.Passages[page.PageID] }

// missing returns a page for each passage that has no vector yet.
func (p *pass) missing() []*model.Row {
	seen := map[storage.Hash]bool{"": true}
	return model.Filter(p.Pages, func(page *model.Row) bool {
		hash := p.passageOf(page)
		isFirst := !seen[hash]
		seen[hash] = true
		return isFirst && p.vectors[hash] == nil
	})
}

func (p *pass) putVectors(ctx context.Context, hashes []storage.Hash) error {
	vectors := lists.Map(hashes, func(hash storage.Hash) storage.Vector { return storage.Vector{Hash: hash, Values: p.vectors[hash]} })
	return p.write(ctx, func() error {
		return storeio.Vectors(p.Store).PutVectors(ctx, p.Crawl.Site, p.Crawl.ID, p.Model, vectors)
	})
}

func (p *pass) write(ctx context.Context, write func() error) error {
	if p.readOnly {
		return nil
	}
	err := write()
	if err == nil || !p.mayNotStore || ctx.Err() != nil {
		return err
	}
	p.Logger.WarnContext(ctx, "the embeddings could not be stored", "site", p.Crawl.Site, "crawl", p.Crawl.ID, "error", err)
	p.readOnly = true
	return nil
}

// readPassages visits the text that each of some pages' vectors is made from: its title and H1 on one line, then its
// description and own text. It passes over the pages that have none.
func (p *pass) readPassages(ctx context.Context, pages []*model.Row, visit func(page *model.Row, text string)) error {
	return p.VisitOwn(ctx, pages, model.Text, func(page *model.LaidOut, boilerplate *model.Boilerplate) {
		text := boilerplate.OwnTitle(page.Row) + "\n" + page.Row.Description + "\n" + boilerplate.OwnText(&page.Page)
		if strings.TrimSpace(text) != "" {
			visit(page.Row, text)
		}
	})
}
