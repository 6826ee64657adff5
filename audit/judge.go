package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/sitemaps"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// conditions are those under which a finding was made. Under others, its absence may show nothing.
type conditions struct {
	// Reach is equal for crawls that, if complete, meet the same URLs.
	Reach string `json:"reach"`
	// Robots is the homepage's robots.txt. While that stays, it hides no page that it did not hide before.
	Robots     storage.Hash `json:"robots,omitempty"`
	Thresholds Thresholds   `json:"thresholds"`
	// SkippedUtility is true if the crawl left some utility URLs unread, and so did not meet what only those link to.
	SkippedUtility bool `json:"skipped_utility,omitempty"`
	// SteeredAt is the start of the crawl if it had a Follow, which a later crawl's may not agree with.
	SteeredAt time.Time `json:"steered_at,omitzero"`
}

func newConditions(crawl *storage.Crawl, o sitewalk.Options, thresholds Thresholds) conditions {
	home := cmp.Or(crawl.Home, crawl.StartURL)
	t := conditions{Thresholds: thresholds, SkippedUtility: skippedUtility(crawl)}
	t.Reach = fmt.Sprintf("%s %s %s %q %q %t %t", home, o.Scope, o.UserAgent.Name,
		o.Include, o.Exclude, o.IgnoreRobots, o.Order == sitewalk.OrderLinksOnly)
	if len(o.Hosts) > 0 || crawl.Steered { // Stored audits have it without these.
		t.Reach += fmt.Sprintf(" %q %t", o.Hosts, crawl.Steered)
	}
	if crawl.Steered {
		t.SteeredAt = crawl.StartedAt
	}
	onHome := func(file storage.RobotsFile) bool { return urls.Origin(file.URL) == urls.Origin(home) }
	if i := slices.IndexFunc(crawl.Robots, onHome); i >= 0 {
		t.Robots = crawl.Robots[i].Body
	}
	return t
}

// judge says what a crawl and its audit show of a finding from an earlier one. That a finding is
// missing is not enough: the crawl must have looked.
type judge struct {
	*engine.Site
	ctx        context.Context
	result     *Result
	conditions conditions
	rules      map[string]*Rule
	// noContentRules are the IDs of those that set NoContent.
	noContentRules []string
	// passes are what the rules' hooks are given.
	passes map[string]*Pass
	status map[string]RuleResult
	// found is the audit's findings.
	found identitySet
	// brokenLinks are the failing URLs that pages link to.
	brokenLinks map[string]bool
	// These come from the assessment, and take too long to work out for each finding.
	newFailure string
	diversions map[string]bool
	// narrowedAt is when the crawls' Follow last began to skip what had been a page, which is like a change of patterns.
	narrowedAt time.Time
	// doubts remembers the answers of doubtsAt.
	doubts map[*Record]resultsByKey
}

func (a *Auditor) newJudge(ctx context.Context, s *engine.Site, result *Result) *judge {
	j := &judge{
		Site: s, ctx: ctx, result: result, conditions: newConditions(&s.Crawl.Crawl, s.Options, s.Thresholds),
		found: identitiesIn(slices.Concat(result.Causes, result.Waived)),
		rules: map[string]*Rule{}, passes: map[string]*Pass{}, status: map[string]RuleResult{}, brokenLinks: map[string]bool{},
		diversions: s.Report.Diversions(), newFailure: s.Report.NewFailure(s.Home), doubts: map[*Record]resultsByKey{},
	}
	for _, record := range s.Records {
		gap := s.Report.Missing[record.URL]
		if s.Crawl.Steered && isLeftOut(record) && gap.WasPage && gap.Since.After(j.narrowedAt) {
			j.narrowedAt = gap.Since
		}
		for _, url := range record.Graph.BrokenLinks {
			j.brokenLinks[url] = true
		}
	}
	for _, rule := range a.rules {
		j.rules[rule.ID] = &rule
		j.passes[rule.ID] = s.NewPass(&rule)
		if rule.NoContent {
			j.noContentRules = append(j.noContentRules, rule.ID)
		}
	}
	for _, rule := range result.Rules {
		j.status[rule.ID] = rule
	}
	return j
}

// verdictFunc says of a finding that it is fixed, still there, not judged or unknown, and why if it is one of the last two.
type verdictFunc func(hit) (FixState, string)

// verdictOn returns the verdicts on findings that were made under some conditions. Unless it is empty, missed is a
// further reason why the crawl is not the whole site.
func (j *judge) verdictOn(made conditions, missed string) verdictFunc {
	changed := engine.Changed(engine.WithDefaults(made.Thresholds), j.Thresholds)
	partial := cmp.Or(j.Assessment.Missed, missed) // why the crawl does not show all that the other did
	if made.Reach != j.conditions.Reach || j.narrowedAt.After(made.SteeredAt) {
		partial = cmp.Or(partial, "this crawl has another start, scope or patterns than the one that found it")
	}
	return func(h hit) (FixState, string) {
		rule, record := j.rules[h.Note.Rule], j.Record(h.URL)
		if reason := j.whyUntrusted(h); reason != "" {
			return FixUnknown, reason
		}
		switch {
		case j.found.has(h):
			return FixStillThere, ""
		case j.lacksCheck(h):
			return FixUnknown, whyUnchecked(h.Note.Check)
		case !j.ran(h.Note.Rule):
			return FixUnknown, "the rule " + h.Note.Rule + " was not run"
		case whyUtility(j.Site, rule, h, made) != "":
			return FixNotJudged, whyUtility(j.Site, rule, h, made)
		case slices.ContainsFunc(rule.Thresholds, func(name string) bool { return changed[name] }):
			return FixUnknown, "the rule's thresholds are not those by which it was found"
		case rule.Event:
			return FixUnknown, "it tells of a change between two crawls, which a third cannot undo"
		case !rule.Local && j.RecentFailures != "":
			return FixUnknown, cmp.Or(j.unknownAtURL(h, made, ""), j.unknownAtTarget(rule, h), j.RecentFailures)
		case !rule.Local && partial != "":
			return FixUnknown, partial
		case rule.StillPresent != nil && record != nil && rule.StillPresent(j.passes[rule.ID], record):
			return FixStillThere, ""
		case rule.FixedAtSource != nil && record != nil && rule.FixedAtSource(j.passes[rule.ID], record, h.Note.Target):
			return FixFixed, ""
		case isNoLongerJudged(rule, h, record):
			return FixNotJudged, j.Short(h.URL) + " is no longer indexable (" + string(record.NotIndexable) + ")"
		}
		if reason := cmp.Or(j.unknownForRule(rule, h), j.unknownAtURL(h, made, partial), j.unknownAtTarget(rule, h)); reason != "" {
			return FixUnknown, reason
		}
		if isAboutReference(h) {
			return j.verdictOnReference(h)
		}
		return j.verdictByTarget(rule, record, j.Record(h.Note.Target))
	}
}

// isNoLongerJudged reports whether a finding's page has been taken out of search, which is enough to silence its rule.
// For a duplicate, a canonical is the fix.
func isNoLongerJudged(rule *Rule, h hit, page *Record) bool {
	if !h.Note.OnPage || !page.OK() || page.Indexable || page.NotIndexable == h.Note.NotIndexable {
		return false
	}
	isJudged := rule.AlsoJudges != nil && rule.AlsoJudges(page)
	return !isJudged && (page.NotIndexable != storage.ReasonCanonicalized || !rule.Pairwise)
}

func (j *judge) ran(rule string) bool {
	status := j.status[rule].Status
	return j.rules[rule] != nil && status != "" && status != RuleOff && status != RuleUnchecked
}

// verdictByTarget tells a fault that is gone from one that another rule has taken over: a link to a
// redirect that is now a chain, or two pages with one title that are now copies.
func (j *judge) verdictByTarget(rule *Rule, page, target *Record) (FixState, string) {
	switch {
	case !page.OK() || target == nil:
	case rule.Pairwise && page.Indexable && target.Indexable && page.ContentHash == target.ContentHash:
		return FixStillThere, ""
	case rule.FixedAtTarget != nil && (!rule.FixedAtTarget(target) || j.unknownAtLanding(target) != ""):
		outline, err := model.Fetch(j.ctx, j.Model, page.Blobs.Links, codec.ReadOutline)
		if err != nil {
			return FixUnknown, "the links of " + j.Short(page.URL) + " could not be loaded: " + err.Error()
		}
		switch {
		case !slices.ContainsFunc(outline.Targets, func(t codec.Target) bool { return t.URL == target.URL }):
		case rule.FixedAtTarget(target):
			return FixUnknown, j.unknownAtLanding(target)
		default:
			return FixStillThere, ""
		}
	}
	return FixFixed, ""
}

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
		// Other pages may use a reference that this one has dropped.
		if unknown.URLs == nil || coversURL || coversTarget && !isAboutReference(h) {
			return unknown.Reason
		}
	}
	return ""
}

// unknownAtURL returns why the crawl does not show how things stand at a finding's URL, or "".
func (j *judge) unknownAtURL(h hit, made conditions, partial string) string {
	record := j.Record(h.URL)
	switch {
	case record != nil && isAboutReference(h) && !h.Note.OnPage && record.FinalURL == h.Note.Target:
		return "" // The check has read where it ends.
	case record != nil && (record.Unread() || record.Fails() && !j.removed(record) || record.Outcome == storage.OutcomeTooLarge):
		return fmt.Sprintf("%s was not read: %s", j.Short(h.URL), cmp.Or(record.Final().Detail, assess.Shortfall(record.Final().Reason)))
	case record != nil && h.Note.OnPage:
		return cmp.Or(j.unknownAtPage(record), j.Report.WhyMissing(j.Home, h.URL))
	case isUnreadFile(record) && j.ran(h.Note.Rule) && j.rules[h.Note.Rule].ReadFiles:
		return j.Short(h.URL) + " is a file that was not read"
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

func isUnreadFile(r *Record) bool {
	return r != nil && r.Outcome == storage.OutcomeNotHTML && r.ReadAs == ""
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
		if r != nil && r.Final() != nil && j.found.hasIdentity(engine.Identity(rule, r.Final().URL, "")) {
			return fmt.Sprintf("%s has no content to judge (%s)", j.Short(r.URL), rule)
		}
	}
	return ""
}

// removed reports whether a failing URL has been taken away, rather than being out of order, locked or lost
// by accident: it answers 404 or 410, and the whole site has stopped linking to it.
func (j *judge) removed(r *Record) bool {
	return fetch.MeansGone(r.Final().Status) && j.Crawl.Complete && !j.brokenLinks[r.URL]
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
	if isAboutReference(h) {
		return ""
	}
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
