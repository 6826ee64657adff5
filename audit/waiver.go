package audit

import (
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
	WaivedAt time.Time `json:"waived_at"`
	// Expires is when the findings count again.
	Expires time.Time `json:"expires"`
}

// Expired reports whether the waiver is no longer in force.
func (w Waiver) Expired() bool { return !w.Expires.After(time.Now()) }

// storedWaiver is a waiver's document.
type storedWaiver struct {
	Waiver
	// Findings are the identities of those that were shown, if it covers no others.
	Findings []uint64 `json:"findings,omitempty"`
	tracking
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
	waiver := Waiver{ID: id, Reason: textutil.Storable(strings.TrimSpace(reason)), WaivedAt: journal.Now(), Expires: expires.UTC()}
	if waiver.Reason == "" {
		return Waiver{}, fmt.Errorf("%w waiver: it needs a reason", sitewalk.ErrInvalid)
	}
	if waiver.Expired() || waiver.Expires.Year() > 9999 {
		return Waiver{}, fmt.Errorf("%w waiver: it needs an expiry between now and the year 9999, not %s",
			sitewalk.ErrInvalid, expires.Format(time.RFC3339))
	}
	picked, err := result.find(id, reach)
	if err != nil {
		return Waiver{}, err
	}
	waiver.Rule, waiver.Summary = picked.rule, picked.summary
	waiver.Coverage = coverageOf(picked.reach, len(picked.hits))
	document := storedWaiver{Waiver: waiver, tracking: picked.tracking}
	if picked.reach == ReachShown {
		document.Findings = identities(picked.hits)
	}
	return waiver, storeio.Put(ctx, store, result.Site, waiverPrefix+id, 0, &document)
}

// Unwaive removes a waiver. If there is none, the error matches [storage.ErrNotFound].
func Unwaive(ctx context.Context, store storage.Storage, site, id string) error {
	return remove[Waiver](ctx, store, site, waiverPrefix, id, "a waiver")
}

// Waivers returns a site's waivers in order of ID, expired ones too.
func Waivers(ctx context.Context, store storage.Storage, site string) ([]Waiver, error) {
	waivers, err := values[Waiver](ctx, store, site, waiverPrefix)
	for i := range waivers {
		waivers[i].fillIn(waivers[i].ID)
	}
	return waivers, err
}

// waive moves the findings that a waiver covers from a result's Causes to its Waived.
func waive(ctx context.Context, store storage.Storage, result *Result) error {
	if err := result.loadTracked(ctx, store); err != nil {
		return err
	}
	waivers, err := values[storedWaiver](ctx, store, result.Site, waiverPrefix)
	waivers = slices.DeleteFunc(waivers, storedWaiver.Expired)
	if len(waivers) == 0 {
		return err
	}
	var ids []string
	var shown []uint64
	for _, waiver := range waivers {
		if waiver.Reach == ReachShown {
			shown = append(shown, waiver.Findings...)
		} else {
			ids = append(ids, waiver.ids(waiver.ID)...)
		}
	}
	selector := newSelector(ids...)
	for _, identity := range shown {
		selector.findings[identity] = true
	}
	kept := []Cause{}
	for _, cause := range result.Causes {
		waived, standing := selector.split(cause)
		if standing != nil {
			kept = append(kept, cause.with(standing))
		}
		cause.waived = true
		if waived != nil {
			result.Waived = append(result.Waived, cause.with(waived))
		}
	}
	result.Causes = kept
	rank(result.Causes)
	return nil
}
