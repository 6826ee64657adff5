package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func waiversInForce(ctx context.Context, store storage.Storage, site string) ([]appliedWaiver, error) {
	waivers, err := values[appliedWaiver](ctx, store, site, waiverPrefix)
	return slices.DeleteFunc(waivers, appliedWaiver.Expired), err
}

func coverOfWaivers(waivers []appliedWaiver) (all cover) {
	for _, waiver := range waivers {
		all.add(waiver.cover())
	}
	return all
}

// waive applies to a result the waivers that are in force.
func waive(ctx context.Context, store storage.Storage, result *Result) error {
	if err := result.loadTracked(ctx, store); err != nil {
		return err
	}
	waivers, err := waiversInForce(ctx, store, result.Site)
	if len(waivers) > 0 {
		result.waive(coverOfWaivers(waivers))
	}
	return err
}

// waive moves the findings that some waivers cover from the result's Causes to its Waived. The baseline is seen with the same
// waivers, so its findings that they cover leave the comparison, and the counts add up whenever a waiver began or ended.
func (r *Result) waive(covered cover) {
	selector := r.selector(covered)
	r.Waived, r.Causes = selector.setAside(r.Causes)
	if r.Causes == nil {
		r.Causes = []Cause{}
	}
	r.WaivedResolved, r.Resolved = selector.setAside(r.Resolved)
	_, r.NotJudged = selector.setAside(r.NotJudged)
	waived, _ := selector.setAside(r.unconfirmed)
	r.Unconfirmed -= CountFindings(waived)
}

// setAside sorts the findings of some causes into those that the selector takes in, as waived, and the rest.
func (s selector) setAside(causes []Cause) (waived, standing []Cause) {
	for _, cause := range causes {
		taken, rest := s.split(cause)
		standing = appendPart(standing, cause, rest)
		cause.waived = true
		waived = appendPart(waived, cause, taken)
	}
	rank(standing)
	return waived, standing
}

// markWaivers adds to the history of some waivers how many of their findings a crawl saw.
func markWaivers(ctx context.Context, store storage.Storage, crawl *archive.Crawl, result *Result, waivers []appliedWaiver) error {
	if len(waivers) == 0 || result.Standing == storage.StandingSuspect {
		return nil
	}
	if _, err := locatedWaivers(ctx, store, crawl.Site); err != nil { // Before their audits are pruned.
		return err
	}
	concerned := &Result{Causes: result.covered(coverOfWaivers(waivers))}
	for _, waiver := range waivers {
		if status := result.Rule(waiver.Rule).Status; status == "" || status == RuleOff || status == RuleUnchecked {
			continue
		}
		err := storeio.Update(ctx, store, crawl.Site, waiverPrefix+waiver.ID, func(current *storedWaiver) (*storedWaiver, error) {
			if current == nil || slices.ContainsFunc(current.History, func(event Event) bool { return event.Crawl >= crawl.ID }) {
				return nil, storeio.ErrUnchanged
			}
			current.fillIn()
			hits := hitsOf(concerned.covered(current.cover()))
			current.History.add(Event{Kind: EventChecked, At: crawl.FinishedAt, Crawl: crawl.ID, Findings: len(hits)})
			if hits != nil && (current.Reach == ReachFuture || current.Extent == nil) {
				current.remember(hits, "")
			}
			return current, nil
		})
		if err != nil && !errors.Is(err, storage.ErrReadOnly) {
			return err
		}
	}
	return nil
}
