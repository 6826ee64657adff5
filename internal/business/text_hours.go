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
		switch word := p.before(number.start); clockWords.of(word.text) {
		case noon:
			if isRangeMark(word.mark()) {
				return p.scheduleAround(word.start, floor)
			}
		case onwards:
			if _, ok := p.openingAt(number); ok {
				return p.scheduleAround(number.start, floor)
			}
		default:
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
	terms := p.termsFrom(p.scheduleStart(at, floor))
	rules := rulesOf(pairColumns(terms))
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
		if grid, end := p.gridAt(terms); grid != "" {
			found.Value = grid
			found.end = end
		}
	} else if first := lastOf(rules[:1]); around.eventBeside && first.end() > at && p.after(first.end()).crossesLine() {
		found.end = first.end() // The next line may be about something else.
	}
	return found
}

// scheduleStart goes back from the first time to the first day.
func (p prose) scheduleStart(at, floor int) int {
	start, hasDay := at, false
	if t, _ := scheduleWords.before(p, at); t.gap == "" && t.start >= floor && slices.Contains([]string{"AM", "PM", "午前", "午後"}, t.text) {
		start = t.start
	}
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

// continued adds the further days of a list whose items end in remarks, such as "(late night)".
func (p prose) continued(rules []rule) []rule {
	const maxRemark = 60
	end := lastOf(rules).end()
	for range 6 {
		rest := string(p[end:min(len(p), end+maxRemark)])
		remark := strings.IndexAny(rest, ")\n")
		if remark >= 0 && scheduleWords.of(p.after(end+remark).text)&anyDay == 0 {
			remark = strings.IndexByte(rest, '\n')
		}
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
