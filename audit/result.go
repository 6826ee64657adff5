package audit

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/regroup"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Result is the audit of one crawl. Its JSON form has the causes but not their findings.
type Result struct {
	Site      string    `json:"site"`
	Crawl     int64     `json:"crawl"`
	AuditedAt time.Time `json:"audited_at"`
	// Options are those in force, defaults filled in.
	Options Options `json:"options"`
	// Standing is that of the crawl's [storage.Assessment].
	Standing storage.Standing `json:"standing,omitempty"`
	// Preview is set if the crawl was audited as if published elsewhere. Baseline is then a crawl of the live site.
	Preview *storage.Preview `json:"preview,omitempty"`
	// Checks are the crawl's, as they stood when it was audited.
	Checks []storage.CheckSummary `json:"checks,omitempty"`
	// Causes are what to fix, by severity and then by weight.
	Causes []Cause `json:"causes"`
	// Waived holds the findings that a waiver covers now. They are not in Causes.
	Waived []Cause `json:"waived,omitempty"`
	// Baseline is the ID of the crawl whose audit this one is compared with, or 0.
	Baseline int64 `json:"baseline,omitempty"`
	// Resolved holds the baseline's findings that are shown to be gone. Unconfirmed counts those that
	// are missing, but that this crawl cannot vouch for, as when it did not read their page.
	Resolved    []Cause `json:"resolved,omitempty"`
	Unconfirmed int     `json:"unconfirmed,omitempty"`
	// NotJudged holds the baseline's findings whose pages have stopped being indexable or are now known as utility URLs, so that
	// their rules no longer look at them. They are not resolved.
	NotJudged []Cause `json:"not_judged,omitempty"`
	// WaivedResolved holds the baseline's findings that are shown to be gone, and that a waiver covers now. As they do not
	// count in the baseline, they are not in Resolved. Nor are waived findings in NotJudged or Unconfirmed.
	WaivedResolved []Cause `json:"waived_resolved,omitempty"`
	// Rules has every rule, in the order of [Rules], and then the caller's.
	Rules []RuleResult `json:"rules"`

	// unseen are the earlier findings that a later crawl may yet see, and should not then call new.
	unseen []Cause
	// misread are the earlier findings that came only of how an earlier release read the pages. No fix of theirs is the site's doing.
	misread []Cause
	// unconfirmed are the findings that Unconfirmed counts, waived ones too. Earlier releases kept only the count.
	unconfirmed []Cause
	// whole is the result that a filter made this one from, if any, and within describes that filter.
	whole  *Result
	within string
	// outdated is true if it was stored by an earlier [edition] of the rules.
	outdated bool
	// stale is true if it was stored before the crawl's last check.
	stale bool
	// tracked has the parts of the joined causes that have a fix or a waiver, by their IDs.
	tracked map[string][]string
}

// RuleResult is what became of one rule. It repeats the rule's words, so that a stored result can
// be shown by a program that does not have the rule.
type RuleResult struct {
	ID     string     `json:"id"`
	Title  string     `json:"title"`
	Why    string     `json:"why"`
	Fix    string     `json:"fix"`
	Status RuleStatus `json:"status"`
	// Check is the one that it needs, if any.
	Check storage.Check `json:"check,omitempty"`
	// Findings counts waived ones too.
	Findings int `json:"findings,omitempty"`
	// Unknown is what it could not judge. A rule that failed may have some too.
	Unknown []Unknown `json:"unknown,omitempty"`
}

// RuleStatus is a rule's verdict on a whole crawl.
type RuleStatus string

// The statuses.
const (
	RulePassed  RuleStatus = "passed"
	RuleFailed  RuleStatus = "failed"
	RuleUnknown RuleStatus = "unknown" // no finding, but it could not judge everything
	RuleOff     RuleStatus = "off"
	// RuleUnchecked is that of a rule that needs a check which the crawl did not run.
	RuleUnchecked RuleStatus = "unchecked"
)

// Unknown is something that a rule could not judge.
type Unknown struct {
	// Reason completes "unknown, because".
	Reason string `json:"reason"`
	// URLs are those that it applies to. Without any, it applies to the whole site.
	URLs []string `json:"urls,omitempty"`
}

// Findings yields the findings of Causes, and then those of Waived.
func (r *Result) Findings() iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, cause := range slices.Concat(r.Causes, r.Waived) {
			for finding := range cause.Findings() {
				if !yield(finding) {
					return
				}
			}
		}
	}
}

// Rule returns what became of a rule. Its ID is empty if the audit did not have it.
func (r *Result) Rule(id string) RuleResult {
	if i := slices.IndexFunc(r.Rules, func(rule RuleResult) bool { return rule.ID == id }); i >= 0 {
		return r.Rules[i]
	}
	return RuleResult{}
}

// Count returns how many findings that are not waived are at least as bad as a severity, and how
// many of those are new or may be new. Without a baseline, all count as new.
func (r *Result) Count(atLeast Severity) (all, fresh int) {
	for _, cause := range r.Causes {
		if cause.hits == nil && cause.Severity.AtLeast(atLeast) { // From JSON. Too many is safer than none.
			all += cause.Count
			fresh += cause.New + cause.MaybeNew
		}
		for _, h := range cause.hits {
			if !h.Note.Severity.AtLeast(atLeast) {
				continue
			}
			all++
			if h.New || h.MaybeNew {
				fresh++
			}
		}
	}
	if r.Baseline == 0 {
		return all, all
	}
	return all, fresh
}

// CountFindings adds up the findings of some causes, such as a result's Waived.
func CountFindings(causes []Cause) (count int) {
	for _, cause := range causes {
		count += cause.Count
	}
	return count
}

// Group is the causes that one rule has at one severity.
type Group struct {
	Rule     RuleResult
	Severity Severity
	// Causes are ranked. URLs counts the distinct URLs of them all.
	Causes []Cause
	URLs   int
}

// Groups returns Causes by rule and severity, ranked as causes are. It is the short form of the list.
func (r *Result) Groups() []Group {
	var groups []Group
	for _, cause := range r.Causes {
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Rule.ID == cause.Rule && g.Severity == cause.Severity })
		if i < 0 {
			i = len(groups)
			groups = append(groups, Group{Rule: r.Rule(cause.Rule), Severity: cause.Severity})
		}
		groups[i].Causes = append(groups[i].Causes, cause)
	}
	for i := range groups {
		groups[i].URLs = countURLs(groups[i].Causes...)
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(engine.Rank(b.Severity), engine.Rank(a.Severity)), cmp.Compare(b.weight(), a.weight()))
	})
	return groups
}

func (g Group) weight() (sum float64) {
	for _, cause := range g.Causes {
		sum += cause.Weight
	}
	return min(sum, 1)
}

func rank(causes []Cause) {
	slices.SortFunc(causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(engine.Rank(b.Severity), engine.Rank(a.Severity)),
			cmp.Compare(b.Weight, a.Weight), cmp.Compare(b.URLs, a.URLs),
			strings.Compare(a.Summary, b.Summary), strings.Compare(a.ID, b.ID))
	})
}

// newResult turns what the rules reported into ranked causes and a status for each rule.
func (a *Auditor) newResult(s *engine.Site) *Result {
	result := &Result{Site: s.Crawl.Site, Crawl: s.Crawl.ID, AuditedAt: journal.Now(), Options: a.options, Standing: s.Assessment.Standing}
	result.Checks = slices.Clone(s.Crawl.Checks)
	if result.Preview = s.Crawl.Preview; result.Preview != nil {
		result.Crawl = result.Preview.Crawl
	}
	causes := map[string]*Cause{}
	partOf := map[string]string{}
	for _, rule := range a.rules {
		output, ran := s.Outputs[rule.ID]
		summary := RuleResult{ID: rule.ID, Title: rule.Title, Why: rule.Why, Fix: rule.Fix, Status: RulePassed}
		summary.Check = rule.NeedsCheck
		if !ran {
			summary.Status = RuleOff
		} else if output.Unchecked {
			summary.Status = RuleUnchecked
		}
		for _, unknown := range output.Unknown {
			summary.Status = RuleUnknown
			summary.Unknown = append(summary.Unknown, Unknown{unknown.Reason, slices.Sorted(maps.Keys(unknown.URLs))})
		}
		for _, reported := range output.Causes {
			summary.Status = RuleFailed
			summary.Findings += len(reported.Hits)
			cause := &Cause{ID: reported.ID, Rule: rule.ID, Summary: cmp.Or(regroup.CommonMessage(reported.Hits), rule.Title), hits: reported.Hits}
			if a.audited != nil { // The next audit starts from the same hits.
				cause.hits = slices.Clone(cause.hits)
			}
			causes[cause.ID] = cause
			partOf[cause.ID] = reported.PartOf
		}
		result.Rules = append(result.Rules, summary)
	}
	mergeParts(causes, partOf)
	scale := newWeigher(s)
	result.Causes = make([]Cause, 0, len(causes))
	for _, cause := range causes {
		cause.Weight = scale.weigh(cause.hits)
		result.Causes = append(result.Causes, cause.with(cause.hits))
	}
	rank(result.Causes)
	return result
}

// mergeParts moves each cause that is part of another into the outermost one. A circle ends at the last one met.
func mergeParts(causes map[string]*Cause, partOf map[string]string) {
	merged := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(causes)) {
		whole := id
		for seen := []string{id}; causes[partOf[whole]] != nil && !slices.Contains(seen, partOf[whole]); seen = append(seen, whole) {
			whole = partOf[whole]
		}
		delete(partOf, whole)
		if whole != id {
			causes[whole].hits = append(causes[whole].hits, causes[id].hits...)
			merged[id] = true
		}
	}
	maps.DeleteFunc(causes, func(id string, _ *Cause) bool { return merged[id] })
}

// weigher weighs the causes of one audit.
type weigher struct {
	site  *engine.Site
	total float64
	// counted has, by a record's Index, the last round in which it was counted.
	counted []int32
	round   int32
}

func newWeigher(s *engine.Site) *weigher {
	w := &weigher{site: s, counted: make([]int32, len(s.Records))}
	for _, record := range s.Records {
		w.total += record.Graph.LinkScore
	}
	return w
}

// weigh returns a cause's weight. A URL that is not a page has that of its best-linked linker.
func (w *weigher) weigh(hits []hit) float64 {
	var sum float64
	w.round++
	for _, h := range hits {
		record := w.site.RecordOf(h)
		if record == nil {
			return 1
		}
		if !record.OK() {
			record = cmp.Or(record.BestLinker, record)
		}
		if w.counted[record.Index] != w.round {
			w.counted[record.Index] = w.round
			sum += record.Graph.LinkScore
		}
	}
	// Rounding keeps the order of addition from deciding between equals.
	return math.Round(sum/max(w.total, 1)*1e6) / 1e6
}
