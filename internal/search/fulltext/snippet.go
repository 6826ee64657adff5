package fulltext

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These are in bytes.
const (
	snippetLength = 220
	// leadIn is the most that is shown before the first match.
	leadIn = 70
	// sentenceLength is the least that running text has.
	sentenceLength = 60
)

const ellipsis = "…"

// Pattern is a word or a phrase as a text may have it: for each of its words, the forms that match, in [stemming.Lower] form.
type Pattern [][]string

type match struct {
	storage.Span
	pattern int
}

// Snippet quotes the stretch of a page's text that shows most of the patterns, on one line, and returns where
// they are in it. It prefers running text. Without any of the patterns, it quotes the first such text.
func Snippet(text string, patterns []Pattern) (snippet string, highlights []storage.Span) {
	text = compact(text)
	matches := findMatches(text, patterns)
	first := storage.Span{Start: firstProse(text)}
	if len(matches) > 0 {
		first = matches[bestMatch(text, matches)].Span
	}
	shown, before, after := around(text, first)
	shift := len(before) - shown.Start
	for _, m := range matches {
		if m.Start < shown.Start || m.End > shown.End {
			continue
		}
		if last := len(highlights) - 1; last >= 0 && m.Start+shift <= highlights[last].End {
			highlights[last].End = max(highlights[last].End, m.End+shift)
		} else {
			highlights = append(highlights, storage.Span{Start: m.Start + shift, End: m.End + shift})
		}
	}
	return before + strings.ReplaceAll(text[shown.Start:shown.End], "\n", " ") + after, highlights
}

// compact drops the empty lines of a text, and the white space that lays out its code and tables.
func compact(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// Has reports whether a text has any of the patterns.
func Has(text string, patterns []Pattern) bool { return len(findMatches(text, patterns)) > 0 }

func findMatches(text string, patterns []Pattern) (matches []match) {
	if len(patterns) == 0 {
		return nil
	}
	var spans []storage.Span
	var words []string
	for start, end := range stemming.Words(text) {
		spans = append(spans, storage.Span{Start: start, End: end})
		words = append(words, stemming.Lower(text[start:end]))
	}
	for at := range words {
		for i, pattern := range patterns {
			if end := at + len(pattern); end <= len(words) && slices.EqualFunc(pattern, words[at:end], slices.Contains) {
				matches = append(matches, match{storage.Span{Start: spans[at].Start, End: spans[end-1].End}, i})
			}
		}
	}
	return matches
}

// bestMatch returns the index of the match that a snippet should start with.
func bestMatch(text string, matches []match) (best int) {
	bestScore := 0
	for i, first := range matches {
		var seen []int
		for _, m := range matches[i:] {
			if m.Start > first.Start+snippetLength-leadIn {
				break
			}
			if !slices.Contains(seen, m.pattern) {
				seen = append(seen, m.pattern)
			}
		}
		score := 2 * len(seen)
		if isProse(text, first.Start) {
			score += 3
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

func isProse(text string, at int) bool {
	from, to := max(at-snippetLength, 0), min(at+snippetLength, len(text))
	start := from + strings.LastIndexByte(text[from:at], '\n') + 1
	block, _, _ := strings.Cut(text[start:to], "\n")
	return isSentence(block)
}

// isSentence tells a block of running text from a heading, a menu's item or a trail of breadcrumbs.
func isSentence(block string) bool {
	return len(block) >= sentenceLength &&
		(strings.Contains(block, ". ") || strings.ContainsAny(block, "。、,!?") || strings.HasSuffix(block, "."))
}

func firstProse(text string) int {
	at := 0
	for block := range strings.Lines(text) {
		if isSentence(strings.TrimSpace(block)) {
			return at
		}
		at += len(block)
	}
	return 0
}

// around returns the stretch to show for a match, and the marks for what it cuts off. It starts with the
// match's block or sentence if that is near, and cuts between words where there are spaces.
func around(text string, m storage.Span) (shown storage.Span, before, after string) {
	start := max(m.Start-leadIn, 0)
	lead := text[start:m.Start]
	switch block, sentence := strings.LastIndexByte(lead, '\n'), strings.LastIndex(lead, ". "); {
	case block > sentence:
		start += block + 1
	case sentence >= 0:
		start += sentence + 2
	case start > 0:
		start += strings.IndexByte(lead, ' ') + 1
		before = ellipsis
	}
	for start < m.Start && !utf8.RuneStart(text[start]) {
		start++
	}
	end := start + len(textutil.Truncate(text[start:], snippetLength))
	if end < len(text) && text[end] != '\n' {
		if space := strings.LastIndexAny(text[start:end], " \n"); space > snippetLength/2 && start+space >= m.End {
			end = start + space
		}
		if text[end] != '\n' {
			after = ellipsis
		}
	}
	return storage.Span{Start: start, End: start + len(strings.TrimRight(text[start:end], " \n"))}, before, after
}
