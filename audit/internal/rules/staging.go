package rules

import (
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

func stagingRules() []Rule {
	return []Rule{{
		ID: "link.staging", Severity: Warning, Title: "Links to a staging copy of the site", Local: true,
		When: "A page links to, loads from or names a host such as staging.example.com, or a provider's preview host with the site's name. " +
			"One such as dev.example.com is passed over if the link's text says where it leads, or the crawl " +
			"was given it as a further host or found another site there.",
		Why:   "Visitors land on a copy that is unfinished, locked or gone, and engines may index it.",
		Fix:   "Replace that host with the live one, in the content and in the site's settings.",
		Check: checkStaging, AlsoJudges: anyPage,
	}}
}

// announcesStaging matches the text of a link that is meant to lead to a site for developers or testers.
var announcesStaging = regexp.MustCompile(`(?i)\b(?:dev|devs|develop\w+|test|tests|testing|preview|beta|sandbox|api|sdk|q&?a)\b`)

func checkStaging(p *Pass) {
	hosts := stagingHosts{p: p, judged: map[string]urls.Staging{}}
	p.EachPage(func(page *Page) {
		if hosts.judge(page.URL) != urls.NotStaging {
			return // A copy rightly names itself.
		}
		report := func(url, use, evidence string, enough urls.Staging) {
			if hosts.judge(url) >= enough {
				host := urls.Host(url)
				p.Report(Fault{Message: "Refers to " + host + ", a staging copy of the site", Evidence: evidence, Use: use, Subject: url, Cause: host})
			}
		}
		own := urls.Origin(page.URL) + "/"
		for i := range page.Links {
			if link := &page.Links[i]; !strings.HasPrefix(link.URL, own) && hosts.judge(link.URL) != urls.NotStaging {
				isMeant := announcesStaging.MatchString(link.Anchor) && !strings.Contains(link.Anchor, urls.Host(link.URL))
				report(link.URL, describeLink(link), describeLink(link)+" leads to "+link.URL, needed(isMeant))
			}
		}
		eachAddress(page, func(kind, url string) {
			if hosts.judge(url) != urls.NotStaging {
				report(url, "the "+kind, "the "+kind+" "+url, needed(kind == "alternate")) // The translation for Qatar is at qa.
			}
		})
	})
}

// needed returns how surely a host must be a copy, for a reference that may be meant.
func needed(mayBeMeant bool) urls.Staging {
	if mayBeMeant {
		return urls.SurelyStaging
	}
	return urls.MaybeStaging
}

// eachAddress shows visit the URLs that a page has outside its links.
func eachAddress(page *Page, visit func(kind, url string)) {
	eachResource(page, visit)
	for _, relation := range page.Details.Relations {
		visit(relation.Rel, relation.URL)
	}
	for _, form := range page.Details.Forms {
		visit("form's action", form.Action)
	}
	for _, name := range [...]string{"og:url", "og:image", "twitter:image"} {
		visit(name, metaTag(page, name))
	}
}

// stagingHosts remembers how surely each origin is a copy of the site.
type stagingHosts struct {
	p      *Pass
	judged map[string]urls.Staging
}

func (h stagingHosts) judge(url string) urls.Staging {
	if !urls.IsWeb(url) {
		return urls.NotStaging
	}
	origin := urls.Origin(url)
	staging, known := h.judged[origin]
	if !known {
		for _, home := range engine.Shared(h.p, findHomes) {
			staging = max(staging, urls.StagingOf(home, url))
		}
		if staging == urls.MaybeStaging && h.isOwnSite(url) {
			staging = urls.NotStaging
		}
		h.judged[origin] = staging
	}
	return staging
}

// isOwnSite reports whether the crawl was given a URL's host, or found a site of its own there.
func (h stagingHosts) isOwnSite(url string) bool {
	return homeFor(h.p, url) != "" || engine.Shared(h.p, ownPagesByHost)[urls.Host(url)] >= fewestOwnPages
}

// fewestOwnPages is by how many a host's own pages must outnumber its copies for it to be a site in its own right.
const fewestOwnPages = 3

// ownPagesByHost counts each host's indexable pages, less those that have the title of one on the homepage's host or a further one.
func ownPagesByHost(p *Pass) map[string]int {
	titles, own := map[string]bool{}, map[string]int{}
	for r := range p.Records() {
		if r.OK() && homeFor(p, r.URL) != "" {
			titles[r.Title] = true
		}
	}
	for r := range p.Records() {
		if r.OK() && titles[r.Title] {
			own[urls.Host(r.URL)]--
		} else if r.Judged() {
			own[urls.Host(r.URL)]++
		}
	}
	return own
}
