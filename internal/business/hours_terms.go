package business

import (
	"slices"
	"strconv"
	"strings"
)

// clockTime is a time of day.
type clockTime struct {
	minutes, end int
	// isMarked is false for a bare number. hasHalf is true with "am" or "pm", and isVague for "late".
	isMarked, hasHalf, isVague bool
}

// clockAt reads a time such as 9, 9:30, 9.30 p.m., 9h30, 9時半 or noon.
func (p prose) clockAt(t token) (c clockTime, ok bool) {
	if !t.isNumber() {
		r := clockWords.of(t.text)
		c = clockTime{end: t.end(), isMarked: true, hasHalf: true, isVague: r&late != 0}
		if r&noon != 0 {
			c.minutes = minutesInDay / 2
		}
		return c, r&(noon|midnight|late) != 0
	}
	hour, _ := strconv.Atoi(t.text)
	if len(t.text) > 2 || hour > 29 { // Japanese bars close at 26:00.
		return c, false
	}
	c = clockTime{minutes: hour * 60, end: t.end()}
	takeMinutes := func(t token) bool {
		if len(t.text) != 2 || !t.isNumber() || t.text[0] > '5' {
			return false
		}
		minutes, _ := strconv.Atoi(t.text)
		c.minutes, c.end, c.isMarked = c.minutes+minutes, t.end(), true
		return true
	}
	next := p.after(c.end)
	hasMinutes := (next.gap == ":" || next.gap == ".") && takeMinutes(next)
	if hasMinutes {
		if next = p.after(c.end); next.gap == ":" && next.text == "00" {
			c.end, next = next.end(), p.after(next.end())
		}
	}
	if next.isNumber() {
		return c, next.gap != "." && next.gap != ":"
	}
	if next.gap != "" && !next.isSpaced() {
		return c, true
	}
	suffix, end := next.text, next.end()
	if len(suffix) == 1 && p.byteAt(end) == '.' && p.byteAt(end+1)|0x20 == 'm' {
		if suffix, end = suffix+"m", end+2; p.byteAt(end) == '.' {
			end++
		}
	}
	if next.gap == "" && (suffix == "a" || suffix == "p") { // 9a-5p
		suffix += "m"
	}
	switch r := clockWords.of(suffix); {
	case r&(morning|afternoon) != 0:
		if c.minutes %= minutesInDay / 2; r == afternoon {
			c.minutes += minutesInDay / 2
		}
		c.end, c.isMarked, c.hasHalf = end, true, true
	case r&(noon|midnight) != 0 && hour == 12:
		return p.clockAt(next)
	case r == oClock:
		c.end, c.isMarked = end, true
		if more := p.after(end); !hasMinutes && len(suffix) <= 3 && (more.gap == "" || more.isSpaced() && suffix == "h") {
			if takeMinutes(more) && strings.HasPrefix(string(p[c.end:]), "分") {
				c.end += len("分")
			} else if more.text == "半" {
				c.minutes, c.end = c.minutes+30, more.end()
			}
		}
	}
	return c, true
}

// term is a day, a range of times, or a word that goes with them.
type term struct {
	token
	role          role
	opens, closes clockTime
	// inColumns is true for two times in neighbouring cells, with nothing to say that they are a range.
	inColumns bool
}

func (t term) is(r role) bool { return t.role&r != 0 }

func isRangeMark(mark string) bool { return mark != "" && consistsOf(mark, dashes+"~〜") }

// rangeAt reads a range of times that starts with a token.
func (p prose) rangeAt(first token) (term, bool) {
	opens, ok := p.clockAt(first)
	if !ok {
		return term{}, false
	}
	t := term{token: first, role: timeRange, opens: opens}
	next := p.after(opens.end)
	switch {
	case isRangeMark(next.mark()):
	case next.mark() != "":
		return t, false
	case next.isNumber():
		if t.inColumns = true; !opens.isMarked || next.gap != "\n" {
			return t, false
		}
	default:
		r := scheduleWords.of(next.text)
		if r&through == 0 && (r&joining == 0 || scheduleWords.of(p.before(first.start).text) != between) {
			return t, false
		}
		next = p.after(next.end())
	}
	if word, r := scheduleWords.after(p, next.start); r == joining { // a las 14:00
		next = p.after(word.end())
	}
	if t.closes, ok = p.clockAt(next); !ok || t.inColumns && !t.closes.isMarked {
		return t, false
	}
	t.text = string(p[first.start:t.closes.end])
	following := p.after(t.closes.end)
	isAmount := strings.ContainsAny(following.gapOnLine(), currencies+"%°") ||
		following.isSpaced() && !t.closes.isMarked && settingWords.of(following.text)&(month|measure) != 0
	// Without this, a date or a phone number would start with a range.
	goesOn := following.isNumber() && (following.gap == "-" || !t.closes.isMarked && following.gap == "/")
	return t, !isAmount && !goesOn
}

// maxTerms is room for seven days with a break in each, and their joining words.
const maxTerms = 80

func isTermGap(gap string) bool {
	return len(gap) <= 12 && consistsOf(gap, dashes+"~〜,;:.&/+|·•()、・【】")
}

// termsFrom reads terms until something else comes.
func (p prose) termsFrom(from int) (terms []term) {
	for len(terms) < maxTerms {
		t, ok := p.rangeAt(p.after(from))
		if !ok {
			t = term{}
			t.token, t.role = scheduleWords.after(p, from)
		}
		if t.role == 0 || !isTermGap(t.gap) {
			break
		}
		if t.is(through) && t.is(everyDay) { // "to" and "do" are Thursday in Finnish and German.
			if t.role = thursday; t.isSpaced() && len(terms) > 0 && !terms[len(terms)-1].is(joining) && !t.isCapitalised() &&
				scheduleWords.of(p.after(t.end()).text)&everyDay != 0 && p.after(t.end()).isSpaced() {
				t.role = through
			}
		}
		terms, from = append(terms, t), t.end()
	}
	return terms
}

// rule is some days and their times, in either order.
type rule []term

func (r rule) has(wanted role) bool {
	return slices.ContainsFunc(r, func(t term) bool { return t.is(wanted) })
}

// days returns the days that it names, with those that lie within its ranges.
func (r rule) days() (days role) {
	var previous role
	isRange := false
	for _, t := range r {
		isRange = isRange || t.is(through) || isRangeMark(strings.TrimPrefix(t.mark(), "."))
		day := t.role & everyDay
		if day == 0 {
			continue
		}
		for d := previous; isRange && d != 0 && d&day == 0; d = (d<<1 | d>>6) & everyDay {
			days |= d
		}
		days, previous, isRange = days|day, day, false
	}
	return days
}

// rulesOf groups terms. A rule ends with a day or a time, never with a joining word.
func rulesOf(terms []term) (rules []rule) {
	var lead, seen role // the sort of term that the present rule starts with, and all that it has
	start, end := 0, 0
	for i, t := range terms {
		sort := anyDay
		if t.is(anyTime) {
			sort = anyTime
		} else if !t.is(anyDay) {
			continue
		}
		isComplete := seen&anyDay != 0 && seen&anyTime != 0
		if isComplete && (sort == lead || t.is(closed) || lead == anyTime && t.crossesLine()) || t.is(closed) && seen&timeRange != 0 {
			rules, start, seen = append(rules, terms[start:end]), end, 0
		}
		if seen == 0 {
			lead = sort
		}
		seen, end = seen|t.role, i+1
	}
	if seen != 0 {
		rules = append(rules, terms[start:end])
	}
	return rules
}
