package inventory

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
)

// compareContent compares the links, text and structured data of the pages whose blobs differ, and reads no others.
func (c *comparison) compareContent(ctx context.Context) error {
	if c.suspicion != "" {
		return nil
	}
	var plain, detailed []pagePair
	for _, pair := range c.pairs {
		switch was, is := pair.before, pair.after; {
		case c.dataMayDiffer(pair), c.textDiffers(pair) && min(was.WordCount, is.WordCount) <= pagekind.MaxNotFoundWords:
			detailed = append(detailed, pair)
		case c.textDiffers(pair), was.Blobs.Links != is.Blobs.Links:
			plain = append(plain, pair)
		}
	}
	links, texts := &linkChanges{comparison: c}, &textChanges{comparison: c}
	compare := func(before, after *model.Content) {
		pair := pagePair{before.Row, after.Row}
		if c.textDiffers(pair) && c.noteNotFound(before, after) || c.standInDoubt(pair) != "" {
			return
		}
		if lost, gained := links.compare(before, after); c.textDiffers(pair) {
			texts.compare(before, after, lost, gained)
		}
		c.noteRels(before, after)
		if c.dataMayDiffer(pair) {
			c.noteData(before, after)
		}
	}
	if err := c.readPairs(ctx, plain, model.Text|model.Links, compare); err != nil {
		return err
	}
	if err := c.readPairs(ctx, detailed, model.Text|model.Links|model.Details, compare); err != nil {
		return err
	}
	churned, err := links.foldListings(ctx)
	if err != nil {
		return err
	}
	links.enterAll()
	texts.enterAll(churned)
	return c.findCutPages(ctx)
}

func (c *comparison) readPairs(ctx context.Context, pairs []pagePair, parts model.Parts, use func(before, after *model.Content)) error {
	earlier, later := splitPairs(pairs)
	next, stop := iter.Pull2(c.before.Read(ctx, earlier, parts))
	defer stop()
	for after, err := range c.after.Read(ctx, later, parts) {
		before, errBefore, _ := next()
		if err := cmp.Or(errBefore, err); err != nil {
			return err
		}
		use(before, after)
	}
	return nil
}

func splitPairs(pairs []pagePair) (before, after []*model.Row) {
	for _, pair := range pairs {
		before = append(before, pair.before)
		after = append(after, pair.after)
	}
	return before, after
}

func byURL(a, b *model.Row) int { return a.ID - b.ID }

// pairAt returns the pair of a page in the later crawl.
func (c *comparison) pairAt(after *model.Row) pagePair {
	return pagePair{c.after.partner[after], after}
}

// sharedEdit is one edit, such as a link gained, and the pages that have it.
type sharedEdit[T any] struct {
	edit T
	// pages are in the later crawl.
	pages []*model.Row
	// exempt is a page that could not have it, as a link's target cannot gain the link, or nil.
	exempt *model.Row
}

// editBundle is the edits that were made to nearly the same pages: one change to a template.
type editBundle[T any] struct {
	edits []*sharedEdit[T]
	// first has the pages of the first edit, which has the most.
	first map[*model.Row]bool
}

// bundleEdits bundles edits whose pages are nine tenths the same. Edits with as many pages keep their order.
func bundleEdits[T any](edits []*sharedEdit[T]) (bundles []*editBundle[T]) {
	slices.SortStableFunc(edits, func(a, b *sharedEdit[T]) int { return len(b.pages) - len(a.pages) })
	withPage := map[*model.Row][]*editBundle[T]{}
	for _, edit := range edits {
		// The bundles that came last are the nearest in size.
		const most = 16
		var candidates []*editBundle[T]
		for _, page := range []*model.Row{edit.pages[0], edit.pages[len(edit.pages)/2], edit.pages[len(edit.pages)-1]} {
			candidates = append(candidates, withPage[page][max(0, len(withPage[page])-most):]...)
		}
		if i := slices.IndexFunc(candidates, func(b *editBundle[T]) bool { return b.takes(edit) }); i >= 0 {
			candidates[i].edits = append(candidates[i].edits, edit)
			continue
		}
		bundle := &editBundle[T]{edits: []*sharedEdit[T]{edit}, first: make(map[*model.Row]bool, len(edit.pages))}
		for _, page := range edit.pages {
			bundle.first[page], withPage[page] = true, append(withPage[page], bundle)
		}
		bundles = append(bundles, bundle)
	}
	return bundles
}

func (b *editBundle[T]) takes(edit *sharedEdit[T]) bool {
	shared := 0
	for _, page := range edit.pages {
		if b.first[page] || page == b.edits[0].exempt {
			shared++
		}
	}
	inFirst := len(b.first)
	if b.first[edit.exempt] {
		inFirst--
	}
	return 10*shared >= 9*max(len(edit.pages), inFirst)
}

// pages returns each page that has any of the edits, in order.
func (b *editBundle[T]) pages() []*model.Row {
	all := maps.Clone(b.first)
	for _, edit := range b.edits[1:] {
		for _, page := range edit.pages {
			all[page] = true
		}
	}
	return slices.SortedFunc(maps.Keys(all), byURL)
}
