package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These are the reasons for which a finding that is missing is not called fixed.

// distrust returns why the crawl shows neither that a finding is there nor that it is gone, or "".
func (j *judge) distrust(h hit) string {
	switch {
	case j.report.Standing == storage.StandingSuspect:
		return j.report.Missed
	case j.report.IsStandIn(h.url) && !slices.Contains(hollowRules(), h.note.Rule) && !matches("change.*", h.note.Rule):
		return cmp.Or(j.hollow(j.record(h.url)), j.report.WhyMissing(j.home, h.url))
	}
	return ""
}

// believed returns those of the crawl's findings that tell of the site.
func (j *judge) believed(hits []hit) []hit {
	return slices.DeleteFunc(hits, func(h hit) bool { return j.distrust(h) != "" })
}

func (j *judge) doubtRule(h hit) string {
	if matches("hreflang.*", h.note.Rule) && missedSitemap(j.crawl) {
		return "not every sitemap could be read, and they can declare hreflang"
	}
	for _, unknown := range j.status[h.note.Rule].Unknown {
		_, coversURL := slices.BinarySearch(unknown.URLs, h.url)
		_, coversTarget := slices.BinarySearch(unknown.URLs, h.note.Target)
		if unknown.URLs == nil || coversURL || coversTarget {
			return unknown.Reason
		}
	}
	return ""
}

// doubtURL returns why the crawl does not show how things stand at a finding's URL, or "".
func (j *judge) doubtURL(h hit, made terms, whole string) string {
	record := j.record(h.url)
	switch {
	case record != nil && (record.unread() || record.fails() && !j.removed(record) || record.Outcome == storage.OutcomeTooLarge):
		return fmt.Sprintf("%s was not read: %s", j.short(h.url), cmp.Or(record.final.Detail, assess.Shortfall(record.final.Reason)))
	case record != nil && h.note.OnPage:
		return cmp.Or(j.doubtPage(record), j.report.WhyMissing(j.home, h.url))
	case record != nil:
		return ""
	case j.isRobotsFile(h.url):
		if file := j.robots[urls.Origin(h.url)]; file.Unreadable {
			return "robots.txt could not be read: " + file.Detail
		}
		return ""
	case whole == "" && missedSitemap(j.crawl) && !slices.ContainsFunc(j.crawl.Sitemaps, func(f storage.SitemapFile) bool { return f.URL == h.url }):
		return j.short(h.url) + " was not met, and may be in a sitemap that could not be read"
	case whole == "" && h.note.OnPage && len(j.crawl.Hidden) > 0 && (j.hiddenLinks() != "" || made.Robots != j.terms.Robots):
		return j.short(h.url) + " was not reached, and may lie behind a URL that was disallowed or left out"
	}
	return cmp.Or(whole, j.report.WhyMissing(j.home, h.url), j.newFailure) // If all are empty, nothing leads to it any more.
}

// doubtPage returns why what now answers at a page's URL may not be the page, or "".
func (j *judge) doubtPage(r *Record) string {
	switch {
	case r.redirects() && (r.final == nil || slices.ContainsFunc(r.Redirects, func(hop storage.Hop) bool { return isTemporary(hop.Status) })):
		return fmt.Sprintf("%s redirects to %s, which may be a sign-in page", j.short(r.URL), j.short(r.FinalURL))
	case r.LinksOmitted > 0:
		return j.short(r.URL) + " has more links than were read"
	case r.Outcome == storage.OutcomeNotHTML:
		return j.short(r.URL) + " is no longer sent as HTML"
	}
	return j.hollow(r)
}

// doubtAnswer returns why the page that a link now leads to may be gone tomorrow, or "".
func (j *judge) doubtAnswer(target *Record) string {
	switch {
	case j.report.IsStandIn(target.FinalURL):
		return j.report.WhyMissing(j.home, target.FinalURL)
	case assess.IsTemporaryRedirect(target.Page) && j.diversions[target.FinalURL]:
		return fmt.Sprintf("%s redirects to %s, which may be a sign-in page", j.short(target.URL), j.short(target.FinalURL))
	}
	return ""
}

// hollowRules fire on what answers 200 in place of a page.
func hollowRules() []string {
	return []string{"http.empty", "http.soft-404", "ai.empty-shell", "change.content-lost"}
}

// hollow says how a URL leads to no real page though it answers, or is empty.
func (j *judge) hollow(r *Record) string {
	for _, rule := range hollowRules() {
		if r != nil && r.final != nil && has(j.found, hit{url: r.final.URL, note: &note{Rule: rule}}) {
			return fmt.Sprintf("%s has no content to judge (%s)", j.short(r.URL), rule)
		}
	}
	return ""
}

// removed reports whether a failing URL has been taken away, rather than being out of order, locked or lost
// by accident: it answers 404 or 410, and the whole site has stopped linking to it.
func (j *judge) removed(r *Record) bool {
	return r.final.isGone() && j.crawl.Complete && !j.brokenLinks[r.URL]
}

func (j *judge) doubtTarget(rule *Rule, h hit) string {
	if h.note.Target == "" || j.isRobotsFile(h.url) && j.record(h.note.Target) != nil { // Its verdict on a URL takes no request.
		return ""
	}
	// Each URL that a page names has a record, unless a list or a pattern left it out or the crawl ran out of room.
	target, page := j.record(h.note.Target), j.record(h.url)
	mayLackRecord := j.listed() || slices.Contains(j.crawl.Incomplete, storage.ReasonMaxURLs) || j.scope.Excludes(h.note.Target)
	lost := rule.pairs && target.fails() && !j.removed(target) || rule.cured == nil && page != nil && slices.Contains(page.Graph.BrokenLinks, h.note.Target)
	if lost || target.unread() || target == nil && mayLackRecord {
		return j.short(h.note.Target) + " was not read"
	}
	if rule.cured != nil {
		return j.hollow(target)
	}
	return cmp.Or(j.hollow(target), j.report.WhyMissing(j.home, h.note.Target))
}
