// Package indexing builds the search index of a crawl, and keeps it in the crawl's store.
package indexing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/search/textindex"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

// Source supplies a crawl's index.
type Source struct {
	*snapshot.Snapshot
	logger *slog.Logger
	// indexed has the pages that are neither copies nor utility pages, by their number in the index.
	indexed []*model.Row
	numbers map[*model.Row]int

	current pool.Lazy[Index]
	// builder outlives a call that is cancelled, so that the next goes on with it. The lock of current guards it.
	builder *textindex.Builder
}

// New returns the source for a crawl. The logger hears of an index that a search could not store.
func New(crawl *snapshot.Snapshot, logger *slog.Logger) *Source {
	s := &Source{Snapshot: crawl, logger: logger, numbers: map[*model.Row]int{}}
	s.indexed = model.Filter(s.Content, func(page *model.Row) bool { return s.Original(page) == page })
	for number, page := range s.indexed {
		s.numbers[page] = number
	}
	return s
}

// Index is a crawl's.
type Index struct {
	*textindex.Index
	// Bytes is its size in a store, and Built is false if it was found there.
	Bytes int
	Built bool

	source   *Source
	name     string
	manifest manifest
	// unstored has its parts until they are stored, and settled is true once there is no more to do about that.
	unstored [][]byte
	settled  bool
}

// Page returns the page with a number.
func (x *Index) Page(number int) *model.Row { return x.source.indexed[number] }

// Number returns that of a page that is no copy.
func (x *Index) Number(page *model.Row) int { return x.source.numbers[page] }

// Read visits some pages that are no copies. It fails with [textindex.ErrDamaged] if their passages are not those of the index.
func (x *Index) Read(ctx context.Context, pages []*model.Row, visit func(*Text)) error {
	for page, err := range model.ScanMain(ctx, x.source.Site, pages, 0, TextOf) {
		if err != nil {
			return err
		}
		if page.checksum() != x.Checksum(x.Number(page.Row)) {
			return fmt.Errorf("%w: it has other passages for %s", textindex.ErrDamaged, page.Row.URL)
		}
		visit(page)
	}
	return nil
}

// Keep is the indexing pass. It fails if it cannot store the index.
func (s *Source) Keep(ctx context.Context) (*Index, error) {
	if _, err := s.current.Get(ctx, func() (*Index, error) { return s.loadOrBuild(ctx) }); err != nil {
		return nil, err
	}
	return s.current.Update(ctx, func(index *Index) (*Index, error) { return index, s.settle(ctx, index) })
}

// Use calls use with the index, from memory, the store or a new build. If it then turns out to be damaged, or to have been
// removed from the store meanwhile, use is called again with a new one.
func (s *Source) Use(ctx context.Context, use func(*Index) error) error {
	index, err := s.get(ctx, nil)
	if err != nil {
		return err
	}
	if err := use(index); !errors.Is(err, textindex.ErrDamaged) {
		return err
	}
	if index, err = s.get(ctx, index); err != nil {
		return err
	}
	return use(index)
}

// get returns the index, but never the damaged one. It takes two steps so that a new one is kept even if storing it is cancelled.
func (s *Source) get(ctx context.Context, damaged *Index) (*Index, error) {
	_, err := s.current.Update(ctx, func(index *Index) (*Index, error) {
		switch index {
		case nil:
			return s.loadOrBuild(ctx)
		case damaged:
			return s.build(ctx)
		}
		return index, nil
	})
	if err != nil {
		return nil, err
	}
	return s.current.Update(ctx, func(index *Index) (*Index, error) {
		if index.settled {
			return index, nil
		}
		if err := s.settle(ctx, index); err != nil && ctx.Err() == nil {
			s.logger.WarnContext(ctx, "the search index could not be stored", "site", s.Crawl.Site, "crawl", s.Crawl.ID, "error", err)
			index.settled = true
		}
		return index, ctx.Err()
	})
}

func (s *Source) loadOrBuild(ctx context.Context) (*Index, error) {
	if s.builder != nil {
		return s.build(ctx)
	}
	index, err := s.load(ctx)
	if index == nil && (err == nil || errors.Is(err, textindex.ErrDamaged)) {
		return s.build(ctx)
	}
	return index, err
}

func (s *Source) build(ctx context.Context) (*Index, error) {
	if s.builder == nil {
		s.builder = textindex.NewBuilder()
	}
	patterns := model.TitlePatterns(s.indexed)
	describe := func(page *model.LaidOut) *textindex.Page { return s.describe(page, patterns) }
	for page, err := range model.ScanMain(ctx, s.Site, s.indexed[s.builder.Len():], model.Links, describe) {
		if err != nil {
			return nil, fmt.Errorf("indexing crawl %d of %s: %w", s.Crawl.ID, s.Crawl.Site, err)
		}
		s.builder.Add(page)
	}
	parts := s.builder.Finish()
	s.builder = nil
	opened, err := textindex.Open(ctx, func(_ context.Context, part int) ([]byte, error) { return parts[part], nil })
	index := &Index{Index: opened, Built: true, source: s, unstored: parts}
	for _, part := range parts {
		index.Bytes += len(part)
	}
	return index, err
}
