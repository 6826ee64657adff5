// Package htmltoken splits HTML into the tokens that [html.Tokenizer] gives, several times as fast and in linear time.
//
// Nearly every token is plain: it means what it looks like, and is read where it lies. That tokenizer reads all the others.
package htmltoken

import (
	"bytes"

	"golang.org/x/net/html"
)

// minFallbackBytes is how many bytes the full tokenizer reads before it is dropped, which pays for making it. None is kept
// longer, as it clears a set at every tag, at a cost that grows with the most attributes that any tag has had.
const minFallbackBytes = 256

// Attribute has its name in lower case, and its value unescaped.
type Attribute struct{ Name, Value []byte }

// Tokenizer reads one page. What it returns must not be changed, and is good until the next token.
type Tokenizer struct {
	page       []byte
	start, end int // of the present token
	name       []byte
	attributes []Attribute

	full     *html.Tokenizer // nil if the present token is plain
	fullFrom int
	cdata    bool
	// rawDue is true while raw text is to follow, such as a script's.
	rawDue bool
}

// New returns a tokenizer for a page.
func New(page []byte) *Tokenizer { return &Tokenizer{page: page} }

// Next scans the next token.
func (t *Tokenizer) Next() html.TokenType {
	t.start = t.end
	if t.start == len(t.page) {
		return html.ErrorToken
	}
	if t.full == nil || !t.rawDue && t.start-t.fullFrom >= minFallbackBytes {
		if token, length := t.scanPlain(t.page[t.start:]); length > 0 {
			t.full = nil
			t.end = t.start + length
			return token
		}
		t.full = html.NewTokenizer(bytes.NewReader(t.page[t.start:]))
		t.fullFrom = t.start
	}
	t.full.AllowCDATA(t.cdata)
	token := t.full.Next()
	t.end = t.start + len(t.full.Raw())
	t.rawDue = false
	t.attributes = t.attributes[:0]
	switch token {
	case html.EndTagToken:
		t.name = leadingName(t.Raw()[len("</"):])
	case html.StartTagToken, html.SelfClosingTagToken:
		t.name = leadingName(t.Raw()[len("<"):])
		t.rawDue = startsRawText(t.name)
		for more := true; more; {
			var attribute Attribute
			attribute.Name, attribute.Value, more = t.full.TagAttr()
			if attribute.Name != nil {
				t.attributes = append(t.attributes, attribute)
			}
		}
	default:
	}
	return token
}

func leadingName(tag []byte) []byte { return tag[:bytes.IndexAny(tag, "/> \t\n\f\r")] }

// Raw returns the token as it is written.
func (t *Tokenizer) Raw() []byte { return t.page[t.start:t.end] }

// Name returns a tag's name as it is written.
func (t *Tokenizer) Name() []byte { return t.name }

// Attributes returns a start tag's, with only the first of each name.
func (t *Tokenizer) Attributes() []Attribute { return t.attributes }

// Text returns a text token unescaped. It may be called once for each.
func (t *Tokenizer) Text() []byte {
	if t.full != nil {
		return t.full.Text()
	}
	text := t.Raw()
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	if unescaped, ok := unescapeUsual(text); ok {
		return unescaped
	}
	return []byte(html.UnescapeString(string(text)))
}

// NextIsNotRawText has the content of the element just started read as markup.
func (t *Tokenizer) NextIsNotRawText() {
	if t.rawDue {
		t.rawDue = false
		t.full.NextIsNotRawText()
	}
}

// AllowCDATA sets whether a CDATA section is text, and not a comment.
func (t *Tokenizer) AllowCDATA(allow bool) { t.cdata = allow }
