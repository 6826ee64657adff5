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

func measureBoxes(page *Page, names Vocabulary, nodes []node) {
	findRuns(page, nodes)
	type reading struct {
		cue  cue
		look uint32
	}
	known := make(map[uint64]reading, len(nodes)/8)
	for id := 1; id < len(nodes); id++ {
		box := &page.Boxes[id]
		key := xxhash.Sum64String(box.Names) + uint64(box.Tag)
		read, ok := known[key]
		if !ok {
			read = reading{names.readNames(box.Words()), box.look()}
			known[key] = read
		}
		nodes[id].own, nodes[id].look = read.cue, read.look
		nodes[id].inherit(BoxID(id), box, &nodes[box.Parent])
	}
	countAlike(page, nodes)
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

func countAlike(page *Page, nodes []node) {
	counts := make(map[uint64]int32, len(nodes)/2)
	key := func(id int) uint64 { return uint64(page.Boxes[id].Parent)<<32 | uint64(nodes[id].look) }
	for id := 1; id < len(nodes); id++ {
		if nodes[id].outer == BoxID(id) {
			counts[key(id)]++
		}
	}
	for id := 1; id < len(nodes); id++ {
		n, parent := &nodes[id], &nodes[page.Boxes[id].Parent]
		if n.outer != BoxID(id) {
			n.likeSiblings = parent.likeSiblings
			continue
		}
		n.likeSiblings = counts[key(id)]
		parent.mostAlike = max(parent.mostAlike, n.likeSiblings)
	}
}
