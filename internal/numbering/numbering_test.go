package numbering

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestNumbersAreThoseOfAMap(t *testing.T) {
	var keys []string
	table, plain := New(func(number int32) string { return keys[number] }), map[string]int32{}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 * firstSlots {
		key := strconv.Itoa(random.IntN(10 * firstSlots))
		want, known := plain[key]
		if !known {
			want = int32(len(keys))
			plain[key] = want
			keys = append(keys, key)
		}
		if got, isNew := table.Number(key); got != want || isNew == known {
			t.Fatalf("%s has the number %d, new: %v; want %d, %v", key, got, isNew, want, !known)
		}
	}
}
