package classify

import (
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The model knows a feature by its place in this order, so any change here needs it trained again.
func (s *Survey) addFeatures() {
	s.featureCount = 0
	s.describePeers()
	closeness, page := s.sharedDepths(s.title), s.pageFeatures()
	// Neighbors mostly have the same section and scopes, whose features are worked out when those change.
	var section [6]uint8
	var scopes [scopeCount]scopeFeatures
	s.add(func(r row, i int) row {
		r = s.textFeatures(r, i)
		r = s.markupFeatures(r, i)
		r = s.neighborFeatures(r, i)
		first := s.sections[i].first
		if i == int(first) {
			section = s.sectionFeatures(s.sections[i])
		}
		r = append(r, section[0], section[1], logarithm(int32(i)-first), section[2], section[3], section[4], section[5])
		r = s.positionFeatures(r, i, closeness)
		r = append(r, s.peerSets[s.peers[i]].features[:]...)
		for k := range scopes {
			n := &s.nodes[s.scopes[k][i]]
			if i == 0 || s.scopes[k][i] != s.scopes[k][i-1] {
				s.describeScope(&scopes[k], n)
			}
			r = append(r, scopes[k][:]...)
			r = append(r, share(int32(i)-n.first, n.blocks()-1))
		}
		return append(r, page...)
	})
}

func (s *Survey) textFeatures(r row, i int) row {
	m, w := &s.measures[i], s.wording(i)
	return append(r,
		logarithm(m.text), share(m.linked, m.text), logarithm(m.links), share(m.local, m.text),
		share(m.strong, m.text), share(m.emphasized, m.text), share(m.code, m.text),
		w.digits, w.capitals, w.spaces, w.commas,
		flag(w.endsSentence), flag(w.isPrice), flag(m.images > 0), logarithm(m.copiesBefore), logarithm(w.copies),
		signed(w.cue.least), signed(w.cue.most), signed(w.cue.mean()), flag(w.isTitle),
		share(m.inTitle, m.words), logarithm(m.inDescription), share(m.inDescription, m.words),
	)
}

func (s *Survey) markupFeatures(r row, i int) row {
	block, lead := &s.Blocks[i], s.lead(i)
	tag := s.Boxes[lead.line].Tag
	return append(r,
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

func (s *Survey) neighborFeatures(r row, i int) row {
	const near = 5
	start, end, last := &s.totals[i], &s.totals[i+1], len(s.Blocks)
	before, after := difference{&s.totals[max(i-1, 0)], start}, difference{end, &s.totals[min(i+2, last)]}
	earlier, later := difference{&s.totals[max(i-near, 0)], start}, difference{end, &s.totals[min(i+1+near, last)]}
	return append(r,
		logarithm(before.text()), share(before.linked(), before.text()), flag(before.headings() > 0),
		logarithm(after.text()), share(after.linked(), after.text()),
		logarithm(earlier.prose()), share(earlier.linked(), earlier.text()), logarithm(later.prose()), share(later.linked(), later.text()),
	)
}

func (s *Survey) sectionFeatures(section run) [6]uint8 {
	t, heading := s.tally(section), s.wording(int(section.first)).cue
	return [...]uint8{
		logarithm(t.prose()), share(t.linked(), t.text()),
		s.Blocks[section.first].Level, signed(heading.least), signed(heading.mean()), share(t.inTitle(), t.words()),
	}
}

func (s *Survey) titleBlock() int {
	best, bestRank := 0, 0
	for i := range s.Blocks {
		if block := &s.Blocks[i]; block.Kind == layout.Heading && block.Text.End > block.Text.Start {
			rank := 3*int(flag(block.Level == 1)) + 2*int(flag(s.wording(i).isTitle)) + int(flag(block.Region == storage.RegionMain))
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

// positionFeatures takes the depth that each block shares with the title.
func (s *Survey) positionFeatures(r row, i int, closeness []int32) row {
	before := &s.totals[i]
	sinceTitle := difference{&s.totals[s.title], before}
	return append(r,
		share(before.text, s.whole.text), share(before.prose, s.whole.prose), logarithm(s.whole.prose-s.totals[i+1].prose),
		distance(int32(i-s.title)), distance(sinceTitle.prose()), distance(sinceTitle.links()), distance(sinceTitle.headings()),
		logarithm(before.titles), share(closeness[i], closeness[s.title]), logarithm(closeness[s.title]-closeness[i]),
	)
}

// sharedDepths returns for each block the depth of the innermost box that holds both it and another. It is good until the next call.
func (s *Survey) sharedDepths(other int) []int32 {
	s.byBox, s.byBlock = cleared(s.byBox, len(s.nodes)), resized(s.byBlock, len(s.Leads))
	for id := 1; id < len(s.byBox); id++ {
		s.byBox[id] = s.byBox[s.Boxes[id].Parent]
		if n := &s.nodes[id]; n.has(other) {
			s.byBox[id] = n.depth
		}
	}
	for i, lead := range s.Leads {
		s.byBlock[i] = s.byBox[lead]
	}
	return s.byBlock
}

func (s *Survey) describePeers() {
	for k := range s.peerSets {
		set := &s.peerSets[k]
		set.features = [...]uint8{
			logarithm(set.blocks), logarithm(set.text / set.blocks), share(set.text, s.whole.text), share(set.prose, s.whole.prose),
			share(set.linked, set.text), share(set.copies, set.blocks), share(set.inTitle, set.words),
		}
	}
}

type scopeFeatures [16]uint8

func (s *Survey) describeScope(features *scopeFeatures, n *node) {
	t := s.tally(n.run)
	*features = scopeFeatures{
		logarithm(t.text()), logarithm(t.text() / n.blocks()), share(t.text(), s.whole.text), share(t.prose(), s.whole.prose),
		share(t.linked(), t.text()), share(t.prose(), t.text()), share(t.images(), n.blocks()), flag(t.titles() > 0), logarithm(t.prices()),
		signed(n.wrapped.least), signed(n.wrapped.most), logarithm(n.likeSiblings), logarithm(n.mostAlike),
		signed(s.wording(int(n.first)).cue.least), share(t.inTitle(), t.words()), share(t.inDescription(), t.words()),
	}
}
