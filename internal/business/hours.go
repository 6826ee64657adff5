package business

import (
	"slices"
)

const (
	minutesInDay  = 24 * 60
	minutesInWeek = 7 * minutesInDay
)

// schedule is the open spans of a week, sorted and apart. It is empty if unknown.
type schedule []span

// span is in minutes from the start of Monday.
type span struct{ from, to int }

// parseHours reads lists such as "Mo-Fr 09:00-12:00, 13:00-17:00; Su closed". One term
// that it cannot read makes the whole unknown, since part of a week would look like
// a different week.
func parseHours(text string) schedule { return readWeek(text, false) }

// guessHours is [parseHours] for telling repeats, where a likely reading does no harm: "9-5" ends in
// the afternoon, and holidays and appointments are passed over.
func guessHours(text string) schedule { return readWeek(text, true) }

func readWeek(text string, mayGuess bool) schedule {
	if len(text) >= maxField-len("\U0010ffff") { // It may have been cut.
		return nil
	}
	terms := prose(text).termsFrom(0)
	if len(terms) == 0 || prose(text).after(terms[len(terms)-1].end()).text != "" {
		return nil
	}
	var week schedule
	var closedDays role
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
	const noon = minutesInDay / 2
	s = span{t.opens.minutes, t.closes.minutes}
	// 00:00-00:00 is used for both always and never.
	isSure = s.from != s.to && s.from < minutesInDay && s.to <= minutesInDay && !t.closes.isVague
	switch {
	case !t.opens.hasHalf && t.closes.hasHalf: // 1-5pm
		if isSure = false; s.from+noon < s.to {
			s.from += noon
		}
	case !t.closes.hasHalf && s.to < s.from && s.from <= noon && s.to >= 3*60: // 9:00-5:00
		s.to, isSure = s.to+noon, false
	}
	if s.to == minutesInDay-1 {
		s.to++
	} else if s.to < s.from {
		s.to += minutesInDay
	}
	return span{min(s.from, minutesInDay-1), s.to}, isSure
}

func (s schedule) with(days role, open span) schedule {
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

func (s schedule) opensOn(days role) bool {
	return slices.ContainsFunc(s, func(open span) bool { return open.from > 0 && days&(monday<<(open.from/minutesInDay)) != 0 })
}

func (s schedule) merged() schedule {
	slices.SortFunc(s, func(a, b span) int { return a.from - b.from })
	var out schedule
	for _, open := range s {
		if last := len(out) - 1; last >= 0 && open.from <= out[last].to {
			out[last].to = max(out[last].to, open.to)
		} else {
			out = append(out, open)
		}
	}
	return out
}

// includes reports whether it has each of the other's spans.
func (s schedule) includes(other schedule) bool {
	return !slices.ContainsFunc(other, func(open span) bool { return !slices.Contains(s, open) })
}

func (s schedule) detail() int                { return len(s) }
func (s schedule) agrees(other schedule) bool { return slices.Equal(s, other) }
