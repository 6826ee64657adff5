package rules

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// hrefRules judge a link by how it is written.
func hrefRules() []Rule {
	return []Rule{{
		ID: "link.local", Severity: Error, Title: "Links to the author's own machine", Local: true,
		When: "A link on a public site leads to localhost or a file path. " +
			"One whose text spells out that address, as in a tutorial, is passed over.",
		Why:   "It works for nobody else.",
		Fix:   "Link to the public URL.",
		Check: perLink(checkLocalLinks), AlsoJudges: anyPage,
	}, {
		ID: "link.malformed", Severity: Warning, Title: "Malformed links", Local: true,
		When:  "An href cannot be parsed, or its scheme looks like a typing error.",
		Why:   "The link leads nowhere.",
		Fix:   "Correct the href.",
		Check: perLink(checkMalformedLinks), AlsoJudges: anyPage,
	}, {
		ID: "link.uncrawlable", Severity: Warning, Title: "Links that only a script can follow", Local: true,
		When: "An a element navigates by onclick or javascript: alone. " +
			"One that plainly does something else, such as print, is passed over.",
		Why:   "Crawlers follow only an href with a URL.",
		Fix:   "Put the URL in href, or use a button if it leads to no page.",
		Check: perLink(checkScriptLinks),
	}, {
		ID: "link.tel-mailto", Severity: Notice, Title: "Malformed phone and email links", Local: true,
		When:  "A tel: link has no number to dial, or a mailto: link no valid address.",
		Why:   "The call or the message does not reach you.",
		Fix:   "Write it as tel:+442079460000 or mailto:name@example.com.",
		Check: perLink(checkContactLinks), AlsoJudges: anyPage,
	}}
}

func reportHref(p *Pass, link *Link, href, message string) {
	p.Report(Fault{Message: message, Evidence: describeLink(link), Subject: href, Cause: href})
}

func scheme(url string) string {
	scheme, _, _ := strings.Cut(url, ":")
	return scheme
}

// isFilePath reports whether a URL is a file: one, or a Windows path with its drive taken for a scheme.
func isFilePath(url string) bool { return scheme(url) == "file" || len(scheme(url)) == 1 }

func isLocalLink(link *Link) bool {
	if link.Internal {
		return false
	}
	return isFilePath(link.URL) || urls.IsWeb(link.URL) && urls.IsLoopback(link.URL) || scheme(link.URL) == "localhost"
}

func checkLocalLinks(p *Pass, _ *Page, link *Link) {
	if isLocalLink(link) && !urls.IsLocal(p.Home) && (!urls.IsWeb(link.URL) || !strings.Contains(link.Anchor, urls.Origin(link.URL))) {
		reportHref(p, link, link.URL, "Links to "+short(p, link.URL)+", which is on the visitor's own machine")
	}
}

func checkMalformedLinks(p *Pass, _ *Page, link *Link) {
	doubled := strings.Contains(link.URL, "://http")
	switch name := scheme(link.URL); {
	case link.Kind == storage.LinkScript || link.Internal:
	case link.URL == "":
		reportHref(p, link, link.Href, "The href "+phrase.Quote(link.Href)+" is not a valid URL")
	case urls.IsWeb(link.URL) && (!doubled || urls.Hostname(link.URL) != "http" && urls.Hostname(link.URL) != "https"):
	case doubled && urls.IsWeb(link.URL): // Parsing has taken the second scheme for a host.
		target := urls.Hostname(link.URL) + ":" + urls.RequestURI(link.URL)
		reportHref(p, link, link.URL, "The link to "+short(p, target)+" has "+name+":// in front of it")
	case textcheck.HasTypo(link.URL):
		reportHref(p, link, link.URL, "The href "+phrase.Quote(link.URL)+" looks like a typing error")
	}
}

func checkScriptLinks(p *Pass, _ *Page, link *Link) {
	if link.Kind == storage.LinkScript && textcheck.MayNavigate(link.Href) {
		p.Report(Fault{
			Message: "Has a link that only a script can follow", Evidence: describeLink(link) + " runs " + link.Href,
			Subject: link.Href, Cause: calledName(link.Href),
		})
	}
}

// calledName returns a script up to its first argument, which is what the links of one template share.
func calledName(script string) string { return script[:strings.IndexAny(script+"(", `('"`)] }

func checkContactLinks(p *Pass, _ *Page, link *Link) {
	if link.Internal {
		return
	}
	switch name, rest, _ := strings.Cut(link.URL, ":"); {
	case name == "tel" && !textcheck.IsDialable(rest):
		reportHref(p, link, link.URL, phrase.Quote(urls.Unescape(link.URL))+" is not a number that can be dialled")
	case name == "mailto" && !textcheck.IsMailable(rest):
		reportHref(p, link, link.URL, phrase.Quote(urls.Unescape(link.URL))+" has no valid email address")
	}
}
