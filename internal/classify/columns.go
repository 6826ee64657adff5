package classify

import "encoding/binary"

// lanes is how many blocks fit in a machine word, at a byte each.
const lanes = 8

// Column has a feature's value for each block, padded to a multiple of eight.
type Column []uint8

// Padded returns the length of a column for so many blocks.
func Padded(blocks int) int { return (blocks + lanes - 1) / lanes * lanes }

// row is the features of one block.
type row = []uint8

// batch has the features of some blocks. They go through all the trees together, and so stay in the processor's cache.
type batch [mostFeatures]strip

// strip is a [Column] for a batch, with the first of each eight blocks in the lowest byte.
type strip [batchBlocks / lanes]uint64

const (
	// mostFeatures is for all rounds together. Any byte is then a feature's index without a check.
	mostFeatures = 256
	batchBlocks  = 192
)

func (s *strip) fill(values Column) {
	for i := range len(values) / lanes {
		s[i] = binary.LittleEndian.Uint64(values[i*lanes:])
	}
}

// add gives the survey the features that a function appends for each block in turn, always as many.
func (s *Survey) add(features func(r row, block int) row) {
	s.batches = resized(s.batches, (len(s.Blocks)+batchBlocks-1)/batchBlocks)
	count := 0
	for first := 0; first < len(s.Blocks); first += lanes {
		for i := first; i < min(first+lanes, len(s.Blocks)); i++ {
			count = len(features(s.rows[i-first][:0], i))
		}
		strips := s.batches[first/batchBlocks][s.featureCount:]
		for k := 0; k < count; k += lanes {
			transpose((*[lanes]strip)(strips[k:]), first%batchBlocks/lanes, &s.rows, k)
		}
	}
	s.featureCount += count
}

// keepColumns adds the features that are only in the batches to Features, and lets go of the memory for working.
func (s *Survey) keepColumns() {
	length := Padded(len(s.Blocks))
	for k := len(s.Features); k < s.featureCount; k++ {
		column := make(Column, 0, length)
		for i := 0; i < length; i += lanes {
			column = binary.LittleEndian.AppendUint64(column, s.batches[i/batchBlocks][k][i%batchBlocks/lanes])
		}
		s.Features = append(s.Features, column)
	}
	s.scratch = scratch{}
}

// transpose writes eight features of eight rows, from the kth on, to a place in their strips. It swaps the corners of
// ever larger squares of bytes.
func transpose(strips *[lanes]strip, at int, rows *[lanes][mostFeatures]uint8, k int) {
	const bytes, pairs, halves = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	read := func(i int) uint64 { return binary.LittleEndian.Uint64(rows[i][k : k+lanes]) }
	w0, w1 := swap(read(0), read(1), 8, bytes)
	w2, w3 := swap(read(2), read(3), 8, bytes)
	w4, w5 := swap(read(4), read(5), 8, bytes)
	w6, w7 := swap(read(6), read(7), 8, bytes)
	w0, w2 = swap(w0, w2, 16, pairs)
	w1, w3 = swap(w1, w3, 16, pairs)
	w4, w6 = swap(w4, w6, 16, pairs)
	w5, w7 = swap(w5, w7, 16, pairs)
	strips[0][at], strips[4][at] = swap(w0, w4, 32, halves)
	strips[1][at], strips[5][at] = swap(w1, w5, 32, halves)
	strips[2][at], strips[6][at] = swap(w2, w6, 32, halves)
	strips[3][at], strips[7][at] = swap(w3, w7, 32, halves)
}

// swap exchanges the masked bits of b with those of a that lie a shift higher.
func swap(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
	differences := (a>>shift ^ b) & mask
	return a ^ differences<<shift, b ^ differences
}
