package stemming

import (
	_ "embed" // for the list
	"slices"
	"strings"
	"sync"
)

// synonymGroups has on each line everyday English words that mean nearly the same. No site's text can teach
// that its "price" is a visitor's "cost" if it only ever uses the one. Nothing stored depends on the list.
//
//go:embed synonyms.txt
var synonymGroups string

var synonyms = sync.OnceValue(func() map[string][]string {
	others := map[string][]string{}
	for line := range strings.Lines(synonymGroups) {
		group := strings.Fields(Join(strings.Join(slices.DeleteFunc(strings.Fields(line), IsCommon), " ")))
		for _, term := range group {
			for _, other := range group {
				if other != term && !slices.Contains(others[term], other) {
					others[term] = append(others[term], other)
				}
			}
		}
	}
	return others
})

// Synonyms returns the terms that mean nearly the same as one in everyday English. The caller must not change them.
func Synonyms(term string) []string { return synonyms()[term] }
