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
		at, tag := x.seek(rows, row.URL)
		x.slots[at] = urlSlot{tag, int32(row.ID) + 1}
	}
	return x
}

// find returns the one of the indexed rows that has a URL, or nil.
func (x *urlIndex) find(rows []*Row, url string) *Row {
	if len(x.slots) == 0 {
		return nil
	}
	if at, _ := x.seek(rows, url); x.slots[at].row > 0 {
		return rows[x.slots[at].row-1]
	}
	return nil
}

// seek returns the slot that a URL has or would get, and its tag.
func (x *urlIndex) seek(rows []*Row, url string) (at int, tag uint32) {
	hash := maphash.String(x.seed, url)
	at, tag = int(hash>>32*uint64(len(x.slots))>>32), uint32(hash)
	for {
		if slot := x.slots[at]; slot.row == 0 || slot.tag == tag && rows[slot.row-1].URL == url {
			return at, tag
		}
		if at++; at == len(x.slots) {
			at = 0
		}
	}
}
