package pattern

import (
	"bytes"
	"io"
	"iter"
	"regexp"
	"unicode/utf8"
)

const (
	meterBatch = 256
	// shortSearch is the product of characters and instructions up to which package regexp has a faster engine, though not
	// for a reader. maxUnmetered bounds the work of such searches in one text.
	shortSearch  = 256 << 10
	maxUnmetered = 256
)

// AllMetered is [Pattern.All] that tells read, in batches, how many characters package regexp reads. That may be the whole
// text for each match, and read can panic to end the search. Some searches of a short text go untold, as they are faster so.
func (p *Pattern) AllMetered(text []byte, read func(characters int)) iter.Seq[[]int] {
	m := &meter{pattern: p, read: read, unmetered: maxUnmetered, spare: len(text) / 2}
	return p.all(text, m.find)
}

// meter hands a text to package regexp one character at a time, which is the only way to count or stop its work.
type meter struct {
	pattern *Pattern
	read    func(characters int)
	unread  []byte
	count   int
	// unmetered is how many more short searches may go untold, and spare how many characters failed tries at a prefix may read.
	unmetered, spare int
}

func (m *meter) find(expr *regexp.Regexp, text []byte) []int {
	switch p := m.pattern; {
	case m.unmetered > 0 && len(text) <= shortSearch/p.size:
		m.unmetered--
		return expr.FindSubmatchIndex(text)
	case expr == p.anywhere && len(p.prefix) > 0:
		return m.findAtPrefix(text)
	}
	return m.run(expr, text)
}

// findAtPrefix tries only the places that have the prefix, as package regexp does for anything but a reader.
func (m *meter) findAtPrefix(text []byte) []int {
	for at := 0; ; at++ {
		skip := bytes.Index(text[at:], m.pattern.prefix)
		if skip < 0 {
			return nil
		}
		at += skip
		if m.spare <= 0 {
			return shift(m.run(m.pattern.anywhere, text[at:]), at, 0)
		}
		before := m.count
		if match := m.run(m.pattern.atStart, text[at:]); match != nil {
			return shift(match, at, 0)
		}
		m.spare -= m.count - before
	}
}

func (m *meter) run(expr *regexp.Regexp, text []byte) []int {
	m.unread = text
	return expr.FindReaderSubmatchIndex(m)
}

func (m *meter) ReadRune() (r rune, size int, err error) {
	if len(m.unread) == 0 {
		return 0, 0, io.EOF
	}
	if m.count++; m.count%meterBatch == 0 {
		m.read(meterBatch)
	}
	r, size = utf8.DecodeRune(m.unread)
	m.unread = m.unread[size:]
	return r, size, nil
}
