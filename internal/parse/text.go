package parse

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/octet"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The longest texts that are kept, in bytes.
const (
	maxAnchor = 300
	maxValue  = 2000 // a title, heading, meta tag or microdata property
)

// channel tells the page's text from hidden text, which a title or a link in a closed menu still needs.
type channel uint8

const (
	visible channel = iota
	hidden
)

// textBuffers hold each channel's text. An element's is a range of one, so nesting copies nothing.
type textBuffers [2][]byte

type span struct{ start, end int }

type textRange struct {
	span
	channel channel
}

// toEnd extends a range over all that its channel has so far.
func (t *textBuffers) toEnd(r textRange) textRange {
	r.end = len(t[r.channel])
	return r
}

// copy returns up to limit bytes of a range, trimmed.
func (t *textBuffers) copy(s textRange, limit int) string {
	text := t[s.channel][s.start:min(s.end, s.start+limit+4)]
	return oneLine(string(bytes.TrimSpace(text)), limit)
}

// separate keeps two words apart at the start or end of an element with these traits.
func (t *textBuffers) separate(c channel, traits traits) {
	text := t[c]
	if traits&separated == 0 || len(text) == 0 {
		return
	}
	if !isSpace(text[len(text)-1]) {
		text = append(text, ' ')
		t[c] = text
	}
	if traits&inline == 0 {
		text[len(text)-1] = '\n'
	}
}

func oneLine(text string, limit int) string {
	text = textutil.Truncate(text, limit)
	if isCollapsed(text) {
		return text
	}
	return collapse(strings.ReplaceAll(text, "\n", " "))
}

// add appends text with one space for each run of white space, less control characters and soft hyphens.
func (t *textBuffers) add(c channel, text []byte) {
	n := len(t[c])
	out := slices.Grow(t[c], len(text))[:n+len(text)]
	for i := 0; i < len(text); i++ {
		for i+octet.Size < len(text) && text[i] > ' ' {
			copy(out[n:n+octet.Size], text[i:i+octet.Size])
			kept := unchanged(octet.Load(text[i:]))
			i, n = i+kept, n+kept
			if kept < octet.Size {
				break
			}
		}
		b := text[i]
		if b == 0xc2 && i+1 < len(text) && (text[i+1] == 0xa0 || text[i+1] == 0xad) {
			i++
			if text[i] == 0xad {
				continue
			}
			b = ' ' // A no-break space.
		}
		if b > ' ' {
			out[n] = b
			n++
		} else if isSpace(b) && n > 0 && out[n-1] > ' ' {
			out[n] = ' '
			n++
		}
	}
	t[c] = out[:n]
}

// unchanged returns how many bytes at the start of an octet need no more than copying, if the first is no space.
func unchanged(text octet.Octet) int {
	spaces := text.Equal(' ')
	return (text.Below(' ') | text.Equal(0xc2) | spaces&(spaces<<8)).First()
}

func (p *parser) onText() {
	if p.inert {
		return
	}
	if len(p.stack) > 0 {
		switch open := &p.stack[len(p.stack)-1]; open.tag {
		case atom.Script, atom.Style, atom.Iframe, atom.Noembed, atom.Noframes:
			if open.onClose&readJSONLD != 0 {
				p.addJSONLD(p.tokens.Text())
			}
			return
		}
	}
	text := p.tokens.Raw()
	if p.foreign || p.tokens.HasAmpersand() {
		text = p.tokens.Text()
	}
	if p.head != inBody && len(p.stack) == 0 && len(bytes.TrimSpace(text)) > 0 {
		p.leaveHead("#text")
	}
	if p.link >= 0 && p.readPermalink(text) {
		return
	}
	p.addText(text)
}

// spellOut adds text for something that the page draws.
func (p *parser) spellOut(text string) {
	p.addText([]byte(text))
	p.doc.Reworded = true
}

func (p *parser) addText(text []byte) {
	if p.inCode() {
		p.addCode(text)
		return
	}
	p.separateLinks()
	at := len(p.text[visible])
	p.text.add(p.channel, text)
	if len(p.text[visible]) == at {
		return
	}
	if !p.blockOpen {
		p.openBlock()
		p.blocks[len(p.blocks)-1].at = at
	}
	if len(p.text[visible]) > at+1 {
		p.anchor = "" // It lies before this text, and not before the next heading.
	}
}

// separateLinks keeps a link's words from those of one that ends where it starts, which a style sheet sets apart.
// Editors split one link in two, and code has links within a name, so those stay joined.
func (p *parser) separateLinks() {
	if p.target != 0 && p.lastTarget != 0 && p.target != p.lastTarget && !p.styled[layout.InlineCode] {
		p.text.separate(p.channel, separated|inline)
	}
	p.lastTarget = p.target
}

func collapse(s string) string {
	if isCollapsed(s) {
		return s
	}
	return strings.Join(strings.Fields(s), " ")
}

// isCollapsed reports whether all the white space in a text is single spaces.
func isCollapsed(s string) bool {
	for i := range len(s) {
		if c := s[i]; c <= ' ' && isSpace(c) && (c != ' ' || i > 0 && s[i-1] == ' ') {
			return false
		}
	}
	return true
}

type texts [2]string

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
	if r.start == r.end {
		return oneLine(collapse(label), limit)
	}
	return oneLine(t[r.channel][r.start:r.end], limit)
}

// span returns where a range's words lie in the visible text, or zero if it has none there.
func (t *texts) span(r textRange) storage.Span {
	r = t.trim(r)
	if r.channel != visible || r.start == r.end {
		return storage.Span{}
	}
	return storage.Span{Start: r.start, End: r.end}
}

func (p *parser) finish() {
	doc, details := p.doc, &p.doc.Details
	doc.texts = texts{string(p.text[visible]), string(p.text[hidden])}
	doc.hrefs = string(p.hrefs)
	doc.Text = strings.TrimRight(doc.texts[visible], " \n")
	p.splitWords(doc.texts[visible])
	if p.main.rank > 0 {
		details.Main = &storage.Span{Start: min(p.main.start, len(doc.Text)), End: min(p.main.end, len(doc.Text))}
	}
	details.IDs = append([]string(nil), p.ids...)
	details.Headings = slices.Grow(details.Headings, len(p.headings))
	for _, heading := range p.headings {
		text := doc.texts.of(heading.text, heading.label, maxValue)
		details.Headings = append(details.Headings, storage.Heading{Level: heading.level, Text: text})
	}
	*doc.buffers = p.buffers // They grow no more.
	resolver := p.newResolver()
	resolver.makeLinks()
	resolver.makeDetails()
	doc.base = resolver.base
	for _, item := range p.items {
		data := storage.StructuredData{Format: item.format, JSON: item.appendJSON(nil, resolver.base)}
		details.StructuredData = append(details.StructuredData, data)
	}
	doc.SchemaTypes = schemaTypes(details.StructuredData)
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
