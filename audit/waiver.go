package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Waiver sets a finding, a cause or all that a rule finds aside for a time, in every crawl of a site.
type Waiver struct {
	// ID is that of the finding, cause or rule.
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	Summary string `json:"summary"`
	Reason  string `json:"reason"`
	Coverage
	// Extent is that of the findings that were shown or, with [ReachFuture], of those in the last crawl that had any.
	// It is nil only in an earlier release's waiver whose findings are in no kept audit.
	Extent   *Extent   `json:"extent,omitempty"`
	WaivedAt time.Time `json:"waived_at"`
	// Expires is when the findings count again.
	Expires time.Time `json:"expires"`
	// ClosedAt is when it was taken back. It is set in those of [ClosedWaivers].
	ClosedAt time.Time `json:"closed_at,omitzero"`
}

// Expired reports whether the waiver's time is up.
func (w Waiver) Expired() bool { return !w.Expires.After(time.Now()) }

// InForce reports whether the waiver has neither expired nor been taken back.
func (w Waiver) InForce() bool { return !w.Expired() && w.ClosedAt.IsZero() }

// Covers says in words what it covers, such as "this finding on this page".
func (w Waiver) Covers() string { return w.describe(w.ID, w.Extent) }

// appliedWaiver is as much of a waiver's document as it takes to apply it.
type appliedWaiver struct {
	Waiver
	// Findings are the identities of those that were shown, if it covers no others.
	Findings []uint64 `json:"findings,omitempty"`
	tracking
}

// storedWaiver is a waiver's document.
type storedWaiver struct {
	appliedWaiver
	// Remembered has the first findings of its Extent, to show when they are gone.
	Remembered hitTable `json:"remembered,omitzero"`
	History    history  `json:"history,omitempty"`
	// Sought is true once [locatedWaivers] has looked for its findings.
	Sought bool `json:"sought,omitempty"`
}

// maxRemembered keeps waivers small, as every audit that is loaded reads them all.
const maxRemembered = 1000

// fillIn gives a waiver that an earlier release stored what it lacks, as far as that can be told.
func (w *storedWaiver) fillIn() {
	w.Coverage.fillIn(w.ID)
	if w.History == nil {
		w.History.add(Event{Kind: EventWaived, At: w.WaivedAt, Text: w.Reason, Expires: w.Expires})
	}
}

func (w *appliedWaiver) cover() cover {
	if w.Findings != nil {
		return cover{identities: w.Findings}
	}
	return cover{ids: w.ids(w.ID)}
}

// remember needs at least one hit. Those that were shown count even if they are not among them.
func (w *storedWaiver) remember(hits []hit, within string) {
	w.Extent = extentOf(hits, within)
	w.Extent.Findings = max(w.Extent.Findings, len(w.Findings))
	w.Remembered = tabulate([]Cause{{hits: hits[:min(len(hits), maxRemembered)]}})
}

func (w *storedWaiver) remembered() ([]hit, error) {
	if w.Remembered.Lists == nil {
		return nil, nil
	}
	lists := make([]Cause, 1)
	err := w.Remembered.fill(lists)
	return lists[0].hits, err
}

const waiverPrefix = "sitewalk/waiver/"

// Waive is [WaiveWithReach] with the reach that the ID suggests.
func Waive(ctx context.Context, store storage.Storage, result *Result, id, reason string, expires time.Time) (Waiver, error) {
	return WaiveWithReach(ctx, store, result, id, reason, expires, "")
}

// WaiveWithReach waives a finding, a cause or a rule that an audit has, by its ID, in place of any earlier waiver of
// it. It needs a reason and an expiry that is yet to come. An ID that the audit lacks gives
// [storage.ErrNotFound]. The waiver shows in results that are loaded from now on.
func WaiveWithReach(
	ctx context.Context, store storage.Storage, result *Result, id, reason string, expires time.Time, reach Reach,
) (Waiver, error) {
	return putWaiver(ctx, store, result, Waiver{ID: id, Reason: reason, Expires: expires, Coverage: Coverage{Reach: reach}}, false)
}

// AddToWaiver is [WaiveWithReach], but a waiver of the ID that is in force goes on covering all that it did. Use it to waive
// one template's findings and then another's.
func AddToWaiver(
	ctx context.Context, store storage.Storage, result *Result, id, reason string, expires time.Time, reach Reach,
) (Waiver, error) {
	return putWaiver(ctx, store, result, Waiver{ID: id, Reason: reason, Expires: expires, Coverage: Coverage{Reach: reach}}, true)
}

func putWaiver(ctx context.Context, store storage.Storage, result *Result, asked Waiver, keepEarlier bool) (Waiver, error) {
	if err := asked.setTerms(asked.Reason, asked.Expires); err != nil {
		return Waiver{}, err
	}
	picked, err := result.find(asked.ID, asked.Reach)
	if err != nil {
		return Waiver{}, err
	}
	asked.Rule = picked.rule
	asked.Summary = picked.summary
	asked.WaivedAt = journal.Now()
	var waiver *storedWaiver
	err = storeio.Update(ctx, store, result.Site, waiverPrefix+asked.ID, func(earlier *storedWaiver) (*storedWaiver, error) {
		earlier, err := orClosed(ctx, store, result.Site, closedWaiverPrefix+asked.ID, earlier)
		if err != nil {
			return nil, err
		}
		waiver = &storedWaiver{appliedWaiver: appliedWaiver{Waiver: asked}}
		waiver.take(picked, nil)
		if earlier != nil {
			earlier.fillIn()
			waiver.History = earlier.History
		}
		if keepEarlier && earlier != nil && earlier.InForce() {
			if err := waiver.keep(earlier, picked, result); err != nil {
				return nil, err
			}
		}
		waiver.History.add(Event{
			Kind: EventWaived, At: waiver.WaivedAt, Crawl: result.Crawl, Findings: waiver.Extent.Findings, Reach: waiver.Reach,
			Text: waiver.Reason, Expires: waiver.Expires,
		})
		return waiver, nil
	})
	if err != nil {
		return Waiver{}, err
	}
	return waiver.Waiver, nil
}

// take has a waiver cover the findings that were picked and, unless it covers future ones anyway, some others.
func (w *storedWaiver) take(picked selection, others []uint64) {
	w.Findings = nil
	if picked.reach == ReachShown {
		w.Findings = slices.Compact(slices.Sorted(slices.Values(slices.Concat(identities(picked.hits), others))))
	}
	w.Coverage = coverageOf(picked.reach, len(w.Findings))
	w.add(picked.Parts)
	w.remember(picked.hits, picked.within)
}

// keep has a waiver cover what an earlier one did, besides what was picked.
func (w *storedWaiver) keep(earlier *storedWaiver, picked selection, result *Result) error {
	remembered, err := earlier.remembered()
	if earlier.Reach == ReachFuture {
		picked.reach = ReachFuture
		picked.within = ""
	}
	covered := earlier.cover()
	covered.identities = slices.Concat(covered.identities, identities(picked.hits))
	picked.hits = hitsOf(cmp.Or(result.whole, result).covered(covered))
	if picked.reach == ReachShown {
		picked.hits = append(picked.hits, slices.DeleteFunc(remembered, identities(picked.hits).has)...)
		picked.within = earlier.Extent.withinBoth(picked.within)
	}
	w.add(earlier.Parts)
	w.take(picked, earlier.Findings)
	return err
}

// setTerms gives a waiver a reason and an expiry, if they will do.
func (w *Waiver) setTerms(reason string, expires time.Time) error {
	w.Reason = textutil.Storable(strings.TrimSpace(reason))
	w.Expires = expires.UTC()
	if w.Reason == "" {
		return fmt.Errorf("%w waiver: it needs a reason", sitewalk.ErrInvalid)
	}
	if w.Expired() || w.Expires.Year() > 9999 {
		return fmt.Errorf("%w waiver: it needs an expiry between now and the year 9999, not %s",
			sitewalk.ErrInvalid, expires.Format(time.RFC3339))
	}
	return nil
}

// ExtendWaiver gives a waiver another expiry and, unless that is empty, another reason. It covers the same findings, and is in
// force again if it had expired or been taken back. If there is none, the error matches [storage.ErrNotFound].
func ExtendWaiver(ctx context.Context, store storage.Storage, site, id, reason string, expires time.Time) (extended Waiver, err error) {
	if !canBeStored(site, id) {
		return Waiver{}, notFound("a waiver", site, id)
	}
	err = storeio.Update(ctx, store, site, waiverPrefix+id, func(waiver *storedWaiver) (*storedWaiver, error) {
		waiver, err := orClosed(ctx, store, site, closedWaiverPrefix+id, waiver)
		if waiver == nil {
			return nil, cmp.Or(err, notFound("a waiver", site, id))
		}
		waiver.fillIn()
		if err := waiver.setTerms(cmp.Or(reason, waiver.Reason), expires); err != nil {
			return nil, err
		}
		waiver.ClosedAt = time.Time{}
		waiver.History.add(Event{Kind: EventExtended, At: journal.Now(), Text: waiver.Reason, Expires: waiver.Expires})
		extended = waiver.Waiver
		return waiver, nil
	})
	return extended, err
}

// Waivers returns a site's waivers in order of ID, expired ones too.
func Waivers(ctx context.Context, store storage.Storage, site string) ([]Waiver, error) {
	stored, err := locatedWaivers(ctx, store, site)
	waivers := make([]Waiver, len(stored))
	for i := range stored {
		waivers[i] = stored[i].Waiver
	}
	return waivers, err
}
