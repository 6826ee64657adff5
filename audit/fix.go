package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Fix is someone's intent to put right a finding, a cause or all that a rule finds. Every later crawl
// checks it, even once it is fixed, until it is closed.
type Fix struct {
	// ID is that of the finding, cause or rule.
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	Summary string `json:"summary"`
	Note    string `json:"note,omitempty"`
	Coverage

	OpenedAt time.Time `json:"opened_at"`
	State    FixState  `json:"state"`
	// Detail says what is left, or why the state is unknown.
	Detail string `json:"detail,omitempty"`
	// CheckedAt is when the site was last read for it, and Crawl by which crawl; 0 is a recheck.
	CheckedAt time.Time `json:"checked_at,omitzero"`
	Crawl     int64     `json:"crawl,omitempty"`
	// FixedAt is when it was last found to have become fixed. It stays if the fault returns.
	FixedAt time.Time `json:"fixed_at,omitzero"`
}

// FixState is where a fix stands.
type FixState string

// The states.
const (
	FixOpen       FixState = "open" // not checked yet
	FixFixed      FixState = "fixed"
	FixStillThere FixState = "still_there"
	FixRegressed  FixState = "regressed" // there again, after it was fixed
	FixUnknown    FixState = "unknown"
	FixNotJudged  FixState = "not_judged" // its page is no longer indexable or is a utility page, or only an earlier release found it
)

// storedFix is a fix's document.
type storedFix struct {
	Fix
	// SeenAt is the start of the newest reading of the site that it takes into account.
	SeenAt time.Time `json:"seen_at"`
	// Conditions are those of the last audit that left none of its findings unknown.
	Conditions conditions `json:"terms"`
	Findings   hitTable   `json:"findings"`
	tracking
}

const fixPrefix = "sitewalk/fix/"

// fixFindings is all that a fix has covered.
type fixFindings struct {
	// pending were still there or unknown at the last check, in that order. fixed are kept to see if they come back.
	pending, fixed []hit
}

func (f fixFindings) all() []hit { return slices.Concat(f.pending, f.fixed) }

func (f *storedFix) findings() (fixFindings, error) {
	lists := make([]Cause, 2)
	err := f.Findings.fill(lists)
	return fixFindings{lists[0].hits, lists[1].hits}, err
}

func (f *storedFix) setFindings(known fixFindings) {
	f.Findings = tabulate([]Cause{{hits: known.pending}, {hits: known.fixed}})
}

// covered returns those of some findings that the fix takes in.
func (f *storedFix) covered(known fixFindings, hits []hit) []hit {
	if f.Reach != ReachShown {
		return hits
	}
	shown := identities(known.all())
	return slices.DeleteFunc(hits, func(h hit) bool { return !shown.has(h) })
}

// widen adds the findings that were picked to a fix.
func (f *storedFix) widen(picked selection) error {
	known, err := f.findings()
	if err != nil {
		return err
	}
	added := slices.DeleteFunc(slices.Clone(picked.hits), identities(known.all()).has)
	if len(added) > 0 {
		f.State, f.Detail = FixOpen, ""
		f.FixedAt = time.Time{}
	}
	known.pending = append(known.pending, added...)
	f.setFindings(known)
	f.add(picked.Parts)
	f.Coverage = coverageOf(picked.reach, len(known.pending)+len(known.fixed))
	return nil
}

// OpenFix is [OpenFixWithReach] with the reach that the ID suggests.
func OpenFix(ctx context.Context, store storage.Storage, result *Result, id, note string) (Fix, error) {
	return OpenFixWithReach(ctx, store, result, id, note, "")
}

// OpenFixWithReach opens a fix on a finding, a cause or a rule that an audit has, by its ID. If one is open already, it
// takes the note and the reach, and any findings that it lacked. An ID that the audit lacks gives [storage.ErrNotFound].
func OpenFixWithReach(ctx context.Context, store storage.Storage, result *Result, id, note string, reach Reach) (Fix, error) {
	picked, err := result.find(id, reach)
	if err != nil {
		return Fix{}, err
	}
	crawl, err := storeio.Get(ctx, store, result.Site, result.Crawl)
	if err != nil {
		return Fix{}, err
	}
	options, err := storeio.Options[sitewalk.Options](&crawl)
	if err != nil {
		return Fix{}, err
	}
	var opened Fix
	err = storeio.Update(ctx, store, result.Site, fixPrefix+id, func(fix *storedFix) (*storedFix, error) {
		if fix == nil {
			fix = &storedFix{
				Fix:    Fix{ID: id, Rule: picked.rule, Summary: picked.summary, OpenedAt: journal.Now(), State: FixOpen},
				SeenAt: crawl.StartedAt, Conditions: newConditions(&crawl, options, result.Options.Thresholds),
			}
			fix.setFindings(fixFindings{})
		}
		if err := fix.widen(picked); err != nil {
			return nil, err
		}
		fix.Note = cmp.Or(textutil.Storable(note), fix.Note)
		opened = fix.Fix
		return fix, nil
	})
	return opened, err
}

// CloseFix forgets a fix. If there is none, the error matches [storage.ErrNotFound].
func CloseFix(ctx context.Context, store storage.Storage, site, id string) error {
	return remove[storedFix](ctx, store, site, fixPrefix, id, "a fix")
}

func remove[T any](ctx context.Context, store storage.Storage, site, prefix, id, what string) error {
	missing := fmt.Errorf("%s %q of %s: %w", what, id, site, storage.ErrNotFound)
	if site == "" || id != textutil.Storable(id) {
		return missing
	}
	return storeio.Update(ctx, store, site, prefix+id, func(value *T) (*T, error) {
		if value == nil {
			return nil, missing
		}
		return nil, nil
	})
}

// Fixes returns a site's fixes in order of ID.
func Fixes(ctx context.Context, store storage.Storage, site string) ([]Fix, error) {
	fixes, err := values[Fix](ctx, store, site, fixPrefix)
	for i := range fixes {
		fixes[i].fillIn(fixes[i].ID)
	}
	return fixes, err
}

func values[T any](ctx context.Context, store storage.Storage, site, prefix string) ([]T, error) {
	list := []T{}
	if site == "" { // To the store that means every site.
		return list, nil
	}
	for value, err := range storeio.Values[T](ctx, store, site, prefix) {
		if err != nil {
			return nil, err
		}
		list = append(list, *value)
	}
	return list, nil
}
