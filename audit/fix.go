package audit

import (
	"cmp"
	"context"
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
	// Extent is that of all the findings that it has covered. It is nil only if none of them is remembered.
	Extent *Extent `json:"extent,omitempty"`

	OpenedAt time.Time `json:"opened_at"`
	State    FixState  `json:"state"`
	// Detail says what is left, or why the state is unknown.
	Detail string `json:"detail,omitempty"`
	// Left counts the findings that the last check saw to be there.
	Left int `json:"left,omitempty"`
	// CheckedAt is when the site was last read for it, and Crawl by which crawl; 0 is a recheck.
	CheckedAt time.Time `json:"checked_at,omitzero"`
	Crawl     int64     `json:"crawl,omitempty"`
	// FixedAt is when it was last found to have become fixed. It stays if the fault returns.
	FixedAt time.Time `json:"fixed_at,omitzero"`
	// ClosedAt is set in those of [ClosedFixes].
	ClosedAt time.Time `json:"closed_at,omitzero"`
}

// Covers says in words what it covers, such as "these 3 findings on 2 pages, and future ones too".
func (f Fix) Covers() string { return f.describe(f.ID, f.Extent) }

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
	History    history    `json:"history,omitempty"`
	tracking
}

// fillIn gives a fix that an earlier release stored what it lacks, as far as that can be told.
func (f *storedFix) fillIn() {
	f.Coverage.fillIn(f.ID)
	if f.Extent == nil {
		known, _ := f.findings() // Those who need the findings report their damage.
		f.Extent = extentOf(known.all(), "")
	}
	if f.History == nil {
		f.History.add(Event{Kind: EventOpened, At: f.OpenedAt})
		if f.State != FixOpen {
			f.noteCheck()
		}
	}
}

func (f *storedFix) noteCheck() {
	f.History.add(Event{Kind: EventChecked, At: f.CheckedAt, Crawl: f.Crawl, State: f.State, Text: f.Detail})
}

func (f *storedFix) cover(known fixFindings) cover {
	if f.Reach == ReachShown {
		return cover{identities: identities(known.all())}
	}
	return cover{ids: f.ids(f.ID)}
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
	if err := f.Findings.fill(lists); err != nil {
		return fixFindings{}, err
	}
	return fixFindings{lists[0].hits, lists[1].hits}, nil
}

func (f *storedFix) setFindings(known fixFindings) {
	f.Findings = tabulate([]Cause{{hits: known.pending}, {hits: known.fixed}})
	if hits := known.all(); f.Reach == ReachFuture && len(hits) > 0 {
		f.Extent = extentOf(hits, "")
	}
}

// covered returns those of some findings that the fix takes in.
func (f *storedFix) covered(known fixFindings, hits []hit) []hit {
	if f.Reach != ReachShown {
		return hits
	}
	shown := identities(known.all())
	return slices.DeleteFunc(hits, func(h hit) bool { return !shown.has(h) })
}

// widen adds the findings that were picked to a fix, and returns how many it lacked.
func (f *storedFix) widen(picked selection) (int, error) {
	known, err := f.findings()
	if err != nil {
		return 0, err
	}
	added := slices.DeleteFunc(slices.Clone(picked.hits), identities(known.all()).has)
	if len(added) > 0 {
		f.State, f.Detail = FixOpen, ""
		f.FixedAt = time.Time{}
	}
	known.pending = append(known.pending, added...)
	f.add(picked.Parts)
	f.Coverage = coverageOf(picked.reach, len(known.pending)+len(known.fixed))
	f.Extent = extentOf(known.all(), f.Extent.withinBoth(picked.within))
	f.setFindings(known)
	return len(added), nil
}

// take opens or widens a fix with the findings that were picked in a crawl.
func (f *storedFix) take(picked selection, crawl int64, note string) error {
	isNew := f.Reach == ""
	before := f.Reach
	added, err := f.widen(picked)
	event := Event{Kind: EventWidened, At: journal.Now(), Crawl: crawl, Findings: added, Reach: f.Reach}
	if isNew {
		f.Note = textutil.Storable(note)
		event.Kind = EventOpened
		event.Text = f.Note
	}
	if added > 0 || f.Reach != before {
		f.History.add(event)
	}
	f.setNote(cmp.Or(note, f.Note))
	return err
}

func (f *storedFix) setNote(note string) {
	if note = textutil.Storable(note); note != f.Note {
		f.Note = note
		f.History.add(Event{Kind: EventNoted, At: journal.Now(), Text: note})
	}
}

// OpenFix is [OpenFixWithReach] with the reach that the ID suggests.
func OpenFix(ctx context.Context, store storage.Storage, result *Result, id, note string) (Fix, error) {
	return OpenFixWithReach(ctx, store, result, id, note, "")
}

// OpenFixWithReach opens a fix on a finding, a cause or a rule that an audit has, by its ID. If one is open already, it
// takes the note and the reach, and any findings that it lacked. If one was closed, the new one continues its history.
// An ID that the audit lacks gives [storage.ErrNotFound].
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
			closed, err := orClosed(ctx, store, result.Site, closedFixPrefix+id, fix)
			if err != nil {
				return nil, err
			}
			fix = &storedFix{
				Fix:    Fix{ID: id, Rule: picked.rule, Summary: picked.summary, OpenedAt: journal.Now(), State: FixOpen},
				SeenAt: crawl.StartedAt, Conditions: newConditions(&crawl, options, result.Options.Thresholds),
			}
			fix.setFindings(fixFindings{})
			if closed != nil {
				fix.History = closed.History
			}
		} else {
			fix.fillIn()
		}
		if err := fix.take(picked, result.Crawl, note); err != nil {
			return nil, err
		}
		opened = fix.Fix
		return fix, nil
	})
	return opened, err
}

// NoteFix replaces the note of an open fix, and changes nothing else. If there is none, the error matches [storage.ErrNotFound].
func NoteFix(ctx context.Context, store storage.Storage, site, id, note string) (noted Fix, err error) {
	err = change(ctx, store, site, fixPrefix, id, "a fix", func(fix *storedFix) (*storedFix, error) {
		fix.fillIn()
		fix.setNote(note)
		noted = fix.Fix
		return fix, nil
	})
	return noted, err
}

// Fixes returns a site's open fixes in order of ID.
func Fixes(ctx context.Context, store storage.Storage, site string) ([]Fix, error) {
	fixes, err := values[Fix](ctx, store, site, fixPrefix)
	for i, fix := range fixes {
		if fix.Extent != nil {
			continue
		}
		stored, err := storeio.Value[storedFix](ctx, store, site, fixPrefix+fix.ID)
		if err != nil {
			return nil, err
		}
		if stored != nil {
			stored.fillIn()
			fixes[i] = stored.Fix
		}
	}
	return fixes, err
}
