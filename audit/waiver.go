package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/journal"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Waiver sets a finding, a cause or all that a rule finds aside for a time, in every crawl of a site.
type Waiver struct {
	// ID is that of the finding, cause or rule.
	ID       string    `json:"id"`
	Rule     string    `json:"rule"`
	Summary  string    `json:"summary"`
	Reason   string    `json:"reason"`
	WaivedAt time.Time `json:"waived_at"`
	// Expires is when the findings count again.
	Expires time.Time `json:"expires"`
}

// Expired reports whether the waiver is no longer in force.
func (w Waiver) Expired() bool { return !w.Expires.After(time.Now()) }

const waiverPrefix = "sitewalk/waiver/"

// Waive waives a finding, a cause or a rule that an audit has, by its ID, in place of any earlier waiver of
// it. It needs a reason and an expiry that is yet to come. An ID that the audit lacks gives
// [storage.ErrNotFound]. The waiver shows in results that are loaded from now on.
func Waive(ctx context.Context, store storage.Storage, result *Result, id, reason string, expires time.Time) (Waiver, error) {
	waiver := Waiver{ID: id, Reason: words.Storable(strings.TrimSpace(reason)), WaivedAt: journal.Now(), Expires: expires.UTC()}
	if waiver.Reason == "" {
		return Waiver{}, fmt.Errorf("%w waiver: it needs a reason", sitewalk.ErrInvalid)
	}
	if waiver.Expired() || waiver.Expires.Year() > 9999 {
		return Waiver{}, fmt.Errorf("%w waiver: it needs an expiry between now and the year 9999, not %s", sitewalk.ErrInvalid, expires.Format(time.RFC3339))
	}
	picked, err := result.find(id)
	if err != nil {
		return Waiver{}, err
	}
	waiver.Rule, waiver.Summary = picked.rule, picked.summary
	return waiver, stored.Put(ctx, store, result.Site, waiverPrefix+id, 0, &waiver)
}

// Unwaive removes a waiver. If there is none, the error matches [storage.ErrNotFound].
func Unwaive(ctx context.Context, store storage.Storage, site, id string) error {
	return remove[Waiver](ctx, store, site, waiverPrefix, id, "a waiver")
}

// Waivers returns a site's waivers in order of ID, expired ones too.
func Waivers(ctx context.Context, store storage.Storage, site string) ([]Waiver, error) {
	return values[Waiver](ctx, store, site, waiverPrefix)
}

// waive moves the findings that a waiver covers from a result's Causes to its Waived.
func waive(ctx context.Context, store storage.Storage, result *Result) error {
	waivers, err := Waivers(ctx, store, result.Site)
	if waivers = slices.DeleteFunc(waivers, Waiver.Expired); len(waivers) == 0 {
		return err
	}
	var ids []string
	for _, waiver := range waivers {
		ids = append(ids, waiver.ID)
	}
	kept, selector := []Cause{}, newSelector(ids...)
	for _, cause := range result.Causes {
		waived, standing := selector.split(cause)
		if standing != nil {
			kept = append(kept, cause.with(standing))
		}
		if cause.waived = true; waived != nil {
			result.Waived = append(result.Waived, cause.with(waived))
		}
	}
	result.Causes = kept
	rank(result.Causes)
	return nil
}
