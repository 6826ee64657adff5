package pagekind

import "github.com/sitewalk-go/sitewalk/storage"

// MaxThinListed is the most pages that a thin archive lists.
const MaxThinListed = 2

// IsListPage reports whether a page is there to lead to others: an archive, or a later page of any list.
func IsListPage(page *storage.Page) bool { return page.Graph.Archive || page.Graph.FirstPage != "" }

// IsThinArchive reports whether a page is the start of an archive that lists too few pages to add to them.
func IsThinArchive(page *storage.Page) bool {
	return page.Graph.Archive && page.Graph.FirstPage == "" && page.Graph.Listed <= MaxThinListed
}

// Competes reports whether a page's likeness to another is a fault of its own. Thin archives and the later pages of lists
// repeat other pages by their nature.
func Competes(page *storage.Page) bool {
	return page.Indexable && page.Graph.FirstPage == "" && !IsThinArchive(page)
}
