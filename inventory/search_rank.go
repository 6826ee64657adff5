package inventory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/textindex"
	"github.com/sitewalk-go/sitewalk/inventory/internal/indexing"
	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These are the most that a page's meaning adds to the score of its words.
const (
	// The built-in model knows only the site's words, so it mostly repeats what they show.
	builtinWeight = 0.5
	// A trained one counts about as much as the words. That is a judgement, and has not been measured.
	trainedWeight = 1.5
)

// unindexableWeight puts a page before its variants, which mostly name it as their canonical or say noindex.
const unindexableWeight = 0.9

// storesDepth is the fewest pages that a store's own index is asked for, so that a ranking's first parts join up.
const storesDepth = 1000

type scoredPage struct {
	*model.Row
	Score float64
	// passages has at least one, and the best first.
	passages []textindex.PassageMatch
}

func (p *scoredPage) scale(factor float64) {
	p.Score *= factor
	for i := range p.passages {
		p.passages[i].Score *= factor
	}
}

// unmatchedPage is one that was not found by its words, so that its first passage stands for it.
func unmatchedPage(page *model.Row, score float64) scoredPage {
	return scoredPage{page, score, []textindex.PassageMatch{{Score: score}}}
}

func matchedPages(ranking []scoredPage) []*model.Row {
	return lists.Map(ranking, func(m scoredPage) *model.Row { return m.Row })
}

func byPage(ranking []scoredPage) map[*model.Row]*scoredPage {
	matches := make(map[*model.Row]*scoredPage, len(ranking))
	for i, match := range ranking {
		matches[match.Row] = &ranking[i]
	}
	return matches
}

func sortMatches(ranking []scoredPage) []scoredPage {
	slices.SortFunc(ranking, func(a, b scoredPage) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.ID-b.ID) })
	return ranking
}

func (s *cachedCrawl) nearest(space *vectors.Space, vector []float32) (ranking []scoredPage) {
	for _, page := range s.Content {
		if score := linear.Dot(vector, space.Vector(page)); score > vectors.MinSimilarity {
			ranking = append(ranking, unmatchedPage(page, score))
		}
	}
	return s.withoutCopies(sortMatches(ranking))
}

// withoutCopies puts each page's original in its place, at the best rank that any of its copies has.
func (s *cachedCrawl) withoutCopies(ranking []scoredPage) (distinct []scoredPage) {
	seen := make([]bool, len(s.Pages))
	for _, match := range ranking {
		if match.Row = s.Original(match.Row); !seen[match.PageID] {
			seen[match.PageID] = true
			distinct = append(distinct, match)
		}
	}
	return distinct
}

// ranker is one search of one crawl. Its rankings have no copies.
type ranker struct {
	*cachedCrawl
	Query
	index *indexing.Index
	words *textindex.Search
	// isQuoting is true if the query has a phrase that a page must have.
	isQuoting bool
	selection segment.Selection
	// meaning is zero in a search by words.
	meaning vectors.Meaning
}

// withRanker calls use unless the query has no words. It may call it again if that fails.
func (s *cachedCrawl) withRanker(ctx context.Context, query Query, use func(*ranker) error) error {
	phrases := fulltext.Parse(query.typed()).Phrases()
	if len(phrases) == 0 {
		return nil
	}
	return s.index.Use(ctx, func(index *indexing.Index) error {
		words, err := index.Search(ctx, phrases)
		if err != nil {
			return fmt.Errorf("searching crawl %d of %s: %w", s.Crawl.ID, s.Crawl.Site, err)
		}
		isQuoting := slices.ContainsFunc(phrases, func(phrase storage.TextPhrase) bool { return phrase.Required })
		return use(&ranker{cachedCrawl: s, Query: query, index: index, words: words, isQuoting: isQuoting})
	})
}

// rank returns the pages that match the query and its filter, the best first. It is given those that have its words.
func (r *ranker) rank(byWords []scoredPage) []scoredPage {
	return slices.DeleteFunc(r.rankSite(byWords), func(m scoredPage) bool { return !r.selection.Has(m.URL) })
}

// rankSite is [ranker.rank] without the filter.
func (r *ranker) rankSite(byWords []scoredPage) []scoredPage {
	if r.Mode == SearchText {
		return sortMatches(byWords)
	}
	byMeaning := r.byMeaning()
	matches := byPage(byWords)
	if r.isQuoting {
		byMeaning = slices.DeleteFunc(byMeaning, func(m scoredPage) bool { return matches[m.Row] == nil })
	}
	// The built-in model can lack a word that is rare, or newer than its fit.
	if r.Mode == SearchHybrid || len(byMeaning) == 0 && r.Embedder == nil {
		unmatched := r.addMeaning(matches, byMeaning)
		return sortMatches(append(byWords, unmatched...))
	}
	for i, page := range byMeaning {
		byMeaning[i] = withPassagesOf(page, matches[page.Row])
	}
	return byMeaning
}

func (r *ranker) byWords() []scoredPage {
	return lists.Map(r.words.Rank(), func(m textindex.PageMatch) scoredPage {
		match := scoredPage{r.index.Page(m.Page), m.Score, m.Passages}
		if !match.Indexable {
			match.scale(unindexableWeight)
		}
		return match
	})
}

// withStoresIndex is [ranker.byWords], but a store that has an index of its own chooses the pages, and adds to their scores.
func (r *ranker) withStoresIndex(ctx context.Context) ([]scoredPage, error) {
	own, ok := r.Store.(storage.TextIndex)
	if !ok {
		return r.byWords(), nil
	}
	query := storage.TextQuery{Phrases: r.words.Phrases(), Limit: max(r.end(len(r.Pages)), storesDepth) + r.CopyCount}
	if !r.Filter.IsZero() { // Its pages may be anywhere in the store's ranking.
		query.Limit = max(query.Limit, len(r.Pages))
	}
	found, err := own.SearchText(ctx, r.Crawl.Site, r.Crawl.ID, query)
	if err != nil {
		return nil, fmt.Errorf("searching crawl %d of %s: %w", r.Crawl.ID, r.Crawl.Site, err)
	}
	var ranking []scoredPage
	matches := byPage(r.byWords())
	for _, candidate := range found {
		if page := r.Landing(candidate.URL); page.IsContent() {
			scored := unmatchedPage(page, candidate.Score/found[0].Score)
			if match := matches[r.Original(page)]; match != nil {
				scored.Score, scored.passages = scored.Score+match.Score, match.passages
			}
			ranking = append(ranking, scored)
		}
	}
	return r.withoutCopies(ranking), nil
}

func (r *ranker) byMeaning() []scoredPage {
	ranking := r.nearest(r.meaning.Space, r.meaning.Query)
	if r.Embedder == nil {
		for i, match := range ranking {
			ranking[i] = unmatchedPage(match.Row, match.Score*breadth(match.WordCount))
		}
	}
	return sortMatches(ranking)
}

// breadth is what a page's cosine with a query is multiplied by, at most 1. The more that a page covers, the less
// its vector points at any one thing, and stubs would outrank the page that has the answer.
func breadth(words int) float64 {
	const stub, full, power = 50, 5000, 0.15
	return math.Pow(float64(min(words, full)+stub)/(full+stub), power)
}

// addMeaning adds to the scores of the pages that have the words, and returns the others. It stretches the semantic
// scores to a fixed range first, as models differ in the cosine that they give unrelated texts.
func (r *ranker) addMeaning(matches map[*model.Row]*scoredPage, byMeaning []scoredPage) (unmatched []scoredPage) {
	weight := trainedWeight
	if r.Embedder == nil {
		weight = builtinWeight
	}
	for _, page := range byMeaning {
		floor := byMeaning[len(byMeaning)-1].Score - vectors.MinSimilarity
		meaning := weight * (page.Score - floor) / (byMeaning[0].Score - floor)
		match := matches[page.Row]
		if match == nil {
			unmatched = append(unmatched, unmatchedPage(page.Row, meaning))
			continue
		}
		match.Score += meaning
		for i := range match.passages {
			match.passages[i].Score += meaning
		}
	}
	return unmatched
}

// withPassagesOf gives a page the passages that match by words, if any do. The best of them gets the page's score.
func withPassagesOf(page scoredPage, match *scoredPage) scoredPage {
	if match != nil {
		match.scale(page.Score / match.passages[0].Score)
		page.passages = match.passages
	}
	return page
}
