package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

func graphRules() []Rule {
	isCutOff := func(_ *Pass, r *Record) bool { return r.Judged() && r.Graph.Depth == nil }
	isUnlinked := func(_ *Pass, r *Record) bool { return (r.Judged() || isIndexableFile(r)) && r.Graph.Inbound == 0 }
	return []Rule{{
		ID: "graph.orphan", Severity: Warning, Title: "Orphan pages", Minimal: true,
		When:  "An indexable page other than the homepage, or a file that was read, has no link from a page that search engines may read.",
		Why:   "Visitors cannot find it, and engines take it to matter little.",
		Fix:   "Link to it from a related page, or remove it.",
		Check: checkOrphans, FixedByLink: true, ReadFiles: true,
		StillPresent: func(p *Pass, r *Record) bool { return isUnlinked(p, r) && r.URL != p.Home },
	}, {
		ID: "graph.isolated", Severity: Warning, Title: "Pages cut off from the homepage", Minimal: true,
		When: "An indexable page has inbound links, but no path of links leads to it from the homepage.",
		Why:  "It is as hard to find as an orphan, and so are the pages that link to it.",
		Fix:  "Link to it, or to one of those pages, from the rest of the site.",
		Check: func(p *Pass) {
			reportCutOff(p, "No path of links leads to it from the homepage", func(r *Record) bool {
				return r.Graph.Inbound > 0 && r.Graph.Depth == nil
			})
		}, StillPresent: isCutOff,
	}, {
		ID: "graph.one-inlink", Severity: Notice, Title: "Pages with a single inbound link",
		When: "Just one page has a followed link to an indexable page that is no archive or later page, on a site of more than two.",
		Why:  "One edit would make it an orphan.",
		Fix:  "Link to it from other related pages.",
		Check: func(p *Pass) {
			if p.Crawl().Complete && countPages(p) <= 2 { // There is no second page to link from.
				return
			}
			eachInner(p, func(r *Record) {
				use := usageOf(p, r)
				if r.Graph.Depth != nil && use.followers == 1 && followersOf(p, r) == 1 && !pagekind.IsListPage(r.Page) {
					evidence := phrase.Join("linked from "+short(p, use.lastFollower.URL), p.FailedLinks)
					p.Report(Fault{URL: r.URL, Message: "Only one page has a followed link to it", Evidence: evidence})
				}
			})
		}, StillPresent: isUnlinked,
	}, {
		ID: "graph.nofollow-only", Severity: Warning, Title: "Pages with only nofollow links",
		When: "Every link to an indexable page has rel nofollow, ugc or sponsored.",
		Why:  "Engines may never follow a link to it, and it is passed no weight.",
		Fix:  "Remove the rel value from the links to it.",
		Check: func(p *Pass) {
			eachInner(p, func(r *Record) {
				if r.Graph.Depth != nil && followersOf(p, r) == 0 {
					p.Report(Fault{
						URL: r.URL, Message: "Every link to " + short(p, r.URL) + " is marked nofollow",
						Evidence: phrase.Join(linkedFrom(p, r), p.FailedLinks), Cause: r.URL,
					})
				}
			})
		},
	}, {
		ID: "graph.dead-end", Severity: Warning, Title: "Dead ends", Local: true, Minimal: true,
		When: "An indexable page links to no other URL on the site, and is not its only page.",
		Why:  "Visitors and crawlers have nowhere to go from it.",
		Fix:  "Give it the site's navigation, or links to related pages.",
		Check: func(p *Pass) {
			if countPages(p) == 1 && !isList(p) { // It may be the site's only page.
				require(p, p.Assessment.Missed == "", p.Assessment.Missed)
				return
			}
			p.EachIndexable(func(page *Page) {
				leadsOn := slices.ContainsFunc(page.Links, func(link Link) bool { return link.Internal && link.URL != page.URL })
				isFrameset := page.Text == "" &&
					slices.ContainsFunc(page.Details.Resources, func(r storage.Resource) bool { return r.Kind == "frame" })
				if !leadsOn && !isFrameset {
					p.Report(Fault{Message: "Links to no other page of the site"})
				}
			})
		},
	}, {
		ID: "graph.deep", Severity: Warning, Title: "Pages far from the homepage", Minimal: true,
		When: "An indexable page that is no archive or later page is {deep_clicks} or more clicks from the homepage; " +
			"an error from {deep_error_clicks}.",
		Why:   "Deep pages are crawled less often and found by fewer visitors.",
		Fix:   "Link to it from a page near the homepage, such as a section's index or an archive.",
		Check: checkDepth, StillPresent: isCutOff,
	}, {
		ID: "graph.buried", Severity: Notice, Title: "Buried pages", Minimal: true,
		When: "An indexable page that is no archive or later page has a link score under {buried_score}.",
		Why: "The site's own links say that it hardly matters. That is so of most pages on any large site, " +
			"so the list starts with long pages that few others link to.",
		Fix:   "Pick those that do matter, and link to them from pages with a high score.",
		Check: checkBuried, KeepOrder: true, StillPresent: func(p *Pass, r *Record) bool {
			return r.Judged() && r.Graph.LinkScore < p.Thresholds.BuriedScore
		},
	}}
}

// needsAllLinks reports whether the crawl saw every link, and makes the rule unknown if not.
func needsAllLinks(p *Pass) bool {
	return require(p, p.Assessment.HiddenLinks == "", p.Assessment.HiddenLinks)
}

// eachInner has visit called with each judged page but the homepage, if the crawl saw all links.
func eachInner(p *Pass, visit func(*Record)) {
	if needsAllLinks(p) {
		eachRecord(p, func(r *Record) {
			if r.Judged() && r.URL != p.Home {
				visit(r)
			}
		})
	}
}

// reportCutOff reports the inner pages that isCutOff picks. Such pages are found by the sitemaps.
func reportCutOff(p *Pass, message string, isCutOff func(*Record) bool) {
	require(p, p.Options.Order != sitewalk.OrderLinksOnly, assess.NoSitemaps)
	eachInner(p, func(r *Record) {
		if isCutOff(r) {
			p.Report(Fault{URL: r.URL, Message: message, Evidence: cutOffEvidence(p, r)})
		}
	})
}

func checkOrphans(p *Pass) {
	canonicals := map[string]bool{} // These are canonical.unlinked's.
	for r := range p.Records() {
		if isCanonicalized(r) && !isNoindex(r) && r.Graph.Inbound > 0 {
			canonicals[r.Canonical] = true
		}
	}
	const message = "No crawlable page links to it"
	isOrphan := func(r *Record) bool { return r.Graph.Inbound == 0 && !canonicals[r.URL] }
	reportCutOff(p, message, isOrphan)
	eachRecord(p, func(r *Record) {
		if isIndexableFile(r) && r.URL != p.Home && isOrphan(r) && needsAllLinks(p) {
			p.Report(Fault{URL: r.URL, Message: message, Evidence: cutOffEvidence(p, r)})
		}
	})
}

func isIndexableFile(r *Record) bool { return isReadFile(r) && r.NotIndexable == "" }

func cutOffEvidence(p *Pass, r *Record) string {
	return phrase.Join(linkedFrom(p, r), p.FailedLinks, assess.UnreadLinks(&p.Crawl().Crawl))
}

func checkDepth(p *Pass) {
	// Going breadth-first, a crawl that stops at one of these limits has seen every shorter path.
	exact := p.Options.Order != sitewalk.OrderSitemapsFirst &&
		!slices.Contains(p.Crawl().Hidden, storage.ReasonExcluded) && len(p.Crawl().Incomplete) > 0 &&
		!slices.ContainsFunc(p.Crawl().Incomplete, func(reason storage.Reason) bool {
			return reason != storage.ReasonMaxPages && reason != storage.ReasonMaxDepth
		})
	if (!exact || p.RecentFailures != "") && !needsAllLinks(p) {
		return
	}
	eachRecord(p, func(r *Record) {
		if !r.Judged() || pagekind.IsListPage(r.Page) {
			return
		}
		if depth := r.Graph.Depth; depth != nil && *depth >= min(p.Thresholds.DeepClicks, p.Thresholds.DeepErrorClicks) {
			severity := errorIf(*depth >= p.Thresholds.DeepErrorClicks)
			p.Report(Fault{
				URL:      r.URL,
				Message:  "Is " + textutil.Plural(*depth, "click") + " from the homepage",
				Evidence: phrase.Join(linkedFrom(p, r), p.FailedLinks),
				Cause:    string(severity), Severity: severity,
			})
		}
	})
}

func checkBuried(p *Pass) {
	var buried []*Record
	eachInner(p, func(r *Record) {
		// One that is an orphan, cut off or never followed has a rule that says why its score is low.
		if r.Graph.LinkScore < p.Thresholds.BuriedScore && r.Graph.Depth != nil && followersOf(p, r) > 0 && !pagekind.IsListPage(r.Page) {
			buried = append(buried, r)
		}
	})
	p.Finally(func() {
		slices.SortStableFunc(buried, func(a, b *Record) int { return cmp.Compare(worthLinking(b), worthLinking(a)) })
		for _, r := range buried {
			evidence := fmt.Sprintf("link score %.2f, from %s", r.Graph.LinkScore, textutil.Plural(r.Graph.Inbound, "page"))
			if !isMinimal(p) {
				evidence += "; " + textutil.Plural(r.WordCount, "word")
			}
			p.Report(Fault{URL: r.URL, Message: "Has a link score under " + phrase.Decimal(p.Thresholds.BuriedScore), Evidence: evidence})
		}
	})
}

// worthLinking guesses what a page would gain from a link: most if it has much to say, says it nowhere
// else, is in a sitemap and has few links so far.
func worthLinking(r *Record) float64 {
	const enoughWords = 1500
	worth := float64(1+min(r.WordCount, enoughWords)) / float64(1+r.Graph.Inbound)
	if r.Graph.InSitemap {
		worth *= 2
	}
	if r.Graph.DuplicateGroup != 0 {
		worth /= 10
	}
	return worth
}
