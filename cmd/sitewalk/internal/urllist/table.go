package urllist

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// urlHeadings are what tools call the column of a page's own URL, the least doubtful first. They have no
// capitals and no punctuation.
var urlHeadings = []string{
	"url", "urls", "address", "adresse", "dirección", "indirizzo", "page url", "top pages", "page", "pages",
	"landing page", "loc", "link", "links", "path", "page path",
}

type row struct {
	// number is that of its first line, or of its row in a sheet.
	number int
	cells  []string
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// isComment tells "# old pages" from the header of a table whose rows are numbered, and from "#N/A".
func (r row) isComment() bool {
	first := r.cell(0)
	if !strings.HasPrefix(first, "#") {
		return false
	}
	isOfTable := func(cell string) bool {
		return isWhole(cell) || headingRank(cell) >= 0 || readHeading(cell).side != neither
	}
	return strings.ContainsAny(first, " :") || strings.HasPrefix(first, "#/") || !slices.ContainsFunc(r.cells[1:], isOfTable)
}

// table is the rows of a file that are neither empty nor comments, and where its URLs are.
type table struct {
	rows []row
	// columns are those that may be meant, and start is the first row below the header.
	columns []int
	start   int
	// named is true if the header calls the one column by a name for URLs.
	named bool
}

// noValue is what analytics tools write for the visits that have no page, such as "(not set)".
var noValue = regexp.MustCompile(`^\([\pL ]+\)$`)

func newTable(rows []row) table {
	var t table
	for _, r := range rows {
		for i, cell := range r.cells {
			r.cells[i] = strings.TrimSpace(strings.Trim(cell, "\u200b\u200e\u200f"))
			if noValue.MatchString(r.cells[i]) {
				r.cells[i] = ""
			}
		}
		if slices.ContainsFunc(r.cells, func(cell string) bool { return cell != "" }) && !r.isComment() {
			t.rows = append(t.rows, r)
		}
	}
	t.named = t.findByHeading()
	if !t.named {
		t.findByContent()
	}
	return t
}

// maxPreamble is how many rows may stand above a header.
const maxPreamble = 50

func (t *table) findByHeading() bool {
	for i, header := range t.rows[:min(len(t.rows), maxPreamble)] {
		best, bestRank := -1, len(urlHeadings)
		for column, heading := range header.cells {
			if rank := headingRank(heading); rank >= 0 && rank < bestRank && t.headsURLs(i, column) {
				best, bestRank = column, rank
			}
		}
		if best >= 0 {
			t.columns = []int{best}
			t.start = i + 1
			return true
		}
	}
	return false
}

// headsURLs reports whether a cell has a URL next below it.
func (t *table) headsURLs(header, column int) bool {
	below := t.rows[header+1:]
	next := slices.IndexFunc(below, func(r row) bool { return r.cell(column) != "" })
	return next >= 0 && isURL(below[next].cell(column))
}

// findByContent takes the columns that have over half as many URLs as any.
func (t *table) findByContent() {
	var counts []int
	for _, r := range t.rows {
		for column, cell := range r.cells {
			if column == len(counts) {
				counts = append(counts, 0)
			}
			if isURL(cell) {
				counts[column]++
			}
		}
	}
	most := slices.Max(append(counts, 0))
	for column, count := range counts {
		if 2*count > most {
			t.columns = append(t.columns, column)
		}
	}
	if len(t.columns) > 0 {
		t.start = slices.IndexFunc(t.rows, func(r row) bool { return isURL(r.cell(t.columns[0])) })
	}
}

func headingRank(cell string) int {
	const longest = 20
	if len(cell) > longest || strings.Contains(cell, "/") {
		return -1
	}
	return slices.Index(urlHeadings, textutil.Plain(cell))
}

// header returns the row above the URLs, which has no cells if there is none.
func (t *table) header() row {
	if t.start == 0 {
		return row{}
	}
	return t.rows[t.start-1]
}

// data returns the rows that have a URL in the first of the columns.
func (t *table) data() []row {
	if len(t.columns) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.rows[t.start:]), func(r row) bool { return !isURL(r.cell(t.columns[0])) })
}

// list returns the URLs. Text above them is a title or a header, and text below them a total, but any other
// is a mistake. The unit is what a row is called.
func (t *table) list(unit string) (List, error) {
	if len(t.columns) == 0 {
		return List{}, t.whyNoURLs(unit)
	}
	if err := t.checkOneColumn(); err != nil {
		return List{}, err
	}
	column := t.columns[0]
	data := t.data()
	last := data[len(data)-1]
	var list List
	var passedOver []row
	for i, r := range t.rows {
		cell := r.cell(column)
		isAbove := i < t.start
		isBelow := r.number > last.number && len(last.cells) > 1
		isHeading := cell == t.header().cell(column) && (t.named || len(r.cells) > 1) // Joined files repeat it.
		switch {
		case cell == "" || isHeading:
		case isAbove && t.named, (isAbove || isBelow) && !looksLikeURL(cell):
			passedOver = append(passedOver, r)
		default:
			if err := checkURL(cell); err != nil {
				return List{}, fmt.Errorf("%s %d: %w", unit, r.number, err)
			}
			list.URLs = append(list.URLs, cell)
		}
	}
	if len(passedOver) > 0 {
		first := passedOver[0]
		list.Notes = []string{fmt.Sprintf("passed over %s, from %s %d: %s",
			textutil.Plural(len(passedOver), unit), unit, first.number, quote(first.cell(column)))}
	}
	return list, nil
}

// checkOneColumn passes if there is just one column of URLs, or if they are all the same.
func (t *table) checkOneColumn() error {
	var names []string
	differ := false
	for _, column := range t.columns {
		names = append(names, t.columnName(column))
		differ = differ || slices.ContainsFunc(t.rows[t.start:], func(r row) bool { return r.cell(column) != r.cell(t.columns[0]) })
	}
	if differ {
		const mostNamed = 5
		return fmt.Errorf(`columns %s each hold URLs; put the heading "URL" above the one to crawl`,
			textutil.List(names[:min(len(names), mostNamed)]))
	}
	return nil
}

// whyNoURLs names the first cell that was meant for a URL, in a table that has none.
func (t *table) whyNoURLs(unit string) error {
	for _, r := range t.rows {
		if i := slices.IndexFunc(r.cells, looksLikeURL); i >= 0 {
			return fmt.Errorf("%s %d: %w", unit, r.number, checkURL(r.cells[i]))
		}
	}
	if len(t.rows) > 0 {
		return fmt.Errorf("%s %d is %s, and %w", unit, t.rows[0].number, quote(t.rows[0].cell(0)), errNoURLs)
	}
	return errNoURLs
}

func (t *table) columnName(column int) string {
	if heading := t.header().cell(column); heading != "" && len(t.header().cells) > 1 {
		return fmt.Sprintf("%d (%s)", column+1, quote(heading))
	}
	return fmt.Sprint(column + 1)
}

func (t *table) describe(list List) string {
	return fmt.Sprintf("read %s from column %s", textutil.Plural(len(list.URLs), "URL"), t.columnName(t.columns[0]))
}

// isURL reports whether a cell starts as an http(s) URL or a path does.
func isURL(cell string) bool {
	start := cell[:min(len(cell), len("https://"))]
	return strings.HasPrefix(cell, "/") || urls.IsWeb(strings.ToLower(start))
}

// bareAddress matches "example.com/a", "www.example.com" and "about/team", but no date.
var bareAddress = regexp.MustCompile(`^(?:www\.\S+|\S*\pL\S*/\S*)$`)

func looksLikeURL(cell string) bool {
	return isURL(cell) || bareAddress.MatchString(cell) && !strings.ContainsAny(cell[:1], "#<")
}

func checkURL(cell string) error {
	if err := urls.CheckScheme(cell); err != nil {
		return err
	}
	switch {
	case !isURL(cell):
		return fmt.Errorf("%s does not start with http://, https:// or /", quote(cell))
	case !utf8.ValidString(cell):
		return errors.New("the URL is not UTF-8; save the file in that encoding")
	case strings.ContainsAny(cell, "\t\n") || strings.Contains(cell, " http://") || strings.Contains(cell, " https://"):
		return fmt.Errorf("%s is more than one URL", quote(cell))
	case cell[0] != '/':
		_, err := urls.ParseTyped(cell)
		return err
	}
	return nil
}

func quote(cell string) string {
	const longest = 100
	return fmt.Sprintf("%q", textutil.Truncate(urls.Redact(cell), longest))
}
