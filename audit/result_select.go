package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// cover is what a fix or a waiver takes in: the findings, causes and rules with some IDs, and more findings by their identities.
type cover struct {
	ids        []string
	identities []uint64
}

func (c *cover) add(other cover) {
	c.ids = append(c.ids, other.ids...)
	c.identities = append(c.identities, other.identities...)
}

// selector is a cover as it applies to one audit.
type selector struct {
	ids      map[string]bool
	findings map[uint64]bool
	// worst has, for each part of a cause of a rule among the IDs, the severity of that rule's own findings in it.
	worst map[string]Severity
}

// selector looks at all that the audit has of a cause. So what an ID takes in does not depend on which of the cause's findings
// are waived, filtered out or resolved.
func (r *Result) selector(c cover) selector {
	s := selector{map[string]bool{}, map[uint64]bool{}, map[string]Severity{}}
	for _, identity := range c.identities {
		s.findings[identity] = true
	}
	for _, id := range c.ids {
		if identity, isFinding := parseFindingID(id); isFinding {
			s.findings[identity] = true
		} else {
			s.ids[id] = true
		}
	}
	whole := cmp.Or(r.whole, r)
	for _, causes := range [...][]Cause{whole.Causes, whole.Waived, whole.Resolved, whole.WaivedResolved, whole.NotJudged, whole.unconfirmed} {
		for i := range causes {
			s.weigh(&causes[i])
		}
	}
	return s
}

func (s selector) weigh(cause *Cause) {
	if !s.ids[cause.Rule] {
		return
	}
	for _, h := range cause.hits {
		if part := cmp.Or(h.Note.Part, cause.ID); h.Note.Rule == cause.Rule && h.Note.Severity.AtLeast(s.worst[part]) {
			s.worst[part] = h.Note.Severity
		}
	}
}

// takes reports whether one of a cause's hits is selected. A rule's ID takes in the findings of other rules under its
// causes too, unless they are worse than its own.
func (s selector) takes(cause *Cause, h hit) bool {
	underRule := s.ids[cause.Rule] && cmp.Or(s.worst[cmp.Or(h.Note.Part, cause.ID)], Notice).AtLeast(h.Note.Severity)
	inPart := h.Note.Part != "" && s.ids[h.Note.Part]
	return s.ids[cause.ID] || inPart || s.ids[h.Note.Rule] || underRule || len(s.findings) > 0 && s.findings[h.Identity()]
}

// split sorts a cause's hits into those that are selected and the rest.
func (s selector) split(cause Cause) (taken, rest []hit) {
	for _, h := range cause.hits {
		if s.takes(&cause, h) {
			taken = append(taken, h)
		} else {
			rest = append(rest, h)
		}
	}
	return taken, rest
}

// countRest counts the hits of some causes that are not selected.
func (s selector) countRest(causes []Cause) (count int) {
	for i := range causes {
		for _, h := range causes[i].hits {
			if !s.takes(&causes[i], h) {
				count++
			}
		}
	}
	return count
}

// covered returns the result's causes, waived ones too, with just the hits that a cover takes in.
func (r *Result) covered(c cover) (causes []Cause) {
	selector := r.selector(c)
	for _, cause := range slices.Concat(r.Causes, r.Waived) {
		if hits := those(cause.hits, func(h hit) bool { return selector.takes(&cause, h) }); hits != nil {
			cause.hits = hits
			causes = append(causes, cause)
		}
	}
	return causes
}

func (r *Result) only(ids ...string) []Cause { return r.covered(cover{ids: ids}) }

// idsOf returns an ID, or else the parts of its fix or waiver, if its cause has been regrouped away.
func (r *Result) idsOf(id string) []string {
	if r.tracked[id] != nil && r.only(id) == nil {
		return r.tracked[id]
	}
	return []string{id}
}

// Select returns the findings that the ID of a finding, a cause or a rule takes in, waived ones too, under
// their causes. They are what a [Fix] or a [Waiver] that is made with that ID starts by covering.
//
// The ID may be that of a part of a cause, or that of a fix or a waiver whose cause has since been regrouped.
func (r *Result) Select(id string) []Cause {
	causes := r.only(r.idsOf(id)...)
	for i, cause := range causes {
		if cause.hits[0].Note.Part == id && id != cause.Rule && id != "" {
			cause.ID = id
		}
		causes[i] = cause.with(cause.hits)
	}
	return causes
}

func hitsOf(causes []Cause) (hits []hit) {
	for _, cause := range causes {
		hits = append(hits, cause.hits...)
	}
	return hits
}

// selection is what an ID that a user gave takes in.
type selection struct {
	rule, summary string
	hits          []hit
	reach         Reach
	// within describes the filter that narrowed it, if any.
	within string
	tracking
}

// find takes the empty reach for the one that the ID suggests.
func (r *Result) find(id string, reach Reach) (selection, error) {
	if reach != "" && reach != ReachShown && reach != ReachFuture {
		return selection{}, fmt.Errorf("%w reach %q: it is not %q or %q", sitewalk.ErrInvalid, reach, ReachShown, ReachFuture)
	}
	reach = cmp.Or(reach, suggestedReach(id))
	if _, isFinding := parseFindingID(id); isFinding {
		reach = ReachShown
	}
	if reach == ReachFuture { // No filter can be kept for the findings that are yet to come.
		r = cmp.Or(r.whole, r)
	}
	causes := r.Select(id)
	picked := selection{hits: hitsOf(causes), reach: reach, within: r.within}
	switch {
	case picked.hits == nil:
		return selection{}, fmt.Errorf("a finding, cause or failed rule %q in the audit of crawl %d: %w", id, r.Crawl, storage.ErrNotFound)
	case id == causes[0].ID || r.tracked[id] != nil:
		picked.rule, picked.summary = causes[0].Rule, causes[0].Summary
		picked.add(r.tracked[id])
		picked.track(id, causes)
	case id == findingID(picked.hits[0].Identity()):
		picked.rule = picked.hits[0].Note.Rule
		picked.summary = urls.Readable(picked.hits[0].URL) + ": " + picked.hits[0].Note.Message
		picked.within = ""
	default:
		picked.rule, picked.summary = id, r.Rule(id).Title
	}
	if reach == ReachFuture && picked.Parts != nil {
		picked.hits = hitsOf(r.only(picked.ids(id)...))
	}
	return picked, nil
}
