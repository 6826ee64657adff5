package classify

import (
	"encoding/binary"
	"slices"
)

// compiled is a [Forest] laid out for speed.
type compiled struct {
	groves []grove
	// features are those that it asks about.
	features []int
}

// grove is a few trees whose leaves are added in one pass over the blocks.
type grove struct {
	questions [groveTrees][Depth]question
	// leaves has those of one tree after another, and then room for any byte to be an index without a check.
	leaves [(groveTrees-1)*leafCount + 256]int32
}

const groveTrees = 4

// question is a [Split] for eight blocks at once. Its addend carries into a free bit of each byte that passes: the
// lower at an even depth, and the higher at an odd one.
type question struct {
	strip  int
	addend uint64
}

const lowerBits, higherBits = 0x40 * everyByte, 0x80 * everyByte

// compile fills up the last grove with trees that add nothing.
func (f Forest) compile() *compiled {
	c := &compiled{groves: make([]grove, (len(f)+groveTrees-1)/groveTrees)}
	for t := range f {
		g, k := &c.groves[t/groveTrees], t%groveTrees
		for depth, split := range f[t].Splits {
			if !slices.Contains(c.features, split.Feature) {
				c.features = append(c.features, split.Feature)
			}
			g.questions[k][depth] = question{slices.Index(c.features, split.Feature), lowerBits<<(depth%2) - uint64(split.Least)*everyByte}
		}
		for i, leaf := range f[t].Leaves {
			g.leaves[k*leafCount+i] = int32(leaf)
		}
	}
	return c
}

// A batch of blocks goes through all the trees together, so that its features stay in the processor's cache.
const batchBlocks = 192

// strip has a feature's value for each block of a batch, and answers has a leaf's index.
type (
	strip   [batchBlocks / lanes]uint64
	answers [batchBlocks]uint8
)

// add is [Forest.Add], in some memory that can be used again.
func (c *compiled) add(odds []int32, features []Column, memory *[]strip) {
	*memory = resized(*memory, len(c.features))
	strips := *memory
	var leaves [groveTrees]answers
	for first := 0; first < len(odds); first += batchBlocks {
		end := min(first+batchBlocks, len(odds))
		for k, feature := range c.features {
			strips[k].fill(features[feature][first:end])
		}
		for g := range c.groves {
			for k := range leaves {
				leaves[k].ask(&c.groves[g].questions[k], strips, (end-first)/lanes)
			}
			c.groves[g].addLeaves(odds[first:end], &leaves)
		}
	}
}

func (s *strip) fill(values Column) {
	for i := range len(values) / lanes {
		s[i] = values.eight(i * lanes)
	}
}

// ask puts a tree's questions to so many eights of blocks.
func (a *answers) ask(q *[Depth]question, strips []strip, eights int) {
	f0, f1, f2 := &strips[q[0].strip], &strips[q[1].strip], &strips[q[2].strip]
	f3, f4, f5 := &strips[q[3].strip], &strips[q[4].strip], &strips[q[5].strip]
	for i := range f0[:eights] {
		bits := (f0[i]+q[0].addend)&lowerBits | (f1[i]+q[1].addend)&higherBits
		bits = bits>>2 | (f2[i]+q[2].addend)&lowerBits | (f3[i]+q[3].addend)&higherBits
		bits = bits>>2 | (f4[i]+q[4].addend)&lowerBits | (f5[i]+q[5].addend)&higherBits
		binary.LittleEndian.PutUint64(a[i*lanes:i*lanes+lanes], bits>>2)
	}
}

// addLeaves would have to keep its counter in memory if it were inlined.
//
//go:noinline
func (g *grove) addLeaves(odds []int32, a *[groveTrees]answers) {
	leaves := &g.leaves
	for i := range a[0][:len(odds)] {
		odds[i] += leaves[a[0][i]] + leaves[leafCount+int(a[1][i])] + leaves[2*leafCount+int(a[2][i])] + leaves[3*leafCount+int(a[3][i])]
	}
}
