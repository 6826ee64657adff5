package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// SearchMode is how pages are matched with a query.
type SearchMode string

// The modes. The last two need the crawl's vectors: see [Inventory.Embed].
const (
	SearchText     SearchMode = "text"     // by its words, which count for more in a title or an H1
	SearchSemantic SearchMode = "semantic" // by its meaning
	SearchHybrid   SearchMode = "hybrid"   // by both, which finds the most
)

const (
	maxQueryBytes = 2000
	// hybridDepth is how many text matches a hybrid ranking considers. It is fixed so that the ranking is the
	// same whatever part of it is asked for.
	hybridDepth = 1000
	// meaningShare is how much of a hybrid score the semantic one makes up.
	meaningShare = 0.5
)

// Query is a search.
type Query struct {
	// Text is what the user typed, and is never a syntax error. A page needs only some of the words, but in
	// every mode it must have each phrase that is in double quotes. Text without a word finds nothing.
	Text string `json:"text"`
	// Mode is [SearchText] by default.
	Mode SearchMode `json:"mode,omitempty"`
	Window
}

// Search returns the ok pages of a crawl that match a query, the best first.
func (inv *Inventory) Search(ctx context.Context, crawl *archive.Crawl, query Query) ([]Hit, error) {
	mode := cmp.Or(query.Mode, SearchText)
	if mode != SearchText && mode != SearchSemantic && mode != SearchHybrid {
		return nil, fmt.Errorf("%w search mode %q: it is text, semantic or hybrid", sitewalk.ErrInvalid, mode)
	}
	window, err := query.resolve()
	if err != nil {
		return nil, err
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	typed := strings.TrimSpace(words.Truncate(words.Storable(query.Text), maxQueryBytes))
	parsed := fulltext.Parse(typed)
	search := search{Inventory: inv, snapshot: s, typed: typed, parsed: parsed, phrases: parsed.Phrases()}
	var ranking []scoredPage
	switch {
	case len(search.phrases) == 0:
	case mode == SearchText:
		ranking, err = search.byWords(ctx, window.end(len(s.pages))+s.copyCount)
	case mode == SearchSemantic:
		ranking, err = search.byMeaning(ctx)
	default:
		ranking, err = search.byBoth(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s.hits(ctx, ranking, window, search.phrases)
}

// search is one query on one crawl.
type search struct {
	*Inventory
	snapshot *snapshot
	typed    string
	parsed   fulltext.Query
	// phrases are those that were searched for last.
	phrases []storage.TextPhrase
}

func (q *search) byWords(ctx context.Context, limit int) ([]scoredPage, error) {
	ranking, err := q.snapshot.matchText(ctx, q.phrases, limit)
	if looser := q.parsed.Loosened(); err == nil && len(ranking) == 0 && len(looser) > 0 && !slices.Equal(looser, q.phrases) {
		q.phrases = looser
		return q.snapshot.matchText(ctx, looser, limit)
	}
	return ranking, err
}

func (q *search) byMeaning(ctx context.Context) ([]scoredPage, error) {
	space, err := q.space(ctx, q.snapshot)
	if err != nil {
		return nil, err
	}
	vector, err := space.embedQuery(ctx, q.typed)
	if err != nil {
		return nil, err
	}
	ranking, required := space.nearest(vector), q.parsed.Required()
	if len(required) == 0 {
		return ranking, nil
	}
	quoting, err := q.snapshot.matchText(ctx, required, len(q.snapshot.pages))
	allowed := make([]bool, len(q.snapshot.pages))
	for _, match := range quoting {
		allowed[match.page] = true
	}
	return slices.DeleteFunc(ranking, func(near scoredPage) bool { return !allowed[near.page] }), err
}

// byBoth adds the two rankings' scores, each stretched to run from 0 to 1. Models differ in the cosine that they
// give unrelated texts, so a fixed scale would suit only one.
func (q *search) byBoth(ctx context.Context) ([]scoredPage, error) {
	byWords, err := q.byWords(ctx, hybridDepth)
	if err != nil {
		return nil, err
	}
	byMeaning, err := q.byMeaning(ctx)
	if err != nil {
		return nil, err
	}
	scores, floor := map[int]float64{}, 0.0
	for _, match := range byWords {
		scores[match.page] = (1 - meaningShare) * match.score / byWords[0].score
	}
	if len(byMeaning) > 0 {
		floor = byMeaning[len(byMeaning)-1].score - leastLikeness
	}
	for _, near := range byMeaning {
		scores[near.page] += meaningShare * (near.score - floor) / (byMeaning[0].score - floor)
	}
	ranking := make([]scoredPage, 0, len(scores))
	for page, score := range scores {
		ranking = append(ranking, scoredPage{page, score})
	}
	return rankPages(ranking), nil
}

// matchText asks the store's text index, or one in memory if it has none.
func (s *snapshot) matchText(ctx context.Context, phrases []storage.TextPhrase, limit int) (ranking []scoredPage, err error) {
	query := storage.TextQuery{Phrases: phrases, Limit: max(limit, 1)}
	var matches []storage.TextMatch
	if own, ok := s.contents.Store.(storage.TextIndex); ok {
		matches, err = own.SearchText(ctx, s.crawl.Site, s.crawl.ID, query)
	} else if index, failure := s.indexText(ctx); failure == nil {
		matches = index.Search(query)
	} else {
		err = failure
	}
	if err != nil {
		return nil, fmt.Errorf("searching crawl %d of %s: %w", s.crawl.ID, s.crawl.Site, err)
	}
	for _, match := range matches {
		if page, ok := s.landing[match.URL]; ok {
			ranking = append(ranking, scoredPage{page, match.Score})
		}
	}
	return ranking, nil
}

func (s *snapshot) indexText(ctx context.Context) (*fulltext.Index, error) {
	return s.textIndex.get(ctx, func() (*fulltext.Index, error) {
		index := &fulltext.Index{}
		for c, err := range s.read(ctx, s.all(), parts{text: true}) {
			if err != nil {
				return nil, err
			}
			index.Add(c.Page, c.text)
		}
		return index, nil
	})
}

// Similar returns the pages of a crawl that are most like one, which is given by its URL or its path. It needs
// the crawl's vectors: see [Inventory.Embed]. The page's own copies are left out.
func (inv *Inventory) Similar(ctx context.Context, crawl *archive.Crawl, url string, window Window) ([]Hit, error) {
	window, err := window.resolve()
	if err != nil {
		return nil, err
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	page, err := s.find(url)
	if err != nil {
		return nil, err
	}
	space, err := inv.space(ctx, s)
	if err != nil {
		return nil, err
	}
	ranking := slices.DeleteFunc(space.nearest(space.vectors[page]), func(near scoredPage) bool { return s.original[near.page] == s.original[page] })
	return s.hits(ctx, ranking, window, nil)
}
