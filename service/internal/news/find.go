package news

import (
	"context"
	"strconv"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// AddErrors adds the errors that an audit shows to be new. Those that only may be wait for a crawl that confirms them.
func (n *News) AddErrors(result *audit.Result) {
	if !n.wants(alert.NewErrors) {
		return
	}
	for _, cause := range result.Causes {
		for finding := range cause.Findings() {
			if finding.Severity == audit.Error {
				n.addError(cause.ID, finding)
			}
		}
	}
}

func (n *News) addError(cause string, finding audit.Finding) {
	example := alert.Example{ID: finding.ID, Rule: finding.Rule, URL: finding.URL, Target: finding.Target, Message: finding.Message}
	it := item{alert.NewErrors, keyOf(alert.NewErrors, finding.ID), cause, example}
	switch {
	case finding.New:
		n.items = append(n.items, it)
	case finding.MaybeNew:
		n.doubted = append(n.doubted, it.key)
		n.standing = append(n.standing, it.key) // A partial crawl may have told it.
	default:
		n.confirmed = append(n.confirmed, it)
	}
}

// AddFixes adds the fixes that the crawl found to have regressed, unless all that is back of one is waived.
func (n *News) AddFixes(ctx context.Context, store storage.Storage, fixes []audit.Fix, result *audit.Result) error {
	for _, fix := range fixes {
		// One that is fixed again has another key, and so can regress again.
		key := keyOf(alert.RegressedFixes, fix.ID+" "+strconv.FormatInt(fix.FixedAt.UnixMilli(), 10))
		n.standing = append(n.standing, key)
		if !n.wants(alert.RegressedFixes) || fix.State != audit.FixRegressed || fix.Crawl != n.Crawl {
			continue
		}
		c, err := audit.LoadCase(ctx, store, result.Site, fix.ID, result)
		if err != nil {
			return err
		}
		if finding, counts := whatIsBack(c); counts {
			example := alert.Example{ID: fix.ID, Rule: fix.Rule, URL: finding.URL, Target: finding.Target, Message: fix.Summary}
			n.items = append(n.items, item{alert.RegressedFixes, key, fix.ID, example})
		}
	}
	return nil
}

// whatIsBack returns the first finding that a case's fix covers and that is not waived. A fault that is back under
// another rule counts too, but has none.
func whatIsBack(c *audit.Case) (_ audit.Finding, counts bool) {
	counts = true
	for _, finding := range c.Findings(0, c.Count) {
		switch {
		case finding.Absent || finding.FixID != c.ID:
		case finding.Waived:
			counts = false
		default:
			return finding.Finding, true
		}
	}
	return audit.Finding{}, counts
}

// AddLostPages adds the baseline's pages that are shown to be removed, or to have moved and left a dead URL behind.
func (n *News) AddLostPages(ctx context.Context, store storage.Storage, crawl *archive.Crawl) error {
	if !n.wants(alert.LostPages) || n.Baseline == 0 {
		return nil
	}
	baseline, err := archive.New(store).Crawl(ctx, crawl.Site, n.Baseline)
	if err != nil {
		return err
	}
	// An inventory of its own, so that the two crawls push no others out of the service's.
	changes, err := inventory.New(store, inventory.Config{}).Changes(ctx, baseline, crawl)
	if err != nil {
		return err
	}
	before, err := model.Of(ctx, baseline)
	if err != nil {
		return err
	}
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return err
	}
	for _, entry := range changes.Entries {
		for _, page := range entry.Pages {
			switch removed := entry.Kind == inventory.ChangeRemoved; {
			case removed && site.Row(page.URL) != nil:
				n.addLostPage(page.URL, entry.Summary)
			case removed && !goesWithEntries(before.Row(page.URL)):
				n.addLostPage(page.URL, "Nothing leads there any more") // The entry's summary counts the lists too.
			case entry.Kind == inventory.ChangeMoved && isGone(site.Row(page.MovedFrom)):
				n.addLostPage(page.MovedFrom, entry.Summary)
			}
		}
	}
	return nil
}

// goesWithEntries reports whether a page only lists a few others, or goes on with a list.
func goesWithEntries(page *model.Row) bool {
	return page.OK() && (pagekind.IsThinArchive(page.Page) || page.Graph.FirstPage != "")
}

func isGone(row *model.Row) bool { return row != nil && fetch.MeansGone(row.Status) }

func (n *News) addLostPage(url, message string) {
	example := alert.Example{URL: url, Message: message}
	n.items = append(n.items, item{alert.LostPages, keyOf(alert.LostPages, url), message, example})
}
