package references

import (
	"iter"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// linked yields the files and the other sites that a page's links and its refresh lead to.
func (f *Finder) linked(page *storage.Page, links iter.Seq[storage.Link], details *storage.Details) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		for link := range links {
			outside := storage.RoleLink
			if link.Kind == storage.LinkRefresh {
				outside = storage.RoleRedirect
			}
			role, ok := f.roleOfTarget(link.URL, outside)
			if !ok || role == storage.RoleLink && isShareButton(page, link.URL) {
				continue
			}
			reference := Reference{URL: link.URL, Role: role, Text: link.Anchor, Region: link.Region}
			if link.Href != "" {
				if written := resolve(page, details, link.Href); written.URL == link.URL {
					reference.Exact = written.Exact
				}
			}
			if !yield(reference) {
				return
			}
		}
	}
}

// roleOfTarget returns the role of where a link or a redirect leads: a file of the site's, or else the given role on another site.
func (f *Finder) roleOfTarget(url string, outside storage.Role) (storage.Role, bool) {
	if !urls.IsWeb(url) {
		return "", false
	}
	row := f.Site.Row(url)
	switch {
	case row.IsHTML():
		return "", false
	case row.IsReadFile(), row != nil && row.Outcome == storage.OutcomeNotHTML:
		return storage.RoleFile, !row.Utility()
	case f.OnSite(url):
		return storage.RoleFile, urls.IsFile(url) && f.isUnreadOrNoPage(url) && !f.pageFolders[shape.FilePattern(url)]
	case f.assetHosts[urls.Host(url)] && urls.IsFile(url):
		return storage.RoleFile, true
	}
	return outside, true
}

// isUnreadOrNoPage reports whether the crawl found neither a page nor a redirect at a URL of the site, and had no reason to shun it.
func (f *Finder) isUnreadOrNoPage(url string) bool {
	row := f.Site.Row(url)
	if row == nil {
		return true
	}
	isShunned := row.Utility() || row.Reason == storage.ReasonAction || row.Reason == storage.ReasonTrap
	return !row.OK() && row.Outcome != storage.OutcomeRedirect && !isShunned
}

// isShareButton reports whether a link hands its page's own address to another site. Each page has its own, and a request may
// count as a share.
func isShareButton(page *storage.Page, url string) bool {
	_, query, _ := strings.Cut(url, "?")
	_, address, _ := strings.Cut(page.URL, "://")
	return len(query) > len(address) && strings.Contains(urls.Unescape(urls.Unescape(query)), "://"+urls.Unescape(address))
}

// related yields a page's canonical and its translations, where they are on other sites.
func (f *Finder) related(page *storage.Page, details *storage.Details) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		if f.isOutside(page.Canonical) && !yield(Reference{URL: page.Canonical, Role: storage.RoleCanonical}) {
			return
		}
		for _, relation := range details.Relations {
			reference := Reference{URL: relation.URL, Role: storage.RoleHreflang}
			if relation.Rel == "alternate" && f.isOutside(relation.URL) && !yield(reference) {
				return
			}
		}
		for _, url := range f.translations[page.URL] {
			if !yield(Reference{URL: url, Role: storage.RoleHreflang, InSitemap: true}) {
				return
			}
		}
	}
}
