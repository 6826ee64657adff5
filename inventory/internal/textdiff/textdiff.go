// Package textdiff finds how two texts differ, and says it in a few words.
package textdiff

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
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

// QuoteBytes is how much of a site's text a summary quotes at a time.
const QuoteBytes = 80

// ExcerptBytes bounds an excerpt.
const ExcerptBytes = 160

// Quote clips a text and puts it in quotation marks.
func Quote(text string) string { return "“" + Clip(text, QuoteBytes) + "”" }

// Clip copies, so that an excerpt does not keep a page's text alive.
func Clip(text string, limit int) string {
	if len(text) > limit {
		return textutil.Truncate(text, limit) + "…"
	}
	return strings.Clone(text)
}

// splitsWord reports whether cutting text at a byte would split a word, or a number such as 3.11.
func splitsWord(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	inWord := func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)) && !textutil.Unspaced(r)
	}
	isPoint := func(i int) bool {
		return i > 0 && i+1 < len(text) && text[i] == '.' && unicode.IsDigit(rune(text[i-1])) && unicode.IsDigit(rune(text[i+1]))
	}
	last, _ := utf8.DecodeLastRuneInString(text[:at])
	next, _ := utf8.DecodeRuneInString(text[at:])
	return !utf8.RuneStart(text[at]) || inWord(last) && inWord(next) || isPoint(at) || isPoint(at-1)
}

// SharedEnds returns how many bytes, in whole words, two texts share at their start and at their end.
func SharedEnds(a, b string) (head, tail int) {
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for splitsWord(a, head) || splitsWord(b, head) {
		head--
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && (splitsWord(a, len(a)-tail) || splitsWord(b, len(b)-tail)) {
		tail--
	}
	return head, tail
}

// Changed returns two texts less the ends that they share.
func Changed(before, after string) (old, updated string) {
	head, tail := SharedEnds(before, after)
	return strings.TrimSpace(before[head : len(before)-tail]), strings.TrimSpace(after[head : len(after)-tail])
}

// ContextWords is how many words a summary gives on each side of a short edit.
const ContextWords = 3

// InContext is [Changed] with up to n of the shared words on each side, unless the edit is long enough
// to speak for itself.
func InContext(before, after string, n int) (old, updated string) {
	const contextBytes = 24
	old, updated = Changed(before, after)
	if n == 0 || max(len(old), len(updated)) > QuoteBytes/2 {
		return old, updated
	}
	head, tail := SharedEnds(before, after)
	end := len(before) - tail
	from, to := head, end
	for range n {
		from = strings.LastIndexByte(strings.TrimRight(before[:from], " "), ' ') + 1
		_, rest, _ := strings.Cut(strings.TrimLeft(before[to:], " "), " ")
		to = len(before) - len(rest)
	}
	for from = max(from, head-contextBytes); splitsWord(before, from); {
		from++
	}
	for to = min(to, end+contextBytes); splitsWord(before, to); {
		to--
	}
	lead, trail := strings.TrimLeft(before[from:head], " "), strings.TrimRight(before[end:to], " ")
	if from > 0 {
		lead = "…" + lead
	}
	if to < len(before) {
		trail += "…"
	}
	return lead + before[head:end] + trail, lead + after[head:len(after)-tail] + trail
}

// Frame returns two texts with an ellipsis for the longest stretch that starts one and ends the
// other, or lies whole within it: "Acme: Hats" and "Hats | Acme" give "Acme: …" and "… | Acme".
func Frame(before, after string) (old, updated string) {
	longest := ""
	for _, texts := range [][2]string{{before, after}, {after, before}} {
		for end := len(texts[0]); end > len(longest); end-- {
			part, isWhole := texts[0][:end], end == len(texts[0])
			if !splitsWord(texts[0], end) && (strings.HasSuffix(texts[1], part) || isWhole && strings.Contains(texts[1], part)) {
				longest = part
			}
		}
	}
	if longest == "" {
		return before, after
	}
	return strings.Replace(before, longest, "…", 1), strings.Replace(after, longest, "…", 1)
}

// Describe says how some words became others.
func Describe(old, updated string) string {
	switch {
	case old == "":
		return Quote(updated) + " was added"
	case updated == "":
		return Quote(old) + " was dropped"
	}
	return Quote(old) + " became " + Quote(updated)
}

// Excerpt returns the part of a line around a byte.
func Excerpt(line string, at int) string {
	const leadBytes = 40
	if at <= leadBytes || len(line) <= ExcerptBytes {
		return Clip(line, ExcerptBytes)
	}
	from := at - leadBytes
	for splitsWord(line, from) {
		from++
	}
	return "…" + Clip(line[from:], ExcerptBytes)
}
