package keyphrase

import (
	"regexp"
	"strings"
)

var (
	titleBreak = regexp.MustCompile(`\s+(?:[-–—|·•»›/]|::)\s+|\s*[|｜]\s*|:\s+|\s+\(`)
	// numbering is such as "Chapter 3. ", "F.12. " and "2.1 ".
	numbering = regexp.MustCompile(`^(?:\p{L}+ (?:\d+|[IVX]+|[A-Z])(?:\.\d+)*[.:]|(?:\d{1,3}|[IVX]+|[A-Z])(?:\.\d+)*\.|\d{1,2}(?:\.\d+)+) `)
)

// Titles tells a page's own part of its title from the site's name.
type Titles struct{ shared map[string]bool }

// ReadTitles learns what many of a site's titles start or end with.
func ReadTitles(titles []string) Titles {
	counts, distinct := map[string]int{}, map[string]bool{}
	for _, title := range titles {
		if title = oneLine(title); !distinct[title] {
			distinct[title] = true
			for _, at := range titleBreak.FindAllStringIndex(title, -1) {
				counts[title[:at[0]]]++
				counts[title[at[1]:]]++
			}
		}
	}
	t := Titles{map[string]bool{}}
	for part, count := range counts {
		if count >= 3 && 5*count >= 2*len(distinct) {
			t.shared[part] = true
		}
	}
	return t
}

// Own returns a title without the site's name or a section's number. It is empty if that leaves nothing.
func (t Titles) Own(title string) string {
	title = oneLine(title)
	if t.shared[title] {
		return ""
	}
	start, end := 0, len(title)
	for _, at := range titleBreak.FindAllStringIndex(title, -1) {
		if t.shared[title[at[1]:]] {
			end = at[0]
			break
		}
		if t.shared[title[:at[0]]] {
			start = at[1]
		}
	}
	return numbering.ReplaceAllString(title[min(start, end):end], "")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
