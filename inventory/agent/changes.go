package agent

import (
	"cmp"
	"context"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// ChangePart is the list of one entry that get_changes pages through.
type ChangePart string

// The parts.
const (
	ChangePages ChangePart = "pages"
	ChangeLinks ChangePart = "links"
)

var changeParts = []ChangePart{ChangePages, ChangeLinks}

// ChangesInput is the arguments of get_changes.
type ChangesInput struct {
	// Before is by default the last earlier crawl that had the same options.
	Before int64 `json:"before,omitempty" jsonschema:"The crawl to compare with."`

	Kinds []inventory.ChangeKind `json:"kinds,omitempty" jsonschema:"Only these."`
	URL   string                 `json:"url,omitempty" jsonschema:"Only entries that name this URL or path."`

	Entry int `json:"entry,omitempty" jsonschema:"An entry's number, to list all of its pages or links."`

	Part ChangePart `json:"part,omitempty" jsonschema:"Which list of the entry. Default: pages."`
	Selection
	Window
}

// ChangesResult has a page of Entries, or else one Entry with a page of its Pages or of its Links.
type ChangesResult struct {
	Provenance
	// Before is the crawl that it is compared with.
	Before Provenance `json:"before"`
	// Caveats say what limits the comparison.
	Caveats []string `json:"caveats"`
	// Counts are of all entries, whatever the filters.
	Counts []inventory.ChangeCount `json:"counts,omitzero"`
	Entry  *Change                 `json:"entry,omitempty"`
	Paging
	// Entries has the most important first.
	Entries []Change                `json:"entries,omitzero"`
	Pages   []inventory.ChangedPage `json:"pages,omitzero"`
	Links   []inventory.ChangedLink `json:"links,omitzero"`
}

// Change is an entry with no more than three of its pages and three of its links.
type Change struct {
	// Entry is the argument that lists all of its pages or links.
	Entry int `json:"entry"`
	inventory.Change
}

func briefChange(number int, entry inventory.Change, n int) Change {
	entry.Pages, entry.Links = first(entry.Pages, n), first(entry.Links, n)
	return Change{number, entry}
}

// GetChanges tells what changed between two crawls of a site.
func (t *Tools) GetChanges(ctx context.Context, in ChangesInput) (*ChangesResult, error) {
	in.Kinds = keep(in.Kinds, func(kind inventory.ChangeKind) bool { return kind != "" })
	if err := cmp.Or(checkChoice("kinds", inventory.ChangeKinds(), in.Kinds...), checkChoice("part", changeParts, in.Part)); err != nil {
		return nil, err
	}
	if in.Part != "" && in.Entry == 0 {
		return nil, invalidf("part chooses among the lists of one entry, so it needs entry.")
	}
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*ChangesResult, error) {
		url, err := filterURL(crawl, in.URL)
		if err != nil {
			return nil, err
		}
		if in.Before == crawl.ID {
			return nil, invalidf("before is crawl %d, the very one that it is to be compared with.", in.Before)
		}
		before, err := t.finishedCrawl(ctx, crawl.Site, archive.CrawlQuery{ID: in.Before, BaselineOf: crawl})
		if err != nil {
			return nil, err
		}
		changes, err := t.inv.Changes(ctx, before, crawl)
		if err != nil {
			return nil, err
		}
		out := &ChangesResult{Provenance: provenanceOf(crawl), Before: provenanceOf(before), Caveats: changes.Caveats}
		if in.Entry != 0 {
			return out.open(changes.Entries, in)
		}
		return out.list(*changes, inventory.ChangeFilter{Kinds: in.Kinds, URL: url}, in.Window)
	})
}

// list filters the entries one at a time, so that each keeps its number.
func (out *ChangesResult) list(changes inventory.Changes, filter inventory.ChangeFilter, w Window) (*ChangesResult, error) {
	var entries []Change
	all := changes.Entries
	for i := range all {
		changes.Entries = all[i : i+1]
		matched, err := changes.Filter(filter)
		if err != nil {
			return nil, err
		}
		if len(matched) > 0 {
			entries = append(entries, briefChange(i+1, matched[0], 3))
		}
	}
	out.Counts = append([]inventory.ChangeCount{}, changes.Counts...)
	return fill(out, &out.Entries, entries, w, fewItems), nil
}

func (out *ChangesResult) open(entries []inventory.Change, in ChangesInput) (*ChangesResult, error) {
	if in.Entry < 1 || in.Entry > len(entries) {
		return nil, missingf("There is no entry %d: these two crawls have %s.", in.Entry, textutil.Plural(len(entries), "change"))
	}
	entry := entries[in.Entry-1]
	out.Entry = new(briefChange(in.Entry, entry, 1))
	if in.Part == ChangeLinks {
		return fill(out, &out.Links, entry.Links, in.Window, manyItems), nil
	}
	return fill(out, &out.Pages, entry.Pages, in.Window, manyItems), nil
}
