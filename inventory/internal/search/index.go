// Package search ranks the pages of a crawl by their words and their vectors.
package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Index finds the pages of one crawl.
type Index struct {
	*vectors.Source
	// text is for a store that has no text index.
	text pool.Lazy[fulltext.Index]
}

// Match is a page's place in a ranking.
type Match struct {
	Page  *model.Row
	Score float64
}

func sortMatches(ranking []Match) []Match {
	slices.SortFunc(ranking, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Page.ID-b.Page.ID) })
	return ranking
}

// Similar ranks the pages that are like one, but for its own copies.
func (x *Index) Similar(ctx context.Context, page *model.Row) ([]Match, error) {
	space, err := x.Space(ctx)
	if err != nil {
		return nil, err
	}
	ranking := x.nearest(space, space.Vector(page))
	return slices.DeleteFunc(ranking, func(match Match) bool { return match.Page == x.Original(page) }), nil
}

// nearest ranks the original pages that are at all like a vector.
func (x *Index) nearest(space *vectors.Space, vector []float32) (ranking []Match) {
	for _, page := range x.Pages {
		if score := linear.Dot(vector, space.Vector(page)); score > vectors.MinSimilarity {
			ranking = append(ranking, Match{page, score})
		}
	}
	return x.withoutCopies(sortMatches(ranking))
}

// withoutCopies puts each page's original in its place, at the best rank that any of its copies has.
func (x *Index) withoutCopies(ranking []Match) (distinct []Match) {
	seen := make([]bool, len(x.Pages))
	for _, match := range ranking {
		if page := x.Original(match.Page); !seen[page.PageID] {
			seen[page.PageID] = true
			distinct = append(distinct, Match{page, match.Score})
		}
	}
	return distinct
}

// matchText asks the store's text index, or one in memory if it has none.
func (x *Index) matchText(ctx context.Context, phrases []storage.TextPhrase, limit int) (ranking []Match, err error) {
	if len(phrases) == 0 {
		return nil, nil
	}
	matches, err := x.searchText(ctx, storage.TextQuery{Phrases: phrases, Limit: max(limit, 1)})
	if err != nil {
		return nil, fmt.Errorf("searching crawl %d of %s: %w", x.Crawl.ID, x.Crawl.Site, err)
	}
	for _, match := range matches {
		if page := x.Landing(match.URL); page != nil {
			ranking = append(ranking, Match{page, match.Score})
		}
	}
	return ranking, nil
}

func (x *Index) searchText(ctx context.Context, query storage.TextQuery) ([]storage.TextMatch, error) {
	if own, ok := x.Store.(storage.TextIndex); ok {
		return own.SearchText(ctx, x.Crawl.Site, x.Crawl.ID, query)
	}
	index, err := x.text.Get(ctx, func() (*fulltext.Index, error) {
		index := &fulltext.Index{}
		for c, err := range x.Read(ctx, x.Pages, model.Text) {
			if err != nil {
				return nil, err
			}
			index.Add(c.Page, c.Text)
		}
		return index, nil
	})
	if err != nil {
		return nil, err
	}
	return index.Search(query), nil
}

// ReadMatches visits some matches in order, each with its page's text and details.
func (x *Index) ReadMatches(ctx context.Context, matches []Match, visit func(*Match, *model.Content, *model.Boilerplate)) error {
	boilerplate, err := x.Boilerplate(ctx)
	if err != nil {
		return err
	}
	var pages []*model.Row
	for _, match := range matches {
		pages = append(pages, match.Page)
	}
	for c, err := range x.Read(ctx, pages, model.Text|model.Details) {
		if err != nil {
			return err
		}
		visit(&matches[0], c, boilerplate)
		matches = matches[1:]
	}
	return nil
}
