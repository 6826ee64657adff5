package textdiff

import (
	"regexp"
	"slices"
	"strings"
)

// Row is the text of each cell in a row of a table. It has at least one.
type Row []string

func (r Row) String() string { return strings.Join(r, " | ") }

// Swaps returns the rows in which a cell gave its value to another, and took another's. [Lines] cannot see that, as no
// line came or went. Rows that only changed places give none.
func Swaps(before, after []Row) (edits []Edit) {
	added := rowsOnlyIn(after, before)
	replaced := partners(rowsOnlyIn(before, after), added)
	gained := map[string]int{}
	for i, was := range replaced {
		for column := range was {
			gained[was[column]]--
			gained[added[i][column]]++
		}
	}
	for i, was := range replaced {
		is := added[i]
		for column := range was {
			if was[column] != is[column] && gained[was[column]] >= 0 && gained[is[column]] <= 0 {
				edits = append(edits, Edit{was.String(), is.String()})
				break
			}
		}
	}
	return edits
}

func rowsOnlyIn(rows, others []Row) (only []Row) {
	counts := make(map[string]int, len(others))
	for _, row := range others {
		counts[row.String()]++
	}
	for _, row := range rows {
		key := row.String()
		counts[key]--
		if counts[key] < 0 {
			only = append(only, row)
		}
	}
	return only
}

// partners returns for each added row the dropped one that it replaces, or nil. That has as many cells and the same
// first one, or else it is the next that no row claims.
func partners(dropped, added []Row) []Row {
	byLabel := map[string][]int{}
	for i, row := range dropped {
		byLabel[row[0]] = append(byLabel[row[0]], i)
	}
	unclaimed := slices.Clone(dropped)
	found := make([]Row, len(added))
	for i, row := range added {
		if same := byLabel[row[0]]; len(same) > 0 {
			found[i], unclaimed[same[0]] = dropped[same[0]], nil
			byLabel[row[0]] = same[1:]
		}
	}
	unclaimed = slices.DeleteFunc(unclaimed, func(row Row) bool { return row == nil })
	for i := range found {
		if found[i] == nil && len(unclaimed) > 0 {
			found[i], unclaimed = unclaimed[0], unclaimed[1:]
		}
		if len(found[i]) != len(added[i]) {
			found[i] = nil
		}
	}
	return found
}

// OnlySpace reports whether a line kept its words, and changed only in the white space around them.
func (e Edit) OnlySpace() bool {
	return slices.Equal(strings.Fields(e.Before), strings.Fields(e.After))
}

// DescribeSpace says what happened to the white space of a line.
func (e Edit) DescribeSpace() string {
	indent := func(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
	switch was, is := indent(e.Before), indent(e.After); {
	case was == is || strings.TrimSpace(e.Before) == "":
		return "a line's spacing changed"
	case is == "":
		return "a line lost its indent"
	}
	return "a line's indent changed"
}

var (
	hiddenSpace = regexp.MustCompile(`^[ \t]+|[ \t]{2,}|\t| $`)
	spaceMarks  = strings.NewReplacer(" ", "·", "\t", "→")
)

// ShowSpace marks the white space that a terminal or a browser would hide: all but a single space between words.
func ShowSpace(line string) string { return hiddenSpace.ReplaceAllStringFunc(line, spaceMarks.Replace) }
