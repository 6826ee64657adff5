package changes

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
)

const (
	// MinShared is how many pages must share a change for it to be one entry.
	MinShared = 2
	// MinSharedFigures is that for figures that differ from page to page. On fewer they are each page's own, such
	// as prices, rather than a template's, such as a date.
	MinSharedFigures = 5
)

// SharedEdit is one edit, such as a link gained, and the pages that have it.
type SharedEdit[T any] struct {
	Edit T
	// Pages are in the later crawl.
	Pages []*model.Row
	// exempt is a page that could not have it, as a link's target cannot gain the link, or nil.
	exempt *model.Row
}

// editBundle is the edits that were made to nearly the same pages: one change to a template.
type editBundle[T any] struct {
	edits []*SharedEdit[T]
	// first has the pages of the first edit, which has the most.
	first PageSet
}

// bundleEdits bundles edits whose pages are nine tenths the same. Edits with as many pages keep their order.
func bundleEdits[T any](edits []*SharedEdit[T]) (bundles []*editBundle[T]) {
	slices.SortStableFunc(edits, func(a, b *SharedEdit[T]) int { return len(b.Pages) - len(a.Pages) })
	withPage := map[*model.Row][]*editBundle[T]{}
	for _, edit := range edits {
		// The bundles that came last are the nearest in size.
		const most = 16
		var candidates []*editBundle[T]
		for _, page := range []*model.Row{edit.Pages[0], edit.Pages[len(edit.Pages)/2], edit.Pages[len(edit.Pages)-1]} {
			candidates = append(candidates, withPage[page][max(0, len(withPage[page])-most):]...)
		}
		if i := slices.IndexFunc(candidates, func(b *editBundle[T]) bool { return b.takes(edit) }); i >= 0 {
			candidates[i].edits = append(candidates[i].edits, edit)
			continue
		}
		bundle := &editBundle[T]{edits: []*SharedEdit[T]{edit}, first: make(PageSet, len(edit.Pages))}
		for _, page := range edit.Pages {
			bundle.first[page] = true
			withPage[page] = append(withPage[page], bundle)
		}
		bundles = append(bundles, bundle)
	}
	return bundles
}

func (b *editBundle[T]) takes(edit *SharedEdit[T]) bool {
	shared := 0
	for _, page := range edit.Pages {
		if b.first[page] || page == b.edits[0].exempt {
			shared++
		}
	}
	inFirst := len(b.first)
	if b.first[edit.exempt] {
		inFirst--
	}
	return 10*shared >= 9*max(len(edit.Pages), inFirst)
}

func pagesOf[T any](edits []*SharedEdit[T]) (pages []*model.Row) {
	for _, edit := range edits {
		pages = append(pages, edit.Pages...)
	}
	return model.Unique(pages)
}
