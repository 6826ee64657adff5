package inventory

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
)

// A name with more rivals than these is disputed. A heading is the very name, so fewer of those are borne.
const (
	mostTitleRivals   = 50
	mostHeadingRivals = 2
)

// addRival notes another page that a name could mean to those who read about it.
func (n *pageName) addRival(page, most int) {
	if !n.disputed && !slices.Contains(n.rivals, page) {
		n.rivals = append(n.rivals, page)
		n.disputed = len(n.rivals) > most
	}
}

// findRivals notes the pages whose titles another's name could be short for.
func (b *nameBook) findRivals(titles []pageTitle) {
	for _, title := range titles {
		for _, part := range title.parts {
			tokens := slices.Collect(stemming.Tokens(part))
			for i := range tokens {
				for name, length := range b.startingAt(title.language, part, tokens[i:]) {
					written := part[tokens[i].Start:tokens[i+length-1].End]
					if !b.twins.alike(name.page, title.page) && name.isWrittenAs(written) && isShortFor(tokens[:i], tokens[i+length:]) {
						name.addRival(title.page, mostTitleRivals)
					}
				}
			}
		}
	}
}

// isShortFor reports whether the rest of a title only says which one is meant, as around the name in "Error Message
// Style Guide" or "Transactions in PL/Tcl". "Why boiler servicing matters" is about the thing, and is no other.
func isShortFor(before, after []stemming.Token) bool {
	const mostWords = 3
	if len(after) == 0 {
		return len(before) <= mostWords && !slices.ContainsFunc(before, func(t stemming.Token) bool { return t.Common })
	}
	return len(before) == 0 && len(after) <= mostWords && after[0].Common
}
