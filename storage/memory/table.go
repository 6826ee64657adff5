package memory

import (
	"iter"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

// table is a map that can be read in key order. It sorts on the first read after
// keys were added, which suits crawls: they are written, then read. The zero
// value is empty.
type table[V any] struct {
	values map[string]V
	sorted []string // nil when out of date; may name keys removed since
	added  int      // keys put into sorted since it was last read
}

// maxAdded is how many keys between two reads are put in their place, which is cheaper than sorting all again.
const maxAdded = 16

func (t *table[V]) set(key string, value V) {
	if t.values == nil {
		t.values = map[string]V{}
	}
	if _, ok := t.values[key]; !ok {
		t.place(key)
	}
	t.values[key] = value
}

func (t *table[V]) place(key string) {
	t.added++
	if t.sorted == nil || t.added > maxAdded {
		t.sorted = nil
		return
	}
	if i, found := slices.BinarySearch(t.sorted, key); !found {
		t.sorted = slices.Insert(t.sorted, i, key)
	}
}

func (t *table[V]) remove(key string) { delete(t.values, key) }

// from yields the entries whose key is first or later.
func (t *table[V]) from(first string) iter.Seq2[string, V] {
	if t.sorted == nil || len(t.sorted) > 2*len(t.values) {
		t.sorted = slices.Sorted(maps.Keys(t.values))
	}
	t.added = 0
	start, _ := slices.BinarySearch(t.sorted, first)
	keys := t.sorted[start:]
	return func(yield func(string, V) bool) {
		for _, key := range keys {
			if value, ok := t.values[key]; ok && !yield(key, value) {
				return
			}
		}
	}
}

func (t *table[V]) slice(span storage.Range) []V {
	var values []V
	for _, value := range t.from(span.From) {
		values = append(values, value)
		if len(values) == span.Limit {
			break
		}
	}
	return values
}
