// Package view writes the command's results as text for people.
package view

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Sheet is text with columns, in which nothing that a site wrote can control a terminal.
type Sheet struct {
	home  string
	text  strings.Builder
	table *tabwriter.Writer
}

// NewSheet returns an empty sheet, which writes the URLs on a homepage's origin as paths.
func NewSheet(home string) *Sheet {
	s := &Sheet{home: home}
	s.table = tabwriter.NewWriter(&s.text, 0, 0, 2, ' ', 0)
	return s
}

// String returns all that was written.
func (s *Sheet) String() string {
	_ = s.table.Flush() // A strings.Builder does not fail.
	lines := strings.Split(s.text.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ") // A row that ends in empty cells is padded for them.
	}
	return strings.Join(lines, "\n")
}

// Row writes a line whose cells line up with those of the rows next to it.
func (s *Sheet) Row(cells ...string) {
	for i := range cells {
		cells[i] = textutil.Printable(cells[i])
	}
	fmt.Fprintln(s.table, strings.Join(cells, "\t"))
}

// Line writes a line that has no part in any columns.
func (s *Sheet) Line(format string, args ...any) { s.Row(fmt.Sprintf(format, args...)) }

// paragraph writes a line after an empty one.
func (s *Sheet) paragraph(format string, args ...any) {
	s.Row()
	s.Line(format, args...)
}

func (s *Sheet) short(url string) string { return urls.Short(s.home, url) }

// Rest says how many items a limit left out.
func (s *Sheet) Rest(shown, total int) {
	if shown < total {
		s.Line("  and %s more; --limit shows them", textutil.Number(total-shown))
	}
}

// Caveat writes why an answer is uncertain, if there is a reason.
func (s *Sheet) Caveat(lead, reason string) {
	if reason != "" {
		s.paragraph("%s: %s.", lead, reason)
	}
}

// shortCell keeps a long title or anchor from pushing the other columns off the screen.
func shortCell(text string) string {
	const widest = 60
	if letters := []rune(text); len(letters) > widest {
		return string(letters[:widest-1]) + "…"
	}
	return text
}

func anchorCell(text string) string {
	if text == "" {
		return "(no text)"
	}
	return "“" + shortCell(text) + "”"
}

func depthCell(depth *int, none string) string {
	if depth == nil {
		return none
	}
	return strconv.Itoa(*depth)
}

// Time writes a time in the local zone, or a dash for none.
func Time(at time.Time) string {
	if at.IsZero() {
		return "-"
	}
	return at.Local().Format("2006-01-02 15:04")
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// Limit returns how many of a list's items fit a limit, which may be [sitewalk.NoLimit].
func Limit(total, limit int) int {
	if limit == sitewalk.NoLimit {
		return total
	}
	return min(total, limit)
}
