package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model/references"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// recordLasts is how long the crawl's own record of a URL stands for a request.
const recordLasts = 12 * time.Hour

// task is a URL that needs a result.
type task struct {
	target *references.Target
	// ledgers are those of the checks that cover it.
	ledgers  []*ledger
	previous *storage.CheckResult
	// rank is how many of its host's tasks go before it.
	rank int
	// free is true if it needs no request.
	free bool

	chain  *Chain
	result *storage.CheckResult
}

// isCached reports whether a result may stand for a new one.
func (s *Stage) isCached(result *storage.CheckResult, now time.Time) bool {
	if result == nil || result.Verdict != storage.VerdictAlive || result.CheckedAt.After(now) || now.Sub(result.CheckedAt) >= s.CacheFor {
		return false
	}
	hopOnSite := func(hop storage.Hop) bool { return s.Finder.OnSite(hop.URL) }
	return !s.Finder.OnSite(cmp.Or(result.FinalURL, result.URL)) && !slices.ContainsFunc(result.Redirects, hopOnSite)
}

// recorded returns the answer that the crawl got for a hop, or nil.
func (s *Stage) recorded(hop Hop) *Answer {
	row := s.Finder.Site.Row(hop.URL)
	if row == nil || s.repeated || time.Since(row.FetchedAt) > recordLasts {
		return nil
	}
	return Recorded(hop, row.Page)
}

// startChain gives a task its chain, and takes that as far as the crawl's records go.
func (s *Stage) startChain(t *task) {
	t.chain = NewChain(t.target.URL, t.target.Roles[0])
	t.chain.WrittenAs(t.target.Exact)
	t.chain.overdue = isOverdue(t.previous, time.Now())
	for hop, ok := t.chain.Next(); ok; hop, ok = t.chain.Next() {
		answer := s.recorded(hop)
		if answer == nil {
			return
		}
		t.chain.Take(answer)
	}
	t.free = true
}

// choose returns the tasks that a budget allows, in the order in which to start them.
func (s *Stage) choose(tasks []*task, budget int) (chosen []*task) {
	sortFairly(tasks)
	for _, t := range tasks {
		s.startChain(t)
		switch {
		case t.free:
		case budget > 0:
			budget--
		default:
			t.chain = nil
			continue
		}
		chosen = append(chosen, t)
	}
	return chosen
}

// sortFairly takes a URL from each host in turn, so that one with many starves no other. Within a host and within a round
// the longest unasked go first, so that successive checks cover them all.
func sortFairly(tasks []*task) {
	slices.SortStableFunc(tasks, func(a, b *task) int { return lastAsked(a.previous).Compare(lastAsked(b.previous)) })
	counts := map[string]int{}
	for _, t := range tasks {
		host := urls.BareHost(t.target.URL)
		t.rank = counts[host]
		counts[host]++
	}
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(a.rank, b.rank) })
}
