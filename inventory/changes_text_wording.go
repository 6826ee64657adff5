package inventory

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// changeQuoteBytes is how much of a site's text a summary quotes at a time.
const changeQuoteBytes = 80

func quoteChanged(text string) string { return "“" + clipChanged(text, changeQuoteBytes) + "”" }

// clipChanged copies, so that an excerpt does not keep a page's text alive.
func clipChanged(text string, limit int) string {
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

// sharedEnds returns how many bytes, in whole words, two texts share at their start and at their end.
func sharedEnds(a, b string) (head, tail int) {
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

// changedPart returns two texts less the ends that they share.
func changedPart(before, after string) (old, updated string) {
	head, tail := sharedEnds(before, after)
	return strings.TrimSpace(before[head : len(before)-tail]), strings.TrimSpace(after[head : len(after)-tail])
}

// editContextWords is how many words a summary gives on each side of a short edit.
const editContextWords = 3

// changedInContext is [changedPart] with up to n of the shared words on each side, unless the edit is long enough
// to speak for itself.
func changedInContext(before, after string, n int) (old, updated string) {
	const contextBytes = 24
	if old, updated = changedPart(before, after); n == 0 || max(len(old), len(updated)) > changeQuoteBytes/2 {
		return old, updated
	}
	head, tail := sharedEnds(before, after)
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

// changedFrame returns two texts with an ellipsis for the longest stretch that starts one and ends the
// other, or lies whole within it: "Acme: Hats" and "Hats | Acme" give "Acme: …" and "… | Acme".
func changedFrame(before, after string) (old, updated string) {
	longest := ""
	for _, texts := range [][2]string{{before, after}, {after, before}} {
		for end := len(texts[0]); end > len(longest); end-- {
			if part := texts[0][:end]; !splitsWord(texts[0], end) && (strings.HasSuffix(texts[1], part) || end == len(texts[0]) && strings.Contains(texts[1], part)) {
				longest = part
			}
		}
	}
	if longest == "" {
		return before, after
	}
	return strings.Replace(before, longest, "…", 1), strings.Replace(after, longest, "…", 1)
}

// describeEdit says how some words became others.
func describeEdit(old, updated string) string {
	switch {
	case old == "":
		return quoteChanged(updated) + " was added"
	case updated == "":
		return quoteChanged(old) + " was dropped"
	}
	return quoteChanged(old) + " became " + quoteChanged(updated)
}
