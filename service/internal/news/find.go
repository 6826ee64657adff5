package news

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// AddErrors adds the errors that an audit shows to be new. Those that only may be are left out, as are the waived.
func (n *News) AddErrors(result *audit.Result) {
	if !n.wants(alert.NewErrors) {
		return
	}
	for _, cause := range result.Causes {
		for finding := range cause.Findings() {
			if finding.New && finding.Severity == audit.Error {
				example := alert.Example{
					ID: finding.ID, Rule: finding.Rule, URL: finding.URL, Target: finding.Target, Message: finding.Message,
				}
				n.items = append(n.items, item{alert.NewErrors, keyOf(alert.NewErrors, finding.ID), cause.ID, example})
			}
		}
	}
}

// AddFixes adds the fixes that the crawl found to have regressed, unless all that is back of one is waived.
func (n *News) AddFixes(fixes []audit.Fix, result *audit.Result) {
	for _, fix := range fixes {
		// One that is fixed again has another key, and so can regress again.
		key := keyOf(alert.RegressedFixes, fix.ID+" "+strconv.FormatInt(fix.FixedAt.UnixMilli(), 10))
		n.standing = append(n.standing, key)
		if !n.wants(alert.RegressedFixes) || fix.State != audit.FixRegressed || fix.Crawl != n.Crawl {
			continue
		}
		finding, found := findingOf(fix, result.Causes)
		if _, waived := findingOf(fix, result.Waived); found || !waived {
			example := alert.Example{ID: fix.ID, Rule: fix.Rule, URL: finding.URL, Target: finding.Target, Message: fix.Summary}
			n.items = append(n.items, item{alert.RegressedFixes, key, fix.ID, example})
		}
	}
}

func findingOf(fix audit.Fix, causes []audit.Cause) (audit.Finding, bool) {
	for _, cause := range causes {
		for finding := range cause.Findings() {
			if slices.Contains([]string{finding.ID, finding.Cause, finding.Part, finding.Rule}, fix.ID) {
				return finding, true
			}
		}
	}
	return audit.Finding{}, false
}

// AddLostPages adds the baseline's pages that are shown to be removed, or to have moved and left a dead URL behind.
func (n *News) AddLostPages(ctx context.Context, store storage.Storage, crawl *archive.Crawl) error {
	if !n.wants(alert.LostPages) {
		return nil
	}
	// An inventory of its own, so that the two crawls push no others out of the service's.
	changes, err := inventory.New(store, inventory.Config{}).Changes(ctx, nil, crawl)
	if errors.Is(err, storage.ErrNotFound) && n.Baseline == 0 {
		return nil
	} else if err != nil {
		return err
	}
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return err
	}
	for _, entry := range changes.Entries {
		for _, page := range entry.Pages {
			if entry.Kind == inventory.ChangeRemoved {
				n.addLostPage(page.URL, entry)
			} else if entry.Kind == inventory.ChangeMoved && isGone(site.Row(page.MovedFrom)) {
				n.addLostPage(page.MovedFrom, entry)
			}
		}
	}
	return nil
}

func isGone(row *model.Row) bool { return row != nil && fetch.MeansGone(row.Status) }

func (n *News) addLostPage(url string, entry inventory.Change) {
	example := alert.Example{URL: url, Message: entry.Summary}
	n.items = append(n.items, item{alert.LostPages, keyOf(alert.LostPages, url), entry.Summary, example})
}
