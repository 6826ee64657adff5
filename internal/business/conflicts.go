package business

import (
	"cmp"
	"maps"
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
type Claim struct {
	URL, Value string
}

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
	for _, place := range places(entries) {
		conflicts = appendConflict(conflicts, place, Phone, func(e *entry) (string, phones) { return e.Phone, e.phones })
		conflicts = appendConflict(conflicts, place, Hours, func(e *entry) (string, hours.Week) { return e.Hours, e.hours })
	}
	// A shared phone is weaker evidence, so it is used only to compare addresses.
	for _, sameName := range names {
		linkByPhone(sameName)
	}
	for _, place := range places(entries) {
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
		urls := map[string][]string{}
		for _, e := range agreeing {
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
