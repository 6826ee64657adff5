package sitewalk

import (
	"iter"
	"math"
	"slices"
	"strings"
)

// GraphPage is a URL as [LinkGraph] needs to know it: a page with its links, a
// redirect or a broken URL. URLs are only compared, so any strings will do.
type GraphPage struct {
	URL   string
	Links []GraphLink
	// RedirectsTo makes it a redirect. Links to it count for where it ends up.
	RedirectsTo string
	// Broken makes it a broken target, as is a redirect that ends at one or in a loop.
	Broken bool
}

// GraphLink is a link. One to a URL that was not given is ignored.
type GraphLink struct {
	URL string
	// Nofollow links count as clicks and as inbound links, but pass on no score.
	Nofollow bool
}

// GraphNode is a page's place in the link graph.
type GraphNode struct {
	URL string `json:"url"`
	// Depth is the fewest clicks from the homepage, or nil if there is no path.
	Depth *int `json:"depth"`
	// Inbound and Outbound count the distinct other pages that link to it, and that it
	// links to.
	Inbound  int `json:"inbound"`
	Outbound int `json:"outbound"`
	// LinkScore is its PageRank, scaled so that the best page has 100.
	LinkScore float64 `json:"link_score"`
	// BrokenLinks are the distinct broken URLs that it links to, sorted.
	BrokenLinks []string `json:"broken_links,omitempty"`
}

// LinkGraph measures a site's pages, and returns them in order of URL. Each URL is
// given once; the order of pages and links makes no difference to the result.
// Nothing of a GraphPage but its strings is kept once the next is asked for.
//
// It makes do with faulty input: without the home among the pages no page has a depth, and
// of a URL given twice the last counts. [ValidateGraph] reports such mistakes.
func LinkGraph(home string, pages iter.Seq[GraphPage]) []GraphNode {
	table := urlTable{ids: map[string]int32{}}
	for page := range pages {
		table.add(page)
	}
	nodes := make([]GraphNode, 0, len(table.entries))
	for _, node := range table.measure(table.id(home), func(int32) bool { return true }) {
		nodes = append(nodes, node)
	}
	return nodes
}

// measure yields the pages in order of URL, with their ids. home is an id, or -1. Those that are not scored still pass
// score on. It uses up the table.
func (t *urlTable) measure(home int32, isScored func(id int32) bool) iter.Seq2[int32, GraphNode] {
	ids, landing := t.resolve()
	vertices, broken := t.connect(ids, landing)
	depths := slices.Repeat([]int{-1}, len(ids))
	if home >= 0 && landing[home] >= 0 {
		setDepths(depths, vertices, landing[home])
	}
	ranks := pageRank(vertices)
	best := 0.0
	for i, rank := range ranks {
		if isScored(ids[i]) {
			best = max(best, rank)
		}
	}
	return func(yield func(int32, GraphNode) bool) {
		for i, id := range ids {
			v := &vertices[i]
			node := GraphNode{URL: t.entries[id].url, Inbound: int(v.inbound), Outbound: len(v.targets), BrokenLinks: broken[id]}
			if depths[i] >= 0 {
				node.Depth = &depths[i]
			}
			if isScored(id) {
				node.LinkScore = math.Round(ranks[i]/best*100e6) / 1e6
			}
			if !yield(id, node) {
				return
			}
		}
	}
}

// urlTable holds the input with URLs as numbers, at four bytes a link.
type urlTable struct {
	ids     map[string]int32
	entries []urlEntry
}

type urlEntry struct {
	url      string
	kind     urlKind
	redirect int32
	links    []uint32 // see packLink
}

type urlKind uint8

const (
	unknownURL urlKind = iota
	pageURL
	redirectURL
	brokenURL
)

func (t *urlTable) id(url string) int32 {
	id, ok := t.ids[url]
	if !ok {
		id = int32(len(t.entries))
		t.ids[url] = id
		t.entries = append(t.entries, urlEntry{url: url})
	}
	return id
}

func (t *urlTable) add(page GraphPage) {
	id := t.id(page.URL)
	switch {
	case page.Broken:
		t.entries[id].kind = brokenURL
	case page.RedirectsTo != "":
		t.setRedirect(id, t.id(page.RedirectsTo))
	default:
		links := make([]uint32, len(page.Links))
		for i, link := range page.Links {
			links[i] = packLink(t.id(link.URL), link.Nofollow)
		}
		t.setLinks(id, links)
	}
}

func (t *urlTable) setRedirect(id, target int32) {
	t.entries[id].kind = redirectURL
	t.entries[id].redirect = target
}

func (t *urlTable) setLinks(id int32, links []uint32) {
	t.entries[id].kind = pageURL
	t.entries[id].links = links
}

// packLink returns a target's id, doubled, plus 1 for nofollow.
func packLink(target int32, nofollow bool) uint32 {
	if nofollow {
		return uint32(target)<<1 | 1
	}
	return uint32(target) << 1
}

// Where a URL lands, if not on a node.
const (
	landsNowhere int32 = -1 - iota
	landsBroken
	landingUnknown
	landingSought
)

// resolve returns the ids of the pages in order of URL, which numbers them as nodes, and for each id the node it lands on.
func (t *urlTable) resolve() (pages, landing []int32) {
	landing = make([]int32, len(t.entries))
	for id, entry := range t.entries {
		switch entry.kind {
		case unknownURL:
			landing[id] = landsNowhere
		case brokenURL:
			landing[id] = landsBroken
		case redirectURL:
			landing[id] = landingUnknown
		case pageURL:
			pages = append(pages, int32(id))
		}
	}
	slices.SortFunc(pages, func(a, b int32) int { return strings.Compare(t.entries[a].url, t.entries[b].url) })
	for node, id := range pages {
		landing[id] = int32(node)
	}
	for first := range int32(len(landing)) {
		last := first
		for ; landing[last] == landingUnknown; last = t.entries[last].redirect {
			landing[last] = landingSought
		}
		end := landing[last]
		if end == landingSought { // The chain met itself.
			end = landsBroken
		}
		for id := first; landing[id] == landingSought; id = t.entries[id].redirect {
			landing[id] = end
		}
	}
	return pages, landing
}

// vertex is a node's links. Its targets are the distinct other nodes that it links to, and the first of them, up to
// followed, get its score.
type vertex struct {
	targets           []uint32
	followed, inbound int32
}

// connect returns each node's links, and by id the broken URLs that it links to. The links overwrite the table's, so that
// a large graph is held once.
func (t *urlTable) connect(ids, landing []int32) (vertices []vertex, broken map[int32][]string) {
	vertices, broken = make([]vertex, len(ids)), map[int32][]string{}
	last := make([]int32, len(ids)) // For each node, 1 + the last node found to link to it.
	var given []uint32
	for i, id := range ids {
		v, stamp := &vertices[i], int32(i+1)
		given = append(given[:0], t.entries[id].links...)
		v.targets = t.entries[id].links[:0]
		var brokenURLs []string
		take := func(nofollow uint32) {
			for _, link := range given {
				switch target := landing[link>>1]; {
				case link&1 != nofollow:
				case target == landsBroken:
					brokenURLs = append(brokenURLs, t.entries[link>>1].url)
				case target >= 0 && int(target) != i && last[target] != stamp:
					last[target] = stamp
					v.targets = append(v.targets, uint32(target))
					vertices[target].inbound++
				}
			}
		}
		take(0)
		v.followed = int32(len(v.targets))
		take(1)
		if brokenURLs != nil {
			slices.Sort(brokenURLs)
			broken[id] = slices.Compact(brokenURLs)
		}
	}
	return vertices, broken
}

// setDepths sets those of the nodes that have a path from home. All are -1 before.
func setDepths(depths []int, vertices []vertex, home int32) {
	depths[home] = 0
	for queue := []uint32{uint32(home)}; len(queue) > 0; queue = queue[1:] {
		for _, target := range vertices[queue[0]].targets {
			if depths[target] < 0 {
				depths[target] = depths[queue[0]] + 1
				queue = append(queue, target)
			}
		}
	}
}

const (
	damping = 0.85
	// convergence is the change in all ranks together at which iteration stops. Each
	// round shrinks it by the damping factor at least, so 200 always reach it.
	convergence = 1e-10
	maxRounds   = 200
)

// pageRank returns ranks that sum to 1. Dead ends spread theirs over every node.
//
// For the same bits on every machine, sums run in order of node, and products are
// wrapped in float64, which stops the compiler from fusing them into an addition.
func pageRank(vertices []vertex) []float64 {
	n := len(vertices)
	ranks := slices.Repeat([]float64{1 / float64(n)}, n)
	next := make([]float64, n)
	for range maxRounds {
		clear(next)
		deadEnds := 0.0
		for node, rank := range ranks {
			targets := vertices[node].targets[:vertices[node].followed]
			if len(targets) == 0 {
				deadEnds += rank
				continue
			}
			share := rank / float64(len(targets))
			for _, target := range targets {
				next[target] += share
			}
		}
		base, change := (1-damping+float64(damping*deadEnds))/float64(n), 0.0
		for i := range next {
			next[i] = base + float64(damping*next[i])
			change += math.Abs(next[i] - ranks[i])
		}
		ranks, next = next, ranks
		if change < convergence {
			break
		}
	}
	return ranks
}
