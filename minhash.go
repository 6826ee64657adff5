package sitewalk

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

const (
	sketchBins = 192
	maxRows    = 8
	// maxMissRate is how often a pair at the very threshold may agree in no band.
	maxMissRate = 1e-5
	// minThreshold is the lowest for which bands of one row keep to that with room to spare.
	minThreshold = 0.1
)

// sketch is a one-permutation MinHash: each bin keeps two bytes of the lowest hash that is dealt into it.
type sketch [2 * sketchBins]byte

func (s *sketch) fill(ascending []uint32) {
	var filled [sketchBins]bool
	for _, hash := range ascending {
		if bin := hash % sketchBins; !filled[bin] {
			filled[bin] = true
			binary.LittleEndian.PutUint16(s[2*bin:], uint16(mix(uint64(hash))))
		}
	}
	// A short text leaves bins empty, and those would agree between any two. Each
	// borrows from the first filled bin in a random order of its own.
	for bin := range uint64(sketchBins) {
		from := bin
		for try := uint64(1); !filled[from]; try++ {
			from = mix(bin<<32|try) % sketchBins
		}
		copy(s[2*bin:2*bin+2], s[2*from:])
	}
}

// profile is what tells most unlike pages apart without decoding their signatures. It never changes.
type profile struct {
	sketch sketch
	// parity has a bit flipped for each hash, so each differing bit is a hash that only one of two pages has.
	parity []uint64
	size   int
}

// matcher finds the pages that may reach a threshold of similarity: those whose sketches agree in all the rows of
// some band, and whose profiles do not rule it out.
type matcher struct {
	threshold   float64
	bands, rows int
	// unshared is the most of two pages' sizes together that only one of them may have.
	unshared float64
	// parityScale keeps the parity sparse enough to count that many.
	parityScale int
	// minAgreeing bins are over five standard errors below the threshold.
	minAgreeing int
}

// newMatcher takes the longest bands that miss few enough pairs, as those let the fewest others through. For 0.9 there are
// 24 of 8 rows, for 0.7 there are 48 of 4, and for 0.5 there are 96 of 2.
func newMatcher(threshold float64) matcher {
	rows := maxRows
	for rows > 1 && math.Pow(1-math.Pow(threshold, float64(rows)), float64(sketchBins/rows)) > maxMissRate {
		rows--
	}
	unshared := (1 - threshold) / (1 + threshold)
	standardError := math.Sqrt(threshold * (1 - threshold) / sketchBins)
	return matcher{
		threshold: threshold, bands: sketchBins / rows, rows: rows,
		unshared:    unshared,
		parityScale: min(max(int(20*unshared), 1), 4),
		minAgreeing: int(sketchBins * (threshold - float64(5.6*standardError))),
	}
}

func (m *matcher) profile(hashes []uint32) *profile {
	p := &profile{size: len(hashes)}
	p.sketch.fill(hashes)
	p.parity = make([]uint64, 1<<bits.Len(uint(m.parityScale*len(hashes)/32))) // Two to four bits a hash, times the scale.
	for _, hash := range hashes {
		p.parity[int(hash/64)&(len(p.parity)-1)] ^= 1 << (hash % 64)
	}
	return p
}

// span returns where a band lies in a sketch.
func (m *matcher) span(band int) (start, end int) { return 2 * m.rows * band, 2 * m.rows * (band + 1) }

// bucket is the same for the pages that agree in a band.
func (m *matcher) bucket(p *profile, band int) uint64 {
	start, end := m.span(band)
	return xxhash.Sum64(p.sketch[start:end])
}

// unlike reports whether two pages are certainly (for samples, all but certainly) under the threshold.
func (m *matcher) unlike(p, q *profile) bool {
	if p.size == signatureHashes || q.size == signatureHashes {
		// Two samples cover different ranges of hashes, so their parities say nothing.
		return p.sketch.agreeing(&q.sketch) < m.minAgreeing
	}
	if p.size > q.size {
		p, q = q, p
	}
	if float64(p.size)/float64(q.size) < m.threshold {
		return true
	}
	differing := 0
	for i, word := range p.parity {
		for ; i < len(q.parity); i += len(p.parity) { // Fold the longer onto the shorter.
			word ^= q.parity[i]
		}
		differing += bits.OnesCount64(word)
	}
	const rounding = 1e-9 // A pair at the very threshold must pass.
	return float64(differing)-rounding > m.unshared*float64(p.size+q.size)
}

func (s *sketch) agreeing(other *sketch) (bins int) {
	for i := 0; i < len(s); i += 2 {
		if s[i] == other[i] && s[i+1] == other[i+1] {
			bins++
		}
	}
	return bins
}
