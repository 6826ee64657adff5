package memory

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// table is a map that can be read in key order. It sorts on the first read after
// keys were added, which suits crawls: they are written, then read. The zero
// value is empty.
type table[K cmp.Ordered, V any] struct {
	values map[K]V
	sorted []K // nil when out of date; may name keys removed since
	added  int // keys put into sorted since it was last read
}

// maxAdded is how many keys between two reads are put in their place, which is cheaper than sorting all again.
const maxAdded = 16

func (t *table[K, V]) set(key K, value V) {
	if t.values == nil {
		t.values = map[K]V{}
	}
	if _, ok := t.values[key]; !ok {
		t.added++
		if t.sorted == nil || t.added > maxAdded {
			t.sorted = nil
		} else if i, found := slices.BinarySearch(t.sorted, key); !found {
			t.sorted = slices.Insert(t.sorted, i, key)
		}
	}
	t.values[key] = value
}

func (t *table[K, V]) remove(key K) { delete(t.values, key) }

// from yields the entries whose key is first or later.
func (t *table[K, V]) from(first K) iter.Seq2[K, V] {
	if t.sorted == nil || len(t.sorted) > 2*len(t.values) {
		t.sorted = slices.Sorted(maps.Keys(t.values))
	}
	t.added = 0
	start, _ := slices.BinarySearch(t.sorted, first)
	keys := t.sorted[start:]
	return func(yield func(K, V) bool) {
		for _, key := range keys {
			if value, ok := t.values[key]; ok && !yield(key, value) {
				return
			}
		}
	}
}

func (t *table[K, V]) slice(first K, limit int) (values []V) {
	for _, value := range t.from(first) {
		if len(values) == limit {
			break
		}
		values = append(values, value)
	}
	return values
}
