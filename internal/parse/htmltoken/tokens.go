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
	// plainRawEnd is where the raw text after a plain start tag ends, and isRaw is true while that is the token.
	plainRawEnd int
	isRaw       bool
	// searched is how far the end of such text has been looked for. No byte is searched twice.
	searched int
}

// New returns a tokenizer for a page.
func New(page []byte) *Tokenizer { return &Tokenizer{page: page} }

// Next scans the next token.
func (t *Tokenizer) Next() html.TokenType {
	t.start = t.end
	if t.start == len(t.page) {
		return html.ErrorToken
	}
	t.isRaw = t.plainRawEnd > t.start
	if t.isRaw {
		t.end = t.plainRawEnd
		return html.TextToken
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
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if t.isRaw || bytes.IndexByte(text, '&') < 0 {
		return text
	}
	if unescaped, ok := unescapeUsual(text); ok {
		return unescaped
	}
	return []byte(html.UnescapeString(string(text)))
}

// NextIsNotRawText has the content of the element just started read as markup.
func (t *Tokenizer) NextIsNotRawText() {
	t.plainRawEnd = 0
	if t.rawDue {
		t.rawDue = false
		t.full.NextIsNotRawText()
	}
}

// AllowCDATA sets whether a CDATA section is text, and not a comment.
func (t *Tokenizer) AllowCDATA(allow bool) { t.cdata = allow }

// maxPlainAttributes bounds the search for a repeated name.
const maxPlainAttributes = 24

// class is the set of places in which a byte is plain.
type class uint8

const (
	space class = 1 << iota
	letter
	capital
	inName
	inQuotes
	inBareValue
)

var classes = func() (classes [256]class) {
	for c := range classes {
		switch {
		case c == ' ' || c == '\t' || c == '\n' || c == '\f':
			classes[c] = space | inQuotes
		case c == '\r':
			classes[c] = space
		case c == '>':
			classes[c] = inQuotes
		case c != 0 && c != '&' && c != '"' && c != '\'':
			classes[c] = inQuotes | inBareValue
		}
		switch {
		case c >= 'a' && c <= 'z':
			classes[c] |= letter | inName
		case c >= 'A' && c <= 'Z':
			classes[c] |= letter | inName | capital
		case c >= '0' && c <= '9', c == '-', c == '_', c == ':':
			classes[c] |= inName
		}
	}
	return classes
}()

func skip(s []byte, i int, of class) int {
	for i < len(s) && classes[s[i]]&of != 0 {
		i++
	}
	return i
}

// at returns the byte at i, or 0 past the end.
func at(s []byte, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// scanPlain reads the token that s starts with. The length is 0 unless that is plain.
func (t *Tokenizer) scanPlain(s []byte) (token html.TokenType, length int) {
	switch {
	case !startsMarkup(s):
		return html.TextToken, textLength(s)
	case s[1] == '/':
		end := skip(s, 2, inName)
		t.name = s[2:end]
		if classes[at(s, 2)]&letter != 0 && at(s, end) == '>' {
			length = end + 1
		}
		return html.EndTagToken, length
	case hasPrefixFold(s, "<!doctype"):
		return html.DoctypeToken, bytes.IndexByte(s, '>') + 1
	case s[1] == '!' || s[1] == '?':
		return html.CommentToken, commentLength(s)
	default:
		token, length = t.scanStartTag(s)
		if length > 0 && startsRawText(t.name) && !t.scanCode(t.start+length) && !readsAlikeWhenRaw(s[length:], t.name) {
			length = 0
		}
		return token, length
	}
}

// hasPrefixFold is for a prefix of ASCII in lower case.
func hasPrefixFold(s []byte, prefix string) bool {
	for i := range len(prefix) {
		if c := at(s, i); c != prefix[i] && (classes[c]&capital == 0 || c|0x20 != prefix[i]) {
			return false
		}
	}
	return true
}

func startsMarkup(s []byte) bool {
	return len(s) > 1 && s[0] == '<' && (classes[s[1]]&letter != 0 || s[1] == '/' || s[1] == '!' || s[1] == '?')
}

func textLength(s []byte) int {
	for end := 0; ; end++ {
		next := bytes.IndexByte(s[end:], '<')
		if next < 0 {
			return len(s)
		}
		end += next
		if startsMarkup(s[end:]) {
			return end
		}
	}
}

// commentLength is for a comment that ends at its first two hyphens.
func commentLength(s []byte) int {
	body, ok := bytes.CutPrefix(s, []byte("<!--"))
	if !ok || at(body, 0) == '>' || at(body, 0) == '-' {
		return 0
	}
	if end := bytes.Index(body, []byte("--")); end >= 0 && at(body, end+2) == '>' {
		return len("<!--") + end + len("-->")
	}
	return 0
}

func (t *Tokenizer) scanStartTag(s []byte) (token html.TokenType, length int) {
	i := skip(s, 1, inName)
	t.name, t.attributes = s[1:i], t.attributes[:0]
	for i > 0 && len(t.attributes) <= maxPlainAttributes {
		i = skip(s, i, space)
		switch {
		case at(s, i) == '>':
			return html.StartTagToken, i + 1
		case at(s, i) == '/' && at(s, i+1) == '>':
			return html.SelfClosingTagToken, i + 2
		}
		i = t.scanAttribute(s, i)
	}
	return 0, 0
}

// scanAttribute returns where the attribute that starts at i ends, or 0 unless it is plain.
func (t *Tokenizer) scanAttribute(s []byte, i int) (end int) {
	var seen class
	for end = i; end < len(s) && classes[s[end]]&inName != 0; end++ {
		seen |= classes[s[end]]
	}
	attribute := Attribute{Name: s[i:end]}
	if seen&capital != 0 {
		attribute.Name = bytes.ToLower(attribute.Name)
	}
	for _, earlier := range t.attributes {
		if bytes.Equal(earlier.Name, attribute.Name) {
			return 0
		}
	}
	switch sign := skip(s, end, space); {
	case end == i:
		return 0
	case at(s, sign) == '=':
		attribute.Value, end = scanValue(s, skip(s, sign+1, space))
	}
	t.attributes = append(t.attributes, attribute)
	return end
}

func scanValue(s []byte, i int) (value []byte, end int) {
	quote := at(s, i)
	if quote != '"' && quote != '\'' {
		end = skip(s, i, inBareValue)
		if end == i || at(s, end) != '>' && classes[at(s, end)]&space == 0 {
			return nil, 0
		}
		return s[i:end], end
	}
	end = skip(s, i+1, inQuotes)
	if at(s, end) == quote {
		return s[i+1 : end], end + 1
	}
	length := bytes.IndexByte(s[i+1:], quote)
	if length < 0 {
		return nil, 0
	}
	value, ok := unescapeUsual(s[i+1 : i+1+length])
	if !ok || bytes.ContainsAny(value, "\r\x00") {
		return nil, 0
	}
	return value, i + length + 2
}

// readsAlikeWhenRaw reports whether an element's content gives the same tokens as raw text and as markup.
func readsAlikeWhenRaw(content, name []byte) bool {
	end := bytes.IndexAny(content, "<&\x00")
	if end < 0 || hasPrefixFold(name, "plaintext") {
		return false
	}
	rest, isEndTag := bytes.CutPrefix(content[end:], []byte("</"))
	return isEndTag && bytes.HasPrefix(rest, name) && at(rest, len(name)) == '>'
}

// startsRawText reports whether what follows a start tag is text up to its end tag.
func startsRawText(name []byte) bool {
	var lower [len("plaintext")]byte
	if len(name) < len("xmp") || len(name) > len(lower) {
		return false
	}
	for i, c := range name {
		lower[i] = c | 0x20
	}
	switch string(lower[:len(name)]) {
	case "iframe", "noembed", "noframes", "noscript", "plaintext", "script", "style", "textarea", "title", "xmp":
		return true
	}
	return false
}
