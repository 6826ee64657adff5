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
	if utf8.RuneCountInString(format(rules)) > prose.MaxValue {
		rules = joinDays(rules)
	}
	for ; len(rules) > 0; rules = rules[:len(rules)-1] {
		if value := format(rules); utf8.RuneCountInString(value) <= prose.MaxValue {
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

// The cells of a grid that has a column for each day and a row for each range of times.
const (
	openMarks   = "●○◯〇◎⚫✓✔✅\ufe0f"
	closedMarks = "×✕✖✗❌/／休ー―" + prose.Dashes
	// A remark explains these, so they are neither.
	otherMarks = "▲△★☆※*xX"
)

// gridAt reads such a grid from its heading of days and its first times, with which the terms start. Where the marks
// do not say which days are meant, as when empty cells have left no text, the value has the times alone.
func gridAt(p prose.Text, terms []term) (value string, end int) {
	const fewestDays = 5
	var days []string
	for len(terms) > 0 && terms[0].is(anyDay) && (days == nil || terms[0].CrossesLine()) {
		days = append(days, terms[0].Text)
		terms = terms[1:]
	}
	if len(days) < fewestDays || len(terms) == 0 || !terms[0].is(timeRange) {
		return "", 0
	}
	var rows []string
	for times, ok := terms[0], true; ok && len(rows) < len(days); times, ok = rangeAt(p, p.After(end)) {
		cells, rowEnd := marksAfter(p, times.End())
		if cells == nil {
			break
		}
		rows = append(rows, strings.TrimSpace(markedDays(days, cells)+" "+times.Text))
		end = rowEnd
	}
	return prose.OneLine(strings.Join(rows, "; ")), end
}

// marksAfter returns the lines of nothing but marks that follow an offset, and where they end.
func marksAfter(p prose.Text, from int) (cells []string, end int) {
	end = from
	for p.ByteAt(end) == '\n' {
		cell, _, _ := strings.Cut(string(p[end+1:]), "\n")
		if cell == "" || !prose.ConsistsOf(cell, openMarks+closedMarks+otherMarks) {
			break
		}
		cells = append(cells, cell)
		end += 1 + len(cell)
	}
	return cells, end
}

// markedDays lists the days whose cells say open, or is empty if any cell is missing or unclear.
func markedDays(days, cells []string) string {
	if len(cells) != len(days) {
		return ""
	}
	var open []string
	for i, cell := range cells {
		if prose.ConsistsOf(cell, openMarks) {
			open = append(open, days[i])
		} else if !prose.ConsistsOf(cell, closedMarks) {
			return ""
		}
	}
	return strings.Join(open, ", ")
}
