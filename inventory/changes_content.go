package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/parse/notfound"
)

// compareContent compares the links, text and structured data of the pages whose blobs differ, and reads no others.
func (c *comparison) compareContent(ctx context.Context) error {
	if c.suspicion != "" {
		return nil
	}
	var plain, detailed []pagePair
	for _, pair := range c.pairs {
		switch was, is := c.records(pair); {
		case c.dataMayDiffer(pair), c.textDiffers(pair) && min(was.WordCount, is.WordCount) <= notfound.MaxWords:
			detailed = append(detailed, pair)
		case c.textDiffers(pair), was.Blobs.Links != is.Blobs.Links:
			plain = append(plain, pair)
		}
	}
	links, texts := &linkChanges{comparison: c}, &textChanges{comparison: c}
	compare := func(before, after *content) {
		pair := pagePair{before.index, after.index}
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
	if err := c.readPairs(ctx, plain, parts{text: true, links: true}, compare); err != nil {
		return err
	}
	if err := c.readPairs(ctx, detailed, parts{text: true, links: true, details: true}, compare); err != nil {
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

func (c *comparison) readPairs(ctx context.Context, pairs []pagePair, wanted parts, use func(before, after *content)) error {
	for batch := range slices.Chunk(pairs, contentBatch) {
		earlier, later := make([]int, len(batch)), make([]int, len(batch))
		for i, pair := range batch {
			earlier[i], later[i] = pair.before, pair.after
		}
		before, err := c.before.readBatch(ctx, earlier, wanted)
		if err != nil {
			return err
		}
		after, err := c.after.readBatch(ctx, later, wanted)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for i := range batch {
			use(before[i], after[i])
		}
	}
	return nil
}

// pairAt returns the pair of a page in the later crawl.
func (c *comparison) pairAt(after int) pagePair { return pagePair{c.after.partner[after], after} }

// sharedEdit is one edit, such as a link gained, and the pages that have it.
type sharedEdit[T any] struct {
	edit T
	// pages are indexes in the later crawl.
	pages []int
	// exempt is a page that could not have it, as a link's target cannot gain the link, or noPartner.
	exempt int
}

// editBundle is the edits that were made to nearly the same pages: one change to a template.
type editBundle[T any] struct {
	edits []*sharedEdit[T]
	// first has the pages of the first edit, which has the most.
	first map[int]bool
}

// bundleEdits bundles edits whose pages are nine tenths the same. Edits with as many pages keep their order.
func bundleEdits[T any](edits []*sharedEdit[T]) (bundles []*editBundle[T]) {
	slices.SortStableFunc(edits, func(a, b *sharedEdit[T]) int { return len(b.pages) - len(a.pages) })
	withPage := map[int][]*editBundle[T]{}
	for _, edit := range edits {
		// The bundles that came last are the nearest in size.
		const most = 16
		var candidates []*editBundle[T]
		for _, page := range []int{edit.pages[0], edit.pages[len(edit.pages)/2], edit.pages[len(edit.pages)-1]} {
			candidates = append(candidates, withPage[page][max(0, len(withPage[page])-most):]...)
		}
		if i := slices.IndexFunc(candidates, func(b *editBundle[T]) bool { return b.takes(edit) }); i >= 0 {
			candidates[i].edits = append(candidates[i].edits, edit)
			continue
		}
		bundle := &editBundle[T]{edits: []*sharedEdit[T]{edit}, first: make(map[int]bool, len(edit.pages))}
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
func (b *editBundle[T]) pages() []int {
	all := maps.Clone(b.first)
	for _, edit := range b.edits[1:] {
		for _, page := range edit.pages {
			all[page] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}
