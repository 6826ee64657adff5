package indexing

import (
	"slices"
	"sort"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// listingLead is the most bytes of main content that come before the first entry of an archive or the like.
const listingLead = 400

// borrowed is the parts of a page's text that belong to other pages or passages. They are in order, and do not overlap.
type borrowed []storage.Span

// borrowedIn finds the links that stand alone, and the teasers: a link that gives another page's title, and what follows it.
// On a page that opens with a teaser all the rest is taken for them, since a post that is quoted whole brings its own headings.
func borrowedIn(page *Text, links []link) (spans borrowed) {
	links = slices.DeleteFunc(slices.Clone(links), func(l link) bool { return l.Text.End == 0 })
	own, teaserLevel := 0, -1
	for i := range page.Blocks {
		block := &page.Blocks[i]
		if !block.Main {
			continue
		}
		whole := linkAcross(block, links)
		if whole != nil && whole.target == page.Row && (block.Kind == layout.Heading || block.Kind == layout.Term) {
			whole = nil // It is a permalink, and no entry in a table of contents.
		}
		switch {
		case whole != nil && whole.givesTitle() && block.Kind == layout.Heading && own <= listingLead:
			return append(spans, storage.Span{Start: block.Text.Start, End: len(page.Text)})
		case whole != nil && whole.givesTitle() && block.Kind == layout.Heading:
			teaserLevel = int(block.Level)
		case block.Kind == layout.Heading && int(block.Level) <= teaserLevel:
			teaserLevel = -1
		}
		if whole != nil || teaserLevel >= 0 {
			spans = append(spans, block.Text)
		} else {
			own += block.Text.End - block.Text.Start
		}
	}
	return spans
}

// linkAcross returns the link that has most of a block's text, or nil.
func linkAcross(block *layout.Block, links []link) *link {
	first := sort.Search(len(links), func(i int) bool { return links[i].Text.End > block.Text.Start })
	for i := first; i < len(links) && links[i].Text.Start < block.Text.End; i++ {
		if 3*overlap(links[i].Text, block.Text) > 2*(block.Text.End-block.Text.Start) {
			return &links[i]
		}
	}
	return nil
}

func (l link) givesTitle() bool {
	isIn := func(title string) bool {
		return title != "" && (strings.Contains(title, l.Anchor) || strings.Contains(l.Anchor, title))
	}
	return l.Anchor != "" && l.Fragment == "" && (isIn(l.target.Title) || isIn(l.target.H1))
}

// shareOf returns how much of a span is borrowed, from 0 to 1.
func (b borrowed) shareOf(span storage.Span) float64 {
	bytes := 0
	first := sort.Search(len(b), func(i int) bool { return b[i].End > span.Start })
	for i := first; i < len(b) && b[i].Start < span.End; i++ {
		bytes += overlap(b[i], span)
	}
	return float64(bytes) / float64(max(span.End-span.Start, 1))
}

func overlap(a, b storage.Span) int { return min(a.End, b.End) - max(a.Start, b.Start) }
