package inventory

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Changes tells what changed from one finished crawl of a site to another. If before is nil it is
// [archive.Archive.Previous], and the error matches [storage.ErrNotFound] if there is none. Crawls of two
// sites give an error that matches [sitewalk.ErrInvalid].
//
// What either crawl cannot show, because it fell short or had other options, is an entry of [ChangeUnknown].
func (inv *Inventory) Changes(ctx context.Context, before, after *archive.Crawl) (*Changes, error) {
	c, err := inv.openComparison(ctx, before, after)
	if err != nil {
		return nil, err
	}
	c.pairByURL()
	c.findBlindSpots()
	// Each step builds on those before it.
	for _, step := range []func(context.Context) error{c.pairMoves, c.traceCutOffs, c.compareContent} {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("comparing crawls %d and %d: %w", c.before.crawl.ID, after.ID, err)
		}
	}
	c.noteComingsAndGoings()
	c.noteOtherURLs()
	c.noteFields()
	c.noteShifts()
	return c.result(), nil
}

// comparison is the work on two crawls.
type comparison struct {
	before, after *comparedSide
	// differences names the options that differ.
	differences []string
	// otherVisitor is true if the site may have taken the two crawls for different visitors.
	otherVisitor bool
	// pairs are the pages that are in both.
	pairs []pagePair
	// cuts has, for each earlier page that the homepage no longer leads to, the links whose loss did it.
	cuts map[int][]ChangedLink
	// notes are yet to be grouped, and entries have been.
	notes   []changeNote
	entries []rankedChange
}

// pagePair is one page's index in each crawl.
type pagePair struct{ before, after int }

func (inv *Inventory) openComparison(ctx context.Context, before, after *archive.Crawl) (c *comparison, err error) {
	switch {
	case after == nil:
		return nil, fmt.Errorf("%w crawl to compare: it is nil", sitewalk.ErrInvalid)
	case before != nil && before.Site != after.Site:
		return nil, fmt.Errorf("%w crawls to compare: one is of %s and the other of %s", sitewalk.ErrInvalid, before.Site, after.Site)
	case before == nil:
		if before, err = archive.New(inv.store).Previous(ctx, after); err != nil {
			return nil, err
		}
	}
	c = &comparison{}
	if c.before, err = inv.openSide(ctx, before); err != nil {
		return nil, err
	}
	if c.after, err = inv.openSide(ctx, after); err != nil {
		return nil, err
	}
	c.compareOptions()
	return c, nil
}

func (c *comparison) pairByURL() {
	for i := range c.before.pages {
		if j, ok := c.after.pageAt(c.before.pages[i].URL); ok {
			c.pair(i, j)
		}
	}
}

func (c *comparison) pair(before, after int) {
	c.before.partner[before], c.after.partner[after] = after, before
	c.pairs = append(c.pairs, pagePair{before, after})
}

func (c *comparison) records(pair pagePair) (before, after *storage.Page) {
	return &c.before.pages[pair.before], &c.after.pages[pair.after]
}

// destination returns what a URL in one of the crawls stands for, in the terms of the later. So a link to
// a page is the same link when it follows the page, or skips a redirect.
func (c *comparison) destination(in *comparedSide, url string) string {
	later, isLater := c.after.landing[url]
	if page, ok := c.before.landing[url]; ok && (in == c.before || !isLater) {
		if partner := c.before.partner[page]; partner != noPartner {
			return c.after.pages[partner].URL
		}
		url = c.before.pages[page].URL
	}
	if isLater {
		return c.after.pages[later].URL
	}
	return url
}

func (c *comparison) short(url string) string { return urls.Short(c.after.crawl.Home, url) }
