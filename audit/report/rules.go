package report

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const maxUnknownURLs = 3

type rules struct {
	Summary                string
	Passed, Off, Unchecked []audit.RuleResult
	// Reasons has the unknown rules, and those that found faults but could not judge everything.
	Reasons []*unknownReason
}

// unknownReason is the rules that one thing kept from a full answer.
type unknownReason struct {
	Reason string
	Rules  []audit.RuleResult
	// URLs are the first that it applies to, and More counts the rest.
	URLs []look.Link
	More int

	seen map[string]bool
}

func newRules(s *site) rules {
	var r rules
	var failed, unknown int
	byReason := map[string]*unknownReason{}
	for _, rule := range s.result.Rules {
		switch rule.Status {
		case audit.RulePassed:
			r.Passed = append(r.Passed, rule)
		case audit.RuleOff:
			r.Off = append(r.Off, rule)
		case audit.RuleUnchecked:
			r.Unchecked = append(r.Unchecked, rule)
		case audit.RuleFailed:
			failed++
		case audit.RuleUnknown:
			unknown++
		}
		for _, gap := range rule.Unknown {
			if byReason[gap.Reason] == nil {
				byReason[gap.Reason] = &unknownReason{Reason: look.Quote(gap.Reason), seen: map[string]bool{}}
				r.Reasons = append(r.Reasons, byReason[gap.Reason])
			}
			byReason[gap.Reason].add(s, rule, gap.URLs)
		}
	}
	var parts []string
	for _, part := range []count{
		{"passed", len(r.Passed)}, {"found something", failed}, {"could not give a full answer", unknown},
		{"did not run", len(r.Off) + len(r.Unchecked)},
	} {
		if part.Count > 0 {
			parts = append(parts, textutil.Number(part.Count)+" "+part.Label)
		}
	}
	r.Summary = "Of " + textutil.Plural(len(s.result.Rules), "rule") + ", " + textutil.List(parts) + "."
	slices.SortStableFunc(r.Reasons, func(a, b *unknownReason) int { return len(b.Rules) - len(a.Rules) })
	return r
}

func (u *unknownReason) add(s *site, rule audit.RuleResult, urls []string) {
	if len(u.Rules) == 0 || u.Rules[len(u.Rules)-1].ID != rule.ID {
		u.Rules = append(u.Rules, rule)
	}
	for _, url := range urls {
		if !u.seen[url] && len(u.URLs) < maxUnknownURLs {
			u.URLs = append(u.URLs, s.link(url))
		}
		u.seen[url] = true
	}
	u.More = len(u.seen) - len(u.URLs)
}
