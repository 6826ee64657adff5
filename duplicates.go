package sitewalk

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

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
)

// NearDuplicates returns the groups of pages that are connected by a similarity of
// 0.9 or more. Each group is sorted, and the groups are in order of their first URL,
// whatever the order of the input. A page without a valid signature is in none.
// A [DuplicateIndex] takes other thresholds, and reports a bad signature.
func NearDuplicates(pages []SignedPage) [][]string { return groupPages(pages, nearDuplicate) }

func groupPages(pages []SignedPage, threshold float64) [][]string {
	g := newGrouping(threshold, len(pages))
	for _, page := range slices.SortedFunc(slices.Values(pages), func(a, b SignedPage) int { return strings.Compare(a.URL, b.URL) }) {
		g.add(page, func() []byte { return page.Signature })
	}
	return g.groups()
}

// grouping is a union-find over pages, in which a group's root is its first page.
type grouping struct {
	matcher
	pages      []groupedPage
	parents    []int32
	candidates []candidate
	firstWith  map[uint64]int32 // by hash of signature
	a, b       []uint32         // buffers
}

func newGrouping(threshold float64, pages int) *grouping {
	return &grouping{matcher: newMatcher(threshold), pages: make([]groupedPage, 0, pages), firstWith: map[uint64]int32{}}
}

type groupedPage struct {
	url string
	// signature is asked only of a page that may be a near-duplicate, so a crawl need not hold the others'.
	signature func() []byte
	*profile
	grouped bool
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
	g.pages[i].profile = g.profile(g.a)
	g.candidates = append(g.candidates, candidate{page: i})
}

func (g *grouping) groups() (groups [][]string) {
	for band := range g.bands {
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
	start, end := g.span(band)
	for i := range candidates {
		candidates[i].bucket = g.bucket(g.pages[candidates[i].page].profile, band)
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.bucket != b.bucket {
			return cmp.Compare(a.bucket, b.bucket)
		}
		// Within a bucket, the rest of the sketch brings the most alike together.
		x, y := &g.pages[a.page].sketch, &g.pages[b.page].sketch
		return cmp.Or(bytes.Compare(x[end:], y[end:]), bytes.Compare(x[:start], y[:start]), cmp.Compare(a.page, b.page))
	})
	reach := neighbours + spareComparisons/g.bands/max(len(candidates), 1)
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
	if rootP == rootQ || g.unlike(g.pages[p].profile, g.pages[q].profile) {
		return
	}
	g.a, g.b = Signature(g.pages[p].signature()).hashes(g.a), Signature(g.pages[q].signature()).hashes(g.b)
	if jaccard(g.a, g.b) >= g.threshold {
		g.parents[max(rootP, rootQ)] = min(rootP, rootQ)
		g.pages[p].grouped, g.pages[q].grouped = true, true
	}
}
