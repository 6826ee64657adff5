// Package textindex is an index of a site's text, passage by passage, and the ranking that reads it.
//
// All that is indexed forms one long text, in which each word has a position. The index lists the positions of each word,
// and says which run of positions is which page's title, which passage's heading, and so on. So phrases, nearness and fields
// all come from the same lists, and ranking reads no page.
package textindex

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"iter"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
)

// ErrDamaged means that a part of an index cannot be read.
var ErrDamaged = errors.New("the search index is damaged")

// field is what a run of words is to its owner.
type field uint8

const (
	// These belong to a passage.
	fieldBody field = iota
	fieldHeading
	fieldContext // the headings above its own
	fieldPassageLink
	// These belong to a page.
	fieldTitle
	fieldPageLink
	// fieldAside is text outside the main content. It is indexed once, and belongs to a list of pages.
	fieldAside
	fieldCount
)

// outline is the first part of an index. Its lists are columns, which compress better than rows.
type outline struct {
	Languages []stemming.Language
	// FirstTerms has the first term of each of the other parts, which are shards.
	FirstTerms []string

	// These are by page.
	PassageCounts []int32
	Checksums     []uint32
	// These are by passage. Borrowed is [Passage.Borrowed] in 255ths, and Repeats how far back its [Index.Original] lies.
	Borrowed []uint8
	Repeats  []int32
	// AsidePages has a [rising] list of pages for each aside.
	AsidePages [][]byte

	// These are by run, in order of position. One position is left out after each, so that no phrase spans two.
	// An owner is given as the step from the last one of the same field.
	Lengths    []int32
	Fields     []field
	OwnerSteps []int32
}

// shard is some neighbouring terms. A term is a stem and its language.
type shard struct {
	// These are by word, in order of term. A word that is listed under another term than its own, as "müller" is under
	// that of "mueller", has its own term in place of the word and no positions.
	Terms, Words []string
	Sizes        []int32
	// Positions has the [rising] list of each word in turn.
	Positions []byte
}

func termOf(language stemming.Language, word string) string {
	return language.Stem(word) + " " + string(language)
}

// rising is a list of numbers in rising order, as the varint of each step.
type rising struct {
	steps []byte
	last  int
}

func (r *rising) add(n int) {
	r.steps = binary.AppendUvarint(r.steps, uint64(n-r.last))
	r.last = n
}

func numbersOf(steps []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for n, rest := 0, steps; len(rest) > 0; {
			step, size := binary.Uvarint(rest)
			n += int(step)
			if size <= 0 || !yield(n) {
				return
			}
			rest = rest[size:]
		}
	}
}

func pack[T outline | shard](part *T) []byte {
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(part) // It takes any value of these types, and a buffer takes any write.
	return codec.Data(encoded.Bytes())
}

func unpack[T outline | shard](data []byte) (*T, error) {
	part := new(T)
	encoded, err := codec.Content(data)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(part)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return part, nil
}
