// Package snapshot adds to the model of a finished crawl what all of the inventory's algorithms need: its
// assessment, its exact copies and the pages whose text was cut.
package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Snapshot is a finished crawl. Goroutines share it, so nothing in it is changed or handed to a user.
type Snapshot struct {
	*model.Site
	Store  storage.Storage
	Crawl  *archive.Crawl
	Report *assess.Report
	// Content has the pages that are no utility pages, in order of URL.
	Content []*model.Row
	// Minimal is true if the crawl kept no titles, languages, anchors or outside links.
	Minimal bool
	// Copies counts the other pages that each original represents, and CopyCount is the pages that are copies or utility pages.
	Copies    map[*model.Row]int
	CopyCount int

	originals []*model.Row
	cut       pool.Lazy[[]*model.Row]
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
	return newSnapshot(site, store, crawl, report), nil
}

func newSnapshot(site *model.Site, store storage.Storage, crawl *archive.Crawl, report *assess.Report) *Snapshot {
	s := &Snapshot{Site: site, Store: store, Crawl: crawl, Report: report, Minimal: storeio.IsMinimal(&crawl.Crawl)}
	s.Content = site.ContentPages()
	s.findCopies()
	return s
}

// ForComparing returns the snapshot without what [model.Site.ForComparing] leaves out.
func (s *Snapshot) ForComparing(other *Snapshot) *Snapshot {
	if part := s.Site.ForComparing(other.Site); part != s.Site {
		return newSnapshot(part, s.Store, s.Crawl, s.Report)
	}
	return s
}

func (s *Snapshot) findCopies() {
	type copyKey struct {
		title, h1 string
		text      storage.Hash
	}
	key := func(page *model.Row) copyKey { return copyKey{page.Title, page.H1, page.Blobs.Text} }
	best := make(map[copyKey]*model.Row, len(s.Content))
	for _, page := range s.Content {
		if other := best[key(page)]; other == nil || s.Prefers(page, other) {
			best[key(page)] = page
		}
	}
	s.Copies = map[*model.Row]int{}
	s.CopyCount = len(s.Pages) - len(best)
	for _, page := range s.Pages {
		original := cmp.Or(best[key(page)], page)
		s.originals = append(s.originals, original)
		if original != page && !page.Utility() {
			s.Copies[original]++
		}
	}
}

// Prefers reports whether a page is a better address for its content than another with the same.
func (s *Snapshot) Prefers(page, other *model.Row) bool {
	switch {
	case page.Utility() != other.Utility():
		return other.Utility()
	case page.Indexable != other.Indexable:
		return page.Indexable
	case s.IsHome(page) || s.IsHome(other):
		return s.IsHome(page)
	}
	return page.Graph.LinkScore > other.Graph.LinkScore
}

// Original returns the page that represents all with the same title, H1 and text. That is mostly the page itself.
func (s *Snapshot) Original(page *model.Row) *model.Row { return s.originals[page.PageID] }

// Shows reports whether a row is a page that can be taken for the site's: no utility page or stand-in, and not in a suspect crawl.
func (s *Snapshot) Shows(row *model.Row) bool {
	return row.IsContent() && !s.Report.IsStandIn(row.URL) && s.Report.Standing != storage.StandingSuspect
}

// IsHome reports whether a page is the homepage.
func (s *Snapshot) IsHome(page *model.Row) bool { return page.URL == s.Crawl.Home }

// HomeLanguage returns the language that the homepage declares, if any.
func (s *Snapshot) HomeLanguage() string {
	if home := s.Landing(s.Crawl.Home); home != nil {
		return home.Language
	}
	return ""
}

// Find returns the ok page that a user means by a URL or a path.
func (s *Snapshot) Find(ctx context.Context, typed string) (*model.Row, error) {
	found, err := locate.Page(ctx, s.Store, s.Crawl, typed)
	if err != nil {
		return nil, err
	}
	if page := s.Landing(found.URL); page != nil {
		return page, nil
	}
	return nil, fmt.Errorf("crawl %d of %s, which has been replaced: %w", s.Crawl.ID, s.Crawl.Site, storage.ErrNotFound)
}

// FindOptional is [Snapshot.Find] for an option that may be empty, which gives nil.
func (s *Snapshot) FindOptional(ctx context.Context, typed string) (*model.Row, error) {
	if typed == "" {
		return nil, nil
	}
	return s.Find(ctx, typed)
}

// ByLinkScore puts the better linked page first, and then goes by URL.
func ByLinkScore(a, b *model.Row) int {
	return cmp.Or(cmp.Compare(b.Graph.LinkScore, a.Graph.LinkScore), a.ID-b.ID)
}

// BestLinkedFirst returns a copy of some pages, sorted [ByLinkScore].
func BestLinkedFirst(pages []*model.Row) []*model.Row {
	return slices.SortedFunc(slices.Values(pages), ByLinkScore)
}

// ByDepth puts the page with fewer clicks from the homepage first. One that has no path from there is below all that do.
func ByDepth(a, b *model.Row) int {
	unreachable := math.MaxInt
	return cmp.Compare(*cmp.Or(a.Graph.Depth, &unreachable), *cmp.Or(b.Graph.Depth, &unreachable))
}

// HiddenLinks says why the crawl may have missed a link that a search engine would see, or is empty.
func (s *Snapshot) HiddenLinks() string {
	return cmp.Or(s.Report.HiddenLinks, s.Report.FailedLinks(s.Crawl.Home))
}

// Visit reads some parts of some pages, in order.
func (s *Snapshot) Visit(ctx context.Context, pages []*model.Row, parts model.Parts, visit func(i int, page *model.Content)) error {
	i := 0
	for page, err := range s.Read(ctx, pages, parts) {
		if err != nil {
			return err
		}
		visit(i, page)
		i++
	}
	return nil
}

// VisitOwn reads some pages in order, with their main content marked. The boilerplate gives the own text of each.
func (s *Snapshot) VisitOwn(
	ctx context.Context, pages []*model.Row, parts model.Parts, visit func(*model.LaidOut, *model.Boilerplate),
) error {
	boilerplate, err := s.Boilerplate(ctx)
	if err != nil {
		return err
	}
	for page, err := range s.ReadMain(ctx, pages, parts) {
		if err != nil {
			return err
		}
		visit(page, boilerplate)
	}
	return nil
}

// CutAmong returns those of some pages whose text goes on past the crawl's limit.
func (s *Snapshot) CutAmong(ctx context.Context, pages []*model.Row) (cut []*model.Row, err error) {
	limit := storeio.TextLimitOf(&s.Crawl.Crawl)
	large := model.Filter(pages, func(page *model.Row) bool { return limit.MayCut(page.Page) })
	err = s.Visit(ctx, large, model.Text, func(_ int, page *model.Content) {
		if limit.Cuts(page.Text) {
			cut = append(cut, page.Row)
		}
	})
	return cut, err
}

// CutText says how many pages' text was cut, or is empty if none was.
func (s *Snapshot) CutText(ctx context.Context) (string, error) {
	return s.describeCut(ctx, func(*model.Row) bool { return true })
}

// CutMain is [Snapshot.CutText] for what [model.ScanMain] yields, which reads a page without a layout again, whole, from its HTML.
func (s *Snapshot) CutMain(ctx context.Context) (string, error) {
	return s.describeCut(ctx, func(page *model.Row) bool {
		return page.Blobs.Layout != "" || page.Blobs.HTML == "" || s.Crawl.HTMLDropped
	})
}

func (s *Snapshot) describeCut(ctx context.Context, counts func(*model.Row) bool) (string, error) {
	all, err := s.cut.Get(ctx, func() (*[]*model.Row, error) {
		cut, err := s.CutAmong(ctx, s.Content)
		return &cut, err
	})
	if err != nil {
		return "", err
	}
	cut := model.Filter(*all, counts)
	if len(cut) == 0 {
		return "", nil
	}
	limit := textutil.Plural(int(storeio.TextLimitOf(&s.Crawl.Crawl)), "byte")
	pages := textutil.Plural(len(cut), "page")
	return fmt.Sprintf("the crawl kept only the first %s of the text of %s, such as %s", limit, pages, cut[0].URL), nil
}
