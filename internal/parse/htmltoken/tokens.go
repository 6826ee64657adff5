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
	// rawDue is true while raw text is to follow, such as a script's, and isRaw while plain raw text is the token.
	rawDue, isRaw bool
	hasAmpersand  bool
	// hasControls is true if the page has a carriage return or a NUL, which most have not.
	hasControls bool
	// unescaped has the token's values or text, if they differ from what is written.
	unescaped []byte
}

// New returns a tokenizer for a page.
func New(page []byte) *Tokenizer { return &Tokenizer{page: page, hasControls: hasControls(page)} }

func hasControls(s []byte) bool { return bytes.IndexByte(s, '\r') >= 0 || bytes.IndexByte(s, 0) >= 0 }

// Next scans the next token.
func (t *Tokenizer) Next() html.TokenType {
	t.isRaw = false
	if t.rawDue && t.full == nil && t.startRawText() {
		return html.TextToken
	}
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
		t.fallBack()
	}
	return t.scanFully()
}

// fallBack starts the full tokenizer at the present token.
func (t *Tokenizer) fallBack() {
	t.full = html.NewTokenizer(bytes.NewReader(t.page[t.start:]))
	t.fullFrom = t.start
}

func (t *Tokenizer) scanFully() html.TokenType {
	t.full.AllowCDATA(t.cdata)
	token := t.full.Next()
	t.end = t.start + len(t.full.Raw())
	t.rawDue = false
	t.attributes = t.attributes[:0]
	switch token {
	case html.TextToken:
		t.hasAmpersand = bytes.IndexByte(t.Raw(), '&') >= 0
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

// Rest returns what follows the token.
func (t *Tokenizer) Rest() []byte { return t.page[t.end:] }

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
	if t.hasControls && bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if t.isRaw || !t.hasAmpersand {
		return text
	}
	t.unescaped = t.unescaped[:0]
	if unescaped, ok := t.unescapeUsual(text, false); ok {
		return unescaped
	}
	return []byte(html.UnescapeString(string(text)))
}

// HasAmpersand reports whether a text token has one as it is written.
func (t *Tokenizer) HasAmpersand() bool { return t.hasAmpersand }

// NextIsNotRawText has the content of the element just started read as markup.
func (t *Tokenizer) NextIsNotRawText() {
	if t.rawDue && t.full != nil {
		t.full.NextIsNotRawText()
	}
	t.rawDue = false
}

// AllowCDATA sets whether a CDATA section is text, and not a comment.
func (t *Tokenizer) AllowCDATA(allow bool) { t.cdata = allow }
