package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const (
	// ownWordsLeast is how many words it takes to know a page by its text alone.
	ownWordsLeast = 5
	// moveHashes is how many tries two texts get to meet. At a similarity of 0.8, one pair in 400,000 fails all.
	moveHashes = 8
)

// signMovers gives each mover the signature of the text that identifies it: the lines that neither crawl's pages
// repeat. A redesign changes most of a short page's whole text, and a heavy template makes all short pages alike.
func (c *comparison) signMovers(ctx context.Context, from, to []*mover) error {
	before, err := c.before.Boilerplate(ctx)
	if err != nil {
		return err
	}
	after, err := c.after.Boilerplate(ctx)
	if err != nil {
		return err
	}
	isRepeated := func(line string) bool { return before.IsRepeated(line) || after.IsRepeated(line) }
	for _, movers := range [][]*mover{from, to} {
		pages := make([]*model.Row, len(movers))
		for i, m := range movers {
			pages[i] = m.Row
		}
		for page, err := range movers[0].side.Read(ctx, pages, model.Text) {
			if err != nil {
				return err
			}
			own := strings.Join(slices.DeleteFunc(strings.Split(page.Text, "\n"), isRepeated), "\n")
			if textutil.Count(own) >= ownWordsLeast {
				movers[0].own = sitewalk.Sign(own)
				movers[0].lowest = lowestPairHashes(own)
			}
			movers = movers[1:]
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
