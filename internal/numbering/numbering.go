// Package numbering numbers millions of keys that their owner keeps in some compact form, where a map would hold each again.
package numbering

import "hash/maphash"

const firstSlots = 1 << 10

// Table gives keys the numbers from 0, in the order in which it first meets them. It takes 8 to 16 bytes for each.
type Table[K comparable] struct {
	keyOf func(number int32) K
	seed  maphash.Seed
	// slots is at most half full. It has numbers plus one, each in the first free slot from its key's hash on.
	slots []int32
	count int32
}

// New returns an empty table, which asks keyOf for the keys that it has numbered.
func New[K comparable](keyOf func(number int32) K) *Table[K] {
	return &Table[K]{keyOf: keyOf, seed: maphash.MakeSeed(), slots: make([]int32, firstSlots)}
}

// Number returns a key's. If the key is new, keyOf must know it by the next call.
func (t *Table[K]) Number(key K) (number int32, isNew bool) {
	if 2*int(t.count) >= len(t.slots) {
		t.slots = make([]int32, 2*len(t.slots))
		for number := range t.count {
			*t.find(t.keyOf(number), func(int32) bool { return false }) = number + 1
		}
	}
	slot := t.find(key, func(number int32) bool { return t.keyOf(number) == key })
	if isNew = *slot == 0; isNew {
		t.count++
		*slot = t.count
	}
	return *slot - 1, isNew
}

// find returns the first slot for a key that is empty or has a number that matches.
func (t *Table[K]) find(key K, matches func(number int32) bool) *int32 {
	for i := maphash.Comparable(t.seed, key); ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; *slot == 0 || matches(*slot-1) {
			return slot
		}
	}
}
