package model

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// fewestPages is how many it takes to show a template.
const fewestPages = 3

// template is what the pages of one language have in the same places.
type template struct {
	pages int
	// blocks is by [blockKeys].
	blocks map[uint64]pageCount
	places map[uint16]placeCount
	// onHome has the keys of the homepage's blocks, if it was counted. What it lacks is not universal, however many products have it.
	onHome map[uint64]bool
}

// pageCount is how many pages have something, and the number of the last.
type pageCount struct{ pages, last int32 }

func (c pageCount) with(page int) pageCount {
	if c.last == int32(page) {
		return c
	}
	return pageCount{c.pages + 1, int32(page)}
}

// placeCount has the bytes of text in a place, and those of them that their page alone shows to be main content.
type placeCount struct {
	pageCount
	text, main int
}

func (c placeCount) habit() classify.Habit {
	const usually, seldom = 75, 10 // percent
	switch {
	case c.pages < fewestPages:
	case 100*c.main > usually*c.text:
		return classify.UsuallyContent
	case 100*c.main < seldom*c.text:
		return classify.SeldomContent
	}
	return classify.Mixed
}

// blockKeys returns for each block a hash of its text, or else its first picture, and of its place. A banner is all one place.
func blockKeys(page *layout.Page) []uint64 {
	keys := make([]uint64, len(page.Blocks))
	for _, image := range slices.Backward(page.Images) {
		keys[image.Block] = xxhash.Sum64String(image.URL)
	}
	for i := range page.Blocks {
		if text := page.TextOf(&page.Blocks[i]); text != "" {
			keys[i] = xxhash.Sum64String(text)
		}
		if page.Blocks[i].Region != storage.RegionHeader { // A homepage sets the site's name as a heading.
			keys[i] += uint64(page.Blocks[i].Place)
		}
	}
	return keys
}

// add counts a page whose main content is marked as it alone shows it.
func (t *template) add(page *layout.Page, isHome bool) {
	const (
		longest  = 200 // bytes that one block counts for
		fromEnds = 500 // blocks; a template lies around the content, and counting all of a long page would take much memory
	)
	t.pages++
	if isHome {
		t.onHome = map[uint64]bool{}
	}
	for i, key := range blockKeys(page) {
		if min(i, len(page.Blocks)-i) > fromEnds {
			continue
		}
		t.blocks[key] = t.blocks[key].with(t.pages)
		if isHome {
			t.onHome[key] = true
		}
		block := &page.Blocks[i]
		place, text := t.places[block.Place], min(block.Text.End-block.Text.Start, longest)
		place.pageCount = place.with(t.pages)
		place.text += text
		if block.Main {
			place.main += text
		}
		t.places[block.Place] = place
	}
}

// finish forgets the blocks that are not widespread, which are nearly all.
func (t *template) finish() {
	widespread := map[uint64]pageCount{}
	for key, count := range t.blocks {
		if PrevalenceOf(int(count.pages), t.pages) >= Widespread {
			widespread[key] = count
		}
	}
	t.blocks = widespread
}

// evidence returns what the template says of each block of a page. It is nil if too few pages were sampled.
func (t *template) evidence(page *layout.Page) []classify.Evidence {
	const universalPercent = 98
	if t == nil || t.pages < fewestPages {
		return nil
	}
	evidence := make([]classify.Evidence, len(page.Blocks))
	for i, key := range blockKeys(page) {
		evidence[i].Habit = t.places[page.Blocks[i].Place].habit()
		if pages := int(t.blocks[key].pages); 100*pages >= universalPercent*t.pages && (t.onHome == nil || t.onHome[key]) {
			evidence[i].Spread = classify.Universal
		} else if pages > 0 {
			evidence[i].Spread = classify.Widespread
		}
	}
	return evidence
}
