package business

import (
	"math/bits"
	"slices"
	"strings"
)

// hoursAt reads the schedule around a number, if that starts a range of times or "24 hours". A schedule holds
// only days, times and the words of [scheduleWords], so nothing near it can get in. The find has an end
// but no value if the times are something else's.
func (p prose) hoursAt(number token, floor int) find {
	if c := p.byteAt(number.end()); len(number.text) > 2 || c == '\n' || c == ',' || c == ')' {
		return find{}
	}
	if _, ok := p.rangeAt(number); !ok {
		if word := p.before(number.start); isRangeMark(word.mark()) && clockWords.of(word.text) == noon {
			return p.scheduleAround(word.start, floor)
		}
		if number.text != "24" {
			return find{}
		}
		if _, r := scheduleWords.after(p, number.start); r != allDay {
			return find{}
		}
	}
	return p.scheduleAround(number.start, floor)
}

// scheduleAround reads the schedule that has its first time at an offset. It starts no earlier than floor.
func (p prose) scheduleAround(at, floor int) find {
	rules := rulesOf(p.termsFrom(p.scheduleStart(at, floor)))
	if rules = complete(rules); len(rules) == 0 || lastOf(rules).end() <= at {
		return find{}
	}
	start := rules[0][0].start
	around := p.settingOf(start, lastOf(rules).end())
	// A programme has remarks after its days too, but fewer days.
	if longer := p.continued(rules); around.label != 0 || daysOf(rules) > 1 || daysOf(longer) >= 5 {
		rules = longer
	}
	found := find{start: start, end: lastOf(rules).end()}
	if around.admits(rules) {
		found.Contact = Contact{Kind: Hours, Value: writeSchedule(rules), Source: SourceText}
	} else if first := lastOf(rules[:1]); around.eventBeside && first.end() > at && p.after(first.end()).crossesLine() {
		found.end = first.end() // The next line may be about something else.
	}
	return found
}

// scheduleStart goes back from the first time to the first day.
func (p prose) scheduleStart(at, floor int) int {
	start, hasDay := at, false
	for t, r := range scheduleWords.leadingTo(p, at, maxTerms/4) {
		if r == 0 || t.start < floor || !isTermGap(t.gap) {
			break
		}
		// A date is no day, and some short names are likelier to be just words.
		isDate := (t.text == "日" || t.text == "月") && isDigit(p.byteAt(t.start-1))
		isWord := slices.Contains([]string{"to", "do", "so", "we", "la", "man"}, strings.ToLower(t.text)) && t.isSpaced() &&
			(!p.after(t.end()).isNumber() || !t.isCapitalised() && !p.before(t.start).crossesLine())
		if isDate {
			break
		}
		if r&anyDay != 0 && !isWord || r&closed != 0 && hasDay && !t.crossesLine() {
			start, hasDay = t.start, true
		}
	}
	return start
}

// complete drops a last rule that lacks its times, or has "closed" for no day.
func complete(rules []rule) []rule {
	if n := len(rules) - 1; n >= 0 && (!rules[n].has(anyTime) || rules[n].has(closed) && !rules[n].has(anyDay)) {
		return rules[:n]
	}
	return rules
}

func lastOf(rules []rule) term { r := rules[len(rules)-1]; return r[len(r)-1] }

func daysOf(rules []rule) int {
	var days role
	for _, r := range rules {
		days |= r.days()
	}
	return bits.OnesCount32(uint32(days))
}

// continued adds the further days of a list whose lines end in remarks, such as "(late night)".
func (p prose) continued(rules []rule) []rule {
	const maxRemark = 60
	end := lastOf(rules).end()
	for range 6 {
		remark := strings.IndexByte(string(p[end:min(len(p), end+maxRemark)]), '\n')
		if remark < 0 {
			break
		}
		terms := p.termsFrom(end + remark)
		more := complete(rulesOf(terms))
		if len(more) == 0 && len(terms) > 0 && terms[0].is(anyDay) { // A day with words for its times.
			end = p.after(terms[len(terms)-1].end()).start
			continue
		}
		if len(more) == 0 || !more[0][0].is(anyDay) || daysOf(slices.Concat(rules, more)) != daysOf(rules)+daysOf(more) {
			break
		}
		rules, end = append(rules, more...), lastOf(more).end()
	}
	return rules
}

// setting is what the words around a schedule say of it.
type setting struct {
	// label is [hoursLabel], [openVerb] or zero, and distance how many words lie between.
	label    role
	distance int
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
	longest, isMarked, needsLabel := 0, false, true
	for _, t := range slices.Concat(rules...) {
		if t.is(timeRange | allDay) {
			open, _ := t.span()
			longest = max(longest, open.to-open.from)
		}
		isMarked = isMarked || t.is(allDay|appointment) || t.opens.isMarked || t.closes.isMarked
		needsLabel = needsLabel && (!t.is(timeRange) || t.inColumns)
	}
	days := daysOf(rules)
	switch {
	case s.eventBeside || needsLabel && s.label == 0:
		return false
	case days >= 5 && len(rules) > 1 && longest >= 4*60:
		return true
	case s.eventAbove || s.isDated && (s.label == 0 || days < 3):
		return false
	case days == 0:
		return s.label != 0 && s.distance <= 3 && isMarked
	case days == 1:
		return s.label == hoursLabel || s.label == openVerb && isMarked
	}
	return s.label != 0 || longest >= 3*60 && (days >= 4 || !s.isInSentence)
}
