package business

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Statement is a location as one page describes it.
type Statement struct {
	URL      string
	Location Location
}

// Conflict is a disagreement about one fact of one location.
type Conflict struct {
	// Location is its name, for people. Key identifies it whatever the order of the
	// statements: its least @id, or else its name and least address, normalised.
	Location, Key string
	Kind          Kind
	// Claims are all the readable statements of the fact, the majority's first.
	Claims []Claim
}

// Claim is a value as a page has it.
type Claim struct {
	URL, Value string
}

// Conflicts finds where statements about the same location disagree, sorted by key
// and kind. Branches of a chain are different locations.
func Conflicts(statements []Statement) []Conflict {
	entries := distinct(statements)
	linkByID(entries)
	names := groupBy(entries, func(e *entry) string { return e.name })
	for _, namesakes := range names {
		linkByAddress(namesakes)
	}
	var conflicts []Conflict
	for _, place := range places(entries) {
		conflicts = appendConflict(conflicts, place, Phone, func(e *entry) (string, phones) { return e.Phone, e.phones })
		conflicts = appendConflict(conflicts, place, Hours, func(e *entry) (string, schedule) { return e.Hours, e.hours })
	}
	// A shared phone is weaker evidence, so it is used only to compare addresses.
	for _, namesakes := range names {
		linkByPhone(namesakes)
	}
	for _, place := range places(entries) {
		conflicts = appendConflict(conflicts, place, Address, func(e *entry) (string, address) { return e.Address, e.address })
	}
	slices.SortStableFunc(conflicts, func(a, b Conflict) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Kind, b.Kind)) })
	return conflicts
}

// fact is a normalised value.
type fact[T any] interface {
	// detail is how much it says; zero if it is absent or unreadable.
	detail() int
	agrees(T) bool
}

// maxCamps keeps clustering linear. Further values all go in one last camp.
const maxCamps = 16

// camps sorts entries into sets that agree. The fullest values found the camps, since a
// vague one would agree with both sides of a conflict.
func camps[T fact[T]](entries []*entry, value func(*entry) T) [][]*entry {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return value(e).detail() == 0 })
	slices.SortStableFunc(entries, func(a, b *entry) int { return value(b).detail() - value(a).detail() })
	var found [][]*entry
	for _, e := range entries {
		i := slices.IndexFunc(found, func(camp []*entry) bool { return value(camp[0]).agrees(value(e)) })
		if i < 0 {
			if len(found) < maxCamps {
				found = append(found, nil)
			}
			i = len(found) - 1
		}
		found[i] = append(found[i], e)
	}
	return found
}

func appendConflict[T fact[T]](conflicts []Conflict, place []*entry, kind Kind, get func(*entry) (string, T)) []Conflict {
	found := camps(place, func(e *entry) T { _, value := get(e); return value })
	if len(found) < 2 {
		return conflicts
	}
	var sides [][]Claim
	for _, camp := range found {
		urls := map[string][]string{}
		for _, e := range camp {
			text, _ := get(e)
			urls[text] = append(urls[text], e.urls...)
		}
		var wordings [][]Claim
		for _, text := range slices.Sorted(maps.Keys(urls)) {
			slices.Sort(urls[text])
			var claims []Claim
			for _, url := range slices.Compact(urls[text]) {
				claims = append(claims, Claim{url, text})
			}
			wordings = append(wordings, claims)
		}
		sides = append(sides, largestFirst(wordings))
	}
	name, key := identify(place)
	return append(conflicts, Conflict{name, key, kind, largestFirst(sides)})
}

func largestFirst(lists [][]Claim) []Claim {
	slices.SortStableFunc(lists, func(a, b []Claim) int { return len(b) - len(a) })
	return slices.Concat(lists...)
}

func identify(place []*entry) (name, key string) {
	var ids, addresses []string
	uses := 0
	for _, e := range place {
		if e.Name != "" && len(e.urls) > uses {
			name, uses = e.Name, len(e.urls)
		}
		if e.ID != "" {
			ids = append(ids, e.ID)
		}
		if a := e.address; a.detail() > 0 {
			addresses = append(addresses, strings.Join(slices.Concat([]string{e.name + ":"}, a.numbers, a.words, strings.Fields(a.postcode)), " "))
		}
	}
	if ids != nil {
		key = slices.Min(ids)
	} else if addresses != nil {
		key = slices.Min(addresses)
	}
	return cmp.Or(name, key), key
}
