package inventory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

const (
	// A hub leads to at least hubTargets pages, and has at most hubWords words for each. One with more is
	// there to be read and only cites them, unless it is their folder's index.
	hubTargets = 5
	hubWords   = 50
)

// hubs returns the indexable pages whose own links lead down into one part of the site: to pages that
// are more clicks from the homepage, or that lie in a folder whose index it is. The archive of a subject is
// one wherever its entries lie. A list's later pages count for its first.
func (d *sections) hubs(links *model.LinkTable) (hubs []factDraft) {
	// unlisted has the pages of each folder, until a page is found that lists it.
	unlisted := lists.GroupBy(d.Content, func(page *model.Row) string { return urls.Folder(page.URL) })
	laterPages := lists.GroupBy(d.Content, func(page *model.Row) string { return page.Graph.FirstPage })
	for _, page := range snapshot.BestLinkedFirst(d.Content) {
		if !d.mayBeHub(page) {
			continue
		}
		targets := listedOn(links, append([]*model.Row{page}, laterPages[page.URL]...))
		if isArchiveOf(page, "category", "tag", "collection", "term", "brand") {
			if entries := slices.DeleteFunc(targets, (*model.Row).IsListPage); len(entries) >= hubTargets {
				hubs = append(hubs, factDraft{page.URL, cmp.Or(page.Title, page.H1), entries})
			}
			continue
		}
		below, folder := indexedFolder(page.URL), urls.Folder(page.URL)
		if size := len(unlisted[folder]); size > hubTargets && 3*countInFolder(targets, folder) >= 2*size {
			below = folder
			delete(unlisted, folder)
		}
		led := model.Filter(targets, func(target *model.Row) bool {
			return snapshot.ByDepth(target, page) > 0 || strings.HasPrefix(target.URL, below)
		})
		isList := page.Graph.Archive || page.WordCount <= hubWords*len(led) || 2*countInFolder(led, indexedFolder(page.URL)) > len(led)
		if isList && len(led) >= hubTargets && 2*len(led) >= len(targets) && d.mostlyInOne(led) {
			hubs = append(hubs, factDraft{page.URL, cmp.Or(page.Title, page.H1), led})
		}
	}
	return hubs
}

// mayBeHub is false for the archive of a month or an author, whose entries have no subject in common.
func (d *sections) mayBeHub(page *model.Row) bool {
	isHome := indexedFolder(page.URL) == indexedFolder(d.Crawl.Home)
	return page.Indexable && !isHome && !d.translated[page] && page.Graph.FirstPage == "" && !isArchiveOf(page, "date", "author")
}

// isArchiveOf reports whether a page's template is named for an archive of one of some kinds.
func isArchiveOf(page *model.Row, kinds ...string) bool {
	kind, isArchive := strings.CutSuffix(page.Graph.Template, "-archive")
	return isArchive && slices.Contains(kinds, kind)
}

// listedOn returns the pages that the content of some pages links to, in order.
func listedOn(links *model.LinkTable, pages []*model.Row) []*model.Row {
	return model.Unique(slices.Concat(lists.Map(pages, links.ContentTargets)...))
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
func (d *sections) mostlyInOne(pages []*model.Row) bool {
	counts := map[string]int{}
	for _, page := range pages {
		counts[d.folder[page]]++
		if 3*counts[d.folder[page]] >= 2*len(pages) {
			return true
		}
	}
	return false
}
