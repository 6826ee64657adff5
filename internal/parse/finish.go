package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// texts are the finished channels.
type texts [2]string

// trim returns a range without the white space at its ends.
func (t *texts) trim(r textRange) textRange {
	text := t[r.channel]
	for r.start < r.end && isSpace(text[r.start]) {
		r.start++
	}
	for r.start < r.end && isSpace(text[r.end-1]) {
		r.end--
	}
	return r
}

// of returns up to limit bytes of a range, or of label if that has no text.
func (t *texts) of(r textRange, label string, limit int) string {
	r = t.trim(r)
	return oneLine(cmp.Or(t[r.channel][r.start:r.end], collapse(label)), limit)
}

// span returns where a range's words lie in the visible text, or zero if it has none there.
func (t *texts) span(r textRange) storage.Span {
	r = t.trim(r)
	if r.channel != visible || r.start == r.end {
		return storage.Span{}
	}
	return storage.Span{Start: r.start, End: r.end}
}

// finish turns ranges into strings, and references into URLs.
func (p *parser) finish() {
	doc, details := p.doc, &p.doc.Details
	doc.texts = texts{string(p.text[visible]), string(p.text[hidden])}
	doc.hrefs = string(p.hrefs)
	doc.Text = strings.TrimRight(doc.texts[visible], " \n")
	p.splitWords(doc.texts[visible])
	if p.main.rank > 0 {
		details.Main = &storage.Span{Start: min(p.main.start, len(doc.Text)), End: min(p.main.end, len(doc.Text))}
	}
	for _, heading := range p.headings {
		text := doc.texts.of(heading.text, heading.label, maxValue)
		details.Headings = append(details.Headings, storage.Heading{Level: heading.level, Text: text})
	}
	resolver := p.newResolver()
	resolver.makeLinks()
	resolver.makeDetails()
	p.finishStructuredData(resolver.base)
}

// splitWords splits the text into words once, and counts those outside menus on the way.
func (p *parser) splitWords(text string) {
	const usualWordBytes = 6
	p.words = slices.Grow(p.words, len(text)/usualWordBytes)
	inWord := func(at int) bool { return at > 0 && at < len(text) && !isSpace(text[at-1]) && !isSpace(text[at]) }
	from, cutsWord := 0, false
	for _, menu := range append(p.menus, span{len(text), len(text)}) {
		p.doc.WordCount += textutil.Split(text[from:menu.start], &p.words)
		textutil.Split(text[menu.start:menu.end], &p.words)
		cutsWord = cutsWord || inWord(menu.start) || inWord(menu.end)
		from = menu.end
	}
	if cutsWord { // Only an inline element with the role of navigation can.
		p.words = slices.AppendSeq(p.words[:0], textutil.Hashes(text))
	}
}
