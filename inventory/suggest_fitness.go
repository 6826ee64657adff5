package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// UnfitPageError is a page that was asked for as an end of a link, and cannot be one. It matches [sitewalk.ErrInvalid].
type UnfitPageError struct {
	URL string
	// Reason follows the URL in a sentence, as "is not indexable (noindex)" does. It has no text of the site's.
	Reason string
}

func (e *UnfitPageError) Error() string {
	return fmt.Sprintf("no link can be suggested: %s %s", e.URL, e.Reason)
}

// Unwrap returns [sitewalk.ErrInvalid].
func (e *UnfitPageError) Unwrap() error { return sitewalk.ErrInvalid }

// linkFitness says of each page why no link to it, or from it, is suggested. It is empty for one that is fit.
type linkFitness struct{ asTarget, asSource []string }

func (s *cachedCrawl) readFitness(ctx context.Context, forwards map[int]int) (linkFitness, error) {
	f := linkFitness{asTarget: make([]string, len(s.Pages)), asSource: make([]string, len(s.Pages))}
	files, err := s.robotsFiles(ctx)
	if err != nil {
		return f, err
	}
	for i := range s.Pages {
		page := s.Pages[i]
		_, forwarding := forwards[i]
		switch robots := files[urls.Origin(page.URL)]; {
		case !page.Indexable:
			f.asTarget[i] = fmt.Sprintf("is not indexable (%s)", page.NotIndexable)
		case forwarding:
			f.asTarget[i] = "leads on to another URL by a refresh"
		case robots != nil && !robots.Check("Googlebot", page.URL).Allowed:
			f.asTarget[i] = "is disallowed for search engines by robots.txt"
		case slices.Contains(page.Robots, "nofollow"):
			f.asSource[i] = "tells search engines not to follow its links"
		case page.LinksOmitted > 0:
			f.asSource[i] = "has more links than were kept, so any link may be there already"
		}
		if f.asTarget[i] != "" {
			f.asSource[i] = f.asTarget[i]
		}
	}
	return f, nil
}

// robotsFiles returns the robots.txt of each origin.
func (s *cachedCrawl) robotsFiles(ctx context.Context) (map[string]*sitewalk.Robots, error) {
	files := map[string]*sitewalk.Robots{}
	for _, file := range s.Crawl.Robots {
		text, err := s.RobotsText(ctx, file)
		if err != nil {
			return nil, err
		}
		files[urls.Origin(file.URL)] = sitewalk.ParseRobots(text)
	}
	return files, nil
}

// readForwards returns the pages that refresh to another URL too soon to be read, as the audit judges it. Each has
// the page that it leads to, or -1.
func (s *cachedCrawl) readForwards(ctx context.Context, links *model.LinkTable) (map[int]int, error) {
	const mostSeconds = 10
	refreshing := slices.DeleteFunc(s.PageIDs(), func(page int) bool {
		return !slices.ContainsFunc(links.ByPage[page], func(row model.LinkUse) bool { return links.Forms[row.Form].Kind == storage.LinkRefresh })
	})
	forwards := map[int]int{}
	for c, err := range s.Read(ctx, s.Select(refreshing), model.Details) {
		if err != nil {
			return nil, err
		}
		if refresh := c.Details.Refresh; refresh != nil && refresh.Seconds <= mostSeconds {
			forwards[c.PageID], _ = s.LandingID(refresh.URL)
		}
	}
	return forwards, nil
}

// likelyTarget returns the page that a link leads to, or -1. A URL that was not read is taken to lead where it does
// without its query.
func (s *cachedCrawl) likelyTarget(form *model.LinkForm) int {
	if s.isUnread(form) {
		bare, _, _ := strings.Cut(form.URL, "?")
		if page, lands := s.LandingID(bare); lands {
			return page
		}
	}
	return form.Target
}

// isUnread reports whether a link is to a URL of the site that may lead to any page.
func (s *cachedCrawl) isUnread(form *model.LinkForm) bool {
	if form.Target >= 0 || !form.Internal || urls.IsAsset(form.URL) {
		return false
	}
	row := s.Row(form.URL)
	if row == nil {
		return true
	}
	answered := []storage.Outcome{storage.OutcomeRedirect, storage.OutcomeNotHTML, storage.OutcomeTooLarge}
	return !slices.Contains(answered, row.Outcome) && row.Reason != storage.ReasonClientError
}

// sourceDoubt says why a page may have a link already, or is empty. Only its content counts, or a menu's link to
// a basket would cast doubt on every page.
func (l *linkLeads) sourceDoubt(source int) string {
	for _, row := range l.links.ByPage[source] {
		if form := &l.links.Forms[row.Form]; row.InContent && l.isUnread(form) && l.likelyTarget(form) < 0 {
			return fmt.Sprintf("the source links to %s, which was not read and may lead to the target", form.URL)
		}
	}
	return ""
}
