package audit

import (
	"cmp"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
)

// comparison sets an audit against its baseline's. Each crawl judges the findings that only the other has.
type comparison struct {
	now, then *judge
	// recovered is why the baseline may have missed pages and links that the later crawl found, or empty.
	recovered string
}

// compare marks a result's new findings, and gives it the baseline's that are gone.
func compare(now, then *judge) {
	if now.report.Reference == then.crawl.ID {
		then.report.AddStandIns(now.report.Restored)
	}
	c := comparison{now: now, then: then, recovered: recovery(now.site, then.site)}
	earlier := merged(then.result.Causes, then.result.unseen)
	now.result.Baseline = then.result.Crawl
	c.markNew(earlier)
	c.sortMissing(earlier)
}

// recovery names a URL that an earlier crawl failed to read, and that does not fail in the same way for a later one.
func recovery(now, then *site) string {
	for _, r := range then.records {
		later := now.record(r.URL)
		var recovered bool
		switch {
		case later == nil || later.isGone():
			recovered = assess.IsTransientFailure(r.Page) // Whatever links it had went with it.
		case r.ok():
			recovered = then.report.IsStandIn(r.URL) && !now.report.IsStandIn(r.URL) || r.Size == 0 && later.Size > 0
		default:
			recovered = !r.isGone() && !r.redirectsForGood() && (later.Outcome != r.Outcome || later.Status != r.Status)
		}
		if recovered {
			return then.short(r.URL) + " was not read"
		}
	}
	return ""
}

func (c *comparison) markNew(earlier []Cause) {
	before := map[Severity][]uint64{}
	for _, severity := range []Severity{Error, Warning, Notice} {
		before[severity] = identities(severity, earlier)
	}
	absence := c.then.verdictOn(c.now.terms, c.recovered)
	for i, cause := range c.now.result.Causes {
		for k, h := range cause.hits {
			switch {
			case has(before[h.note.Severity], h):
				cause.hits[k].novelty = known
			case c.now.mayBePassing(h):
				cause.hits[k].novelty = maybeNew
			case has(before[Notice], h), c.wasAbsent(h, absence): // One that has grown worse is new at its severity.
				cause.hits[k].novelty = certainlyNew
			default:
				cause.hits[k].novelty = maybeNew
			}
		}
		c.now.result.Causes[i] = cause.with(cause.hits)
	}
}

// wasAbsent reports whether the baseline shows that a finding was not there.
func (c *comparison) wasAbsent(h hit, verdict func(hit) (FixState, string)) bool {
	if matches("change.*", h.note.Rule) {
		return true
	}
	if r := c.then.record(h.url); r.fails() && r.final.isGone() && c.then.ran(h.note.Rule) {
		return true
	}
	state, _ := verdict(h)
	return state != FixUnknown
}

// mayBePassing reports whether a finding may tell of this crawl's troubles, and not of the site.
func (j *judge) mayBePassing(h hit) bool {
	if j.distrust(h) != "" {
		return true
	}
	rule := j.rules[h.note.Rule]
	return rule.needsAllPages() && j.newFailure != ""
}

// sortMissing sorts the baseline's findings that the result lacks.
func (c *comparison) sortMissing(earlier []Cause) {
	j, result := c.now, c.now.result
	verdict := j.verdictOn(c.then.terms, "")
	recent := identities(Notice, c.then.result.Causes)
	for _, cause := range earlier {
		var resolved, notJudged, unseen []hit
		for _, h := range cause.hits {
			if has(j.found, h) {
				continue
			}
			// Among the unseen, that mark is kept for a finding that may never have been.
			doubtful := h.novelty == maybeNew
			if has(recent, h) {
				doubtful = c.mayNeverHaveBeen(h)
			}
			h.novelty = known
			kept := h
			if doubtful {
				kept.novelty = maybeNew
			}
			switch state, _ := verdict(h); {
			case state == FixFixed && doubtful:
				result.Unconfirmed++
			case state == FixFixed:
				resolved = append(resolved, h)
			case state == FixNotJudged:
				unseen = append(unseen, kept)
				if has(recent, h) {
					notJudged = append(notJudged, h)
				}
			case state == FixUnknown && j.remembers(h, recent):
				unseen = append(unseen, kept)
				if j.ran(h.note.Rule) {
					result.Unconfirmed++
				}
			}
		}
		result.Resolved = appendPart(result.Resolved, cause, resolved)
		result.NotJudged = appendPart(result.NotJudged, cause, notJudged)
		result.unseen = appendPart(result.unseen, cause, unseen)
	}
	rank(result.Resolved)
	rank(result.NotJudged)
}

// mayNeverHaveBeen reports whether the baseline may have made a finding only for what it failed to read.
func (c *comparison) mayNeverHaveBeen(h hit) bool {
	if c.then.distrust(h) != "" {
		return true
	}
	rule := c.now.rules[h.note.Rule]
	// A URL that failed then may come back in a later crawl.
	if rule == nil || !rule.needsAllPages() || c.recovered == "" && (c.then.failedLinks == "" || c.now.incomplete() == "") {
		return false
	}
	// A link on a page that the baseline read is new.
	r := c.now.record(h.url)
	linkedAnew := r != nil && r.linker != nil && c.then.record(r.linker.URL).ok() && !c.then.report.IsStandIn(r.linker.URL)
	return h.note.Rule != "graph.orphan" || !linkedAnew
}

// remembers reports whether a finding that was not looked for is kept in mind, so as not to be new when it is seen again.
// That is so while the site has its URL, as far as is known, and for one crawl more.
func (j *judge) remembers(h hit, recent []uint64) bool {
	if j.ran(h.note.Rule) && j.rules[h.note.Rule].event {
		return false
	}
	return j.record(h.url) != nil || has(recent, h) || cmp.Or(j.report.WhyMissing(j.home, h.url), j.lapse) != ""
}

func appendPart(causes []Cause, whole Cause, hits []hit) []Cause {
	if hits == nil {
		return causes
	}
	return append(causes, whole.with(hits))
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
