package classify

import "math/bits"

// Features use whole numbers only, so that every machine gives the same verdicts.

// logarithm puts a count on a scale with three steps for each doubling.
func logarithm(n int32) uint8 {
	if n <= 3 {
		return uint8(max(n, 0))
	}
	octave := bits.Len32(uint32(n)) - 1
	step := (int64(n) - 1<<octave) * 3 >> octave
	return uint8(min(3*int64(octave)+step-2, Levels-1))
}

// distance is [logarithm] for a number with a sign.
func distance(n int32) uint8 {
	if n < 0 {
		return Levels/2 - min(logarithm(-n)*2/3, Levels/2)
	}
	return Levels/2 + min(logarithm(n)*2/3, Levels/2-1)
}

// share is 0 for none of something, and at least 1 for some.
func share[N int32 | int64](part, whole N) uint8 {
	if part <= 0 || whole <= 0 {
		return 0
	}
	return uint8(min(1+int64(part)*(Levels-2)/int64(whole), Levels-1))
}

// signed puts a cue, or the like, on the scale.
func signed[N int16 | int32](n N) uint8 { return uint8(min(max(n+Levels/2, 0), Levels-1)) }

func flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// rows gathers the features of one block after another into columns.
type rows struct {
	survey *Survey
	// first is the index of the first of the columns, and next that of the one to be written.
	first, next, block int
}

// add gives the survey the features that a function writes for each block, always as many.
func (s *Survey) add(write func(row *rows, block int)) {
	row := rows{survey: s, first: len(s.Features)}
	for row.block = range s.Blocks {
		row.next = row.first
		write(&row, row.block)
	}
}

func (r *rows) put(values ...uint8) {
	s := r.survey
	if r.block == 0 {
		s.addColumns(len(values))
	}
	for k, column := range s.Features[r.next:][:len(values)] {
		column[r.block] = values[k]
	}
	r.next += len(values)
}

func (s *Survey) addColumns(count int) {
	const usualFeatures = 224
	length := Padded(len(s.Blocks))
	for range count {
		if cap(s.values)-len(s.values) < length {
			s.values = make([]uint8, 0, usualFeatures*length)
		}
		s.values = append(s.values, make([]uint8, length)...)
		s.Features = append(s.Features, s.values[len(s.values)-length:])
	}
}
