package classify

import (
	"golang.org/x/net/html/atom"
)

// vouchForSiblings makes likely what an author wrote beside the title or the likely text: a paragraph, a list or a table
// with the same parent. On a large page a short last line is mostly the template's, so the model would drop it on any.
func (s *Survey) vouchForSiblings() {
	taken := s.takenBefore()
	written := s.findWritten(taken)
	for i, lead := range s.Leads {
		block := &s.Blocks[i]
		if written[lead] && taken[i] > 0 && !s.isMenuLike(i) && s.wording(i).cue.least >= worstWordCue && isPlain(block.Region) {
			block.Score = max(block.Score, likely)
		}
	}
}

// findWritten reports for each box whether it is such a sibling, or lies in one.
func (s *Survey) findWritten(taken takenBytes) []bool {
	written := make([]bool, len(s.nodes))
	titleBox := s.scopes[0][s.title]
	isFramed := s.Blocks[0].Score < likely // by a menu, and so perhaps by a footer that has no name
	for id := 1; id < len(written); id++ {
		n, box := &s.nodes[id], &s.Boxes[id]
		parent := &s.nodes[box.Parent]
		switch {
		case n.own.least < worstNameCue:
		case written[box.Parent]:
			written[id] = true
		case box.Parent == titleBox && s.Boxes[titleBox].Tag != atom.Header || s.isMostlyTaken(parent.run, taken):
			mayBeFooter := isFramed && int(n.end) == len(s.Blocks)
			written[id] = isForWriting(box.Tag) || box.Tag == atom.Div && box.Names == "" && n.blocks() == 1 && !mayBeFooter
		}
	}
	return written
}

// isMenuLike reports whether a block is mostly links, and is not a heading or a paragraph of one link.
func (s *Survey) isMenuLike(block int) bool {
	isWritten := s.Blocks[block].Level > 0 || s.Boxes[s.lead(block).line].Tag == atom.P && s.measures[block].links == 1
	return s.Blocks[block].Linked && !isWritten
}

func isForWriting(tag atom.Atom) bool {
	switch tag {
	case atom.P, atom.Ul, atom.Ol, atom.Dl, atom.Pre, atom.Table, atom.Blockquote, atom.Details, atom.Section,
		atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	}
	return false
}
