package families

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// family is the utility URLs that share a trait.
type family struct {
	pattern, exclude string
	rows             []*model.Row
}

// trait is something that a URL has, and that a regular expression can find.
type trait struct {
	kind traitKind
	text string
}

type traitKind int

const (
	hasPair      traitKind = iota // "action=history"
	hasPath                       // "https://example.com/login", with any query or none
	hasValueIn                    // "title=Special:"
	hasParameter                  // "replytocom"
	hasQueryOn                    // "https://example.com/search", with a query
	hasPrefix                     // "https://example.com/wiki/Special:"
	hasEnding                     // "feed", as the path's last segment
	isListed                      // a [shape.URL.Pattern] that the site's content has too, so that its URLs must be listed
)

// name puts each utility URL in the family of its most common trait, among those that no other working URL of the site has.
func name(site *model.Site, utility []bool, home string) []family {
	rows := model.Filter(site.Rows, func(row *model.Row) bool { return utility[row.ID] })
	if len(rows) == 0 {
		return nil
	}
	counts := map[trait]int{}
	for _, row := range rows {
		for _, t := range namingTraits(row.URL) {
			counts[t]++
		}
	}
	for _, row := range site.Rows {
		if !utility[row.ID] && row.Outcome != storage.OutcomeBroken {
			for _, t := range traitsOf(row.URL) {
				if t.kind != hasEnding || row.Outcome != storage.OutcomeNotHTML { // The site's own feed is named like those of its tags.
					delete(counts, t)
				}
			}
		}
	}
	members := map[trait][]*model.Row{}
	for _, row := range rows {
		best := trait{isListed, shape.Parse(row.URL).Pattern()}
		for _, t := range namingTraits(row.URL) {
			if counts[t] > counts[best] {
				best = t
			}
		}
		members[best] = append(members[best], row)
	}
	preferParameters(members)
	gatherStrays(members)
	byPattern := map[string]family{}
	for t, rows := range members {
		slices.SortFunc(rows, func(a, b *model.Row) int { return a.ID - b.ID })
		named := family{pattern: t.pattern(home), exclude: t.exclude(rows), rows: rows}
		byPattern[named.pattern] = named
	}
	return slices.Collect(maps.Values(byPattern))
}

// preferParameters moves a URL from the family of its path's queries to that of one of its parameters, if there is one.
func preferParameters(members map[trait][]*model.Row) {
	isFamily := func(t trait) bool { return t.kind == hasParameter && len(members[t]) > 0 }
	for _, t := range slices.Collect(maps.Keys(members)) {
		if t.kind != hasQueryOn {
			continue
		}
		rows := members[t]
		delete(members, t)
		for _, row := range rows {
			traits, best := namingTraits(row.URL), t
			if i := slices.IndexFunc(traits, isFamily); i >= 0 {
				best = traits[i]
			}
			members[best] = append(members[best], row)
		}
	}
}

// gatherStrays lists together the families of one URL each, where many have one pattern.
func gatherStrays(members map[trait][]*model.Row) {
	strays := map[trait][]trait{}
	for t, rows := range members {
		if len(rows) == 1 && t.kind != isListed {
			list := trait{isListed, shape.Parse(rows[0].URL).Pattern()}
			strays[list] = append(strays[list], t)
		}
	}
	for list, traits := range strays {
		if len(traits) < minFamily {
			continue
		}
		for _, t := range traits {
			members[list] = append(members[list], members[t]...)
			delete(members, t)
		}
		members[list] = model.Unique(members[list])
	}
}

// traitsOf returns every trait whose regular expression matches a URL, the narrowest first.
func traitsOf(url string) (traits []trait) {
	u := shape.Parse(url)
	// The expressions cannot tell a query's separators from the same characters elsewhere.
	pairs := strings.FieldsFunc(url, func(r rune) bool { return r == '?' || r == '&' })[1:]
	for _, pair := range pairs {
		traits = append(traits, trait{hasPair, pair})
	}
	traits = append(traits, trait{hasPath, u.Origin + u.Path})
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if namespace := shape.Namespace(value); namespace != "" {
			traits = append(traits, trait{hasValueIn, name + "=" + namespace})
		}
		traits = append(traits, trait{hasParameter, name})
	}
	if strings.Contains(url, "?") {
		traits = append(traits, trait{hasQueryOn, u.Origin + u.Path})
	}
	if namespace := u.Namespace(); namespace != "" {
		traits = append(traits, trait{hasPrefix, u.Origin + namespace})
	}
	for i := len(u.Path) - 1; i >= 0; i-- {
		if u.Path[i] == '/' {
			traits = append(traits, trait{hasPrefix, u.Origin + u.Path[:i+1]})
		}
	}
	if _, last := u.Last(); last != "" {
		traits = append(traits, trait{hasEnding, last})
	}
	return traits
}

// namingTraits returns the traits that would make a good name. A verb is named with its value, and no other parameter is.
func namingTraits(url string) []trait {
	u := shape.Parse(url)
	return slices.DeleteFunc(traitsOf(url), func(t trait) bool {
		name, value, _ := strings.Cut(t.text, "=")
		switch t.kind {
		case hasPair:
			return !shape.Param{Name: name, Value: value}.IsVerb()
		case hasParameter:
			return u.HasVerb()
		case hasEnding:
			return !shape.IsWord(t.text) || shape.Namespace(t.text) != ""
		default:
			return false
		}
	})
}

// pattern returns the trait for people. No two have the same.
func (t trait) pattern(home string) string {
	switch t.kind {
	case hasPair:
		return "*?" + t.text
	case hasValueIn:
		return "*?" + t.text + "*"
	case hasParameter:
		return "*?" + t.text + "=*"
	case hasQueryOn:
		return urls.Short(home, t.text) + "?*"
	case hasPrefix:
		return urls.Short(home, t.text) + "*"
	case hasEnding:
		return "*/" + t.text
	case isListed:
		return urls.Short(home, t.text) + " (some)"
	default:
		return urls.Short(home, t.text)
	}
}

// exclude returns the regular expression that matches the rows, and otherwise only URLs with the trait.
func (t trait) exclude(rows []*model.Row) string {
	text := regexp.QuoteMeta(t.text)
	switch t.kind {
	case hasPair:
		return `[?&]` + text + `([?&]|$)`
	case hasValueIn:
		return `[?&]` + text
	case hasParameter:
		return `[?&]` + text + `([=?&]|$)`
	case hasQueryOn:
		return `^` + text + `\?`
	case hasPrefix:
		return `^` + text
	case hasEnding:
		return `^[^?]*/` + text + `/?(\?|$)`
	case isListed:
		return listing(rows)
	default:
		return `^` + text + `(\?|$)`
	}
}

// listing returns a regular expression for just some rows, which are in order of URL.
func listing(rows []*model.Row) string {
	first, last := rows[0].URL, rows[len(rows)-1].URL
	shared := 0
	for shared < min(len(first), len(last)) && first[shared] == last[shared] {
		shared++
	}
	shared = strings.LastIndexAny(first[:shared], "/=:") + 1
	endings := make([]string, len(rows))
	for i, row := range rows {
		endings[i] = regexp.QuoteMeta(row.URL[shared:])
	}
	return `^` + regexp.QuoteMeta(first[:shared]) + `(` + strings.Join(endings, "|") + `)$`
}
