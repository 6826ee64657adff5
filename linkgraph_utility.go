package sitewalk

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Utility pages are a sample of their families, and no part of the site. A crawl's link graph has them in two ways only:
// a copy passes the links to it on to its original, and a page that is the shortest followed way to others stays as a step.

// findOriginals returns the page that each utility URL is a copy of, if it is one.
func findOriginals(ctx context.Context, site *model.Site) (map[*model.Row]*model.Row, error) {
	originals := map[*model.Row]*model.Row{}
	for _, page := range model.Filter(site.Pages, (*model.Row).Utility) {
		original := site.Landing(page.Canonical)
		if original == nil || original.Utility() {
			continue
		}
		// A later page of a list often names the first, and is no copy of it.
		alike, err := areNearDuplicates(ctx, site, page, original)
		if err != nil {
			return nil, err
		}
		if alike {
			originals[page] = original
		}
	}
	if len(originals) > 0 {
		guessOriginals(site, originals)
	}
	return originals, nil
}

func areNearDuplicates(ctx context.Context, site *model.Site, a, b *model.Row) (bool, error) {
	one, err := fetchSignature(ctx, site, a)
	if err != nil {
		return false, err
	}
	other, err := fetchSignature(ctx, site, b)
	return a.ContentHash == b.ContentHash || one.Similarity(other) >= nearDuplicate, err
}

// guessOriginals adds the originals of skipped URLs, where their URLs gave those of all that were read of their family.
func guessOriginals(site *model.Site, originals map[*model.Row]*model.Row) {
	guess := newOriginalGuesser(site)
	predictable := map[string]bool{}
	for _, page := range model.Filter(site.Pages, (*model.Row).Utility) {
		soFar, seen := predictable[page.Graph.Family]
		predictable[page.Graph.Family] = (soFar || !seen) && originals[page] != nil && originals[page] == guess(page.URL)
	}
	for _, row := range site.Rows {
		if row.Outcome != storage.OutcomeSkipped || !predictable[row.Graph.Family] {
			continue
		}
		if original := guess(row.URL); original != nil {
			originals[row] = original
		}
	}
}

// newOriginalGuesser returns a search for the page at a URL without its query, or else for the only one with its last segment.
func newOriginalGuesser(site *model.Site) func(url string) *model.Row {
	bySegment := map[string][]*model.Row{}
	for _, page := range site.ContentPages() {
		segment := path.Base(urls.Path(page.URL))
		bySegment[segment] = append(bySegment[segment], page)
	}
	return func(url string) *model.Row {
		bare, _, _ := strings.Cut(url, "?")
		if page := site.Landing(bare); page != nil && !page.Utility() {
			return page
		}
		if namesakes := bySegment[path.Base(urls.Path(url))]; len(namesakes) == 1 {
			return namesakes[0]
		}
		return nil
	}
}

// keepSteps takes a crawl's utility pages out of its table, but for those on a followed path from the homepage that is shorter
// than any without them. They keep only the links of such paths.
func (t *urlTable) keepSteps(site *model.Site, home int32) {
	isUtility := func(id int32) bool { return id != home && t.entries[id].kind == pageURL && site.Rows[id].Utility() }
	if !slices.ContainsFunc(site.Pages, func(page *model.Row) bool { return isUtility(int32(page.ID)) }) {
		return
	}
	ids, landing := t.resolve()
	target := func(link uint32) int32 {
		if node := landing[link>>1]; node >= 0 {
			return ids[node]
		}
		return -1
	}
	leads := func(from int32, link uint32) int32 {
		to := target(link)
		isFollowed := link&1 == 0 && !slices.Contains(site.Rows[from].Robots, "nofollow")
		if to >= 0 && !isFollowed && (isUtility(from) || isUtility(to)) {
			return -1
		}
		return to
	}
	direct, _ := t.walk(home, func(_ int32, link uint32) int32 {
		if to := target(link); to >= 0 && !isUtility(to) {
			return to
		}
		return -1
	})
	depths, order := t.walk(home, leads)
	isStep := map[int32]bool{}
	for _, id := range slices.Backward(order) {
		if !isUtility(id) {
			continue
		}
		t.entries[id].links = slices.DeleteFunc(t.entries[id].links, func(link uint32) bool {
			to := leads(id, link)
			if to < 0 || depths[to] != depths[id]+1 {
				return true
			}
			return !isStep[to] && (isUtility(to) || depths[to] == direct[to])
		})
		isStep[id] = len(t.entries[id].links) > 0
	}
	for _, id := range ids {
		if isUtility(id) && !isStep[id] {
			t.entries[id].kind = unknownURL
		}
	}
}

// walk goes breadth-first from a page, along the links for which leads returns an id and not -1. It returns the depths by id,
// with -1 for no path, and the ids in the order reached.
func (t *urlTable) walk(start int32, leads func(from int32, link uint32) int32) (depths, order []int32) {
	depths = slices.Repeat([]int32{-1}, len(t.entries))
	if start < 0 {
		return depths, nil
	}
	depths[start] = 0
	order = []int32{start}
	for i := 0; i < len(order); i++ {
		from := order[i]
		for _, link := range t.entries[from].links {
			if to := leads(from, link); to >= 0 && depths[to] < 0 {
				depths[to] = depths[from] + 1
				order = append(order, to)
			}
		}
	}
	return depths, order
}
