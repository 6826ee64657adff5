package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func changeRules() []Rule {
	return []Rule{{
		ID: "change.indexability", Severity: Error, Title: "Pages that are no longer indexable", Local: true, Minimal: true,
		When: "A page was indexable in the crawl before, and now fails, is not HTML, " +
			"is noindex, is disallowed or has another canonical. A redirect is taken to be meant.",
		Why:   "It is about to drop out of search.",
		Fix:   "Undo the change, unless it was meant.",
		Check: checkIndexability, Change: true, StillPresent: func(p *Pass, r *Record) bool {
			kind, _ := lostIndexability(p, r)
			return kind != ""
		},
	}, {
		ID: "change.content-lost", Severity: Warning, Title: "Pages that have lost their content", Local: true,
		When: "A page still answers 200, but with a stand-in for what it had: " +
			"it has lost its name, length or links, or has become the same as other pages.",
		Why: "Visitors and engines get a notice, a sign-in form or an error, and it can be indexed in the page's place.",
		Fix: "Bring the content back. While a page is down for a time, answer 503.",
		Check: func(p *Pass) {
			require(p, p.Assessment.Reference != 0, reasonNoBaseline)
			eachRecord(p, func(r *Record) {
				// An abnormal page has a rule that says more.
				if p.LostContent(r.URL) && (!r.Abnormal || !r.Indexable) {
					fault := Fault{URL: r.URL, Message: "Answers 200 with a stand-in for its usual content"}
					if title := cmp.Or(r.Title, r.H1); title != "" {
						fault.Evidence = "it is now headed " + phrase.Quote(title)
					}
					p.Report(fault)
				}
			})
		}, NoContent: true, Change: true,
	}, {
		ID: "change.robots", Severity: Warning, Title: "robots.txt changed", Minimal: true, NeedsLive: LiveRobots,
		When: "A robots.txt differs from that of the crawl before, other than in comments and blank lines.",
		Why:  "One line there can hide a whole site.",
		Fix:  "Check that the change was meant.",
		Check: given(needsBaseline, func(p *Pass) {
			needsRobots(p)
			seen := map[string]bool{}
			for _, before := range p.Baseline.Robots {
				now := robotsFor(p, before.URL)
				if now.URL == "" || isUnreachable(now.RobotsFile) || isUnreachable(before) || now.Body == before.Body {
					continue
				}
				// A host and its www twin often serve one file.
				change := textcheck.RobotsChange(p.RobotsText(before), now.text)
				if change != "" && !seen[urls.BareHost(now.URL)+change] {
					seen[urls.BareHost(now.URL)+change] = true
					p.Report(Fault{
						URL: now.URL, Message: short(p, now.URL) + " changed since the last crawl",
						Evidence: change, Subject: change, Cause: now.URL,
					})
				}
			}
		}), Change: true, Event: true,
	}, {
		ID: "change.sitemap", Severity: Notice, Title: "The sitemap shrank", Minimal: true, NeedsLive: LiveSitemaps,
		When:  "Over {dropped_percent}% of the URLs that the sitemaps listed in the crawl before are gone from them.",
		Why:   "Pages may have been lost, or the sitemap's generator may have broken.",
		Fix:   "Check that they were meant to go.",
		Check: given(needsSitemaps, given(needsBaseline, given(needsAllSitemaps, checkSitemapChange))), Change: true, Event: true,
	}}
}

const reasonNoBaseline = "there is no earlier crawl to compare with"

func needsBaseline(p *Pass) bool { return require(p, p.Baseline != nil, reasonNoBaseline) }

const flawNotHTML flaw = "is not sent as HTML"

// lostIndexability is [flawOf] for a URL that was an indexable page.
func lostIndexability(p *Pass, r *Record) (flaw, string) {
	if r != nil && r.Outcome == storage.OutcomeNotHTML {
		return flawNotHTML, "is " + r.Detail
	}
	if kind, detail := flawOf(p, r); kind != flawRedirects {
		return kind, detail
	}
	return "", ""
}

func checkIndexability(p *Pass) {
	// A recheck has no crawl before it. It asks only whether the page is indexable again.
	if p.Recheck || !needsBaseline(p) {
		return
	}
	p.Finally(func() {
		for before := range p.BaselinePages() {
			r := p.Record(before.URL)
			if !before.Indexable {
				continue
			}
			if r == nil && p.Assessment.Missed != "" || r.Unread() && !isDisallowed(r.Final()) {
				p.Unknown(reasonNotRead, before.URL)
			}
			unknownIfKeptOut(p, r)
			kind, detail := lostIndexability(p, r)
			if kind == "" {
				continue
			}
			fault := Fault{
				URL: r.URL, Message: "Was indexable in the last crawl, and now " + string(kind), Evidence: short(p, r.URL) + " " + detail,
			}
			fault.Cause, fault.PartOf = flawCause(p, r, kind)
			if fault.PartOf == "" && kind == flawFails && r.Linkers > 0 {
				fault.Cause = r.URL
				fault.PartOf = engine.CauseID("link.broken", textcheck.WithoutTokens(r.URL))
			}
			p.Report(fault)
		}
	})
}

func checkSitemapChange(p *Pass) {
	var now []uint64
	for _, entry := range listedPages(p, p.Crawl()) {
		now = append(now, xxhash.Sum64String(entry.URL))
	}
	slices.Sort(now)
	listed, dropped, first, file := 0, 0, "", ""
	for sitemap, entry := range listedPages(p, p.Baseline) {
		listed++
		if _, kept := slices.BinarySearch(now, xxhash.Sum64String(entry.URL)); !kept {
			dropped++
			if first == "" {
				first, file = entry.URL, sitemap.URL
			}
		}
	}
	if 100*dropped > p.Thresholds.DroppedPercent*listed {
		p.Report(Fault{
			URL: file,
			Message: fmt.Sprintf("%s of the %s that the sitemaps listed in the last crawl are gone",
				textutil.Number(dropped), textutil.Plural(listed, "URL")),
			Evidence: "such as " + short(p, first),
		})
	}
}
