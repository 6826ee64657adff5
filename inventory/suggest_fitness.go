package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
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

func (s *snapshot) readFitness(ctx context.Context, forwards map[int]int) (linkFitness, error) {
	f := linkFitness{asTarget: make([]string, len(s.pages)), asSource: make([]string, len(s.pages))}
	files, err := s.robotsFiles(ctx)
	if err != nil {
		return f, err
	}
	for i := range s.pages {
		page := &s.pages[i]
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
func (s *snapshot) robotsFiles(ctx context.Context) (map[string]*sitewalk.Robots, error) {
	files := map[string]*sitewalk.Robots{}
	for _, file := range s.crawl.Robots {
		text, err := s.crawl.RobotsText(ctx, file)
		if err != nil {
			return nil, err
		}
		files[urls.Origin(file.URL)] = sitewalk.ParseRobots(text)
	}
	return files, nil
}

// readForwards returns the pages that refresh to another URL too soon to be read, as the audit judges it. Each has
// the page that it leads to, or -1.
func (s *snapshot) readForwards(ctx context.Context, links *linkTable) (map[int]int, error) {
	const mostSeconds = 10
	refreshing := slices.DeleteFunc(s.all(), func(page int) bool {
		return !slices.ContainsFunc(links.rows[page], func(row linkRow) bool { return links.forms[row.form].kind == storage.LinkRefresh })
	})
	forwards := map[int]int{}
	for c, err := range s.read(ctx, refreshing, parts{details: true}) {
		if err != nil {
			return nil, err
		}
		if refresh := c.details.Refresh; refresh != nil && refresh.Seconds <= mostSeconds {
			forwards[c.index] = -1
			if target, lands := s.landing[refresh.URL]; lands {
				forwards[c.index] = target
			}
		}
	}
	return forwards, nil
}

// likelyTarget returns the page that a link leads to, or -1. A URL that was not read is taken to lead where it does
// without its query.
func (s *snapshot) likelyTarget(links *linkTable, form *linkForm) int {
	if links.isUnread(form) {
		bare, _, _ := strings.Cut(form.url, "?")
		if page, lands := s.landing[bare]; lands {
			return page
		}
	}
	return form.target
}

// isUnread reports whether a link is to a URL of the site that may lead to any page.
func (t *linkTable) isUnread(form *linkForm) bool {
	if form.target >= 0 || !form.internal || urls.IsAsset(form.url) {
		return false
	}
	switch fate := t.fates[form.url]; fate.outcome {
	case storage.OutcomeRedirect, storage.OutcomeNotHTML, storage.OutcomeTooLarge:
		return false
	default:
		return fate.reason != storage.ReasonClientError
	}
}

// sourceDoubt says why a page may have a link already, or is empty. Only its content counts, or a menu's link to
// a basket would cast doubt on every page.
func (l *linkLeads) sourceDoubt(source int) string {
	for _, row := range l.links.rows[source] {
		if form := &l.links.forms[row.form]; row.content && l.links.isUnread(form) && l.likelyTarget(l.links, form) < 0 {
			return fmt.Sprintf("the source links to %s, which was not read and may lead to the target", form.url)
		}
	}
	return ""
}
