package sqlite

import (
	"cmp"
	"slices"
)

// packer orders new blobs so that they fill the table's pages. SQLite starts a new page when a row does not fit in the
// last, which in the order of a crawl leaves a seventh of them empty. A wrong estimate here costs only space.
type packer struct {
	pageSize int
	room     int // in the table's last page
}

// order returns the rows with, at each step, the largest that still fits in the page.
func (p *packer) order(rows []blobRow) []blobRow {
	type cell struct{ size, row int32 }
	cells := make([]cell, len(rows))
	for i, row := range rows {
		cells[i] = cell{int32(p.cellSize(row)), int32(i)}
	}
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(b.row, a.row)) })
	ordered := make([]blobRow, 0, len(rows))
	for len(cells) > 0 {
		fitting, _ := slices.BinarySearchFunc(cells, p.room+1, func(c cell, size int) int { return int(c.size) - size })
		if fitting == 0 {
			const pageHeader = 8
			p.room = p.pageSize - pageHeader
			fitting = len(cells)
		}
		largest := cells[fitting-1]
		cells = slices.Delete(cells, fitting-1, fitting)
		p.room -= int(largest.size)
		ordered = append(ordered, rows[largest.row])
	}
	return ordered
}

// cellSize is how much of a page of the table a row takes, by the rules of SQLite's file format. The rest of a long
// one fills overflow pages.
func (p *packer) cellSize(row blobRow) int {
	const recordHeader, cellHeader, overflowLink = 11, 8, 4
	payload := recordHeader + len(row.Hash) + len(row.Kind) + len(row.targets.String) + len(row.Data)
	most, least := p.pageSize-35, (p.pageSize-12)*32/255-23
	if payload <= most {
		return cellHeader + payload
	}
	local := least + (payload-least)%(p.pageSize-overflowLink)
	if local > most {
		local = least
	}
	return cellHeader + local + overflowLink
}
