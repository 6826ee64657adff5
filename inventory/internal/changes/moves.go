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
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
)

// How alike a page's own text must stay for it to have moved, by what other evidence there is.
const (
	movedWithRedirect = 0.4
	movedWithName     = 0.7
	movedByTextAlone  = 0.8
)

// mover is a page that only one crawl has, and that may be the other's under another URL.
type mover struct {
	*model.Row
	side *Side
	// own is the signature of its text less the site's template. It is nil if that leaves next to nothing.
	own sitewalk.Signature
	// lowest has the lowest hash of own's word pairs under each of some hash functions. Similar texts share most.
	lowest [moveHashes]uint64
	// copied is true if another page in its crawl has the very same text.
	copied bool
}

func (m *mover) paired() bool { return m.side.Partner[m.Row] != nil }

// pairMoves pairs the pages that are known to have left their URL with those that are at a new one.
func (c *Comparison) pairMoves(ctx context.Context) error {
	left := model.Filter(c.Before.Unpaired(), func(page *model.Row) bool {
		return c.After.Landing(page.URL) != nil || c.After.AbsenceUnknown(page.URL) == ""
	})
	arrived := c.After.Unpaired()
	if len(left) == 0 || len(arrived) == 0 {
		return nil
	}
	from, to := newMovers(c.Before, left), newMovers(c.After, arrived)
	if !c.Minimal {
		if err := c.signMovers(ctx, from, to); err != nil {
			return err
		}
	}
	c.pairRedirects(from, to)
	from = slices.DeleteFunc(from, func(m *mover) bool { return c.After.AbsenceUnknown(m.URL) != "" })
	to = slices.DeleteFunc(to, func(m *mover) bool { return c.Before.AbsenceUnknown(m.URL) != "" })
	for _, rule := range moveRules() {
		c.pairByKeys(from, to, rule)
	}
	c.pairWithFolders(from, to)
	return ctx.Err()
}

func newMovers(side *Side, pages []*model.Row) []*mover {
	byText := lists.GroupBy(side.Pages, side.textKey)
	return lists.Map(pages, func(page *model.Row) *mover {
		return &mover{Row: page, side: side, copied: len(byText[side.textKey(page)]) > 1}
	})
}

// textKey is equal for pages that have the same text, and empty for one that has none.
func (s *Side) textKey(page *model.Row) string {
	if s.Minimal && page.Blobs.Text != "" {
		return page.ContentHash
	}
	return shape.SignatureKey(page.Blobs.Signature)
}

// pairRedirects pairs each new page with the most similar of the old pages that redirect to it.
func (c *Comparison) pairRedirects(from, to []*mover) {
	leadingTo := lists.GroupBy(from, func(m *mover) *model.Row { return c.After.Landing(m.URL) })
	for _, target := range to {
		var best *mover
		most := 0.0
		for _, m := range leadingTo[target.Row] {
			similarity := m.own.Similarity(target.own)
			if m.ContentHash == target.ContentHash || m.Blobs.Signature != "" && codec.SameSignature(m.Blobs, target.Blobs) {
				similarity = 1
			}
			if m.Title != "" && m.Title == target.Title && m.H1 == target.H1 {
				similarity += movedWithRedirect * 3 / 4
			}
			if similarity >= movedWithRedirect && similarity > most {
				best, most = m, similarity
			}
		}
		if best != nil {
			c.pair(best.Row, target.Row)
		}
	}
}

// MovedFolders returns the folders in which two URLs differ, and whether the rest of them is the same.
func MovedFolders(old, updated string) (from, to string, sameRest bool) {
	_, tail := textdiff.SharedEnds(old, updated)
	for ; tail >= 0; tail-- {
		from, to = old[:len(old)-tail], updated[:len(updated)-tail]
		if strings.HasSuffix(from, "/") && strings.HasSuffix(to, "/") {
			return from, to, true
		}
	}
	folder := func(url string) string { return urls.Folder(strings.TrimSuffix(url, "/")) }
	return folder(old), folder(updated), false
}

// pairWithFolders pairs a page that its text does not identify, if it moved as others of its folder did.
func (c *Comparison) pairWithFolders(from, to []*mover) {
	movedTo := map[string][]string{}
	for _, was := range model.Filter(c.Paired, func(was *model.Row) bool { return c.Before.Partner[was].URL != was.URL }) {
		is := c.Before.Partner[was]
		if old, updated, sameRest := MovedFolders(was.URL, is.URL); sameRest && !slices.Contains(movedTo[old], updated) {
			movedTo[old] = append(movedTo[old], updated)
		}
	}
	arrived := map[string]*mover{}
	for _, m := range to {
		arrived[m.URL] = m
	}
	for _, m := range from {
		for end := len(m.URL); end > 0; end-- {
			for _, folder := range movedTo[m.URL[:end]] {
				other := arrived[folder+m.URL[end:]]
				if other == nil || m.paired() || other.paired() {
					continue
				}
				if m.ContentHash == other.ContentHash || m.own.Similarity(other.own) >= movedWithName {
					c.pair(m.Row, other.Row)
				}
			}
		}
	}
}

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
		a, b := sharing[key][0], sharing[key][1]
		if len(sharing[key]) == 2 && a.side != b.side && a.own.Similarity(b.own) >= rule.minSimilarity {
			c.pair(a.Row, b.Row)
		}
	}
}

const (
	// minOwnWords is how many words it takes to know a page by its text alone.
	minOwnWords = 5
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
	sign := func(movers []*mover) error {
		pages := lists.Map(movers, func(m *mover) *model.Row { return m.Row })
		return movers[0].side.Visit(ctx, pages, model.Text, func(i int, page *model.Content) {
			own := strings.Join(slices.DeleteFunc(strings.Split(page.Text, "\n"), isRepeated), "\n")
			if textutil.Count(own) >= minOwnWords {
				movers[i].own = sitewalk.Sign(own)
				movers[i].lowest = lowestPairHashes(own)
			}
		})
	}
	return cmp.Or(sign(from), sign(to))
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
