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
	answers := make([]uint64, len(odds)/lanes)
	for t := range f {
		clear(answers)
		for depth, split := range f[t].Splits {
			split.ask(features[split.Feature], answers, depth)
		}
		f[t].addLeaves(odds, answers)
	}
}

// ask sets one bit in each byte of the answers whose block passes the split.
func (s Split) ask(column Column, answers []uint64, bit int) {
	const everyByte, topBits = 0x0101010101010101, 0x8080808080808080
	carry := uint64(0x80-s.Least) * everyByte // It carries into the top bit of a byte that passes.
	shift := uint(7-bit) % 8
	for i := range answers {
		answers[i] |= (binary.LittleEndian.Uint64(column[i*lanes:i*lanes+lanes]) + carry) & topBits >> shift
	}
}

func (t *Tree) addLeaves(odds []int32, answers []uint64) {
	const last = 1<<Depth - 1
	for i, leaves := range answers {
		sums := (*[lanes]int32)(odds[i*lanes:])
		sums[0] += int32(t.Leaves[leaves&last])
		sums[1] += int32(t.Leaves[leaves>>8&last])
		sums[2] += int32(t.Leaves[leaves>>16&last])
		sums[3] += int32(t.Leaves[leaves>>24&last])
		sums[4] += int32(t.Leaves[leaves>>32&last])
		sums[5] += int32(t.Leaves[leaves>>40&last])
		sums[6] += int32(t.Leaves[leaves>>48&last])
		sums[7] += int32(t.Leaves[leaves>>56&last])
	}
}
