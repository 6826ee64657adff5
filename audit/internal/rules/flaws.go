package rules

import (
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/storage"
)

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
		partOf = usageOf(p, r).canonicalCause
	}
	if kind == flawNoindex { // These are one cause, whether or not that is part of another.
		return string(kind), partOf
	}
	return string(kind) + partOf, partOf
}

// knownFlaw is [flawOf] for a rule that is unknown where the crawl was kept out.
func knownFlaw(p *Pass, r *Record) (flaw, string) {
	unknownIfKeptOut(p, r)
	return flawOf(p, r)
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
