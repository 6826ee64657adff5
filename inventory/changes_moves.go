package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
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
	side *comparedSide
	// own is the signature of its text less the site's template. It is nil if that leaves next to nothing.
	own sitewalk.Signature
	// lowest has the lowest hash of own's word pairs under each of some hash functions. Like texts share most.
	lowest [moveHashes]uint64
	// copied is true if another page in its crawl has the very same text.
	copied bool
}

func (m *mover) paired() bool { return m.side.partner[m.Row] != nil }

// pairMoves pairs the pages that are known to have left their URL with those that are at a new one.
func (c *comparison) pairMoves(ctx context.Context) error {
	left := slices.DeleteFunc(c.before.unpaired(), func(page *model.Row) bool {
		return c.after.Landing(page.URL) == nil && c.after.absenceDoubt(page.URL) != ""
	})
	arrived := c.after.unpaired()
	if len(left) == 0 || len(arrived) == 0 {
		return nil
	}
	from, to := newMovers(c.before, left), newMovers(c.after, arrived)
	if !c.keptLittle() {
		if err := c.signMovers(ctx, from, to); err != nil {
			return err
		}
	}
	c.pairRedirects(from, to)
	from = slices.DeleteFunc(from, func(m *mover) bool { return c.after.absenceDoubt(m.URL) != "" })
	to = slices.DeleteFunc(to, func(m *mover) bool { return c.before.absenceDoubt(m.URL) != "" })
	for _, test := range moveTests() {
		c.pairByClues(from, to, test)
	}
	c.pairWithFolders(from, to)
	return ctx.Err()
}

func newMovers(side *comparedSide, pages []*model.Row) []*mover {
	copies := map[string]int{}
	for _, page := range side.Pages {
		copies[side.textKey(page)]++
	}
	movers := make([]*mover, len(pages))
	for i, page := range pages {
		movers[i] = &mover{Row: page, side: side, copied: copies[side.textKey(page)] > 1}
	}
	return movers
}

// textKey is equal for pages that have the same text, and empty for one that has none.
func (s *comparedSide) textKey(page *model.Row) string {
	if s.Minimal && page.Blobs.Text != "" {
		return page.ContentHash
	}
	return string(page.Blobs.Signature)
}

// pairRedirects pairs each new page with the most like it of the old pages that redirect to it.
func (c *comparison) pairRedirects(from, to []*mover) {
	leadingTo := map[*model.Row][]*mover{}
	for _, m := range from {
		if page := c.after.Landing(m.URL); page != nil {
			leadingTo[page] = append(leadingTo[page], m)
		}
	}
	for _, target := range to {
		var best *mover
		most := 0.0
		for _, m := range leadingTo[target.Row] {
			likeness := m.own.Similarity(target.own)
			if m.ContentHash == target.ContentHash || m.Blobs.Signature != "" && m.Blobs.Signature == target.Blobs.Signature {
				likeness = 1
			}
			if m.Title != "" && m.Title == target.Title && m.H1 == target.H1 {
				likeness += movedWithRedirect * 3 / 4
			}
			if likeness >= movedWithRedirect && likeness > most {
				best, most = m, likeness
			}
		}
		if best != nil {
			c.move(best, target)
		}
	}
}

func (c *comparison) move(from, to *mover) {
	c.pair(from.Row, to.Row)
	subject := c.subject(pagePair{from.Row, to.Row}, c.answer(c.before, from.URL), c.answer(c.after, from.URL))
	tier, how := tierHarm, ", without a redirect"
	switch record := c.after.NonPage(from.URL); {
	case record == nil:
		tier, how = tierStructure, "; nothing links to the old URL, so it was not requested: check for a redirect with “sitewalk crawl --urls”"
	case record.Outcome != storage.OutcomeRedirect:
	case record.FinalURL != to.URL:
		how = ", with a redirect that leads elsewhere"
	case assess.IsTemporaryRedirect(record.Page):
		tier, how = tierStructure, ", with a temporary redirect"
	default:
		tier, how = tierStructure, ", with a redirect"
	}
	old, updated := c.short(from.URL), c.short(to.URL)
	c.note(ChangeMoved, tier, subject, fmt.Sprintf("moved to %s%s", updated, how), movedAlike(old, updated, how)...)
}

// movedFolders returns the folders in which two URLs differ, and whether the rest of them is the same.
func movedFolders(old, updated string) (from, to string, sameRest bool) {
	_, tail := sharedEnds(old, updated)
	for ; tail >= 0; tail-- {
		if from, to = old[:len(old)-tail], updated[:len(updated)-tail]; strings.HasSuffix(from, "/") && strings.HasSuffix(to, "/") {
			return from, to, true
		}
	}
	folder := func(url string) string { return urls.Folder(strings.TrimSuffix(url, "/")) }
	return folder(old), folder(updated), false
}

// movedAlike returns the rules by which a URL may have been rewritten along with others.
func movedAlike(old, updated, how string) []string {
	rewritten := fmt.Sprintf("moved (in the URL, %s)%s", describeEdit(changedPart(old, updated)), how)
	if from, to, _ := movedFolders(old, updated); from != to && from != "" && to != "" {
		return []string{fmt.Sprintf("moved from %s to %s%s", from, to, how), rewritten}
	}
	return []string{rewritten}
}

// pairWithFolders pairs what is too like other pages to be told by its text, where it went as others of its
// folder did.
func (c *comparison) pairWithFolders(from, to []*mover) {
	went := map[string][]string{}
	for _, pair := range c.pairs {
		if was, is := pair.before, pair.after; was.URL != is.URL {
			if old, updated, sameRest := movedFolders(was.URL, is.URL); sameRest && !slices.Contains(went[old], updated) {
				went[old] = append(went[old], updated)
			}
		}
	}
	arrived := map[string]*mover{}
	for _, m := range to {
		arrived[m.URL] = m
	}
	for _, m := range from {
		for end := len(m.URL); end > 0; end-- {
			for _, folder := range went[m.URL[:end]] {
				other := arrived[folder+m.URL[end:]]
				if other != nil && !m.paired() && !other.paired() && (m.ContentHash == other.ContentHash || m.own.Similarity(other.own) >= movedWithName) {
					c.move(m, other)
				}
			}
		}
	}
}
