package content

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// markKind is in the order in which marks on the same text nest, the outermost first.
type markKind uint8

const (
	imageMark markKind = iota
	superscriptMark
	subscriptMark
	struckMark
	// deletedMark is for struck text where tildes would not be read as such.
	deletedMark
	strongMark
	emphasisMark
	linkMark
	codeMark
	markKinds
)

var styleMarks = [...]markKind{
	layout.Emphasis: emphasisMark, layout.Strong: strongMark, layout.InlineCode: codeMark, layout.Struck: struckMark,
	layout.Superscript: superscriptMark, layout.Subscript: subscriptMark,
}

// mark is some text with markup around it, or the place of an image.
type mark struct {
	storage.Span
	kind  markKind
	link  *storage.Link
	image *layout.Image
}

func (m *mark) hasStars() bool { return m.kind == strongMark || m.kind == emphasisMark }

// marker finds the marks that Markdown can put on a block.
type marker struct {
	*outline
	// all has the page's marks by kind. Those of a kind are in order, and do not overlap.
	all [markKinds][]mark
	// marks and code are those of the latest block. Code is apart, since nothing can nest in it.
	marks, code []mark
	around      []mark
}

func newMarker(o *outline) *marker {
	m := &marker{outline: o}
	for _, style := range o.page.Styles {
		m.add(mark{Span: style.Text, kind: styleMarks[style.Kind]})
	}
	for i := range o.page.Links {
		if link := &o.page.Links[i]; link.Text.End > 0 && isSafe(link.URL) {
			m.add(mark{Span: m.labelOf(link.Text), kind: linkMark, link: link})
		}
	}
	return m
}

// add appends a mark, or makes one of it and an equal one that it touches.
func (m *marker) add(next mark) {
	marks := m.all[next.kind]
	if len(marks) > 0 {
		last := &marks[len(marks)-1]
		if next.Start <= last.End && (next.link == nil || next.link.URL == last.link.URL && next.link.Fragment == last.link.Fragment) {
			last.End = max(last.End, next.End)
			return
		}
		next.Start = max(next.Start, last.End)
	}
	if next.Start < next.End {
		m.all[next.kind] = append(marks, next)
	}
}

// labelOf returns the text to write a link on. Of several blocks, as in a card, it is the first heading or else the first.
func (m *marker) labelOf(link storage.Span) (label storage.Span) {
	blocks := dropWhile(m.page.Blocks, func(block *layout.Block) bool { return block.Text.End <= link.Start })
	for i := 0; i < len(blocks) && blocks[i].Text.Start < link.End; i++ {
		block := &blocks[i]
		if !block.Main || block.Text.Start == block.Text.End {
			continue
		}
		if block.Kind == layout.Heading {
			return overlap(block.Text, link)
		}
		label = cmp.Or(label, overlap(block.Text, link))
	}
	return label
}

func overlap(a, b storage.Span) storage.Span {
	return storage.Span{Start: max(a.Start, b.Start), End: min(a.End, b.End)}
}

// find sets the marks and the code of some text of the block with an index. The marks nest, and are in the order of their starts.
func (m *marker) find(index int, piece, text storage.Span) {
	block := &m.page.Blocks[index]
	m.marks, m.code = m.marks[:0], m.code[:0]
	if block.Kind == layout.Code && text.Start < text.End {
		m.code = append(m.code, mark{Span: text})
		return
	}
	m.code = m.appendWithin(m.code, codeMark, text)
	for kind := range codeMark {
		m.marks = m.appendWithin(m.marks, kind, text)
	}
	if block.Kind == layout.Heading || block.Kind == layout.Term {
		m.marks = slices.DeleteFunc(m.marks, func(inner mark) bool {
			return inner.hasStars() || inner.link != nil && inner.link.URL == m.page.URL && inner.Span == text
		})
	}
	if block.Kind == layout.Term && text.Start < text.End {
		m.marks = append(m.marks, mark{Span: text, kind: strongMark})
	}
	images := m.imagesIn(index, piece)
	for i := range images {
		at := min(max(images[i].At, text.Start), text.End)
		m.marks = append(m.marks, mark{Span: storage.Span{Start: at, End: at}, image: &images[i]})
	}
	slices.SortStableFunc(m.marks, compareMarks)
	m.keepReadable(text)
	if m.readsAsDefinition(text) {
		m.code = m.code[:0]
	}
}

// compareMarks puts marks in the order of their starts. At one place an image is first, and then the longest.
func compareMarks(a, b mark) int {
	if a.image != nil || b.image != nil {
		return cmp.Or(a.Start-b.Start, int(a.kind)-int(b.kind))
	}
	return cmp.Or(a.Start-b.Start, b.End-a.End, int(a.kind)-int(b.kind))
}

// readsAsDefinition reports whether a text starts with a link that holds "]:", which cannot be escaped in code.
func (m *marker) readsAsDefinition(text storage.Span) bool {
	return len(m.marks) > 0 && m.marks[0].link != nil && m.marks[0].Start == text.Start &&
		strings.Contains(m.page.Text[text.Start:m.marks[0].End], "]:")
}

func (m *marker) appendWithin(marks []mark, kind markKind, text storage.Span) []mark {
	for _, found := range dropWhile(m.all[kind], func(before *mark) bool { return before.End <= text.Start }) {
		if found.Start >= text.End {
			break
		}
		found.Span = trim(m.page.Text, overlap(found.Span, text), layout.Paragraph)
		if found.Start < found.End {
			marks = append(marks, found)
		}
	}
	return marks
}

// keepReadable makes the marks nest, and drops those that would not be read back.
func (m *marker) keepReadable(text storage.Span) {
	kept, around := m.marks[:0], m.around[:0]
	starsEnd := -1
	for i, next := range m.marks {
		for len(around) > 0 && around[len(around)-1].End <= next.Start {
			if last := &around[len(around)-1]; last.hasStars() {
				starsEnd = last.End
			}
			around = around[:len(around)-1]
		}
		if len(around) > 0 {
			next.End = min(next.End, around[len(around)-1].End)
		}
		isLeaf := i+1 == len(m.marks) || m.marks[i+1].Start >= next.End
		switch {
		case next.kind == struckMark && (!m.flanks(next.Span, text, isLeaf) || m.touchesTilde(next.Span)):
			next.kind = deletedMark
		case next.hasStars() && (next.Start == starsEnd || sharesStars(&next, around) || m.isInCode(next.Span)):
			continue
		case next.hasStars() && !m.flanks(next.Span, text, isLeaf):
			continue
		}
		kept = append(kept, next)
		around = append(around, next)
	}
	m.marks, m.around = kept, around
}

// sharesStars reports whether a mark starts with longer emphasis around it. Three stars would leave in doubt which one ends.
func sharesStars(inner *mark, around []mark) bool {
	return slices.ContainsFunc(around, func(outer mark) bool {
		return outer.hasStars() && outer.Start == inner.Start && outer.End > inner.End
	})
}

func (m *marker) isInCode(span storage.Span) bool {
	code := dropWhile(m.code, func(before *mark) bool { return before.End <= span.Start })
	return len(code) > 0 && code[0].Start <= span.Start && span.End <= code[0].End
}

// flanks reports whether delimiters around a span open and close. Within a word, they must touch a letter and no other markup.
func (m *marker) flanks(span, text storage.Span, isLeaf bool) bool {
	inner := m.page.Text[span.Start:span.End]
	before, _ := utf8.DecodeLastRuneInString(m.page.Text[text.Start:span.Start])
	first, _ := utf8.DecodeRuneInString(inner)
	last, _ := utf8.DecodeLastRuneInString(inner)
	after, _ := utf8.DecodeRuneInString(m.page.Text[span.End:text.End])
	opens := span.Start == text.Start || endsWord(before) ||
		isLeaf && isWordRune(first) && !m.isInCode(storage.Span{Start: span.Start, End: span.Start + 1})
	closes := span.End == text.End || endsWord(after) ||
		isLeaf && isWordRune(last) && !m.isInCode(storage.Span{Start: span.End - 1, End: span.End})
	return opens && closes && !isInvisible(last)
}

// touchesTilde reports whether a delimiter would follow a tilde, which some readers add to it though it be escaped.
func (m *marker) touchesTilde(span storage.Span) bool {
	return strings.HasSuffix(m.page.Text[:span.Start], "~") || strings.HasSuffix(m.page.Text[:span.End], "~")
}

// endsWord is true of what every version of CommonMark takes for white space or punctuation.
func endsWord(r rune) bool {
	if r < utf8.RuneSelf {
		return r == ' ' || r == '\n' || isPunctuation(byte(r))
	}
	return unicode.IsPunct(r) || unicode.Is(unicode.Zs, r)
}
