package business

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// scan adds the kinds that visible text states. It looks only around numbers, and
// runs a regexp only where the words nearby call for one.
func (k *kinds) scan(text string) {
	if text == "" || k.address && k.phone && k.hours {
		return
	}
	if strings.Contains(text, "\xef\xbc") { // Full-width digits and punctuation start so.
		text = width.Fold.String(text)
	}
	k.hours = k.hours || containsAny(text, "y appointment", "ach Vereinbarung", "ur rendez-vous", "p afspraak", "年中無休")
	if !hasDigit(text) {
		return
	}
	tokens := tokenise(text)
	p := prose{text, tokens, make([]cue, len(tokens))}
	for i, t := range tokens {
		if t.isNumber() {
			k.address = k.address || p.isAddress(i)
			k.phone = k.phone || p.isPhone(i)
			k.hours = k.hours || p.isHours(i)
		}
	}
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// prose is a page's text. Its methods take the index of a number among the tokens.
type prose struct {
	text   string
	tokens []token
	cues   []cue // filled as needed
}

func (p prose) at(i int) token {
	if i < 0 || i >= len(p.tokens) {
		return token{}
	}
	return p.tokens[i]
}

// count returns how many tokens from first to last are the cue.
func (p prose) count(c cue, first, last int) int {
	n := 0
	for i := max(first, 0); i <= min(last, len(p.tokens)-1); i++ {
		if p.cues[i] == unread {
			p.cues[i] = cueOf(strings.ToLower(p.tokens[i].text))
		}
		if p.cues[i] == c {
			n++
		}
	}
	return n
}

func (p prose) is(c cue, i int) bool { return p.count(c, i, i) > 0 }

func (p prose) isAddress(i int) bool {
	if len(p.at(i).text) > 5 {
		return false
	}
	if p.is(streetCompound, i-1) || p.is(streetFirst, i+1) && p.at(i+1).text != "via" || p.at(i+1).text == "丁" {
		return true // Hauptstraße 5; 5 rue Cler; 5丁目
	}
	for n := 2; n <= 5; n++ {
		if p.is(streetLast, i+n) && p.at(i+n).isCapitalised() && !strings.Contains(p.at(i+n).gap, "\n") &&
			(p.at(i+n-1).isCapitalised() || p.at(i+n-1).gap == "") {
			return true // 5 High Street; 5 42nd St
		}
		if p.is(streetFirst, i-n) && p.at(i-n).isCapitalised() && p.at(i-1).isCapitalised() {
			return true // Via Roma 5
		}
	}
	return p.isPostcode(i)
}

func (p prose) isPostcode(i int) bool {
	before, t, next := p.at(i-1), p.at(i), p.at(i+1)
	isCode := func(t token) bool { return len(t.text) <= 2 && t.isCapitalised() && t.text == strings.ToUpper(t.text) }
	switch {
	case strings.Contains(t.gap, "〒"):
		return true
	case t.gap == "" && isCode(before): // SW1A 1AA; K1A 0B1
		return letteredPostcode.MatchString(strings.ToLower(p.text[before.start:min(len(p.text), before.start+9)]))
	case len(t.text) == 5 && len(before.text) == 2 && isCode(before): // Springfield, IL 62704
		return t.gap == " " && p.at(i-2).isCapitalised() && !p.is(reference, i-1) && !p.is(reference, i-2)
	case len(t.text) == 5: // 10115 Berlin
		return (i == 0 || strings.ContainsAny(t.gap, ",\n-")) && next.gap == " " && next.isCapitalised()
	}
	return len(t.text) == 4 && len(next.text) == 2 && isCode(next) && p.at(i+2).isCapitalised() // 1012 AB Amsterdam
}

// continues reports whether a token is a further group of digits in one number.
func (p prose) continues(i int) bool {
	t := p.at(i)
	return t.isNumber() && p.at(i-1).isNumber() && len(t.gap) <= 5 && strings.Trim(t.gap, " -.()/–‐‑−ー") == ""
}

func (p prose) isPhone(i int) bool {
	first := p.at(i)
	if p.continues(i) && !strings.HasSuffix(first.gap, " (") && len(p.at(i-1).text) != 5 { // A postcode may come first.
		return false
	}
	shape, digits := make([]int, 0, 8), 0
	for j := i; len(shape) < cap(shape) && (j == i || p.continues(j)); j++ {
		shape, digits = append(shape, len(p.at(j).text)), digits+len(p.at(j).text)
	}
	if digits < 7 || strings.ContainsAny(first.gap, "#$€£¥") {
		return false
	}
	if len(shape) >= 3 && shape[1] <= 2 && p.at(i+1).gap != " " && p.at(i+1).gap == p.at(i+2).gap &&
		(shape[0] <= 2 && isYear(p.at(i+2).text) || isYear(first.text) && shape[2] <= 2) {
		return false // A date.
	}
	if p.count(phoneLabel, i-3, i-1) > 0 && !p.is(reference, i-1) || strings.ContainsAny(first.gap, "☎📞") {
		return true
	}
	if p.count(reference, i-3, i-1) > 0 || digits > 15 {
		return false
	}
	return strings.HasSuffix(strings.TrimSuffix(first.gap, "("), "+") && digits >= 9 || strings.HasSuffix(first.gap, "(+") ||
		slices.Equal(shape, []int{3, 3, 4}) || slices.Equal(shape, []int{1, 3, 3, 4}) ||
		first.text[0] == '0' && shape[0] > 1 && len(shape) > 1 && digits >= 10 && digits <= 12
}

func isYear(s string) bool { return len(s) == 4 && (s[:2] == "19" || s[:2] == "20") }

const timeOfDay = `\d\d?((?:[:.]\d\d)? ?(?:[ap]\.?m\.?|uhr|uur|h ?\d\d|h|u|時(?:\d\d分|半)?)|[:.]\d\d)?`

var timeRange = regexp.MustCompile(`^` + timeOfDay + `\s*(?:[-–—~〜～]|to|till?|until|bis|à|a|alle|tot|から)\s*(?:las )?(?:` +
	timeOfDay + `(?:\D|$)|noon|midnight|late|close)`)

func (p prose) isHours(i int) bool {
	t := p.at(i)
	if len(t.text) > 2 {
		return false
	}
	isLabelled := p.count(hoursLabel, i-6, i-1) > 0
	if next := p.at(i + 1); t.text == "24" && (next.gap == "/" && next.text == "7" && p.at(i+2).gap != "/" ||
		isLabelled && slices.Contains([]string{"h", "hours", "hrs", "stunden", "heures", "horas", "ore", "uur", "時"}, strings.ToLower(next.text))) {
		return true
	}
	days := p.count(dayName, i-5, i-1)
	if !isLabelled && days == 0 && p.count(dayName, i+2, i+8) == 0 {
		return false
	}
	match := timeRange.FindStringSubmatch(strings.ToLower(p.text[t.start:min(len(p.text), t.start+40)]))
	// Bare numbers, as in "Monday 3-5 May", need more to go on.
	return match != nil && (match[1]+match[2] != "" || isLabelled || days > 1)
}
