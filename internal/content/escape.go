package content

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// escaper puts a backslash before each character of a block's text that Markdown would read as markup, and before few others.
type escaper struct {
	setting    setting
	inLink     bool
	startsLine bool
	// isPastBreak is true after the block's first line.
	isPastBreak bool
	// block is all of the text, or is empty if other text could pair with its delimiters. marks are those on it.
	block string
	marks []mark
	// pairings are those of the pairedDelimiters.
	pairings [len(pairedDelimiters)]pairing
}

const pairedDelimiters = "*_~"

// pairing is whether a block has delimiters of a kind that could enclose some text.
type pairing uint8

const (
	notYetKnown pairing = iota
	onlyOne
	// noCloser holds of the bare text. Markup beside a delimiter can make it one.
	noCloser
	mayPair
)

func newEscaper(block string, marks []mark, where setting) escaper {
	if where == inSharedCell {
		block = ""
	}
	return escaper{setting: where, startsLine: true, block: block, marks: marks}
}

func (e *escaper) isInCell() bool { return e.setting >= inCell }

var mayBeMarkup = setOf("\\`*_~[]<&|#")

func setOf(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// append appends some text of one line. Markup comes before it unless it starts the line, and after it unless it ends that.
func (e *escaper) append(out []byte, text string, endsLine bool) []byte {
	written := 0
	opener := -1
	if e.startsLine && e.setting == inParagraph {
		opener = e.blockMarkerIn(text)
	}
	for i := 0; i < len(text); i++ {
		if !mayBeMarkup[text[i]] && i != opener {
			continue
		}
		end := i + runAt(text, i)
		escaped := i
		if e.isMarkup(text, i, end, endsLine) {
			escaped = end
		} else if i == opener {
			escaped++
		}
		if strings.IndexByte("<&", text[i]) >= 0 { // Only the last of these starts anything.
			i = end - 1
		}
		for ; i < escaped; i++ {
			out = append(append(out, text[written:i]...), '\\')
			written = i
		}
		i = end - 1
	}
	return append(out, text[written:]...)
}

// isMarkup reports whether a run of one character needs escaping.
func (e *escaper) isMarkup(text string, start, end int, endsLine bool) bool {
	before, after := text[:start], text[end:]
	switch c := text[start]; c {
	case '`':
		return true
	case '\\':
		return end-start > 1 || after == "" || isPunctuation(after[0])
	case '*', '_', '~':
		isInside := before != "" && (after != "" || endsLine)
		return !isInert(c, before, after, endsLine) && e.pairingOf(c) != onlyOne && (e.pairingOf(c) != noCloser || !isInside)
	case '[':
		return e.inLink
	case ']':
		return e.inLink || strings.HasPrefix(after, "(")
	case '<':
		return startsTag(after, endsLine)
	case '&':
		return startsEntity(after)
	case '|':
		return e.isInCell()
	case '#':
		return e.setting == inHeading && after == "" && (before == "" || strings.HasSuffix(before, " "))
	}
	return false
}

// isInert reports whether a run of delimiters can neither open nor close: it has spaces on both sides, or is "_" in a word.
func isInert(c byte, before, after string, endsLine bool) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return last == ' ' && (next == ' ' || after == "" && endsLine) || c == '_' && isWordRune(last) && isWordRune(next)
}

func (e *escaper) pairingOf(c byte) pairing {
	known := &e.pairings[strings.IndexByte(pairedDelimiters, c)]
	if *known != notYetKnown {
		return *known
	}
	*known = mayPair
	isInUse := slices.ContainsFunc(e.marks, func(m mark) bool { return strings.IndexByte(delimiters[m.kind][0], c) >= 0 })
	if e.block != "" && !isInUse {
		*known = pairingIn(e.block, c)
	}
	return *known
}

func pairingIn(text string, c byte) pairing {
	first := strings.IndexByte(text, c)
	if first == strings.LastIndexByte(text, c) {
		return onlyOne
	}
	for i := first + runAt(text, first); i < len(text); i++ {
		if text[i] == c && text[i-1] != c && text[i-1] != ' ' && !isInert(c, text[:i], text[i+runAt(text, i):], false) {
			return mayPair
		}
	}
	return noCloser
}

// startsTag reports whether "<" before some text could start HTML, or a link to an address.
func startsTag(text string, endsLine bool) bool {
	if text != "" && (isLetter(text[0]) || strings.IndexByte("/!?", text[0]) >= 0) {
		return true
	}
	end := strings.IndexAny(text, " <>@")
	return end < 0 && !endsLine || end >= 0 && text[end] == '@'
}

// startsEntity reports whether "&" before some text could be a character reference.
func startsEntity(text string) bool {
	name := strings.TrimPrefix(text, "#")
	length := 0
	for length < len(name) && (isLetter(name[length]) || isDigit(name[length])) {
		length++
	}
	return length > 0 && strings.HasPrefix(name[length:], ";")
}

// blockMarkerIn returns the index of the character that would make a line other than a paragraph's, or -1.
func (e *escaper) blockMarkerIn(line string) int {
	const maxDigits, maxHashes = 9, 6
	endsAt := func(i int) bool { return i == len(line) || line[i] == ' ' || line[i] == '\t' }
	digits := 0
	for digits < len(line) && isDigit(line[digits]) {
		digits++
	}
	switch c := line[0]; {
	case digits > 0:
		if digits <= maxDigits && digits < len(line) && (line[digits] == '.' || line[digits] == ')') && endsAt(digits+1) {
			return digits
		}
	case c == '>',
		c == '#' && runAt(line, 0) <= maxHashes && endsAt(runAt(line, 0)),
		(c == '-' || c == '+' || c == '*') && endsAt(1),
		strings.IndexByte("-=:|", c) >= 0 && strings.Trim(line, "-=:| ") == "",
		c == '[' && !e.isPastBreak && (strings.Contains(e.block, "]:") || startsTask(line)):
		return 0
	}
	return -1
}

func startsTask(line string) bool {
	return strings.HasPrefix(line, "[ ]") || strings.HasPrefix(line, "[x]") || strings.HasPrefix(line, "[X]")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isPunctuation(c byte) bool { return c > ' ' && c < 0x7f && !isLetter(c) && !isDigit(c) }
