package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func securityRules() []Rule {
	return []Rule{{
		ID: "security.http", Severity: Error, Title: "Pages served over HTTP", Local: true, Utility: true, Minimal: true,
		When: "A page on a public host is served over HTTP.",
		Why:  "Browsers mark it as not secure, and anyone on the way can read and change it.",
		Fix:  "Serve the site over HTTPS, and redirect HTTP to it.",
		Check: perPage(func(p *Pass, page *Page) {
			if host := urls.Host(page.URL); isExposed(page.URL) {
				p.Report(Fault{Message: host + " serves pages over HTTP", Cause: host})
			}
		}), AlsoJudges: anyPage,
	}, {
		ID: "security.mixed", Severity: Warning, Title: "Mixed content", Local: true, Utility: true, NeedsLive: LiveScheme,
		When: "An HTTPS page loads a script, stylesheet, image, frame or media over HTTP, " +
			"and has no Content-Security-Policy header that upgrades such requests.",
		Why:   "Browsers block it or try HTTPS instead, so the page may be broken.",
		Fix:   "Load it over HTTPS.",
		Check: perPage(checkMixedContent), AlsoJudges: anyPage,
	}, {
		ID: "security.http-link", Severity: Warning, Title: "Links from HTTPS to HTTP", Local: true, NeedsLive: LiveScheme,
		When:  "An HTTPS page links to an http URL of its own site. Such links to other sites are one notice.",
		Why:   "The visitor leaves the secure connection, if only until a redirect brings them back.",
		Fix:   "Change the link to https.",
		Check: perOddLink(checkInsecureLinks), AlsoJudges: anyPage,
	}, {
		ID: "security.form", Severity: Error, Title: "Insecure forms", Local: true, Utility: true, NeedsLive: LiveScheme,
		When: "A form is on an HTTP page or is sent to one, on a public host.",
		Why:  "What visitors type can be read on its way, and browsers warn them of it.",
		Fix:  "Serve the page and the form's action over HTTPS.",
		Check: perPage(func(p *Pass, page *Page) {
			forms := page.Details.Forms
			if host := urls.Host(page.URL); len(forms) > 0 && isExposed(page.URL) {
				p.Report(Fault{Message: "Has a form, and is served over HTTP", Cause: host, PartOf: engine.CauseID("security.http", host)})
			} else if i := slices.IndexFunc(forms, func(form storage.Form) bool { return isExposed(form.Action) }); i >= 0 {
				action, _, _ := strings.Cut(forms[i].Action, "?")
				p.Report(Fault{Message: "Has a form that is sent to " + action, Cause: action})
			}
		}), AlsoJudges: anyPage,
	}, {
		ID: "security.tls", Severity: Warning, Title: "Faulty TLS", Local: true, Utility: true, NeedsLive: LiveServer,
		When: "A host's certificate is not trusted or lacks an intermediate, or it offers nothing newer than TLS 1.1.",
		Why:  "Crawlers refuse to connect. So do browsers, though they may fetch a missing intermediate.",
		Fix:  "Install a trusted certificate that is in date and names the host, send its whole chain, and offer TLS 1.2 and 1.3.",
		Check: perRecord(func(p *Pass, r *Record) {
			if host := urls.Host(r.URL); certificateCause(r) != "" {
				p.Report(Fault{URL: r.URL, Message: host + ": " + r.Detail, Cause: host})
			} else if r.TLS != nil && (r.TLS.Version == "TLS 1.0" || r.TLS.Version == "TLS 1.1") {
				p.Report(Fault{URL: r.URL, Message: host + " uses " + r.TLS.Version + ", which browsers no longer accept", Cause: host})
			}
		}),
	}}
}

// isExposed reports whether a request for a URL crosses the internet unencrypted.
func isExposed(url string) bool { return strings.HasPrefix(url, "http://") && !urls.IsLocal(url) }

func checkMixedContent(p *Pass, page *Page) {
	policy := strings.Join(page.Header.Values("Content-Security-Policy"), ";")
	if !urls.IsHTTPS(page.URL) || strings.Contains(policy, "upgrade-insecure-requests") {
		return
	}
	check := func(kind storage.ResourceKind, url string) {
		if strings.HasPrefix(url, "http://") {
			host := urls.Host(url)
			use := fmt.Sprintf("the %s %s", kind, url)
			p.Report(Fault{Message: "Loads files from " + host + " over HTTP", Evidence: use, Use: use, Subject: host, Cause: host})
		}
	}
	for _, resource := range page.Details.Resources {
		check(resource.Kind, resource.URL)
	}
	for _, image := range page.Details.Images {
		if !image.Unloaded {
			check(storage.ResourceImage, image.URL)
		}
		if !image.Unloaded && image.LazyURL != image.URL {
			check(storage.ResourceImage, image.LazyURL)
		}
	}
}

func isInsecure(page *Page, link *Link) bool {
	return urls.IsHTTPS(page.URL) && strings.HasPrefix(link.URL, "http://")
}

// otherSites is the one subject and cause of all links to other sites over HTTP.
const otherSites = "other sites"

func checkInsecureLinks(p *Pass, page *Page, link *Link) {
	switch {
	case !isInsecure(page, link) || link.Target.Fails():
	case link.Internal:
		use := describeLink(link)
		p.Report(Fault{Message: "Links to " + link.URL + " over HTTP", Evidence: use, Use: use, Subject: link.URL, Cause: link.URL})
	case isExposed(link.URL): // The other site may have no HTTPS to link to.
		use := describeLink(link)
		p.Report(Fault{
			Message: "Links to other sites over HTTP", Evidence: use + " leads to " + link.URL, Use: use + " to " + link.URL,
			Subject: otherSites, Cause: otherSites, Severity: Notice,
		})
	}
}

// certificateCause returns the cause of a URL that fails for its host's TLS, or "". A port without any has none to mend.
func certificateCause(r *Record) string {
	if r.Outcome != storage.OutcomeBroken || r.Reason != storage.ReasonTLS && r.Reason != storage.ReasonTLSChain {
		return ""
	}
	if diagnosis.CauseOf(r.Page) == diagnosis.PlainHTTP {
		return ""
	}
	return engine.CauseID("security.tls", urls.Host(r.URL))
}
