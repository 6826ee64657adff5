package audit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Filter returns the audit of a part of the crawl's site: the findings at its URLs, with causes, ranks, counts and rules'
// statuses to match. Unconfirmed, which is known only for the whole site, is 0. The errors are those of [segment.Select].
//
// Causes keep their IDs. A [Fix] or a [Waiver] that is made from the filtered result with [ReachShown] covers only what it shows.
// One with [ReachFuture] covers the whole site.
func (r *Result) Filter(ctx context.Context, store storage.Storage, crawl *archive.Crawl, filter segment.Filter) (*Result, error) {
	if filter.IsZero() {
		return r, nil
	}
	selection, err := segment.Select(ctx, store, crawl, filter)
	if err != nil {
		return nil, err
	}
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return nil, err
	}
	has, scale := remembering(selection.Has), newScale(site)
	isIn := func(h hit) bool { return has(h.URL) }
	wasIn := func(h hit) bool {
		isGone := !site.Row(h.URL).OK()
		return has(h.URL) || isGone && h.Note.Template == selection.Filter.Template && selection.InSegment(h.URL)
	}
	part := *r
	part.whole = cmp.Or(r.whole, r)
	part.within = selection.Filter.Describe()
	part.Causes = append([]Cause{}, scale.narrowAll(r.Causes, isIn)...)
	part.Waived = scale.narrowAll(r.Waived, isIn)
	part.Resolved = scale.narrowAll(r.Resolved, wasIn)
	part.WaivedResolved = scale.narrowAll(r.WaivedResolved, wasIn)
	part.NotJudged = scale.narrowAll(r.NotJudged, wasIn)
	part.Unconfirmed = 0
	part.Rules = part.narrowRules(has)
	return &part, nil
}

// remembering asks once about each URL, of which an audit has far fewer than findings.
func remembering[T any](ask func(url string) T) func(string) T {
	answers := map[string]T{}
	return func(url string) T {
		answer, known := answers[url]
		if !known {
			answer = ask(url)
			answers[url] = answer
		}
		return answer
	}
}

// narrowRules returns the rules as they are for the result's own findings, and for the URLs that it is about.
func (r *Result) narrowRules(has func(url string) bool) []RuleResult {
	findings := map[string]int{}
	for _, cause := range slices.Concat(r.Causes, r.Waived) {
		for _, h := range cause.hits {
			findings[h.Note.Rule]++
		}
	}
	rules := slices.Clone(r.Rules)
	for i := range rules {
		rule := &rules[i]
		rule.Findings = findings[rule.ID]
		rule.Unknown = narrowUnknown(rule.Unknown, has)
		switch {
		case rule.Status == RuleOff || rule.Status == RuleUnchecked:
		case rule.Findings > 0:
			rule.Status = RuleFailed
		case rule.Unknown != nil:
			rule.Status = RuleUnknown
		default:
			rule.Status = RulePassed
		}
	}
	return rules
}

func narrowUnknown(all []Unknown, has func(url string) bool) (kept []Unknown) {
	for _, unknown := range all {
		urls := those(unknown.URLs, has)
		if len(urls) > 0 || len(unknown.URLs) == 0 {
			kept = append(kept, Unknown{unknown.Reason, urls})
		}
	}
	return kept
}

// scale weighs a part of a cause by the link scores of a crawl.
type scale struct {
	site  *model.Site
	total float64
}

func newScale(site *model.Site) scale {
	s := scale{site: site}
	for _, page := range site.Pages {
		s.total += page.Graph.LinkScore
	}
	return s
}

// narrow returns a cause as it is with only some of its hits.
func (s scale) narrow(cause Cause, hits []hit) Cause {
	if len(hits) == len(cause.hits) {
		return cause
	}
	if cause.unfiltered == nil {
		cause.unfiltered = cause.ownHits()
	}
	cause = cause.with(hits)
	var sum float64
	seen := map[*model.Row]bool{nil: true}
	for _, h := range hits {
		if row := h.RowIn(s.site); !seen[row] {
			sum += row.Graph.LinkScore
			if cause.URLs < cause.Count {
				seen[row] = true
			}
		}
	}
	cause.Weight = math.Round(sum/max(s.total, 1)*1e6) / 1e6
	return cause
}

func (s scale) narrowAll(causes []Cause, keep func(hit) bool) (kept []Cause) {
	for _, cause := range causes {
		if hits := those(cause.hits, keep); len(hits) > 0 {
			kept = append(kept, s.narrow(cause, hits))
		}
	}
	rank(kept)
	return kept
}

// those returns the items that are wanted, and leaves the list as it is.
func those[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
