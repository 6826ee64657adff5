package changes

import (
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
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
	// lowest has the lowest hash of own's word pairs under each of some hash functions. Like texts share most.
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
func (s *Side) textKey(page *model.Row) string {
	if s.Minimal && page.Blobs.Text != "" {
		return page.ContentHash
	}
	return string(page.Blobs.Signature)
}

// pairRedirects pairs each new page with the most like it of the old pages that redirect to it.
func (c *Comparison) pairRedirects(from, to []*mover) {
	leadingTo := map[*model.Row][]*mover{}
	for _, m := range from {
		if page := c.After.Landing(m.URL); page != nil {
			leadingTo[page] = append(leadingTo[page], m)
		}
	}
	for _, target := range to {
		var best *mover
		most := 0.0
		for _, m := range leadingTo[target.Row] {
			similarity := m.own.Similarity(target.own)
			if m.ContentHash == target.ContentHash || m.Blobs.Signature != "" && m.Blobs.Signature == target.Blobs.Signature {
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

// pairWithFolders pairs what is too like other pages to be told by its text, where it went as others of its
// folder did.
func (c *Comparison) pairWithFolders(from, to []*mover) {
	movedTo := map[string][]string{}
	for was, is := range c.Pairs() {
		if was.URL == is.URL {
			continue
		}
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
