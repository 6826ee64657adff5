package audit

import "slices"

// compare marks the result's new findings, and gives it the baseline's resolved ones.
func (j *judge) compare(baseline *Result, made terms) {
	result, earlier := j.result, merged(baseline.Causes, baseline.unseen)
	result.Baseline = baseline.Crawl
	// A finding that has grown worse is new at its severity.
	before := map[Severity][]uint64{Error: identities(Error, earlier), Warning: identities(Warning, earlier), Notice: identities(Notice, earlier)}
	for i, cause := range result.Causes {
		for k, h := range cause.hits {
			cause.hits[k].isNew = !has(before[h.note.Severity], h)
		}
		result.Causes[i] = cause.with(cause.hits)
	}
	// What was not looked at is kept in mind while the site has its URL, and for one crawl more.
	verdict, recent := j.verdictOn(made), identities(Notice, baseline.Causes)
	for _, cause := range earlier {
		var gone, unseen []hit
		for _, h := range cause.hits {
			h.isNew = false
			switch state, _ := verdict(h); {
			case state == FixFixed:
				gone = append(gone, h)
			case state == FixUnknown && (!j.ran(h.note.Rule) || !j.rules[h.note.Rule].event):
				if j.byURL[h.url] != nil || has(recent, h) {
					if unseen = append(unseen, h); j.ran(h.note.Rule) {
						result.Unconfirmed++
					}
				}
			}
		}
		if gone != nil {
			result.Resolved = append(result.Resolved, cause.with(gone))
		}
		if unseen != nil {
			result.unseen = append(result.unseen, cause.with(unseen))
		}
	}
	rank(result.Resolved)
}

// merged joins lists of causes, and the hits of those that have the same ID.
func merged(lists ...[]Cause) (causes []Cause) {
	indexes := map[string]int{}
	for _, cause := range slices.Concat(lists...) {
		if i, known := indexes[cause.ID]; known {
			causes[i].hits = slices.Concat(causes[i].hits, cause.hits)
		} else {
			indexes[cause.ID], causes = len(causes), append(causes, cause)
		}
	}
	return causes
}
