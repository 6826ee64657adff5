package classify

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The model knows a feature by its place in this order, so any change here needs it trained again.
func (s *Survey) addFeatures(kinds Kinds) {
	s.add(s.textFeatures)
	s.add(s.markupFeatures)
	s.add(s.neighborFeatures)
	s.addPositionFeatures()
	s.addPeerFeatures()
	s.addScopeFeatures()
	s.addPageFeatures(kinds)
}

func (s *Survey) textFeatures(row *rows, i int) {
	m, words := &s.measures[i], s.measures[i].cue
	row.put(
		logarithm(m.text), share(m.linked, m.text), logarithm(m.links), share(m.local, m.text),
		share(m.strong, m.text), share(m.emphasized, m.text), share(m.code, m.text),
		share(m.digits, m.sampled), share(m.capitals, m.sampled), share(m.spaces, m.sampled), logarithm(m.commas),
		flag(m.endsSentence), flag(m.prices > 0), flag(m.images > 0), logarithm(m.copiesBefore), logarithm(m.copies),
		signed(words.least), signed(words.most), signed(words.mean()), flag(s.isTitle(i)),
		share(m.inTitle, m.words), logarithm(m.inDescription), share(m.inDescription, m.words),
	)
}

// isTitle reports whether a block repeats much of the page's title.
func (s *Survey) isTitle(block int) bool {
	text := s.TextOf(&s.Blocks[block])
	return len(text) <= len(s.Title) && 4*len(text) > len(s.Title) && strings.Contains(s.Title, text)
}

func (s *Survey) markupFeatures(row *rows, i int) {
	block, lead := &s.Blocks[i], s.lead(i)
	tag := s.Boxes[lead.line].Tag
	row.put(
		block.Level, flag(block.Kind == layout.Code), flag(block.Kind == layout.Term), flag(block.Kind == layout.Caption),
		flag(tag == atom.P), flag(tag == atom.Li), flag(tag == atom.Td || tag == atom.Th), flag(block.Group != 0),
		regionRank(block.Region), logarithm(lead.depth), logarithm(lead.likeSiblings),
		flag(lead.within&inArticle != 0), flag(lead.within&inInnerArticle != 0), flag(lead.within&inForm != 0),
		flag(lead.within&inControl != 0), flag(lead.within&inHeaderOrFooter != 0), flag(lead.within&inFigure != 0),
		flag(lead.within&inNoscript != 0),
		signed(lead.wrapped.least), signed(lead.wrapped.most), signed(lead.near),
		signed(lead.path.least), signed(lead.path.most), signed(lead.path.mean()),
	)
}

// regionRank orders the landmarks by how likely they are to hold main content.
func regionRank(region storage.Region) uint8 {
	switch region {
	case storage.RegionNav:
		return 0
	case storage.RegionFooter:
		return 1
	case storage.RegionHeader:
		return 2
	case storage.RegionAside:
		return 3
	case storage.RegionMain:
		return 5
	}
	return 4
}

func (s *Survey) neighborFeatures(row *rows, i int) {
	before, after := s.tally(s.around(i, -1, -1)), s.tally(s.around(i, 1, 1))
	earlier, later := s.tally(s.around(i, -5, -1)), s.tally(s.around(i, 1, 5))
	section := s.sections[i]
	inSection, heading := s.tally(section), s.measures[section.first].cue
	row.put(
		logarithm(before.text), share(before.linked, before.text), flag(before.headings > 0),
		logarithm(after.text), share(after.linked, after.text),
		logarithm(earlier.prose), share(earlier.linked, earlier.text), logarithm(later.prose), share(later.linked, later.text),
		logarithm(inSection.prose), share(inSection.linked, inSection.text), logarithm(int32(i)-section.first),
		s.Blocks[section.first].Level, signed(heading.least), signed(heading.mean()), share(inSection.inTitle, inSection.words),
	)
}

// titleBlock returns the index of the block that most looks like the page's title, or 0.
func (s *Survey) titleBlock() int {
	best, bestRank := 0, 0
	for i := range s.Blocks {
		if block := &s.Blocks[i]; block.Kind == layout.Heading && block.Text.End > block.Text.Start {
			rank := 3*int(flag(block.Level == 1)) + 2*int(flag(s.isTitle(i))) + int(flag(block.Region == storage.RegionMain))
			if rank > bestRank && !isChrome(block.Region) {
				best, bestRank = i, rank
			}
		}
	}
	return best
}

// isPlain reports whether a landmark is the main one, or none.
func isPlain(region storage.Region) bool { return region == "" || region == storage.RegionMain }

// isChrome reports whether a landmark is one that is never for main content.
func isChrome(region storage.Region) bool {
	return region == storage.RegionNav || region == storage.RegionFooter
}

func (s *Survey) addPositionFeatures() {
	title := s.titleBlock()
	closeness := s.sharedDepths(title)
	s.add(func(row *rows, i int) {
		before, sinceTitle := &s.totals[i], s.totals[i].minus(&s.totals[title])
		row.put(
			share(before.text, s.whole.text), share(before.prose, s.whole.prose), logarithm(s.whole.prose-s.totals[i+1].prose),
			distance(int32(i-title)), distance(sinceTitle.prose), distance(sinceTitle.links), distance(sinceTitle.headings),
			logarithm(before.titles), share(closeness[i], closeness[title]), logarithm(closeness[title]-closeness[i]),
		)
	})
}

// sharedDepths returns for each block the depth of the innermost box that holds both it and another.
func (s *Survey) sharedDepths(other int) []int32 {
	byBox := make([]int32, len(s.nodes))
	for id := 1; id < len(byBox); id++ {
		byBox[id] = byBox[s.Boxes[id].Parent]
		if n := &s.nodes[id]; n.has(other) {
			byBox[id] = n.depth
		}
	}
	depths := make([]int32, len(s.Leads))
	for i, lead := range s.Leads {
		depths[i] = byBox[lead]
	}
	return depths
}

func (s *Survey) addPeerFeatures() {
	type peerSet struct {
		tally
		blocks, copies int32
	}
	sets := make([]peerSet, s.peerSets)
	for i, number := range s.peers {
		set := &sets[number]
		*set = peerSet{set.plus(&s.measures[i].tally), set.blocks + 1, set.copies + min(s.measures[i].copiesBefore, 1)}
	}
	s.add(func(row *rows, i int) {
		set := &sets[s.peers[i]]
		row.put(
			logarithm(set.blocks), logarithm(set.text/set.blocks), share(set.text, s.whole.text), share(set.prose, s.whole.prose),
			share(set.linked, set.text), share(set.copies, set.blocks), share(set.inTitle, set.words),
		)
	})
}

func (s *Survey) addScopeFeatures() {
	const perBox = 16
	boxes := make([][perBox]uint8, len(s.nodes))
	for id := range s.nodes {
		n := &s.nodes[id]
		if n.blocks() == 1 && id > 0 { // It is no block's scope.
			continue
		}
		t := s.tally(n.run)
		boxes[id] = [perBox]uint8{
			logarithm(t.text), logarithm(t.text / n.blocks()), share(t.text, s.whole.text), share(t.prose, s.whole.prose),
			share(t.linked, t.text), share(t.prose, t.text), share(t.images, n.blocks()), flag(t.titles > 0), logarithm(t.prices),
			signed(n.wrapped.least), signed(n.wrapped.most), logarithm(n.likeSiblings), logarithm(n.mostAlike),
			signed(s.measures[n.first].cue.least), share(t.inTitle, t.words), share(t.inDescription, t.words),
		}
	}
	for _, scope := range s.scopes {
		s.add(func(row *rows, i int) {
			n := &s.nodes[scope[i]]
			row.put(boxes[scope[i]][:]...)
			row.put(share(int32(i)-n.first, n.blocks()-1))
		})
	}
}
