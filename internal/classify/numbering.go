package classify

import (
	"hash/maphash"
	"math/bits"
)

// numbering numbers distinct keys from 0, in the order in which they come. Unlike a map, it is cheap to use anew for each page.
type numbering struct {
	// slots have 1 + the number of a key, at its hash or soon after.
	slots []int32
	shift uint
	keys  []uint64
}

// goldenRatio spreads the bits of what is multiplied by it over the top of the product.
const goldenRatio = 0x9e3779b97f4a7c15

// secretFactor keeps a page from crowding its keys into one run of slots.
var secretFactor = maphash.String(seed, "factor") | 1

// reset forgets all keys, and makes room for so many.
func (n *numbering) reset(most int) {
	size := bits.Len(uint(2 * most))
	n.slots, n.shift, n.keys = cleared(n.slots, 1<<size), uint(64-size), n.keys[:0]
}

func (n *numbering) of(key uint64) (number int32, isNew bool) {
	hash := key * secretFactor
	i := int((hash ^ hash>>32) * goldenRatio >> n.shift)
	for ; n.slots[i] != 0; i = (i + 1) & (len(n.slots) - 1) {
		if known := n.slots[i] - 1; n.keys[known] == key {
			return known, false
		}
	}
	n.keys = append(n.keys, key)
	n.slots[i] = int32(len(n.keys))
	return n.slots[i] - 1, true
}
