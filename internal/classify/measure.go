package classify

import (
	"hash/maphash"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/octet"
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

func (t *tally) setSum(a, b *tally) {
	t.text, t.linked, t.prose, t.links = a.text+b.text, a.linked+b.linked, a.prose+b.prose, a.links+b.links
	t.images, t.headings, t.titles, t.prices = a.images+b.images, a.headings+b.headings, a.titles+b.titles, a.prices+b.prices
	t.words, t.inTitle, t.inDescription = a.words+b.words, a.inTitle+b.inTitle, a.inDescription+b.inDescription
}

// difference is the tally of a run, from those of the blocks before its start and before its end.
type difference struct{ from, to *tally }

func (d difference) text() int32          { return d.to.text - d.from.text }
func (d difference) linked() int32        { return d.to.linked - d.from.linked }
func (d difference) prose() int32         { return d.to.prose - d.from.prose }
func (d difference) links() int32         { return d.to.links - d.from.links }
func (d difference) images() int32        { return d.to.images - d.from.images }
func (d difference) headings() int32      { return d.to.headings - d.from.headings }
func (d difference) titles() int32        { return d.to.titles - d.from.titles }
func (d difference) prices() int32        { return d.to.prices - d.from.prices }
func (d difference) words() int32         { return d.to.words - d.from.words }
func (d difference) inTitle() int32       { return d.to.inTitle - d.from.inTitle }
func (d difference) inDescription() int32 { return d.to.inDescription - d.from.inDescription }

// measure is what one block is like.
type measure struct {
	tally
	// local is the text in links to the page itself, and the others that in those styles.
	local, strong, emphasized, code int32
	// wording is an index in the survey's, and copiesBefore is how many earlier blocks have the same.
	wording, copiesBefore int32
}

// wording is what a text is like, wherever it stands on its page.
type wording struct {
	cue cue
	// copies is how many blocks have it.
	copies int32
	// These are as in a tally.
	words, inTitle, inDescription uint8
	// digits, capitals and spaces are shares of its start, and commas is a logarithm.
	digits, capitals, spaces, commas uint8
	endsSentence, isPrice            bool
	// isTitle is true if it repeats much of the page's title.
	isTitle bool
}

func (s *Survey) wording(block int) *wording { return &s.wordings[s.measures[block].wording] }

func (s *Survey) measureBlocks(l *lexicon) {
	s.measures = cleared(s.measures, len(s.Blocks))
	measureSpans(s.Page, s.measures)
	var topic topic
	topic.add(s.Title, inTitle, l)
	topic.add(s.Description, inDescription, l)
	s.numbers.reset(len(s.Blocks))
	s.wordings = s.wordings[:0]
	for i := range s.Blocks {
		text := s.TextOf(&s.Blocks[i])
		number, isNew := s.numbers.of(maphash.String(seed, text))
		if isNew {
			s.wordings = append(s.wordings, wording{})
			s.wordings[number].readText(text, s.Title)
			s.wordings[number].readWords(text, l, &topic)
		}
		m, w := &s.measures[i], &s.wordings[number]
		m.wording, m.copiesBefore = number, w.copies
		w.copies++
		m.countText(&s.Blocks[i], w)
	}
}

// measureSpans counts the links, styles and images of each block.
func measureSpans(page *Page, measures []measure) {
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

func (m *measure) countText(block *layout.Block, w *wording) {
	const sentenceBytes, paragraphBytes = 40, 160
	m.text = int32(block.Text.End - block.Text.Start)
	if own := m.text - m.linked; own >= paragraphBytes || own >= sentenceBytes && w.endsSentence {
		m.prose = own
	}
	m.prices = int32(flag(w.isPrice))
	m.headings = int32(flag(block.Kind == layout.Heading))
	m.titles = int32(flag(block.Level == 1))
	m.words, m.inTitle, m.inDescription = int32(w.words), int32(w.inTitle), int32(w.inDescription)
}

func (m *wording) readText(text, title string) {
	const sampleBytes = 64
	sampled := min(len(text), sampleBytes)
	var digits, capitals, spaces int
	for i := 0; i < sampled; i += 8 {
		x := octet.Octet(eightBytes(text, i))
		digits += x.Between('0', '9').Count()
		capitals += x.Between('A', 'Z').Count()
		spaces += x.Equal(' ').Count()
	}
	m.digits, m.capitals, m.spaces = share(digits, sampled), share(capitals, sampled), share(spaces, sampled)
	m.commas = logarithm(int32(strings.Count(text, ",")))
	m.endsSentence = endsSentence(text)
	m.isPrice = digits > 0 && isPrice(text)
	m.isTitle = len(text) <= len(title) && 4*len(text) > len(title) && strings.Contains(title, text)
}

func isPrice(text string) bool {
	const longest = 60
	return len(text) <= longest && strings.ContainsFunc(text, isCurrency) && strings.ContainsAny(text, "0123456789")
}

func isCurrency(r rune) bool {
	return r == '$' || r == '€' || r == '£' || r == '¥' || r == '₹' || r == '円'
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	switch last {
	case '.', '!', '?', ':', '"', '”', '。', '！', '？', '।', '؟':
		return true
	}
	return false
}
