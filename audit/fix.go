package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/journal"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Fix is someone's intent to mend a finding, a cause or all that a rule finds. Every later crawl
// checks it, even once it is fixed, until it is closed.
type Fix struct {
	// ID is that of the finding, cause or rule.
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	Summary string `json:"summary"`
	Note    string `json:"note,omitempty"`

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
)

// storedFix is a fix's document.
type storedFix struct {
	Fix
	// SeenAt is the start of the newest reading of the site that it takes into account.
	SeenAt time.Time `json:"seen_at"`
	// Findings is one list: those that were last there or in doubt, and so are to be checked.
	Findings hitTable `json:"findings"`
}

const fixPrefix = "sitewalk/fix/"

func (f *storedFix) hits() ([]hit, error) {
	causes := make([]Cause, 1)
	err := f.Findings.fill(causes)
	return causes[0].hits, err
}

// covers reports whether the ID of a finding, a cause or a rule takes in a hit.
func covers(id string, cause *Cause, h hit) bool {
	return id == cause.ID || id == cause.Rule || id == h.note.Rule || !strings.Contains(id, ".") && id == h.id()
}

// selection is what an ID takes in of a result.
type selection struct {
	rule, summary string
	hits          []hit
}

func (r *Result) pick(id string) (picked selection) {
	causes := slices.Concat(r.Causes, r.Waived)
	for i := range causes {
		cause := &causes[i]
		for _, h := range cause.hits {
			if !covers(id, cause, h) {
				continue
			}
			switch picked.hits = append(picked.hits, h); {
			case len(picked.hits) > 1:
			case id == cause.ID:
				picked.rule, picked.summary = cause.Rule, cause.Summary
			case strings.Contains(id, "."):
				picked.rule, picked.summary = id, r.Rule(id).Title
			default:
				picked.rule, picked.summary = h.note.Rule, h.url+": "+h.note.Message
			}
		}
	}
	return picked
}

// find is pick for an ID that a user gave.
func (r *Result) find(id string) (selection, error) {
	picked := r.pick(id)
	if picked.hits == nil {
		return picked, fmt.Errorf("a finding, cause or failed rule %q in the audit of crawl %d: %w", id, r.Crawl, storage.ErrNotFound)
	}
	return picked, nil
}

// OpenFix opens a fix on a finding, a cause or a rule that an audit has, by its ID. If one is open
// already, only its note changes. An ID that the audit lacks gives [storage.ErrNotFound].
func OpenFix(ctx context.Context, store storage.Storage, result *Result, id, note string) (Fix, error) {
	picked, err := result.find(id)
	if err != nil {
		return Fix{}, err
	}
	crawl, err := stored.Get(ctx, store, result.Site, result.Crawl)
	if err != nil {
		return Fix{}, err
	}
	var opened Fix
	err = stored.Update(ctx, store, result.Site, fixPrefix+id, func(fix *storedFix) (*storedFix, error) {
		if fix == nil {
			fix = &storedFix{
				Fix:    Fix{ID: id, Rule: picked.rule, Summary: picked.summary, OpenedAt: journal.Now(), State: FixOpen},
				SeenAt: crawl.StartedAt, Findings: tabulate([]Cause{{hits: picked.hits}}),
			}
		}
		fix.Note = cmp.Or(words.Storable(note), fix.Note)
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
	if site == "" || id != words.Storable(id) {
		return missing
	}
	return stored.Update(ctx, store, site, prefix+id, func(value *T) (*T, error) {
		if value == nil {
			return nil, missing
		}
		return nil, nil
	})
}

// Fixes returns a site's fixes in order of ID.
func Fixes(ctx context.Context, store storage.Storage, site string) ([]Fix, error) {
	return values[Fix](ctx, store, site, fixPrefix)
}

func values[T any](ctx context.Context, store storage.Storage, site, prefix string) ([]T, error) {
	list := []T{}
	if site == "" { // To the store that means every site.
		return list, nil
	}
	for value, err := range stored.Values[T](ctx, store, site, prefix) {
		if err != nil {
			return nil, err
		}
		list = append(list, *value)
	}
	return list, nil
}

// CheckFixes marks a site's fixes by the stored audit of a crawl, and returns them all. It fetches nothing,
// and leaves alone a fix that has seen a later crawl or recheck.
func (a *Auditor) CheckFixes(ctx context.Context, crawl *archive.Crawl) ([]Fix, error) {
	fixes, err := Fixes(ctx, a.store, crawl.Site)
	if err != nil || len(fixes) == 0 {
		return fixes, err
	}
	result, err := Load(ctx, a.store, crawl)
	if err != nil {
		return nil, err
	}
	s, err := openSite(ctx, a.store, crawl, result.Options.Thresholds)
	if err != nil {
		return nil, err
	}
	j := a.newJudge(s, result)
	return a.mark(ctx, crawl.Site, fixes, func(fix *storedFix, hits []hit) []hit {
		if crawl.StartedAt.Before(fix.SeenAt) || fix.State == FixOpen && crawl.StartedAt.Equal(fix.SeenAt) {
			return hits
		}
		fix.SeenAt, fix.CheckedAt, fix.Crawl = crawl.StartedAt, crawl.FinishedAt, crawl.ID
		return fix.settle(hits, result.pick(fix.ID).hits, j.verdict)
	})
}

// mark changes each of some fixes that has not been closed meanwhile, and returns those. The change gets
// a fix's findings, and returns the ones to keep.
func (a *Auditor) mark(ctx context.Context, site string, fixes []Fix, change func(*storedFix, []hit) []hit) ([]Fix, error) {
	errClosed := errors.New("closed")
	marked := []Fix{}
	for _, fix := range fixes {
		err := stored.Update(ctx, a.store, site, fixPrefix+fix.ID, func(current *storedFix) (*storedFix, error) {
			if current == nil {
				return nil, errClosed
			}
			hits, err := current.hits()
			if err == nil {
				current.Findings = tabulate([]Cause{{hits: change(current, hits)}})
			}
			fix = current.Fix
			return current, err
		})
		if err == nil {
			marked = append(marked, fix)
		} else if !errors.Is(err, errClosed) {
			return marked, err
		}
	}
	return marked, nil
}

// settle sets a fix's state from the findings that it had and those that it covers now. It returns
// the findings to check next time, those known to be there first.
func (f *Fix) settle(before, now []hit, verdict func(hit) (FixState, string)) []hit {
	there, doubted, doubt := slices.Clone(now), []hit(nil), ""
	current := identities(&Result{Causes: []Cause{{hits: now}}})
	for _, h := range before {
		if has(current, h) {
			continue
		}
		switch state, reason := verdict(h); state {
		case FixStillThere:
			there = append(there, h)
		case FixUnknown:
			doubted, doubt = append(doubted, h), cmp.Or(doubt, reason)
		default:
		}
	}
	switch {
	case len(there) > 0:
		if f.State, f.Detail = FixStillThere, "at "+there[0].url; len(there) > 1 {
			f.Detail = fmt.Sprintf("%s, the first at %s", words.Plural(len(there), "finding"), there[0].url)
		}
		if !f.FixedAt.IsZero() {
			f.State = FixRegressed
		}
	case len(doubted) > 0:
		f.State, f.Detail = FixUnknown, doubt
	default:
		if f.State != FixFixed {
			f.FixedAt = f.CheckedAt
		}
		f.State, f.Detail = FixFixed, ""
		return before // These are where it would come back.
	}
	return append(there, doubted...)
}
