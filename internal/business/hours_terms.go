package business

import (
	"strings"
	"unicode"
)

// term is a day, a range of times, or a word that goes with them.
type term struct {
	token
	role          role
	opens, closes clockTime
	// inColumns is true for two times in neighbouring cells, with nothing to say that they are a range.
	inColumns bool
	// isOpenEnded is true for "from 8am".
	isOpenEnded bool
}

func (t term) is(r role) bool { return t.role&r != 0 }

func isRangeMark(mark string) bool { return mark != "" && consistsOf(mark, dashes+"~〜→") }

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

// openingAt reads a time that is given without an end.
func (p prose) openingAt(first token) (term, bool) {
	if !first.isNumber() || clockWords.of(p.before(first.start).text) != onwards {
		return term{}, false
	}
	opens, ok := p.clockAt(first)
	if !ok || !opens.isMarked || strings.ContainsAny(p.after(opens.end).gapOnLine(), currencies+"%") {
		return term{}, false
	}
	first.text = string(p[first.start:opens.end])
	return term{token: first, role: timeRange, opens: opens, closes: clockTime{hasHalf: true, isVague: true}, isOpenEnded: true}, true
}

// maxTerms is room for seven days with a break in each, and their joining words.
const maxTerms = 80

const termMarks = dashes + "~〜→,;:.&/+|·•()、・【】"

func isTermGap(gap string) bool { return len(gap) <= 60 && consistsOf(undecorated(gap), termMarks) }

// undecorated returns a gap with a space for each icon, asterisk or row of dots.
func undecorated(gap string) string {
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

// termsFrom reads terms until something else comes.
func (p prose) termsFrom(from int) (terms []term) {
	for len(terms) < maxTerms {
		t, ok := p.rangeAt(p.after(from))
		if !ok {
			t, ok = p.openingAt(p.after(from))
		}
		if !ok {
			t.token, t.role = scheduleWords.after(p, from)
		}
		if t.role == 0 || !isTermGap(t.gap) {
			break
		}
		if t.is(closed) { // "closed 1-2pm" is a remark, and its times are not open ones.
			if times, ok := p.rangeAt(p.after(t.end())); ok && times.isSpaced() {
				break
			}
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
