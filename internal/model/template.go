package model

import (
	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
)

// template is what the pages of one language have in the same places.
type template struct {
	pages int
	// blocks has the pages that have each, by [blockKeys].
	blocks map[uint64]blockCount
	// contentPlaces are those where the pages' own text is nearly always main content.
	contentPlaces map[uint16]bool
}

type blockCount struct {
	pages, lastPage int32
	// These are for finding the content places.
	place      uint16
	text, main int32
}

// blockKeys returns for each block a hash of its place and of its text, or else its first picture.
func blockKeys(page *layout.Page) []uint64 {
	keys := make([]uint64, len(page.Blocks))
	for i := len(page.Images) - 1; i >= 0; i-- {
		keys[page.Images[i].Block] = xxhash.Sum64String(page.Images[i].URL)
	}
	for i := range page.Blocks {
		if text := page.TextOf(&page.Blocks[i]); text != "" {
			keys[i] = xxhash.Sum64String(text)
		}
		keys[i] += uint64(page.Blocks[i].Place)
	}
	return keys
}

// add counts a page whose main content is marked as it alone shows it.
func (t *template) add(page *layout.Page) {
	const (
		longest  = 200 // bytes that one block counts for
		fromEnds = 500 // blocks; a template lies around the content, and counting all of a long page would take much memory
	)
	t.pages++
	for i, key := range blockKeys(page) {
		block, count := &page.Blocks[i], t.blocks[key]
		if count.lastPage == int32(t.pages) || min(i, len(page.Blocks)-i) > fromEnds {
			continue
		}
		count.pages++
		count.lastPage, count.place = int32(t.pages), block.Place
		count.text = int32(min(block.Text.End-block.Text.Start, longest))
		if block.Main {
			count.main++
		}
		t.blocks[key] = count
	}
}

// finish finds the content places, and forgets the blocks that are not widespread.
func (t *template) finish() {
	const fewestBlocks, percent = 5, 75
	type placeCount struct{ blocks, text, main int }
	places := map[uint16]placeCount{}
	widespread := map[uint64]blockCount{}
	for key, block := range t.blocks {
		if PrevalenceOf(int(block.pages), t.pages) >= Widespread {
			widespread[key] = block
		} else if place := places[block.place]; block.text > 0 {
			places[block.place] = placeCount{place.blocks + 1, place.text + int(block.text), place.main + int(block.text*block.main/block.pages)}
		}
	}
	t.blocks = widespread
	t.contentPlaces = map[uint16]bool{}
	for hash, place := range places {
		if place.blocks >= fewestBlocks && 100*place.main >= percent*place.text {
			t.contentPlaces[hash] = true
		}
	}
}

// evidence returns what the template says of each block of a page. A language that the sample missed has none.
func (t *template) evidence(page *layout.Page) []classify.Evidence {
	const universalPercent = 98
	if t == nil {
		return nil
	}
	evidence := make([]classify.Evidence, len(page.Blocks))
	for i, key := range blockKeys(page) {
		switch pages := int(t.blocks[key].pages); {
		case 100*pages >= universalPercent*t.pages:
			evidence[i] = classify.Universal
		case pages > 0:
			evidence[i] = classify.Widespread
		case t.contentPlaces[page.Blocks[i].Place]:
			evidence[i] = classify.UsuallyContent
		}
	}
	return evidence
}
