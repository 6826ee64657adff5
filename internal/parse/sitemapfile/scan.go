package sitemapfile

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// piece is what lies from one "<" to the next, or to the end of a comment or CDATA section
// and on to the next. XML has that character nowhere else, so no stray quote or bracket can
// spoil more than one piece.
type piece struct {
	// tag has no brackets. It is nil if the piece starts with anything else.
	tag []byte
	// cdata is the content of a CDATA section that it starts with, and text what follows.
	cdata, text []byte
	// stray is true if its "<" starts nothing.
	stray bool
}

type scanner struct {
	source *bufio.Reader
	buffer []byte
	err    error
}

// more adds to the buffer up to and including the next "<".
func (s *scanner) more() {
	for s.err = bufio.ErrBufferFull; errors.Is(s.err, bufio.ErrBufferFull); {
		var part []byte
		part, s.err = s.source.ReadSlice('<')
		s.buffer = append(s.buffer, part...)
	}
}

// until reads on to a mark, and returns what comes before and after it.
func (s *scanner) until(mark string) (before, after []byte) {
	for from := 0; ; s.more() {
		if i := bytes.Index(s.buffer[from:], []byte(mark)); i >= 0 {
			return s.buffer[:from+i], s.buffer[from+i+len(mark):]
		}
		from = len(s.buffer)
		if s.err != nil {
			return nil, nil
		}
	}
}

// next returns the piece after the last "<" read. It is good until the next call.
func (s *scanner) next() (p piece) {
	s.buffer = s.buffer[:0]
	s.more()
	const cdata = "![CDATA["
	switch tag, text, closed := bytes.Cut(s.buffer, []byte(">")); {
	case bytes.HasPrefix(s.buffer, []byte(cdata)):
		p.cdata, p.text = s.until("]]>")
		p.cdata = bytes.TrimPrefix(p.cdata, []byte(cdata))
	case bytes.HasPrefix(s.buffer, []byte("!--")):
		_, p.text = s.until("-->")
	case bytes.HasPrefix(s.buffer, []byte("!")), bytes.HasPrefix(s.buffer, []byte("?")):
		p.text = text
	case closed && startsName(bytes.TrimPrefix(tag, []byte("/"))):
		p.tag, p.text = tag, text
	case s.err == nil: // Or it is a tag that was cut off.
		p.stray, p.text = true, s.buffer
	}
	p.text = bytes.TrimSuffix(p.text, []byte("<"))
	return p
}

func startsName(text []byte) bool {
	return len(text) > 0 && ('a' <= text[0]|0x20 && text[0]|0x20 <= 'z' || text[0] == '_' || text[0] >= 0x80)
}

var attribute = regexp.MustCompile(`\s([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))`)

const (
	notUTF8    = "the encoding is not UTF-8"
	unbalanced = "malformed XML: its tags do not match"
)

var (
	anyEntity = regexp.MustCompile(`&#?\w{1,32};`)
	xmlEntity = regexp.MustCompile(`^(?:amp|lt|gt|quot|apos|#\d{1,8}|#x[[:xdigit:]]{1,8});`)
)

func checkAmpersands(raw []byte, warn func(string)) {
	for found := true; found; {
		_, raw, found = bytes.Cut(raw, []byte("&"))
		if found && !xmlEntity.Match(raw[:min(len(raw), 12)]) {
			warn(`malformed XML: an "&" is not escaped, or starts an entity that XML lacks`)
			return
		}
	}
}

func checkCharacters(text []byte, warn func(string)) {
	if slices.ContainsFunc(text, isControl) {
		warn("malformed XML: it has control characters")
	}
	if !utf8.Valid(text) {
		warn(notUTF8)
	}
}

func isControl(c byte) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' }

// unescape replaces XML's and HTML's entities, but only with their semicolon, so that "?a=1&copy=2" stays.
func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return anyEntity.ReplaceAllFunc(text, func(entity []byte) []byte {
		plain := html.UnescapeString(string(entity))
		if len(plain) > 1 && strings.HasSuffix(plain, ";") {
			return entity
		}
		return []byte(plain)
	})
}
