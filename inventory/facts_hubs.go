package inventory

import (
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

const (
	// A hub leads to at least hubTargets pages, and has at most hubWords words for each. One with more is
	// there to be read, and cites them.
	hubTargets = 5
	hubWords   = 80
)

// findHubs returns the indexable pages whose own links lead down into one part of the site.
func (s *snapshot) findHubs(links *linkTable, sections *siteSections) (hubs []factDraft) {
	for i := range s.pages {
		page := &s.pages[i]
		if !page.Indexable || sections.translated[i] || page.URL == s.crawl.Home {
			continue
		}
		below, depth := folderFronted(page.URL), clicksOrMost(page.Graph.Depth)
		targets := links.contentTargets(i)
		led := slices.DeleteFunc(slices.Clone(targets), func(target int) bool {
			return clicksOrMost(s.pages[target].Graph.Depth) <= depth && !strings.HasPrefix(s.pages[target].URL, below)
		})
		if len(led) >= hubTargets && 2*len(led) >= len(targets) && page.WordCount <= hubWords*len(led) && sections.mostlyInOne(led) {
			hubs = append(hubs, factDraft{value: page.URL, label: PageOf(page).Title, pages: led})
		}
	}
	return hubs
}

// folderFronted returns the folder that a page is the front of: /blog/ for /blog, /blog.html or /blog/index.html.
func folderFronted(url string) string {
	name := strings.TrimSuffix(url, path.Ext(urls.Path(url)))
	return strings.TrimSuffix(strings.TrimSuffix(name, "/index"), "/") + "/"
}

// contentTargets returns the other pages that a page's own links lead to, in order.
func (t *linkTable) contentTargets(page int) (targets []int) {
	for _, row := range t.rows[page] {
		if target := t.forms[row.form].target; row.content && target >= 0 {
			targets = append(targets, target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// mostlyInOne reports whether two thirds of some pages share a section. An index of the whole site fails this.
func (d *siteSections) mostlyInOne(pages []int) bool {
	counts := map[string]int{}
	for _, page := range pages {
		if counts[d.folder[page]]++; 3*counts[d.folder[page]] >= 2*len(pages) {
			return true
		}
	}
	return false
}
