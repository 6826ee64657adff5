// Package textdiff finds how two texts differ, and says it in a few words.
package textdiff

import (
	"slices"
	"strings"
)

// Edit is a line of text that was changed, added or dropped.
type Edit struct{ Before, After string }

// Lines returns the lines that only one of two texts has, in order, with each that was rewritten beside
// its new form. Lines that only changed places give none.
func Lines(before, after []string) (edits []Edit) {
	dropped, added := linesOnlyIn(before, after), linesOnlyIn(after, before)
	// reach bounds the search, so that a page that was written anew takes linear time.
	const reach = 24
	for _, line := range dropped {
		at := slices.IndexFunc(added[:min(len(added), reach)], func(other placedLine) bool {
			return line.above == other.above && line.below == other.below || isRewrite(line.text, other.text)
		})
		if at < 0 {
			edits = append(edits, Edit{Before: line.text})
			continue
		}
		for _, other := range added[:at] {
			edits = append(edits, Edit{After: other.text})
		}
		edits = append(edits, Edit{line.text, added[at].text})
		added = added[at+1:]
	}
	for _, line := range added {
		edits = append(edits, Edit{After: line.text})
	}
	return edits
}

// placedLine is a line with its neighbours.
type placedLine struct{ above, text, below string }

func linesOnlyIn(lines, others []string) (only []placedLine) {
	start := 0
	for start < min(len(lines), len(others)) && lines[start] == others[start] {
		start++
	}
	counts := make(map[string]int, len(others)-start)
	for _, line := range others[start:] {
		counts[line]++
	}
	padded := slices.Concat([]string{""}, lines, []string{""})
	for i := start; i < len(lines); i++ {
		counts[lines[i]]--
		if counts[lines[i]] < 0 && lines[i] != "" {
			only = append(only, placedLine{padded[i], lines[i], padded[i+2]})
		}
	}
	return only
}

// isRewrite reports whether two lines share half of the shorter at their ends, or differ only in figures.
func isRewrite(a, b string) bool {
	if head, tail := SharedEnds(a, b); 2*(head+tail) >= min(len(a), len(b)) {
		return true
	}
	shape := Shape(a)
	return shape != "" && shape == Shape(b)
}

// calendarWords are English: a date in another language has the same shape only within its month.
const calendarWords = " jan january feb february mar march apr april may jun june jul july aug august sep sept september" +
	" oct october nov november dec december mon monday tue tuesday wed wednesday thu thursday fri friday sat saturday sun sunday am pm "

// Shape returns a short line that has figures with "#" for each run of numbers and words of a date. For
// any other line it is empty.
func Shape(line string) string {
	const digits, longest = "0123456789", 200
	if len(line) > longest || !strings.ContainsAny(line, digits) {
		return ""
	}
	var shape []string
	for word := range strings.FieldsSeq(line) {
		if strings.ContainsAny(word, digits) || strings.Contains(calendarWords, " "+strings.ToLower(strings.Trim(word, ".,"))+" ") {
			word = "#"
			if len(shape) > 0 && shape[len(shape)-1] == word {
				continue
			}
		}
		shape = append(shape, word)
	}
	return strings.Join(shape, " ")
}

// CommonExtent cuts two texts, of which a crawl kept only the start, after the last stretch of lines that both
// have. Otherwise a word added at the top would seem to drop one at the bottom.
func CommonExtent(before, after []string) ([]string, []string) {
	// A stretch has leastBytes, and is sought until farthest lines have been cut in all.
	const leastBytes, farthest = 40, 400
	before, after = before[:len(before)-1], after[:len(after)-1] // Those may be cut in two.
	endAlike := func(i, j int) bool {
		size := 0
		for ; size < leastBytes && i > 0 && j > 0 && before[i-1] == after[j-1]; i, j = i-1, j-1 {
			size += len(before[i-1])
		}
		return size >= leastBytes
	}
	for cut := range min(farthest, len(before)+len(after)) {
		for fromBefore := range cut + 1 {
			if i, j := len(before)-fromBefore, len(after)-(cut-fromBefore); endAlike(i, j) {
				return before[:i], after[:j]
			}
		}
	}
	return before, after
}
