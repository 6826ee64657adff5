package business

import (
	"strconv"
	"strings"
)

// clockTime is a time of day.
type clockTime struct {
	minutes, end int
	// isMarked is false for a bare number. hasHalf is true with "am" or "pm", and isVague for "late".
	isMarked, hasHalf, isVague bool
}

// clockAt reads a time such as 9, 9:30, 9.30 p.m., 9h30, 9時半 or noon.
func (p prose) clockAt(t token) (c clockTime, ok bool) {
	if !t.isNumber() {
		r := clockWords.of(t.text)
		c = clockTime{end: t.end(), isMarked: true, hasHalf: true, isVague: r&late != 0}
		if r&noon != 0 {
			c.minutes = minutesInDay / 2
		}
		return c, r&(noon|midnight|late) != 0
	}
	hour, _ := strconv.Atoi(t.text)
	if len(t.text) > 2 || hour > 29 { // Japanese bars close at 26:00.
		return c, false
	}
	c = clockTime{minutes: hour * 60, end: t.end()}
	takeMinutes := func(t token) bool {
		if len(t.text) != 2 || !t.isNumber() || t.text[0] > '5' {
			return false
		}
		minutes, _ := strconv.Atoi(t.text)
		c.minutes, c.end, c.isMarked = c.minutes+minutes, t.end(), true
		return true
	}
	next := p.after(c.end)
	hasMinutes := (next.gap == ":" || next.gap == ".") && takeMinutes(next)
	if hasMinutes {
		if next = p.after(c.end); next.gap == ":" && next.text == "00" {
			c.end, next = next.end(), p.after(next.end())
		}
	}
	if next.isNumber() {
		return c, next.gap != "." && next.gap != ":"
	}
	if next.gap != "" && !next.isSpaced() {
		return c, true
	}
	suffix, end := next.text, next.end()
	if m := p.after(end); len(suffix) == 1 && (m.gap == "." || m.gap == ". ") && strings.EqualFold(m.text, "m") {
		if suffix, end = suffix+"m", m.end(); p.byteAt(end) == '.' {
			end++
		}
	}
	if next.gap == "" && (suffix == "a" || suffix == "p") { // 9a-5p
		suffix += "m"
	}
	switch r := clockWords.of(suffix); {
	case r&(morning|afternoon) != 0:
		if c.minutes %= minutesInDay / 2; r == afternoon {
			c.minutes += minutesInDay / 2
		}
		c.end, c.isMarked, c.hasHalf = end, true, true
	case r&(noon|midnight) != 0 && hour == 12:
		return p.clockAt(next)
	case r == oClock:
		c.end, c.isMarked = end, true
		// "18 h 30" is one time, and "12h 14h" two.
		if more := p.after(end); !hasMinutes && len(suffix) <= 3 && (more.gap == "" || more.isSpaced() && suffix == "h" && p.after(more.end()).text != "h") {
			if takeMinutes(more) && strings.HasPrefix(string(p[c.end:]), "分") {
				c.end += len("分")
			} else if more.text == "半" {
				c.minutes, c.end = c.minutes+30, more.end()
			}
		}
	}
	return c, true
}
