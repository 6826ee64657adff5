// Package checked lists a crawl's assets and outside URLs by what the checks made of them.
package checked

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Unchecked stands for the verdict of a URL that has none.
const Unchecked storage.Verdict = "unchecked"

// Verdicts returns all that a reference can have, the worst first.
func Verdicts() []storage.Verdict {
	return []storage.Verdict{storage.VerdictDead, storage.VerdictUnknown, Unchecked, storage.VerdictAlive}
}

// VerdictOf returns a reference's verdict, or [Unchecked].
func VerdictOf(reference archive.Reference) storage.Verdict {
	if reference.Result == nil {
		return Unchecked
	}
	return reference.Result.Verdict
}

// ByURL returns the verdict of each URL that was checked.
func ByURL(ctx context.Context, crawl *archive.Crawl) (map[string]storage.Verdict, error) {
	verdicts := map[string]storage.Verdict{}
	if len(crawl.Checks) == 0 {
		return verdicts, nil
	}
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return nil, err
	}
	results, err := site.CheckResults(ctx)
	for url, result := range results {
		verdicts[url] = result.Verdict
	}
	return verdicts, err
}

// Query chooses references. An empty field allows any.
type Query struct {
	Check    storage.Check
	Verdicts []storage.Verdict
	// Page is the URL of a page that names them.
	Page string
}

// List returns the references that a query means, the worst first.
func List(ctx context.Context, crawl *archive.Crawl, query Query) (found []archive.Reference, _ error) {
	for _, check := range []storage.Check{storage.CheckAssets, storage.CheckOutside} {
		if query.Check != "" && query.Check != check || !query.mayMatch(crawl.Checked(check)) {
			continue
		}
		for reference, err := range crawl.References(ctx, check) {
			if err != nil {
				return nil, err
			}
			if query.allows(VerdictOf(reference)) && (query.Page == "" || slices.Contains(reference.Pages, query.Page)) {
				found = append(found, reference)
			}
		}
	}
	order := Verdicts()
	slices.SortStableFunc(found, func(a, b archive.Reference) int {
		return cmp.Compare(slices.Index(order, VerdictOf(a)), slices.Index(order, VerdictOf(b)))
	})
	return found, nil
}

func (q Query) allows(verdict storage.Verdict) bool {
	return len(q.Verdicts) == 0 || slices.Contains(q.Verdicts, verdict)
}

// mayMatch spares reading every page where a check's summary shows that no URL has a verdict that is wanted.
func (q Query) mayMatch(summary *storage.CheckSummary) bool {
	if q.allows(Unchecked) {
		return true
	}
	return summary != nil && (summary.FinishedAt.IsZero() || q.allows(storage.VerdictAlive) ||
		q.allows(storage.VerdictDead) && summary.Dead > 0 || q.allows(storage.VerdictUnknown) && summary.Unknown > 0)
}
