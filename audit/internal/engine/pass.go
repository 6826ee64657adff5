// Package engine runs rules over a crawl.
//
// Package audit makes Severity, Rule, Fault, Thresholds, Pass, Page, Link and Record public by aliases, and documents them
// there. Their exported fields and methods are therefore public API. What only package audit needs is on [Site].
package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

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
func Rank(s Severity) int {
	switch s {
	case Notice:
		return 1
	case Warning:
		return 2
	case Error:
		return 3
	}
	return 0
}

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

	NeedsCheck storage.Check `json:"needs_check,omitempty"`
	NeedsLive  Live          `json:"-"`

	NeedsVitals, NeedsHreflang, KeepOrder, Utility, ReadFiles bool `json:"-"`
	Pairwise, Change, Event, NoContent, FixedByLink           bool `json:"-"`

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
	Region   storage.Region
	Check    storage.Check
	Use      string
}

// Pass is audit.Pass.
type Pass struct {
	RuleID string
	crawlInfo

	site *Site
	rule *Rule
	// judgesContent is true if the rule looks at indexable pages alone.
	judgesContent bool
	// sharing is true while it computes a shared fact, which must not depend on the rule that asks first.
	sharing bool
	finally []func()

	output Output
	ledger ledger
}

// NewPass returns a pass for a rule's Check or its hooks.
func (s *Site) NewPass(rule *Rule) *Pass {
	return &Pass{
		RuleID: rule.ID, crawlInfo: s.crawlInfo, site: s, rule: rule,
		output: Output{Causes: map[string]*Cause{}}, ledger: newLedger(),
	}
}

// Shared is audit.Shared.
func Shared[T any](p *Pass, compute func(*Pass) T) T {
	key := (*T)(nil)
	value, ok := p.site.shared[key].(T)
	if !ok {
		wasSharing := p.sharing
		p.sharing = true
		value = compute(p)
		p.sharing = wasSharing
		p.site.shared[key] = value
	}
	return value
}

// EachPage has visit called with every ok page, in order of URL. Only a rule that sets Utility is shown utility pages.
func (p *Pass) EachPage(visit func(*Page)) {
	if !p.site.checking {
		p.Fail(errors.New("it asked for pages after its Check had returned"))
		return
	}
	p.site.visits = append(p.site.visits, visit)
	if p.rule.Utility && !p.sharing {
		p.site.utilityVisits = append(p.site.utilityVisits, visit)
	}
	p.site.needsPages = true
}

// EachIndexable is [Pass.EachPage] for the pages that are indexable and not [Record.Abnormal].
func (p *Pass) EachIndexable(visit func(*Page)) {
	p.judgesContent = true
	p.EachPage(func(page *Page) {
		if page.Judged() {
			visit(page)
		}
	})
}

// Finally has finish called once every page has been shown.
func (p *Pass) Finally(finish func()) { p.finally = append(p.finally, finish) }

// Fail ends the audit with an error, unless that is nil. Nothing is stored.
func (p *Pass) Fail(err error) {
	if err != nil && p.site.Err == nil {
		p.site.Err = fmt.Errorf("rule %s: %w", p.rule.ID, err)
	}
}

// Context returns the audit's context.
func (p *Pass) Context() context.Context { return p.site.ctx }

// Crawl returns the crawl, from which a rule can read what [Page] lacks, such as HTML.
func (p *Pass) Crawl() *archive.Crawl { return p.site.Crawl }

// Record returns what the crawl knows of a normalised URL, or nil.
func (p *Pass) Record(url string) *Record { return p.site.Record(url) }

// Records yields what the crawl knows of each URL, whatever its outcome, in order of URL.
func (p *Pass) Records() iter.Seq[*Record] { return slices.Values(p.site.Records) }

// OnSite reports whether a URL is on one of the hosts in the crawl's scope.
func (p *Pass) OnSite(url string) bool { return p.site.Scope.HasHost(url) }

// LostContent reports whether a URL had a page, and answers 200 with a stand-in for it.
func (p *Pass) LostContent(url string) bool {
	return p.site.Report.IsStandIn(url) && p.site.Report.Missing[url].WasPage
}

// BaselinePages yields the baseline's ok pages, without their headers, in order of URL.
func (p *Pass) BaselinePages() iter.Seq[*storage.Page] { return slices.Values(p.site.baselinePages) }

// Content reads the text and the details of a page of the crawl or the baseline.
func (p *Pass) Content(page *storage.Page) (string, storage.Details) {
	return string(fetch(p, page.Blobs.Text, storeio.Bytes)), fetch(p, page.Blobs.Details, codec.ReadDetails)
}

// RobotsText reads a robots.txt of the crawl or the baseline.
func (p *Pass) RobotsText(file storage.RobotsFile) []byte { return fetch(p, file.Body, storeio.Bytes) }

// SitemapEntries reads a sitemap of the crawl or the baseline.
func (p *Pass) SitemapEntries(file storage.SitemapFile) iter.Seq[storage.SitemapEntry] {
	return fetch(p, file.Entries, codec.ReadSitemap).All()
}

// fetch reads a blob through the model's cache. Once the audit has failed, it gives the zero value.
func fetch[T any](p *Pass, hash storage.Hash, decode func([]byte) (T, error)) T {
	if p.site.Err != nil {
		hash = ""
	}
	value, err := model.Fetch(p.site.ctx, p.site.blobs, hash, decode)
	p.Fail(err)
	return value
}

// Vitals returns the crawl's Core Web Vitals, or nil if they were not measured. The rule must set NeedsVitals.
func (p *Pass) Vitals() *vitals.Survey {
	if !p.rule.NeedsVitals {
		p.Fail(errors.New("it read the vitals without setting NeedsVitals"))
	}
	survey, err := vitals.Load(p.site.ctx, p.site.store, p.site.Crawl)
	if !errors.Is(err, storage.ErrNotFound) {
		p.Fail(err)
	}
	return survey
}
