package dictionary

import (
	"encoding/binary"
	"math/bits"
)

const (
	// gramBytes is the length of the strings that are counted.
	gramBytes = 8
	// minPages is how many samples must have a string, so that a dictionary keeps nothing of one page's own.
	minPages = 3
	// A run of repeated strings is taken if at least minFresh of them, and one in freshShare, are in no run taken before.
	minFresh   = 2
	freshShare = 32
	// maxBytes is about what the encoder's table can index.
	maxBytes = 128 << 10
	// The counts take from 256 KiB to 8 MiB.
	minTableBits = 16
	maxTableBits = 21
)

// gramCount is how many samples have a string. check tells apart the strings that fall into one slot.
type gramCount struct {
	check       uint16
	pages, last uint8
}

// train returns the runs of bytes that repeat across up to 255 samples.
func train(samples [][]byte) (dictionary []byte) {
	total := 0
	for _, sample := range samples {
		total += len(sample)
	}
	tableBits := min(max(bits.Len(uint(total)), minTableBits), maxTableBits)
	counts := make([]gramCount, 1<<tableBits)
	for i, sample := range samples {
		number, start, fresh := uint8(i+1), 0, 0
		take := func(end int) {
			if fresh >= minFresh && fresh*freshShare >= end-start {
				run := sample[start : end+gramBytes-1]
				dictionary = append(dictionary, run[:min(len(run), maxBytes-len(dictionary))]...)
			}
			start, fresh = end+1, 0
		}
		grams := len(sample) - gramBytes + 1
		for at := range grams {
			hash := hashGram(sample[at:])
			count, check := &counts[hash>>(64-tableBits)], uint16(hash>>27)
			if count.check != check {
				if count.pages >= minPages { // The slot stays with the string that has earned it.
					take(at)
					continue
				}
				*count = gramCount{check: check}
			}
			if count.last != number {
				count.last = number
				count.pages++
				if count.pages == minPages {
					fresh++
				}
			}
			if count.pages < minPages {
				take(at)
			}
		}
		take(grams)
	}
	return dictionary
}

func hashGram(gram []byte) uint64 {
	const prime = 0x9E3779B185EBCA87
	return binary.LittleEndian.Uint64(gram) * prime
}
