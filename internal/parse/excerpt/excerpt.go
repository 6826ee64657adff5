// Package excerpt has what stands for a page where no more may be kept: a hash of what it says, and a little of its text.
// It never quotes a link's words, the title or a heading, which is often the title over again.
package excerpt

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// MaxCharacters is the length of the longest excerpt.
	MaxCharacters = 200
	// Gap stands for what is left out.
	Gap = "…"

	// withheld replaces each byte that may not be quoted. A page's text has no control characters.
	withheld = "\x00"
	// maxHeadingLines is how many lines a heading is looked for on.
	maxHeadingLines = 6
)

// Page is what may be quoted of a page's text, at the same offsets.
type Page struct {
	text string
	main int
}

// New takes a page as it is in memory, with all of its text.
func New(text string, links []storage.Link, details *storage.Details) Page {
	quotable := []byte(text)
	for _, link := range links {
		clear(quotable[link.Text.Start:link.Text.End])
	}
	headings := map[string]bool{}
	for _, heading := range details.Headings {
		headings[heading.Text] = true
	}
	// A heading has lines to itself, and its Text has spaces between them.
	flat, start := strings.ReplaceAll(text, "\n", " "), 0
	if len(details.Titles) > 0 && details.Titles[0] != "" {
		title, at := details.Titles[0], 0
		for before := range strings.SplitSeq(flat, title) {
			at += len(before)
			clear(quotable[at:min(at+len(title), len(text))])
			at += len(title)
		}
	}
	var starts []int
	for line := range strings.Lines(text) {
		starts = append(starts[max(len(starts)-maxHeadingLines+1, 0):], start)
		end := start + len(strings.TrimSuffix(line, "\n"))
		for _, from := range starts {
			if headings[strings.TrimSpace(flat[from:end])] {
				clear(quotable[from:end])
			}
		}
		start += len(line)
	}
	page := Page{text: string(quotable)}
	if main := details.Main; main != nil && main.End > main.Start {
		page.main = main.Start
	}
	return page
}

// Opening returns the start of the page's main content.
func (p Page) Opening() string {
	return Cut(closeGaps(strings.Trim(p.text[p.main:], withheld+" \n")))
}

// Withholds reports whether some of a stretch may not be quoted.
func (p Page) Withholds(span storage.Span) bool {
	return strings.Contains(p.text[span.Start:span.End], withheld)
}

// Around returns a stretch with what stands before and after it, on one line.
func (p Page) Around(span storage.Span) string {
	start := span.Start
	for range max(MaxCharacters-utf8.RuneCountInString(p.text[span.Start:span.End]), 0) / 2 {
		_, size := utf8.DecodeLastRuneInString(p.text[:start])
		start -= size
	}
	if space := strings.IndexAny(p.text[start:span.Start], " \n"); start > 0 && space >= 0 {
		start += space // It would begin in mid-word.
	}
	rest := strings.ReplaceAll(closeGaps(strings.TrimSpace(p.text[start:])), "\n", " ")
	quoted := Cut(rest)
	if space := strings.LastIndexByte(quoted, ' '); len(quoted) < len(rest) && rest[len(quoted)] != ' ' && space >= span.End-start {
		return quoted[:space] // Or end in one.
	}
	return quoted
}

var gaps = regexp.MustCompile(`\x00[\x00 \n]*\x00|\x00`)

func closeGaps(text string) string {
	return gaps.ReplaceAllLiteralString(text, Gap)
}

// Cut returns the first [MaxCharacters] of a text, in memory of their own.
func Cut(text string) string {
	characters := 0
	for i := range text {
		characters++
		if characters > MaxCharacters {
			return strings.Clone(strings.TrimSpace(text[:i]))
		}
	}
	return strings.Clone(text)
}
