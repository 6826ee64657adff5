package audit

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// judge says what a crawl and its audit show of a finding from an earlier one. That a finding is
// missing is not enough: the crawl must have looked.
type judge struct {
	*site
	result *Result
	rules  map[string]*Rule
	status map[string]RuleResult
	// found holds the identities of the audit's findings, sorted.
	found []uint64
	// brokenLinks are the failing URLs that pages link to.
	brokenLinks map[string]bool
}

func (a *Auditor) newJudge(s *site, result *Result) *judge {
	j := &judge{site: s, result: result, rules: map[string]*Rule{}, status: map[string]RuleResult{}, found: identities(result), brokenLinks: map[string]bool{}}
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

func identities(result *Result) (sorted []uint64) {
	for _, cause := range slices.Concat(result.Causes, result.Waived) {
		for _, h := range cause.hits {
			sorted = append(sorted, h.identity())
		}
	}
	slices.Sort(sorted)
	return sorted
}

func has(identities []uint64, h hit) bool {
	_, found := slices.BinarySearch(identities, h.identity())
	return found
}

// compare marks the result's new findings, and gives it the baseline's resolved ones.
func (j *judge) compare(baseline *Result) {
	result, before := j.result, identities(baseline)
	result.Baseline = baseline.Crawl
	for i, cause := range result.Causes {
		for k, h := range cause.hits {
			cause.hits[k].isNew = !has(before, h)
		}
		result.Causes[i] = cause.with(cause.hits)
	}
	for _, cause := range baseline.Causes {
		var gone []hit
		for _, h := range cause.hits {
			if state, _ := j.verdict(h); state == FixFixed {
				gone = append(gone, hit{url: h.url, note: h.note})
			} else if state == FixUnknown && !j.isEvent(h) {
				result.Unconfirmed++
			}
		}
		if gone != nil {
			result.Resolved = append(result.Resolved, cause.with(gone))
		}
	}
	rank(result.Resolved)
}

func (j *judge) isEvent(h hit) bool {
	rule := j.rules[h.note.Rule]
	return rule != nil && rule.event
}

// verdict returns fixed, still there, or unknown with the reason.
func (j *judge) verdict(h hit) (FixState, string) {
	if has(j.found, h) {
		return FixStillThere, ""
	}
	rule, record := j.rules[h.note.Rule], j.byURL[h.url]
	if status := j.status[h.note.Rule].Status; rule == nil || status == "" || status == RuleOff {
		return FixUnknown, "the rule " + h.note.Rule + " was not run"
	}
	if rule.stands != nil && record != nil && (rule.Local || j.crawl.Complete) && rule.stands(j.site, record) {
		return FixStillThere, ""
	}
	if reason := cmp.Or(j.doubtRule(rule, h), j.doubtURL(h), j.doubtTarget(h)); reason != "" {
		return FixUnknown, reason
	}
	return FixFixed, ""
}

func (j *judge) doubtRule(rule *Rule, h hit) string {
	if rule.event {
		return "it tells of a change between two crawls, which a third cannot undo"
	}
	if !rule.Local && !j.crawl.Complete {
		return j.incomplete()
	}
	for _, unknown := range j.status[rule.ID].Unknown {
		_, coversURL := slices.BinarySearch(unknown.URLs, h.url)
		_, coversTarget := slices.BinarySearch(unknown.URLs, h.note.Target)
		if unknown.URLs == nil || coversURL || coversTarget {
			return unknown.Reason
		}
	}
	return ""
}

// doubtURL returns why the crawl does not show how things stand at a finding's URL, or "".
func (j *judge) doubtURL(h hit) string {
	record := j.byURL[h.url]
	switch {
	case record != nil && record.final != nil && (record.unread() || record.fails() && !j.removed(record) || record.Outcome == storage.OutcomeTooLarge):
		return fmt.Sprintf("%s was not read: %s", j.short(h.url), cmp.Or(record.final.Detail, Shortfall(record.final.Reason)))
	case record != nil:
		return ""
	case urls.IsWeb(h.url) && strings.HasSuffix(h.url, "/robots.txt") && j.robots[urls.Origin(h.url)] != nil:
		if file := j.robots[urls.Origin(h.url)]; file.Unreadable {
			return "robots.txt could not be read: " + file.Detail
		}
		return ""
	case !j.crawl.Complete:
		return j.incomplete()
	case h.note.OnPage && len(j.crawl.Hidden) > 0:
		return j.short(h.url) + " was not reached, and may lie behind a URL that was disallowed or left out"
	}
	return "" // Nothing leads to it any more.
}

// removed reports whether a failing URL has been taken away, rather than being out of order, locked or lost
// by accident: it answers 404 or 410, and the whole site has stopped linking to it.
func (j *judge) removed(r *Record) bool {
	return (r.final.Status == http.StatusNotFound || r.final.Status == http.StatusGone) && j.crawl.Complete && !j.brokenLinks[r.URL]
}

func (j *judge) doubtTarget(h hit) string {
	// Each URL that a page names has a record, unless a pattern left it out or the crawl ran out of room.
	target := j.byURL[h.note.Target]
	mayLackRecord := slices.Contains(j.crawl.Incomplete, storage.ReasonMaxURLs) || slices.Contains(j.crawl.Hidden, storage.ReasonExcluded)
	if h.note.Target != "" && (target.unread() || target == nil && mayLackRecord) {
		return j.short(h.note.Target) + " was not read"
	}
	return ""
}
