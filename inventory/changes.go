package inventory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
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
		result, err := compareSnapshots(ctx, earlier.Snapshot, later.Snapshot)
		if err != nil {
			return nil, fmt.Errorf("comparing crawls %d and %d: %w", before.ID, after.ID, err)
		}
		return &keptChanges{*result, before.FinishedAt, before.Assessment.Accepted}, nil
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
	c := k.Changes
	c.Caveats = slices.Clone(c.Caveats)
	c.Counts = slices.Clone(c.Counts)
	c.Entries = slices.Clone(c.Entries)
	for i, entry := range c.Entries {
		c.Entries[i].Pages = slices.Clone(entry.Pages)
		c.Entries[i].Links = slices.Clone(entry.Links)
	}
	return &c
}

// comparison words and ranks what differs between two crawls.
type comparison struct {
	*changes.Comparison
	lostLinks map[*model.Row][]changes.LostLink
	// replaced has the later pages that started or stopped saying that they were not found, and slid those that
	// went from one page of a listing to another. That is reported in place of its effects.
	replaced, slid changes.PageSet
	// notes are yet to be grouped, and entries have been.
	notes   []*changeNote
	entries []rankedChange
}

func compareSnapshots(ctx context.Context, before, after *snapshot.Snapshot) (_ *Changes, err error) {
	c := &comparison{replaced: changes.PageSet{}, slid: changes.PageSet{}}
	if c.Comparison, err = changes.Compare(ctx, before, after); err != nil {
		return nil, err
	}
	if c.lostLinks, err = c.LostLinks(ctx); err != nil {
		return nil, err
	}
	if err := c.noteContent(ctx); err != nil {
		return nil, err
	}
	c.noteURLs()
	scale := meanLinkScore(after.Pages) / meanLinkScore(before.Pages)
	for was, is := range c.Pairs() {
		if was.URL != is.URL {
			c.noteMove(was, is)
		}
		c.noteCutOff(was, is)
		c.noteFields(was, is)
		c.noteShifts(was, is, scale)
	}
	result := c.result()
	result.Caveats, err = c.Caveats(ctx)
	return result, err
}

func comparedCrawl(s *changes.Side) ComparedCrawl {
	return ComparedCrawl{ID: s.Crawl.ID, StartedAt: s.Crawl.StartedAt, Home: s.Crawl.Home, Pages: len(s.Pages), Complete: s.Crawl.Complete}
}
