package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// crawlInfo is the fields that a [Pass] shows of its site.
type crawlInfo struct {
	Home       string
	Options    sitewalk.Options
	Thresholds Thresholds
	Baseline   *archive.Crawl
	Recheck    bool
	Assessment storage.Assessment

	RecentFailures, FailedLinks string
}

// Site is one audit's view of a crawl. Nothing of it is public.
type Site struct {
	crawlInfo
	Crawl  *archive.Crawl
	Model  *model.Site
	Report *assess.Report
	Scope  urls.Scope
	// Records has the record of each row of the model, by its ID.
	Records []*Record
	// Outputs has what each rule that has run reported, by its ID.
	Outputs map[string]Output
	// Err is the first failure of a rule.
	Err error
	// OnlyBuiltIn is true if all the rules are ours, which keep no part of a page's Links. Any other is shown a copy.
	OnlyBuiltIn bool

	ctx           context.Context
	store         storage.Storage
	baselinePages []*storage.Page
	// blobs is the model that rules fetch through. The baseline's has all that the crawl's has, and its own if it was aligned.
	blobs   *model.Site
	shared  map[any]any
	checked checked
	// visits are shown the site's content, and utilityVisits its utility pages.
	visits, utilityVisits []func(*Page)
	// shown is the page that the rules are being shown, or nil.
	shown      *Record
	spareLinks *spareLinks
	// checking is true while rules may ask for pages, and needsPages once one depends on their being read.
	checking, needsPages, resumed bool
}

// Open prepares a crawl that has ended for an audit. The baseline may be nil.
func Open(ctx context.Context, store storage.Storage, crawl, baseline *archive.Crawl, thresholds Thresholds) (s *Site, err error) {
	if !crawl.State.Ended() {
		return nil, fmt.Errorf("crawl %d of %s is %s; only one that has ended can be audited", crawl.ID, crawl.Site, crawl.State)
	}
	s = &Site{Crawl: crawl, Outputs: map[string]Output{}, ctx: ctx, store: store, shared: map[any]any{}, spareLinks: new(spareLinks)}
	s.Thresholds = WithDefaults(thresholds)
	s.Baseline = baseline
	if s.Options, err = storeio.Options[sitewalk.Options](&crawl.Crawl); err != nil {
		return nil, err
	}
	s.Scope = storeio.Scope(&crawl.Crawl)
	if s.Model, err = model.Of(ctx, crawl); err != nil {
		return nil, err
	}
	s.blobs = s.Model
	if baseline != nil {
		if _, s.blobs, err = model.Compared(ctx, crawl, baseline); err != nil {
			return nil, err
		}
		for _, row := range s.blobs.HTMLPages() {
			s.baselinePages = append(s.baselinePages, row.Page)
		}
	}
	report, err := assessed.Report(ctx, store, crawl)
	if err != nil {
		return nil, err
	}
	s.SetReport(report, cmp.Or(crawl.Home, crawl.StartURL))
	records := make([]Record, len(s.Model.Rows))
	s.Records = make([]*Record, len(records))
	for i, row := range s.Model.Rows {
		records[i] = Record{URL: row.URL, Page: row.Page, Index: i}
		if row.IsReadFile() { // No rule takes it for a page.
			records[i].Page = model.AsFile(row.Page)
		}
		if row.Final != nil {
			records[i].final = &records[row.Final.ID]
		}
		s.Records[i] = &records[i]
	}
	return s, nil
}

// SetReport sets the assessment and the homepage that the audit goes by.
func (s *Site) SetReport(report *assess.Report, home string) {
	s.Home = home
	s.Report = report
	s.Assessment = report.Assessment
	s.RecentFailures = report.RecentFailures(home)
	s.FailedLinks = report.FailedLinks(home)
}

// Record returns the record of a normalised URL, or nil.
func (s *Site) Record(url string) *Record {
	if row := s.Model.Row(url); row != nil {
		return s.Records[row.ID]
	}
	return nil
}

// RecordOf returns the record of a hit's URL, or nil.
func (s *Site) RecordOf(h Hit) *Record {
	if row := h.RowIn(s.Model); row != nil {
		return s.Records[row.ID]
	}
	return nil
}

// Short names a URL in a message.
func (s *Site) Short(url string) string { return phrase.URL(s.Home, url) }

// IsList reports whether the crawl read a list of URLs, and followed no link.
func (s *Site) IsList() bool { return len(s.Options.URLs) > 0 }

// Resume takes over from an earlier audit of the same model, so that Run repeats only the rules that need vitals.
func (s *Site) Resume(earlier *Site) {
	s.Records = earlier.Records
	s.Outputs = maps.Clone(earlier.Outputs)
	s.resumed = true
}

// Run runs rules, which share one reading of the pages, and fills in Outputs.
func (s *Site) Run(rules []Rule) error {
	var passes []*Pass
	if !s.OnlyBuiltIn { // Later pages' links are written over the original.
		copyLinks := func(page *Page) { page.Links = slices.Clone(page.Links) }
		s.visits = append(s.visits, copyLinks)
		s.utilityVisits = append(s.utilityVisits, copyLinks)
	}
	s.checking = true
	for _, rule := range rules {
		if s.resumed && !rule.NeedsVitals {
			continue
		}
		if rule.NeedsCheck != "" && s.Crawl.Checked(rule.NeedsCheck) == nil {
			s.Outputs[rule.ID] = Output{Unchecked: true}
			continue
		}
		pass := s.NewPass(&rule)
		passes = append(passes, pass)
		if s.Options.Keep == sitewalk.KeepMinimal && !rule.Minimal {
			pass.Unknown("the crawl did not keep what the rule needs")
		} else if reason := beyondPreview(s.Crawl.Preview, rule.NeedsLive); reason != "" {
			pass.Unknown(reason)
		} else {
			rule.Check(pass)
		}
	}
	s.checking = false
	if s.needsPages || !s.resumed {
		if err := s.readPages(); err != nil {
			return err
		}
	}
	s.visits = nil
	s.utilityVisits = nil
	for _, pass := range passes {
		s.Outputs[pass.rule.ID] = pass.finish()
	}
	s.checked.last, s.checked.lastPage = nil, nil
	clear(s.shared)
	return s.Err
}
