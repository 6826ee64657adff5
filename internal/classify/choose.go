package classify

import (
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A block is taken from the score of likely: from nearly if the site does not repeat it, from possible if other signs are
// for it, and from sure against them.
const (
	likely   = (layout.MaxScore + 1) / 2
	nearly   = likely - 1
	possible = likely - 2
	sure     = likely + 4
)

// Evidence is what the other pages of a site say of a block.
type Evidence struct {
	Spread Spread
	Habit  Habit
}

// Spread is how many pages have a block's text in its place.
type Spread uint8

// The spreads. A menu is widespread, and so is the price of many products.
const (
	Own Spread = iota
	Widespread
	Universal
)

// Habit is what the pages, each taken alone, have in a block's place.
type Habit uint8

// The habits.
const (
	Mixed Habit = iota
	UsuallyContent
	SeldomContent
)

// Choose marks the main content of a page whose blocks have their scores. The evidence is by block, or nil for a page alone.
func Choose(page *layout.Page, evidence []Evidence) {
	c := choice{Page: page, evidence: evidence, hasSite: evidence != nil}
	if evidence == nil {
		c.evidence = make([]Evidence, len(page.Blocks))
	}
	c.takeLikely()
	c.takeOwnText()
	c.trimTemplate()
	c.keepGroupsWhole()
	c.settleLastHeading()
	c.takeHeadings()
	c.takePictures()
}

type choice struct {
	*layout.Page
	evidence []Evidence
	hasSite  bool
}

func hasText(block *layout.Block) bool { return block.Text.End > block.Text.Start }

func (c *choice) takeLikely() {
	for i := range c.Blocks {
		block := &c.Blocks[i]
		switch {
		case !hasText(block):
			block.Main = false
		case isChrome(block.Region):
			block.Main = block.Score >= sure && !block.Linked
		case block.Kind == layout.Code:
			block.Main = block.Score > 0 || c.evidence[i].Habit == UsuallyContent
		case c.evidence[i].Habit == SeldomContent:
			isOwnEntry := block.Group != 0 && c.evidence[i].Spread == Own // of a list or a table
			isWritten := !block.Linked && (isOwnEntry || endsSentence(c.TextOf(block)))
			block.Main = block.Score >= sure && isWritten || block.Score >= likely && block.Level == 1
		case c.evidence[i].Habit == UsuallyContent:
			block.Main = block.Score > 0
		default:
			block.Main = block.Score >= likely || block.Score == nearly && c.hasSite && c.evidence[i].Spread == Own
		}
	}
}

// core returns the blocks from the first to the last that are main content and the page's own. It is empty if none is.
func (c *choice) core() (core run) {
	for i := range c.Blocks {
		if c.Blocks[i].Main && c.evidence[i].Spread == Own {
			core = core.upTo(i)
		}
	}
	return core
}

// takeOwnText is for a page whose own text has all been turned down, as on one that says next to nothing.
func (c *choice) takeOwnText() {
	if c.core().blocks() > 0 {
		return
	}
	for i := range c.Blocks {
		block := &c.Blocks[i]
		block.Main = block.Main || hasText(block) && isPlain(block.Region) && block.Score > 0 && !block.Linked && c.evidence[i].Spread == Own
	}
}

// trimTemplate drops what the site repeats around the page's own content. Repetition alone does not do it: the price
// that many products share stays, and so does a label between the page's own blocks.
func (c *choice) trimTemplate() {
	core := c.core()
	container := widen(c.Blocks, core)
	for i := range c.Blocks {
		block, spread := &c.Blocks[i], c.evidence[i].Spread
		isSure := block.Score >= sure
		switch {
		case !block.Main || spread == Own:
		case core.has(i):
			block.Main = spread == Widespread || !block.Linked
		case block.Linked:
			block.Main = false
		case isPrice(c.TextOf(block)) && i > int(core.first):
		case spread == Universal:
			block.Main = isSure && block.Region == storage.RegionMain
		default:
			block.Main = isSure || block.Region == storage.RegionMain || container.has(i) || core.blocks() == 0
		}
	}
}

// settleLastHeading keeps the main content from ending on a heading: it takes what follows that, such as the links
// of "See also", or else drops it.
func (c *choice) settleLastHeading() {
	last := len(c.Blocks) - 1
	for last >= 0 && !c.Blocks[last].Main {
		last--
	}
	if last < 0 || last+1 == len(c.Blocks) || c.Blocks[last].Level <= 1 || c.Blocks[last].Linked {
		return
	}
	heading, next := &c.Blocks[last], &c.Blocks[last+1]
	next.Main = next.Score >= possible && next.Region == heading.Region && next.Depth > heading.Depth
	heading.Main = next.Main || heading.Score >= sure
}

// takeHeadings takes each heading, term and caption that main content follows directly.
func (c *choice) takeHeadings() {
	var next *layout.Block
	for i := len(c.Blocks) - 1; i >= 0; i-- {
		block := &c.Blocks[i]
		if !hasText(block) {
			continue
		}
		heads := next != nil && next.Main && next.Region == block.Region && (next.Kind != layout.Heading || next.Level > block.Level)
		names := block.Kind == layout.Heading || block.Kind == layout.Term || block.Kind == layout.Caption
		if names && heads && c.evidence[i].Spread != Universal && next.Depth >= block.Depth {
			block.Main = true
		}
		next = block
	}
}
