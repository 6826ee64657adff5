package business

import (
	"slices"
	"strings"
)

// setting is what the words around a schedule say of it.
type setting struct {
	// label is [hoursLabel], [openVerb] or zero, and distance how many words lie between.
	label    role
	distance int
	// isTitle is true if the label may end a name, as in "US Open".
	isTitle bool
	// An event is named on its own line, or on a line above.
	eventBeside, eventAbove, isDated, isInSentence bool
}

func (p prose) settingOf(start, end int) (s setting) {
	lines, n := 0, 0
	for t, r := range settingWords.leadingTo(p, start, 16) {
		if t.crossesLine() {
			if lines++; s.label != 0 || lines > 1 && n > 8 || lines > 5 {
				break
			}
		}
		// In a sentence, "hours" is a length of time unless a word such as "opening" comes first.
		isDuration := r&measure != 0 && (p.before(t.start).isNumber() && p.before(t.start).isSpaced() || !t.isCapitalised() && t.isSpaced())
		if r&hoursLabel != 0 && !isDuration && s.label != hoursLabel || r&openVerb != 0 && s.label == 0 && (lines == 0 || n < 4) {
			s.label, s.distance = r&(hoursLabel|openVerb), n
			s.isTitle = s.label == openVerb && t.isCapitalised() && p.before(t.start).isSpaced()
		}
		s.eventBeside = s.eventBeside || r&eventWord != 0 && lines == 0
		s.eventAbove = s.eventAbove || r&eventWord != 0 && (lines == 1 || s.label != 0)
		s.isDated = s.isDated || lines <= 1 && p.isDate(t, r)
		n++
	}
	s.isInSentence = p.before(start).isSpaced() && !p.standsApart(start, end)
	for range 6 {
		t, r := settingWords.after(p, end)
		if t.crossesLine() || strings.ContainsAny(t.gap, ".!|·•") {
			break
		}
		s.eventBeside = s.eventBeside || r&eventWord != 0 && s.label == 0
		s.isDated, end = s.isDated || p.isDate(t, r), t.end()
	}
	return s
}

// isDate reports whether a word is a month beside a number, or a number in the middle of a date.
func (p prose) isDate(t token, r role) bool {
	if r&month == 0 && !t.isNumber() {
		return false
	}
	before, after := p.before(t.start), p.after(t.end())
	if r&month == 0 {
		return len(t.text) <= 2 && before.isNumber() && after.isNumber() && before.gap == after.gap && len(after.gap) == 1 &&
			strings.ContainsAny(after.gap, "./-") && (isYear(before.text) || isYear(after.text))
	}
	if len(before.text) == 2 && !before.isNumber() { // 14th May; 14 de mayo
		before = p.before(before.start)
	}
	return before.isNumber() && !before.crossesLine() || after.isNumber() && after.isSpaced()
}

func isYear(s string) bool { return len(s) == 4 && (s[:2] == "19" || s[:2] == "20") }

// admits reports whether rules are opening hours. The less they look like a week, the more the setting must say so.
func (s setting) admits(rules []rule) bool {
	longest, isMarked, hasRange, isOpenEnded := 0, false, false, false
	for _, t := range slices.Concat(rules...) {
		if t.is(timeRange | allDay) {
			open, _ := t.span()
			longest = max(longest, open.to-open.from)
		}
		isMarked = isMarked || t.is(allDay|appointment) || t.opens.isMarked || t.closes.isMarked
		hasRange = hasRange || t.is(timeRange) && !t.inColumns && !t.isOpenEnded
		isOpenEnded = isOpenEnded || t.isOpenEnded
	}
	days := daysOf(rules)
	switch {
	case s.eventBeside, !hasRange && s.label == 0, !hasRange && isOpenEnded && days < 2:
		return false
	case !isMarked && (s.label == 0 || s.isTitle) && !hasRoutine(rules):
		return false
	case days >= 5 && len(rules) > 1 && longest >= 4*60:
		return true
	case s.eventAbove || s.isDated && (s.label == 0 || days < 3):
		return false
	case days == 0:
		return s.label != 0 && isMarked && (s.distance <= 1 || s.distance <= 3 && (hasRange || s.label == hoursLabel))
	case days == 1:
		return s.label == hoursLabel || s.label == openVerb && isMarked
	}
	return s.label != 0 || longest >= 3*60 && (days >= 4 || !s.isInSentence)
}

// hasRoutine reports whether days share their times, or one is closed. That tells bare numbers from a week's
// scores or temperatures.
func hasRoutine(rules []rule) bool {
	for i, r := range rules {
		if daysOf(rules[i:i+1]) > 1 || r.has(closed) || i > 0 && lastOf(rules[:i]).text == r[len(r)-1].text {
			return true
		}
	}
	return false
}
