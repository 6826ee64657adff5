package listing

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// CheckName says what a check covers, as "outside links".
func CheckName(check storage.Check) string {
	return cmp.Or(map[storage.Check]string{storage.CheckOutside: "outside links"}[check], string(check))
}

// CheckNames says what some checks cover, as "assets and outside links".
func CheckNames(checks []storage.Check) string {
	names := make([]string, len(checks))
	for i, check := range checks {
		names[i] = CheckName(check)
	}
	return textutil.List(names)
}

// CheckFlag returns the flag that asks for some checks.
func CheckFlag(checks ...storage.Check) string {
	names := make([]string, len(checks))
	for i, check := range checks {
		names[i] = string(check)
	}
	return "--check " + strings.Join(names, ",")
}

// Unchecked returns the checks that were never started on a crawl. One that read no page has nothing to check.
func Unchecked(crawl *storage.Crawl) (checks []storage.Check) {
	for _, check := range []storage.Check{storage.CheckAssets, storage.CheckOutside} {
		if crawl.Counts.OK > 0 && crawl.Checked(check) == nil {
			checks = append(checks, check)
		}
	}
	return checks
}

// CheckCounts sums a check up, as "120 alive (100 cached), 2 dead, 5 could not tell".
func CheckCounts(summary storage.CheckSummary) string {
	if summary.Alive+summary.Dead+summary.Unknown+summary.Unasked == 0 {
		return "none to check"
	}
	alive := textutil.Number(summary.Alive) + " alive"
	if summary.Cached > 0 {
		alive += " (" + textutil.Number(summary.Cached) + " cached)"
	}
	parts := []string{alive, textutil.Number(summary.Dead) + " dead"}
	parts = AppendCount(parts, summary.Unknown, "could not tell")
	parts = AppendCount(parts, summary.Unasked, "not asked")
	return strings.Join(parts, ", ")
}

// CheckShortfall says why a check is worth running again, or is empty.
func CheckShortfall(summary storage.CheckSummary) string {
	switch {
	case summary.Stopped == storage.ReasonMaxChecks:
		return "it reached its limit of URLs (--max-checks)"
	case summary.Stopped == storage.ReasonMaxCheckTime:
		return "it ran out of time (--max-check-time)"
	case summary.Stopped != "" || summary.FinishedAt.IsZero():
		return "it was stopped before its end"
	case summary.Offline > 0:
		return "the crawler's own network may have been down, which leaves " + textutil.Plural(summary.Offline, "URL") + " in doubt"
	}
	return ""
}

var plainWord = regexp.MustCompile(`^[\w.,:/@+=-]+$`)

// ShellWord quotes a value for a command line, if it needs that.
func ShellWord(value string) string {
	if plainWord.MatchString(value) {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}

// CheckGaps says what a crawl left unchecked and how to check it, for one check or with "" for all. It is empty if nothing was left.
func CheckGaps(crawl *storage.Crawl, only storage.Check) string {
	isOther := func(check storage.Check) bool { return only != "" && check != only }
	var gaps []string
	if checks := slices.DeleteFunc(Unchecked(crawl), isOther); len(checks) > 0 {
		gap := CheckNames(checks) + " were not checked"
		if !storeio.IsMinimal(crawl) {
			gap += ` ("sitewalk audit ` + CheckFlag(checks...) + `" checks them)`
		}
		gaps = append(gaps, gap)
	}
	for _, summary := range crawl.Checks {
		if shortfall := CheckShortfall(summary); shortfall != "" && !isOther(summary.Check) {
			gaps = append(gaps, "the check of "+CheckName(summary.Check)+" is incomplete: "+shortfall)
		}
	}
	return strings.Join(gaps, "; ")
}

// CheckRerun completes "the command" for a check that has a [CheckShortfall].
func CheckRerun(summary storage.CheckSummary) string {
	if summary.Unasked > 0 {
		return "goes on"
	}
	return "asks again"
}
