package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/regroup"
	"github.com/sitewalk-go/sitewalk/storage"
)

// regroup joins the causes that the rules reported, which must be ranked, into jobs. The baseline's audit may be nil.
func (r *Result) regroup(s *engine.Site, before *Result) {
	type kind struct {
		rule     string
		severity Severity
	}
	site, was, scale := regroup.NewSite(s), before.listedIn(), newWeigher(s)
	reported, kinds := map[string]Cause{}, map[kind][]*regroup.Part{}
	for _, cause := range r.Causes {
		reported[cause.ID] = cause
		k := kind{cause.Rule, cause.Severity}
		kinds[k] = append(kinds[k], &regroup.Part{ID: cause.ID, Hits: cause.ownHits(), Was: was[cause.ID]})
	}
	r.Causes = []Cause{}
	for k, parts := range kinds {
		title := r.Rule(k.rule).Title
		for _, job := range site.Join(k.rule, k.severity, parts) {
			cause, isReported := reported[job.ID]
			if !isReported {
				cause = Cause{ID: job.ID, Rule: k.rule, hits: joinedHits(job, reported)}
				cause.Weight = scale.weigh(cause.hits)
			}
			cause.setting = site.Setting(title, cause.ownHits())
			cause.Template = cause.setting.Template()
			r.Causes = append(r.Causes, cause.with(cause.hits))
		}
	}
	rank(r.Causes)
}

// joinedHits returns the hits of a job's parts, its own rule's first. Each remembers its part.
func joinedHits(job regroup.Job, reported map[string]Cause) []hit {
	size := 0
	for _, part := range job.Parts {
		size += reported[part.ID].Count
	}
	own := make([]hit, 0, size)
	var others []hit
	for _, part := range job.Parts {
		cause := reported[part.ID]
		// Other causes and other results share the notes and their classes.
		notes, classes := map[*engine.Note]*engine.Note{}, map[*engine.Class]*engine.Class{}
		for _, h := range cause.hits {
			if classes[h.Note.Class] == nil {
				classes[h.Note.Class] = new(*h.Note.Class)
				classes[h.Note.Class].Part = part.ID
			}
			if notes[h.Note] == nil {
				notes[h.Note] = new(*h.Note)
				notes[h.Note].Class = classes[h.Note.Class]
			}
			h.Note = notes[h.Note]
			if h.Note.Rule == cause.Rule {
				own = append(own, h)
			} else {
				others = append(others, h)
			}
		}
	}
	return append(own, others...)
}

// listedIn maps the ID of each cause that a rule reported to that of the cause in which the result, if any, lists it.
func (r *Result) listedIn() map[string]string {
	if r == nil {
		return nil
	}
	listed := map[string]string{}
	for _, cause := range slices.Concat(r.unseen, r.Causes) {
		listed[cause.ID] = cause.ID
		for _, id := range partIDs(cause.hits) {
			listed[id] = cause.ID
		}
	}
	return listed
}

// partIDs returns the IDs of the parts that some hits of joined causes belong to, in order of first appearance.
func partIDs(hits []hit) (ids []string) {
	seen := map[string]bool{"": true}
	for i, h := range hits {
		if (i == 0 || h.Note.Part != hits[i-1].Note.Part) && !seen[h.Note.Part] {
			seen[h.Note.Part] = true
			ids = append(ids, h.Note.Part)
		}
	}
	return ids
}

// Split returns the causes that were joined to make this one, such as one for each dead link of a page, or else the cause
// itself. Their IDs can be given wherever a cause's can. They all have the Weight of the whole.
func (c Cause) Split() []Cause {
	hits, unfiltered := byPart(c.hits), byPart(c.unfiltered)
	var parts []Cause
	for _, id := range partIDs(c.hits) {
		part := c
		part.ID, part.unfiltered = id, unfiltered[id]
		parts = append(parts, part.with(hits[id]))
	}
	if parts == nil {
		return []Cause{c}
	}
	return parts
}

func byPart(hits []hit) map[string][]hit {
	parts := map[string][]hit{}
	for _, h := range hits {
		parts[h.Note.Part] = append(parts[h.Note.Part], h)
	}
	return parts
}

// tracking is what a fix or a waiver of a joined cause keeps, so that it does not depend on how later audits join causes.
type tracking struct {
	// Parts are the IDs of the rules' own causes that it has had.
	Parts []string `json:"parts,omitempty"`
}

// track adds the parts that the cause with some ID has, if that is among some causes.
func (t *tracking) track(id string, causes []Cause) {
	for _, cause := range causes {
		if cause.ID == id {
			t.add(slices.DeleteFunc(partIDs(cause.hits), func(part string) bool { return part == id }))
		}
	}
}

func (t *tracking) add(parts []string) {
	t.Parts = slices.Concat(t.Parts, parts)
	slices.Sort(t.Parts)
	t.Parts = slices.Compact(t.Parts)
}

// ids returns those that take in what a fix or a waiver with some ID may cover.
func (t tracking) ids(id string) []string { return append([]string{id}, t.Parts...) }

// loadTracked lets a result find the findings of the fixes and waivers whose joined causes it no longer has.
func (r *Result) loadTracked(ctx context.Context, store storage.Storage) error {
	type document struct {
		ID string `json:"id"`
		tracking
	}
	fixes, fixErr := values[document](ctx, store, r.Site, fixPrefix)
	waivers, waiverErr := values[document](ctx, store, r.Site, waiverPrefix)
	for _, d := range slices.Concat(fixes, waivers) {
		if d.Parts == nil {
			continue
		}
		if r.tracked == nil {
			r.tracked = map[string][]string{}
		}
		r.tracked[d.ID] = append(r.tracked[d.ID], d.Parts...)
	}
	return cmp.Or(fixErr, waiverErr)
}
