// Package textcheck finds the faults that a string shows by itself: in a page's text, a language tag, an href or a robots.txt.
package textcheck

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/language"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// FindPlaceholder returns where “lorem ipsum” starts, or -1. It passes over Cicero's own “dolorem ipsum”.
func FindPlaceholder(text string) int {
	for _, spelling := range [...]string{"orem ipsum", "orem Ipsum", "OREM IPSUM"} {
		for from := 0; ; {
			i := strings.Index(text[from:], spelling)
			if i < 0 {
				break
			}
			at := from + i - 1
			if at >= 0 && text[at]|0x20 == 'l' && !strings.EqualFold(text[max(at-2, 0):at], "do") {
				return at
			}
			from += i + len(spelling)
		}
	}
	return -1
}

// FindMojibake returns where UTF-8 was read as Windows-1252 or bytes could not be read at all, or -1.
//
// Correct text can look like one such character, as “ß“” and “É»” do. So it takes two in a row, or one that
// starts as Western letters and punctuation then do.
func FindMojibake(text string) int {
	for at := range len(text) {
		if text[at] < 0xc3 || text[at] > 0xc3 && text[at] != 0xef {
			continue
		}
		rest := text[at:]
		previous, _ := utf8.DecodeLastRuneInString(text[:at])
		if after, found := strings.CutPrefix(rest, "\uFFFD"); found {
			// Standing alone, it may be the subject of the text.
			next, _ := utf8.DecodeRuneInString(after)
			if unicode.IsLetter(previous) || unicode.IsLetter(next) || strings.HasPrefix(after, "\uFFFD") {
				return at
			}
			continue
		}
		length := misread(rest)
		western := strings.HasPrefix(rest, "â€") ||
			(strings.HasPrefix(rest, "Ã") || strings.HasPrefix(rest, "Â")) && !endsCapitals(previous, rest)
		if length > 0 && (western || misread(rest[length:]) > 0) {
			return at
		}
	}
	return -1
}

// endsCapitals reports whether a word in capitals, such as “IRMÃ”, ends at the start of rest.
func endsCapitals(previous rune, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest[len("Ã"):])
	return unicode.IsUpper(previous) && strings.ContainsRune("”’»…®™", next)
}

// misread returns the length of the start of text that in Windows-1252 is one character of UTF-8, or 0.
func misread(text string) int {
	var raw []byte
	for at, r := range text {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if r >= 0x80 && r < 0xa0 { // As Latin-1 has them.
			b = byte(r)
			ok = true
		}
		raw = append(raw, b)
		if !ok || b < utf8.RuneSelf {
			return 0
		}
		if utf8.FullRune(raw) {
			if !utf8.Valid(raw) {
				return 0
			}
			return at + utf8.RuneLen(r)
		}
	}
	return 0
}

// DefaultCode is the hreflang for all other languages.
const DefaultCode = "x-default"

// LanguageFault says what keeps a code from being a language tag, or is empty.
func LanguageFault(code string) string {
	first, rest, _ := strings.Cut(strings.ToLower(code), "-")
	tag, err := language.Raw.Parse(code)
	base, _, _ := tag.Raw()
	switch {
	case strings.Contains(code, "_"):
		return "has “_” where “-” belongs"
	case err != nil:
		return "is not a language code, or a language and a region"
	case len(first) == 3 && len(base.String()) == 2:
		return "should have the two-letter code " + phrase.Quote(base.String())
	case rest == "uk":
		return "should have GB for the United Kingdom"
	}
	return ""
}

// usualCodes has one code for each of the languages that have several in use.
var usualCodes = map[string]string{"nb": "no", "nn": "no", "iw": "he", "in": "id", "ji": "yi", "tl": "fil"}

// PrimaryLanguage returns a tag's language without its script and region.
func PrimaryLanguage(code string) string {
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(code)), "-")
	return cmp.Or(usualCodes[first], first)
}

// HreflangFault is [LanguageFault], but takes only what Google does: an ISO 639-1 language, a script and an ISO 3166-1 country.
func HreflangFault(code string) string {
	if code == DefaultCode {
		return ""
	}
	if fault := LanguageFault(code); fault != "" {
		return fault
	}
	tag := language.Raw.Make(code)
	base, script, region := tag.Raw()
	if bare, _ := language.Raw.Compose(base, script, region); bare.String() != tag.String() || base.String() == "und" {
		return "is not a language code, or a language and a region"
	}
	switch first, _, _ := strings.Cut(code, "-"); {
	case len(first) > 2:
		return "has a three-letter language code, which Google does not support"
	case strings.ContainsAny(code, "0123456789"):
		return "has a number for its region, which Google does not support"
	case region.String() != "ZZ" && (!region.IsCountry() || region.IsGroup()):
		return "has a region that is not a country"
	}
	return ""
}

func robotsLines(text []byte) (lines []string) {
	text, _ = textutil.DecodeBOM(text)
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\r' || r == '\n' }) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 {
			lines = append(lines, strings.Join(fields, " "))
		}
	}
	return lines
}

// RobotsChange says how a robots.txt has changed, other than in comments and blank lines, or is empty.
func RobotsChange(oldText, newText []byte) string {
	before, now := robotsLines(oldText), robotsLines(newText)
	if slices.Equal(before, now) {
		return ""
	}
	// only returns the lines that one list has more often than the other.
	only := func(what string, lines, others []string) string {
		const most = 5
		counts, found := map[string]int{}, []string(nil)
		for _, line := range others {
			counts[line]++
		}
		for _, line := range lines {
			counts[line]--
			if counts[line] < 0 && len(found) < most {
				found = append(found, phrase.Quote(phrase.Clip(line, 50)))
			}
		}
		if found == nil {
			return ""
		}
		return what + " " + textutil.List(found)
	}
	return cmp.Or(phrase.Join(only("added", now, before), only("removed", before, now)), "its lines are in another order")
}
