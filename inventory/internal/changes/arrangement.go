package changes

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
)

// These are the edits that keep every word, and change what a page says by where the words stand.

// tableRows returns the rows of a page's tables, in order. A cell's text leaves out that of any table within it.
func tableRows(page *model.Content) (rows []textdiff.Row) {
	groups := page.Layout.Groups
	cellOf := make([]layout.GroupID, len(groups)+1)
	for i, group := range groups {
		cellOf[i+1] = cellOf[group.Parent]
		if group.Kind == layout.Cell || group.Kind == layout.HeaderCell {
			cellOf[i+1] = layout.GroupID(i + 1)
		}
	}
	texts := map[layout.GroupID][]string{}
	for _, block := range page.Layout.Blocks {
		if cell := cellOf[block.Group]; cell != 0 {
			texts[cell] = append(texts[cell], page.Text[block.Text.Start:block.Text.End])
		}
	}
	rowAt := map[layout.GroupID]int{}
	for i, group := range groups {
		cell := layout.GroupID(i + 1)
		if cellOf[cell] != cell {
			continue
		}
		if _, ok := rowAt[group.Parent]; !ok {
			rowAt[group.Parent] = len(rows)
			rows = append(rows, nil)
		}
		row := &rows[rowAt[group.Parent]]
		*row = append(*row, strings.ReplaceAll(strings.Join(texts[cell], " "), "\n", " "))
	}
	return rows
}

// swapEdits takes the rows whose cells swapped values for one edit, or none.
func swapEdits(rows []textdiff.Edit) []textEdit {
	const named = 2 // Both ends of a swap.
	return takenAsOne(swapped, "table cells swapped values", rows, named)
}

// spaceEdits takes the lines that changed only in their white space for one edit, or none.
func spaceEdits(lines []textdiff.Edit) []textEdit {
	var shown []textdiff.Edit
	var what string
	for _, line := range lines {
		if !line.OnlySpace() {
			continue
		}
		if shown == nil {
			what = line.DescribeSpace()
		}
		shown = append(shown, textdiff.Edit{Before: textdiff.ShowSpace(line.Before), After: textdiff.ShowSpace(line.After)})
	}
	return takenAsOne(respaced, what, shown, 1)
}

// takenAsOne says what happened to some lines, and quotes the first few.
func takenAsOne(kind editKind, what string, lines []textdiff.Edit, named int) []textEdit {
	if len(lines) == 0 {
		return nil
	}
	var described, old, updated []string
	for _, line := range lines[:min(len(lines), named)] {
		head, _ := textdiff.SharedEnds(line.Before, line.After)
		old = append(old, textdiff.Excerpt(line.Before, head))
		updated = append(updated, textdiff.Excerpt(line.After, head))
		if max(len(line.Before), len(line.After)) > textdiff.QuoteBytes {
			line.Before, line.After = textdiff.InContext(line.Before, line.After, textdiff.ContextWords)
		}
		described = append(described, textdiff.Describe(line.Before, line.After))
	}
	edit := plainEdit(what + ": " + strings.Join(described, ", and "))
	edit.kind = kind
	edit.lines += len(lines) - len(described)
	edit.excerpts = textdiff.Edit{Before: strings.Join(old, "; "), After: strings.Join(updated, "; ")}
	return []textEdit{edit}
}
