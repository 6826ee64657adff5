// Package snapshot adds to the model of a finished crawl what all of the inventory's algorithms need: its
// assessment, its exact copies and the pages whose text was cut. A page is known by its [model.Row.PageID].
package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// AnyPage stands for a page that the caller left open.
const AnyPage = -1

// Snapshot is a finished crawl. Goroutines share it, so nothing in it is changed or handed to a user.
type Snapshot struct {
	*model.Site
	Crawl  *archive.Crawl
	Report *assess.Report
	// Minimal is true if the crawl kept no titles, languages, anchors or outside links.
	Minimal bool
	// Original has for each page the one that represents all with the same title, H1 and text; mostly itself.
	Original []int
	// Copies counts the other pages that each original represents, and CopyCount those of all.
	Copies    map[int]int
	CopyCount int

	cutText pool.Lazy[string]
}

// New returns the snapshot of a finished crawl.
func New(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Snapshot, error) {
	report, err := assessed.Report(ctx, store, crawl)
	if err != nil {
		return nil, err
	}
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Site: site, Crawl: crawl, Report: report, Minimal: storeio.IsMinimal(&crawl.Crawl), Copies: map[int]int{}}
	s.findCopies()
	return s, nil
}

func (s *Snapshot) findCopies() {
	type copyKey struct {
		title, h1 string
		text      storage.Hash
	}
	key := func(page *model.Row) copyKey { return copyKey{page.Title, page.H1, page.Blobs.Text} }
	best := make(map[copyKey]*model.Row, len(s.Pages))
	for _, page := range s.Pages {
		if other := best[key(page)]; other == nil || s.Prefers(page, other) {
			best[key(page)] = page
		}
	}
	s.CopyCount = len(s.Pages) - len(best)
	for _, page := range s.Pages {
		original := best[key(page)]
		s.Original = append(s.Original, original.PageID)
		if original != page {
			s.Copies[original.PageID]++
		}
	}
}

// Prefers reports whether a page is a better address for its content than another with the same.
func (s *Snapshot) Prefers(page, other *model.Row) bool {
	switch {
	case page.Indexable != other.Indexable:
		return page.Indexable
	case page.URL == s.Crawl.Home || other.URL == s.Crawl.Home:
		return page.URL == s.Crawl.Home
	}
	return page.Graph.LinkScore > other.Graph.LinkScore
}

// BestLinkedFirst sorts pages by link score, and then by URL.
func (s *Snapshot) BestLinkedFirst(pages []int) []int {
	slices.SortFunc(pages, func(a, b int) int {
		return cmp.Or(cmp.Compare(s.Pages[b].Graph.LinkScore, s.Pages[a].Graph.LinkScore), a-b)
	})
	return pages
}

// Depth returns a page's clicks from the homepage. One that has no path from there is below all that do.
func Depth(page *model.Row) int {
	if page.Graph.Depth == nil {
		return math.MaxInt
	}
	return *page.Graph.Depth
}

// HiddenLinks says why the crawl may have missed a link that a search engine would see, or is empty.
func (s *Snapshot) HiddenLinks() string {
	return cmp.Or(s.Report.HiddenLinks, s.Report.FailedLinks(s.Crawl.Home))
}

// CutAmong returns those of some pages whose text goes on past the crawl's limit.
func (s *Snapshot) CutAmong(ctx context.Context, pages []*model.Row) (cut []*model.Row, err error) {
	limit := storeio.TextLimitOf(&s.Crawl.Crawl)
	large := slices.DeleteFunc(slices.Clone(pages), func(page *model.Row) bool { return !limit.MayCut(page.Page) })
	for page, err := range s.Read(ctx, large, model.Text) {
		if err != nil {
			return nil, err
		}
		if limit.Cuts(page.Text) {
			cut = append(cut, page.Row)
		}
	}
	return cut, nil
}

// CutText says how many pages' text was cut, or is empty if none was.
func (s *Snapshot) CutText(ctx context.Context) (string, error) {
	reason, err := s.cutText.Get(ctx, func() (*string, error) {
		cut, err := s.CutAmong(ctx, s.Pages)
		if len(cut) == 0 {
			return new(""), err
		}
		limit := int(storeio.TextLimitOf(&s.Crawl.Crawl))
		return new(fmt.Sprintf("the crawl kept only the first %s of the text of %s, such as %s",
			textutil.Plural(limit, "byte"), textutil.Plural(len(cut), "page"), cut[0].URL)), nil
	})
	if err != nil {
		return "", err
	}
	return *reason, nil
}
