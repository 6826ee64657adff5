package textcheck

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func robotsLines(text []byte) (lines []string) {
	text, _ = textutil.DecodeBOM(text)
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\r' || r == '\n' }) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 {
			lines = append(lines, strings.Join(fields, " "))
		}
	}
	return lines
}

// RobotsChange says how a robots.txt has changed, other than in comments and blank lines, or is empty.
func RobotsChange(oldText, newText []byte) string {
	before, now := robotsLines(oldText), robotsLines(newText)
	if slices.Equal(before, now) {
		return ""
	}
	// only returns the lines that one list has more often than the other.
	only := func(what string, lines, others []string) string {
		const most = 5
		counts, found := map[string]int{}, []string(nil)
		for _, line := range others {
			counts[line]++
		}
		for _, line := range lines {
			counts[line]--
			if counts[line] < 0 && len(found) < most {
				found = append(found, phrase.Quote(phrase.Clip(line, 50)))
			}
		}
		if found == nil {
			return ""
		}
		return what + " " + textutil.List(found)
	}
	return cmp.Or(phrase.Join(only("added", now, before), only("removed", before, now)), "its lines are in another order")
}
