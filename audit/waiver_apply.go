package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func waiversInForce(ctx context.Context, store storage.Storage, site string) ([]storedWaiver, error) {
	waivers, err := values[storedWaiver](ctx, store, site, waiverPrefix)
	return slices.DeleteFunc(waivers, storedWaiver.Expired), err
}

func coverOfWaivers(waivers []storedWaiver) (all cover) {
	for _, waiver := range waivers {
		all.add(waiver.cover())
	}
	return all
}

// waive moves the findings that a waiver covers from a result's Causes to its Waived. The baseline is seen with the same
// waivers, so its findings that they cover leave the comparison, and the counts add up whenever a waiver began or ended.
func waive(ctx context.Context, store storage.Storage, result *Result) error {
	if err := result.loadTracked(ctx, store); err != nil {
		return err
	}
	waivers, err := waiversInForce(ctx, store, result.Site)
	if len(waivers) == 0 {
		return err
	}
	selector := result.selector(coverOfWaivers(waivers))
	result.Waived, result.Causes = selector.setAside(result.Causes)
	if result.Causes == nil {
		result.Causes = []Cause{}
	}
	result.WaivedResolved, result.Resolved = selector.setAside(result.Resolved)
	_, result.NotJudged = selector.setAside(result.NotJudged)
	waived, _ := selector.setAside(result.unconfirmed)
	result.Unconfirmed -= CountFindings(waived)
	return nil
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
func markWaivers(ctx context.Context, store storage.Storage, crawl *archive.Crawl, result *Result, waivers []storedWaiver) error {
	if len(waivers) == 0 || result.Standing == storage.StandingSuspect {
		return nil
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
