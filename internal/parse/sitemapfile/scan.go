package sitemapfile

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"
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
