package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/storage"
)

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

// search is one query on one crawl.
type search struct {
	*Inventory
	cachedCrawl *cachedCrawl
	typed       string
	parsed      fulltext.Query
	// phrases are those that were searched for last.
	phrases []storage.TextPhrase
}

// rank considers at least limit matches, and returns them without copies.
func (q *search) rank(ctx context.Context, mode SearchMode, limit int) (ranking []scoredPage, err error) {
	switch {
	case len(q.phrases) == 0:
		return nil, nil
	case mode == SearchSemantic:
		// The built-in model can lack a word that is rare, or newer than its fit.
		if ranking, err = q.byMeaning(ctx); len(ranking) > 0 || err != nil || q.config.Embedder != nil {
			return ranking, err
		}
		ranking, err = q.byWords(ctx, max(limit, namedDepth))
	case mode == SearchHybrid:
		ranking, err = q.byBoth(ctx)
	default:
		ranking, err = q.byWords(ctx, max(limit, namedDepth))
	}
	if err != nil {
		return nil, err
	}
	return q.readBest(ctx, ranking)
}

// byWords adds to the index's score for a page whose name is the query. BM25 soon stops counting repeats of a
// word, however they are weighted, and so ranks the page about a thing with those that go on about it.
func (q *search) byWords(ctx context.Context, limit int) ([]scoredPage, error) {
	absent := func(phrase string) bool {
		found, err := q.matchText(ctx, []storage.TextPhrase{{Text: phrase}}, 1)
		return len(found) == 0 && err == nil // The search itself will meet the error too.
	}
	q.phrases = q.parsed.Loosened(absent)
	ranking, err := q.matchText(ctx, q.phrases, limit+q.cachedCrawl.CopyCount)
	if len(ranking) == 0 && err == nil {
		q.phrases = q.parsed.Respelled(absent)
		ranking, err = q.matchText(ctx, q.phrases, limit+q.cachedCrawl.CopyCount)
	}
	if ranking = q.cachedCrawl.withoutCopies(ranking); len(ranking) == 0 {
		return nil, err
	}
	subject, best := fulltext.SubjectOf(q.phrases), ranking[0].score
	for i := range ranking {
		if ranking[i].score /= best; i < namedDepth {
			page := q.cachedCrawl.Pages[ranking[i].page]
			ranking[i].score += nameShare * max(subject.NamedBy(page.Title), headingShare*subject.NamedBy(page.H1))
		}
	}
	best = rankPages(ranking)[0].score
	for i := range ranking {
		ranking[i].score *= wordsWeight / best
	}
	return ranking, nil
}

func (q *search) byMeaning(ctx context.Context) ([]scoredPage, error) {
	space, err := q.space(ctx, q.cachedCrawl)
	if err != nil {
		return nil, err
	}
	vector, err := space.embedQuery(ctx, q.typed)
	if err != nil {
		return nil, err
	}
	ranking, required := q.cachedCrawl.withoutCopies(space.nearest(vector)), q.parsed.Required()
	if q.config.Embedder == nil {
		for i, near := range ranking {
			ranking[i].score *= breadth(q.cachedCrawl.Pages[near.page].WordCount)
		}
		rankPages(ranking)
	}
	if len(required) == 0 {
		return ranking, nil
	}
	quoting, err := q.matchText(ctx, required, len(q.cachedCrawl.Pages))
	allowed := make([]bool, len(q.cachedCrawl.Pages))
	for _, match := range quoting {
		allowed[match.page] = true
	}
	return slices.DeleteFunc(ranking, func(near scoredPage) bool { return !allowed[near.page] }), err
}

// byBoth stretches the semantic scores to a fixed range first, as models differ in the cosine that they give
// unrelated texts.
func (q *search) byBoth(ctx context.Context) ([]scoredPage, error) {
	byWords, err := q.byWords(ctx, namedDepth)
	if err != nil {
		return nil, err
	}
	byMeaning, err := q.byMeaning(ctx)
	if err != nil {
		return nil, err
	}
	scores, weight := make([]float64, len(q.cachedCrawl.Pages)), trainedWeight
	if q.config.Embedder == nil {
		weight = builtinWeight
	}
	for _, match := range byWords[:min(len(byWords), namedDepth)] {
		scores[match.page] = match.score
	}
	for _, near := range byMeaning {
		floor := byMeaning[len(byMeaning)-1].score - leastLikeness
		scores[near.page] += weight * (near.score - floor) / (byMeaning[0].score - floor)
	}
	var ranking []scoredPage
	for page, score := range scores {
		if score > 0 {
			ranking = append(ranking, scoredPage{page, score})
		}
	}
	return rankPages(ranking), nil
}

// readBest adds to the scores of the best pages for where they have the query's words.
func (q *search) readBest(ctx context.Context, ranking []scoredPage) ([]scoredPage, error) {
	boilerplate, err := q.cachedCrawl.Boilerplate(ctx)
	if err != nil {
		return nil, err
	}
	best, subject := ranking[:min(len(ranking), readDepth)], fulltext.SubjectOf(q.phrases)
	coverage, next := subject.Coverage(), 0
	for c, err := range q.cachedCrawl.Read(ctx, q.cachedCrawl.Select(rankedPages(best)), model.Text|model.Details) {
		if err != nil {
			return nil, err
		}
		inOpening, together := coverage.Of(boilerplate.OwnTitle(c.Row), boilerplate.OwnText(c))
		heading := subject.NamedBy(c.Title)
		for _, h := range c.Details.Headings[:min(len(c.Details.Headings), headingsRead)] {
			heading = max(heading, headingShare*subject.NamedBy(h.Text))
		}
		best[next].score += openingWeight*inOpening + togetherWeight*together + headingWeight*heading
		next++
	}
	rankPages(best)
	return ranking, nil
}

// matchText asks the store's text index, or one in memory if it has none.
func (q *search) matchText(ctx context.Context, phrases []storage.TextPhrase, limit int) (ranking []scoredPage, err error) {
	if len(phrases) == 0 {
		return nil, nil
	}
	s := q.cachedCrawl
	query := storage.TextQuery{Phrases: phrases, Limit: max(limit, 1)}
	var matches []storage.TextMatch
	if own, ok := q.store.(storage.TextIndex); ok {
		matches, err = own.SearchText(ctx, s.Crawl.Site, s.Crawl.ID, query)
	} else if index, failure := s.indexText(ctx); failure == nil {
		matches = index.Search(query)
	} else {
		err = failure
	}
	if err != nil {
		return nil, fmt.Errorf("searching crawl %d of %s: %w", s.Crawl.ID, s.Crawl.Site, err)
	}
	for _, match := range matches {
		if page, ok := s.LandingID(match.URL); ok {
			ranking = append(ranking, scoredPage{page, match.Score})
		}
	}
	return ranking, nil
}

func (s *cachedCrawl) indexText(ctx context.Context) (*fulltext.Index, error) {
	return s.textIndex.Get(ctx, func() (*fulltext.Index, error) {
		index := &fulltext.Index{}
		for c, err := range s.Read(ctx, s.Pages, model.Text) {
			if err != nil {
				return nil, err
			}
			index.Add(c.Page, c.Text)
		}
		return index, nil
	})
}
