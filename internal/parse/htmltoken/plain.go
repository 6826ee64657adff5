package htmltoken

import (
	"bytes"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/octet"
)

// maxPlainAttributes bounds the search for a repeated name.
const maxPlainAttributes = 24

// class is the set of places in which a byte is plain.
type class uint8

const (
	space class = 1 << iota
	letter
	capital
	digit
	inName
	inAttributeName
	inBareValue
)

var classes = func() (classes [256]class) {
	for c := range classes {
		switch {
		case c == ' ' || c == '\t' || c == '\n' || c == '\f' || c == '\r':
			classes[c] = space
		case c != 0 && c != '>' && c != '&' && c != '"' && c != '\'':
			classes[c] = inBareValue
			if c > ' ' && c <= '~' && c != '/' && c != '=' {
				classes[c] |= inAttributeName
			}
		}
		switch {
		case c >= 'a' && c <= 'z':
			classes[c] |= letter | inName
		case c >= 'A' && c <= 'Z':
			classes[c] |= letter | inName | capital
		case c >= '0' && c <= '9':
			classes[c] |= digit | inName
		case c == '-', c == '_', c == ':':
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
		return html.TextToken, t.scanText(s)
	case s[1] == '/':
		end := skip(s, 2, inName)
		t.name = s[2:end]
		if classes[at(s, 2)]&letter != 0 && at(s, end) == '>' {
			length = end + 1
		}
		return html.EndTagToken, length
	case s[1] != '!' && s[1] != '?':
		return t.scanStartTag(s)
	case hasPrefixFold(s, "<!doctype"):
		return html.DoctypeToken, bytes.IndexByte(s, '>') + 1
	default:
		return html.CommentToken, commentLength(s)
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

func (t *Tokenizer) scanText(s []byte) (length int) {
	t.hasAmpersand = false
	for ; ; length++ {
		length = octet.IndexEither(s, length, '<', '&')
		if length == len(s) || startsMarkup(s[length:]) {
			return length
		}
		t.hasAmpersand = t.hasAmpersand || s[length] == '&'
	}
}

// commentLength is for a comment that ends in the usual way.
func commentLength(s []byte) int {
	body, ok := bytes.CutPrefix(s, []byte("<!--"))
	if !ok || at(body, 0) == '>' || bytes.HasPrefix(body, []byte("->")) {
		return 0
	}
	for end := 0; ; end++ {
		next := bytes.Index(body[end:], []byte("--"))
		if next < 0 {
			return 0
		}
		end += next
		switch at(body, end+len("--")) {
		case '>':
			return len("<!--") + end + len("-->")
		case '!':
			return 0
		}
	}
}

func (t *Tokenizer) scanStartTag(s []byte) (token html.TokenType, length int) {
	i := skip(s, 1, inName)
	if at(s, i) != '>' && at(s, i) != '/' && classes[at(s, i)]&space == 0 {
		return 0, 0
	}
	t.name = s[1:i]
	t.attributes = t.attributes[:0]
	t.unescaped = t.unescaped[:0]
	t.rawDue = startsRawText(t.name)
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
	for end = i; end < len(s) && classes[s[end]]&inAttributeName != 0; end++ {
		seen |= classes[s[end]]
	}
	if end == i {
		return 0
	}
	name := s[i:end]
	if seen&capital != 0 {
		name = bytes.ToLower(name)
	}
	for i := range t.attributes {
		if bytes.Equal(t.attributes[i].Name, name) {
			return 0
		}
	}
	var value []byte
	if sign := skip(s, end, space); at(s, sign) == '=' {
		value, end = t.scanValue(s, skip(s, sign+1, space))
	}
	t.attributes = append(t.attributes, Attribute{name, value})
	return end
}

func (t *Tokenizer) scanValue(s []byte, i int) (value []byte, end int) {
	quote := at(s, i)
	if quote != '"' && quote != '\'' {
		end = skip(s, i, inBareValue)
		if end == i || at(s, end) != '>' && classes[at(s, end)]&space == 0 {
			return nil, 0
		}
		return s[i:end], end
	}
	end = octet.IndexEither(s, i+1, quote, '&')
	value, ok := s[i+1:end], true
	if at(s, end) != quote {
		length := bytes.IndexByte(s[end:], quote)
		if length < 0 {
			return nil, 0
		}
		end += length
		value, ok = t.unescapeUsual(s[i+1:end], true)
	}
	if !ok || t.hasControls && hasControls(value) {
		return nil, 0
	}
	return value, end + 1
}
