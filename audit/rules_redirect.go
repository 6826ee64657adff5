package audit

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A redirect that is itself at fault is reported where it is. One that is sound is reported on the
// pages that could link past it.

func redirectRules() []Rule {
	return []Rule{{
		ID: "redirect.linked", Severity: Notice, Title: "Links to redirects", Local: true, Minimal: true,
		When:  "An internal link leads to a redirect within the site, and no other rule says more about that.",
		Why:   "Each visit costs an extra request, and the link breaks on the day that the redirect is dropped.",
		Fix:   "Link straight to where it leads.",
		Check: checkLinkedRedirects, cured: (*Record).answers, anyPage: true,
	}, {
		ID: "redirect.chain", Severity: Warning, Title: "Redirect chains", Local: true, Minimal: true,
		When:  "A URL takes {chain_hops} hops to reach its page; an error from {chain_error_hops}.",
		Why:   "Every hop adds a wait, and crawlers give up after a few.",
		Fix:   "Redirect straight to the last URL, and link to that.",
		Check: checkChains, mended: func(_ *site, r *Record, _ string) bool { return r.redirects() && r.final.disallowed() },
	}, {
		ID: "redirect.loop", Severity: Error, Title: "Redirect loops", Local: true, Minimal: true,
		When:  "A URL's redirects come back to one that they have passed.",
		Why:   "Nobody can reach the page.",
		Fix:   "Remove one of the rules that undo each other.",
		Check: checkFailingRedirects,
	}, {
		ID: "redirect.broken", Severity: Error, Title: "Redirects that end in an error", Local: true, Minimal: true,
		When:  "A URL's redirects end at one that fails, or have no usable Location.",
		Why:   "Visitors get an error, and the links to the old URL count for nothing.",
		Fix:   "Redirect to a page that exists.",
		Check: checkFailingRedirects,
	}, {
		ID: "redirect.temporary", Severity: Notice, Title: "Temporary redirects", Local: true, Minimal: true,
		When:  "A linked URL answers 302, 303 or 307, and leads to another on the site.",
		Why:   "Search engines may keep the old URL in their index.",
		Fix:   "Answer 301 or 308 if the move is for good.",
		Check: checkTemporaryRedirects,
	}, {
		ID: "redirect.downgrade", Severity: Warning, Title: "Redirects from HTTPS to HTTP", Local: true, Minimal: true,
		When:  "An https URL redirects to an http one.",
		Why:   "That request can be read and changed on its way, even if a later hop returns to HTTPS.",
		Fix:   "Keep https in the Location. Behind a proxy, have the application heed X-Forwarded-Proto.",
		Check: checkDowngrades,
	}, {
		ID: "redirect.refresh", Severity: Notice, Title: "Redirects by refresh", Local: true,
		When:  "A page leads on by a meta refresh or a Refresh header.",
		Why:   "It is slower than a real redirect, and not every crawler follows it.",
		Fix:   "Answer 301 instead.",
		Check: checkRefresh,
	}, {
		ID: "redirect.slash-or-case", Severity: Notice, Title: "Links with the wrong trailing slash or case", Local: true, Minimal: true,
		When:  "An internal link leads to a redirect that changes only a trailing slash or the case of letters.",
		Why:   "Each visit costs an extra request for no gain.",
		Fix:   "Write the link as the page's own URL is written.",
		Check: checkLinkedRedirects, cured: (*Record).answers, anyPage: true,
	}}
}

// eachChain has visit called with each URL that redirects, unless it is met only in the middle of a chain.
func (p *Pass) eachChain(visit func(*Record)) {
	p.eachRecord(func(r *Record) {
		if (len(r.Redirects) > 0 || r.Reason == storage.ReasonBadRedirect) && (!r.hop || r.linkers > 0 || r.Graph.InSitemap || p.listed()) {
			visit(r)
		}
	})
}

func (p *Pass) reportChain(r *Record, message string, severity Severity) {
	var hops []string
	for _, hop := range r.Redirects {
		hops = append(hops, fmt.Sprintf("%s (%d)", p.short(hop.URL), hop.Status))
	}
	if hops != nil {
		hops = append(hops, p.short(r.FinalURL))
	}
	fault := Fault{URL: r.URL, Message: p.short(r.URL) + " " + message, Evidence: joined(strings.Join(hops, " → "), p.linkedFrom(r)), Cause: r.URL, Severity: severity}
	if p.rule.ID == "redirect.chain" { // A detour over HTTP makes a chain, and one edit ends both.
		fault.partOf = causeID("redirect.downgrade", r.URL)
	}
	p.Report(fault)
}

// redirectFailure returns the rule of a URL whose redirects fail, or "".
func redirectFailure(r *Record) string {
	switch {
	case !r.fails():
	case r.final.Reason == storage.ReasonRedirectLoop:
		return "redirect.loop"
	case r.final.Reason == storage.ReasonTooManyRedirects:
		return "redirect.chain"
	case r.redirects() || r.Reason == storage.ReasonBadRedirect:
		return "redirect.broken"
	}
	return ""
}

func checkFailingRedirects(p *Pass) {
	p.eachChain(func(r *Record) {
		switch {
		case redirectFailure(r) != p.rule.ID:
		case r.Outcome == storage.OutcomeBroken && r.Reason == storage.ReasonBadRedirect:
			p.reportChain(r, "is a redirect that cannot be followed: "+r.Detail, "")
		default:
			p.reportChain(r, p.failure(r), "")
		}
	})
}

func (s *site) isChain(r *Record) bool {
	return r.redirects() && !r.fails() && len(r.Redirects) >= min(s.limits.ChainHops, s.limits.ChainErrorHops)
}

func checkChains(p *Pass) {
	p.eachChain(func(r *Record) {
		if redirectFailure(r) == p.rule.ID {
			p.reportChain(r, fmt.Sprintf("redirects more than %s", times(p.options.MaxRedirects)), Error)
		} else if hops := len(r.Redirects); p.isChain(r) {
			message := fmt.Sprintf("redirects %s before it reaches %s", times(hops), p.short(r.FinalURL))
			p.reportChain(r, message, errorIf(hops >= p.limits.ChainErrorHops))
		}
	})
}

func errorIf(bad bool) Severity {
	if bad {
		return Error
	}
	return Warning
}

func downgrades(r *Record) bool {
	secure := false
	for _, hop := range append(slices.Clip(r.Redirects), storage.Hop{URL: r.FinalURL}) {
		if secure && !urls.IsHTTPS(hop.URL) {
			return true
		}
		secure = urls.IsHTTPS(hop.URL)
	}
	return false
}

func checkDowngrades(p *Pass) {
	p.eachChain(func(r *Record) {
		if r.redirects() && downgrades(r) {
			p.reportChain(r, "redirects from HTTPS to HTTP", "")
		}
	})
}

// isSound reports whether a URL redirects within the site, and no worse rule fires on that.
func (s *site) isSound(r *Record) bool {
	return r.redirects() && r.Reason != storage.ReasonOutOfScope && !r.fails() && !s.isChain(r) && !downgrades(r)
}

func isTemporary(status int) bool {
	return status == http.StatusFound || status == http.StatusSeeOther || status == http.StatusTemporaryRedirect
}

func checkTemporaryRedirects(p *Pass) {
	p.eachChain(func(r *Record) {
		if p.isSound(r) && isTemporary(r.Status) && (r.linkers > 0 || p.listed()) {
			p.reportChain(r, fmt.Sprintf("redirects to %s with %d, which means for now", p.short(r.FinalURL), r.Status), "")
		}
	})
}

func checkLinkedRedirects(p *Pass) {
	trimmed := func(url string) string {
		path, query, _ := strings.Cut(url, "?")
		return strings.TrimSuffix(path, "/") + "?" + query
	}
	p.eachLink(func(page *Page, link *Link) {
		p.doubtIfUnread(link)
		r := link.Target
		if !p.isSound(r) || isTemporary(r.Status) || isInsecure(page, link) {
			return
		}
		if slight := strings.EqualFold(trimmed(r.URL), trimmed(r.FinalURL)); slight == (p.rule.ID == "redirect.slash-or-case") {
			message := fmt.Sprintf("Links to %s, which redirects to %s", p.short(r.URL), p.short(r.FinalURL))
			fault := Fault{URL: page.URL, Message: message, Evidence: link.describe(), Target: r.URL, Subject: steady(r.URL), Cause: steady(r.URL)}
			if slight { // One habit of a template makes these, for any number of targets.
				fault.Cause = fmt.Sprint("length ", len(r.FinalURL)-len(r.URL))
			}
			p.Report(fault)
		}
	})
}

func checkRefresh(p *Pass) {
	p.EachPage(func(page *Page) {
		if refresh := page.Details.Refresh; refresh != nil {
			how := "a meta refresh"
			if refresh.Source == storage.SourceHeader {
				how = "a Refresh header"
			}
			p.Report(Fault{URL: page.URL, Message: fmt.Sprintf("Leads to %s by %s", p.short(refresh.URL), how), Evidence: "after " + textutil.Plural(refresh.Seconds, "second")})
		}
	})
}
