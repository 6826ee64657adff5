package textutil

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/octet"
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
	for ; at+octet.Size < len(text); at += octet.Size {
		these, next := octet.Load(text[at:]), octet.Load(text[at+1:])
		if found := these.Below(' '+1)&next.Below(' '+1) | these.Below('\t'+1); found != 0 {
			return at + found.First()
		}
	}
	return at
}
