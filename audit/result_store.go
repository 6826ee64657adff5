package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/regroup"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// storedResult is a result's document. Waivers are not applied to it, since they come and go.
type storedResult struct {
	Result
	// Edition is the [edition] of the rules that made it.
	Edition           int      `json:"edition,omitempty"`
	Findings          hitTable `json:"findings"`
	ResolvedFindings  hitTable `json:"resolved_findings"`
	NotJudgedFindings hitTable `json:"not_judged_findings"`
	Unseen            []Cause  `json:"unseen,omitempty"`
	UnseenFindings    hitTable `json:"unseen_findings"`
	Misread           []Cause  `json:"misread,omitempty"`
	MisreadFindings   hitTable `json:"misread_findings,omitzero"`
}

// hitTable is lists of hits, with each URL and note written once.
type hitTable struct {
	URLs  []string       `json:"urls,omitempty"`
	Notes []*engine.Note `json:"notes,omitempty"`
	// Lists has two numbers for each hit: its URL's index, and twice its note's, plus one if it is new.
	Lists [][]int32 `json:"lists,omitempty"`
	// MaybeNew has the places, counted through all the lists, of the hits that may be new.
	MaybeNew []int32 `json:"maybe_new,omitempty"`
	// Settings has those of the causes, by the index of their lists.
	Settings map[int]*regroup.Setting `json:"settings,omitempty"`
}

func resultKey(crawl int64) string { return storeio.CrawlKey("audit", crawl) }

// Load returns a crawl's stored audit, with the waivers that are in force now. If it has none, or none since it
// was last checked by sitewalk.Crawler.Check, the error matches [storage.ErrNotFound].
func Load(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Result, error) {
	result, err := load(ctx, store, crawl)
	if err != nil {
		return nil, err
	}
	if result == nil {
		return nil, fmt.Errorf("an audit of crawl %d of %s: %w", crawl.ID, crawl.Site, storage.ErrNotFound)
	}
	if result.stale {
		return nil, fmt.Errorf("an audit of crawl %d of %s since its last check: %w", crawl.ID, crawl.Site, storage.ErrNotFound)
	}
	if assess.IsSuspect(&crawl.Crawl) && result.Standing == "" { // It was audited before it was assessed.
		result.Standing = storage.StandingSuspect
		result.Unconfirmed += CountFindings(result.Resolved)
		result.Resolved = nil
	}
	return result, waive(ctx, store, result)
}

// load returns a crawl's stored audit, or nil.
func load(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Result, error) {
	document, err := storeio.Value[storedResult](ctx, store, crawl.Site, resultKey(crawl.ID))
	if document == nil {
		return nil, err
	}
	result := document.Result
	result.outdated = document.Edition < edition
	result.stale = result.predates(crawl)
	result.unseen = document.Unseen
	result.misread = document.Misread
	err = errors.Join(
		document.Findings.fill(result.Causes),
		document.ResolvedFindings.fill(result.Resolved),
		document.NotJudgedFindings.fill(result.NotJudged),
		document.UnseenFindings.fill(result.unseen),
		document.MisreadFindings.fill(result.misread),
	)
	if err != nil {
		return nil, fmt.Errorf("the audit of crawl %d of %s: %w", crawl.ID, crawl.Site, err)
	}
	return &result, nil
}

func save(ctx context.Context, store storage.Storage, crawl int64, result *Result) error {
	document := &storedResult{
		Result: *result, Edition: edition, Findings: tabulate(result.Causes), ResolvedFindings: tabulate(result.Resolved),
		NotJudgedFindings: tabulate(result.NotJudged), Unseen: result.unseen, UnseenFindings: tabulate(result.unseen),
		Misread: result.misread, MisreadFindings: tabulate(result.misread),
	}
	return storeio.Put(ctx, store, result.Site, resultKey(crawl), crawl, document)
}

func tabulate(causes []Cause) (table hitTable) {
	urls, notes := map[string]int32{}, map[*engine.Note]int32{}
	var place int32
	table.Settings = map[int]*regroup.Setting{}
	for i, cause := range causes {
		if cause.setting != nil {
			table.Settings[i] = cause.setting
		}
		list := make([]int32, 0, 2*len(cause.hits))
		for _, h := range cause.hits {
			note := 2 * intern(notes, &table.Notes, h.Note)
			if h.New {
				note++
			} else if h.MaybeNew {
				table.MaybeNew = append(table.MaybeNew, place)
			}
			place++
			list = append(list, intern(urls, &table.URLs, h.URL), note)
		}
		table.Lists = append(table.Lists, list)
	}
	return table
}

// intern returns an item's index in a list, adding it if need be.
func intern[T comparable](indexes map[T]int32, list *[]T, item T) int32 {
	index, known := indexes[item]
	if !known {
		index = int32(len(*list))
		indexes[item], *list = index, append(*list, item)
	}
	return index
}

var errDamaged = errors.New("the stored findings are damaged")

// fill gives the causes that a table was made of their hits again.
func (t hitTable) fill(causes []Cause) error {
	if len(causes) != len(t.Lists) {
		return errDamaged
	}
	var place int32
	for i, list := range t.Lists {
		causes[i].setting = t.Settings[i]
		causes[i].hits = make([]hit, len(list)/2)
		for j := range causes[i].hits {
			url, note := uint(list[2*j]), uint(list[2*j+1])
			if url >= uint(len(t.URLs)) || note/2 >= uint(len(t.Notes)) || t.Notes[note/2] == nil {
				return errDamaged
			}
			_, maybeNew := slices.BinarySearch(t.MaybeNew, place)
			causes[i].hits[j] = hit{URL: t.URLs[url], Note: t.Notes[note/2], New: note%2 == 1, MaybeNew: maybeNew}
			place++
		}
	}
	return nil
}
