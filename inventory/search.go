package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/indexing"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// SearchMode is how pages are matched with a query.
type SearchMode string

// The modes. The last two need the crawl's vectors: see [Inventory.Embed].
const (
	SearchText     SearchMode = "text"     // by its words, which count for more in a title, a heading or a link to the page
	SearchSemantic SearchMode = "semantic" // by its meaning
	SearchHybrid   SearchMode = "hybrid"   // by both, with their scores added
)

const maxQueryBytes = 2000

// Query is a search.
type Query struct {
	// Text is what the user typed, and is never a syntax error. A page needs only some of the words, but in
	// every mode it must have each phrase that is in double quotes. Text without a word finds nothing.
	Text string `json:"text"`
	// Mode is [SearchText] by default.
	Mode SearchMode `json:"mode,omitempty"`
	// Filter searches only a template, a segment or both. An unknown one gives a [*segment.UnknownError]. Default: the whole site.
	Filter segment.Filter `json:"filter,omitzero"`
	Window
}

func (q Query) typed() string {
	return strings.TrimSpace(textutil.Truncate(textutil.Storable(q.Text), maxQueryBytes))
}

// Search returns the ok pages of a crawl that match a query, the best first. See also [Inventory.Unsearched].
// It needs the crawl's search index: see [Inventory.Index]. By meaning, it waits for [Config.Embedder] and fails if that
// does; where someone is waiting, use [Inventory.SearchWithin].
func (inv *Inventory) Search(ctx context.Context, crawl *archive.Crawl, query Query) ([]Hit, error) {
	hits, _, err := search(ctx, inv, crawl, query, noFallback, (*ranker).pageHits)
	return hits, err
}

// SearchPassages is [Inventory.Search] for the passages of pages, of which one page may have several in the list.
// The pages' vectors tell which are near in meaning, and words alone tell one passage of a page from another.
func (inv *Inventory) SearchPassages(ctx context.Context, crawl *archive.Crawl, query Query) ([]PassageHit, error) {
	hits, _, err := search(ctx, inv, crawl, query, noFallback, (*ranker).passageHits)
	return hits, err
}

func search[T any](
	ctx context.Context, inv *Inventory, crawl *archive.Crawl, query Query, wait time.Duration,
	list func(*ranker, context.Context) ([]T, error),
) (hits []T, fallback *Fallback, _ error) {
	query.Mode = cmp.Or(query.Mode, SearchText)
	if query.Mode != SearchText && query.Mode != SearchSemantic && query.Mode != SearchHybrid {
		return nil, nil, fmt.Errorf("%w search mode %q: it is text, semantic or hybrid", sitewalk.ErrInvalid, query.Mode)
	}
	if wait < 0 && wait != sitewalk.NoLimit {
		return nil, nil, fmt.Errorf("%w wait %v: it cannot be negative", sitewalk.ErrInvalid, wait)
	}
	s, err := inv.openWindow(ctx, crawl, &query.Window)
	if err != nil {
		return nil, nil, err
	}
	selection, err := segment.Select(ctx, inv.store, s.Crawl, query.Filter)
	if err != nil {
		return nil, nil, err
	}
	hits = []T{}
	err = s.withRanker(ctx, query, func(r *ranker) (err error) {
		r.selection = selection
		if fallback, err = r.findMeaning(ctx, wait); err == nil {
			hits, err = list(r, ctx)
		}
		return err
	})
	return hits, fallback, err
}

// Unsearched says in a phrase what a search leaves out of a crawl's text or of a query, and what it looks for in place of words
// that no page has. It is empty if there is nothing to say. Pass it on with the hits; for those of [Inventory.Similar],
// give the zero query.
func (inv *Inventory) Unsearched(ctx context.Context, crawl *archive.Crawl, query Query) (string, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return "", err
	}
	unsearched, err := s.CutMain(ctx)
	if err != nil {
		return "", err
	}
	if s.Minimal {
		unsearched = "the crawl kept no titles, and only 200 characters of each page"
	}
	if len(query.Text) > maxQueryBytes || fulltext.Parse(query.typed()).IsCut {
		unsearched = assess.JoinReasons(unsearched, "only the start of so long a query is searched for")
	}
	err = s.withRanker(ctx, query, func(r *ranker) error {
		for _, word := range r.words.Respellings {
			others := textutil.List(lists.Map(word.Searched, strconv.Quote))
			unsearched = assess.JoinReasons(unsearched, fmt.Sprintf("no page has %q, so the search is for %s", word.Typed, others))
		}
		return nil
	})
	return unsearched, err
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
	ranking, hits := inWindow(ranking, options.Window), []Hit{}
	for text, err := range model.ScanMain(ctx, s.Site, matchedPages(ranking), 0, indexing.TextOf) {
		if err != nil {
			return nil, err
		}
		hits = append(hits, s.hit(ranking[len(hits)], text, nil))
	}
	return hits, nil
}

// Indexing is what the indexing pass did for a crawl.
type Indexing struct {
	// Pages is how many are in the index, which is all but the copies and the utility pages.
	Pages    int `json:"pages"`
	Passages int `json:"passages"`
	// Bytes is the size of the index in the store.
	Bytes int `json:"bytes"`
	// Built is false if the store had it already, for this crawl or for one with the same content.
	Built bool `json:"built"`
}

// Index is the indexing pass: it builds the search index of a crawl, and stores it. A search runs the pass itself if it has to.
// If that is cancelled, the next call on this Inventory goes on from where it stopped.
func (inv *Inventory) Index(ctx context.Context, crawl *archive.Crawl) (Indexing, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return Indexing{}, err
	}
	index, err := s.index.Keep(ctx)
	if err != nil {
		return Indexing{}, err
	}
	pages, passages := index.Size()
	return Indexing{Pages: pages, Passages: passages, Bytes: index.Bytes, Built: index.Built}, nil
}

// Embedding is what the embedding pass did for a crawl.
type Embedding struct {
	Model      string `json:"model"`
	Dimensions int    `json:"dimensions"`
	// Pages is how many have a vector, which is all that have any text, but for utility pages.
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
