package audit

import (
	"fmt"
	"slices"
	"strconv"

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
		if identity, err := strconv.ParseUint(id, 16, 64); err == nil && id == findingID(identity) {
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
	own := Notice
	for _, h := range cause.hits {
		if s.ids[cause.Rule] && h.note.Rule == cause.Rule && h.note.Severity.AtLeast(own) {
			own = h.note.Severity
		}
	}
	for _, h := range cause.hits {
		if s.ids[cause.ID] || s.ids[h.note.Rule] || s.ids[cause.Rule] && own.AtLeast(h.note.Severity) || len(s.findings) > 0 && s.findings[h.identity()] {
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
		if cause.hits, _ = selector.split(cause); cause.hits != nil {
			causes = append(causes, cause)
		}
	}
	return causes
}

// Select returns the findings that the ID of a finding, a cause or a rule takes in, waived ones too, under
// their causes. They are what a [Fix] or a [Waiver] with that ID covers.
func (r *Result) Select(id string) []Cause {
	causes := r.only(id)
	for i, cause := range causes {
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
}

func (r *Result) find(id string) (selection, error) {
	causes := r.only(id)
	switch hits := hitsOf(causes); {
	case hits == nil:
		return selection{}, fmt.Errorf("a finding, cause or failed rule %q in the audit of crawl %d: %w", id, r.Crawl, storage.ErrNotFound)
	case id == causes[0].ID:
		return selection{causes[0].Rule, causes[0].Summary, hits}, nil
	case id == hits[0].id():
		return selection{hits[0].note.Rule, hits[0].url + ": " + hits[0].note.Message, hits}, nil
	default:
		return selection{id, r.Rule(id).Title, hits}, nil
	}
}
