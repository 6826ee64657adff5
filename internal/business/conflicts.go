package business

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/hours"
)

// Statement is a location as one page describes it.
type Statement struct {
	URL      string
	Location Location
}

// Conflict is a disagreement about one fact of one location.
type Conflict struct {
	// Location is its name, for people. Key identifies it whatever the order of the
	// statements: its smallest @id, or else its name and smallest address, normalised.
	Location, Key string
	Kind          Kind
	// Claims are all the readable statements of the fact, the majority's first.
	Claims []Claim
}

// Claim is a value as a page has it.
type Claim struct{ URL, Value string }

// Conflicts finds where statements about the same location disagree, sorted by key
// and kind. Branches of a chain are different locations.
func Conflicts(statements []Statement) []Conflict {
	entries := distinct(statements)
	linkByID(entries)
	names := groupBy(entries, func(e *entry) string { return e.name })
	for _, sameName := range names {
		linkByAddress(sameName)
	}
	var conflicts []Conflict
	for _, place := range groupBy(entries, (*entry).root) {
		conflicts = appendConflict(conflicts, place, Phone, func(e *entry) (string, phones) { return e.Phone, e.phones })
		conflicts = appendConflict(conflicts, place, Hours, func(e *entry) (string, hours.Week) { return e.Hours, e.hours })
	}
	// A shared phone is weaker evidence, so it is used only to compare addresses.
	for _, sameName := range names {
		linkByPhone(sameName)
	}
	for _, place := range groupBy(entries, (*entry).root) {
		conflicts = appendConflict(conflicts, place, Address, func(e *entry) (string, address) { return e.Address, e.address })
	}
	slices.SortStableFunc(conflicts, func(a, b Conflict) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Kind, b.Kind)) })
	return conflicts
}

// fact is a normalised value.
type fact[T any] interface {
	// Specificity is how much it says. It is zero if it is absent or unreadable.
	Specificity() int
	Agrees(T) bool
}

// maxGroups keeps clustering linear. Further values all go in one last group.
const maxGroups = 16

// groupByAgreement sorts entries into sets that agree. The most specific values start the groups, since a
// vague one would agree with both sides of a conflict.
func groupByAgreement[T fact[T]](entries []*entry, value func(*entry) T) [][]*entry {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return value(e).Specificity() == 0 })
	slices.SortStableFunc(entries, func(a, b *entry) int { return value(b).Specificity() - value(a).Specificity() })
	var found [][]*entry
	for _, e := range entries {
		i := slices.IndexFunc(found, func(agreeing []*entry) bool { return value(agreeing[0]).Agrees(value(e)) })
		if i < 0 {
			if len(found) < maxGroups {
				found = append(found, nil)
			}
			i = len(found) - 1
		}
		found[i] = append(found[i], e)
	}
	return found
}

func appendConflict[T fact[T]](conflicts []Conflict, place []*entry, kind Kind, get func(*entry) (string, T)) []Conflict {
	found := groupByAgreement(place, func(e *entry) T {
		_, value := get(e)
		return value
	})
	if len(found) < 2 {
		return conflicts
	}
	var sides [][]Claim
	for _, agreeing := range found {
		var claims []Claim
		for _, e := range agreeing {
			text, _ := get(e)
			for _, url := range e.urls {
				claims = append(claims, Claim{url, text})
			}
		}
		slices.SortFunc(claims, func(a, b Claim) int { return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.URL, b.URL)) })
		sides = append(sides, largestFirst(groupBy(slices.Compact(claims), func(c Claim) string { return c.Value })))
	}
	name, key := identify(place)
	return append(conflicts, Conflict{name, key, kind, largestFirst(sides)})
}

func largestFirst(lists [][]Claim) []Claim {
	slices.SortStableFunc(lists, func(a, b []Claim) int { return len(b) - len(a) })
	return slices.Concat(lists...)
}

// identify returns the most used name of a location, and its [Conflict.Key].
func identify(place []*entry) (name, key string) {
	var ids, addresses []string
	uses := 0
	for _, e := range place {
		if e.Name != "" && len(e.urls) > uses {
			name = e.Name
			uses = len(e.urls)
		}
		if e.ID != "" {
			ids = append(ids, e.ID)
		}
		if a := e.address; a.Specificity() > 0 {
			parts := slices.Concat([]string{e.name + ":"}, a.numbers, a.words, strings.Fields(a.postcode))
			addresses = append(addresses, strings.Join(parts, " "))
		}
	}
	if ids != nil {
		key = slices.Min(ids)
	} else if addresses != nil {
		key = slices.Min(addresses)
	}
	return cmp.Or(name, key), key
}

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

const maxSetsByKey = 64 // that a value is compared with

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
