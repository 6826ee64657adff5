package classify

import (
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// whole is what a list or a table has in it, apart from those nested in it.
type whole struct {
	text, main int
	// parts counts its items or cells.
	blocks, parts                       int
	isTable, hasHeader, hasTitle, nests bool
}

// laysOutPage reports whether its parts hold more than data would.
func (w *whole) laysOutPage() bool {
	const mostBlocksInPart = 3
	return w.blocks > mostBlocksInPart*w.parts || w.hasTitle || w.isTable && w.nests && !w.hasHeader
}

// keepGroupsWhole takes all of a list or a table of which a third is main content, and of a table with a header that lies amid it.
func (c *choice) keepGroupsWhole() {
	wholes := c.sumWholes()
	core := c.core()
	for i := range c.Blocks {
		block := &c.Blocks[i]
		w := wholes[block.Group]
		if w == nil || w.laysOutPage() || isChrome(block.Region) || c.evidence[i].Spread == Universal && !core.has(i) {
			continue
		}
		block.Main = block.Main || 3*w.main > w.text || w.hasHeader && core.has(i) && block.Region != storage.RegionAside
	}
}

// sumWholes returns the nearest list or table around each group, by its ID.
func (c *choice) sumWholes() []*whole {
	wholes := make([]*whole, len(c.Groups)+1)
	for i, group := range c.Groups {
		w := wholes[group.Parent]
		switch {
		case group.Kind == layout.List || group.Kind == layout.OrderedList || group.Kind == layout.Table:
			if w != nil {
				w.nests = true
			}
			w = new(whole)
			w.isTable = group.Kind == layout.Table
		case w != nil && group.Kind != layout.Row && group.Kind != layout.Quote:
			w.parts++
			w.hasHeader = w.hasHeader || group.Kind == layout.HeaderCell
		}
		wholes[i+1] = w
	}
	for i := range c.Blocks {
		block := &c.Blocks[i]
		if w, length := wholes[block.Group], block.Text.End-block.Text.Start; w != nil {
			w.blocks++
			w.hasTitle = w.hasTitle || block.Level == 1
			w.text += length
			w.main += length * int(flag(block.Main))
		}
	}
	return wholes
}
