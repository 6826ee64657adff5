package rules

import (
	"fmt"
	"slices"
)

func paginationRules() []Rule {
	return []Rule{{
		ID: "pagination.broken", Severity: Notice, Title: "Faulty next and prev links",
		When: "A rel next or prev link element fails, goes round in a loop, " +
			"is not matched by the page that it names, or has no ordinary link beside it.",
		Why:   "Engines and browsers that use these are misled, and Google follows only ordinary links.",
		Fix:   "Have each page's next and prev name its neighbours, and link to those in the body too.",
		Check: checkPagination,
	}}
}

func checkPagination(p *Pass) {
	next, prev := map[*Record]*Record{}, map[*Record]*Record{}
	report := func(r *Record, rel, fault string, target *Record) {
		p.Report(Fault{
			URL: r.URL, Message: fmt.Sprintf("Its rel=%s %s", rel, fault), Evidence: "it names " + short(p, target.URL),
			Target: target.URL, Subject: rel, Cause: rel + " " + fault,
		})
	}
	p.EachIndexable(func(page *Page) {
		for rel, neighbours := range map[string]map[*Record]*Record{"next": next, "prev": prev} {
			relations := relationsOf(page, rel)
			if relations == nil || relations[0].URL == "" || !p.OnSite(relations[0].URL) {
				continue
			}
			target := knownTarget(p, relations[0].URL)
			if target == nil {
				continue
			}
			linked := slices.ContainsFunc(page.Links, func(link Link) bool {
				return link.Target != nil && link.Target.Final() == target.Final()
			})
			switch {
			case target.Fails() && linked: // That is a broken link.
			case target.Fails():
				report(page.Record, rel, "leads to a URL that fails", target)
			case target.Final() == page.Record:
				report(page.Record, rel, "is the page itself", target)
			case !linked:
				report(page.Record, rel, "has no ordinary link beside it", target)
			case target.Final() != nil:
				neighbours[page.Record] = target.Final()
			}
		}
	})
	p.Finally(func() {
		walked := map[*Record]*Record{} // from each page to the one whose walk met it
		for start := range p.Records() {
			// A page with copies, such as / and /index.html, is the neighbour of both.
			if after := next[start]; after != nil && prev[after] != nil &&
				prev[after] != start && prev[after].ContentHash != start.ContentHash {
				report(start, "next", "leads to a page whose rel=prev is another", after)
			}
			for r := start; next[r] != nil && walked[r] == nil; r = next[r] {
				walked[r] = start
				if walked[next[r]] == start {
					report(r, "next", "closes a loop", next[r])
				}
			}
		}
	})
}
