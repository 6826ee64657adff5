package hours

import (
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// clockTime is a time of day.
type clockTime struct {
	minutes, end int
	// isExplicit is false for a bare number. hasAMPM is true with "am" or "pm", and isVague for "late".
	isExplicit, hasAMPM, isVague bool
}

// clockAt reads a time such as 9, 9:30, 9.30 p.m., 9h30, 9時半 or noon.
func clockAt(p prose.Text, t prose.Token) (c clockTime, ok bool) {
	if !t.IsNumber() {
		r := clockWords.Of(t.Text)
		c = clockTime{end: t.End(), isExplicit: true, hasAMPM: true, isVague: r&late != 0}
		if r&noon != 0 {
			c.minutes = halfDay
		}
		return c, r&(noon|midnight|late) != 0
	}
	hour, _ := strconv.Atoi(t.Text)
	if len(t.Text) > 2 || hour > 29 { // Japanese bars close at 26:00.
		return c, false
	}
	c = clockTime{minutes: hour * 60, end: t.End()}
	takeMinutes := func(t prose.Token) bool {
		if len(t.Text) != 2 || !t.IsNumber() || t.Text[0] > '5' {
			return false
		}
		minutes, _ := strconv.Atoi(t.Text)
		c.minutes += minutes
		c.end = t.End()
		c.isExplicit = true
		return true
	}
	next := p.After(c.end)
	hasMinutes := (next.Gap == ":" || next.Gap == ".") && takeMinutes(next)
	if hasMinutes {
		next = p.After(c.end)
		if next.Gap == ":" && next.Text == "00" {
			c.end = next.End()
			next = p.After(next.End())
		}
	}
	if next.IsNumber() {
		return c, next.Gap != "." && next.Gap != ":"
	}
	if next.Gap != "" && !next.IsSpaced() {
		return c, true
	}
	suffix, end := next.Text, next.End()
	if m := p.After(end); len(suffix) == 1 && (m.Gap == "." || m.Gap == ". ") && strings.EqualFold(m.Text, "m") {
		suffix += "m"
		end = m.End()
		if p.ByteAt(end) == '.' {
			end++
		}
	}
	if next.Gap == "" && (suffix == "a" || suffix == "p") { // 9a-5p
		suffix += "m"
	}
	switch r := clockWords.Of(suffix); {
	case r&(morning|afternoon) != 0:
		c.minutes %= halfDay
		if r == afternoon {
			c.minutes += halfDay
		}
		c.end = end
		c.isExplicit = true
		c.hasAMPM = true
	case r&(noon|midnight) != 0 && hour == 12:
		return clockAt(p, next)
	case r == oClock:
		c.end, c.isExplicit = end, true
		// "18 h 30" is one time, and "12h 14h" two.
		more := p.After(end)
		continues := more.Gap == "" || more.IsSpaced() && suffix == "h" && p.After(more.End()).Text != "h"
		if !hasMinutes && len(suffix) <= 3 && continues {
			if takeMinutes(more) && strings.HasPrefix(string(p[c.end:]), "分") {
				c.end += len("分")
			} else if more.Text == "半" {
				c.minutes += 30
				c.end = more.End()
			}
		}
	}
	return c, true
}
