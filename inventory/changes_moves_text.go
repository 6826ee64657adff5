package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// A redesign changes most of a short page's text, and a heavy template makes all short pages alike. So moves
// are judged by the text that is a page's own. That is stricter than [furniture], which keeps a sentence that a
// section's pages share, and so would make two of them alike.
const (
	// A line is the template's if it is on a twentieth of the pages sampled, and on three or all of them.
	templateSample, templateShare, templateLeast = 200, 20, 3
	// ownWordsLeast is how many words it takes to know a page by its text alone.
	ownWordsLeast = 5
	// moveHashes is how many tries two texts get to meet. At a similarity of 0.8, one pair in 400,000 fails all.
	moveHashes = 8
)

// signMovers gives each mover the signature of its own text.
func (c *comparison) signMovers(ctx context.Context, from, to []*mover) error {
	template := map[uint64]bool{}
	for _, movers := range [][]*mover{from, to} {
		if err := markTemplateLines(ctx, movers, template); err != nil {
			return err
		}
	}
	for _, movers := range [][]*mover{from, to} {
		next := 0
		for page, err := range movers[0].side.read(ctx, indexesOfMovers(movers), parts{text: true}) {
			if err != nil {
				return err
			}
			lines := slices.DeleteFunc(strings.Split(page.text, "\n"), func(line string) bool { return template[xxhash.Sum64String(line)] })
			if own := strings.Join(lines, "\n"); textutil.Count(own) >= ownWordsLeast {
				movers[next].own, movers[next].lowest = sitewalk.Sign(own), lowestPairHashes(own)
			}
			next++
		}
	}
	return nil
}

// lowestPairHashes is a small MinHash. [sitewalk.NearDuplicates] would miss a short page with a few edits.
func lowestPairHashes(text string) (lowest [moveHashes]uint64) {
	const odd = 0x9e3779b97f4a7c15
	previous := uint64(0)
	for word := range textutil.Hashes(text) {
		hash := previous*odd + word
		for i := range lowest {
			hash = (hash ^ hash>>32) * odd
			lowest[i] = min(hash, cmp.Or(lowest[i], hash))
		}
		previous = word
	}
	return lowest
}

func indexesOfMovers(movers []*mover) []int {
	pages := make([]int, len(movers))
	for i, m := range movers {
		pages[i] = m.index
	}
	return pages
}

// markTemplateLines samples both the movers, whose section may have a template of its own, and their site.
func markTemplateLines(ctx context.Context, movers []*mover, template map[uint64]bool) error {
	side := movers[0].side
	var sample []int
	sampled := map[string]bool{} // Copies of a page do not make its text a template.
	for _, pages := range [][]int{indexesOfMovers(movers), side.all()} {
		for _, page := range side.sample(pages, templateSample) {
			if key := side.textKey(page); !sampled[key] {
				sampled[key], sample = true, append(sample, page)
			}
		}
	}
	least := max(2, min(templateLeast, len(sample)), len(sample)/templateShare)
	pagesWith := map[uint64]int{}
	for page, err := range side.read(ctx, sample, parts{text: true}) {
		if err != nil {
			return err
		}
		lines := strings.Split(page.text, "\n")
		slices.Sort(lines)
		for _, line := range slices.Compact(lines) {
			hash := xxhash.Sum64String(line)
			if pagesWith[hash]++; pagesWith[hash] >= least {
				template[hash] = true
			}
		}
	}
	return nil
}
