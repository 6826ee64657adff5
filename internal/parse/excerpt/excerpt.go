// Package excerpt has what stands for a page where no more may be kept: a hash of what it says, and a little of its text.
// It never quotes a link's words, the title or a heading, which is often the title over again.
package excerpt

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// MaxCharacters is the length of the longest excerpt.
	MaxCharacters = 200
	// Gap stands for what is left out.
	Gap = "…"

	// withheld replaces each byte that may not be quoted. A page's text has no NUL.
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
	return Cut(gaps.ReplaceAllLiteralString(strings.Trim(textutil.SingleSpaced(p.text[p.main:]), withheld+" \n"), Gap))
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
	rest := strings.ReplaceAll(gaps.ReplaceAllLiteralString(strings.TrimSpace(textutil.SingleSpaced(p.text[start:])), Gap), "\n", " ")
	quoted := Cut(rest)
	if space := strings.LastIndexByte(quoted, ' '); len(quoted) < len(rest) && rest[len(quoted)] != ' ' && space >= span.End-start {
		return quoted[:space] // Or end in one.
	}
	return quoted
}

var gaps = regexp.MustCompile(`\x00[\x00 \n]*\x00|\x00`)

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

const (
	month   = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	weekday = `(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?`
	day     = `\d\d?(?:st|nd|rd|th)?`
)

// clock matches what a server may write anew for each request or each day.
var clock = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m\b)?`,
	weekday + `(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4})`,
	weekday + `(?:` + day + `\.? ` + month + `|` + month + ` ` + day + `),? \d{4}`,
	`\d[\d.,]* ?(?:ms|s|secs?|(?:milli)?seconds?)\b`,
	`\d+ (?:min|minute|hour|day|week)s? ago`,
	`\b1\d{9}(?:\d{3})?\b`,
}, "|"))

// token matches a word that is long enough to be random. A hyphen may lie in one, as in a UUID.
var token = regexp.MustCompile(`(?i)\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b\w{10,}\b`)

// VisibleHash tells an edit from a nonce. It covers a page's title, description, canonical, robots directives, whole text and
// structured data, and the targets of its links and images. It leaves out times, dates, words that look random, and the targets' queries.
func VisibleHash(page *storage.Page, text string, links []storage.Link, details *storage.Details) string {
	var all strings.Builder
	fmt.Fprintln(&all, page.Title, page.Description, page.Canonical, page.Robots, text)
	addTarget := func(url string) { fmt.Fprintln(&all, url[:strings.IndexByte(url+"?", '?')]) }
	for _, link := range links {
		addTarget(link.URL)
	}
	for _, image := range details.Images {
		addTarget(image.URL)
	}
	for _, block := range details.StructuredData {
		var value any
		if json.Unmarshal(block.JSON, &value) == nil {
			fmt.Fprintln(&all, value) // A map is printed in the order of its keys.
		}
	}
	sum := sha256.Sum256([]byte(WithoutTokens(clock.ReplaceAllString(all.String(), " "))))
	return hex.EncodeToString(sum[:16])
}

// WithoutTokens returns a text with a space for each word that looks random.
func WithoutTokens(text string) string {
	return token.ReplaceAllStringFunc(text, func(word string) string {
		if strings.ContainsAny(word, "0123456789") || strings.Trim(word, "abcdefABCDEF") == "" { // It looks random.
			return " "
		}
		return word
	})
}
