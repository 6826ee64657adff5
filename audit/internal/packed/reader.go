package packed

import (
	"encoding/binary"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
)

// Reader unpacks the lists that a [Writer] packed, one part at a time.
type Reader struct {
	parts   [][]byte
	open    []byte
	damaged bool

	// urls are hits with no note.
	urls    table[engine.Hit]
	notes   table[*engine.Note]
	classes table[*engine.Class]
	last    engine.Note
}

// NewReader returns a reader of a writer's parts.
func NewReader(parts [][]byte) *Reader { return &Reader{parts: parts} }

// table has the items that were read, by their indexes.
type table[T any] struct {
	items []T
	last  int
}

// take returns the item that a step leads to, and reads it if it is new.
func (t *table[T]) take(r *Reader, step int, read func() T) (item T) {
	t.last += step
	if t.last == len(t.items) {
		t.items = append(t.items, read())
	}
	if t.last < 0 || t.last >= len(t.items) {
		r.damaged = true
		return item
	}
	return t.items[t.last]
}

// Next reads a list.
func (r *Reader) Next() ([]engine.Hit, error) {
	count := r.number()
	if r.damaged || count < 0 || count > len(r.open)+len(r.parts)*partBytes {
		return nil, ErrDamaged
	}
	hits := make([]engine.Hit, count)
	for i := range hits {
		h := r.urls.take(r, r.number(), r.url)
		step := r.number()
		h.Note = r.notes.take(r, step>>flagBits, r.note)
		h.New = step&flagNew != 0
		h.MaybeNew = step&flagMaybeNew != 0
		if r.damaged {
			return nil, ErrDamaged
		}
		hits[i] = h
	}
	return hits, nil
}

func (r *Reader) number() int {
	if len(r.open) == 0 && len(r.parts) > 0 {
		r.open, _ = codec.Content(r.parts[0]) // A damaged one has no number to read.
		r.parts = r.parts[1:]
	}
	n, size := binary.Varint(r.open)
	if size <= 0 {
		r.damaged = true
		return 0
	}
	r.open = r.open[size:]
	return int(n)
}

func (r *Reader) string() string {
	size := r.number()
	if size < 0 || size > len(r.open) {
		r.damaged = true
		return ""
	}
	s := string(r.open[:size])
	r.open = r.open[size:]
	return s
}

func (r *Reader) url() engine.Hit { return engine.Hit{Row: int32(r.number()), URL: r.string()} }

func (r *Reader) note() *engine.Note {
	r.last.Class = r.classes.take(r, r.number(), r.class)
	changes := r.number()
	for i, text := range textsOf(&r.last) {
		if changes&(1<<i) != 0 {
			*text = r.string()
		}
	}
	return new(r.last)
}

func (r *Reader) class() *engine.Class {
	class := &engine.Class{OnPage: r.number() != 0}
	for _, name := range namesOf(class) {
		*name = r.string()
	}
	return class
}
