package facts

import (
	"cmp"
	"path"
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

// Hubs returns the indexable pages whose own links lead down into one part of the site: to pages that
// are more clicks from the homepage, or that lie in a folder whose index it is.
func (d *Sections) Hubs(links *model.LinkTable) (hubs []Draft) {
	unlisted := map[string]int{} // The size of each folder, until a page is found that lists it.
	for _, page := range d.Pages {
		unlisted[urls.Folder(page.URL)]++
	}
	for _, page := range snapshot.BestLinkedFirst(d.Pages) {
		below := indexedFolder(page.URL)
		if !page.Indexable || d.translated[page] || below == indexedFolder(d.Crawl.Home) {
			continue
		}
		targets, folder := links.ContentTargets(page), urls.Folder(page.URL)
		if size := unlisted[folder]; size > hubTargets && 3*countInFolder(targets, folder) >= 2*size {
			below = folder
			unlisted[folder] = 0
		}
		led := model.Filter(targets, func(target *model.Row) bool {
			return snapshot.Depth(target) > snapshot.Depth(page) || strings.HasPrefix(target.URL, below)
		})
		isList := page.WordCount <= hubWords*len(led) || 2*countInFolder(led, indexedFolder(page.URL)) > len(led)
		if isList && len(led) >= hubTargets && 2*len(led) >= len(targets) && d.mostlyInOne(led) {
			hubs = append(hubs, Draft{page.URL, cmp.Or(page.Title, page.H1), led})
		}
	}
	return hubs
}

func countInFolder(pages []*model.Row, folder string) int {
	return len(model.Filter(pages, func(page *model.Row) bool { return urls.Folder(page.URL) == folder }))
}

// indexedFolder returns the folder that a page is the index of: /blog/ for /blog, /blog.html or /blog/index.html.
func indexedFolder(url string) string {
	name := strings.TrimSuffix(url, path.Ext(urls.Path(url)))
	return strings.TrimSuffix(strings.TrimSuffix(name, "/index"), "/") + "/"
}

// mostlyInOne reports whether two thirds of some pages share a section. An index of the whole site fails this.
func (d *Sections) mostlyInOne(pages []*model.Row) bool {
	counts := map[string]int{}
	for _, page := range pages {
		counts[d.folder[page]]++
		if 3*counts[d.folder[page]] >= 2*len(pages) {
			return true
		}
	}
	return false
}
