package audit

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/sitewalk-go/sitewalk"
)

// Severity is how bad a finding is.
type Severity string

// The severities, worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// Valid reports whether s is one of the three severities.
func (s Severity) Valid() bool { return s.rank() > 0 }

// AtLeast reports whether s is as bad as another, or worse.
func (s Severity) AtLeast(other Severity) bool { return s.rank() >= other.rank() }

func (s Severity) rank() int { return slices.Index([]Severity{Notice, Warning, Error}, s) + 1 }

// Rule is one check. ID, Severity, Title and Check are required.
type Rule struct {
	// ID is a group and a name in lower case, such as "link.broken". Findings, fixes and waivers
	// are stored under it, so it should never change.
	ID string `json:"id"`
	// Severity is that of its findings, unless one gives its own.
	Severity Severity `json:"severity"`
	// Title names the fault in a few words.
	Title string `json:"title"`
	// When says what makes it fire, Why what harm that does, and Fix what to do about it.
	When string `json:"when"`
	Why  string `json:"why"`
	Fix  string `json:"fix"`
	// Thresholds are the JSON names of the [Thresholds] that it uses.
	Thresholds []string `json:"thresholds,omitempty"`
	// Local is true if a finding's URL and Target are enough to judge it. Then [Auditor.Recheck] or
	// an incomplete crawl can show that it is fixed; otherwise only a complete crawl can.
	Local bool `json:"local"`
	// Minimal is true if it needs no more than sitewalk.KeepMinimal keeps. If not, it is not run on
	// such a crawl, and is unknown.
	Minimal bool `json:"minimal"`
	// Check is called once for each audit. It reports faults, or asks to be shown each page. Keep any
	// state in its own variables, as audits can run at the same time.
	Check func(*Pass) `json:"-"`

	// stands, if set, reports whether the fault is still at a URL where the rule no longer
	// fires. Another rule may have taken it over, or it may have stopped being news.
	stands func(*site, *Record) bool
	// mended, if set, reports whether a URL's record shows the fault gone, though the URL or the Target was not read.
	mended func(s *site, r *Record, target string) bool
	// cured, if set, makes the fault that of linking to Target, and reports whether its answer ends it on every page.
	cured func(*Record) bool
	// pairs is true if Target is another page that the finding's is too like.
	pairs bool
	// anyPage is true if it judges a page whether or not that may be indexed.
	anyPage bool
	// event is true if the rule tells of a change, which the next crawl cannot show to be undone.
	event bool
}

// needsAllPages reports whether a page that is missing from a crawl can make the rule fire elsewhere.
func (r *Rule) needsAllPages() bool { return !r.Local && !r.pairs && !r.event }

// Rules returns the built-in rules.
func Rules() []Rule {
	rules := slices.Concat(
		httpRules(), redirectRules(), linkRules(), hrefRules(), graphRules(), indexRules(), robotsRules(), canonicalRules(), markupRules(),
		titleRules(), contentRules(), imageRules(), hreflangRules(), paginationRules(), sitemapRules(), schemaRules(), socialRules(), urlRules(),
		securityRules(), aiRules(), changeRules(), vitalsRules(), businessRules(),
	)
	defaults := defaultThresholds()
	for i := range rules {
		defaults.explain(&rules[i])
	}
	return rules
}

var ruleID = regexp.MustCompile(`^[a-z][a-z0-9-]{0,40}\.[a-z0-9][a-z0-9.-]{0,80}$`)

func checkRules(rules []Rule) error {
	for i, rule := range rules {
		var fault string
		switch {
		case !ruleID.MatchString(rule.ID):
			fault = `its ID must be a group and a name in lower case, such as "shop.no-price"`
		case slices.ContainsFunc(rules[:i], func(other Rule) bool { return other.ID == rule.ID }):
			fault = "there is another with that ID"
		case !rule.Severity.Valid():
			fault = fmt.Sprintf("its severity %q is not error, warning or notice", rule.Severity)
		case rule.Title == "" || rule.Check == nil:
			fault = "it needs a Title and a Check"
		default:
			continue
		}
		return fmt.Errorf("%w rule %q: %s", sitewalk.ErrInvalid, rule.ID, fault)
	}
	return nil
}
