package parse

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// The longest texts that are kept, in bytes.
const (
	maxAnchor = 300
	maxValue  = 2000 // a title, heading, meta tag or microdata property
)

// channel tells the page's text from text that is not shown, which a title or a
// link in a closed menu still needs.
type channel uint8

const (
	visible channel = iota
	hidden
)

// textBuffers hold each channel's text. An element's text is a range of one, so
// nested elements copy nothing.
type textBuffers [2][]byte

type (
	span struct{ start, end int }
	mark struct {
		channel channel
		at      int
	}
	textRange struct {
		span
		channel channel
	}
)

func (t *textBuffers) mark(c channel) mark { return mark{c, len(t[c])} }

func (t *textBuffers) since(m mark) textRange {
	return textRange{span{m.at, len(t[m.channel])}, m.channel}
}

// copy returns up to limit bytes of a range, trimmed.
func (t *textBuffers) copy(s textRange, limit int) string {
	text := t[s.channel][s.start:min(s.end, s.start+limit+4)]
	return oneLine(string(bytes.TrimSpace(text)), limit)
}

// separate keeps the next word from joining the last, if an element of these traits
// starts or ends between them.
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

// oneLine cuts an element's text to up to limit bytes on one line.
func oneLine(text string, limit int) string {
	return strings.ReplaceAll(textutil.Truncate(text, limit), "\n", " ")
}

// add appends text, writing each run of white space as one space. It leaves out
// control characters and soft hyphens.
func (t *textBuffers) add(c channel, text []byte) {
	n := len(t[c])
	out := slices.Grow(t[c], len(text))[:n+len(text)]
	for i := 0; i < len(text); i++ {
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
	if p.foreign || bytes.IndexByte(text, '&') >= 0 {
		text = p.tokens.Text()
	}
	if p.head != inBody && len(p.stack) == 0 && len(bytes.TrimSpace(text)) > 0 {
		p.leaveHead("#text")
	}
	at := len(p.text[visible])
	p.text.add(p.channel, text)
	if !p.blockOpen && len(p.text[visible]) > at {
		p.blocks = append(p.blocks, blockStart{at, p.blockTag, p.region})
		p.blockOpen = true
	}
}

// collapse writes each run of white space in an attribute as one space.
func collapse(s string) string {
	if !strings.ContainsAny(s, "\n\t\r\f") && !strings.Contains(s, "  ") {
		return s
	}
	return strings.Join(strings.Fields(s), " ")
}
