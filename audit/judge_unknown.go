package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/sitemaps"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These are the reasons for which a finding that is missing is not called fixed.

// whyUntrusted returns why the crawl shows neither that a finding is there nor that it is gone, or "".
func (j *judge) whyUntrusted(h hit) string {
	switch rule := j.rules[h.Note.Rule]; {
	case j.Report.Standing == storage.StandingSuspect:
		return j.Report.Missed
	case j.Report.IsStandIn(h.URL) && (rule == nil || !rule.NoContent && !rule.Change):
		return cmp.Or(j.noContent(j.Record(h.URL)), j.Report.WhyMissing(j.Home, h.URL))
	}
	return ""
}

// trusted drops the findings that come of the crawl's own troubles.
func (j *judge) trusted(hits []hit) []hit {
	return slices.DeleteFunc(hits, func(h hit) bool { return j.whyUntrusted(h) != "" })
}

// unknownForRule returns why the rule could not judge a finding, or "".
func (j *judge) unknownForRule(rule *Rule, h hit) string {
	if rule.NeedsHreflang && sitemaps.AnyMissed(j.Crawl) {
		return "not every sitemap could be read, and they can declare hreflang"
	}
	for _, unknown := range j.status[h.Note.Rule].Unknown {
		_, coversURL := slices.BinarySearch(unknown.URLs, h.URL)
		_, coversTarget := slices.BinarySearch(unknown.URLs, h.Note.Target)
		if unknown.URLs == nil || coversURL || coversTarget {
			return unknown.Reason
		}
	}
	return ""
}

// unknownAtURL returns why the crawl does not show how things stand at a finding's URL, or "".
func (j *judge) unknownAtURL(h hit, made conditions, partial string) string {
	record := j.Record(h.URL)
	switch {
	case record != nil && (record.Unread() || record.Fails() && !j.removed(record) || record.Outcome == storage.OutcomeTooLarge):
		return fmt.Sprintf("%s was not read: %s", j.Short(h.URL), cmp.Or(record.Final().Detail, assess.Shortfall(record.Final().Reason)))
	case record != nil && h.Note.OnPage:
		return cmp.Or(j.unknownAtPage(record), j.Report.WhyMissing(j.Home, h.URL))
	case record != nil:
		return ""
	case j.robotsFile(h.URL) != nil:
		if file := j.robotsFile(h.URL); file.Unreadable {
			return "robots.txt could not be read: " + file.Detail
		}
		return ""
	case partial != "":
		return partial
	case sitemaps.AnyMissed(j.Crawl) && !slices.ContainsFunc(j.Crawl.Sitemaps, func(f storage.SitemapFile) bool { return f.URL == h.URL }):
		return j.Short(h.URL) + " was not met, and may be in a sitemap that could not be read"
	case h.Note.OnPage && len(j.Crawl.Hidden) > 0 && (j.Assessment.HiddenLinks != "" || made.Robots != j.conditions.Robots):
		return j.Short(h.URL) + " was not reached, and may lie behind a URL that was disallowed or left out"
	}
	return cmp.Or(j.Report.WhyMissing(j.Home, h.URL), j.newFailure) // If both are empty, nothing leads to it any more.
}

// unknownAtPage returns why what now answers at a page's URL may not be the page, or "".
func (j *judge) unknownAtPage(r *Record) string {
	switch {
	case r.Outcome == storage.OutcomeRedirect && r.Final() == nil || assess.IsTemporaryRedirect(r.Page):
		return j.maySignIn(r)
	case r.LinksOmitted > 0:
		return j.Short(r.URL) + " has more links than were read"
	case r.Outcome == storage.OutcomeNotHTML:
		return j.Short(r.URL) + " is no longer sent as HTML"
	}
	return j.noContent(r)
}

// unknownAtLanding returns why the page that a link now leads to may be gone tomorrow, or "".
func (j *judge) unknownAtLanding(target *Record) string {
	switch {
	case j.Report.IsStandIn(target.FinalURL):
		return j.Report.WhyMissing(j.Home, target.FinalURL)
	case assess.IsTemporaryRedirect(target.Page) && j.diversions[target.FinalURL]:
		return j.maySignIn(target)
	}
	return ""
}

func (j *judge) maySignIn(r *Record) string {
	return fmt.Sprintf("%s redirects to %s, which may be a sign-in page", j.Short(r.URL), j.Short(r.FinalURL))
}

// noContent returns how a URL that answers leads to no real page, or "".
func (j *judge) noContent(r *Record) string {
	for _, rule := range j.noContentRules {
		if r != nil && r.Final() != nil && j.found.has(hit{URL: r.Final().URL, Note: &engine.Note{Rule: rule}}) {
			return fmt.Sprintf("%s has no content to judge (%s)", j.Short(r.URL), rule)
		}
	}
	return ""
}

// removed reports whether a failing URL has been taken away, rather than being out of order, locked or lost
// by accident: it answers 404 or 410, and the whole site has stopped linking to it.
func (j *judge) removed(r *Record) bool {
	return assess.MeansGone(r.Final().Status) && j.Crawl.Complete && !j.brokenLinks[r.URL]
}

// robotsFile returns the robots.txt that the crawl asked for at a URL, or nil.
func (j *judge) robotsFile(url string) *storage.RobotsFile {
	if i := slices.IndexFunc(j.Crawl.Robots, func(file storage.RobotsFile) bool { return file.URL == url }); i >= 0 {
		return &j.Crawl.Robots[i]
	}
	return nil
}

// unknownAtTarget returns why the crawl does not show how things stand at a finding's Target, or "".
func (j *judge) unknownAtTarget(rule *Rule, h hit) string {
	if h.Note.Target == "" || j.robotsFile(h.URL) != nil && j.Record(h.Note.Target) != nil { // Its verdict on a URL takes no request.
		return ""
	}
	// Each URL that a page names has a record, unless a list or a pattern left it out or the crawl ran out of room.
	target, page := j.Record(h.Note.Target), j.Record(h.URL)
	mayLackRecord := j.IsList() || slices.Contains(j.Crawl.Incomplete, storage.ReasonMaxURLs) || j.Scope.Excludes(h.Note.Target)
	lost := rule.Pairwise && target.Fails() && !j.removed(target) ||
		rule.FixedAtTarget == nil && page != nil && slices.Contains(page.Graph.BrokenLinks, h.Note.Target)
	if lost || target.Unread() || target == nil && mayLackRecord {
		return j.Short(h.Note.Target) + " was not read"
	}
	if rule.FixedAtTarget != nil {
		return j.noContent(target)
	}
	return cmp.Or(j.noContent(target), j.Report.WhyMissing(j.Home, h.Note.Target))
}
