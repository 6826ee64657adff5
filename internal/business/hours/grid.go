package hours

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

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
