package packed

import (
	"encoding/binary"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
)

// Writer packs lists of hits. The zero value is ready to use.
type Writer struct {
	parts [][]byte
	open  []byte

	urls    indexes[string]
	notes   indexes[*engine.Note]
	classes indexes[*engine.Class]
	last    engine.Note
}

// indexes numbers items as they are met.
type indexes[T comparable] struct {
	of   map[T]int32
	last int32
}

func (x *indexes[T]) stepTo(item T) (step int, isNew bool) {
	index, known := x.of[item]
	if x.of == nil {
		x.of = map[T]int32{}
	}
	if !known {
		index = int32(len(x.of))
		x.of[item] = index
	}
	step = int(index - x.last)
	x.last = index
	return step, !known
}

// Add appends a list.
func (w *Writer) Add(hits []engine.Hit) {
	w.number(len(hits))
	for _, h := range hits {
		if len(w.open) >= partBytes {
			w.endPart()
		}
		w.hit(h)
	}
}

// Parts returns all that was added.
func (w *Writer) Parts() [][]byte {
	if len(w.open) > 0 {
		w.endPart()
	}
	return w.parts
}

func (w *Writer) endPart() {
	w.parts = append(w.parts, codec.Data(w.open))
	w.open = w.open[:0]
}

func (w *Writer) number(n int) { w.open = binary.AppendVarint(w.open, int64(n)) }

func (w *Writer) string(s string) {
	w.number(len(s))
	w.open = append(w.open, s...)
}

func (w *Writer) hit(h engine.Hit) {
	step, isNew := w.urls.stepTo(h.URL)
	w.number(step)
	if isNew {
		w.number(int(h.Row))
		w.string(h.URL)
	}
	step, isNew = w.notes.stepTo(h.Note)
	w.number(step<<flagBits | bitIf(h.New, flagNew) | bitIf(h.MaybeNew, flagMaybeNew))
	if isNew {
		w.note(h.Note)
	}
}

func (w *Writer) note(n *engine.Note) {
	step, isNew := w.classes.stepTo(n.Class)
	w.number(step)
	if isNew {
		w.number(bitIf(n.OnPage, 1))
		for _, name := range namesOf(n.Class) {
			w.string(*name)
		}
	}
	changes, before := 0, textsOf(&w.last)
	for i, text := range textsOf(n) {
		changes |= bitIf(*text != *before[i], 1<<i)
	}
	w.number(changes)
	for i, text := range textsOf(n) {
		if changes&(1<<i) != 0 {
			w.string(*text)
		}
	}
	w.last = *n
}

func bitIf(set bool, bit int) int {
	if set {
		return bit
	}
	return 0
}
