package model

import "hash/maphash"

// urlIndex finds rows by URL. It takes a quarter of a map's memory, and has no pointers for the collector to follow.
type urlIndex struct {
	seed maphash.Seed
	// A row is in the first slot that was free, from the one that its hash names. Half are empty.
	slots []urlSlot
}

type urlSlot struct {
	// tag is the rest of the hash, which spares comparing most other URLs.
	tag uint32
	// row is its ID plus 1, or 0 if the slot is empty.
	row int32
}

func newURLIndex(rows []*Row) urlIndex {
	x := urlIndex{seed: maphash.MakeSeed(), slots: make([]urlSlot, 2*len(rows))}
	for _, row := range rows {
		at, tag := seekRow(&x, rows, row.URL, maphash.String(x.seed, row.URL))
		x.slots[at] = urlSlot{tag, int32(row.ID) + 1}
	}
	return x
}

// findRow returns the one of the indexed rows that has a URL, or nil.
func findRow[URL string | []byte](x *urlIndex, rows []*Row, url URL, hash func(maphash.Seed, URL) uint64) *Row {
	if len(x.slots) == 0 {
		return nil
	}
	if at, _ := seekRow(x, rows, url, hash(x.seed, url)); x.slots[at].row > 0 {
		return rows[x.slots[at].row-1]
	}
	return nil
}

// seekRow returns the slot that a URL has or would get, and its tag.
func seekRow[URL string | []byte](x *urlIndex, rows []*Row, url URL, hash uint64) (at int, tag uint32) {
	at, tag = int(hash>>32*uint64(len(x.slots))>>32), uint32(hash)
	for {
		if slot := x.slots[at]; slot.row == 0 || slot.tag == tag && rows[slot.row-1].URL == string(url) {
			return at, tag
		}
		if at++; at == len(x.slots) {
			at = 0
		}
	}
}
