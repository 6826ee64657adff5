package titles

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	// namedNumber is such as "Chapter 3. " or "Part IV: ". "Section 21 notices" has none.
	namedNumber = regexp.MustCompile(`^(?:(?i:chapter|part|appendix|section)[\s\pZ](?:\d+|[IVX]+|[A-Z])(?:\.\d+)*[.:]|第\d+[章節节])[\s\pZ]+`)
	// bareNumber is such as "3. " or "F.12. ", and "2.1 " or "B. " before a capital. Its one group is that capital.
	bareNumber = regexp.MustCompile(`^(?:(?:\d{1,3}|[A-Z]\.\d+)(?:\.\d+)*\.[\s\pZ]+|` +
		`(?:\d{1,2}(?:\.\d+)+|[A-Z]\.|[IVX]+\.)[\s\pZ]+(\p{Lu}))`)
)

// Site is the patterns that a site's titles share. The zero value has none.
type Site struct {
	// shared has what many of them start or end with.
	shared   map[string]bool
	numbered bool
}

// Read learns the patterns of some titles.
func Read(titles []string) Site {
	counts, distinct, numbers := map[string]int{}, map[string]bool{}, map[string]bool{}
	numbered := 0
	for _, title := range titles {
		title = oneLine(title)
		if distinct[title] {
			continue
		}
		distinct[title] = true
		for head, tail := range cuts(title) {
			counts[head]++
			counts[tail]++
		}
		if number := title[:bareNumberLength(title)]; number != "" {
			numbers[number] = true
			numbered++
		}
	}
	// A few numbers are more likely sizes, versions or initials.
	const fewestNumbers, oneIn = 5, 20
	s := Site{shared: map[string]bool{}, numbered: len(numbers) >= fewestNumbers && oneIn*numbered >= len(distinct)}
	for part, count := range counts {
		if count >= 3 && 5*count >= 2*len(distinct) {
			s.shared[part] = true
		}
	}
	return s
}

// cuts yields what comes before and after each break in a title.
func cuts(title string) iter.Seq2[string, string] {
	return func(yield func(head, tail string) bool) {
		last := 0
		for start, end := range spans(title) {
			if last > 0 && !yield(title[:last], title[start:]) {
				return
			}
			last = len(title) - len(strings.TrimLeft(title[end:], ")）】"))
		}
	}
}

// Names returns what many of the titles start or end with, which is mostly the site's name.
func (s Site) Names() []string { return slices.Sorted(maps.Keys(s.shared)) }

// Own returns a title without the site's name or a section's number. It is empty if that leaves nothing.
func (s Site) Own(title string) string {
	title = oneLine(title)
	if s.shared[title] {
		return ""
	}
	start, end := 0, len(title)
	for head, tail := range cuts(title) {
		if s.shared[tail] {
			end = len(head)
			break
		}
		if s.shared[head] {
			start = len(title) - len(tail)
		}
	}
	return s.Unnumbered(title[min(start, end):end])
}

// Unnumbered returns a title or a heading without the number of its section. A number without a word such as
// "Chapter" is taken for one only on a site that numbers many of its titles.
func (s Site) Unnumbered(title string) string {
	title = title[len(namedNumber.FindString(title)):]
	if s.numbered {
		return title[bareNumberLength(title):]
	}
	return title
}

func bareNumberLength(title string) int {
	if match := bareNumber.FindStringSubmatch(title); match != nil {
		return len(match[0]) - len(match[1])
	}
	return 0
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
