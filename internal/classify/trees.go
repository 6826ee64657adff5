package classify

import "encoding/binary"

// Forest is boosted decision trees whose leaves add up to the log-odds of main content, in units of 1/[Unit].
type Forest []Tree

// Unit is a log-odds of 1.
const Unit = 256

// Depth is how many questions a tree asks.
const Depth = 6

// Tree asks the same questions of every block, so it can ask eight blocks at once.
type Tree struct {
	Splits [Depth]Split `json:"splits"`
	// Leaves are indexed by the answers, of which the first is the lowest bit.
	Leaves [1 << Depth]int16 `json:"leaves"`
}

// Split asks whether a feature is at least some value.
type Split struct {
	Feature int   `json:"feature"`
	Least   uint8 `json:"least"`
}

// Levels is how many values a feature has. They leave the top bit of a byte free.
const Levels = 64

// lanes is how many blocks fit in a word, at a byte each.
const lanes = 8

// Column has a feature's value for each block, padded to a multiple of eight.
type Column []uint8

// Padded returns the length of a column for so many blocks.
func Padded(blocks int) int { return (blocks + lanes - 1) / lanes * lanes }

// Add adds the trees' leaves to the odds of each block, which are padded like the columns.
func (f Forest) Add(odds []int32, features []Column) {
	const everyByte, topBits = 0x0101010101010101, 0x8080808080808080
	for t := range f {
		tree := &f[t]
		var columns [Depth]Column
		var carries [Depth]uint64 // Each carries into the top bit of a byte that passes its split.
		for d, split := range tree.Splits {
			columns[d] = features[split.Feature]
			carries[d] = uint64(0x80-split.Least) * everyByte
		}
		for at := 0; at < len(odds); at += lanes {
			answer := func(d int) uint64 {
				return (binary.LittleEndian.Uint64(columns[d][at:]) + carries[d]) & topBits >> (7 - d)
			}
			leaves := answer(0) | answer(1) | answer(2) | answer(3) | answer(4) | answer(5)
			leaf := func(lane int) int32 { return int32(tree.Leaves[leaves>>(8*lane)%(1<<Depth)]) }
			sums := (*[lanes]int32)(odds[at:])
			sums[0] += leaf(0)
			sums[1] += leaf(1)
			sums[2] += leaf(2)
			sums[3] += leaf(3)
			sums[4] += leaf(4)
			sums[5] += leaf(5)
			sums[6] += leaf(6)
			sums[7] += leaf(7)
		}
	}
}
