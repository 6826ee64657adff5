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

type match struct {
	storage.Span
	phrase int
}

// Snippet quotes the stretch of a page's text that shows most of the phrases, on one line, and returns where
// they are in it. It prefers running text. Without any of the phrases, it quotes the first such text.
func Snippet(text string, phrases []storage.TextPhrase) (snippet string, highlights []storage.Span) {
	matches := findMatches(text, phrases)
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

func findMatches(text string, phrases []storage.TextPhrase) (matches []match) {
	if len(phrases) == 0 {
		return nil
	}
	wanted := make([][]stemming.Token, len(phrases))
	byFirstTerm := map[string][]int{}
	for i, phrase := range phrases {
		wanted[i] = slices.Collect(stemming.Tokens(phrase.Text))
		if len(wanted[i]) > 0 {
			byFirstTerm[wanted[i][0].Term] = append(byFirstTerm[wanted[i][0].Term], i)
		}
	}
	tokens := slices.Collect(stemming.Tokens(text))
	for at, token := range tokens {
		for _, i := range byFirstTerm[token.Term] {
			here := tokens[at:min(at+len(wanted[i]), len(tokens))]
			if slices.EqualFunc(here, wanted[i], func(a, b stemming.Token) bool { return a.Term == b.Term }) {
				matches = append(matches, match{storage.Span{Start: token.Start, End: here[len(here)-1].End}, i})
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
			if !slices.Contains(seen, m.phrase) {
				seen = append(seen, m.phrase)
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
