package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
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

// Unsearched says what [Inventory.Search] leaves out of a crawl's text or of a query, so that it may miss pages. It
// is empty if nothing is. Pass it on with the hits; for those of [Inventory.Similar], give the zero query.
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
	window, err := query.resolve()
	if err != nil {
		return nil, err
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	typed := query.typed()
	parsed := fulltext.Parse(typed)
	search := search{Inventory: inv, cachedCrawl: s, typed: typed, parsed: parsed, phrases: parsed.Phrases()}
	ranking, err := search.rank(ctx, mode, window.end(len(s.Pages)))
	if err != nil {
		return nil, err
	}
	return s.hits(ctx, ranking, window, search.phrases)
}

// SimilarOptions choose a part of the list of similar pages.
type SimilarOptions struct {
	Window
}

// Similar returns the pages of a crawl that are most like one, which is given by its URL or its path. It needs
// the crawl's vectors: see [Inventory.Embed]. The page's own copies are left out.
func (inv *Inventory) Similar(ctx context.Context, crawl *archive.Crawl, url string, options SimilarOptions) ([]Hit, error) {
	window, err := options.resolve()
	if err != nil {
		return nil, err
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	page, err := inv.findPage(ctx, s, url)
	if err != nil {
		return nil, err
	}
	space, err := inv.space(ctx, s)
	if err != nil {
		return nil, err
	}
	ranking := slices.DeleteFunc(space.nearest(space.vectors[page]), func(near scoredPage) bool { return s.Original[near.page] == s.Original[page] })
	return s.hits(ctx, s.withoutCopies(ranking), window, nil)
}
