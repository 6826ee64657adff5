package hours

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// surroundings is what the words around a schedule say of it.
type surroundings struct {
	// label is [hoursLabel], [openVerb] or zero, and distance how many words lie between.
	label    prose.Role
	distance int
	// isTitle is true if the label may end a name, as in "US Open".
	isTitle bool
	// An event is named on its own line, or on a line above.
	eventBeside, eventAbove, isDated, isInSentence bool
}

func surroundingsOf(p prose.Text, start, end int) (s surroundings) {
	lines, n := 0, 0
	for t, r := range contextWords.LeadingTo(p, start, 16) {
		if t.CrossesLine() {
			lines++
			if s.label != 0 || lines > 1 && n > 8 || lines > 5 {
				break
			}
		}
		// In a sentence, "hours" is a length of time unless a word such as "opening" comes first.
		isDuration := r&measure != 0 && (p.Before(t.Start).IsNumber() && p.Before(t.Start).IsSpaced() || !t.IsCapitalised() && t.IsSpaced())
		if r&hoursLabel != 0 && !isDuration && s.label != hoursLabel || r&openVerb != 0 && s.label == 0 && (lines == 0 || n < 4) {
			s.label = r & (hoursLabel | openVerb)
			s.distance = n
			s.isTitle = s.label == openVerb && t.IsCapitalised() && p.Before(t.Start).IsSpaced()
		}
		s.eventBeside = s.eventBeside || r&eventWord != 0 && lines == 0
		s.eventAbove = s.eventAbove || r&eventWord != 0 && (lines == 1 || s.label != 0)
		s.isDated = s.isDated || lines <= 1 && isDate(p, t, r)
		n++
	}
	s.isInSentence = p.Before(start).IsSpaced() && !p.StandsAlone(start, end)
	for range 6 {
		t, r := contextWords.After(p, end)
		if t.CrossesLine() || strings.ContainsAny(t.Gap, ".!|·•") {
			break
		}
		s.eventBeside = s.eventBeside || r&eventWord != 0 && s.label == 0
		s.isDated = s.isDated || isDate(p, t, r)
		end = t.End()
	}
	return s
}

// isDate reports whether a word is a month beside a number, or a number in the middle of a date.
func isDate(p prose.Text, t prose.Token, r prose.Role) bool {
	if r&month == 0 && !t.IsNumber() {
		return false
	}
	before, after := p.Before(t.Start), p.After(t.End())
	if r&month == 0 {
		return len(t.Text) <= 2 && before.IsNumber() && after.IsNumber() && before.Gap == after.Gap && len(after.Gap) == 1 &&
			strings.ContainsAny(after.Gap, "./-") && (prose.IsYear(before.Text) || prose.IsYear(after.Text))
	}
	if len(before.Text) == 2 && !before.IsNumber() { // 14th May; 14 de mayo
		before = p.Before(before.Start)
	}
	return before.IsNumber() && !before.CrossesLine() || after.IsNumber() && after.IsSpaced()
}

// accepts reports whether rules are opening hours. The less they look like a week, the more the words around them must say so.
func (s surroundings) accepts(rules []rule) bool {
	longest, isExplicit, hasRange, isOpenEnded := 0, false, false, false
	for _, t := range slices.Concat(rules...) {
		if t.is(timeRange | allDay) {
			open, _ := t.span()
			longest = max(longest, open.to-open.from)
		}
		isExplicit = isExplicit || t.is(allDay|appointment) || t.opens.isExplicit || t.closes.isExplicit
		hasRange = hasRange || t.is(timeRange) && !t.inColumns && !t.isOpenEnded
		isOpenEnded = isOpenEnded || t.isOpenEnded
	}
	days := daysOf(rules)
	switch {
	case s.eventBeside, !hasRange && s.label == 0, !hasRange && isOpenEnded && days < 2:
		return false
	case !isExplicit && (s.label == 0 || s.isTitle) && !hasRegularTimes(rules):
		return false
	case days >= 5 && len(rules) > 1 && longest >= 4*60:
		return true
	case s.eventAbove || s.isDated && (s.label == 0 || days < 3):
		return false
	case days == 0:
		return s.label != 0 && isExplicit && (s.distance <= 1 || s.distance <= 3 && (hasRange || s.label == hoursLabel))
	case days == 1:
		return s.label == hoursLabel || s.label == openVerb && isExplicit
	}
	return s.label != 0 || longest >= 3*60 && (days >= 4 || !s.isInSentence)
}

// hasRegularTimes reports whether days share their times, or one is closed. That tells bare numbers from a week's
// scores or temperatures.
func hasRegularTimes(rules []rule) bool {
	for i, r := range rules {
		if daysOf(rules[i:i+1]) > 1 || r.has(closed) || i > 0 && lastOf(rules[:i]).Text == r[len(r)-1].Text {
			return true
		}
	}
	return false
}
