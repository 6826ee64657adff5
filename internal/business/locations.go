package business

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/hours"
)

// entry is one wording of a location, normalised once for all the pages that have it.
// Entries for the same location are linked into a disjoint-set tree.
type entry struct {
	Location
	urls    []string
	name    string
	address address
	phones  phones
	hours   hours.Week
	parent  *entry
}

// distinct returns the entries in an order that does not depend on that of the statements.
func distinct(statements []Statement) []*entry {
	var entries []*entry
	seen := map[Location]*entry{}
	for _, s := range statements {
		l := s.Location
		if strings.HasPrefix(l.ID, "#") { // A relative @id differs from page to page.
			l.ID = s.URL + l.ID
		}
		if seen[l] == nil {
			e := &entry{Location: l, name: nameKey(l.Name), address: parseAddress(l.Address), phones: parsePhones(l.Phone)}
			e.hours = hours.Parse(l.Hours)
			e.parent = e
			seen[l] = e
			entries = append(entries, e)
		}
		seen[l].urls = append(seen[l].urls, s.URL)
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Address, b.Address),
			cmp.Compare(a.Phone, b.Phone), cmp.Compare(a.Hours, b.Hours))
	})
	return entries
}

func (e *entry) root() *entry {
	for e.parent != e {
		e.parent = e.parent.parent
		e = e.parent
	}
	return e
}

func link(entries ...*entry) {
	for _, e := range entries {
		e.root().parent = entries[0].root()
	}
}

// groupBy keeps the order of the entries, and leaves out those with a zero key.
func groupBy[T any, K comparable](entries []T, key func(T) K) (groups [][]T) {
	var none K
	index := map[K]int{}
	for _, e := range entries {
		k := key(e)
		if i, ok := index[k]; ok {
			groups[i] = append(groups[i], e)
		} else if k != none {
			index[k] = len(groups)
			groups = append(groups, []T{e})
		}
	}
	return groups
}

func addressGroups(entries []*entry) [][]*entry {
	return groupByAgreement(entries, func(e *entry) address { return e.address })
}

// chainSize is how many addresses make a chain, rather than a move or a mistake.
const chainSize = 3

// linkByID links the entries that share an @id, but not one that a template gives to every branch.
func linkByID(entries []*entry) {
	for _, group := range groupBy(entries, func(e *entry) string { return e.ID }) {
		if len(addressGroups(group)) < chainSize {
			link(group...)
		}
	}
}

func linkByAddress(sameName []*entry) {
	for _, group := range groupBy(sameName, func(e *entry) string { return e.address.key() }) {
		found := addressGroups(group)
		for _, agreeing := range found {
			for _, e := range agreeing {
				// "1 High St" could be the branch in either of two towns.
				isAmbiguous := slices.ContainsFunc(found, func(other []*entry) bool {
					return other[0] != agreeing[0] && other[0].address.Agrees(e.address)
				})
				if !isAmbiguous && agreeing[0].address.Agrees(e.address) {
					link(agreeing[0], e)
				}
			}
		}
	}
}

// linkByPhone joins two addresses that share a name and a number, unless they are
// plainly branches: there are more, a page has both, or each has an @id of its own.
func linkByPhone(sameName []*entry) {
	found := addressGroups(sameName)
	if len(found) != 2 {
		return
	}
	pages, byEnding := map[string]bool{}, map[string]*entry{}
	for _, e := range found[0] {
		for _, url := range e.urls {
			pages[url] = true
		}
		for _, number := range e.phones {
			byEnding[phoneEnding(number)] = e
		}
	}
	isOnSamePage := func(url string) bool { return pages[url] }
	if slices.ContainsFunc(found[1], func(e *entry) bool { return slices.ContainsFunc(e.urls, isOnSamePage) }) {
		return
	}
	for _, e := range found[1] {
		for _, number := range e.phones {
			other := byEnding[phoneEnding(number)]
			if other != nil && other.phones.Agrees(e.phones) && (e.ID == "" || other.ID == "") {
				link(other, e)
			}
		}
	}
}
