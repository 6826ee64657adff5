package sitewalk

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// SignedPage is a page as [NearDuplicates] needs to know it.
type SignedPage struct {
	URL       string
	Signature Signature
}

const (
	nearDuplicate = 0.9

	// A page is compared with this many others in a band, so that time stays linear even
	// when a template makes most of a site alike. Until it is in a group it may also use
	// its share of spareComparisons, which on a smaller site covers any bucket.
	neighbours       = 32
	spareComparisons = 48_000_000 // for all pages and bands together

	// maxProfiled is the most pages of which every profile is kept. With more, only those that share a bucket have
	// theirs made again.
	maxProfiled = 16_000
)

// NearDuplicates returns the groups of pages that are connected by a similarity of
// 0.9 or more. Each group is sorted, and the groups are in order of their first URL,
// whatever the order of the input. A page without a valid signature is in none.
// A [DuplicateIndex] takes other thresholds, and reports a bad signature.
func NearDuplicates(pages []SignedPage) [][]string { return groupPages(pages, nearDuplicate) }

func groupPages(pages []SignedPage, threshold float64) (groups [][]string) {
	pages = slices.SortedFunc(slices.Values(pages), func(a, b SignedPage) int { return strings.Compare(a.URL, b.URL) })
	g := newGrouping(threshold, len(pages),
		func(page int32) Signature { return pages[page].Signature },
		func(p, q int32) bool { return bytes.Equal(pages[p].Signature, pages[q].Signature) })
	for _, page := range pages {
		g.add(xxhash.Sum64(page.Signature), g.digest(page.Signature))
	}
	for _, page := range g.findCandidates() {
		g.profiles[page] = g.profileOf(pages[page].Signature)
	}
	for _, members := range g.groups() {
		urls := make([]string, len(members))
		for i, page := range members {
			urls[i] = pages[page].URL
		}
		groups = append(groups, urls)
	}
	return groups
}

// grouping is a union-find over pages, in which a group's root is its first page. Pages are numbered in the order in which
// they are added. Call add for each, then findCandidates, and then groups.
type grouping struct {
	matcher
	// signature is asked only of a page that may be a near-duplicate, so a crawl need not hold the others'.
	signature func(page int32) Signature
	// same reports whether two pages have one signature.
	same     func(p, q int32) bool
	parents  []int32
	grouped  []bool
	profiles []*profile
	// distinct are the pages that were the first with their signature, and firstWith has them by its hash.
	distinct  []int32
	firstWith map[uint64]int32
	// prefixes has, for each band, the upper half of each distinct page's bucket. findCandidates replaces it
	// by candidates, the pages that share theirs with another.
	prefixes   [][]uint32
	candidates [][]int32
	a, b       []uint32 // buffers
}

func newGrouping(threshold float64, pages int, signature func(page int32) Signature, same func(p, q int32) bool) *grouping {
	g := &grouping{
		matcher: newMatcher(threshold), signature: signature, same: same, firstWith: make(map[uint64]int32, pages),
		parents: make([]int32, 0, pages), grouped: make([]bool, pages), profiles: make([]*profile, pages),
	}
	for range g.bands {
		g.prefixes = append(g.prefixes, make([]uint32, 0, pages))
	}
	return g
}

// digest is what is worked out from a signature alone. It is empty if the signature is not valid.
type digest struct {
	prefixes []byte
	profile  *profile // may be left for later
}

// digest may be called from any goroutine.
func (m *matcher) digest(signature Signature) digest {
	profile := m.profileOf(signature)
	if profile == nil {
		return digest{}
	}
	return digest{m.prefixesOf(profile), profile}
}

var spareHashes = sync.Pool{New: func() any { return new([]uint32) }}

// profileOf returns nil for a signature that is not valid.
func (m *matcher) profileOf(signature Signature) *profile {
	buffer := spareHashes.Get().(*[]uint32)
	defer spareHashes.Put(buffer)
	if *buffer = signature.hashes(*buffer); len(*buffer) == 0 {
		return nil
	}
	return m.profile(*buffer)
}

const prefixBytes = 4

// prefixesOf returns the upper half of a page's bucket in each band.
func (m *matcher) prefixesOf(p *profile) []byte {
	prefixes := make([]byte, 0, prefixBytes*m.bands)
	for band := range m.bands {
		prefixes = binary.LittleEndian.AppendUint32(prefixes, uint32(m.bucket(p, band)>>32))
	}
	return prefixes
}

// add takes a sum that is equal for equal signatures.
func (g *grouping) add(sum uint64, d digest) {
	page := int32(len(g.parents))
	g.parents = append(g.parents, page)
	if len(d.prefixes) != prefixBytes*g.bands {
		return
	}
	if first, ok := g.firstWith[sum]; ok && g.same(first, page) {
		g.parents[page] = first
		return
	}
	g.firstWith[sum] = page
	g.distinct = append(g.distinct, page)
	for band := range g.bands {
		g.prefixes[band] = append(g.prefixes[band], binary.LittleEndian.Uint32(d.prefixes[prefixBytes*band:]))
	}
	if len(g.profiles) <= maxProfiled {
		g.profiles[page] = d.profile
	}
}

// findCandidates returns, in order, the pages that may have a near-duplicate and whose profiles the caller has to set.
func (g *grouping) findCandidates() (unprofiled []int32) {
	isCandidate := make([]bool, len(g.parents))
	g.firstWith = nil
	g.candidates = make([][]int32, g.bands)
	isShared := make(map[uint32]bool, len(g.distinct))
	for band, prefixes := range g.prefixes {
		clear(isShared)
		for _, prefix := range prefixes {
			_, seen := isShared[prefix]
			isShared[prefix] = seen
		}
		for i, page := range g.distinct {
			if isShared[prefixes[i]] {
				g.candidates[band] = append(g.candidates[band], page)
				isCandidate[page] = true
			}
		}
		g.prefixes[band] = nil
	}
	for _, page := range g.distinct {
		if isCandidate[page] && g.profiles[page] == nil {
			unprofiled = append(unprofiled, page)
		}
	}
	return unprofiled
}

// groups returns those of two or more pages, each in order, and in order of their first.
func (g *grouping) groups() (groups [][]int32) {
	for band := range g.bands {
		g.joinBand(band)
	}
	members := map[int32][]int32{}
	for page := range int32(len(g.parents)) {
		if root := g.root(page); root != page {
			members[root] = append(members[root], page)
		}
	}
	for _, root := range slices.Sorted(maps.Keys(members)) {
		groups = append(groups, append([]int32{root}, members[root]...))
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
	type candidate struct {
		bucket uint64
		page   int32
	}
	candidates := make([]candidate, len(g.candidates[band]))
	for i, page := range g.candidates[band] {
		candidates[i] = candidate{g.bucket(g.profiles[page], band), page}
	}
	start, end := g.span(band)
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.bucket != b.bucket {
			return cmp.Compare(a.bucket, b.bucket)
		}
		// Within a bucket, the rest of the sketch brings the most alike together.
		x, y := &g.profiles[a.page].sketch, &g.profiles[b.page].sketch
		return cmp.Or(bytes.Compare(x[end:], y[end:]), bytes.Compare(x[:start], y[:start]), cmp.Compare(a.page, b.page))
	})
	reach := neighbours + spareComparisons/g.bands/max(len(g.distinct), 1)
	for i, c := range candidates {
		for j := i - 1; j >= max(i-reach, 0) && candidates[j].bucket == c.bucket; j-- {
			if i-j > neighbours && g.grouped[c.page] {
				break
			}
			g.joinIfAlike(c.page, candidates[j].page)
		}
	}
}

func (g *grouping) joinIfAlike(p, q int32) {
	rootP, rootQ := g.root(p), g.root(q)
	if rootP == rootQ || g.unlike(g.profiles[p], g.profiles[q]) {
		return
	}
	g.a, g.b = g.signature(p).hashes(g.a), g.signature(q).hashes(g.b)
	if jaccard(g.a, g.b) >= g.threshold {
		g.parents[max(rootP, rootQ)] = min(rootP, rootQ)
		g.grouped[p], g.grouped[q] = true, true
	}
}
