package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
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
	fields, err := extract.Kept(ctx, inv.store, after.Site)
	if err != nil {
		return nil, err
	}
	last, err := later.lastChanges.Update(ctx, func(last *keptChanges) (*keptChanges, error) {
		if last != nil && sameCrawl(&last.since, before) && slices.Equal(last.fields, fields) {
			return last, nil
		}
		earlier, err := inv.openBefore(ctx, before, later.Crawl)
		if err != nil {
			return nil, err
		}
		result, err := compareSnapshots(ctx, earlier.Snapshot, later.Snapshot, fields)
		if err != nil {
			return nil, fmt.Errorf("comparing crawls %d and %d: %w", before.ID, after.ID, err)
		}
		return &keptChanges{*result, before.Crawl, fields}, nil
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
	since  storage.Crawl
	fields []extract.Field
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
	// replaced has the later pages that started or stopped saying that they were not found, and slid those that
	// went from one page of a listing to another. That is reported in place of its effects.
	replaced, slid changes.PageSet
	// notes are yet to be grouped, and entries have been.
	notes   []*changeNote
	entries []rankedChange
}

func compareSnapshots(ctx context.Context, before, after *snapshot.Snapshot, fields []extract.Field) (_ *Changes, err error) {
	c := &comparison{replaced: changes.PageSet{}, slid: changes.PageSet{}}
	if c.Comparison, err = changes.Compare(ctx, before, after); err != nil {
		return nil, err
	}
	if err := c.noteContent(ctx); err != nil {
		return nil, err
	}
	if err := c.noteReferences(ctx, before, after); err != nil {
		return nil, err
	}
	uncompared, err := c.noteExtracted(ctx, before, after, fields)
	if err != nil {
		return nil, err
	}
	c.noteURLs()
	scale := meanLinkScore(c.After.Pages) / meanLinkScore(c.Before.Pages)
	for _, was := range c.Paired {
		is := c.Before.Partner[was]
		if was.URL != is.URL {
			c.noteMove(was, is)
		}
		c.noteCutOff(was, is)
		c.noteFields(was, is)
		if !c.OtherGraph && !was.Utility() && !is.Utility() {
			c.noteShifts(was, is, scale)
		}
	}
	result := c.result()
	result.Caveats, err = c.Caveats(ctx)
	result.Caveats = append(result.Caveats, checkCaveats(&before.Crawl.Crawl, &after.Crawl.Crawl)...)
	result.Caveats = append(result.Caveats, uncompared...)
	return result, err
}

func comparedCrawl(s *changes.Side) ComparedCrawl {
	return ComparedCrawl{ID: s.Crawl.ID, StartedAt: s.Crawl.StartedAt, Home: s.Crawl.Home, Pages: len(s.Pages), Complete: s.Crawl.Complete}
}

// Changes is what differs between two crawls of a site.
type Changes struct {
	Site   string        `json:"site"`
	Before ComparedCrawl `json:"before"`
	After  ComparedCrawl `json:"after"`
	// Caveats are sentences on what limits the comparison: a crawl that fell short, options that differ,
	// text that was cut, or crawls that were given newest first.
	Caveats []string `json:"caveats"`
	// Counts has each kind that has entries, in the order of [ChangeKinds].
	Counts []ChangeCount `json:"counts"`
	// Entries has the most important first, and what is unknown last.
	Entries []Change `json:"entries"`

	// redirects has where URLs lead, for [Changes.Filter].
	redirects map[string]string
}

// ComparedCrawl is one of the two crawls in [Changes].
type ComparedCrawl struct {
	ID        int64     `json:"id"`
	StartedAt time.Time `json:"started_at"`
	// Home is the URL of its homepage, and Pages the number of its ok pages.
	Home     string `json:"home"`
	Pages    int    `json:"pages"`
	Complete bool   `json:"complete"`
}

// ChangeCount is the number of entries of one kind, and of the distinct pages in them.
type ChangeCount struct {
	Kind    ChangeKind `json:"kind"`
	Entries int        `json:"entries"`
	Pages   int        `json:"pages"`
}

// Change is one thing that happened, to one page or alike to many.
type Change struct {
	Kind ChangeKind `json:"kind"`
	// Summary says it in a sentence, for people. Its wording may change.
	Summary string `json:"summary"`
	// Doubted is the kind of change that an entry of [ChangeUnknown] can neither show nor rule out, and
	// Reason is why.
	Doubted ChangeKind `json:"doubted,omitempty"`
	Reason  string     `json:"reason,omitempty"`
	// Field is the name of the site's field that an entry of [ChangeField] is about, or one that doubts it.
	Field string `json:"field,omitempty"`
	// PageCount and LinkCount are the lengths of Pages and Links. They stay so where a reader lists only the first.
	PageCount int `json:"page_count"`
	LinkCount int `json:"link_count,omitempty"`
	// Pages has at least one, those with the best link scores first.
	Pages []ChangedPage `json:"pages"`
	// Links are those gained or lost. For pages that were cut off from the site, they are the links whose
	// loss did it: for each page up to five, those nearest the homepage first. For assets and outside URLs, which
	// take the place of Pages, they are their uses.
	Links []ChangedLink `json:"links,omitempty"`
}

// ChangedPage is a page's part in a [Change].
type ChangedPage struct {
	// URL is the one in the later crawl, if the page is in it. MovedFrom is the earlier one, if it moved.
	URL       string `json:"url"`
	MovedFrom string `json:"moved_from,omitempty"`
	// Before and After are the values of what changed, as text; of a page's text, excerpts. For a page that
	// came, went or moved they are what its URL, or its old one, answered.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// ChangedLink is a link that was gained or lost.
type ChangedLink struct {
	// Source is empty for a link that is shared by the entry's pages; Sources is then how many have it.
	Source  string `json:"source,omitempty"`
	Sources int    `json:"sources,omitempty"`
	Target  string `json:"target"`
	Anchor  string `json:"anchor,omitempty"`
	// Loss is set for a link whose loss cut a page off.
	Loss LinkLoss `json:"loss,omitempty"`
}

// LinkLoss is how a link stopped leading to a page.
type LinkLoss string

// The ways to lose a link.
const (
	LossLinkRemoved   LinkLoss = "link_removed"   // its source no longer has it
	LossSourceRemoved LinkLoss = "source_removed" // its source is no longer a page of the site
	LossLinkStale     LinkLoss = "link_stale"     // it is still there, but its URL no longer leads to the page
)

// ChangeKind is what a [Change] is about. Later releases may add kinds.
type ChangeKind string

// The kinds of change.
const (
	ChangeAdded          ChangeKind = "added"
	ChangeRemoved        ChangeKind = "removed"
	ChangeMoved          ChangeKind = "moved"       // the same or nearly the same text is at a new URL
	ChangeOrphaned       ChangeKind = "orphaned"    // no page links to it any more
	ChangeUnreachable    ChangeKind = "unreachable" // pages link to it, but no path from the homepage is left
	ChangeStatus         ChangeKind = "status"      // a URL answers otherwise, and none of the above says so
	ChangeIndexability   ChangeKind = "indexability"
	ChangeCanonical      ChangeKind = "canonical" // unless it changed indexability, and is told there
	ChangeRobots         ChangeKind = "robots"    // a page's directives; likewise
	ChangeTitle          ChangeKind = "title"
	ChangeDescription    ChangeKind = "description"
	ChangeH1             ChangeKind = "h1"
	ChangeLanguage       ChangeKind = "language"
	ChangeSchemaTypes    ChangeKind = "schema_types"
	ChangeStructuredData ChangeKind = "structured_data" // values, such as a price, in types that both crawls found
	ChangeField          ChangeKind = "field"           // the value of a field that the site keeps; see [extract.Keep]
	ChangeSitemap        ChangeKind = "sitemap"         // a page joined or left one, or a sitemap itself came or went
	ChangeText           ChangeKind = "text"
	ChangeListing        ChangeKind = "listing" // items slid from one numbered page of a listing to another
	ChangeLinkGained     ChangeKind = "link_gained"
	ChangeLinkLost       ChangeKind = "link_lost"
	ChangeLinkRel        ChangeKind = "link_rel" // a link became, or stopped being, nofollow, sponsored or ugc
	ChangeAsset          ChangeKind = "asset"    // an image, a stylesheet or another file died or came back
	ChangeOutside        ChangeKind = "outside"  // another site's URL did
	ChangeDepth          ChangeKind = "depth"
	ChangeLinkScore      ChangeKind = "link_score"
	ChangeUnknown        ChangeKind = "unknown"
)

// ChangeKinds returns every kind of change.
func ChangeKinds() []ChangeKind {
	return []ChangeKind{
		ChangeAdded, ChangeRemoved, ChangeMoved, ChangeOrphaned, ChangeUnreachable, ChangeStatus, ChangeIndexability,
		ChangeCanonical, ChangeRobots, ChangeTitle, ChangeDescription, ChangeH1, ChangeLanguage, ChangeSchemaTypes,
		ChangeStructuredData, ChangeField, ChangeSitemap, ChangeText, ChangeListing, ChangeLinkGained, ChangeLinkLost, ChangeLinkRel,
		ChangeAsset, ChangeOutside, ChangeDepth, ChangeLinkScore, ChangeUnknown,
	}
}

// ChangeFilter picks out entries.
type ChangeFilter struct {
	// Kinds are those wanted. Default: all.
	Kinds []ChangeKind `json:"kinds,omitempty"`
	// URL is a URL, a path, or the site's host and a path. An entry must name it, or the page that it redirects
	// to: as a page, a page's old URL, or either end of a link. Default: any.
	URL string `json:"url,omitempty"`
}

// Filter returns the entries that match, in order. Within each, the pages and links that name the filter's
// URL come first. A wrong kind or URL gives an error that matches [sitewalk.ErrInvalid].
func (c *Changes) Filter(filter ChangeFilter) ([]Change, error) {
	for _, kind := range filter.Kinds {
		if !slices.Contains(ChangeKinds(), kind) {
			return nil, fmt.Errorf("%w kind of change %q: it is not one of %s",
				sitewalk.ErrInvalid, kind, strings.Trim(fmt.Sprint(ChangeKinds()), "[]"))
		}
	}
	url, err := locate.URL(c.After.Home, filter.URL)
	if err != nil && filter.URL != "" {
		return nil, err
	}
	entries := []Change{}
	for _, entry := range c.Entries {
		if (len(filter.Kinds) == 0 || slices.Contains(filter.Kinds, entry.Kind)) && (filter.URL == "" || entry.focusOn(url, c.redirects)) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// focusOn puts first what names a URL, and reports whether anything does.
func (c *Change) focusOn(url string, redirects map[string]string) bool {
	names := func(other string) bool { return other != "" && (other == url || other == redirects[url]) }
	var inPages, inLinks bool
	c.Pages, inPages = matchesFirst(c.Pages, func(page ChangedPage) bool { return names(page.URL) || names(page.MovedFrom) })
	c.Links, inLinks = matchesFirst(c.Links, func(link ChangedLink) bool {
		return names(link.Source) || names(link.Target) || names(redirects[link.Target])
	})
	return inPages || inLinks
}

// matchesFirst reorders a copy of items, if any matches.
func matchesFirst[T any](items []T, matches func(T) bool) ([]T, bool) {
	if !slices.ContainsFunc(items, matches) {
		return items, false
	}
	first := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(item) })
	return append(first, slices.DeleteFunc(slices.Clone(items), matches)...), true
}
