// Package changes compares two crawls of a site: it pairs their pages, finds what differs, groups the edits that pages
// share, and knows what neither crawl can show. Package inventory words and ranks the result.
package changes

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aligned"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// PageSet is a set of one crawl's pages.
type PageSet map[*model.Row]bool

// Side is one of two crawls that are compared.
type Side struct {
	*snapshot.Snapshot
	// Partner has each page's row in the other crawl.
	Partner map[*model.Row]*model.Row
	// BlindSpot is why the crawl may have missed pages and links that the other would have seen, or empty.
	BlindSpot string
	// Unlisted has the URLs of the sitemaps that the other crawl read, and that the site did not give to this one.
	Unlisted map[string]bool

	// aligned says what could not be brought to the other crawl's reading.
	aligned    aligned.Crawl
	comparison *Comparison
	other      *Side
	options    sitewalk.Options
	scope      urls.Scope
}

// newSide returns a crawl as the other's reading would have it, if that is the later.
func newSide(ctx context.Context, own, other *snapshot.Snapshot) (side *Side, err error) {
	side = &Side{Snapshot: own}
	if side.aligned, err = aligned.To(ctx, own.Store, own.Crawl, other.Crawl); err != nil || side.aligned.Crawl == own.Crawl {
		return side, err
	}
	side.Snapshot, err = snapshot.New(ctx, own.Store, side.aligned.Crawl)
	return side, err
}

// Unpaired returns the pages that the other crawl lacks.
func (s *Side) Unpaired() []*model.Row {
	return model.Filter(s.Pages, func(page *model.Row) bool { return s.Partner[page] == nil })
}

func (s *Side) join(c *Comparison) (err error) {
	s.comparison = c
	s.options, err = storeio.Options[sitewalk.Options](&s.Crawl.Crawl)
	s.scope = storeio.Scope(&s.Crawl.Crawl)
	s.Partner = map[*model.Row]*model.Row{}
	s.Unlisted = map[string]bool{}
	if s.isSuspect() {
		c.Suspect = s.name() + " is not taken for the site"
	}
	return err
}

func (s *Side) name() string {
	if s.Crawl.Preview != nil {
		return "the preview"
	}
	return fmt.Sprintf("crawl %d", s.Crawl.ID)
}

// Comparison is two crawls of a site, with their pages paired.
type Comparison struct {
	Before, After *Side
	// Minimal is true if either crawl lacks titles, text, anchors and content types.
	Minimal bool
	// OtherVisitor is true if the site may have taken the two crawls for different visitors.
	OtherVisitor bool
	// OtherGraph is true if only one crawl had utility pages or some files in its link graph, so that the graphs cannot be compared.
	OtherGraph bool
	// Suspect says which crawl shows nothing about the site, or is empty.
	Suspect string
	// Sitemaps are those that the site gave to only one crawl.
	Sitemaps []SitemapChange
	// Paired are the earlier pages that have partners. Their URLs differ if they moved.
	Paired []*model.Row
	// CutOffs has the earlier pages that were cut off from the site, and LostLinks the losses that did it.
	CutOffs   map[*model.Row]CutOff
	LostLinks map[*model.Row][]LostLink

	// differences names the options that differ.
	differences []string
	// otherFiles is true if one crawl read files that the other has unread.
	otherFiles bool
	// isUtility reports whether a URL was left out of both crawls as a utility URL.
	isUtility func(url string) bool
}

// Compare pairs the pages of two crawls, by their URLs and then by their content.
func Compare(ctx context.Context, before, after *snapshot.Snapshot) (*Comparison, error) {
	c := &Comparison{Minimal: before.Minimal || after.Minimal}
	var err error
	if c.Before, err = newSide(ctx, before, after); err != nil {
		return nil, err
	}
	if c.After, err = newSide(ctx, after, before); err != nil {
		return nil, err
	}
	c.leaveOutUtility()
	c.Before.other, c.After.other = c.After, c.Before
	if err := cmp.Or(c.Before.join(c), c.After.join(c)); err != nil {
		return nil, err
	}
	c.compareOptions()
	for _, page := range c.Before.Pages {
		if later := c.After.Row(page.URL); later.OK() {
			c.pair(page, later)
		}
	}
	// Each step builds on those before it.
	if err := cmp.Or(c.compareSitemaps(ctx, c.Before), c.compareSitemaps(ctx, c.After)); err != nil {
		return nil, err
	}
	c.Before.BlindSpot = c.Before.blindSpot()
	c.After.BlindSpot = c.After.blindSpot()
	if err := c.pairMoves(ctx); err != nil {
		return nil, err
	}
	return c, c.traceCutOffs(ctx)
}

func (c *Comparison) leaveOutUtility() {
	before, after := c.Before.Snapshot, c.After.Snapshot
	c.isUtility = func(url string) bool {
		return (before.Row(url).Utility() || after.Row(url).Utility()) && c.Before.Row(url) == nil && c.After.Row(url) == nil
	}
	c.Before.Snapshot = before.ForComparing(after)
	c.After.Snapshot = after.ForComparing(before)
	countedUtility := func(whole, part *snapshot.Snapshot) bool {
		return len(part.HTMLPages()) < len(whole.HTMLPages()) && !whole.HasUtility()
	}
	c.otherFiles = readsMore(before, c.Before.Snapshot, after) || readsMore(after, c.After.Snapshot, before)
	c.OtherGraph = c.otherFiles || countedUtility(before, c.Before.Snapshot) || countedUtility(after, c.After.Snapshot)
}

// readsMore reports whether a crawl read a file that is no page in the other, and so none in the part that is compared.
func readsMore(whole, part, other *snapshot.Snapshot) bool {
	return slices.ContainsFunc(whole.Pages, func(page *model.Row) bool {
		return page.IsReadFile() && !part.Row(page.URL).OK() && !other.Row(page.URL).OK()
	})
}

func (c *Comparison) sides() []*Side { return []*Side{c.Before, c.After} }

func (c *Comparison) pair(was, is *model.Row) {
	c.Before.Partner[was], c.After.Partner[is] = is, was
	c.Paired = append(c.Paired, was)
}

// ReadEdited visits the pages whose links, text or structured data may differ, and reads no others.
func (c *Comparison) ReadEdited(ctx context.Context, visit func(before, after *model.Content)) error {
	var plain, detailed [2][]*model.Row
	for _, was := range c.Paired {
		is, pages := c.Before.Partner[was], &plain
		if DataMayDiffer(was, is) || c.TextDiffers(was, is) && min(was.WordCount, is.WordCount) <= pagekind.MaxNotFoundWords {
			pages = &detailed
		} else if !c.TextDiffers(was, is) && was.Blobs.Links == is.Blobs.Links {
			continue
		}
		pages[0] = append(pages[0], was)
		pages[1] = append(pages[1], is)
	}
	read := func(pages [2][]*model.Row, parts model.Parts) error {
		next, stop := iter.Pull2(c.Before.Read(ctx, pages[0], parts))
		defer stop()
		for after, err := range c.After.Read(ctx, pages[1], parts) {
			before, errBefore, _ := next()
			if err := cmp.Or(errBefore, err); err != nil {
				return err
			}
			visit(before, after)
		}
		return nil
	}
	const parts = model.Text | model.Layout | model.Links
	return cmp.Or(read(plain, parts), read(detailed, parts|model.Details))
}

// Destination returns what a URL in this crawl stands for, as a URL of the later one. So a link to a page is the
// same link when it follows the page, or skips a redirect.
func (s *Side) Destination(url string) string {
	c := s.comparison
	later := c.After.Landing(url)
	if page := c.Before.Landing(url); page != nil && (s == c.Before || later == nil) {
		return cmp.Or(c.Before.Partner[page], later, page).URL
	}
	if later != nil {
		return later.URL
	}
	return url
}

// Redirects returns where each URL that either crawl saw redirected leads now, as far as is known.
func (c *Comparison) Redirects() map[string]string {
	redirects := map[string]string{}
	for _, row := range slices.Concat(c.Before.Rows, c.After.Rows) {
		if row.Outcome == storage.OutcomeRedirect {
			redirects[row.URL] = c.After.Destination(row.URL)
		}
	}
	return redirects
}

// Short returns a URL as a summary writes it.
func (c *Comparison) Short(url string) string { return urls.Short(c.After.Crawl.Home, url) }

// Answer says what a crawl found at a URL, such as "404" or "301 to /new".
func (s *Side) Answer(url string) string {
	switch record := s.Row(url); {
	case record == nil:
		return "not requested"
	case record.Outcome == storage.OutcomeRedirect:
		return fmt.Sprintf("%d to %s", record.Status, s.comparison.Short(record.FinalURL))
	case record.Outcome == storage.OutcomeNotHTML && (s.comparison.Minimal || record.ContentType == ""):
		return fmt.Sprintf("%d as a file", record.Status)
	case record.Outcome == storage.OutcomeNotHTML:
		return fmt.Sprintf("%d as %s", record.Status, record.ContentType)
	case record.OK(), record.Status >= http.StatusBadRequest:
		return strconv.Itoa(record.Status)
	case record.Reason == storage.ReasonRobots:
		return "disallowed by robots.txt"
	default:
		return fmt.Sprintf("%s (%s)", record.Outcome, record.Reason)
	}
}

// SitemapChange is a sitemap that the site gave to only one crawl. It is reported in place of the pages that it lists.
type SitemapChange struct {
	File storage.SitemapFile
	// Answer is what the other crawl got, and Gone is true if that is the later one.
	Answer string
	Gone   bool
}

func (c *Comparison) compareSitemaps(ctx context.Context, with *Side) error {
	if c.Suspect != "" {
		return nil
	}
	without, lost := with.other, map[string]bool{}
	for _, file := range with.Crawl.Sitemaps { // An index comes before the files that it names.
		answer := without.sitemapRefusal(file)
		withIndex := lost[file.NamedBy] && without.sitemapAt(file.URL) == nil
		if !wasRead(file) || answer == "" && !withIndex {
			continue
		}
		lost[file.URL] = true
		if !withIndex {
			c.Sitemaps = append(c.Sitemaps, SitemapChange{file, answer, with == c.Before})
		}
		entries, err := model.Fetch(ctx, with.Site, file.Entries, codec.ReadSitemap)
		if err != nil {
			return err
		}
		for entry := range entries.All() {
			without.Unlisted[entry.URL] = true
		}
	}
	return nil
}

func wasRead(file storage.SitemapFile) bool { return file.URLs+file.Sitemaps > 0 }

func (s *Side) sitemapAt(url string) *storage.SitemapFile {
	if i := slices.IndexFunc(s.Crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.URL == url }); i >= 0 {
		return &s.Crawl.Sitemaps[i]
	}
	return nil
}

// sitemapRefusal returns what a crawl got in place of a sitemap that the other read, if that reflects the site.
func (s *Side) sitemapRefusal(read storage.SitemapFile) string {
	switch file := s.sitemapAt(read.URL); {
	case file == nil && !slices.ContainsFunc(s.Crawl.Sitemaps, wasRead) && s.SitemapUnknown() == "":
		return "not named in robots.txt"
	case file == nil, wasRead(*file), s.comparison.OtherVisitor && !fetch.MeansGone(file.Status):
		return ""
	case file.Reason == storage.ReasonNotSitemap:
		return "not a sitemap"
	case file.Reason == storage.ReasonClientError, file.Reason == storage.ReasonServerError:
		return strconv.Itoa(file.Status)
	}
	return ""
}

// SitemapUnknown returns why a page that a crawl saw in no sitemap may be in one.
func (s *Side) SitemapUnknown() string {
	if len(s.Crawl.Sitemaps) == 0 {
		return s.name() + " read no sitemaps"
	}
	cutShort := func(reason storage.Reason) bool {
		return reason == storage.ReasonSitemapUnreadable || reason == storage.ReasonMaxSitemaps ||
			reason == storage.ReasonCancelled || reason == storage.ReasonSignedOut
	}
	missed := func(file storage.SitemapFile) bool {
		if file.Reason == "" || fetch.MeansGone(file.Status) {
			return false
		}
		absent := []storage.Reason{storage.ReasonClientError, storage.ReasonNotSitemap, storage.ReasonOutOfScope}
		wrongGuess := file.NamedBy == "" && slices.Contains(absent, file.Reason)
		return !wrongGuess || wasRead(*cmp.Or(s.other.sitemapAt(file.URL), &storage.SitemapFile{}))
	}
	if slices.ContainsFunc(s.Crawl.Incomplete, cutShort) || slices.ContainsFunc(s.Crawl.Sitemaps, missed) {
		return s.name() + " could not read every sitemap"
	}
	return ""
}
