package agent

import (
	"context"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// OrphanKind is which list of an [inventory.OrphanReport] a page is in.
type OrphanKind string

// The kinds.
const (
	OrphanUnlinked     OrphanKind = "orphan"
	OrphanUnreachable  OrphanKind = "unreachable"
	OrphanNotIndexable OrphanKind = "not_indexable"
)

var orphanKinds = []OrphanKind{OrphanUnlinked, OrphanUnreachable, OrphanNotIndexable}

// OrphansInput is the arguments of find_orphan_pages.
type OrphansInput struct {
	Kind OrphanKind `json:"kind,omitempty" jsonschema:"orphan: no page links to it. unreachable: only pages that are cut off too do. not_indexable: either, but kept out of search, so likely on purpose. Default: all, in that order."`

	Selection
	Window
}

// OrphansResult is a page of those that links do not lead to.
type OrphansResult struct {
	Provenance
	Certain      bool   `json:"certain" jsonschema:"If false, these are only candidates and there may be others."`
	Unknown      string `json:"unknown,omitempty" jsonschema:"Why it is not certain."`
	Caveat       string `json:"caveat,omitempty"`
	Orphans      int    `json:"orphans"`
	Unreachable  int    `json:"unreachable"`
	NotIndexable int    `json:"not_indexable"`
	Paging
	Pages []Orphan `json:"pages"`
}

// Orphan is a page that links do not lead to from the homepage.
type Orphan struct {
	inventory.Orphan
	Kind OrphanKind `json:"kind"`
}

// FindOrphanPages lists the pages that links do not lead to from the homepage.
func (t *Tools) FindOrphanPages(ctx context.Context, in OrphansInput) (*OrphansResult, error) {
	if err := checkChoice("kind", orphanKinds, in.Kind); err != nil {
		return nil, err
	}
	return ask(ctx, t, question{in.Selection, in.Window, ""}, func(crawl *archive.Crawl) (*OrphansResult, error) {
		report, err := t.inv.Orphans(ctx, crawl, inventory.OrphanOptions{Window: inventory.Window{Limit: sitewalk.NoLimit}})
		if err != nil {
			return nil, err
		}
		var pages []Orphan
		for i, list := range [][]inventory.Orphan{report.Orphans, report.Unreachable, report.NotIndexable} {
			if kind := orphanKinds[i]; in.Kind == "" || in.Kind == kind {
				pages = append(pages, convert(list, func(page inventory.Orphan) Orphan { return Orphan{page, kind} })...)
			}
		}
		out := &OrphansResult{
			Provenance: provenanceOf(crawl), Certain: report.Certain, Unknown: report.Unknown, Caveat: report.Caveat,
			Orphans: len(report.Orphans), Unreachable: len(report.Unreachable), NotIndexable: len(report.NotIndexable),
		}
		return fill(out, &out.Pages, pages, in.Window, manyItems), nil
	})
}
