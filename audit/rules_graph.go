package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

func graphRules() []Rule {
	return []Rule{{
		ID: "graph.orphan", Severity: Warning, Title: "Orphan pages", Minimal: true,
		When:  "An indexable page other than the homepage has no link from a page that search engines may read.",
		Why:   "Visitors cannot find it, and engines take it to matter little.",
		Fix:   "Link to it from a related page, or remove it.",
		Check: checkOrphans, stands: func(s *site, r *Record) bool { return r.judged() && r.Graph.Inbound == 0 && r.URL != s.home },
	}, {
		ID: "graph.isolated", Severity: Warning, Title: "Pages cut off from the homepage", Minimal: true,
		When:  "An indexable page has inbound links, but no path of links leads to it from the homepage.",
		Why:   "It is as hard to find as an orphan, and so are the pages that link to it.",
		Fix:   "Link to it, or to one of those pages, from the rest of the site.",
		Check: checkIsolated, stands: func(_ *site, r *Record) bool { return r.judged() && r.Graph.Depth == nil },
	}, {
		ID: "graph.one-inlink", Severity: Notice, Title: "Pages with a single inbound link",
		When:  "Just one page has a followed link to an indexable page, on a site of more than two.",
		Why:   "One edit would make it an orphan.",
		Fix:   "Link to it from other related pages.",
		Check: checkOneInlink, stands: func(_ *site, r *Record) bool { return r.judged() && r.Graph.Inbound == 0 },
	}, {
		ID: "graph.nofollow-only", Severity: Warning, Title: "Pages with only nofollow links",
		When:  "Every link to an indexable page has rel nofollow, ugc or sponsored.",
		Why:   "Engines may never follow a link to it, and it is passed no weight.",
		Fix:   "Remove the rel value from the links to it.",
		Check: checkNofollowOnly,
	}, {
		ID: "graph.dead-end", Severity: Warning, Title: "Dead ends", Local: true, Minimal: true,
		When:  "An indexable page links to no other URL on the site, and is not its only page.",
		Why:   "Visitors and crawlers have nowhere to go from it.",
		Fix:   "Give it the site's navigation, or links to related pages.",
		Check: checkDeadEnds,
	}, {
		ID: "graph.deep", Severity: Warning, Title: "Pages far from the homepage", Minimal: true,
		When:  "An indexable page is {deep_clicks} or more clicks from the homepage; an error from {deep_error_clicks}.",
		Why:   "Deep pages are crawled less often and found by fewer visitors.",
		Fix:   "Link to it from a page near the homepage, such as a section's index or an archive.",
		Check: checkDepth, stands: func(_ *site, r *Record) bool { return r.judged() && r.Graph.Depth == nil },
	}, {
		ID: "graph.buried", Severity: Notice, Title: "Buried pages", Minimal: true,
		When:  "An indexable page's link score is under {buried_score}.",
		Why:   "The site's own links say that it hardly matters. That is so of most pages on any large site, so the list starts with long pages that few others link to.",
		Fix:   "Pick those that do matter, and link to them from pages with a high score.",
		Check: checkBuried, stands: func(s *site, r *Record) bool { return r.judged() && r.Graph.LinkScore < s.limits.BuriedScore },
	}}
}

// hiddenLinks says why the crawl may have missed a link that a search engine would see, or is empty.
func (s *site) hiddenLinks() string { return s.report.HiddenLinks }

// needsAllLinks reports whether the crawl saw every link, and makes the rule unknown if not.
func (p *Pass) needsAllLinks() bool {
	doubt := p.hiddenLinks()
	if doubt != "" {
		p.Unknown(doubt)
	}
	return doubt == ""
}

// eachInner has visit called with each judged page but the homepage, if the crawl saw all links.
func (p *Pass) eachInner(visit func(*Record)) {
	if p.needsAllLinks() {
		p.eachRecord(func(r *Record) {
			if r.judged() && r.URL != p.home {
				visit(r)
			}
		})
	}
}

// unreadCaveat owns up to links that neither the crawl nor a search engine can see.
func (s *site) unreadCaveat() string {
	return joined(s.failedLinks, assess.UnreadLinks(&s.crawl.Crawl))
}

// needsUnlinkedPages makes the rule unknown if the crawl passed over the sitemaps, which are where such pages are found.
func (p *Pass) needsUnlinkedPages() {
	if p.options.Order == sitewalk.OrderLinksOnly {
		p.Unknown(reasonNoSitemaps)
	}
}

func checkOrphans(p *Pass) {
	canonicals := map[string]bool{} // These are canonical.unlinked's.
	for _, r := range p.records {
		if r.canonicalized() && !r.noindex() && r.Graph.Inbound > 0 {
			canonicals[r.Canonical] = true
		}
	}
	p.needsUnlinkedPages()
	p.eachInner(func(r *Record) {
		if r.Graph.Inbound == 0 && !canonicals[r.URL] {
			p.Report(Fault{URL: r.URL, Message: "No crawlable page links to it", Evidence: joined(p.linkedFrom(r), p.unreadCaveat())})
		}
	})
}

func checkIsolated(p *Pass) {
	p.needsUnlinkedPages()
	p.eachInner(func(r *Record) {
		if r.Graph.Inbound > 0 && r.Graph.Depth == nil {
			p.Report(Fault{URL: r.URL, Message: "No path of links leads to it from the homepage", Evidence: joined(p.linkedFrom(r), p.unreadCaveat())})
		}
	})
}

func checkOneInlink(p *Pass) {
	if p.crawl.Complete && p.crawl.Counts.OK <= 2 { // There is no second page to link from.
		return
	}
	p.eachInner(func(r *Record) {
		if r.Graph.Depth != nil && r.followed == 1 {
			p.Report(Fault{URL: r.URL, Message: "Only one page has a followed link to it", Evidence: joined("linked from "+p.short(r.follower.URL), p.failedLinks)})
		}
	})
}

func checkNofollowOnly(p *Pass) {
	p.eachInner(func(r *Record) {
		if r.Graph.Depth != nil && r.followed == 0 {
			p.Report(Fault{URL: r.URL, Message: "Every link to " + p.short(r.URL) + " is marked nofollow", Evidence: joined(p.linkedFrom(r), p.failedLinks), Cause: r.URL})
		}
	})
}

func checkDeadEnds(p *Pass) {
	if p.crawl.Counts.OK == 1 && !p.listed() { // It may be the site's only page.
		if doubt := p.incomplete(); doubt != "" {
			p.Unknown(doubt)
		}
		return
	}
	p.EachIndexable(func(page *Page) {
		leadsOn := slices.ContainsFunc(page.Links, func(link Link) bool { return link.Internal && link.URL != page.URL })
		isFrameset := page.Text == "" && slices.ContainsFunc(page.Details.Resources, func(r storage.Resource) bool { return r.Kind == "frame" })
		if !leadsOn && !isFrameset {
			p.Report(Fault{URL: page.URL, Message: "Links to no other page of the site"})
		}
	})
}

func checkDepth(p *Pass) {
	// Going breadth-first, a crawl that stops at one of these limits has seen every shorter path.
	exact := p.options.Order != sitewalk.OrderSitemapsFirst && !slices.Contains(p.crawl.Hidden, storage.ReasonExcluded) && len(p.crawl.Incomplete) > 0 &&
		!slices.ContainsFunc(p.crawl.Incomplete, func(reason storage.Reason) bool {
			return reason != storage.ReasonMaxPages && reason != storage.ReasonMaxDepth
		})
	if (!exact || p.report.RecentFailures(p.home) != "") && !p.needsAllLinks() {
		return
	}
	p.eachRecord(func(r *Record) {
		if depth := r.Graph.Depth; r.judged() && depth != nil && *depth >= min(p.limits.DeepClicks, p.limits.DeepErrorClicks) {
			severity := errorIf(*depth >= p.limits.DeepErrorClicks)
			p.Report(Fault{
				URL: r.URL, Message: "Is " + textutil.Plural(*depth, "click") + " from the homepage", Evidence: joined(p.linkedFrom(r), p.failedLinks),
				Cause: string(severity), Severity: severity,
			})
		}
	})
}

func checkBuried(p *Pass) {
	var buried []*Record
	p.eachInner(func(r *Record) {
		// One that is an orphan, cut off or never followed has a rule that says why its score is low.
		if r.Graph.LinkScore < p.limits.BuriedScore && r.Graph.Depth != nil && r.followed > 0 {
			buried = append(buried, r)
		}
	})
	p.ordered = true
	p.Finally(func() {
		slices.SortStableFunc(buried, func(a, b *Record) int { return cmp.Compare(worthLinking(b), worthLinking(a)) })
		for _, r := range buried {
			evidence := fmt.Sprintf("link score %.2f, from %s", r.Graph.LinkScore, textutil.Plural(r.Graph.Inbound, "page"))
			if !p.minimal() {
				evidence += "; " + textutil.Plural(r.WordCount, "word")
			}
			p.Report(Fault{URL: r.URL, Message: "Has a link score under " + decimal(p.limits.BuriedScore), Evidence: evidence})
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
