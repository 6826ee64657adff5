package inventory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/inventory/internal/linear"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
	"github.com/sitewalk-go/sitewalk/storage"
)

type scoredPage struct {
	*model.Row
	Score float64
}

func matchedPages(ranking []scoredPage) []*model.Row {
	return lists.Map(ranking, func(m scoredPage) *model.Row { return m.Row })
}

func sortMatches(ranking []scoredPage) []scoredPage {
	slices.SortFunc(ranking, func(a, b scoredPage) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.ID-b.ID) })
	return ranking
}

func (s *cachedCrawl) nearest(space *vectors.Space, vector []float32) (ranking []scoredPage) {
	for _, page := range s.Pages {
		if score := linear.Dot(vector, space.Vector(page)); score > vectors.MinSimilarity {
			ranking = append(ranking, scoredPage{page, score})
		}
	}
	return s.withoutCopies(sortMatches(ranking))
}

// withoutCopies puts each page's original in its place, at the best rank that any of its copies has.
func (s *cachedCrawl) withoutCopies(ranking []scoredPage) (distinct []scoredPage) {
	seen := make([]bool, len(s.Pages))
	for _, match := range ranking {
		if page := s.Original(match.Row); !seen[page.PageID] {
			seen[page.PageID] = true
			distinct = append(distinct, scoredPage{page, match.Score})
		}
	}
	return distinct
}

func (s *cachedCrawl) matchText(ctx context.Context, phrases []storage.TextPhrase, limit int) (ranking []scoredPage, err error) {
	if len(phrases) == 0 {
		return nil, nil
	}
	matches, err := s.searchText(ctx, storage.TextQuery{Phrases: phrases, Limit: max(limit, 1)})
	if err != nil {
		return nil, fmt.Errorf("searching crawl %d of %s: %w", s.Crawl.ID, s.Crawl.Site, err)
	}
	for _, match := range matches {
		if page := s.Landing(match.URL); page != nil {
			ranking = append(ranking, scoredPage{page, match.Score})
		}
	}
	return ranking, nil
}

func (s *cachedCrawl) searchText(ctx context.Context, query storage.TextQuery) ([]storage.TextMatch, error) {
	if own, ok := s.Store.(storage.TextIndex); ok {
		return own.SearchText(ctx, s.Crawl.Site, s.Crawl.ID, query)
	}
	index, err := s.textIndex.Get(ctx, func() (*fulltext.Index, error) {
		index := &fulltext.Index{}
		return index, s.Visit(ctx, s.Pages, model.Text, func(_ int, c *model.Content) { index.Add(c.Page, c.Text) })
	})
	if err != nil {
		return nil, err
	}
	return index.Search(query), nil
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

// ranker is one search of one crawl. Its rankings have no copies.
type ranker struct {
	*cachedCrawl
	typed  string
	parsed fulltext.Query
	// phrases are those that were searched for last. A query that has none finds nothing.
	phrases []storage.TextPhrase
}

// byText ranks at least limit of the pages that have the query's words.
func (q *ranker) byText(ctx context.Context, limit int) ([]scoredPage, error) {
	ranking, err := q.byWords(ctx, max(limit, namedDepth))
	if err != nil {
		return nil, err
	}
	return ranking, q.rerankBest(ctx, ranking)
}

// semantic ranks pages by meaning. The built-in model can lack a word that is rare, or newer than its fit, so it
// falls back on [ranker.byText].
func (q *ranker) semantic(ctx context.Context, limit int) ([]scoredPage, error) {
	if ranking, err := q.byMeaning(ctx); len(ranking) > 0 || err != nil || q.Embedder != nil {
		return ranking, err
	}
	return q.byText(ctx, limit)
}

// hybrid adds up both scores. It stretches the semantic ones to a fixed range first, as models differ in the
// cosine that they give unrelated texts.
func (q *ranker) hybrid(ctx context.Context) ([]scoredPage, error) {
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
		scores[match.Row] = match.Score
	}
	for _, match := range byMeaning {
		floor := byMeaning[len(byMeaning)-1].Score - vectors.MinSimilarity
		scores[match.Row] += weight * (match.Score - floor) / (byMeaning[0].Score - floor)
	}
	var ranking []scoredPage
	for page, score := range scores {
		if score > 0 {
			ranking = append(ranking, scoredPage{page, score})
		}
	}
	return ranking, q.rerankBest(ctx, sortMatches(ranking))
}

// byWords adds to the index's score for a page whose name is the query. BM25 soon stops counting repeats of a
// word, however they are weighted, and so ranks the page about a thing no higher than those that mention it often.
func (q *ranker) byWords(ctx context.Context, limit int) ([]scoredPage, error) {
	absent := func(phrase string) bool {
		found, err := q.matchText(ctx, []storage.TextPhrase{{Text: phrase}}, 1)
		return len(found) == 0 && err == nil // The search itself will meet the error too.
	}
	q.phrases = q.parsed.Loosened(absent)
	ranking, err := q.matchText(ctx, q.phrases, limit+q.CopyCount)
	if len(ranking) == 0 && err == nil {
		q.phrases = q.parsed.Respelled(absent)
		ranking, err = q.matchText(ctx, q.phrases, limit+q.CopyCount)
	}
	if len(ranking) == 0 {
		return nil, err
	}
	ranking = q.withoutCopies(ranking)
	subject, best := fulltext.SubjectOf(q.phrases), ranking[0].Score
	for i, match := range ranking {
		ranking[i].Score /= best
		if i < namedDepth {
			ranking[i].Score += nameShare * max(subject.NamedBy(match.Title), headingShare*subject.NamedBy(match.H1))
		}
	}
	best = sortMatches(ranking)[0].Score
	for i := range ranking {
		ranking[i].Score *= wordsWeight / best
	}
	return ranking, nil
}

func (q *ranker) byMeaning(ctx context.Context) ([]scoredPage, error) {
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
			ranking[i].Score *= breadth(match.WordCount)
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
		allowed[match.Row] = true
	}
	return slices.DeleteFunc(ranking, func(m scoredPage) bool { return !allowed[m.Row] }), err
}

// breadth is what a page's cosine with a query is multiplied by, at most 1. The more that a page covers, the less
// its vector points at any one thing, and stubs would outrank the page that has the answer.
func breadth(words int) float64 {
	const stub, full, power = 50, 5000, 0.15
	return math.Pow(float64(min(words, full)+stub)/(full+stub), power)
}

// rerankBest adds to the scores of the best pages for where they have the query's words.
func (q *ranker) rerankBest(ctx context.Context, ranking []scoredPage) error {
	best := ranking[:min(len(ranking), readDepth)]
	subject := fulltext.SubjectOf(q.phrases)
	coverage := subject.Coverage()
	err := q.VisitOwn(ctx, matchedPages(best), func(i int, c *model.Content, boilerplate *model.Boilerplate) {
		inOpening, together := coverage.Of(boilerplate.OwnTitle(c.Row), boilerplate.OwnText(c))
		heading := subject.NamedBy(c.Title)
		for _, h := range c.Details.Headings[:min(len(c.Details.Headings), headingsRead)] {
			heading = max(heading, headingShare*subject.NamedBy(h.Text))
		}
		best[i].Score += openingWeight*inOpening + togetherWeight*together + headingWeight*heading
	})
	sortMatches(best)
	return err
}
