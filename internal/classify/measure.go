package classify

import (
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// run is the blocks from one index up to another.
type run struct{ first, end int32 }

func (r run) blocks() int32      { return r.end - r.first }
func (r run) has(block int) bool { return int(r.first) <= block && block < int(r.end) }

// upTo extends a run over a later block. An empty one starts there.
func (r run) upTo(block int) run {
	if r.blocks() == 0 {
		r.first = int32(block)
	}
	return run{r.first, int32(block + 1)}
}

// tally counts what is in some blocks. Text is in bytes: all of it, that in links, and that in sentences outside them.
type tally struct {
	text, linked, prose, links, images, headings, titles, prices int32
	// words counts those that were looked up in the page's topic.
	words, inTitle, inDescription int32
}

func (t *tally) plus(o *tally) tally {
	return tally{
		t.text + o.text, t.linked + o.linked, t.prose + o.prose, t.links + o.links, t.images + o.images, t.headings + o.headings,
		t.titles + o.titles, t.prices + o.prices, t.words + o.words, t.inTitle + o.inTitle, t.inDescription + o.inDescription,
	}
}

func (t *tally) minus(o *tally) tally {
	return tally{
		t.text - o.text, t.linked - o.linked, t.prose - o.prose, t.links - o.links, t.images - o.images, t.headings - o.headings,
		t.titles - o.titles, t.prices - o.prices, t.words - o.words, t.inTitle - o.inTitle, t.inDescription - o.inDescription,
	}
}

// measure is what one block is like.
type measure struct {
	tally
	// local is the text in links to the page itself, and the others that in those styles.
	local, strong, emphasized, code int32
	// These count characters of its start.
	sampled, digits, capitals, commas, spaces int32
	endsSentence                              bool
	cue                                       cue
	// copiesBefore is how many earlier blocks have the same text, and copies how many have in all.
	copiesBefore, copies int32
}

func measureBlocks(page *Page, words Vocabulary, measures []measure) {
	overlaps(page.Blocks, len(page.Links), func(i int) storage.Span { return page.Links[i].Text }, func(block, link int, length int32) {
		m := &measures[block]
		m.links++
		m.linked += length
		if page.Links[link].URL == page.URL {
			m.local += length
		}
	})
	overlaps(page.Blocks, len(page.Styles), func(i int) storage.Span { return page.Styles[i].Text }, func(block, style int, length int32) {
		switch page.Styles[style].Kind {
		case layout.Strong:
			measures[block].strong += length
		case layout.InlineCode:
			measures[block].code += length
		case layout.Emphasis:
			measures[block].emphasized += length
		default:
		}
	})
	for _, image := range page.Images {
		measures[image.Block].images++
	}
	topic := topicOf(page)
	for i := range measures {
		text := page.TextOf(&page.Blocks[i])
		measures[i].readText(&page.Blocks[i], text)
		measures[i].readWords(text, words, topic)
	}
	countCopies(page, measures)
}

// overlaps visits each block that each of some spans lies in. They are in order of their starts, but for empty ones.
func overlaps(blocks []layout.Block, count int, spanAt func(int) storage.Span, visit func(block, span int, length int32)) {
	first := 0
	for s := range count {
		span := spanAt(s)
		for first < len(blocks) && blocks[first].Text.End <= span.Start {
			first++
		}
		for b := first; b < len(blocks) && blocks[b].Text.Start < span.End; b++ {
			visit(b, s, int32(min(span.End, blocks[b].Text.End)-max(span.Start, blocks[b].Text.Start)))
		}
	}
}

func (m *measure) readText(block *layout.Block, text string) {
	const sampleBytes, sentenceBytes, paragraphBytes = 64, 40, 160
	m.text = int32(len(text))
	sample := text[:min(len(text), sampleBytes)]
	m.sampled = int32(len(sample))
	for i := range len(sample) {
		switch c := sample[i]; {
		case c >= 'a':
		case c == ' ':
			m.spaces++
		case isCapital(c):
			m.capitals++
		case isDigit(c):
			m.digits++
		}
	}
	m.commas = int32(strings.Count(text, ","))
	m.endsSentence = endsSentence(text)
	if own := m.text - m.linked; own >= paragraphBytes || own >= sentenceBytes && m.endsSentence {
		m.prose = own
	}
	if m.digits > 0 && isPrice(text) {
		m.prices = 1
	}
	if block.Kind == layout.Heading {
		m.headings = 1
	}
	if block.Level == 1 {
		m.titles = 1
	}
}

func isPrice(text string) bool {
	const longest = 60
	return len(text) <= longest && strings.ContainsAny(text, "$€£¥₹円") && strings.ContainsAny(text, "0123456789")
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	switch last {
	case '.', '!', '?', ':', '"', '”', '。', '！', '？', '।', '؟':
		return true
	}
	return false
}

func countCopies(page *Page, measures []measure) {
	firsts := make(map[uint64]int32, len(measures))
	originals := make([]int32, len(measures))
	for i := range measures {
		hash := xxhash.Sum64String(page.TextOf(&page.Blocks[i]))
		first, seen := firsts[hash]
		if !seen {
			first = int32(i)
			firsts[hash] = first
		}
		originals[i] = first
		measures[i].copiesBefore = measures[first].copies
		measures[first].copies++
	}
	for i, first := range originals {
		measures[i].copies = measures[first].copies
	}
}
