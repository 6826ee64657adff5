package classify

import (
	"math"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A block is taken from the score of likely, from possible if it lies amid others that are, and from sure against other signs.
const (
	likely   = (layout.MaxScore + 1) / 2
	possible = likely - 2
	sure     = likely + 4
)

// Evidence is what the other pages of a site say of a block.
type Evidence uint8

// The kinds of evidence.
const (
	Unknown Evidence = iota
	// UsuallyContent is the page's own text, in a place where other pages have their main content.
	UsuallyContent
	// Widespread text is in the same place on many pages, as a menu is, but also a price. Universal text is on them all.
	Widespread
	Universal
)

// Choose marks the main content of a page whose blocks have their scores. The evidence is by block, or nil for a page alone.
func Choose(l *layout.Layout, evidence []Evidence) {
	c := choice{Layout: l, evidence: evidence}
	if evidence == nil {
		c.evidence = make([]Evidence, len(l.Blocks))
	}
	c.takeLikely()
	c.trimTemplate()
	c.fillGaps()
	c.keepGroupsWhole()
	c.takeHeadings()
	c.takePictures()
}

type choice struct {
	*layout.Layout
	evidence []Evidence
}

func hasText(block *layout.Block) bool { return block.Text.End > block.Text.Start }

func (c *choice) takeLikely() {
	for i := range c.Blocks {
		block := &c.Blocks[i]
		switch {
		case !hasText(block):
			block.Main = false
		case isChrome(block.Region): // Some pages never close a landmark.
			block.Main = block.Score >= sure && !block.Linked
		default:
			block.Main = block.Score >= likely || c.evidence[i] == UsuallyContent
		}
	}
}

// core returns the blocks from the first to the last that are main content and the page's own. It is empty if none is.
func (c *choice) core() (core run) {
	for i := range c.Blocks {
		if c.Blocks[i].Main && c.evidence[i] < Widespread {
			if core.end == 0 {
				core.first = int32(i)
			}
			core.end = int32(i + 1)
		}
	}
	return core
}

// trimTemplate drops what the site repeats before and after the page's own content. Repetition alone does not do it:
// the price that many products share stays, and so does a label between the page's own blocks.
func (c *choice) trimTemplate() {
	core := c.core()
	for i := range c.Blocks {
		block := &c.Blocks[i]
		if core.end == 0 || c.evidence[i] < Widespread || int32(i) >= core.first && int32(i) < core.end {
			continue
		}
		inMain := block.Region == storage.RegionMain
		if block.Linked || !inMain && (c.evidence[i] == Universal || block.Score < sure) {
			block.Main = false
		}
	}
}

// fillGaps takes what lies amid the main content, unless it is plainly something else.
func (c *choice) fillGaps() {
	core := c.core()
	for i := core.first; i < core.end; i++ {
		block := &c.Blocks[i]
		if hasText(block) && !isChrome(block.Region) && (block.Score >= possible || block.Kind == layout.Code) {
			block.Main = true
		}
	}
}

// keepGroupsWhole takes all of a list or a table of which most is main content, unless it lays out the page.
func (c *choice) keepGroupsWhole() {
	const mostBlocksInPart = 3
	type contents struct{ text, main, blocks, parts int }
	wholes := make([]layout.GroupID, len(c.Groups)+1) // The nearest list or table around each group.
	sums := make([]contents, len(c.Groups)+1)
	for i, group := range c.Groups {
		id := layout.GroupID(i + 1)
		wholes[id] = wholes[group.Parent]
		switch group.Kind {
		case layout.List, layout.OrderedList, layout.Table:
			wholes[id] = id
		case layout.Item, layout.Cell, layout.HeaderCell:
			sums[wholes[id]].parts++
		default:
		}
	}
	for i := range c.Blocks {
		block := &c.Blocks[i]
		sum, length := &sums[wholes[block.Group]], block.Text.End-block.Text.Start
		sum.blocks++
		sum.text += length
		if block.Main {
			sum.main += length
		}
	}
	for i := range c.Blocks {
		block := &c.Blocks[i]
		whole := wholes[block.Group]
		sum := &sums[whole]
		if whole != 0 && sum.blocks <= mostBlocksInPart*sum.parts && 3*sum.main > sum.text && !isChrome(block.Region) {
			block.Main = true
		}
	}
}

// takeHeadings takes each heading and term that main content follows directly, and drops a heading that has lost its section.
func (c *choice) takeHeadings() {
	var next *layout.Block
	for i := len(c.Blocks) - 1; i >= 0; i-- {
		block := &c.Blocks[i]
		if !hasText(block) {
			continue
		}
		heads := next != nil && next.Main && next.Region == block.Region && (next.Kind != layout.Heading || next.Level > block.Level)
		names := block.Kind == layout.Heading || block.Kind == layout.Term || block.Kind == layout.Caption
		if names && heads && c.evidence[i] != Universal && next.Depth >= block.Depth {
			block.Main = true
		}
		next = block
	}
}

// takePictures gives each block without text the verdict of the text that shares more of its elements.
func (c *choice) takePictures() {
	type neighbor struct {
		main  bool
		depth uint16
	}
	after := make([]neighbor, len(c.Blocks))
	var near neighbor
	for i := len(c.Blocks) - 1; i >= 0; i-- {
		after[i] = near
		near.depth = min(near.depth, c.Blocks[i].Depth)
		if hasText(&c.Blocks[i]) {
			near = neighbor{c.Blocks[i].Main, c.Blocks[i].Depth}
		}
	}
	near = neighbor{}
	for i := range c.Blocks {
		block := &c.Blocks[i]
		near.depth = min(near.depth, block.Depth)
		switch {
		case hasText(block):
			near = neighbor{block.Main, math.MaxUint16}
		case block.Region != "" && block.Region != storage.RegionMain, c.evidence[i] >= Widespread:
			block.Main = false
		case near.depth == after[i].depth:
			block.Main = near.main && after[i].main || (near.main || after[i].main) && block.Region == storage.RegionMain
		case near.depth > after[i].depth:
			block.Main = near.main
		default:
			block.Main = after[i].main
		}
	}
}
