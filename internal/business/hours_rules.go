package business

import (
	"slices"
	"strings"
)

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
		startsRow := t.crossesLine() && lead == anyTime && (isComplete || sort == anyDay && hasTimeOnLine(terms[i:]))
		if startsRow || isComplete && (sort == lead || t.is(closed)) || t.is(closed) && seen&timeRange != 0 {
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

// hasTimeOnLine reports whether a time follows the first term on its line.
func hasTimeOnLine(terms []term) bool {
	i := slices.IndexFunc(terms[1:], func(t term) bool { return t.crossesLine() || t.is(anyTime) })
	return i >= 0 && !terms[1+i].crossesLine()
}

// pairColumns puts each day before its times, where a table has all the days first and then as many times.
func pairColumns(terms []term) []term {
	var cells []rule
	for i, t := range terms {
		if i == 0 || t.crossesLine() {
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
