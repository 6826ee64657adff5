package suggest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Page is an ok page as an end of a link.
type Page struct {
	*model.Row
	// NotTarget says why no link to it is suggested, and NotSource why none from it. Each is empty if one may be.
	NotTarget, NotSource string

	// language and variant are as "pt" and "BR". A page that declares none has the homepage's.
	language, variant string
	isOriginal        bool
	// isLinkedByCopy is true if links lead only to a page that names it as its canonical.
	isLinkedByCopy bool
	// forwards is true if it refreshes to another URL too soon to be read, and forwardsTo is the page there, if any.
	forwards   bool
	forwardsTo *model.Row
	// leader is the best of its group: the pages that a link to any one of is as good as a link to all. Those are copies,
	// near-duplicates, a canonical and those that name it, and a page and those that forward to it.
	leader *Page
	// preferred is the page to link to when its name is met. That is the leader, but for a near-duplicate with a
	// name of its own, such as the page for another town.
	preferred *Page
	// lastSource is, for a leader, the last page that was scanned and links into its group.
	lastSource *Page
	// namedAndLinked is true if some other page both names it and links to it.
	namedAndLinked, hasCandidate bool
}

// Page returns that of a row, or nil for nil.
func (f *Finder) Page(row *model.Row) *Page {
	if row == nil {
		return nil
	}
	return f.pages[row.PageID]
}

func (p *Page) sameAs(other *Page) bool { return other != nil && p.leader == other.leader }

func (p *Page) sharesLanguage(other *Page) bool {
	return p.language == other.language && (p.variant == other.variant || p.variant == "" || other.variant == "")
}

func (f *Finder) readPages(ctx context.Context) error {
	linkedByCopy := f.LinkedByCopy()
	for _, row := range f.Pages {
		page := &Page{Row: row, isOriginal: f.Original(row) == row, isLinkedByCopy: linkedByCopy[row]}
		page.leader = page
		page.language, page.variant = model.SplitLanguage(cmp.Or(row.Language, f.HomeLanguage()))
		f.pages = append(f.pages, page)
	}
	if err := f.readForwards(ctx); err != nil {
		return err
	}
	f.groupPages()
	robots := map[string]func(url string) bool{}
	for _, file := range f.Crawl.Robots {
		text, err := f.RobotsText(ctx, file)
		if err != nil {
			return err
		}
		robots[urls.Origin(file.URL)] = assessed.Googlebot(text)
	}
	for _, page := range f.pages {
		page.checkEligible(robots[urls.Origin(page.URL)])
	}
	return nil
}

func (p *Page) checkEligible(allowed func(url string) bool) {
	switch {
	case p.Utility():
		p.NotTarget = "is a utility page"
	case !p.Indexable:
		p.NotTarget = fmt.Sprintf("is not indexable (%s)", p.NotIndexable)
	case p.forwards:
		p.NotTarget = "leads on to another URL by a refresh"
	case allowed != nil && !allowed(p.URL):
		p.NotTarget = "is disallowed for search engines by robots.txt"
	case slices.Contains(p.Robots, "nofollow"):
		p.NotSource = "tells search engines not to follow its links"
	case p.IsReadFile():
		p.NotSource = "is a file, whose links are not read"
	case p.IsListPage():
		p.NotSource = "only lists other pages, and has no text of its own to edit"
	case p.LinksOmitted > 0:
		p.NotSource = "has more links than were kept, so any link may be there already"
	}
	p.NotSource = cmp.Or(p.NotTarget, p.NotSource)
}

// readForwards marks the pages that forward, as the audit judges it.
func (f *Finder) readForwards(ctx context.Context) error {
	const mostSeconds = 10
	refreshing := model.Filter(f.Pages, func(page *model.Row) bool {
		return f.findLink(page, func(_ model.LinkUse, form *model.LinkForm) bool { return form.Kind == storage.LinkRefresh }) != nil
	})
	return f.Visit(ctx, refreshing, model.Details, func(_ int, c *model.Content) {
		if refresh := c.Details.Refresh; refresh != nil && refresh.Seconds <= mostSeconds {
			f.Page(c.Row).forwards = true
			f.Page(c.Row).forwardsTo = f.Landing(refresh.URL)
		}
	})
}

// groupPages is a union-find whose parents are the leaders.
func (f *Finder) groupPages() {
	lastDuplicate := map[int]*model.Row{}
	for _, page := range f.Pages {
		group := page.Graph.DuplicateGroup
		for _, other := range []*model.Row{f.Original(page), f.Landing(page.Canonical), f.Page(page).forwardsTo, lastDuplicate[group]} {
			if other == nil {
				continue
			}
			a, b := f.Page(page).root(), f.Page(other).root()
			if b.forwards && !a.forwards || a.forwards == b.forwards && f.Prefers(a.Row, b.Row) {
				a, b = b, a
			}
			a.leader = b
		}
		if group != 0 {
			lastDuplicate[group] = page
		}
	}
	for _, page := range f.pages {
		page.leader = page.root()
		page.preferred = f.Page(f.Original(page.Row))
		if !page.Indexable || page.forwards || page.Title == page.leader.Title && page.H1 == page.leader.H1 {
			page.preferred = page.leader
		}
	}
}

func (p *Page) root() *Page {
	for p.leader != p {
		p.leader = p.leader.leader
		p = p.leader
	}
	return p
}

func (f *Finder) findLink(page *model.Row, matches func(model.LinkUse, *model.LinkForm) bool) *model.LinkForm {
	for use, form := range f.links.On(page) {
		if matches(use, form) {
			return form
		}
	}
	return nil
}

// likelyTarget returns the page that a link leads to, or nil. A URL that was not read is taken to lead where it does
// without its query.
func (f *Finder) likelyTarget(form *model.LinkForm) *Page {
	if f.isUnread(form) {
		bare, _, _ := strings.Cut(form.URL, "?")
		return f.Page(f.Landing(bare))
	}
	return f.Page(form.Target)
}

// isUnread reports whether a link is to a URL of the site that may lead to any page.
func (f *Finder) isUnread(form *model.LinkForm) bool {
	if form.Target != nil || !form.Internal || urls.IsAsset(form.URL) {
		return false
	}
	row := f.Row(form.URL)
	answered := []storage.Outcome{storage.OutcomeRedirect, storage.OutcomeNotHTML, storage.OutcomeTooLarge}
	return row == nil || !slices.Contains(answered, row.Outcome) && row.Reason != storage.ReasonClientError
}

// UnreadLink says why a page may have a link already, or is empty. Only its content counts, or a menu's link to
// a basket would apply to every page.
func (f *Finder) UnreadLink(source *Page) string {
	form := f.findLink(source.Row, func(use model.LinkUse, form *model.LinkForm) bool {
		return use.InContent && f.isUnread(form) && !f.Row(form.URL).Utility() && f.likelyTarget(form) == nil
	})
	if form == nil {
		return ""
	}
	return fmt.Sprintf("the source links to %s, which was not read and may lead to the target", form.URL)
}
