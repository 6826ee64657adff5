package changes

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// moveKey is something that a page keeps when it moves. It is empty for a page that lacks it.
type moveKey func(*mover) string

// moveRule pairs two pages if they, and no others, share its keys, and their own texts are alike enough.
type moveRule struct {
	keys          []moveKey
	minSimilarity float64
}

// moveRules has the surest first. Copies of a page, and pages without text of their own, are known only by
// the ends of their URLs.
func moveRules() (rules []moveRule) {
	text := func(m *mover) string { return m.side.textKey(m.Row) }
	title := func(m *mover) string { return m.Title }
	h1 := func(m *mover) string { return m.H1 }
	tails := []moveKey{urlTail(3), urlTail(2), urlTail(1)}
	for _, tail := range tails {
		rules = append(rules, moveRule{keys: []moveKey{text, title, tail}})
	}
	distinct := onlyIf(func(m *mover) bool { return !m.copied && (m.own != nil || m.side.Minimal) }, text)
	rules = append(rules, moveRule{keys: []moveKey{distinct}})
	for _, tail := range tails {
		rules = append(rules, moveRule{[]moveKey{tail, h1}, movedWithName}, moveRule{[]moveKey{tail}, movedWithName})
	}
	for _, name := range []moveKey{title, h1} {
		rules = append(rules, moveRule{[]moveKey{onlyIf(func(m *mover) bool { return !m.copied }, name)}, movedWithName})
	}
	isUnique := func(m *mover) bool { return m.own != nil && m.Graph.DuplicateGroup == 0 }
	for i := range moveHashes {
		hash := func(m *mover) string { return strconv.FormatUint(m.lowest[i], 36) }
		rules = append(rules, moveRule{[]moveKey{onlyIf(isUnique, hash)}, movedByTextAlone})
	}
	return rules
}

func onlyIf(holds func(*mover) bool, keyOf moveKey) moveKey {
	return func(m *mover) string {
		if !holds(m) {
			return ""
		}
		return keyOf(m)
	}
}

// urlTail is the last segments of a path, less any extension and index file, with the query.
func urlTail(segments int) moveKey {
	return func(m *mover) string {
		file, query, _ := strings.Cut(urls.RequestURI(m.URL), "?")
		parts := strings.Split(strings.Trim(strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/index"), "/"), "/")
		return "/" + strings.Join(parts[max(0, len(parts)-segments):], "/") + "?" + query
	}
}

// key is empty for a page that lacks one of the keys.
func (t moveRule) key(m *mover) (key string) {
	for _, keyOf := range t.keys {
		part := keyOf(m)
		if part == "" {
			return ""
		}
		key += part + "\n"
	}
	return key
}

func (c *Comparison) pairByKeys(from, to []*mover, rule moveRule) {
	sharing := map[string][]*mover{}
	var shared []string
	for _, m := range slices.DeleteFunc(slices.Concat(from, to), (*mover).paired) {
		if key := rule.key(m); key != "" {
			sharing[key] = append(sharing[key], m)
			if len(sharing[key]) == 2 {
				shared = append(shared, key)
			}
		}
	}
	for _, key := range shared {
		if both := sharing[key]; len(both) == 2 && both[0].side != both[1].side &&
			both[0].own.Similarity(both[1].own) >= rule.minSimilarity {
			c.pair(both[0].Row, both[1].Row)
		}
	}
}

const (
	// ownWordsLeast is how many words it takes to know a page by its text alone.
	ownWordsLeast = 5
	// moveHashes is how many chances two texts get to collide. At a similarity of 0.8, one pair in 400,000 fails all.
	moveHashes = 8
)

// signMovers gives each mover the signature of the text that identifies it: the lines that neither crawl's pages
// repeat. A redesign changes most of a short page's whole text, and a heavy template makes all short pages alike.
func (c *Comparison) signMovers(ctx context.Context, from, to []*mover) error {
	before, err := c.Before.Boilerplate(ctx)
	if err != nil {
		return err
	}
	after, err := c.After.Boilerplate(ctx)
	if err != nil {
		return err
	}
	isRepeated := func(line string) bool { return before.IsRepeated(line) || after.IsRepeated(line) }
	for _, movers := range [][]*mover{from, to} {
		pages := make([]*model.Row, len(movers))
		for i, m := range movers {
			pages[i] = m.Row
		}
		for page, err := range movers[0].side.Read(ctx, pages, model.Text) {
			if err != nil {
				return err
			}
			own := strings.Join(slices.DeleteFunc(strings.Split(page.Text, "\n"), isRepeated), "\n")
			if textutil.Count(own) >= ownWordsLeast {
				movers[0].own = sitewalk.Sign(own)
				movers[0].lowest = lowestPairHashes(own)
			}
			movers = movers[1:]
		}
	}
	return nil
}

// lowestPairHashes is a small MinHash. [sitewalk.NearDuplicates] would miss a short page with a few edits.
func lowestPairHashes(text string) (lowest [moveHashes]uint64) {
	const odd = 0x9e3779b97f4a7c15
	previous := uint64(0)
	for word := range textutil.Hashes(text) {
		hash := previous*odd + word
		for i := range lowest {
			hash = (hash ^ hash>>32) * odd
			lowest[i] = min(hash, cmp.Or(lowest[i], hash))
		}
		previous = word
	}
	return lowest
}
