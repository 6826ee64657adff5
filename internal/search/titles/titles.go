// Package titles divides a page's title into its parts, such as the page's name, a subtitle and the site's name.
package titles

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Parts yields the parts of a title. None is empty or has space at an end.
func Parts(title string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := range spans(title) {
			if !yield(title[start:end]) {
				return
			}
		}
	}
}

func spans(title string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start, at := 0, 0; start < len(title); {
			size := breakAt(title, at)
			if size == 0 && at < len(title) {
				at++
				continue
			}
			part := strings.TrimLeftFunc(title[start:at], unicode.IsSpace)
			start = at - len(part)
			if part != "" && !yield(start, start+len(strings.TrimRightFunc(part, unicode.IsSpace))) {
				return
			}
			start = at + size
			at += size
		}
	}
}

// breakAt returns the length of the sign that divides a title at a byte, or 0. Most divide it only next to a space,
// so that "e-bike", "10:30", "std::map" and "open()" stay whole.
func breakAt(title string, at int) int {
	const dashes = "-–—·•»›/"
	before, rest := title[:at], title[at:]
	switch r, size := utf8.DecodeRuneInString(rest); {
	case r == utf8.RuneError || unicode.IsLetter(r):
	case strings.ContainsRune("|｜：（）【】", r), r == '(' && endsInSpace(before):
		return size
	case r == ')' && !strings.HasSuffix(before, "(") && (len(rest) == size || startsWithSpace(rest[size:])):
		return size
	case (r == '[' || r == ']') && at >= closingBracket(title):
		return size
	case r == ':' && !strings.HasSuffix(before, ":"):
		return signsBeforeSpace(rest, ":")
	case strings.ContainsRune(dashes, r) && endsInSpace(before):
		return signsBeforeSpace(rest, dashes)
	}
	return 0
}

// closingBracket returns where the bracketed words that end a title begin, as in "Page [Site]", or else the title's length.
func closingBracket(title string) int {
	if at := strings.LastIndex(title, " ["); at > 0 && strings.HasSuffix(title, "]") {
		return at + 1
	}
	return len(title)
}

func signsBeforeSpace(text, signs string) int {
	if rest := strings.TrimLeft(text, signs); startsWithSpace(rest) {
		return len(text) - len(rest)
	}
	return 0
}

func startsWithSpace(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsSpace(r)
}

func endsInSpace(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsSpace(r)
}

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

const closingBrackets = ")）】]"

// cuts yields what comes before and after each break in a title.
func cuts(title string) iter.Seq2[string, string] {
	return func(yield func(head, tail string) bool) {
		last := 0
		for start, end := range spans(title) {
			if last > 0 && !yield(title[:last], title[start:]) {
				return
			}
			last = len(title) - len(strings.TrimLeft(title[end:], closingBrackets))
		}
	}
}

// Names returns what many of the titles start or end with, which is mostly the site's name.
func (s Site) Names() []string {
	var names []string
	for name := range s.shared {
		if !strings.ContainsAny(name, "([（【") { // The end of "Page (Site)" has only the closing bracket.
			name = strings.TrimRight(name, closingBrackets)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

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
