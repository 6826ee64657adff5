// Package rules has the built-in rules, by subject, and in facts.go and phrases.go what several subjects share.
//
// It uses only as much of the engine as package audit makes public, so a user's rule can do all that these do.
package rules

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
)

type (
	// Rule is audit.Rule.
	Rule = engine.Rule
	// Pass is audit.Pass.
	Pass = engine.Pass
	// Page is audit.Page.
	Page = engine.Page
	// Link is audit.Link.
	Link = engine.Link
	// Reference is audit.Reference.
	Reference = engine.Reference
	// Record is audit.Record.
	Record = engine.Record
	// Fault is audit.Fault.
	Fault = engine.Fault
	// Severity is audit.Severity.
	Severity = engine.Severity
)

// The severities.
const (
	Error   = engine.Error
	Warning = engine.Warning
	Notice  = engine.Notice
)

// What a rule may need of the live site.
const (
	LiveServer   = engine.LiveServer
	LiveScheme   = engine.LiveScheme
	LiveSitemaps = engine.LiveSitemaps
	LiveRobots   = engine.LiveRobots
)

// All returns the rules. A When may name a threshold, as in "{slow_ms}".
func All() []Rule {
	rules := slices.Concat(
		httpRules(), redirectRules(), linkRules(), anchorRules(), hrefRules(), graphRules(), noindexRules(), indexRules(), robotsRules(),
		canonicalRules(), markupRules(), titleRules(), duplicateRules(), contentRules(), imageRules(), relationRules(), sitemapRules(),
		structureRules(), schemaRules(), assetRules(), outsideRules(),
		stagingRules(), socialRules(), urlRules(), securityRules(), aiRules(), changeRules(), vitalsRules(), businessRules(),
	)
	for i, rule := range rules {
		// Usage must be tracked from the first page on, whichever rules are off. The vitals rules run again without the pages.
		if !rule.NeedsVitals {
			rules[i].Check = func(p *Pass) {
				engine.Shared(p, trackUsage)
				rule.Check(p)
			}
		}
	}
	return rules
}

// These make a rule's Check of a function that judges one thing.

func perPage(check func(*Pass, *Page)) func(*Pass) {
	return func(p *Pass) { p.EachPage(func(page *Page) { check(p, page) }) }
}

func perIndexable(check func(*Pass, *Page)) func(*Pass) {
	return func(p *Pass) { p.EachIndexable(func(page *Page) { check(p, page) }) }
}

func perRecord(check func(*Pass, *Record)) func(*Pass) {
	return func(p *Pass) { eachRecord(p, func(r *Record) { check(p, r) }) }
}

// perOddLink passes over the links that are [isPlainLink], which most are.
func perOddLink(check func(*Pass, *Page, *Link)) func(*Pass) {
	return perPage(func(p *Pass, page *Page) {
		for _, link := range oddLinks(p, page) {
			check(p, page, link)
		}
	})
}

// given makes a Check that runs another if the crawl has what that needs. If not, need makes the rule unknown.
func given(need func(*Pass) bool, check func(*Pass)) func(*Pass) {
	return func(p *Pass) {
		if need(p) {
			check(p)
		}
	}
}

// eachRecord has visit called with every record, once all pages have been read.
func eachRecord(p *Pass, visit func(*Record)) {
	p.Finally(func() {
		for r := range p.Records() {
			visit(r)
		}
	})
}

// require returns a condition, and makes the rule unknown for a reason if it does not hold.
func require(p *Pass, condition bool, reason string) bool {
	if !condition {
		p.Unknown(reason)
	}
	return condition
}
