package classify

import (
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These clear the scores of what is never content, and is too short to have mattered to the model.

// ruleOutControls drops the label of a button, links that skip to a part of the page or lead to its translations,
// and a label that the page would not print.
func (s *Survey) ruleOutControls() {
	const longestLabel, longestMenu = 20, 200
	for i := range s.Blocks {
		block, m := &s.Blocks[i], &s.measures[i]
		isButton := s.lead(i).within&inControl != 0 && m.text <= longestLabel
		isSkipLink := m.links > 0 && m.local+m.links > m.text && s.totals[i].prose == 0
		isForScreen := m.prose == 0 && s.nodes[s.lead(i).line].isNotPrinted
		if block.Kind == layout.Paragraph && block.Group == 0 && m.prices == 0 && (isButton || isSkipLink || isForScreen) {
			block.Score = 0
		}
	}
	for _, i := range s.LanguageMenus {
		if m := &s.measures[i]; m.text <= longestMenu && m.prose == 0 {
			s.Blocks[i].Score = 0
		}
	}
}

// ruleOutSidebars drops the asides that lie outside a page's main landmark, however little is in that.
func (s *Survey) ruleOutSidebars() {
	var main run
	for i := range s.Blocks {
		if s.Blocks[i].Region == storage.RegionMain {
			main = main.upTo(i)
		}
	}
	for i := range s.Blocks {
		if s.Blocks[i].Region == storage.RegionAside && main.blocks() > 0 && !main.has(i) {
			s.Blocks[i].Score = 0
		}
	}
}

// ruleOutLinksBeside drops the bare links outside the box that has a page's title and all its other likely text,
// unless there are so many that the page is a list of them. Other pages can still show them to be its own.
func (s *Survey) ruleOutLinksBeside() {
	const mostLinks = 12
	var own run
	for i := range s.Blocks {
		if block := &s.Blocks[i]; block.Score >= likely && hasText(block) && !s.isMenuLike(i) {
			own = own.upTo(i)
		}
	}
	if own.blocks() < 2 {
		return
	}
	own = widen(s.Blocks, own)
	var beside []*layout.Block
	for i := range s.Blocks {
		if block := &s.Blocks[i]; block.Score >= likely && !own.has(i) && block.Region != storage.RegionMain {
			beside = append(beside, block)
		}
	}
	if len(beside) > mostLinks {
		return
	}
	for _, block := range beside {
		block.Score = nearly
	}
}

// widen returns all the blocks of the innermost element that holds some.
func widen(blocks []layout.Block, r run) run {
	if r.blocks() < 2 {
		return r
	}
	depth := blocks[r.first+1].Depth
	for _, block := range blocks[r.first+1 : r.end] {
		depth = min(depth, block.Depth)
	}
	for r.first > 0 && blocks[r.first].Depth >= depth {
		r.first--
	}
	for int(r.end) < len(blocks) && blocks[r.end].Depth >= depth {
		r.end++
	}
	return r
}
