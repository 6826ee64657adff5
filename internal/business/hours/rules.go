package hours

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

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

// hasTimeOnLine reports whether a time follows the first term on its line.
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
