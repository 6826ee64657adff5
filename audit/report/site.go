package report

import (
	"cmp"
	"context"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// A cause is site-wide if it is on this share of a site of at least this many pages. One such
// error would colour the whole picture of the structure, and hide where the others are.
const (
	siteWidePercent = 80
	siteWideFrom    = 10
)

// site is a crawl and its audit, in memory.
type site struct {
	crawl  *archive.Crawl
	result *audit.Result
	// home is what URLs are shortened by. A failed crawl has only its start URL.
	home string
	*model.Site
	// findings counts, by row, those at each URL, and own those of them whose cause is not site-wide.
	findings, own []tally
}

// tally counts by severity.
type tally struct{ errors, warnings, notices int }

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

// worst returns the worst severity counted, or "" for none.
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

func readSite(ctx context.Context, store storage.Storage, crawl *archive.Crawl, result *audit.Result) (*site, error) {
	var err error
	if result == nil {
		result, err = audit.Load(ctx, store, crawl)
	}
	if err != nil {
		return nil, err
	}
	s := &site{crawl: crawl, result: result, home: cmp.Or(crawl.Home, crawl.StartURL)}
	if s.Site, err = model.Of(ctx, crawl); err != nil {
		return nil, err
	}
	s.countFindings()
	return s, ctx.Err()
}

func (s *site) countFindings() {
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
}

func (s *site) isSiteWide(cause audit.Cause) bool {
	pages := s.crawl.Counts.OK
	return pages >= siteWideFrom && cause.URLs*100 >= pages*siteWidePercent
}

// hasGraph is false if nothing can be said of depths and link scores.
func (s *site) hasGraph() bool { return s.crawl.Summary != nil && s.crawl.Counts.OK > 0 }

func (s *site) isMinimal() bool { return storeio.IsMinimal(&s.crawl.Crawl) }

func (s *site) link(url string) look.Link { return look.NewLink(s.home, url) }
