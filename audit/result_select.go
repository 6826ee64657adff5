package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// selector is a set of the IDs of findings, causes and rules.
type selector struct {
	ids      map[string]bool
	findings map[uint64]bool
}

func newSelector(ids ...string) selector {
	s := selector{map[string]bool{}, map[uint64]bool{}}
	for _, id := range ids {
		if identity, isFinding := parseFindingID(id); isFinding {
			s.findings[identity] = true
		} else {
			s.ids[id] = true
		}
	}
	return s
}

// split sorts a cause's hits into those that the IDs take in and the rest. A rule's ID takes in the findings of
// other rules under its causes too, unless they are worse than its own.
func (s selector) split(cause Cause) (taken, rest []hit) {
	own := map[string]Severity{} // by part
	for _, h := range cause.hits {
		if s.ids[cause.Rule] && h.Note.Rule == cause.Rule && h.Note.Severity.AtLeast(own[h.Note.Part]) {
			own[h.Note.Part] = h.Note.Severity
		}
	}
	for _, h := range cause.hits {
		underRule := s.ids[cause.Rule] && cmp.Or(own[h.Note.Part], Notice).AtLeast(h.Note.Severity)
		inPart := h.Note.Part != "" && s.ids[h.Note.Part]
		if s.ids[cause.ID] || inPart || s.ids[h.Note.Rule] || underRule || len(s.findings) > 0 && s.findings[h.Identity()] {
			taken = append(taken, h)
		} else {
			rest = append(rest, h)
		}
	}
	return taken, rest
}

// only returns the result's causes, waived ones too, with just the hits that some IDs take in.
func (r *Result) only(ids ...string) (causes []Cause) {
	selector := newSelector(ids...)
	for _, cause := range slices.Concat(r.Causes, r.Waived) {
		cause.hits, _ = selector.split(cause)
		if cause.hits != nil {
			causes = append(causes, cause)
		}
	}
	return causes
}

// Select returns the findings that the ID of a finding, a cause or a rule takes in, waived ones too, under
// their causes. They are what a [Fix] or a [Waiver] that is made with that ID starts by covering.
//
// The ID may be that of a part of a cause, or that of a fix or a waiver whose cause has since been regrouped.
func (r *Result) Select(id string) []Cause {
	causes := r.only(id)
	if causes == nil {
		causes = r.only(r.tracked[id]...)
	}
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
	tracking
}

// find takes the empty reach for the one that the ID suggests.
func (r *Result) find(id string, reach Reach) (selection, error) {
	if reach != "" && reach != ReachShown && reach != ReachFuture {
		return selection{}, fmt.Errorf("%w reach %q: it is not %q or %q", sitewalk.ErrInvalid, reach, ReachShown, ReachFuture)
	}
	causes := r.Select(id)
	picked := selection{hits: hitsOf(causes), reach: cmp.Or(reach, suggestedReach(id))}
	switch {
	case picked.hits == nil:
		return selection{}, fmt.Errorf("a finding, cause or failed rule %q in the audit of crawl %d: %w", id, r.Crawl, storage.ErrNotFound)
	case id == causes[0].ID || r.tracked[id] != nil:
		picked.rule, picked.summary = causes[0].Rule, causes[0].Summary
		picked.add(r.tracked[id])
		picked.track(id, causes)
	case id == findingID(picked.hits[0].Identity()):
		picked.rule = picked.hits[0].Note.Rule
		picked.summary = picked.hits[0].URL + ": " + picked.hits[0].Note.Message
		picked.reach = ReachShown
	default:
		picked.rule, picked.summary = id, r.Rule(id).Title
	}
	return picked, nil
}

// Reach is which findings a [Fix] or a [Waiver] covers. Where none is given, a rule's ID suggests [ReachFuture], and
// any other [ReachShown]. A rule with one cause shares its ID with it, so a program that offers causes should give the reach.
type Reach string

// The reaches.
const (
	ReachShown  Reach = "shown"  // the findings that its ID had when it was made
	ReachFuture Reach = "future" // those, and any that join its cause or rule later
)

func suggestedReach(id string) Reach {
	if _, isFinding := parseFindingID(id); isFinding || strings.Contains(id, ":") {
		return ReachShown
	}
	return ReachFuture
}

// Coverage is what a [Fix] or a [Waiver] covers.
type Coverage struct {
	Reach Reach `json:"reach"`
	// Shown is how many findings that is, for [ReachShown].
	Shown int `json:"shown,omitempty"`
}

func coverageOf(reach Reach, findings int) Coverage {
	if reach == ReachShown {
		return Coverage{reach, findings}
	}
	return Coverage{Reach: reach}
}

// fillIn gives one that was stored without a reach the reach that it had: all that its ID takes in.
func (c *Coverage) fillIn(id string) {
	if c.Reach != "" {
		return
	}
	c.Reach = ReachFuture
	if _, isFinding := parseFindingID(id); isFinding {
		*c = Coverage{ReachShown, 1}
	}
}

// Covers says it in words, such as "the 3 findings shown, and no later ones".
func (c Coverage) Covers() string {
	if c.Reach == ReachShown {
		return "the " + textutil.Plural(c.Shown, "finding") + " shown, and no later ones"
	}
	return "all its findings, future ones too"
}
