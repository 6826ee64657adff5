package sitewalk

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Signature stands for a text when looking for near-duplicates. It is fit to store.
//
// Its first byte is its version, 1. The rest are the 4,096 lowest distinct 24-bit
// hashes of the text's word pairs, ascending, each as a varint of its distance from
// the one before. So it holds every pair of all but long texts, and a fair sample of
// those.
type Signature []byte

const (
	signatureVersion = 1
	signatureHashes  = 4096
	hashBits         = 24
)

var hashBuffers = sync.Pool{New: func() any { return new([2][]uint32) }}

// Sign returns the signature of a text, or nil if it has no words. Case and
// punctuation do not count. Text written without spaces is split into characters.
func Sign(text string) Signature { return signWords(textutil.Hashes(text)) }

func signWords(words iter.Seq[uint64]) Signature {
	buffers := hashBuffers.Get().(*[2][]uint32)
	defer hashBuffers.Put(buffers)
	hashes, count, previous := buffers[0][:0], 0, uint64(0)
	for word := range words {
		count++
		if count > 1 {
			hashes = append(hashes, uint32(mix(mix(previous)+word)>>(64-hashBits)))
		}
		previous = word
	}
	if count == 0 {
		return nil
	}
	if count == 1 {
		hashes = append(hashes, uint32(mix(previous)>>(64-hashBits)))
	}
	buffers[0], buffers[1] = hashes, slices.Grow(buffers[1][:0], len(hashes))[:len(hashes)]
	hashes = slices.Compact(radixSort(buffers[0], buffers[1]))
	hashes = hashes[:min(len(hashes), signatureHashes)]

	signature := append(make(Signature, 0, 1+3*len(hashes)), signatureVersion)
	last := uint32(0)
	for _, hash := range hashes {
		signature = binary.AppendUvarint(signature, uint64(hash-last))
		last = hash
	}
	return signature
}

// mix is the finaliser of SplitMix64: each bit of its input affects all of its output.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// radixSort returns whichever of two equally long slices holds the result. A comparison sort would dominate Sign.
func radixSort(hashes, spare []uint32) []uint32 {
	var counts [hashBits / 8][256]uint32
	for _, hash := range hashes {
		counts[0][byte(hash)]++
		counts[1][byte(hash>>8)]++
		counts[2][byte(hash>>16)]++
	}
	for place := range counts {
		starts, total := &counts[place], uint32(0)
		for digit, count := range starts {
			starts[digit] = total
			total += count
		}
		for _, hash := range hashes {
			digit := byte(hash >> (8 * place))
			spare[starts[digit]] = hash
			starts[digit]++
		}
		hashes, spare = spare, hashes
	}
	return hashes
}

// hashes decodes the signature into a buffer. One of another version has none.
func (s Signature) hashes(buffer []uint32) []uint32 {
	buffer = buffer[:0]
	if len(s) == 0 || s[0] != signatureVersion {
		return buffer
	}
	last := uint32(0)
	for rest := s[1:]; len(rest) > 0; {
		step, size := binary.Uvarint(rest)
		if size <= 0 {
			return buffer[:0]
		}
		last += uint32(step)
		buffer = append(buffer, last)
		rest = rest[size:]
	}
	return buffer
}

// checkedHashes is hashes for a signature that may be no work of Sign's. An empty one has none, and is no mistake.
func (s Signature) checkedHashes() ([]uint32, error) {
	if len(s) == 0 {
		return nil, nil
	}
	if s[0] != signatureVersion {
		return nil, fmt.Errorf("%w signature: its version is %d, and Sign makes version %d", ErrInvalid, s[0], signatureVersion)
	}
	hashes := s.hashes(nil)
	isWhole := len(hashes) > 0 && len(hashes) <= signatureHashes && hashes[len(hashes)-1] < 1<<hashBits
	for i := 1; isWhole && i < len(hashes); i++ {
		isWhole = hashes[i-1] < hashes[i]
	}
	if !isWhole {
		return nil, fmt.Errorf("%w signature: it is damaged, or was not made by Sign", ErrInvalid)
	}
	return hashes, nil
}

// Similarity returns the Jaccard similarity of two texts' sets of word pairs, from 0
// to 1. For texts of more than 4,096 distinct pairs it is an estimate, whose standard
// error near 0.9 is under 0.005.
func (s Signature) Similarity(other Signature) float64 {
	return jaccard(s.hashes(nil), other.hashes(nil))
}

func jaccard(a, b []uint32) float64 {
	if len(a) == 0 || len(b) == 0 {
		return 0
	}
	// A full signature says nothing of the hashes past its last.
	bound := uint32(1 << hashBits)
	for _, hashes := range [...][]uint32{a, b} {
		if len(hashes) == signatureHashes {
			bound = min(bound, hashes[len(hashes)-1]+1)
		}
	}
	inA, _ := slices.BinarySearch(a, bound)
	inB, _ := slices.BinarySearch(b, bound)
	shared := 0
	for i, j := 0, 0; i < inA && j < inB; {
		switch {
		case a[i] == b[j]:
			shared++
			i++
			j++
		case a[i] < b[j]:
			i++
		default:
			j++
		}
	}
	return float64(shared) / float64(max(inA+inB-shared, 1))
}
