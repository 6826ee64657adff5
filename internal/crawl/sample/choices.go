package sample

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// maxChoices is how many values a trait may have in a group for each to be tried, since it may tell kinds of page apart.
	maxChoices = 8
	// minCrowd is how many URLs a group must hold for a value that only one has to stand out.
	minCrowd = 2 * maxChoices
)

// Wording returns the [storage.Lead.Wording] of a link's text.
func Wording(anchor string) string {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, anchor)
	return strconv.FormatUint(xxhash.Sum64String(letters)>>32, 36)
}

// traitsOf returns a URL's parameters, with all values that have digits as one, and its link's region and wording as two more.
func traitsOf(url string, lead storage.Lead) []shape.Param {
	traits := shape.Parse(url).Params
	for i, param := range traits {
		if strings.ContainsAny(urls.UnescapeQuery(param.Value), "0123456789") {
			traits[i].Value = ""
		}
	}
	return append(traits, shape.Param{Name: "&region", Value: string(lead.Region)}, shape.Param{Name: "&wording", Value: lead.Wording})
}

// untriedChoices returns a URL for each value of a trait that has few, if no URL let go had it.
func (g *group) untriedChoices() (chosen []storage.QueuedURL) {
	if g.surveyed || g.Tie <= shape.Indirect {
		return nil
	}
	type choice struct {
		first storage.QueuedURL
		uses  int
	}
	choices, values := map[shape.Param]choice{}, map[string]int{}
	for _, queued := range slices.Backward(g.waiting()) {
		for _, trait := range traitsOf(queued.URL, queued.Lead) {
			if choices[trait].uses == 0 {
				values[trait.Name]++
			}
			choices[trait] = choice{queued, choices[trait].uses + 1}
		}
	}
	for trait, choice := range choices {
		if values[trait.Name] <= maxChoices && (choice.uses > 1 || len(g.held) >= minCrowd) && !g.tried[trait] {
			chosen = append(chosen, choice.first)
		}
	}
	g.surveyed = len(chosen) == 0
	slices.SortFunc(chosen, byOrder)
	return slices.Compact(chosen)
}
