package classify

import (
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These raise the model's scores where a reader wants more than its labels had.

// A name with a lower cue than this, such as "share", or a word such as "©", speaks against its block.
const (
	worstNameCue = -12
	worstWordCue = -24
)

// vouchForTitle makes the page's title likely, and the first price under it. The labels that the model learned from often lack both.
func (s *Survey) vouchForTitle() {
	const priceWithin = 12 // blocks
	title := s.title
	if block := &s.Blocks[title]; block.Kind != layout.Heading || block.Region == storage.RegionHeader && !s.wording(title).isTitle {
		return
	}
	s.Blocks[title].Score = max(s.Blocks[title].Score, likely)
	for i := title + 1; i < min(title+priceWithin, len(s.Blocks)); i++ {
		if s.measures[i].prices > 0 && s.Blocks[i].Region == s.Blocks[title].Region {
			s.Blocks[i].Score = max(s.Blocks[i].Score, sure)
			return
		}
	}
}

// vouchForFootnotes makes likely what is named a footnote, which looks like the small print of a footer.
func (s *Survey) vouchForFootnotes() {
	end := int32(0)
	for id := range s.nodes {
		n := &s.nodes[id]
		if !n.isFootnote || s.Boxes[id].Inline || n.first < end || 2*s.tally(n.run).text() > s.whole.text {
			continue
		}
		for i := n.first; i < n.end; i++ {
			s.Blocks[i].Score = max(s.Blocks[i].Score, likely)
		}
		end = n.end
	}
}

// takenBytes has how much text is likely before each block, and then in all.
type takenBytes []int32

// takenBefore returns a value that is good until the next call.
func (s *Survey) takenBefore() takenBytes {
	s.counts = cleared(s.counts, len(s.Blocks)+1)
	taken := s.counts
	for i := range s.Blocks {
		taken[i+1] = taken[i] + s.measures[i].text*int32(flag(s.Blocks[i].Score >= likely))
	}
	return taken
}

// surround reports whether there are some both before a block and after it.
func (t takenBytes) surround(block int) bool { return t[block] > 0 && t[block+1] < t[len(t)-1] }

func (s *Survey) isMostlyTaken(r run, taken takenBytes) bool {
	const percent = 75
	return r.blocks() > 1 && 100*int64(taken[r.end]-taken[r.first]) > percent*int64(s.tally(r).text())
}

// favorManuals raises the scores on a page with much code, but for the short blocks at its edges. Few labelled pages are manuals, and
// a manual's repeated wording and many links look like a template's.
func (s *Survey) favorManuals() {
	const oneBlockIn, bonus = 10, 3
	withCode := 0
	for i := range s.Blocks {
		withCode += int(flag(s.measures[i].code > 0 || s.Blocks[i].Kind == layout.Code))
	}
	if oneBlockIn*withCode < len(s.Blocks) {
		return
	}
	taken := s.takenBefore()
	for i := range s.Blocks {
		if block := &s.Blocks[i]; block.Score > 0 && (s.measures[i].prose > 0 || taken.surround(i)) {
			block.Score = min(block.Score+bonus, layout.MaxScore)
		}
	}
}

// vouchForFlow makes the rest of a box likely if most of it is, but for the parts whose names or links speak against them.
// The model tires of a long page, as some of its labels did, and to lose a section is worse than to keep a byline.
func (s *Survey) vouchForFlow() {
	taken := s.takenBefore()
	flows := s.findFlows(taken)
	for i, lead := range s.Leads {
		block, flow := &s.Blocks[i], flows[lead]
		isTaken := flow == plainFlow
		if !taken.surround(i) {
			isTaken = isTaken && block.Score >= possible && !block.Linked
		} else if flow == doubtfulFlow {
			isTaken = block.Score >= possible
		}
		if isTaken {
			block.Score = max(block.Score, likely)
		}
	}
}

// flow is how a box belongs to one that is mostly main content.
type flow uint8

const (
	noFlow flow = iota
	// doubtfulFlow is for a box that has a name such as "share" or is mostly links, or that lies in one.
	// With such a name and no sentence, it is no part of the flow.
	doubtfulFlow
	plainFlow
)

func (s *Survey) findFlows(taken takenBytes) []flow {
	flows := make([]flow, len(s.nodes))
	inTable := make([]bool, len(s.nodes))
	for id := range s.nodes {
		n, box := &s.nodes[id], &s.Boxes[id]
		all := s.tally(n.run)
		inTable[id] = inTable[box.Parent] || box.Tag == atom.Table && all.headings() == 0
		switch {
		case s.isMostlyTaken(n.run, taken):
			flows[id], inTable[id] = plainFlow, false
		case n.own.least < worstNameCue && all.prose() == 0 && !inTable[id]:
			flows[id] = noFlow
		case n.own.least < worstNameCue, 2*all.linked() > all.text() && !inTable[id]:
			flows[id] = min(flows[box.Parent], doubtfulFlow)
		default:
			flows[id] = flows[box.Parent]
		}
	}
	return flows
}
