package sitewalk

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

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
	for shift := 0; shift < hashBits; shift += 8 {
		var starts [257]int
		for _, hash := range hashes {
			starts[int(byte(hash>>shift))+1]++
		}
		for digit := range 256 {
			starts[digit+1] += starts[digit]
		}
		for _, hash := range hashes {
			digit := byte(hash >> shift)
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

// SignedPage is a page as [NearDuplicates] needs to know it.
type SignedPage struct {
	URL       string
	Signature Signature
}

const (
	nearDuplicate = 0.9

	// Two pages are candidates if all the rows of any band of their MinHash sketches
	// agree. A pair at 0.9 fails that about once in 700,000 times.
	bands, rows = 24, 8
	sketchBins  = bands * rows
	// A page is compared with this many others in a band, so that time stays linear even
	// when a template makes most of a site alike. Until it is in a group it may also use
	// its share of spareComparisons, which on a smaller site covers any bucket.
	neighbours       = 32
	spareComparisons = 2_000_000
)

// NearDuplicates returns the groups of pages that are connected by a similarity of
// 0.9 or more. Each group is sorted, and the groups are in order of their first URL,
// whatever the order of the input. A page without a signature is in none.
func NearDuplicates(pages []SignedPage) [][]string {
	g := grouping{pages: make([]groupedPage, 0, len(pages)), firstWith: map[uint64]int32{}}
	for _, page := range slices.SortedFunc(slices.Values(pages), func(a, b SignedPage) int { return strings.Compare(a.URL, b.URL) }) {
		g.add(page, func() []byte { return page.Signature })
	}
	return g.groups()
}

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

// profile is what tells most unlike pages apart without decoding their signatures.
type profile struct {
	sketch sketch
	// parity has a bit flipped for each hash, so each differing bit is a hash that only one of two pages has.
	parity  []uint64
	size    int
	grouped bool
}

func newProfile(hashes []uint32) *profile {
	p := &profile{size: len(hashes)}
	p.sketch.fill(hashes)
	p.parity = make([]uint64, 1<<bits.Len(uint(len(hashes)/32))) // Two to four bits a hash.
	for _, hash := range hashes {
		p.parity[int(hash/64)&(len(p.parity)-1)] ^= 1 << (hash % 64)
	}
	return p
}

// unlike reports whether two pages are certainly (for samples, all but certainly) less than 0.9 alike.
func (p *profile) unlike(q *profile) bool {
	if p.size == signatureHashes || q.size == signatureHashes {
		// Two samples cover different ranges of hashes, so their parities say nothing. 0.78
		// of the bins is over five standard errors below 0.9.
		agreeing := 0
		for i := 0; i < len(p.sketch); i += 2 {
			if p.sketch[i] == q.sketch[i] && p.sketch[i+1] == q.sketch[i+1] {
				agreeing++
			}
		}
		return agreeing < sketchBins*78/100
	}
	if p.size > q.size {
		p, q = q, p
	}
	if 10*p.size < 9*q.size {
		return true
	}
	differing := 0
	for i, word := range p.parity {
		for ; i < len(q.parity); i += len(p.parity) { // Fold the longer onto the shorter.
			word ^= q.parity[i]
		}
		differing += bits.OnesCount64(word)
	}
	return 19*differing > p.size+q.size // At 0.9, a nineteenth of the two sizes is not shared.
}

// grouping is a union-find over pages, in which a group's root is its first page.
type grouping struct {
	pages      []groupedPage
	parents    []int32
	candidates []candidate
	firstWith  map[uint64]int32 // by hash of signature
	a, b       []uint32         // buffers
}

type groupedPage struct {
	url string
	// signature is asked only of a page that may be a near-duplicate, so a crawl need not hold the others'.
	signature func() []byte
	*profile
}

type candidate struct {
	bucket uint64
	page   int32
}

// add takes pages in order of URL, each with a way to get its signature again.
func (g *grouping) add(page SignedPage, signature func() []byte) {
	i := int32(len(g.pages))
	g.pages = append(g.pages, groupedPage{url: page.URL, signature: signature})
	g.parents = append(g.parents, i)
	g.a = page.Signature.hashes(g.a)
	if len(g.a) == 0 {
		return
	}
	sum := xxhash.Sum64(page.Signature)
	if first, ok := g.firstWith[sum]; ok && bytes.Equal(g.pages[first].signature(), page.Signature) {
		g.parents[i] = first
		return
	}
	g.firstWith[sum] = i
	g.pages[i].profile = newProfile(g.a)
	g.candidates = append(g.candidates, candidate{page: i})
}

func (g *grouping) groups() (groups [][]string) {
	for band := range bands {
		g.joinBand(band)
	}
	members := map[int32][]string{}
	for i, page := range g.pages {
		if root := g.root(int32(i)); int(root) != i {
			members[root] = append(members[root], page.url)
		}
	}
	for i, page := range g.pages {
		if others := members[int32(i)]; others != nil {
			groups = append(groups, append([]string{page.url}, others...))
		}
	}
	return groups
}

func (g *grouping) root(page int32) int32 {
	for g.parents[page] != page {
		g.parents[page] = g.parents[g.parents[page]]
		page = g.parents[page]
	}
	return page
}

func (g *grouping) joinBand(band int) {
	candidates := g.candidates
	start, end := 2*rows*band, 2*rows*(band+1)
	for i := range candidates {
		candidates[i].bucket = xxhash.Sum64(g.pages[candidates[i].page].sketch[start:end])
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.bucket != b.bucket {
			return cmp.Compare(a.bucket, b.bucket)
		}
		// Within a bucket, the rest of the sketch brings the most alike together.
		x, y := &g.pages[a.page].sketch, &g.pages[b.page].sketch
		return cmp.Or(bytes.Compare(x[end:], y[end:]), bytes.Compare(x[:start], y[:start]), cmp.Compare(a.page, b.page))
	})
	reach := neighbours + spareComparisons/max(len(candidates), 1)
	for i, c := range candidates {
		for j := i - 1; j >= max(i-reach, 0) && candidates[j].bucket == c.bucket; j-- {
			if i-j > neighbours && g.pages[c.page].grouped {
				break
			}
			g.joinIfAlike(c.page, candidates[j].page)
		}
	}
}

func (g *grouping) joinIfAlike(p, q int32) {
	rootP, rootQ := g.root(p), g.root(q)
	if rootP == rootQ || g.pages[p].unlike(g.pages[q].profile) {
		return
	}
	g.a, g.b = Signature(g.pages[p].signature()).hashes(g.a), Signature(g.pages[q].signature()).hashes(g.b)
	if jaccard(g.a, g.b) >= nearDuplicate {
		g.parents[max(rootP, rootQ)] = min(rootP, rootQ)
		g.pages[p].grouped, g.pages[q].grouped = true, true
	}
}
