package assess

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

// OnSameTerms reports whether two crawls' totals can differ only because the site did: they were asked for the same pages and
// the same checks, and no limit that one lacked stopped the other.
func OnSameTerms(a, b *storage.Crawl) bool {
	sameCheck := func(a, b storage.CheckSummary) bool { return a.Check == b.Check }
	sameReach := a.Fingerprint == b.Fingerprint || sameSeries(a, b) && !isLimited(a) && !isLimited(b)
	return sameReach && slices.EqualFunc(a.Checks, b.Checks, sameCheck)
}
