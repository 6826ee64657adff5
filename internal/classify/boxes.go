package classify

import (
	"iter"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html/atom"
)

// node is what a box is like.
type node struct {
	run
	// line is the nearest box that is not inline, which may be itself.
	line BoxID
	// outer is the outermost box with the same blocks, and wider the nearest with more, or the page.
	outer, wider BoxID
	depth        int32
	// place hashes the tags down to it, and look its own tag and first name.
	place, look uint32
	// own is the cue of its tag and names. Path takes in all the boxes around it, and wrapped those with the same blocks.
	own, path, wrapped cue
	// near is a mean of the cues around it in which the nearer count for more.
	near int16
	// likeSiblings counts its parent's children that look like it, and mostAlike the most of its own that look alike.
	likeSiblings, mostAlike int32
	within                  enclosure
	// These are from its names.
	isFootnote, isNotPrinted bool
}

// enclosure is a set of the kinds of element that a box is or lies in.
type enclosure uint8

const (
	inArticle enclosure = 1 << iota
	inInnerArticle
	inForm
	inControl
	inHeaderOrFooter
	inFigure
	inNoscript
)

func (e enclosure) and(tag atom.Atom) enclosure {
	switch tag {
	case atom.Article:
		return e | inArticle | e&inArticle<<1
	case atom.Form:
		return e | inForm
	case atom.Button, atom.Label:
		return e | inControl
	case atom.Header, atom.Footer:
		return e | inHeaderOrFooter
	case atom.Figure:
		return e | inFigure
	case atom.Noscript:
		return e | inNoscript
	}
	return e
}

func (s *Survey) measureBoxes(l *lexicon) {
	s.nodes = cleared(s.nodes, len(s.Boxes))
	findRuns(s.Page, s.nodes)
	s.kinds = s.kindsOfHead(l)
	s.numbers.reset(len(s.Boxes))
	for id := range s.Boxes {
		n, box := &s.nodes[id], &s.Boxes[id]
		names := l.box(box)
		if _, isNew := s.numbers.of(uint64(names.look)); isNew {
			s.kinds.add(&names.kinds)
		}
		n.isFootnote, n.isNotPrinted = names.isFootnote, names.isNotPrinted
		if id > 0 {
			n.own, n.look = names.cue, names.look
			n.inherit(BoxID(id), box, &s.nodes[box.Parent])
		}
	}
	s.countAlike()
}

func findRuns(page *Page, nodes []node) {
	for id := range nodes[1:] {
		nodes[id+1].first = int32(len(page.Leads))
	}
	for i, lead := range page.Leads {
		nodes[lead].run = run{min(nodes[lead].first, int32(i)), int32(i + 1)}
	}
	for id := len(nodes) - 1; id > 0; id-- {
		parent := &nodes[page.Boxes[id].Parent]
		parent.run = run{min(parent.first, nodes[id].first), max(parent.end, nodes[id].end)}
	}
}

// Words yields the box's tag and the words of its names. Those of the body describe the page, and are left out.
func (b *Box) Words() iter.Seq[[]byte] {
	if b.Tag == atom.Body {
		return NameWords("")
	}
	return NameWords(b.Tag.String() + " " + b.Names)
}

func (b *Box) look() uint32 {
	end := 0
	for end < len(b.Names) && b.Names[end] != ' ' && !isDigit(b.Names[end]) {
		end++
	}
	return mix(uint32(b.Tag), uint32(xxhash.Sum64String(b.Names[:end])))
}

func mix(a, b uint32) uint32 {
	hash := (a ^ b) * 0x9e3779b1
	return hash ^ hash>>15
}

func (n *node) inherit(id BoxID, box *Box, parent *node) {
	n.line, n.depth, n.place = parent.line, parent.depth, parent.place
	if !box.Inline {
		n.line, n.depth, n.place = id, parent.depth+1, mix(parent.place, uint32(box.Tag))
	}
	n.outer, n.wider, n.wrapped = id, box.Parent, n.own
	if n.run == parent.run {
		n.outer, n.wider, n.wrapped = parent.outer, parent.wider, n.own.and(parent.wrapped)
	}
	n.path = n.own.and(parent.path)
	n.near = (2*parent.near + n.own.least + n.own.most) / 3
	n.within = parent.within.and(box.Tag)
}

func (s *Survey) countAlike() {
	s.numbers.reset(len(s.nodes))
	s.byBox, s.counts = resized(s.byBox, len(s.nodes)), cleared(s.counts, len(s.nodes))
	for id := 1; id < len(s.nodes); id++ {
		if n := &s.nodes[id]; n.outer == BoxID(id) {
			s.byBox[id], _ = s.numbers.of(uint64(s.Boxes[id].Parent)<<32 | uint64(n.look))
			s.counts[s.byBox[id]]++
		}
	}
	for id := 1; id < len(s.nodes); id++ {
		n, parent := &s.nodes[id], &s.nodes[s.Boxes[id].Parent]
		if n.outer != BoxID(id) {
			n.likeSiblings = parent.likeSiblings
			continue
		}
		n.likeSiblings = s.counts[s.byBox[id]]
		parent.mostAlike = max(parent.mostAlike, n.likeSiblings)
	}
}
