package classify

import "encoding/binary"

// lanes is how many blocks fit in a machine word, at a byte each.
const lanes = 8

// Column has a feature's value for each block, padded to a multiple of eight.
type Column []uint8

// Padded returns the length of a column for so many blocks.
func Padded(blocks int) int { return (blocks + lanes - 1) / lanes * lanes }

func (c Column) eight(i int) uint64 { return binary.LittleEndian.Uint64(c[i : i+lanes : i+lanes]) }

// row is the features of one block.
type row = []uint8

// mostFeatures bounds those that are added at once, and is a multiple of eight.
const mostFeatures = 256

// add gives the survey the features that a function appends for each block in turn, always as many.
func (s *Survey) add(features func(r row, block int) row) {
	length := Padded(len(s.Blocks))
	start, count := len(s.Features)*length, 0
	for first := 0; first < length; first += lanes {
		for i := first; i < min(first+lanes, len(s.Blocks)); i++ {
			count = len(features(s.rows[i-first][:0], i))
		}
		s.reserve(start, Padded(count)*length)
		for k := 0; k < count; k += lanes {
			transpose(s.values[start+k*length+first:], length, &s.rows, k)
		}
	}
	for k := range count {
		s.Features = append(s.Features, s.values[start+k*length:][:length])
	}
}

// reserve makes room for more values after those that are used, and for a quarter more, as another round needs.
func (s *Survey) reserve(used, more int) {
	if len(s.values) < used+more {
		s.values = make([]uint8, (used+more)*5/4) // The columns so far keep their own memory.
	}
}

// transpose writes eight features of eight rows, from some index on, to columns that lie a stride apart. It swaps the
// corners of ever larger squares of bytes.
func transpose(columns []uint8, stride int, rows *[lanes][mostFeatures]uint8, k int) {
	const bytes, pairs, halves = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	read := func(i int) uint64 { return Column(rows[i][:]).eight(k) }
	write := func(i int, values uint64) { binary.LittleEndian.PutUint64(columns[i*stride:i*stride+lanes], values) }
	w0, w1 := swap(read(0), read(1), 8, bytes)
	w2, w3 := swap(read(2), read(3), 8, bytes)
	w4, w5 := swap(read(4), read(5), 8, bytes)
	w6, w7 := swap(read(6), read(7), 8, bytes)
	w0, w2 = swap(w0, w2, 16, pairs)
	w1, w3 = swap(w1, w3, 16, pairs)
	w4, w6 = swap(w4, w6, 16, pairs)
	w5, w7 = swap(w5, w7, 16, pairs)
	writeBoth := func(i int, a, b uint64) {
		a, b = swap(a, b, 32, halves)
		write(i, a)
		write(i+4, b)
	}
	writeBoth(0, w0, w4)
	writeBoth(1, w1, w5)
	writeBoth(2, w2, w6)
	writeBoth(3, w3, w7)
}

// swap exchanges the masked bits of b with those of a that lie a shift higher.
func swap(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
	differences := (a>>shift ^ b) & mask
	return a ^ differences<<shift, b ^ differences
}
