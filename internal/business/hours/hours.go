// Package hours finds opening hours in visible text, and reads them into a week that can be compared with another.
package hours

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

const (
	minutesInDay  = 24 * 60
	halfDay       = minutesInDay / 2
	minutesInWeek = 7 * minutesInDay
)

// Week is the open spans of a week, sorted and disjoint. It is empty if unknown.
type Week []span

// span is in minutes from the start of Monday.
type span struct{ from, to int }

// Parse reads lists such as "Mo-Fr 09:00-12:00, 13:00-17:00; Su closed". One term
// that it cannot read makes the whole unknown, since part of a week would look like
// a different week.
func Parse(text string) Week { return readWeek(text, false) }

// Guess is [Parse] for finding repeats, where a likely reading does no harm: "9-5" ends in
// the afternoon, and holidays and appointments are ignored.
func Guess(text string) Week { return readWeek(text, true) }

func readWeek(text string, mayGuess bool) Week {
	if len(text) >= prose.MaxField-len("\U0010ffff") { // It may have been cut.
		return nil
	}
	terms := termsFrom(prose.Text(text), 0)
	if len(terms) == 0 || prose.Text(text).After(terms[len(terms)-1].End()).Text != "" {
		return nil
	}
	var week Week
	var closedDays prose.Role
	rules := rulesOf(terms)
	for _, r := range rules {
		if mayGuess && r.has(closed) && !r.has(timeRange) {
			closedDays |= r.days()
		}
	}
	for _, r := range rules {
		days := r.days() &^ closedDays
		if r.has(allDay) && !r.has(anyDay) && mayGuess {
			days = everyDay
		}
		if !mayGuess && (days == 0 || !r.has(anyTime) || r.has(holiday|appointment)) {
			return nil
		}
		for _, t := range r {
			if t.is(closed) && !mayGuess && week.opensOn(days) { // An exception to what came before.
				return nil
			}
			if t.is(timeRange | allDay) {
				open, isSure := t.span()
				if !isSure && !mayGuess {
					return nil
				}
				week = week.with(days, open)
			}
		}
	}
	return week.merged()
}

// span returns the likeliest reading of a range of times, and whether it is the only one.
func (t term) span() (s span, isSure bool) {
	if t.is(allDay) {
		return span{0, minutesInDay}, true
	}
	s = span{t.opens.minutes, t.closes.minutes}
	// 00:00-00:00 is used for both always and never.
	isSure = s.from != s.to && s.from < minutesInDay && s.to <= minutesInDay && !t.closes.isVague
	switch {
	case !t.opens.hasAMPM && t.closes.hasAMPM: // 1-5pm
		isSure = false
		if s.from+halfDay < s.to {
			s.from += halfDay
		}
	case !t.closes.hasAMPM && s.to < s.from && s.from <= halfDay && s.to >= 3*60: // 9:00-5:00
		s.to += halfDay
		isSure = false
	}
	if s.to == minutesInDay-1 {
		s.to++
	} else if s.to < s.from {
		s.to += minutesInDay
	}
	return span{min(s.from, minutesInDay-1), s.to}, isSure
}

func (s Week) with(days prose.Role, open span) Week {
	for day := range 7 {
		if from, to := day*minutesInDay+open.from, day*minutesInDay+open.to; days&(monday<<day) != 0 {
			s = append(s, span{from, min(to, minutesInWeek)})
			if to > minutesInWeek {
				s = append(s, span{0, to - minutesInWeek})
			}
		}
	}
	return s
}

func (s Week) opensOn(days prose.Role) bool {
	return slices.ContainsFunc(s, func(open span) bool { return open.from > 0 && days&(monday<<(open.from/minutesInDay)) != 0 })
}

func (s Week) merged() Week {
	slices.SortFunc(s, func(a, b span) int { return a.from - b.from })
	var out Week
	for _, open := range s {
		if last := len(out) - 1; last >= 0 && open.from <= out[last].to {
			out[last].to = max(out[last].to, open.to)
		} else {
			out = append(out, open)
		}
	}
	return out
}

// Includes reports whether it has each of the other's spans.
func (s Week) Includes(other Week) bool {
	return !slices.ContainsFunc(other, func(open span) bool { return !slices.Contains(s, open) })
}

// Specificity returns how much it says.
func (s Week) Specificity() int { return len(s) }

// Agrees reports whether the two are the same.
func (s Week) Agrees(other Week) bool { return slices.Equal(s, other) }

// rule is some days and their times, in either order.
type rule []term

func (r rule) has(wanted prose.Role) bool {
	return slices.ContainsFunc(r, func(t term) bool { return t.is(wanted) })
}

// days returns the days that it names, with those that lie within its ranges.
func (r rule) days() (days prose.Role) {
	var previous prose.Role
	isRange := false
	for _, t := range r {
		isRange = isRange || t.is(through) || prose.IsRangeMark(strings.TrimPrefix(t.Mark(), "."))
		day := t.role & everyDay
		if day == 0 {
			continue
		}
		for d := previous; isRange && d != 0 && d&day == 0; d = (d<<1 | d>>6) & everyDay {
			days |= d
		}
		days |= day
		previous = day
		isRange = false
	}
	return days
}

// rulesOf groups terms. A rule ends with a day or a time, never with a joining word.
func rulesOf(terms []term) (rules []rule) {
	var lead, seen prose.Role // the kind of term that the current rule starts with, and all its roles
	start, end := 0, 0
	for i, t := range terms {
		kind := anyDay
		if t.is(anyTime) {
			kind = anyTime
		} else if !t.is(anyDay) {
			continue
		}
		isComplete := seen&anyDay != 0 && seen&anyTime != 0
		startsRow := t.CrossesLine() && lead == anyTime && (isComplete || kind == anyDay && hasTimeOnLine(terms[i:]))
		if startsRow || isComplete && (kind == lead || t.is(closed)) || t.is(closed) && seen&timeRange != 0 {
			rules = append(rules, terms[start:end])
			start = end
			seen = 0
		}
		if seen == 0 {
			lead = kind
		}
		seen |= t.role
		end = i + 1
	}
	if seen != 0 {
		rules = append(rules, terms[start:end])
	}
	return rules
}

func hasTimeOnLine(terms []term) bool {
	i := slices.IndexFunc(terms[1:], func(t term) bool { return t.CrossesLine() || t.is(anyTime) })
	return i >= 0 && !terms[1+i].CrossesLine()
}

// pairColumns puts each day before its times, where a table has all the days first and then as many times.
func pairColumns(terms []term) []term {
	var cells []rule
	for i, t := range terms {
		if i == 0 || t.CrossesLine() {
			cells = append(cells, nil)
		}
		cells[len(cells)-1] = append(cells[len(cells)-1], t)
	}
	n := len(cells) / 2
	if n < 2 || len(cells) != 2*n {
		return terms
	}
	var paired []term
	for i, days := range cells[:n] {
		times := cells[n+i]
		if !days.has(anyDay) || days.has(anyTime) || !times.has(anyTime) || times.has(anyDay) {
			return terms
		}
		paired = append(append(paired, days...), times...)
	}
	return paired
}
