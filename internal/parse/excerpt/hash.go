package excerpt

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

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
	for _, link := range links {
		fmt.Fprintln(&all, withoutQuery(link.URL))
	}
	for _, image := range details.Images {
		fmt.Fprintln(&all, withoutQuery(image.URL))
	}
	for _, block := range details.StructuredData {
		var value any
		if json.Unmarshal(block.JSON, &value) == nil {
			fmt.Fprintln(&all, value) // A map is printed in the order of its keys.
		}
	}
	steady := token.ReplaceAllStringFunc(clock.ReplaceAllString(all.String(), " "), func(word string) string {
		if looksRandom(word) {
			return " "
		}
		return word
	})
	sum := sha256.Sum256([]byte(steady))
	return hex.EncodeToString(sum[:16])
}

func withoutQuery(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return url
}

// looksRandom reports whether a word has a digit, or is all hexadecimal.
func looksRandom(word string) bool {
	return strings.ContainsAny(word, "0123456789") || strings.Trim(word, "abcdefABCDEF") == ""
}
