package hours

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// term is a day, a range of times, or a word that goes with them.
type term struct {
	prose.Token
	role          prose.Role
	opens, closes clockTime
	// inColumns is true for two times in neighbouring cells, with nothing to say that they are a range.
	inColumns bool
	// isOpenEnded is true for "from 8am".
	isOpenEnded bool
}

func (t term) is(r prose.Role) bool { return t.role&r != 0 }

func rangeAt(p prose.Text, first prose.Token) (term, bool) {
	opens, ok := clockAt(p, first)
	if !ok {
		return term{}, false
	}
	t := term{Token: first, role: timeRange, opens: opens}
	next := p.After(opens.end)
	switch {
	case prose.IsRangeMark(next.Mark()):
	case next.Mark() != "":
		return t, false
	case next.IsNumber():
		t.inColumns = true
		if !opens.isExplicit || next.Gap != "\n" {
			return t, false
		}
	default:
		r := scheduleWords.Of(next.Text)
		if r&through == 0 && (r&joining == 0 || scheduleWords.Of(p.Before(first.Start).Text) != between) {
			return t, false
		}
		next = p.After(next.End())
	}
	if word, r := scheduleWords.After(p, next.Start); r == joining { // a las 14:00
		next = p.After(word.End())
	}
	if t.closes, ok = clockAt(p, next); !ok || t.inColumns && !t.closes.isExplicit {
		return t, false
	}
	t.Text = string(p[first.Start:t.closes.end])
	following := p.After(t.closes.end)
	isAmount := strings.ContainsAny(following.GapOnLine(), prose.Currencies+"%°") ||
		following.IsSpaced() && !t.closes.isExplicit && contextWords.Of(following.Text)&(month|measure) != 0
	// Without this, a date or a phone number would start with a range.
	continues := following.IsNumber() && (following.Gap == "-" || !t.closes.isExplicit && following.Gap == "/")
	return t, !isAmount && !continues
}

// openingAt reads a time that is given without an end.
func openingAt(p prose.Text, first prose.Token) (term, bool) {
	if !first.IsNumber() || clockWords.Of(p.Before(first.Start).Text) != onwards {
		return term{}, false
	}
	opens, ok := clockAt(p, first)
	if !ok || !opens.isExplicit || strings.ContainsAny(p.After(opens.end).GapOnLine(), prose.Currencies+"%") {
		return term{}, false
	}
	first.Text = string(p[first.Start:opens.end])
	return term{Token: first, role: timeRange, opens: opens, closes: clockTime{hasAMPM: true, isVague: true}, isOpenEnded: true}, true
}

// maxTerms is room for seven days with a break in each, and their joining words.
const maxTerms = 80

const termMarks = prose.Dashes + "~〜→,;:.&/+|·•()、・【】"

func isTermGap(gap string) bool {
	return len(gap) <= 60 && prose.ConsistsOf(withoutDecoration(gap), termMarks)
}

// withoutDecoration returns a gap with a space for each icon, asterisk or row of dots.
func withoutDecoration(gap string) string {
	if i := strings.Index(gap, "..."); i >= 0 {
		gap = gap[:i] + " " + strings.TrimLeft(gap[i:], ".")
	}
	return strings.Map(func(r rune) rune {
		if r == '*' || r == '…' || r > unicode.MaxLatin1 && unicode.In(r, unicode.So, unicode.Mn, unicode.Cf, unicode.Co) {
			return ' '
		}
		return r
	}, gap)
}

func termsFrom(p prose.Text, from int) (terms []term) {
	for len(terms) < maxTerms {
		t, ok := rangeAt(p, p.After(from))
		if !ok {
			t, ok = openingAt(p, p.After(from))
		}
		if !ok {
			t.Token, t.role = scheduleWords.After(p, from)
		}
		if t.role == 0 || !isTermGap(t.Gap) {
			break
		}
		if t.is(closed) { // "closed 1-2pm" is a remark, and its times are not open ones.
			if times, ok := rangeAt(p, p.After(t.End())); ok && times.IsSpaced() {
				break
			}
		}
		if t.is(through) && t.is(everyDay) { // "to" and "do" are Thursday in Finnish and German.
			t.role = thursday
			next := p.After(t.End())
			afterTerm := t.IsSpaced() && len(terms) > 0 && !terms[len(terms)-1].is(joining)
			if afterTerm && !t.IsCapitalised() && next.IsSpaced() && scheduleWords.Of(next.Text)&everyDay != 0 {
				t.role = through
			}
		}
		terms = append(terms, t)
		from = t.End()
	}
	return terms
}

type clockTime struct {
	minutes, end int
	// isExplicit is false for a bare number. hasAMPM is true with "am" or "pm", and isVague for "late".
	isExplicit, hasAMPM, isVague bool
}

// clockAt reads a time such as 9, 9:30, 9.30 p.m., 9h30, 9時半 or noon.
func clockAt(p prose.Text, t prose.Token) (c clockTime, ok bool) {
	if !t.IsNumber() {
		r := clockWords.Of(t.Text)
		c = clockTime{end: t.End(), isExplicit: true, hasAMPM: true, isVague: r&late != 0}
		if r&noon != 0 {
			c.minutes = halfDay
		}
		return c, r&(noon|midnight|late) != 0
	}
	hour, _ := strconv.Atoi(t.Text)
	if len(t.Text) > 2 || hour > 29 { // Japanese bars close at 26:00.
		return c, false
	}
	c = clockTime{minutes: hour * 60, end: t.End()}
	takeMinutes := func(t prose.Token) bool {
		if len(t.Text) != 2 || !t.IsNumber() || t.Text[0] > '5' {
			return false
		}
		minutes, _ := strconv.Atoi(t.Text)
		c.minutes += minutes
		c.end = t.End()
		c.isExplicit = true
		return true
	}
	next := p.After(c.end)
	hasMinutes := (next.Gap == ":" || next.Gap == ".") && takeMinutes(next)
	if hasMinutes {
		next = p.After(c.end)
		if next.Gap == ":" && next.Text == "00" {
			c.end = next.End()
			next = p.After(next.End())
		}
	}
	if next.IsNumber() {
		return c, next.Gap != "." && next.Gap != ":"
	}
	if next.Gap != "" && !next.IsSpaced() {
		return c, true
	}
	suffix, end := next.Text, next.End()
	if m := p.After(end); len(suffix) == 1 && (m.Gap == "." || m.Gap == ". ") && strings.EqualFold(m.Text, "m") {
		suffix += "m"
		end = m.End()
		if p.ByteAt(end) == '.' {
			end++
		}
	}
	if next.Gap == "" && (suffix == "a" || suffix == "p") { // 9a-5p
		suffix += "m"
	}
	switch r := clockWords.Of(suffix); {
	case r&(morning|afternoon) != 0:
		c.minutes %= halfDay
		if r == afternoon {
			c.minutes += halfDay
		}
		c.end = end
		c.isExplicit = true
		c.hasAMPM = true
	case r&(noon|midnight) != 0 && hour == 12:
		return clockAt(p, next)
	case r == oClock:
		c.end, c.isExplicit = end, true
		// "18 h 30" is one time, and "12h 14h" two.
		more := p.After(end)
		continues := more.Gap == "" || more.IsSpaced() && suffix == "h" && p.After(more.End()).Text != "h"
		if !hasMinutes && len(suffix) <= 3 && continues {
			if takeMinutes(more) && strings.HasPrefix(string(p[c.end:]), "分") {
				c.end += len("分")
			} else if more.Text == "半" {
				c.minutes += 30
				c.end = more.End()
			}
		}
	}
	return c, true
}
