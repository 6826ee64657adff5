package classify

import "math/bits"

// Features use whole numbers only, so that every machine gives the same verdicts.

// logarithm puts a count on a scale with three steps for each doubling.
func logarithm(n int32) uint8 {
	if uint32(n) < uint32(len(logarithms)) {
		return logarithms[n]
	}
	return computeLogarithm(n)
}

var logarithms = func() (table [1 << 12]uint8) {
	for n := range table {
		table[n] = computeLogarithm(int32(n))
	}
	return table
}()

func computeLogarithm(n int32) uint8 {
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
func share[N int | int32 | int64](part, whole N) uint8 {
	if part <= 0 || whole <= 0 {
		return 0
	}
	return uint8(min(1+uint64(part)*(Levels-2)/uint64(whole), Levels-1))
}

// signed puts a cue, or the like, on the scale.
func signed[N int16 | int32](n N) uint8 { return uint8(min(max(n+Levels/2, 0), Levels-1)) }

func flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}
