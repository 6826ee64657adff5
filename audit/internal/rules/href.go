package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// hrefRules judge a link by how it is written.
func hrefRules() []Rule {
	return []Rule{{
		ID: "link.local", Severity: Error, Title: "Links to the author's own machine", Local: true,
		When: "A link on a public site leads to localhost or a file path. " +
			"One whose text spells out that address, as in a tutorial, is passed over.",
		Why: "It works for nobody else.",
		Fix: "Link to the public URL.",
		Check: perOddLink(func(p *Pass, _ *Page, link *Link) {
			if !link.Internal && isOnOwnMachine(link.URL) && !urls.IsLocal(p.Home) &&
				(!urls.IsWeb(link.URL) || !strings.Contains(link.Anchor, urls.Origin(link.URL))) {
				reportHref(p, link, link.URL, "Links to "+short(p, link.URL)+", which is on the visitor's own machine")
			}
		}), AlsoJudges: anyPage,
	}, {
		ID: "link.malformed", Severity: Warning, Title: "Malformed links", Local: true,
		When: "An href cannot be parsed, or its scheme looks like a typing error. A bare https:// on a page with scripts is passed over.",
		Why:  "The link leads nowhere.",
		Fix:  "Correct the href.",
		Check: perOddLink(func(p *Pass, page *Page, link *Link) {
			doubled := strings.Contains(link.URL, "://http")
			switch name := scheme(link.URL); {
			case link.Kind == storage.LinkScript || link.Internal || awaitsScript(page, link):
			case link.URL == "":
				reportHref(p, link, link.Href, "The href "+phrase.Quote(link.Href)+" is not a valid URL")
			case urls.IsWeb(link.URL) && (!doubled || urls.Hostname(link.URL) != "http" && urls.Hostname(link.URL) != "https"):
			case doubled && urls.IsWeb(link.URL): // Parsing has taken the second scheme for a host.
				target := urls.Hostname(link.URL) + ":" + urls.RequestURI(link.URL)
				reportHref(p, link, link.URL, "The link to "+short(p, target)+" has "+name+":// in front of it")
			case textcheck.HasTypo(link.URL):
				reportHref(p, link, link.URL, "The href "+phrase.Quote(link.URL)+" looks like a typing error")
			}
		}), AlsoJudges: anyPage,
	}, {
		ID: "link.uncrawlable", Severity: Warning, Title: "Links that only a script can follow", Local: true,
		When: "An a element leads to a page by onclick or javascript: alone: its script sets the location, names a page or says that " +
			"it goes to one. Hidden links, and buttons such as those that share or add to a cart, are passed over.",
		Why: "Crawlers follow only an href with a URL.",
		Fix: "Put the URL in href.",
		Check: perOddLink(func(p *Pass, _ *Page, link *Link) {
			if link.Kind == storage.LinkScript && !link.Hidden && textcheck.LeadsToPage(link.Href, link.Anchor) {
				p.Report(Fault{
					Message: "Has a link that only a script can follow", Evidence: describeLink(link) + " runs " + link.Href,
					Use: describeLink(link), Subject: link.Href, Cause: calledName(link.Href),
				})
			}
		}),
	}, {
		ID: "link.tel-mailto", Severity: Notice, Title: "Malformed phone and email links", Local: true,
		When: "A tel: link has no number to dial, or a mailto: link no valid address. A bare one on a page with scripts is passed over.",
		Why:  "The call or the message does not reach you.",
		Fix:  "Write it as tel:+442079460000 or mailto:name@example.com.",
		Check: perOddLink(func(p *Pass, page *Page, link *Link) {
			switch name, rest, _ := strings.Cut(link.URL, ":"); {
			case awaitsScript(page, link):
			case name == "tel" && !textcheck.IsDialable(rest):
				reportHref(p, link, link.URL, phrase.Quote(urls.Unescape(link.URL))+" is not a number that can be dialled")
			case name == "mailto" && !textcheck.IsMailable(rest):
				reportHref(p, link, link.URL, phrase.Quote(urls.Unescape(link.URL))+" has no valid email address")
			}
		}), AlsoJudges: anyPage,
	}}
}

func reportHref(p *Pass, link *Link, href, message string) {
	use := describeLink(link)
	p.Report(Fault{Message: message, Evidence: use, Use: use, Subject: href, Cause: href})
}

// awaitsScript reports whether a link has only a scheme, and a script may fill it in or take its clicks.
func awaitsScript(page *Page, link *Link) bool {
	if !link.Hidden && !link.Control && page.Details.Scripts == 0 {
		return false
	}
	href := strings.TrimRight(cmp.Or(link.URL, link.Href), "/#")
	return href == "" || href == scheme(href)+":"
}

func scheme(url string) string {
	scheme, _, _ := strings.Cut(url, ":")
	return scheme
}

// isOnOwnMachine reports whether a URL names localhost or a file. A Windows path has its drive taken for a scheme.
func isOnOwnMachine(url string) bool {
	name := scheme(url)
	return name == "file" || len(name) == 1 || name == "localhost" || urls.IsWeb(url) && urls.IsLoopback(url)
}

// calledName returns a script up to its first argument, which is what the links of one template share.
func calledName(script string) string { return script[:strings.IndexAny(script+"(", `('"`)] }

func urlRules() []Rule {
	return []Rule{{
		ID: "url.form", Severity: Notice, Title: "URLs with a space or a double slash", Local: true, Minimal: true,
		When: "An indexable page's path has a space or a double slash.",
		Why:  "Such URLs break when pasted, and are often a second address for another page.",
		Fix:  "Use hyphens and single slashes, and redirect the old URL.",
		Check: perIndexable(func(p *Pass, page *Page) {
			if path := urls.Path(page.URL); strings.Contains(path, "%20") {
				p.Report(Fault{Message: "Its path has a space", Cause: "space"})
			} else if strings.Contains(path, "//") {
				p.Report(Fault{Message: "Its path has a double slash", Cause: "slash"})
			}
		}),
	}, {
		ID: "url.parameters", Severity: Notice, Title: "Internal links with tracking or session parameters", Local: true,
		When: "An internal link carries a parameter such as utm_source, or a session id. " +
			"A campaign's tags are passed over on a link to another host, or to the page itself for sharing.",
		Why:   "Engines see another URL for the same page, and analytics lose where the visitor came from.",
		Fix:   "Link to the bare URL. Keep sessions in cookies.",
		Check: perOddLink(checkParameters),
	}, {
		ID: "url.trap", Severity: Warning, Title: "Crawler traps", Minimal: true,
		When: "Links lead to URLs without end, by repeating path segments or combining parameters, " +
			"or to indexable results of the site's search.",
		Why: "Crawlers spend their visit there instead of on real pages.",
		Fix: "Correct the relative link that repeats, and disallow search and filter URLs in robots.txt.",
		Check: perRecord(func(p *Pass, r *Record) {
			var message string
			switch path := short(p, urls.Origin(r.URL)+urls.Path(r.URL)); {
			case r.Outcome == storage.OutcomeSkipped && r.Reason == storage.ReasonTrap:
				message = "Links lead to URLs without end: " + r.Detail
			case r.Outcome == storage.OutcomeSkipped && r.Reason == storage.ReasonMaxQueryVariants:
				message = "Links lead to ever more combinations of parameters on " + path
			case !r.Judged() || r.Linkers == 0:
				return
			case textcheck.IsSearch(r.URL, r.Title+"\n"+r.H1):
				message = "Links lead to indexable search results on " + path
			case r.Title == "" && textcheck.IsSearch(r.URL, urls.UnescapeQuery(r.URL)): // It would be, if its title repeated its URL.
				p.Unknown("no title tells a search from a sort", r.URL)
				return
			default:
				return
			}
			p.Report(Fault{URL: r.URL, Message: message, Evidence: linkedFrom(p, r), Cause: message})
		}),
	}}
}

func checkParameters(p *Pass, page *Page, link *Link) {
	if link.Href == "" || !link.Internal {
		return
	}
	sameHost := urls.BareHost(link.URL) == urls.BareHost(page.URL)
	// What normalising took out is what the href has and the URL has not.
	var names []string
	href, _, _ := strings.Cut(link.Href, "#")
	for _, pair := range strings.FieldsFunc(href, func(r rune) bool { return r == '?' || r == '&' || r == ';' }) {
		if name, _, isPair := strings.Cut(pair, "="); isPair && !strings.Contains(link.URL, name+"=") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	// Such tags are meant on a link to another host, and on one by which the page itself is shared.
	isCampaign := names != nil && !slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, "utm_") })
	if isCampaign && (!sameHost || urls.Path(link.URL) == urls.Path(page.URL)) {
		return
	}
	carried := cmp.Or(textutil.List(names), "a session id")
	p.Report(Fault{
		Message: "An internal link carries " + carried, Evidence: describeLink(link) + " leads to " + link.Href,
		Use: describeLink(link), Subject: link.URL + " " + carried, Cause: carried,
	})
}
