package successor

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	// maxSharing is how many pages may have a key for it still to point at any of them. It bounds the work for an old page.
	maxSharing = 64
	// maxCandidates is how many live pages an old one is compared with.
	maxCandidates = 16
)

// index finds the live pages that have rare things in common with an old one.
type index struct {
	pages []*Page
	// postings are sorted, and have a key in their high half and the number of a page in the low.
	postings []uint64
	// named counts the pages that have each word in their title or URL.
	named map[uint32]int
}

func newIndex(pages []*Page) *index {
	x := &index{pages: pages, named: map[uint32]int{}}
	for i, page := range pages {
		for _, key := range page.keys() {
			x.postings = append(x.postings, uint64(key)<<32|uint64(i))
		}
		names := slices.Concat(page.title, page.folders)
		slices.Sort(names)
		for _, word := range slices.Compact(names) {
			x.named[word]++
		}
	}
	slices.Sort(x.postings)
	return x
}

func (x *index) candidates(old *Page) (pages []*Page) {
	votes := map[uint32]float64{}
	for _, key := range old.keys() {
		start, _ := slices.BinarySearch(x.postings, uint64(key)<<32)
		count, _ := slices.BinarySearch(x.postings[start:], uint64(key)<<32|math.MaxUint32)
		if count > maxSharing {
			continue
		}
		for _, posting := range x.postings[start : start+count] {
			votes[uint32(posting)] += 1 / float64(count)
		}
	}
	best := slices.SortedFunc(maps.Keys(votes), func(a, b uint32) int { return cmp.Or(cmp.Compare(votes[b], votes[a]), cmp.Compare(a, b)) })
	for _, i := range best[:min(len(best), maxCandidates)] {
		pages = append(pages, x.pages[i])
	}
	return pages
}

// likeness is the share of their words that two names have in common. Rare words count for more.
func (x *index) likeness(a, b []uint32) float64 {
	var shared, all float64
	for _, pair := range [][2][]uint32{{a, b}, {b, a}} {
		for _, word := range pair[0] {
			weight := math.Log(1 + float64(len(x.pages))/float64(max(1, x.named[word])))
			all += weight
			if _, found := slices.BinarySearch(pair[1], word); found {
				shared += weight
			}
		}
	}
	if all == 0 {
		return 0
	}
	return shared / all
}
