package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage"
)

// RedirectTally counts the results of a check of redirects. One that has a problem has failed, whatever else is unknown.
type RedirectTally struct {
	OK, Failed, Unknown int
	problems            map[redirects.Problem]int
	reasons             map[storage.Reason]bool
}

// Add counts a result.
func (t *RedirectTally) Add(result redirects.Result) {
	if t.problems == nil {
		t.problems = map[redirects.Problem]int{}
		t.reasons = map[storage.Reason]bool{}
	}
	switch {
	case result.OK:
		t.OK++
	case len(result.Problems) > 0:
		t.Failed++
	default:
		t.Unknown++
	}
	for _, problem := range result.Problems {
		t.problems[problem]++
	}
	t.reasons[result.Unknown] = true
}

// Total is how many were counted.
func (t *RedirectTally) Total() int { return t.OK + t.Failed + t.Unknown }

// CheckedRedirects lists the results that are not ok, or all, and then sums them up.
func CheckedRedirects(results []redirects.Result, tally *RedirectTally, all bool) string {
	s := NewSheet(urls.Origin(results[0].From) + "/")
	if all || tally.OK < tally.Total() {
		s.Row("RESULT", "OLD", "NEW", "WHAT HAPPENS")
		for _, result := range results {
			if all || !result.OK {
				s.Row(redirectVerdict(result), s.short(result.From), s.short(result.To), s.redirectDetail(result))
			}
		}
		s.Row()
	}
	s.Line("Checked %s, with paths on %s: %s ok, %s failed, %s unknown.", textutil.Plural(tally.Total(), "URL"), urls.Origin(s.home),
		textutil.Number(tally.OK), textutil.Number(tally.Failed), textutil.Number(tally.Unknown))
	for _, problem := range slices.Sorted(maps.Keys(tally.problems)) {
		s.Row("  "+problemName(problem), textutil.Number(tally.problems[problem]))
	}
	if tally.reasons[storage.ReasonRobots] || tally.reasons[storage.ReasonRobotsUnreadable] {
		s.Line("If the site is your own, --ignore-robots checks what robots.txt forbids.")
	}
	if tally.reasons[storage.ReasonOutOfScope] {
		s.Line("To follow redirects through a host that the file does not name, add it with --host.")
	}
	return s.String()
}

func (s *Sheet) redirectDetail(result redirects.Result) string {
	switch {
	case !result.OK:
		return result.Detail
	case len(result.Redirects) == 0:
		return fmt.Sprintf("answers HTTP %d", result.Status)
	}
	return fmt.Sprintf("leads to %s (HTTP %d)", s.short(result.FinalURL), result.Redirects[0].Status)
}

func problemName(problem redirects.Problem) string {
	return strings.ReplaceAll(string(problem), "_", " ")
}

func redirectVerdict(result redirects.Result) string {
	var names []string
	for _, problem := range result.Problems {
		names = append(names, problemName(problem))
	}
	switch {
	case result.OK:
		return "ok"
	case names == nil:
		return "unknown"
	}
	return strings.Join(names, ", ")
}
