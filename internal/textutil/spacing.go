package textutil

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// SingleSpaced returns a page's text with its code spaced as its prose is: each run of white space is one newline if it
// has any, and else one space. Text that is so already is not copied.
func SingleSpaced(text string) string {
	var out strings.Builder
	copied := 0
	for i := skipSingleSpaced(text, 0); i < len(text); i = skipSingleSpaced(text, i+1) {
		end := i
		for end < len(text) && (text[end] == ' ' || text[end] == '\t' || text[end] == '\n') {
			end++
		}
		run := text[i:end]
		if run == "" || run == " " || run == "\n" {
			continue
		}
		out.Grow(len(text) - copied)
		out.WriteString(text[copied:i])
		if strings.Contains(run, "\n") {
			out.WriteByte('\n')
		} else {
			out.WriteByte(' ')
		}
		copied = i + len(run)
		i = copied - 1
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

// skipSingleSpaced passes over text without a tab or two spaces or controls in a row, eight bytes at once.
func skipSingleSpaced(text string, at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	// upTo sets the top bit of each byte that is at most some character.
	upTo := func(x, last uint64) uint64 { return tops &^ (x | (x&^tops + (0x7f-last)*ones)) }
	for ; at+9 <= len(text); at += 8 {
		x, next := binary.LittleEndian.Uint64([]byte(text[at:at+8])), binary.LittleEndian.Uint64([]byte(text[at+1:at+9]))
		if found := upTo(x, ' ')&upTo(next, ' ') | upTo(x, '\t'); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	return at
}
