package textdiff

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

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
