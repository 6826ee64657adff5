package rules

import (
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
)

func noindexRules() []Rule {
	stillNoindex := func(_ *Pass, r *Record) bool { return isNoindex(r) }
	return []Rule{{
		ID: "index.noindex", Severity: Notice, Title: "Pages marked noindex", Local: true, Minimal: true,
		When: "A meta tag or header says noindex or none, and no other rule says more about that. " +
			"Utility pages, thin archives and later pages of a list are meant to say so.",
		Why:   "The page stays out of search, which may or may not be meant.",
		Fix:   "Remove the directive from pages that should be found.",
		Check: checkNoindex, StillPresent: stillNoindex, ReadFiles: true,
	}, {
		ID: "index.noindex-home", Severity: Error, Title: "The homepage is marked noindex", Local: true, Minimal: true,
		When:  "The page that the crawl starts from is noindex, and most of the site is not known to be.",
		Why:   "The site cannot be found by its own name. It is often a staging setting that went live.",
		Fix:   "Remove the directive from the homepage.",
		Check: checkNoindex, StillPresent: stillNoindex, ReadFiles: true,
	}, {
		ID: "index.noindex-sitewide", Severity: Error, Title: "Most of the site is marked noindex", Minimal: true,
		When: "{noindex_percent}% or more of at least {noindex_pages} pages are noindex. " +
			"Utility pages, archives and later pages do not count.",
		Why:   "The site will drop out of search. It is often a staging setting that went live.",
		Fix:   "Remove the directive from the template, the server's headers or the site's privacy setting.",
		Check: checkNoindex,
	}}
}

func checkNoindex(p *Pass) {
	isContent := func(r *Record) bool { return r.OK() && !r.Utility() && !pagekind.IsListPage(r.Page) }
	noindex := countRecords(p, func(r *Record) bool { return isContent(r) && isNoindex(r) })
	pages := countRecords(p, isContent)
	sitewide := pages >= p.Thresholds.NoindexPages && 100*noindex >= p.Thresholds.NoindexPercent*pages && !isList(p)
	if p.RuleID == "index.noindex" && !sitewide {
		eachRecord(p, func(r *Record) {
			if isReadFile(r) && isNoindex(r) {
				p.Report(Fault{URL: r.URL, Message: "Is marked noindex", Evidence: "X-Robots-Tag: " + strings.Join(r.Robots, ", ")})
			}
		})
	}
	if sitewide != (p.RuleID == "index.noindex-sitewide") {
		return
	}
	p.EachPage(func(page *Page) {
		fault := Fault{Message: "Is marked noindex", Evidence: directiveSources(page, "noindex")}
		if sitewide {
			fault.Message = fmt.Sprintf("Is marked noindex, as %d%% of the pages are", 100*noindex/pages)
		}
		if isNoindex(page.Record) && (sitewide || noindexRule(p, page) == p.RuleID) {
			p.Report(fault)
		}
	})
}

// noindexRule returns the rule for a noindex that is not site-wide, or "" if one of another kind says more.
func noindexRule(p *Pass, page *Page) string {
	switch kind := kindOf(p, page); {
	case kind == pagekind.RefreshStub || kind == pagekind.SoftNotFound:
		return ""
	case isHomepage(p, page.URL):
		return "index.noindex-home"
	case isCanonicalized(page.Record) || conflictingDirective(page) == "index":
		return ""
	case isLaterPage(page.Record) || pagekind.IsThinArchive(page.Page): // These are better left out of search.
		return ""
	}
	return "index.noindex"
}
