package inventory

import (
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

const (
	// A hub leads to at least hubTargets pages, and has at most hubWords words for each. One with more is
	// there to be read and only cites them, unless it is their folder's index.
	hubTargets = 5
	hubWords   = 50
)

// findHubs returns the indexable pages whose own links lead down into one part of the site: to pages that
// are more clicks from the homepage, or that lie in a folder whose front page it is.
func (s *cachedCrawl) findHubs(links *model.LinkTable, sections *siteSections) (hubs []factDraft) {
	unfronted := map[string]int{} // The size of each folder, until a page is found that lists it.
	for i := range s.Pages {
		unfronted[urls.Folder(s.Pages[i].URL)]++
	}
	for _, i := range s.BestLinkedFirst(s.PageIDs()) {
		page := s.Pages[i]
		below, depth := folderFronted(page.URL), snapshot.Depth(page)
		if !page.Indexable || sections.translated[i] || below == folderFronted(s.Crawl.Home) {
			continue
		}
		targets, folder := links.ContentTargets(i), urls.Folder(page.URL)
		if size := unfronted[folder]; size > hubTargets && 3*s.countInFolder(targets, folder) >= 2*size {
			below, unfronted[folder] = folder, 0
		}
		led := slices.DeleteFunc(slices.Clone(targets), func(target int) bool {
			return snapshot.Depth(s.Pages[target]) <= depth && !strings.HasPrefix(s.Pages[target].URL, below)
		})
		isList := page.WordCount <= hubWords*len(led) || 2*s.countInFolder(led, folderFronted(page.URL)) > len(led)
		if isList && len(led) >= hubTargets && 2*len(led) >= len(targets) && sections.mostlyInOne(led) {
			hubs = append(hubs, factDraft{value: page.URL, label: pageOf(page).Title, pages: led})
		}
	}
	return hubs
}

func (s *cachedCrawl) countInFolder(pages []int, folder string) (n int) {
	for _, page := range pages {
		if urls.Folder(s.Pages[page].URL) == folder {
			n++
		}
	}
	return n
}

// folderFronted returns the folder that a page is the front of: /blog/ for /blog, /blog.html or /blog/index.html.
func folderFronted(url string) string {
	name := strings.TrimSuffix(url, path.Ext(urls.Path(url)))
	return strings.TrimSuffix(strings.TrimSuffix(name, "/index"), "/") + "/"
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
