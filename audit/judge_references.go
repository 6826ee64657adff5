package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// lacksCheck reports whether a finding rests on a check that the crawl did not run.
func (j *judge) lacksCheck(h hit) bool {
	return h.Note.Check != "" && j.Crawl.Checked(h.Note.Check) == nil
}

func isAboutReference(h hit) bool { return h.Note.Check != "" && h.Note.Target != "" }

func whyUnchecked(check storage.Check) string { return fmt.Sprintf("the %s check was not run", check) }

// verdictOnReference says what became of a finding about a reference that its rule no longer reports, on a page that was read.
func (j *judge) verdictOnReference(h hit) (FixState, string) {
	if j.isReplacedByPage(h) {
		return FixStillThere, ""
	}
	if urls.NewScope(j.Crawl.StartURL, false, nil, j.Options.Exclude).Excludes(h.Note.Target) {
		return FixUnknown, j.Short(h.Note.Target) + " is excluded"
	}
	result, isUsed := j.doubtsAt(j.Record(h.URL))[textcheck.ReferenceKey(h.Note.Target)]
	switch {
	case !isUsed:
		return FixFixed, ""
	case result != nil && result.Verdict == storage.VerdictDead:
		return FixStillThere, ""
	}
	return FixUnknown, fmt.Sprintf("%s (%s)", phrase.Untold(result), j.Short(h.Note.Target))
}

// isReplacedByPage reports whether a finding's reference now answers with something that stands in for what it named.
func (j *judge) isReplacedByPage(h hit) bool {
	return slices.ContainsFunc(j.noContentRules, func(rule string) bool {
		return j.found.has(hit{URL: h.URL, Note: &engine.Note{Rule: rule, Subject: h.Note.Subject}})
	})
}

// doubtsAt returns the results of the references at a URL that are not known to be alive, by their keys. One is nil if it was not asked.
func (j *judge) doubtsAt(r *Record) map[string]*storage.CheckResult {
	doubts, known := j.doubts[r]
	if known {
		return doubts
	}
	doubts = map[string]*storage.CheckResult{}
	for _, ref := range j.ReferencesAt(r) {
		if ref.Result == nil || ref.Result.Verdict != storage.VerdictAlive {
			doubts[strings.Clone(textcheck.ReferenceKey(ref.URL))] = ref.Result
		}
	}
	j.doubts[r] = doubts
	return doubts
}

// staysFixed reports whether a finding that was fixed is to stay so, since all that the crawl lacks is the word of a check.
func (j *judge) staysFixed(h hit) bool {
	return j.lacksCheck(h) || h.Note.Check != "" && j.Record(h.URL).OK() && j.whyUntrusted(h) == ""
}
