// Package regroup joins the causes that rules report into the jobs that a person would do, and says where each lies.
//
// A rule names a cause by what is wrong, such as a link's dead target. Several are one job if they share a place: the whole
// site, a template, a page or a folder. Causes are only ever joined, never split, so every rule's own cause can still be found.
package regroup

import (
	"cmp"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
)

// Part is a cause as its rule reported it, with the hits of that rule.
type Part struct {
	ID   string
	Hits []engine.Hit
	// Was is the ID of the cause that the baseline's audit listed it in, or "". It stays there while that makes sense,
	// so that IDs do not flip when a finding comes or goes.
	Was string

	// pages are the indexes of the records of its pages, sorted.
	pages []int
	// place is the key of the place that it is joined at, or "".
	place string
	// wide is true if it is on nearly every page of the site or of a template.
	wide bool
}

// Job is one or more parts, in the order in which they were given.
type Job struct {
	// ID is that of its only part, or else is made of its place.
	ID    string
	Parts []*Part
}

func (j Job) findings() (count int) {
	for _, part := range j.Parts {
		count += len(part.Hits)
	}
	return count
}

// list is the parts that one rule has at one severity.
type list struct {
	*Site
	rule     string
	severity engine.Severity
	parts    []*Part
}

// Join makes jobs of the parts that one rule has at one severity. There are never more jobs than parts.
func (s *Site) Join(rule string, severity engine.Severity, parts []*Part) []Job {
	if len(parts) == 1 && (parts[0].Was == "" || parts[0].Was == parts[0].ID) {
		return []Job{{parts[0].ID, parts}}
	}
	l := list{s, rule, severity, parts}
	for _, part := range parts {
		part.pages = s.pagesOf(part.Hits)
	}
	l.placeWide()
	l.placeAsBefore()
	l.join(3, elementPlace)
	l.join(2, l.busiestPage())
	l.join(2, l.samePages())
	l.join(3, folderPlace)
	return l.poolScattered(l.jobs())
}

// id returns the ID of the cause at a place. Fixes and waivers store it, so it must never change.
func (l list) id(place string) string {
	return engine.CauseID(l.rule, "\x00"+string(l.severity)+" "+place)
}

// few is how many causes of one rule a person would want to read one by one.
func (l list) few() int {
	if l.severity == engine.Notice {
		return 3
	}
	return 4
}

// join gives the parts that have no place yet the one that a function proposes, if at least some number then share it. Parts
// that name no thing are different kinds of fault, and are joined only if they are many.
func (l list) join(least int, propose func(*Part) string) {
	proposed, taken := map[string][]*Part{}, map[string]bool{}
	for _, part := range l.parts {
		if part.place != "" {
			taken[part.place] = true
		} else if place := propose(part); place != "" {
			proposed[place] = append(proposed[place], part)
		}
	}
	for place, parts := range proposed {
		if len(parts) <= l.few() {
			parts = slices.DeleteFunc(parts, func(part *Part) bool { return !namesThing(part.Hits[0].Note) })
		}
		if len(parts) < least && !taken[place] {
			continue
		}
		for _, part := range parts {
			part.place = place
		}
	}
}

func (l list) jobs() (jobs []Job) {
	indexes := map[string]int{}
	for _, part := range l.parts {
		id := part.ID
		if part.place != "" {
			id = l.id(part.place)
		}
		if _, known := indexes[id]; !known {
			indexes[id] = len(jobs)
			jobs = append(jobs, Job{ID: id})
		}
		jobs[indexes[id]].Parts = append(jobs[indexes[id]].Parts, part)
	}
	return jobs
}

// poolScattered makes one job of many small ones that share no place. Like long titles, they are a list to work through.
func (l list) poolScattered(jobs []Job) []Job {
	pool := Job{ID: l.id(poolPlace)}
	wasPooled := func(part *Part) bool { return part.Was == pool.ID }
	narrow := slices.DeleteFunc(slices.Clone(jobs), func(job Job) bool { return job.Parts[0].wide })
	hadPool := slices.ContainsFunc(narrow, func(job Job) bool { return slices.ContainsFunc(job.Parts, wasPooled) })
	if len(narrow) <= l.few() && !hadPool {
		return jobs
	}
	apart := outstanding(narrow, pool.ID, hadPool)
	pooled := map[*Part]bool{}
	var kept []Job
	for _, job := range jobs {
		if job.Parts[0].wide || apart[job.ID] {
			kept = append(kept, job)
			continue
		}
		for _, part := range job.Parts {
			pooled[part] = true
		}
	}
	if len(kept) == len(jobs) || len(kept) == len(jobs)-1 && !hadPool {
		return jobs
	}
	pool.Parts = slices.DeleteFunc(slices.Clone(l.parts), func(part *Part) bool { return !pooled[part] })
	return append(kept, pool)
}

// outstanding returns the IDs of the few jobs that are too large for the pool, or stood beside it before.
func outstanding(jobs []Job, pool string, hadPool bool) map[string]bool {
	const most, leastFindings, timesMedian = 5, 10, 3
	sizes := make(map[string]int, len(jobs))
	for _, job := range jobs {
		sizes[job.ID] = job.findings()
	}
	slices.SortStableFunc(jobs, func(a, b Job) int { return cmp.Compare(sizes[b.ID], sizes[a.ID]) })
	large := max(leastFindings, timesMedian*sizes[jobs[len(jobs)/2].ID])
	apart := map[string]bool{}
	for i, job := range jobs {
		stoodApart := hadPool && slices.ContainsFunc(job.Parts, func(part *Part) bool { return part.Was == job.ID })
		needed := large
		if slices.ContainsFunc(job.Parts, func(part *Part) bool { return part.Was == pool }) {
			needed *= 2 // It leaves only if it has really grown.
		}
		apart[job.ID] = stoodApart || i < most && sizes[job.ID] >= needed
	}
	return apart
}
