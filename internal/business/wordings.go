package business

import (
	"cmp"
	"fmt"
	"slices"
)

// Wordings sorts distinct values of one kind into sets that state the same detail. The fullest wording leads
// each set, and among equals the one that was given first.
func Wordings(kind Kind, values []string) [][]string {
	switch kind {
	case Phone:
		return wordings(values, parsePhones, func(p phones) string { return p[0][len(p[0])-minPhoneDigits:] })
	case Address:
		return wordings(values, parseAddress, address.key)
	case Hours:
		return wordings(values, guessHours, func(s schedule) string { return fmt.Sprint(s) })
	default:
		return slices.Collect(slices.Chunk(values, 1))
	}
}

// wordings compares only values that have the same key, so that a directory of thousands stays cheap.
func wordings[T fact[T]](values []string, parse func(string) T, key func(T) string) (sets [][]string) {
	parsed := make(map[string]T, len(values))
	for _, value := range values {
		parsed[value] = parse(value)
	}
	fullestFirst := func(a, b string) int { return parsed[b].detail() - parsed[a].detail() }
	byKey := map[string][]int{}
	for _, value := range slices.SortedStableFunc(slices.Values(values), fullestFirst) {
		bucket, readable := "="+nameKey(value), parsed[value].detail() > 0
		if readable {
			bucket = cmp.Or(key(parsed[value]), bucket)
		}
		i := slices.IndexFunc(byKey[bucket], func(set int) bool { return !readable || parsed[sets[set][0]].agrees(parsed[value]) })
		if i < 0 {
			i, byKey[bucket], sets = len(byKey[bucket]), append(byKey[bucket], len(sets)), append(sets, nil)
		}
		set := byKey[bucket][i]
		sets[set] = append(sets[set], value)
	}
	return sets
}
