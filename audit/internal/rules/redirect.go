package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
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
		Check: perOddLink(checkLinkedRedirects), FixedAtTarget: answers, AlsoJudges: anyPage,
	}, {
		ID: "redirect.chain", Severity: Warning, Title: "Redirect chains", Local: true, Minimal: true,
		When: "A URL takes {chain_hops} hops to reach its page; an error from {chain_error_hops}.",
		Why:  "Every hop adds a wait, and crawlers give up after a few.",
		Fix:  "Redirect straight to the last URL, and link to that.",
		Check: perChain(func(p *Pass, r *Record) {
			if redirectFailure(r) == p.RuleID {
				reportChain(p, r, fmt.Sprintf("redirects more than %s", phrase.Times(p.Options.MaxRedirects)), Error)
			} else if hops := len(r.Redirects); isChain(p, r) {
				message := fmt.Sprintf("redirects %s before it reaches %s", phrase.Times(hops), short(p, r.FinalURL))
				reportChain(p, r, message, errorIf(hops >= p.Thresholds.ChainErrorHops))
			}
		}),
		FixedAtSource: func(_ *Pass, r *Record, _ string) bool { return isRedirect(r) && isDisallowed(r.Final()) },
	}, {
		ID: "redirect.loop", Severity: Error, Title: "Redirect loops", Local: true, Minimal: true,
		When:  "A URL's redirects come back to one that they have passed.",
		Why:   "Nobody can reach the page.",
		Fix:   "Remove one of the rules that undo each other.",
		Check: perChain(checkFailingRedirects),
	}, {
		ID: "redirect.broken", Severity: Error, Title: "Redirects that end in an error", Local: true, Minimal: true,
		When: "A URL's redirects end at one that fails, or have no usable Location. Another site's URL or an asset is judged by its check.",
		Why:  "Visitors get an error, and the links to the old URL count for nothing.",
		Fix:  "Redirect to a page that exists.",
		Check: perChain(func(p *Pass, r *Record) {
			checkFailingRedirects(p, r)
			checkLeavingRedirect(p, r)
		}),
	}, {
		ID: "redirect.temporary", Severity: Notice, Title: "Temporary redirects", Local: true, Minimal: true,
		When: "A linked URL answers 302, 303 or 307, and leads to another on the site that is no utility URL, such as a login form.",
		Why:  "Search engines may keep the old URL in their index.",
		Fix:  "Answer 301 or 308 if the move is for good.",
		Check: perChain(func(p *Pass, r *Record) {
			if isSound(p, r) && fetch.IsTemporaryRedirect(r.Status) && (r.Linkers > 0 || isList(p)) && !r.Final().Utility() {
				reportChain(p, r, fmt.Sprintf("redirects to %s with %d, which means for now", short(p, r.FinalURL), r.Status), "")
			}
		}),
	}, {
		ID: "redirect.downgrade", Severity: Warning, Title: "Redirects from HTTPS to HTTP", Local: true, Minimal: true,
		When: "An https URL redirects to an http one.",
		Why:  "That request can be read and changed on its way, even if a later hop returns to HTTPS.",
		Fix:  "Keep https in the Location. Behind a proxy, have the application heed X-Forwarded-Proto.",
		Check: perChain(func(p *Pass, r *Record) {
			if isRedirect(r) && downgrades(r) {
				reportChain(p, r, "redirects from HTTPS to HTTP", "")
			}
		}),
	}, {
		ID: "redirect.refresh", Severity: Notice, Title: "Redirects by refresh", Local: true,
		When: "A page leads on by a meta refresh or a Refresh header.",
		Why:  "It is slower than a real redirect, and not every crawler follows it.",
		Fix:  "Answer 301 instead.",
		Check: perPage(func(p *Pass, page *Page) {
			if refresh := page.Details.Refresh; refresh != nil {
				how := "a meta refresh"
				if refresh.Source == storage.SourceHeader {
					how = "a Refresh header"
				}
				p.Report(Fault{
					Message:  fmt.Sprintf("Leads to %s by %s", short(p, refresh.URL), how),
					Evidence: "after " + textutil.Plural(refresh.Seconds, "second"),
				})
			}
		}),
	}, {
		ID: "redirect.slash-or-case", Severity: Notice, Title: "Links with the wrong trailing slash or case", Local: true, Minimal: true,
		When:  "An internal link leads to a redirect that changes only a trailing slash or the case of letters.",
		Why:   "Each visit costs an extra request for no gain.",
		Fix:   "Write the link as the page's own URL is written.",
		Check: perOddLink(checkLinkedRedirects), FixedAtTarget: answers, AlsoJudges: anyPage,
	}}
}

// perChain makes a Check that visits each URL that redirects, unless it is met only in the middle of a chain or on utility pages.
func perChain(check func(*Pass, *Record)) func(*Pass) {
	return perRecord(func(p *Pass, r *Record) {
		redirects := len(r.Redirects) > 0 || r.Reason == storage.ReasonBadRedirect
		isEntry := r.Linkers > 0 || r.Graph.InSitemap || isList(p) || r.URL == p.Crawl().StartURL
		if use := usageOf(p, r); redirects && (isEntry || use.referenced && !use.redirectedTo) {
			check(p, r)
		}
	})
}

func reportChain(p *Pass, r *Record, message string, severity Severity) {
	p.Report(chainFault(p, r, message, severity))
}

func chainFault(p *Pass, r *Record, message string, severity Severity) Fault {
	var hops []string
	for _, hop := range r.Redirects {
		hops = append(hops, fmt.Sprintf("%s (%d)", short(p, hop.URL), hop.Status))
	}
	if hops != nil {
		hops = append(hops, short(p, r.FinalURL))
	}
	fault := Fault{
		URL: r.URL, Message: short(p, r.URL) + " " + message,
		Evidence: phrase.Join(strings.Join(hops, " → "), linkedFrom(p, r)), Cause: r.URL, Severity: severity,
	}
	if p.RuleID == "redirect.chain" { // A detour over HTTP makes a chain, and one edit ends both.
		fault.PartOf = engine.CauseID("redirect.downgrade", r.URL)
	}
	return fault
}

// checkLeavingRedirect judges a redirect whose end the crawl left to a check.
func checkLeavingRedirect(p *Pass, r *Record) {
	if !isRedirect(r) || r.Final() != nil && !r.Unread() {
		return
	}
	check, result := storage.CheckOutside, p.CheckResult(r.FinalURL)
	if p.OnSite(r.FinalURL) || p.Crawl().Checked(check) == nil {
		check = storage.CheckAssets
	}
	if isDead(result) {
		fault := chainFault(p, r, fmt.Sprintf("redirects to %s, which %s", short(p, r.FinalURL), describeDeath(p, result)), "")
		fault.Target = r.FinalURL
		fault.Check = check
		p.Report(fault)
	} else if result != nil || check == storage.CheckOutside && !urls.IsAsset(r.FinalURL) {
		unknownIfUntold(p, r.FinalURL)
	}
}

// redirectFailure returns the rule of a URL whose redirects fail, or "".
func redirectFailure(r *Record) string {
	switch {
	case !r.Fails() || r.Locked():
	case r.Final().Reason == storage.ReasonRedirectLoop:
		return "redirect.loop"
	case r.Final().Reason == storage.ReasonTooManyRedirects:
		return "redirect.chain"
	case isRedirect(r) || r.Reason == storage.ReasonBadRedirect:
		return "redirect.broken"
	}
	return ""
}

func checkFailingRedirects(p *Pass, r *Record) {
	switch {
	case redirectFailure(r) != p.RuleID:
	case r.Outcome == storage.OutcomeBroken && r.Reason == storage.ReasonBadRedirect:
		reportChain(p, r, "is a redirect that cannot be followed: "+r.Detail, "")
	default:
		reportChain(p, r, describeFailure(p, r), "")
	}
}

func isChain(p *Pass, r *Record) bool {
	return isRedirect(r) && !r.Fails() && len(r.Redirects) >= min(p.Thresholds.ChainHops, p.Thresholds.ChainErrorHops)
}

func errorIf(bad bool) Severity {
	if bad {
		return Error
	}
	return Warning
}

func downgrades(r *Record) bool {
	isPlain := func(hop storage.Hop) bool { return !urls.IsHTTPS(hop.URL) }
	secure := slices.IndexFunc(r.Redirects, func(hop storage.Hop) bool { return urls.IsHTTPS(hop.URL) })
	return secure >= 0 && (!urls.IsHTTPS(r.FinalURL) || slices.ContainsFunc(r.Redirects[secure:], isPlain))
}

// isSound reports whether a URL redirects within the site, and no worse rule fires on that.
func isSound(p *Pass, r *Record) bool {
	return isRedirect(r) && r.Reason != storage.ReasonOutOfScope && !r.Fails() && !isChain(p, r) && !downgrades(r)
}

func checkLinkedRedirects(p *Pass, page *Page, link *Link) {
	trimmed := func(url string) string {
		path, query, _ := strings.Cut(url, "?")
		return strings.TrimSuffix(path, "/") + "?" + query
	}
	unknownIfUnread(p, link)
	r := link.Target
	if !isSound(p, r) || fetch.IsTemporaryRedirect(r.Status) || isInsecure(page, link) {
		return
	}
	if slight := strings.EqualFold(trimmed(r.URL), trimmed(r.FinalURL)); slight == (p.RuleID == "redirect.slash-or-case") {
		message := fmt.Sprintf("Links to %s, which redirects to %s", short(p, r.URL), short(p, r.FinalURL))
		use := describeLink(link)
		fault := Fault{
			Message: message, Evidence: use, Use: use, Target: r.URL,
			Subject: textcheck.WithoutTokens(r.URL), Cause: textcheck.WithoutTokens(r.URL),
		}
		if slight { // One habit of a template makes these, for any number of targets.
			fault.Cause = fmt.Sprint("length ", len(r.FinalURL)-len(r.URL))
		}
		p.Report(fault)
	}
}
