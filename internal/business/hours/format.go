package hours

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// formatShort puts rules on one line. If that is too long, it joins days that have the same times, and then
// leaves out the last rules.
func formatShort(rules []rule) string {
	value := format(rules)
	if utf8.RuneCountInString(value) > prose.MaxValue {
		rules = joinDays(rules)
	}
	for ; len(rules) > 0; rules = rules[:len(rules)-1] {
		value = format(rules)
		if utf8.RuneCountInString(value) <= prose.MaxValue {
			return value
		}
	}
	return ""
}

func format(rules []rule) string {
	var line strings.Builder
	end := 0
	for _, r := range rules {
		for i, t := range r {
			switch {
			case line.Len() == 0:
			case i == 0 && (t.CrossesLine() || t.Gap == "" || t.Start-len(t.Gap) != end):
				line.WriteString(prose.ClosingBracket(line.String()) + "; ")
			case t.CrossesLine() && (t.is(timeRange|joining) && r[i-1].is(timeRange) ||
				t.is(anyDay) && r[i-1].is(anyDay) && t.Mark() == ""):
				line.WriteString(", ")
			case t.Gap == "" && t.Text[0] < utf8.RuneSelf && line.String()[line.Len()-1] < utf8.RuneSelf:
				// Only a style sheet separates them.
				line.WriteString(" ")
			default:
				line.WriteString(withoutDecoration(t.Gap))
			}
			end = t.End()
			if t.inColumns {
				t.Text = strings.Replace(t.Text, "\n", "–", 1)
			}
			line.WriteString(t.Text)
		}
	}
	return prose.OneLine(line.String())
}

// joinDays makes "Monday–Wednesday" of successive days that each have a rule, and the same one.
func joinDays(rules []rule) (joined []rule) {
	follows := func(a, b rule) bool {
		return a.days() == a[0].role && b.days() == b[0].role && b[0].role == a[0].role<<1 &&
			slices.EqualFunc(a[1:], b[1:], func(a, b term) bool { return a.Text == b.Text })
	}
	for len(rules) > 0 {
		n := 1
		for n < len(rules) && follows(rules[n-1], rules[n]) {
			n++
		}
		r := slices.Clone(rules[0])
		if n > 1 {
			r[0].Text += "–" + rules[n-1][0].Text
		}
		joined = append(joined, r)
		rules = rules[n:]
	}
	return joined
}
