package business

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	minutesInDay  = 24 * 60
	minutesInWeek = 7 * minutesInDay
)

// schedule is the open spans of a week, sorted and apart. It is empty if unknown.
type schedule []span

// span is in minutes from the start of Monday.
type span struct{ from, to int }

const clockTime = `(\d\d?)(?:[:.](\d\d)(?::\d\d)?)? ?([ap]m)?`

var (
	dayTerm  = regexp.MustCompile(`^([a-z]+)\.?(?: ?(?:-|–|to) ?([a-z]+)\.?)?`)
	timeTerm = regexp.MustCompile(`^` + clockTime + ` ?(?:-|–|to) ?` + clockTime)
)

// parseHours reads lists such as "Mo-Fr 09:00-12:00, 13:00-17:00; Su closed". One term
// that it cannot read makes the whole unknown, since part of a week would look like
// a different week.
func parseHours(text string) schedule {
	if len(text) >= maxField-len("\U0010ffff") { // It may have been cut.
		return nil
	}
	var (
		week  schedule
		days  [7]bool
		timed bool // whether days has had its times
	)
	for text = strings.ToLower(text); ; {
		if text = strings.TrimLeft(text, " ,;:\n"); text == "" {
			break
		}
		if m := timeTerm.FindStringSubmatch(text); m != nil {
			open, ok := parseSpan(m[1:4], m[4:7])
			if !ok || days == [7]bool{} {
				return nil
			}
			week, timed, text = week.with(days, open), true, text[len(m[0]):]
			continue
		}
		m := dayTerm.FindStringSubmatch(text)
		if m == nil {
			return nil
		}
		if text = text[len(m[0]):]; m[0] == "closed" || m[0] == "off" {
			if timed || week.opensOn(days) { // An exception to what came before.
				return nil
			}
			timed = true
			continue
		}
		first, last := weekday(m[1]), weekday(cmp.Or(m[2], m[1]))
		if first < 0 || last < 0 {
			return nil
		}
		if timed {
			days, timed = [7]bool{}, false
		}
		for i := range (last-first+7)%7 + 1 {
			days[(first+i)%7] = true
		}
	}
	if !timed {
		return nil
	}
	return week.merged()
}

func parseSpan(opens, closes []string) (span, bool) {
	s := span{minutes(opens), minutes(closes)}
	// "9:00-5:00" and "1-5pm" leave a half of the day unsaid; 00:00-00:00 is used for both always and never.
	isVague := opens[2] == "" && closes[2] != "" || s.from == s.to ||
		closes[2] == "" && s.to < s.from && s.from <= 12*60 && s.to >= 3*60
	if isVague || s.from >= minutesInDay || s.to > minutesInDay {
		return s, false
	}
	if s.to == minutesInDay-1 {
		s.to++
	} else if s.to < s.from {
		s.to += minutesInDay
	}
	return s, true
}

// minutes takes the three groups of clockTime.
func minutes(clock []string) int {
	hour, _ := strconv.Atoi(clock[0])
	minute, _ := strconv.Atoi(clock[1])
	switch clock[2] {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	return hour*60 + minute
}

func (s schedule) with(days [7]bool, open span) schedule {
	for day, isOpen := range days {
		if from, to := day*minutesInDay+open.from, day*minutesInDay+open.to; isOpen {
			s = append(s, span{from, min(to, minutesInWeek)})
			if to > minutesInWeek {
				s = append(s, span{0, to - minutesInWeek})
			}
		}
	}
	return s
}

func (s schedule) opensOn(days [7]bool) bool {
	return slices.ContainsFunc(s, func(open span) bool { return open.from > 0 && days[open.from/minutesInDay] })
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

func (s schedule) detail() int                { return len(s) }
func (s schedule) agrees(other schedule) bool { return slices.Equal(s, other) }
