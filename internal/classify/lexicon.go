package classify

import (
	"hash/maphash"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html/atom"
)

// lexicon looks up words and names in a model, and remembers the latest of them: each takes the one slot that its hash
// gives it. What it returns never depends on what it was asked before. It is for one goroutine at a time.
type lexicon struct {
	model     *Model
	textWords [1 << textWordBits]textWord
	nameWords [1 << nameWordBits]nameWord
	names     [1 << namesBits]boxNames
}

const textWordBits, nameWordBits, namesBits = 12, 11, 10

// seed keeps a page from choosing which of its strings share a hash.
var seed = maphash.MakeSeed()

// textWord is what a word says in a block's text.
type textWord struct {
	word      word
	cue       int8
	isKnown   bool
	topicSlot uint16
}

func (l *lexicon) textWord(w word) *textWord {
	known := &l.textWords[w.hash()>>(64-textWordBits)]
	if known.word != w {
		l.learnTextWord(known, w)
	}
	return known
}

func (l *lexicon) learnTextWord(known *textWord, w word) {
	letters := w.spell(new(spelling))
	known.word, known.topicSlot = w, uint16(xxhash.Sum64(letters)%topicSlots)
	known.cue, known.isKnown = l.model.Words[string(letters)]
}

// nameWord is what a word says in a box's names.
type nameWord struct {
	word  word
	cue   cue
	kinds [KindCount]int8
}

// readNames adds some names to a cue, and returns the kind of page that they point to.
func (l *lexicon) readNames(names string, c cue) (_ cue, kinds kindCues) {
	for w := range words(names, len(names), true) {
		known := &l.nameWords[w.hash()>>(64-nameWordBits)]
		if known.word != w {
			letters := w.spell(new(spelling))
			*known = nameWord{w, l.model.Names.compoundCue(letters), l.model.Kinds[string(letters)]}
		}
		c = c.and(known.cue)
		kinds.words++
		for k, cue := range &known.kinds {
			kinds.sums[k] += int32(cue)
		}
	}
	return c, kinds
}

// boxNames is what a box's tag and names say.
type boxNames struct {
	hash                     uint64
	cue                      cue
	look                     uint32
	kinds                    kindCues
	isFootnote, isNotPrinted bool
}

// box returns a value that is good until the next call.
func (l *lexicon) box(box *Box) *boxNames {
	hash := (uint64(box.Tag) + 1) * goldenRatio
	if box.Names != "" {
		hash ^= maphash.String(seed, box.Names)
	}
	known := &l.names[hash>>(64-namesBits)]
	if known.hash == hash {
		return known
	}
	*known = boxNames{
		hash: hash, look: box.look(), isNotPrinted: strings.Contains(box.Names, "noprint"),
		isFootnote: strings.Contains(box.Names, "footnote") || strings.Contains(box.Names, "endnote"),
	}
	tag, _ := l.readNames(box.Tag.String(), cue{})
	known.cue, known.kinds = l.readNames(box.Names, tag)
	if box.Tag == atom.Body { // as in [Box.Words]
		known.cue = cue{}
	}
	return known
}
