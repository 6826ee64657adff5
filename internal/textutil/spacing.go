package textutil

import "strings"

// SingleSpaced returns a page's text with its code spaced as its prose is: each run of white space is one newline if it
// has any, and else one space. Text that is so already is not copied.
func SingleSpaced(text string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		if text[i] > ' ' {
			continue
		}
		run := text[i : len(text)-len(strings.TrimLeft(text[i:], " \t\n"))]
		if run == "" || run == " " || run == "\n" {
			continue
		}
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
	return out.String() + text[copied:]
}
