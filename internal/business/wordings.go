package business

import (
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/business/hours"
)

// Wordings sorts distinct values of one kind into sets that state the same detail. The most specific wording leads
// each set, and among equals the one that was given first.
func Wordings(kind Kind, values []string) [][]string {
	switch kind {
	case Phone:
		return wordings(values, parsePhones, func(p phones) []string { return []string{phoneEnding(p[0])} })
	case Address:
		return wordings(values, parseAddress, func(a address) []string { return []string{a.key(), a.postcode} })
	case Hours:
		return wordings(values, hours.Guess, func(s hours.Week) []string { return []string{fmt.Sprint(s)} })
	default:
		return slices.Collect(slices.Chunk(values, 1))
	}
}

// maxSetsByKey is how many sets a value is compared with, for each of its keys.
const maxSetsByKey = 64

// wordings compares only values that share a key, so that a directory of thousands stays cheap.
func wordings[T fact[T]](values []string, parse func(string) T, keysOf func(T) []string) (sets [][]string) {
	parsed := make(map[string]T, len(values))
	for _, value := range values {
		parsed[value] = parse(value)
	}
	mostSpecificFirst := func(a, b string) int { return parsed[b].Specificity() - parsed[a].Specificity() }
	byKey := map[string][]int{}
	for _, value := range slices.SortedStableFunc(slices.Values(values), mostSpecificFirst) {
		keys := []string{"=" + nameKey(value)}
		readable := parsed[value].Specificity() > 0
		if readable {
			keys = append(keys, keysOf(parsed[value])...)
		}
		var likely []int
		for _, key := range keys {
			likely = append(likely, byKey[key]...)
		}
		if i := slices.IndexFunc(likely, func(set int) bool { return !readable || parsed[sets[set][0]].Agrees(parsed[value]) }); i >= 0 {
			sets[likely[i]] = append(sets[likely[i]], value)
			continue
		}
		for _, key := range keys {
			if key != "" && len(byKey[key]) < maxSetsByKey {
				byKey[key] = append(byKey[key], len(sets))
			}
		}
		sets = append(sets, []string{value})
	}
	return sets
}
