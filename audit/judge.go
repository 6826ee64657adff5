package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// terms are those on which a finding was made. On others, its absence may show nothing.
type terms struct {
	// Reach is equal for crawls that, if complete, meet the same URLs.
	Reach string `json:"reach"`
	// Robots is the homepage's robots.txt. While that stays, it hides no page that it did not hide before.
	Robots     storage.Hash `json:"robots,omitempty"`
	Thresholds Thresholds   `json:"thresholds"`
}

func termsOf(crawl *storage.Crawl, thresholds Thresholds) (terms, error) {
	options, err := storeio.Options[sitewalk.Options](crawl)
	return newTerms(crawl, options, thresholds), err
}

func newTerms(crawl *storage.Crawl, o sitewalk.Options, thresholds Thresholds) terms {
	home := cmp.Or(crawl.Home, crawl.StartURL)
	t := terms{Thresholds: thresholds}
	t.Reach = fmt.Sprintf("%s %s %s %q %q %t %t", home, o.Scope, o.UserAgent.Name, o.Include, o.Exclude, o.IgnoreRobots, o.Order == sitewalk.OrderLinksOnly)
	if i := slices.IndexFunc(crawl.Robots, func(file storage.RobotsFile) bool { return urls.Origin(file.URL) == urls.Origin(home) }); i >= 0 {
		t.Robots = crawl.Robots[i].Body
	}
	return t
}

// judge says what a crawl and its audit show of a finding from an earlier one. That a finding is
// missing is not enough: the crawl must have looked.
type judge struct {
	*site
	result *Result
	terms  terms
	rules  map[string]*Rule
	status map[string]RuleResult
	// found holds the identities of the audit's findings, sorted.
	found []uint64
	// brokenLinks are the failing URLs that pages link to.
	brokenLinks map[string]bool
	// These are the assessment's doubts, which take too long to word for each finding.
	lapse, lostSitemap, newFailure string
	diversions                     map[string]bool
}

func (a *Auditor) newJudge(s *site, result *Result) *judge {
	j := &judge{
		site: s, result: result, terms: newTerms(&s.crawl.Crawl, s.options, s.limits), found: identities(Notice, slices.Concat(result.Causes, result.Waived)),
		rules: map[string]*Rule{}, status: map[string]RuleResult{}, brokenLinks: map[string]bool{},
	}
	j.diversions = s.report.Diversions()
	j.lapse = s.report.RecentFailures(s.home)
	j.lostSitemap = s.report.LostSitemap(s.home)
	j.newFailure = s.report.NewFailure(s.home)
	for _, record := range s.records {
		for _, url := range record.Graph.BrokenLinks {
			j.brokenLinks[url] = true
		}
	}
	for i := range a.rules {
		j.rules[a.rules[i].ID] = &a.rules[i]
	}
	for _, rule := range result.Rules {
		j.status[rule.ID] = rule
	}
	return j
}

func identities(atLeast Severity, causes []Cause) (sorted []uint64) {
	for _, cause := range causes {
		for _, h := range cause.hits {
			if h.note.Severity.AtLeast(atLeast) {
				sorted = append(sorted, h.identity())
			}
		}
	}
	slices.Sort(sorted)
	return sorted
}

func has(identities []uint64, h hit) bool {
	_, found := slices.BinarySearch(identities, h.identity())
	return found
}

// verdictOn returns the judge of findings that were made on some terms. It answers fixed, still there, not
// judged, or unknown with the reason. Unless it is empty, blind is a further reason why the crawl is not the whole site.
func (j *judge) verdictOn(made terms, blind string) func(hit) (FixState, string) {
	changed, then := map[string]bool{}, new(made.Thresholds.withDefaults()).list()
	for i, now := range j.terms.Thresholds.list() {
		changed[now.name] = now.value() != then[i].value()
	}
	whole := cmp.Or(j.incomplete(), blind) // why the crawl does not show all that the other did
	if made.Reach != j.terms.Reach {
		whole = cmp.Or(whole, "this crawl has another start, scope or patterns than the one that found it")
	}
	return func(h hit) (FixState, string) {
		rule, record := j.rules[h.note.Rule], j.record(h.url)
		if reason := j.distrust(h); reason != "" {
			return FixUnknown, reason
		}
		switch {
		case has(j.found, h):
			return FixStillThere, ""
		case !j.ran(h.note.Rule):
			return FixUnknown, "the rule " + h.note.Rule + " was not run"
		case slices.ContainsFunc(rule.Thresholds, func(name string) bool { return changed[name] }):
			return FixUnknown, "the rule's thresholds are not those by which it was found"
		case rule.event:
			return FixUnknown, "it tells of a change between two crawls, which a third cannot undo"
		case !rule.Local && j.lapse != "":
			return FixUnknown, cmp.Or(j.doubtURL(h, made, ""), j.doubtTarget(rule, h), j.lapse)
		case !rule.Local && whole != "":
			return FixUnknown, whole
		case j.lostSitemap != "" && matches("sitemap.*", rule.ID):
			return FixUnknown, j.lostSitemap
		case rule.stands != nil && record != nil && rule.stands(j.site, record):
			return FixStillThere, ""
		case rule.mended != nil && record != nil && rule.mended(j.site, record, h.note.Target):
			return FixFixed, ""
		case leftTheRule(rule, h, record):
			return FixNotJudged, j.short(h.url) + " is no longer indexable (" + string(record.NotIndexable) + ")"
		}
		if reason := cmp.Or(j.doubtRule(h), j.doubtURL(h, made, whole), j.doubtTarget(rule, h)); reason != "" {
			return FixUnknown, reason
		}
		return j.verdictByTarget(rule, record, j.record(h.note.Target))
	}
}

// leftTheRule reports whether a finding's page has been taken out of search, which is enough to silence its rule.
// For a duplicate, a canonical is the fix.
func leftTheRule(rule *Rule, h hit, page *Record) bool {
	if !h.note.OnPage || !page.ok() || page.Indexable || page.NotIndexable == h.note.NotIndexable || rule.anyPage {
		return false
	}
	return page.NotIndexable != storage.ReasonCanonicalized || !rule.pairs && !matches("canonical.*", rule.ID)
}

func (j *judge) ran(rule string) bool {
	status := j.status[rule].Status
	return j.rules[rule] != nil && status != "" && status != RuleOff
}

// verdictByTarget tells a fault that is gone from one that has grown into another rule's: a link to a
// redirect that is now a chain, or two pages with one title that are now copies.
func (j *judge) verdictByTarget(rule *Rule, page, target *Record) (FixState, string) {
	switch {
	case !page.ok() || target == nil:
	case rule.pairs && page.Indexable && target.Indexable && page.ContentHash == target.ContentHash:
		return FixStillThere, ""
	case rule.cured != nil && (!rule.cured(target) || j.doubtAnswer(target) != ""):
		outline, err := model.Fetch(j.ctx, j.model, page.Blobs.Links, codec.ReadOutline)
		if err != nil {
			return FixUnknown, "the links of " + j.short(page.URL) + " could not be loaded: " + err.Error()
		}
		switch {
		case !slices.ContainsFunc(outline.Targets, func(t codec.Target) bool { return t.URL == target.URL }):
		case rule.cured(target):
			return FixUnknown, j.doubtAnswer(target)
		default:
			return FixStillThere, ""
		}
	}
	return FixFixed, ""
}
