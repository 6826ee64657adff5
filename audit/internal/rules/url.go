package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func urlRules() []Rule {
	return []Rule{{
		ID: "url.form", Severity: Notice, Title: "URLs with a space or a double slash", Local: true, Minimal: true,
		When:  "An indexable page's path has a space or a double slash.",
		Why:   "Such URLs break when pasted, and are often a second address for another page.",
		Fix:   "Use hyphens and single slashes, and redirect the old URL.",
		Check: perIndexable(checkURLForm),
	}, {
		ID: "url.parameters", Severity: Notice, Title: "Internal links with tracking or session parameters", Local: true,
		When:  "An internal link carries a parameter such as utm_source, or a session id.",
		Why:   "Engines see another URL for the same page, and analytics lose where the visitor came from.",
		Fix:   "Link to the bare URL. Keep sessions in cookies.",
		Check: perLink(checkParameters),
	}, {
		ID: "url.trap", Severity: Warning, Title: "Crawler traps", Minimal: true,
		When: "Links lead to URLs without end, by repeating path segments or combining parameters, " +
			"or to indexable results of the site's search.",
		Why:   "Crawlers spend their visit there instead of on real pages.",
		Fix:   "Correct the relative link that repeats, and disallow search and filter URLs in robots.txt.",
		Check: perRecord(checkTraps),
	}}
}

func checkURLForm(p *Pass, page *Page) {
	if path := urls.Path(page.URL); strings.Contains(path, "%20") {
		p.Report(Fault{Message: "Its path has a space", Cause: "space"})
	} else if strings.Contains(path, "//") {
		p.Report(Fault{Message: "Its path has a double slash", Cause: "slash"})
	}
}

func checkParameters(p *Pass, _ *Page, link *Link) {
	if link.Href == "" || !link.Internal {
		return
	}
	// What normalising took out is what the href has and the URL has not.
	var names []string
	href, _, _ := strings.Cut(link.Href, "#")
	for _, pair := range strings.FieldsFunc(href, func(r rune) bool { return r == '?' || r == '&' || r == ';' }) {
		if name, _, isPair := strings.Cut(pair, "="); isPair && !strings.Contains(link.URL, name+"=") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	carried := cmp.Or(textutil.List(names), "a session id")
	p.Report(Fault{
		Message: "An internal link carries " + carried, Evidence: describeLink(link) + " leads to " + link.Href,
		Subject: link.URL + " " + carried, Cause: carried,
	})
}

func checkTraps(p *Pass, r *Record) {
	var message string
	switch path := short(p, urls.Origin(r.URL)+urls.Path(r.URL)); {
	case r.Outcome == storage.OutcomeSkipped && r.Reason == storage.ReasonTrap:
		message = "Links lead to URLs without end: " + r.Detail
	case r.Outcome == storage.OutcomeSkipped && r.Reason == storage.ReasonMaxQueryVariants:
		message = "Links lead to ever more combinations of parameters on " + path
	case r.Judged() && r.Linkers() > 0 && textcheck.IsSearch(r.URL):
		message = "Links lead to indexable search results on " + path
	default:
		return
	}
	p.Report(Fault{URL: r.URL, Message: message, Evidence: linkedFrom(p, r), Cause: message})
}
