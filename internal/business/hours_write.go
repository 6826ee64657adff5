package business

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// writeSchedule puts rules on one line. If that is too long, it joins days that have the same times, and then
// leaves out the last rules.
func writeSchedule(rules []rule) string {
	value := writeRules(rules)
	if utf8.RuneCountInString(value) > maxValue {
		rules = joinDays(rules)
	}
	for ; len(rules) > 0; rules = rules[:len(rules)-1] {
		if value = writeRules(rules); utf8.RuneCountInString(value) <= maxValue {
			return value
		}
	}
	return ""
}

func writeRules(rules []rule) string {
	var line strings.Builder
	end := 0
	for _, r := range rules {
		for i, t := range r {
			switch {
			case line.Len() == 0:
			case i == 0 && (t.crossesLine() || t.gap == "" || t.start-len(t.gap) != end):
				line.WriteString(closing(line.String()) + "; ")
			case t.crossesLine() && (t.is(timeRange|joining) && r[i-1].is(timeRange) || t.is(anyDay) && r[i-1].is(anyDay) && t.mark() == ""):
				line.WriteString(", ")
			case t.gap == "" && t.text[0] < utf8.RuneSelf && line.String()[line.Len()-1] < utf8.RuneSelf: // Only a stylesheet parts them.
				line.WriteString(" ")
			default:
				line.WriteString(undecorated(t.gap))
			}
			if end = t.end(); t.inColumns {
				t.text = strings.Replace(t.text, "\n", "–", 1)
			}
			line.WriteString(t.text)
		}
	}
	return oneLine(line.String())
}

// joinDays makes "Monday–Wednesday" of successive days that each have a rule, and the same one.
func joinDays(rules []rule) (joined []rule) {
	follows := func(a, b rule) bool {
		return a.days() == a[0].role && b.days() == b[0].role && b[0].role == a[0].role<<1 &&
			slices.EqualFunc(a[1:], b[1:], func(a, b term) bool { return a.text == b.text })
	}
	for len(rules) > 0 {
		n := 1
		for n < len(rules) && follows(rules[n-1], rules[n]) {
			n++
		}
		r := slices.Clone(rules[0])
		if n > 1 {
			r[0].text += "–" + rules[n-1][0].text
		}
		joined, rules = append(joined, r), rules[n:]
	}
	return joined
}
