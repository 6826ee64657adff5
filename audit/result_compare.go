package audit

import (
	"cmp"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/storage"
)

// comparison sets an audit against its baseline's. Each crawl judges the findings that only the other has.
type comparison struct {
	now, then *judge
	// recovered is why the baseline may have missed pages and links that the later crawl found, or empty.
	recovered string
}

// compare marks a result's new findings, and gives it the baseline's that are gone.
func compare(now, then *judge) {
	if now.Report.Reference == then.Crawl.ID {
		then.Report.AddStandIns(now.Report.Restored)
	}
	c := comparison{now: now, then: then, recovered: recovery(now, then)}
	earlier := merged(then.result.Causes, then.result.unseen)
	now.result.Baseline = then.result.Crawl
	c.markNew(earlier)
	c.sortMissing(earlier)
	now.result.misread = keepHits(then.result.misread, func(h hit) bool { return now.Record(h.URL) != nil && !now.found.has(h) })
}

// recovery names a URL that an earlier crawl failed to read, and that does not fail in the same way for a later one.
func recovery(now, then *judge) string {
	for _, r := range then.Records {
		later := now.Record(r.URL)
		var recovered bool
		switch {
		case (r.Utility() || engine.PassedOver(r) || engine.PassedOver(later)) && (!later.OK() || later.Utility()):
			// Each crawl reads another sample of these.
		case later == nil || fetch.MeansGone(later.Status):
			recovered = assess.IsTransientFailure(r.Page) // Whatever links it had went with it.
		case r.OK():
			recovered = then.Report.IsStandIn(r.URL) && !now.Report.IsStandIn(r.URL) || r.Size == 0 && later.Size > 0
		default:
			movedForGood := r.Outcome == storage.OutcomeRedirect && !assess.IsTemporaryRedirect(r.Page)
			recovered = !fetch.MeansGone(r.Status) && !movedForGood && (later.Outcome != r.Outcome || later.Status != r.Status)
		}
		if recovered {
			return then.Short(r.URL) + " was not read"
		}
	}
	return ""
}

func (c *comparison) markNew(earlier []Cause) {
	before := bySeverity(earlier)
	absence := c.then.verdictOn(c.now.conditions, c.recovered)
	for i, cause := range c.now.result.Causes {
		marked := false
		for k, h := range cause.hits {
			if !before.has(h, h.Note.Severity) {
				// One that has grown worse is new at its severity.
				isNew := !c.now.mayBeTransient(h) && (before.has(h, Notice) || c.wasAbsent(h, absence))
				cause.hits[k].New = isNew
				cause.hits[k].MaybeNew = !isNew
				marked = true
			}
		}
		if marked {
			c.now.result.Causes[i] = cause.with(cause.hits)
		}
	}
}

// rankedSets are the identities of some findings, by the rank of their severity.
type rankedSets [4]identitySet

func bySeverity(causes []Cause) (sets rankedSets) {
	for _, cause := range causes {
		for _, h := range cause.hits {
			rank := engine.Rank(h.Note.Severity)
			sets[rank] = append(sets[rank], h.Identity())
		}
	}
	for _, set := range sets {
		slices.Sort(set)
	}
	return sets
}

func (sets *rankedSets) has(h hit, atLeast Severity) bool {
	identity := h.Identity()
	return slices.ContainsFunc(sets[engine.Rank(atLeast):], func(set identitySet) bool { return set.hasIdentity(identity) })
}

// wasAbsent reports whether the baseline shows that a finding was not there.
func (c *comparison) wasAbsent(h hit, verdict verdictFunc) bool {
	if c.now.rules[h.Note.Rule].Change {
		return true
	}
	if whyUtility(c.then.Site, c.now.rules[h.Note.Rule], h, c.now.conditions) != "" {
		return false
	}
	if r := c.then.Record(h.URL); r.Fails() && fetch.MeansGone(r.Final().Status) && c.then.ran(h.Note.Rule) {
		return true
	}
	state, _ := verdict(h)
	return state != FixUnknown
}

// needsAllPages reports whether a page that is missing from a crawl can make a rule fire elsewhere.
func needsAllPages(rule *Rule) bool { return !rule.Local && !rule.Pairwise && !rule.Event }

// mayBeTransient reports whether a finding may come of this crawl's own failures, and not of the site.
func (j *judge) mayBeTransient(h hit) bool {
	return j.whyUntrusted(h) != "" || needsAllPages(j.rules[h.Note.Rule]) && j.newFailure != ""
}

// sortMissing sorts the baseline's findings that the result lacks into resolved, not judged and unseen.
func (c *comparison) sortMissing(earlier []Cause) {
	j, result := c.now, c.now.result
	verdict := j.verdictOn(c.then.conditions, "")
	recent := c.then.found
	for _, cause := range earlier {
		var resolved, notJudged, unseen, unconfirmed []hit
		for _, h := range cause.hits {
			if j.found.has(h) {
				continue
			}
			// Among the unseen, MaybeNew marks a finding that may never have been real.
			kept := hit{URL: h.URL, Note: h.Note, Row: h.Row, MaybeNew: h.MaybeNew}
			if recent.has(h) {
				kept.MaybeNew = c.mayBeSpurious(h)
			}
			h.New, h.MaybeNew = false, false
			switch state, _ := verdict(h); {
			case state == FixFixed && kept.MaybeNew:
				unconfirmed = append(unconfirmed, h)
			case state == FixFixed:
				resolved = append(resolved, h)
			case state == FixNotJudged:
				if whyUtility(j.Site, j.rules[h.Note.Rule], h, c.then.conditions) == "" { // If it returns, it is only MaybeNew anyway.
					unseen = append(unseen, kept)
				}
				if recent.has(h) {
					notJudged = append(notJudged, h)
				}
			case state == FixUnknown && j.remembers(h, recent):
				unseen = append(unseen, kept)
				if j.ran(h.Note.Rule) && !j.lacksCheck(h) {
					unconfirmed = append(unconfirmed, h)
				}
			}
		}
		result.Resolved = appendPart(result.Resolved, cause, resolved)
		result.NotJudged = appendPart(result.NotJudged, cause, notJudged)
		result.unseen = appendPart(result.unseen, cause, unseen)
		result.unconfirmed = appendPart(result.unconfirmed, cause, unconfirmed)
	}
	result.Unconfirmed = CountFindings(result.unconfirmed)
	rank(result.Resolved)
	rank(result.NotJudged)
}

// mayBeSpurious reports whether the baseline may have made a finding only for what it failed to read.
func (c *comparison) mayBeSpurious(h hit) bool {
	if c.then.whyUntrusted(h) != "" {
		return true
	}
	rule := c.now.rules[h.Note.Rule]
	// A URL that failed then may come back in a later crawl.
	if rule == nil || !needsAllPages(rule) || c.recovered == "" && (c.then.FailedLinks == "" || c.now.Assessment.Missed == "") {
		return false
	}
	// A link on a page that the baseline read is new.
	r := c.now.Record(h.URL)
	if !rule.FixedByLink || r == nil || r.BestLinker == nil {
		return true
	}
	linker := r.BestLinker.URL
	return !c.then.Record(linker).OK() || c.then.Report.IsStandIn(linker)
}

// remembers reports whether a finding that was not looked for is carried forward, so that it is not new when it is seen again.
// That is so while the site has its URL, as far as is known, and for one crawl more.
func (j *judge) remembers(h hit, recent identitySet) bool {
	if j.ran(h.Note.Rule) && j.rules[h.Note.Rule].Event {
		return false
	}
	return j.Record(h.URL) != nil || recent.has(h) || cmp.Or(j.Report.WhyMissing(j.Home, h.URL), j.RecentFailures) != ""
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
			indexes[cause.ID] = len(causes)
			causes = append(causes, cause)
		}
	}
	return causes
}
