// Package search ranks the pages of a crawl by their words and their vectors.
package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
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

// A score is a sum of evidence. These are the most that each kind adds, and were chosen on the tuning queries of
// testdata/postgres-queries.tsv.
const (
	wordsWeight = 0.5
	// nameShare is what a title that is exactly the query adds to the best score of the index. A heading adds a little less.
	nameShare    = 0.5
	headingShare = 0.8
	// The query's words count in a page's opening, close together, and as its title or a heading.
	openingWeight  = 1.0
	togetherWeight = 1.0
	headingWeight  = 0.5
	// The built-in model knows only the site's words, so it mostly repeats what they show. A trained one counts
	// as much as all of the above; that is a judgement, and has not been measured.
	builtinWeight = 1.25
	trainedWeight = wordsWeight + openingWeight + togetherWeight + headingWeight
)

// These are fixed, so that a ranking is the same whatever part of it is asked for.
const (
	// namedDepth is how many of the index's matches have their titles weighed, and count for a hybrid ranking.
	namedDepth = 1000
	// readDepth is how many of the best pages are read.
	readDepth    = 50
	headingsRead = 100
)

// Query is one search of one crawl. Its rankings have no copies.
type Query struct {
	*Index
	typed  string
	parsed fulltext.Query
	// Phrases are those that were searched for last. A query that has none finds nothing.
	Phrases []storage.TextPhrase
}

// Query parses what a user typed.
func (x *Index) Query(typed string) *Query {
	parsed := fulltext.Parse(typed)
	return &Query{x, typed, parsed, parsed.Phrases()}
}

// Text ranks at least limit of the pages that have the query's words.
func (q *Query) Text(ctx context.Context, limit int) ([]Match, error) {
	ranking, err := q.byWords(ctx, max(limit, namedDepth))
	if err != nil {
		return nil, err
	}
	return ranking, q.rerankBest(ctx, ranking)
}

// Semantic ranks pages by meaning. The built-in model can lack a word that is rare, or newer than its fit, so it
// falls back on [Query.Text].
func (q *Query) Semantic(ctx context.Context, limit int) ([]Match, error) {
	if ranking, err := q.byMeaning(ctx); len(ranking) > 0 || err != nil || q.Embedder != nil {
		return ranking, err
	}
	return q.Text(ctx, limit)
}

// Hybrid adds up both scores. It stretches the semantic ones to a fixed range first, as models differ in the
// cosine that they give unrelated texts.
func (q *Query) Hybrid(ctx context.Context) ([]Match, error) {
	byWords, err := q.byWords(ctx, namedDepth)
	if err != nil {
		return nil, err
	}
	byMeaning, err := q.byMeaning(ctx)
	if err != nil {
		return nil, err
	}
	weight := trainedWeight
	if q.Embedder == nil {
		weight = builtinWeight
	}
	scores := map[*model.Row]float64{}
	for _, match := range byWords[:min(len(byWords), namedDepth)] {
		scores[match.Page] = match.Score
	}
	for _, match := range byMeaning {
		floor := byMeaning[len(byMeaning)-1].Score - vectors.MinSimilarity
		scores[match.Page] += weight * (match.Score - floor) / (byMeaning[0].Score - floor)
	}
	var ranking []Match
	for page, score := range scores {
		if score > 0 {
			ranking = append(ranking, Match{page, score})
		}
	}
	return ranking, q.rerankBest(ctx, sortMatches(ranking))
}

// byWords adds to the index's score for a page whose name is the query. BM25 soon stops counting repeats of a
// word, however they are weighted, and so ranks the page about a thing no higher than those that mention it often.
func (q *Query) byWords(ctx context.Context, limit int) ([]Match, error) {
	absent := func(phrase string) bool {
		found, err := q.matchText(ctx, []storage.TextPhrase{{Text: phrase}}, 1)
		return len(found) == 0 && err == nil // The search itself will meet the error too.
	}
	q.Phrases = q.parsed.Loosened(absent)
	ranking, err := q.matchText(ctx, q.Phrases, limit+q.CopyCount)
	if len(ranking) == 0 && err == nil {
		q.Phrases = q.parsed.Respelled(absent)
		ranking, err = q.matchText(ctx, q.Phrases, limit+q.CopyCount)
	}
	if len(ranking) == 0 {
		return nil, err
	}
	ranking = q.withoutCopies(ranking)
	subject, best := fulltext.SubjectOf(q.Phrases), ranking[0].Score
	for i, match := range ranking {
		ranking[i].Score /= best
		if i < namedDepth {
			ranking[i].Score += nameShare * max(subject.NamedBy(match.Page.Title), headingShare*subject.NamedBy(match.Page.H1))
		}
	}
	best = sortMatches(ranking)[0].Score
	for i := range ranking {
		ranking[i].Score *= wordsWeight / best
	}
	return ranking, nil
}

func (q *Query) byMeaning(ctx context.Context) ([]Match, error) {
	space, err := q.Space(ctx)
	if err != nil {
		return nil, err
	}
	vector, err := space.QueryVector(ctx, q.typed)
	if err != nil {
		return nil, err
	}
	ranking := q.nearest(space, vector)
	if q.Embedder == nil {
		for i, match := range ranking {
			ranking[i].Score *= breadth(match.Page.WordCount)
		}
		sortMatches(ranking)
	}
	required := q.parsed.Required()
	if len(required) == 0 {
		return ranking, nil
	}
	quoting, err := q.matchText(ctx, required, len(q.Pages))
	allowed := map[*model.Row]bool{}
	for _, match := range quoting {
		allowed[match.Page] = true
	}
	return slices.DeleteFunc(ranking, func(match Match) bool { return !allowed[match.Page] }), err
}

// breadth is what a page's cosine with a query is multiplied by, at most 1. The more that a page covers, the less
// its vector points at any one thing, and stubs would outrank the page that has the answer.
func breadth(words int) float64 {
	const stub, full, power = 50, 5000, 0.15
	return math.Pow(float64(min(words, full)+stub)/(full+stub), power)
}

// rerankBest adds to the scores of the best pages for where they have the query's words.
func (q *Query) rerankBest(ctx context.Context, ranking []Match) error {
	best := ranking[:min(len(ranking), readDepth)]
	subject := fulltext.SubjectOf(q.Phrases)
	coverage := subject.Coverage()
	err := q.ReadMatches(ctx, best, func(match *Match, c *model.Content, boilerplate *model.Boilerplate) {
		inOpening, together := coverage.Of(boilerplate.OwnTitle(c.Row), boilerplate.OwnText(c))
		heading := subject.NamedBy(c.Title)
		for _, h := range c.Details.Headings[:min(len(c.Details.Headings), headingsRead)] {
			heading = max(heading, headingShare*subject.NamedBy(h.Text))
		}
		match.Score += openingWeight*inOpening + togetherWeight*together + headingWeight*heading
	})
	sortMatches(best)
	return err
}
