package report

import (
	"cmp"
	"context"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/analysis"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// A cause is site-wide if it is on this share of a site of at least this many pages. One such
// error would colour the whole picture of the structure, and hide where the others are.
const (
	siteWidePercent = 80
	siteWideFrom    = 10
)

type site struct {
	store  storage.Storage
	crawl  *archive.Crawl
	result *audit.Result
	// ownAudit is the crawl's as it was given or stored, if result compares with another baseline, and otherwise nil.
	ownAudit *audit.Result
	name     string
	brand    Brand
	commands commands
	// home is what URLs are shortened by. A failed crawl has only its start URL.
	home string
	// failure is why the crawl read no page, or nil.
	failure *diagnosis.Diagnosis
	*model.Site
	// selection is what the report is about. Of its rows, census counts them all and listed has all but the utility URLs
	// that were not requested. urls are those that are no utility URLs, and pages the ok pages among them.
	selection           segment.Selection
	census              listing.Census
	listed, urls, pages []*model.Row
	// findings counts, by row, those at each URL, and own those of them whose cause is not site-wide.
	findings, own []tally
	chains        []*model.Row
	// duplicateGroups has those of the pages that compete in search with their near-duplicates.
	duplicateGroups map[*model.Row]int
	// lists are numbered, so that the markup can refer to the data.
	lists []causeList
	parts []packedPart
}

type tally struct{ errors, warnings, notices int32 }

func (t *tally) add(severity audit.Severity) {
	switch severity {
	case audit.Error:
		t.errors++
	case audit.Warning:
		t.warnings++
	default:
		t.notices++
	}
}

func (t tally) worst() audit.Severity {
	switch {
	case t.errors > 0:
		return audit.Error
	case t.warnings > 0:
		return audit.Warning
	case t.notices > 0:
		return audit.Notice
	}
	return ""
}

// open reads what every section needs.
func open(ctx context.Context, store storage.Storage, crawl *archive.Crawl, options Options) (s *site, err error) {
	s = &site{store: store, crawl: crawl, name: cmp.Or(options.Name, crawl.Site)}
	if s.brand, err = brandOf(ctx, store, crawl.Site, options); err != nil {
		return nil, err
	}
	if err := s.readAudit(ctx, options); err != nil {
		return nil, err
	}
	if err := s.read(ctx, options.Filter); err != nil {
		return nil, err
	}
	if !options.NoCommands {
		s.commands = newCommands(s.result, s.selection.Filter, s.name)
	}
	return s, nil
}

// readAudit reads what the crawl found, or why it found nothing.
func (s *site) readAudit(ctx context.Context, options Options) (err error) {
	if s.failure, err = diagnosis.Of(ctx, s.store, &s.crawl.Crawl); err != nil {
		return err
	}
	if s.result = options.Audit; s.result == nil {
		if s.result, err = audit.Load(ctx, s.store, s.crawl); err != nil {
			return err
		}
	}
	if options.Baseline == nil {
		return nil
	}
	compared, err := s.result.Against(ctx, s.store, s.crawl, options.Baseline)
	if compared != s.result {
		s.ownAudit, s.result = s.result, compared
	}
	return err
}

func (s *site) read(ctx context.Context, filter segment.Filter) (err error) {
	if s.Site, err = model.Of(ctx, s.crawl); err != nil {
		return err
	}
	if err := s.narrow(ctx, filter); err != nil {
		return err
	}
	s.home = cmp.Or(s.crawl.Home, s.crawl.StartURL)
	s.findings = make([]tally, len(s.Rows))
	s.own = make([]tally, len(s.Rows))
	for _, cause := range s.result.Causes {
		own := !s.isSiteWide(cause)
		for finding := range cause.Findings() {
			row := s.Row(finding.URL)
			if row == nil {
				continue
			}
			s.findings[row.ID].add(finding.Severity)
			if own {
				s.own[row.ID].add(finding.Severity)
			}
		}
	}
	s.chains = s.findChains()
	return cmp.Or(s.findDuplicates(ctx), ctx.Err())
}

func (s *site) findDuplicates(ctx context.Context) error {
	groups, err := analysis.CompetingDuplicates(ctx, s.Site)
	s.duplicateGroups = map[*model.Row]int{}
	for group, pages := range groups {
		for _, page := range pages {
			s.duplicateGroups[page] = group
		}
	}
	return err
}

// narrow chooses the findings and the rows that the report is about.
func (s *site) narrow(ctx context.Context, filter segment.Filter) (err error) {
	if s.selection, err = segment.Select(ctx, s.store, s.crawl, filter); err != nil {
		return err
	}
	rows := model.Filter(s.Rows, func(row *model.Row) bool { return s.selection.Has(row.URL) })
	s.census = listing.Count(rows)
	s.listed = model.Filter(rows, func(row *model.Row) bool { return !row.Utility() || !isUnrequested(row) })
	s.urls = model.Filter(s.listed, func(row *model.Row) bool { return !row.Utility() })
	s.pages = model.Filter(s.urls, (*model.Row).OK)
	s.result, err = s.result.Filter(ctx, s.store, s.crawl, filter)
	return err
}

func isUnrequested(row *model.Row) bool {
	return row.Outcome == storage.OutcomeSkipped || row.Outcome == storage.OutcomeDisallowed
}

// isPart is true if the report is about one template or segment.
func (s *site) isPart() bool { return !s.selection.Filter.IsZero() }

func (s *site) isSiteWide(cause audit.Cause) bool {
	pages := len(s.pages)
	return pages >= siteWideFrom && cause.URLs*100 >= pages*siteWidePercent
}

// hasGraph is false if nothing can be said of depths and link scores.
func (s *site) hasGraph() bool { return s.crawl.Summary != nil && len(s.pages) > 0 }

func (s *site) isMinimal() bool { return storeio.IsMinimal(&s.crawl.Crawl) }

func (s *site) link(url string) look.Link { return look.NewLink(s.home, url) }
