package inventory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Changes tells what changed from one finished crawl of a site to another. If before is nil it is
// [archive.Archive.Previous], and the error matches [storage.ErrNotFound] if there is none. Crawls of two
// sites give an error that matches [sitewalk.ErrInvalid].
//
// What either crawl cannot show, because it fell short or had other options, is an entry of [ChangeUnknown].
func (inv *Inventory) Changes(ctx context.Context, before, after *archive.Crawl) (*Changes, error) {
	before, err := inv.crawlBefore(ctx, before, after)
	if err != nil {
		return nil, err
	}
	later, err := inv.open(ctx, after)
	if err != nil {
		return nil, err
	}
	last, err := later.lastChanges.Update(ctx, func(last *keptChanges) (*keptChanges, error) {
		if last != nil && last.isSince(before) {
			return last, nil
		}
		earlier, err := inv.openBefore(ctx, before, later.Crawl)
		if err != nil {
			return nil, err
		}
		changes, err := compareSnapshots(ctx, earlier.Snapshot, later.Snapshot)
		if err != nil {
			return nil, fmt.Errorf("comparing crawls %d and %d: %w", before.ID, after.ID, err)
		}
		return &keptChanges{*changes, before.FinishedAt, before.Assessment.Accepted}, nil
	})
	if err != nil {
		return nil, err
	}
	return last.clone(), nil
}

func (inv *Inventory) crawlBefore(ctx context.Context, before, after *archive.Crawl) (*archive.Crawl, error) {
	switch {
	case after == nil:
		return nil, fmt.Errorf("%w crawl to compare: it is nil", sitewalk.ErrInvalid)
	case before == nil:
		if err := assessed.Site(ctx, inv.store, after.Site); err != nil {
			return nil, err
		}
		return archive.New(inv.store).Previous(ctx, after)
	case before.Site != after.Site:
		return nil, fmt.Errorf("%w crawls to compare: one is of %s and the other of %s", sitewalk.ErrInvalid, before.Site, after.Site)
	}
	return before, nil
}

// keptChanges is a crawl's last comparison, so that paging through it does not repeat the work.
type keptChanges struct {
	Changes
	// since is when the earlier crawl finished, and accepted is its assessment's.
	since    time.Time
	accepted bool
}

func (k *keptChanges) isSince(crawl *archive.Crawl) bool {
	return k.Before.ID == crawl.ID && k.since.Equal(crawl.FinishedAt) && k.accepted == crawl.Assessment.Accepted
}

func (k *keptChanges) clone() *Changes {
	changes := k.Changes
	changes.Caveats, changes.Counts, changes.Entries = slices.Clone(k.Caveats), slices.Clone(k.Counts), slices.Clone(k.Entries)
	for i, entry := range k.Entries {
		changes.Entries[i].Pages, changes.Entries[i].Links = slices.Clone(entry.Pages), slices.Clone(entry.Links)
	}
	return &changes
}

func compareSnapshots(ctx context.Context, before, after *snapshot.Snapshot) (_ *Changes, err error) {
	c := &comparison{replaced: map[*model.Row]bool{}, slid: map[*model.Row]bool{}}
	if c.before, err = newSide(before); err != nil {
		return nil, err
	}
	if c.after, err = newSide(after); err != nil {
		return nil, err
	}
	c.compareOptions()
	c.findSuspicion()
	c.pairByURL()
	// Each step builds on those before it.
	for _, step := range []func(context.Context) error{c.compareSitemaps, c.findBlindSpots, c.pairMoves, c.traceCutOffs, c.compareContent} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	c.noteStandIns()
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
	// suspicion says which crawl shows nothing about the site, or is empty.
	suspicion string
	// pairs are the pages that are in both.
	pairs []pagePair
	// cuts has, for each earlier page that the homepage no longer leads to, the links whose loss did it.
	cuts map[*model.Row][]ChangedLink
	// replaced has the later pages that started or stopped being stand-ins or saying that they were not found, and
	// slid those that went from one page of a listing to another. That is told in place of what follows from it.
	replaced, slid map[*model.Row]bool
	// partlyCompared has the later pages whose HTML changed, and whose text a crawl cut.
	partlyCompared []*model.Row
	// notes are yet to be grouped, and entries have been.
	notes   []changeNote
	entries []rankedChange
}

// pagePair is one page's row in each crawl.
type pagePair struct{ before, after *model.Row }

// keptLittle reports whether either crawl lacks titles, text, anchors and content types.
func (c *comparison) keptLittle() bool { return c.before.Minimal || c.after.Minimal }

func (c *comparison) pairByURL() {
	for _, page := range c.before.Pages {
		if later := c.after.Row(page.URL); later.OK() {
			c.pair(page, later)
		}
	}
}

func (c *comparison) pair(before, after *model.Row) {
	c.before.partner[before], c.after.partner[after] = after, before
	c.pairs = append(c.pairs, pagePair{before, after})
}

// destination returns what a URL in one of the crawls stands for, in the terms of the later. So a link to
// a page is the same link when it follows the page, or skips a redirect.
func (c *comparison) destination(in *comparedSide, url string) string {
	later := c.after.Landing(url)
	if page := c.before.Landing(url); page != nil && (in == c.before || later == nil) {
		if partner := c.before.partner[page]; partner != nil {
			return partner.URL
		}
		url = page.URL
	}
	if later != nil {
		return later.URL
	}
	return url
}

// redirects returns where each URL that either crawl saw redirected leads now, as far as is known.
func (c *comparison) redirects() map[string]string {
	redirects := map[string]string{}
	for _, side := range []*comparedSide{c.before, c.after} {
		for _, record := range side.Rows {
			if record.Outcome == storage.OutcomeRedirect {
				redirects[record.URL] = c.destination(c.after, record.URL)
			}
		}
	}
	return redirects
}

func (c *comparison) short(url string) string { return urls.Short(c.after.Crawl.Home, url) }
