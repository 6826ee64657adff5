package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// lacksCheck reports whether a finding rests on a check that the crawl did not run.
func (j *judge) lacksCheck(h hit) bool {
	return h.Note.Check != "" && j.Crawl.Checked(h.Note.Check) == nil
}

func isAboutReference(h hit) bool { return h.Note.Check != "" && h.Note.Target != "" }

func isLeftOut(r *Record) bool { return r != nil && storeio.IsLeftOut(r.Page) }

func whyUnchecked(check storage.Check) string { return fmt.Sprintf("the %s check was not run", check) }

// verdictOnReference says what became of a finding about a reference that its rule no longer reports, on a page that was read.
func (j *judge) verdictOnReference(h hit) (FixState, string) {
	if j.isReplacedByPage(h) {
		return FixStillThere, ""
	}
	if j.Scope.MatchesExclude(h.Note.Target) || isLeftOut(j.Record(h.Note.Target)) {
		return FixUnknown, j.Short(h.Note.Target) + " is excluded"
	}
	for _, result := range j.doubtsAt(j.Record(h.URL))[textcheck.ReferenceKey(h.Note.Target)] {
		if result != nil && result.Verdict == storage.VerdictDead {
			return FixStillThere, ""
		}
		if reason := j.whyUnjudged(h.Note.Rule, result); reason != "" {
			return FixUnknown, fmt.Sprintf("%s (%s)", reason, j.Short(h.Note.Target))
		}
	}
	return FixFixed, ""
}

// whyUnjudged returns why a rule could not judge a URL that is not dead, or "". The result is nil if it was not asked.
func (j *judge) whyUnjudged(rule string, result *storage.CheckResult) string {
	if result == nil || result.Verdict != storage.VerdictAlive {
		return phrase.Untold(result)
	}
	for _, unknown := range j.status[rule].Unknown {
		if _, covers := slices.BinarySearch(unknown.URLs, result.URL); covers {
			return unknown.Reason
		}
	}
	return ""
}

// isReplacedByPage reports whether a finding's reference now answers with something that stands in for what it named.
func (j *judge) isReplacedByPage(h hit) bool {
	return slices.ContainsFunc(j.noContentRules, func(rule string) bool {
		return j.found.hasIdentity(engine.Identity(rule, h.URL, h.Note.Subject))
	})
}

// resultsByKey has the results of a page's references, by their keys. One is nil if it was not asked.
type resultsByKey map[string][]*storage.CheckResult

// doubtsAt returns the results of the references at a URL that are not known to be alive, or that have no size.
func (j *judge) doubtsAt(r *Record) resultsByKey {
	results, known := j.doubts[r]
	if known {
		return results
	}
	results = resultsByKey{}
	for _, ref := range j.ReferencesAt(r) {
		if ref.Result == nil || ref.Result.Verdict != storage.VerdictAlive || ref.Result.Size == 0 {
			key := strings.Clone(textcheck.ReferenceKey(ref.URL))
			results[key] = append(results[key], ref.Result)
		}
	}
	j.doubts[r] = results
	return results
}

// staysFixed reports whether a finding that was fixed is to stay so, since all that the crawl lacks is the word of a check.
func (j *judge) staysFixed(h hit) bool {
	return j.lacksCheck(h) || h.Note.Check != "" && j.Record(h.URL).OK() && j.whyUntrusted(h) == ""
}
