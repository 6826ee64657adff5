package hours

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// Match is opening hours in a text. It has an End but no Value if the times there are not opening hours.
type Match struct {
	Value      string
	Start, End int
}

// At reads the schedule around a number, if that starts a range of times or "24 hours". A schedule holds
// only days, times and the words of [scheduleWords], so it never takes in the text around it.
func At(p prose.Text, number prose.Token, minStart int) Match {
	if c := p.ByteAt(number.End()); len(number.Text) > 2 || c == '\n' || c == ',' || c == ')' {
		return Match{}
	}
	if _, ok := rangeAt(p, number); !ok {
		switch word := p.Before(number.Start); clockWords.Of(word.Text) {
		case noon:
			if prose.IsRangeMark(word.Mark()) {
				return scheduleAround(p, word.Start, minStart)
			}
		case onwards:
			if _, ok := openingAt(p, number); ok {
				return scheduleAround(p, number.Start, minStart)
			}
		default:
		}
		if number.Text != "24" || !IsAllDay(p, number.Start) {
			return Match{}
		}
	}
	return scheduleAround(p, number.Start, minStart)
}

// scheduleAround reads the schedule that has its first time at an offset. It starts no earlier than minStart.
func scheduleAround(p prose.Text, at, minStart int) Match {
	terms := termsFrom(p, scheduleStart(p, at, minStart))
	rules := withoutIncomplete(rulesOf(pairColumns(terms)))
	if len(rules) == 0 || lastOf(rules).End() <= at {
		return Match{}
	}
	start := rules[0][0].Start
	around := surroundingsOf(p, start, lastOf(rules).End())
	// An event's programme has remarks after its days too, but fewer days.
	if longer := withFollowingDays(p, rules); around.label != 0 || daysOf(rules) > 1 || daysOf(longer) >= 5 {
		rules = longer
	}
	found := Match{Start: start, End: lastOf(rules).End()}
	if around.accepts(rules) {
		found.Value = formatShort(rules)
		if grid, end := gridAt(p, terms); grid != "" {
			found.Value = grid
			found.End = end
		}
	} else if first := lastOf(rules[:1]); around.eventBeside && first.End() > at && p.After(first.End()).CrossesLine() {
		found.End = first.End() // The next line may be about something else.
	}
	return found
}

// scheduleStart goes back from the first time to the first day.
func scheduleStart(p prose.Text, at, minStart int) int {
	start, hasDay := at, false
	if t, _ := scheduleWords.Before(p, at); t.Gap == "" && t.Start >= minStart &&
		slices.Contains([]string{"AM", "PM", "午前", "午後"}, t.Text) {
		start = t.Start
	}
	for t, r := range scheduleWords.LeadingTo(p, at, maxTerms/4) {
		if r == 0 || t.Start < minStart || !isTermGap(t.Gap) {
			break
		}
		// A date is not a day of the week, and some short names are likelier to be just words.
		isDate := (t.Text == "日" || t.Text == "月") && prose.IsDigit(p.ByteAt(t.Start-1))
		isWord := slices.Contains([]string{"to", "do", "so", "we", "la", "man"}, strings.ToLower(t.Text)) && t.IsSpaced() &&
			(!p.After(t.End()).IsNumber() || !t.IsCapitalised() && !p.Before(t.Start).CrossesLine())
		if isDate {
			break
		}
		if r&anyDay != 0 && !isWord || r&closed != 0 && hasDay && !t.CrossesLine() {
			start, hasDay = t.Start, true
		}
	}
	return start
}

// withoutIncomplete drops a last rule that lacks its times, or has "closed" for no day.
func withoutIncomplete(rules []rule) []rule {
	if n := len(rules) - 1; n >= 0 && (!rules[n].has(anyTime) || rules[n].has(closed) && !rules[n].has(anyDay)) {
		return rules[:n]
	}
	return rules
}

func lastOf(rules []rule) term {
	r := rules[len(rules)-1]
	return r[len(r)-1]
}

func daysOf(rules []rule) int {
	var days prose.Role
	for _, r := range rules {
		days |= r.days()
	}
	return bits.OnesCount32(uint32(days))
}

// withFollowingDays adds the further days of a list whose items end in remarks, such as "(late night)".
func withFollowingDays(p prose.Text, rules []rule) []rule {
	const maxRemark = 60
	end := lastOf(rules).End()
	for range 6 {
		rest := string(p[end:min(len(p), end+maxRemark)])
		remark := strings.IndexAny(rest, ")\n")
		if remark >= 0 && !IsDay(p.After(end+remark).Text) {
			remark = strings.IndexByte(rest, '\n')
		}
		if remark < 0 {
			break
		}
		terms := termsFrom(p, end+remark)
		more := withoutIncomplete(rulesOf(terms))
		if len(more) == 0 && len(terms) > 0 && terms[0].is(anyDay) { // A day with words for its times.
			end = p.After(terms[len(terms)-1].End()).Start
			continue
		}
		if len(more) == 0 || !more[0][0].is(anyDay) || daysOf(slices.Concat(rules, more)) != daysOf(rules)+daysOf(more) {
			break
		}
		rules = append(rules, more...)
		end = lastOf(more).End()
	}
	return rules
}

// ByAppointment reads the one schedule that has no number: "Open by appointment".
func ByAppointment(p prose.Text) Match {
	// Each starts with a letter that is rare, which makes the search fast.
	for _, part := range []string{"y appointment", "Vereinbarung", "z-vous", "fspraak"} {
		at := strings.Index(string(p), part)
		if at < 0 {
			continue
		}
		if t, r := scheduleWords.Before(p, p.After(at+len(part)-1).End()); r == appointment {
			return scheduleAround(p, t.Start, 0)
		}
	}
	return Match{}
}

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
