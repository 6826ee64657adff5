package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/sitemaps"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func canonicalRules() []Rule {
	byCanonical := func(r *Record) bool { return r.NotIndexable == storage.ReasonCanonicalized }
	namesAnother := func(_ *Pass, r *Record, target string) bool {
		return r.OK() && r.Canonical != "" && r.Canonical != target
	}
	return []Rule{{
		ID: "canonical.missing", Severity: Notice, Title: "Duplicated pages without a canonical",
		When: "An indexable page has an indexable copy, and declares no canonical.",
		Why:  "Engines choose among the copies for you.",
		Fix:  "Have every copy name the same URL as its canonical.",
		Check: withDuplicates(func(p *Pass, d *duplicates) {
			for _, set := range d.copies {
				cause := set.cause()
				for _, r := range set.pages {
					if !usageOf(p, r).declaresCanonical { // One that is invalid or misplaced has a rule of its own.
						p.Report(Fault{
							URL: r.URL, Message: "Has a duplicate, and declares no canonical",
							Evidence: "the same as " + nameOthers(p, set.pages, r), Cause: cause, PartOf: cause,
						})
					}
				}
			}
		}), AlsoJudges: byCanonical,
	}, {
		ID: "canonical.elsewhere", Severity: Notice, Title: "Pages whose canonical is another URL", Local: true, Minimal: true,
		When:  "A page's canonical names another URL, and no other rule says more about that.",
		Why:   "The page gives up its place in search to that URL, which may or may not be meant.",
		Fix:   "Have pages that should be found name themselves.",
		Check: checkCanonical, AlsoJudges: byCanonical, StillPresent: func(_ *Pass, r *Record) bool { return isCanonicalized(r) },
	}, {
		ID: "canonical.off-site", Severity: Error, Title: "Canonicals that hand the site to another host", Local: true, Minimal: true,
		When:  "The homepage's canonical is on another host, or those of over half of the pages are.",
		Why:   "The site drops out of search in favour of that host. It is often a staging or an old address left in a setting.",
		Fix:   "Correct the site's address in its settings. To audit a preview, switch this rule off.",
		Check: checkCanonical, AlsoJudges: byCanonical, StillPresent: canonicalIsOffSite,
	}, {
		ID: "canonical.conflict", Severity: Error, Title: "Canonicals that disagree", Local: true,
		When:  "A page's tags, or a tag and the Link header, name different canonicals.",
		Why:   "Engines then ignore them all.",
		Fix:   "Keep one. A theme and a plugin often each add their own.",
		Check: checkCanonical, AlsoJudges: byCanonical,
	}, {
		ID: "canonical.repeated", Severity: Notice, Title: "Repeated canonicals", Local: true,
		When:  "A page has more than one canonical tag, all with the same URL.",
		Why:   "They will conflict on the day that one is changed.",
		Fix:   "Keep one.",
		Check: perPage(checkCanonicalRepeated), AlsoJudges: byCanonical,
	}, {
		ID: "canonical.invalid", Severity: Error, Title: "Invalid canonicals", Local: true,
		When:  "A canonical is empty, is no web address, has a fragment, or carries hreflang, lang, media or type.",
		Why:   "Engines ignore it, or guess what was meant.",
		Fix:   "Give it one whole https URL, and no attribute but rel and href.",
		Check: checkCanonical, AlsoJudges: byCanonical,
	}, {
		ID: "canonical.relative", Severity: Notice, Title: "Relative canonicals", Local: true,
		When:  "A canonical is not an absolute URL.",
		Why:   "Each copy of the site, on another host or over HTTP, then names itself.",
		Fix:   "Write the scheme and host too.",
		Check: perPage(checkCanonicalRelative), AlsoJudges: byCanonical,
	}, {
		ID: "canonical.bad-target", Severity: Error, Title: "Canonicals that cannot be indexed", Local: true, Minimal: true,
		When:  "A page's canonical fails, is noindex or is disallowed. One on another site is judged by the outside check, if it is dead.",
		Why:   "The page gives up its place to a URL that cannot take it, so neither may be found.",
		Fix:   "Name an indexable page, or mend the target.",
		Check: checkCanonical, AlsoJudges: byCanonical, FixedAtSource: namesAnother,
	}, {
		ID: "canonical.to-redirect", Severity: Warning, Title: "Canonicals that redirect", Local: true, Minimal: true,
		When:  "A page's canonical redirects. One on another site is judged by the outside check, if it redirects for good.",
		Why:   "The canonical and the redirect contradict each other, so engines may trust neither.",
		Fix:   "Name the URL at which the redirect ends.",
		Check: checkCanonical, AlsoJudges: byCanonical, FixedAtSource: namesAnother,
	}, {
		ID: "canonical.chain", Severity: Error, Title: "Chains of canonicals", Local: true, Minimal: true,
		When:  "A page's canonical has another canonical in turn, or the two name each other.",
		Why:   "Engines may not follow the chain, and a loop leaves no page to index.",
		Fix:   "Have every copy name the one page that names itself.",
		Check: checkCanonical, AlsoJudges: byCanonical, FixedAtSource: namesAnother,
	}, {
		ID: "canonical.scheme", Severity: Warning, Title: "Canonicals that cross between HTTP and HTTPS", Local: true, Minimal: true,
		When:  "A page's canonical is on its own host, but has the other scheme.",
		Why:   "Either the insecure URL is the one to be indexed, or the site is served both ways.",
		Fix:   "Name the https URL, and redirect HTTP to it.",
		Check: checkCanonical, AlsoJudges: byCanonical,
	}, {
		ID: "canonical.to-home", Severity: Warning, Title: "Inner pages whose canonical is the homepage", Local: true, Minimal: true,
		When:  "A page names the site's root as its canonical, and is no copy of it.",
		Why:   "It asks to be dropped from search. A fixed URL in a template does this to every page.",
		Fix:   "Have each page name its own URL.",
		Check: checkCanonical, AlsoJudges: byCanonical,
	}, {
		ID: "canonical.unlinked", Severity: Warning, Title: "Canonicals that nothing links to", Minimal: true,
		When: "No page links to the URL that a page names as its canonical.",
		Why:  "The site's links favour the copy, which tells engines the opposite of the canonical.",
		Fix:  "Link to the canonical URL instead of the copy.",
		Check: given(needsAllLinks, perRecord(func(p *Pass, r *Record) {
			if isCanonicalized(r) && !isNoindex(r) && isUnlinkedCanonical(p, p.Record(r.Canonical)) {
				p.Report(Fault{
					URL: r.URL, Message: "No page links to its canonical",
					Evidence: phrase.Join("its canonical is "+short(p, r.Canonical), p.FailedLinks), Target: r.Canonical,
				})
			}
		})), AlsoJudges: byCanonical,
	}, {
		ID: "canonical.with-noindex", Severity: Warning, Title: "Canonical and noindex together", Local: true, Minimal: true,
		When:  "A page names another URL as its canonical, other than its own without the query, and is also noindex.",
		Why:   "One says that the two are the same and the other says to drop it, so the canonical may be dropped too.",
		Fix:   "Keep one of the two.",
		Check: checkCanonical, AlsoJudges: byCanonical,
	}}
}

// canonicalVerdict is the one rule that says best what is wrong with a page's canonical.
type canonicalVerdict struct {
	rule string
	Fault
}

// judgeCanonicals returns the verdict on whichever page is being shown.
func judgeCanonicals(p *Pass) *canonicalVerdict {
	verdict := new(canonicalVerdict)
	p.EachPage(func(page *Page) {
		verdict.rule, verdict.Fault = judgeCanonical(p, page)
		switch verdict.rule {
		case "canonical.invalid", "canonical.conflict", "canonical.scheme", "canonical.to-home", "canonical.off-site":
			engine.Shared(p, trackUsage).canonicalCauses[page.Record] = engine.CauseID(verdict.rule, verdict.Cause)
		}
	})
	return verdict
}

func checkCanonical(p *Pass) {
	needsAnswer := p.RuleID == "canonical.bad-target" || p.RuleID == "canonical.to-redirect"
	verdict := engine.Shared(p, judgeCanonicals)
	p.EachPage(func(page *Page) {
		switch {
		case verdict.rule == p.RuleID:
			p.Report(verdict.Fault)
		case !isCanonicalized(page.Record):
		case needsAnswer:
			unknownIfUnjudged(p, page.Canonical)
		case p.RuleID == "canonical.chain":
			unknownIfKeptOut(p, knownTarget(p, page.Canonical))
		}
	})
}

func judgeCanonical(p *Pass, page *Page) (rule string, _ Fault) {
	// Site generators give their stubs a canonical, and often noindex. The refresh is the fault, as a soft 404's status is.
	if kind := kindOf(p, page); kind == pagekind.RefreshStub || kind == pagekind.SoftNotFound {
		return "", Fault{}
	}
	noindex := isNoindex(page.Record)
	var named, written []string
	for _, relation := range relationsOf(page, "canonical") {
		if fault := invalidCanonical(relation); fault != "" && !noindex {
			return "canonical.invalid", Fault{Message: "Its canonical " + fault, Evidence: describeRelation(relation), Cause: fault}
		}
		if relation.URL != "" && !slices.Contains(named, relation.URL) {
			named = append(named, relation.URL)
			written = append(written, describeRelation(relation))
		}
	}
	switch {
	case len(named) > 1 && !noindex:
		message := fmt.Sprintf("Declares %d different canonicals", len(named))
		return "canonical.conflict", Fault{Message: message, Evidence: phrase.Join(written...)}
	case !isCanonicalized(page.Record):
		return "", Fault{}
	case noindex && strings.HasPrefix(page.URL, page.Canonical+"?"): // Both keep a view of a page, such as its reply form, out of search.
		return "", Fault{}
	}
	return judgeCanonicalTarget(p, page.Record)
}

func judgeCanonicalTarget(p *Pass, page *Record) (rule string, _ Fault) {
	url := page.Canonical
	target := p.Record(url)
	host := urls.Host(url)
	evidence := "its canonical is " + short(p, url)
	offSite := Fault{Message: "Names a URL on " + host + " as its canonical", Evidence: evidence, Cause: host}
	switch {
	case isNoindex(page):
		return "canonical.with-noindex", Fault{Message: "Names another URL as its canonical, and is also noindex", Evidence: evidence}
	case urls.BareHost(url) == urls.BareHost(page.URL) && urls.IsHTTPS(url) != urls.IsHTTPS(page.URL):
		message := fmt.Sprintf("Is served over %s, but its canonical has %s", scheme(page.URL), scheme(url))
		fault := Fault{Message: message, Evidence: evidence, Cause: scheme(url)}
		if isExposed(page.URL) {
			fault.Cause = urls.Host(page.URL)
			fault.PartOf = engine.CauseID("security.http", fault.Cause)
		}
		return "canonical.scheme", fault
	case canonicalIsOffSite(p, page) && (isHomepage(p, page.URL) || mostCanonicalsAreOffSite(p)):
		return "canonical.off-site", offSite
	}
	if kind, detail := outsideFlaw(p, url); kind != "" {
		rule = map[flaw]string{flawRedirects: "canonical.to-redirect", flawFails: "canonical.bad-target"}[kind]
		message := fmt.Sprintf("Its canonical is %s, which %s", short(p, url), detail)
		return rule, Fault{Message: message, Target: url, Cause: url, Check: storage.CheckOutside}
	}
	if kind, detail := flawOf(p, target); kind != "" {
		rule = map[flaw]string{flawRedirects: "canonical.to-redirect", flawCanonicalized: "canonical.chain"}[kind]
		if kind == flawRedirects && target.Final() == page { // A template does this to every page.
			return rule, Fault{Message: "Its canonical redirects back to the page itself", Evidence: evidence, Target: url, Cause: "back"}
		}
		message := fmt.Sprintf("Its canonical is %s, which %s", short(p, url), detail)
		return cmp.Or(rule, "canonical.bad-target"), Fault{Message: message, Target: url, Cause: url, PartOf: widerCause(p, target, kind)}
	}
	group := page.Graph.DuplicateGroup
	isCopy := target.OK() && (target.ContentHash == page.ContentHash || group != 0 && target.Graph.DuplicateGroup == group)
	namesRoot := urls.RequestURI(url) == "/" && p.OnSite(url) && page.URL != p.Home
	switch {
	case namesRoot && !isCopy && textcheck.VariantKey(page.URL) != textcheck.VariantKey(url):
		return "canonical.to-home", Fault{Message: "Names the homepage as its canonical", Evidence: evidence}
	case isUnlinkedCanonical(p, target):
		return "", Fault{}
	case url == page.Graph.FirstPage && !isCopy:
		message := "Is a later page of a list, but names the first as its canonical, so engines may miss what it lists"
		return "canonical.elsewhere", Fault{Message: message, Evidence: evidence, Cause: "first page"}
	case !p.OnSite(url):
		return "canonical.elsewhere", offSite
	}
	return "canonical.elsewhere", Fault{Message: "Names another URL as its canonical", Evidence: evidence, Cause: "on the site"}
}

// canonicalIsOffSite reports whether a page's canonical is on neither its own host, nor the homepage's, nor a further one.
func canonicalIsOffSite(p *Pass, r *Record) bool {
	return isCanonicalized(r) && urls.BareHost(r.Canonical) != urls.BareHost(r.URL) && homeFor(p, r.Canonical) == ""
}

func mostCanonicalsAreOffSite(p *Pass) bool {
	type offSiteCount int
	offSite := engine.Shared(p, func(p *Pass) offSiteCount {
		return offSiteCount(countRecords(p, func(r *Record) bool { return canonicalIsOffSite(p, r) }))
	})
	return 2*int(offSite) > countPages(p) && !isList(p)
}

func invalidCanonical(relation storage.Relation) string {
	switch href := strings.TrimSpace(relation.Href); {
	case href == "":
		return "is empty"
	case relation.URL == "" || strings.HasPrefix(href, "www.") || strings.Contains(href, ":///") ||
		strings.Contains(href, " ") && !strings.Contains(href, "/") ||
		strings.HasPrefix(urls.Path(relation.URL), "/http") && strings.Contains(urls.Path(relation.URL), "://"):
		return "is not a web address"
	case strings.Contains(strings.TrimSuffix(href, "#"), "#"):
		return "has a fragment"
	case relation.Qualified:
		return "carries hreflang, lang, media or type, so engines ignore it"
	}
	return ""
}

func describeRelation(relation storage.Relation) string {
	attributes := []string{fmt.Sprintf("rel=%q", relation.Rel)}
	if relation.Hreflang != "" {
		attributes = append(attributes, fmt.Sprintf("hreflang=%q", relation.Hreflang))
	}
	if relation.Source == sitemaps.Source {
		return fmt.Sprintf(`in a sitemap, <xhtml:link %s href="%s">`, strings.Join(attributes, " "), relation.Href)
	}
	if relation.Source == storage.SourceHeader {
		return fmt.Sprintf("Link: <%s>; %s", relation.Href, strings.Join(attributes, "; "))
	}
	return fmt.Sprintf(`<link %s href="%s">`, strings.Join(attributes, " "), relation.Href)
}

func isRelative(relation storage.Relation) bool {
	return relation.URL != "" && !urls.IsWeb(strings.ToLower(strings.TrimSpace(relation.Href)))
}

func checkCanonicalRelative(p *Pass, page *Page) {
	for _, relation := range relationsOf(page, "canonical") {
		if isRelative(relation) && invalidCanonical(relation) == "" && !isNoindex(page.Record) && kindOf(p, page) != pagekind.RefreshStub {
			p.Report(Fault{Message: "Its canonical is a relative URL", Evidence: describeRelation(relation)})
		}
	}
}

func checkCanonicalRepeated(p *Pass, page *Page) {
	tags := slices.DeleteFunc(relationsOf(page, "canonical"), func(r storage.Relation) bool { return r.Source == storage.SourceHeader })
	differs := func(r storage.Relation) bool { return r.URL != page.Canonical || invalidCanonical(r) != "" }
	if len(tags) > 1 && !slices.ContainsFunc(tags, differs) && !isNoindex(page.Record) {
		p.Report(Fault{Message: "Has the same canonical tag " + phrase.Times(len(tags)), Evidence: describeRelation(tags[0])})
	}
}

func isUnlinkedCanonical(p *Pass, target *Record) bool {
	return target.OK() && target.Indexable && target.Graph.Inbound == 0 && target.URL != p.Home && p.Assessment.HiddenLinks == ""
}
