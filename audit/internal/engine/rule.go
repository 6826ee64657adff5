// Package engine runs rules over a crawl.
//
// Package audit makes Severity, Rule, Fault, Thresholds, Pass, Page, Link and Record public by aliases, and documents them
// there. Their exported fields and methods are therefore public API. What only package audit needs is on [Site].
package engine

import "slices"

// Severity is audit.Severity.
type Severity string

// The severities, worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// Valid reports whether s is one of the three severities.
func (s Severity) Valid() bool { return Rank(s) > 0 }

// AtLeast reports whether s is as bad as another, or worse.
func (s Severity) AtLeast(other Severity) bool { return Rank(s) >= Rank(other) }

// Rank is higher for a worse severity.
func Rank(s Severity) int { return slices.Index([]Severity{Notice, Warning, Error}, s) + 1 }

// Rule is audit.Rule.
type Rule struct {
	ID         string      `json:"id"`
	Severity   Severity    `json:"severity"`
	Title      string      `json:"title"`
	When       string      `json:"when"`
	Why        string      `json:"why"`
	Fix        string      `json:"fix"`
	Thresholds []string    `json:"thresholds,omitempty"`
	Local      bool        `json:"local"`
	Minimal    bool        `json:"minimal"`
	Check      func(*Pass) `json:"-"`

	NeedsVitals, NeedsHreflang, KeepOrder           bool `json:"-"`
	Pairwise, Change, Event, NoContent, FixedByLink bool `json:"-"`

	AlsoJudges    func(r *Record) bool                         `json:"-"`
	StillPresent  func(p *Pass, r *Record) bool                `json:"-"`
	FixedAtSource func(p *Pass, r *Record, target string) bool `json:"-"`
	FixedAtTarget func(target *Record) bool                    `json:"-"`
}

// Fault is audit.Fault.
type Fault struct {
	URL, Message, Evidence, Target, Subject, Cause string

	Severity Severity
	PartOf   string
}
