package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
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

const maxQueryBytes = 2000

// Query is a search.
type Query struct {
	// Text is what the user typed, and is never a syntax error. A page needs only some of the words, but in
	// every mode it must have each phrase that is in double quotes. Text without a word finds nothing.
	Text string `json:"text"`
	// Mode is [SearchText] by default.
	Mode SearchMode `json:"mode,omitempty"`
	Window
}

func (q Query) typed() string {
	return strings.TrimSpace(textutil.Truncate(textutil.Storable(q.Text), maxQueryBytes))
}

// Unsearched says what a search leaves out of a crawl's text or of a query, and which words it respells because no page has them.
// It is empty if there is nothing to say. Pass it on with the hits; for those of [Inventory.Similar], give the zero query.
func (inv *Inventory) Unsearched(ctx context.Context, crawl *archive.Crawl, query Query) (string, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return "", err
	}
	unsearched, err := s.CutText(ctx)
	if s.Minimal {
		unsearched = "the crawl kept no titles, and only 200 characters of each page"
	}
	if len(query.Text) > maxQueryBytes || fulltext.Parse(query.typed()).IsCut {
		unsearched = assess.JoinReasons(unsearched, "only the start of so long a query is searched for")
	}
	return unsearched, err
}

// Search returns the ok pages of a crawl that match a query, the best first. See also [Inventory.Unsearched].
func (inv *Inventory) Search(ctx context.Context, crawl *archive.Crawl, query Query) ([]Hit, error) {
	mode := cmp.Or(query.Mode, SearchText)
	if mode != SearchText && mode != SearchSemantic && mode != SearchHybrid {
		return nil, fmt.Errorf("%w search mode %q: it is text, semantic or hybrid", sitewalk.ErrInvalid, mode)
	}
	s, err := inv.openWindow(ctx, crawl, &query.Window)
	if err != nil {
		return nil, err
	}
	var ranking []scoredPage
	parsed, limit := fulltext.Parse(query.typed()), query.end(len(s.Pages))
	q := &ranker{s, query.typed(), parsed, parsed.Phrases()}
	switch {
	case len(q.phrases) == 0:
	case mode == SearchSemantic:
		ranking, err = q.semantic(ctx, limit)
	case mode == SearchHybrid:
		ranking, err = q.hybrid(ctx)
	default:
		ranking, err = q.byText(ctx, limit)
	}
	if err != nil {
		return nil, err
	}
	return s.hits(ctx, inWindow(ranking, query.Window), q.phrases)
}

// SimilarOptions choose a part of the list of similar pages.
type SimilarOptions struct {
	Window
}

// Similar returns the pages of a crawl that are most like one, which is given by its URL or its path. It needs
// the crawl's vectors: see [Inventory.Embed]. The page's own copies are left out.
func (inv *Inventory) Similar(ctx context.Context, crawl *archive.Crawl, url string, options SimilarOptions) ([]Hit, error) {
	s, err := inv.openWindow(ctx, crawl, &options.Window)
	if err != nil {
		return nil, err
	}
	page, err := s.Find(ctx, url)
	if err != nil {
		return nil, err
	}
	space, err := s.Space(ctx)
	if err != nil {
		return nil, err
	}
	ranking := slices.DeleteFunc(s.nearest(space, space.Vector(page)), func(m scoredPage) bool { return m.Row == s.Original(page) })
	return s.hits(ctx, inWindow(ranking, options.Window), nil)
}

// Hit is a page that a search found, or that is like another.
type Hit struct {
	Page
	// Score is higher for a better match, and compares only within one list. For similar pages it is a cosine.
	Score float64 `json:"score"`
	// Snippet quotes the page's text on one line, without markup. Highlights are the bytes in it that match.
	Snippet    string         `json:"snippet"`
	Highlights []storage.Span `json:"highlights,omitempty"`
	// Anchor and Headings are those of the passage that matches best: see [PassageHit].
	Anchor   string   `json:"anchor,omitempty"`
	Headings []string `json:"headings,omitempty"`
	// Copies counts the other pages with the very same title, H1 and text, which are not listed.
	Copies int `json:"copies,omitempty"`
}

func (s *cachedCrawl) hits(ctx context.Context, matches []scoredPage, phrases []storage.TextPhrase) ([]Hit, error) {
	hits, subject := []Hit{}, fulltext.SubjectOf(phrases)
	err := s.VisitOwn(ctx, matchedPages(matches), func(i int, c *model.Content, boilerplate *model.Boilerplate) {
		hit := Hit{Page: pageOf(c.Row), Score: matches[i].Score, Copies: s.Copies[c.Row]}
		hit.Snippet, hit.Highlights = fulltext.Snippet(boilerplate.OwnText(c), phrases)
		// A menu or a footer is quoted only where nothing else shows why the page was found.
		if hit.Highlights == nil && subject.NamedBy(c.Title) == 0 {
			if snippet, highlights := fulltext.Snippet(c.Text, phrases); highlights != nil || hit.Snippet == "" {
				hit.Snippet, hit.Highlights = snippet, highlights
			}
		}
		if hit.Snippet == "" {
			hit.Snippet, hit.Highlights = fulltext.Snippet(c.Description, phrases)
		}
		hits = append(hits, hit)
	})
	if err != nil {
		return nil, err
	}
	return hits, nil
}

// Embedding is what the embedding pass did for a crawl.
type Embedding struct {
	Model      string `json:"model"`
	Dimensions int    `json:"dimensions"`
	// Pages is how many have a vector, which is all that have any text.
	Pages int `json:"pages"`
	// Embedded is how many texts were given to the model. The other pages' vectors were stored already, or
	// they have the same text as one of these.
	Embedded int `json:"embedded"`
}

// Embed is the embedding pass: it gives each page of a crawl a vector, and stores them. Only text that the
// site has no vector for is given to the model, and what was embedded before a failure is kept. A query that
// needs vectors runs the pass itself if it has to.
//
// If the context ends, the pass returns at once, but [Config.Embedder] has ten more minutes to finish the batch
// that it was given. Those vectors are stored too, so that calls which keep timing out still make progress.
func (inv *Inventory) Embed(ctx context.Context, crawl *archive.Crawl) (Embedding, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return Embedding{}, err
	}
	space, err := s.Embed(ctx)
	if err != nil {
		return Embedding{}, err
	}
	return Embedding{Model: space.Model(), Dimensions: space.Dimensions, Pages: space.Pages, Embedded: space.Embedded}, nil
}
