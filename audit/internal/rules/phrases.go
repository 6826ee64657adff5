package rules

import (
	"fmt"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// short returns a URL as a message names it.
func short(p *Pass, url string) string { return phrase.URL(p.Home, url) }

// nameOthers names the records other than one, as "/a, /b and 3 more".
func nameOthers(p *Pass, records []*Record, except *Record) string {
	const most = 3
	var names []string
	for _, record := range records[:min(len(records), most+1)] {
		if record != except && len(names) < most {
			names = append(names, short(p, record.URL))
		}
	}
	if rest := len(records) - 1 - len(names); rest > 0 {
		names = append(names, textutil.Number(rest)+" more")
	}
	return textutil.List(names)
}

// describeFailure says how a URL fails, to follow "which" or its name.
func describeFailure(p *Pass, r *Record) string {
	switch {
	case r.Outcome == storage.OutcomeRedirect:
		return fmt.Sprintf("redirects to %s, which %s", short(p, r.FinalURL), describeFailure(p, r.Final()))
	case r.Reason == storage.ReasonClientError || r.Reason == storage.ReasonServerError:
		return "answers " + r.Detail
	case r.Reason == storage.ReasonRedirectLoop:
		return "redirects in a loop"
	}
	return "could not be read: " + r.Detail
}

// linkedFrom says which pages link to a URL.
func linkedFrom(p *Pass, r *Record) string {
	switch {
	case r.Linkers == 1:
		return "linked from " + short(p, r.BestLinker.URL)
	case r.Linkers > 1:
		return fmt.Sprintf("linked from %s and %s", short(p, r.BestLinker.URL), textutil.Plural(r.Linkers-1, "other page"))
	case r.Graph.InSitemap:
		return "listed in a sitemap"
	}
	return ""
}

// describeLink says where on its page a link can be found.
func describeLink(link *Link) string {
	if link.Kind == storage.LinkRefresh {
		return "the page's refresh"
	}
	return describeAnchor(link.Anchor, link.Region)
}

func describeAnchor(text string, region storage.Region) string {
	if text == "" {
		return "a link without text" + inRegion(region)
	}
	return "the link " + phrase.Quote(text) + inRegion(region)
}

func inRegion(region storage.Region) string {
	if region == "" {
		return ""
	}
	return " in <" + string(region) + ">"
}

// flaw is a way in which a URL is not fit to be named in a sitemap, a canonical or an hreflang.
type flaw string

const (
	flawFails         flaw = "fails"
	flawRedirects     flaw = "redirects"
	flawBlocked       flaw = "is disallowed by robots.txt"
	flawNoindex       flaw = "is marked noindex"
	flawExpired       flaw = "is past its unavailable_after date"
	flawCanonicalized flaw = "names another URL as its canonical"
)

// flawCause returns the key of the cause for a URL's own flaw, and the cause that it may be part of.
// It may be called once every page has been read.
func flawCause(p *Pass, r *Record, kind flaw) (key, partOf string) {
	partOf = widerCause(p, r, kind)
	if kind == flawCanonicalized {
		partOf = engine.Shared(p, trackUsage).canonicalCauses[r]
	}
	if kind == flawNoindex { // These are one cause, whether or not that is part of another.
		return string(kind), partOf
	}
	return string(kind) + partOf, partOf
}

// flawOf returns a URL's flaw, if it is known to have one, and the same in more detail.
func flawOf(p *Pass, r *Record) (flaw, string) {
	switch {
	case r == nil:
	case r.Fails():
		return flawFails, describeFailure(p, r)
	case isRedirect(r):
		return flawRedirects, "redirects to " + short(p, r.FinalURL)
	case isDisallowed(r) && !keptFromUsAlone(p, r):
		return flawBlocked, string(flawBlocked)
	case isNoindex(r):
		return flawNoindex, string(flawNoindex)
	case r.NotIndexable == storage.ReasonExpired:
		return flawExpired, string(flawExpired)
	case isCanonicalized(r):
		return flawCanonicalized, "names " + short(p, r.Canonical) + " as its canonical"
	}
	return "", ""
}

// widerCause returns the cause that would account for a URL's flaw, whatever names the URL, or "".
func widerCause(p *Pass, r *Record, kind flaw) string {
	if rule, key := failureCause(p, r); rule != "" {
		return engine.CauseID(rule, key)
	}
	switch {
	case redirectFailure(r) != "":
		return engine.CauseID(redirectFailure(r), r.URL)
	case kind == flawNoindex:
		return engine.CauseID("index.noindex-sitewide", "")
	case kind == flawBlocked && robotsFor(p, r.URL).blocksAll():
		return engine.CauseID("robots.blocks-all", robotsFor(p, r.URL).URL)
	}
	return ""
}
