package report

import (
	"cmp"
	"context"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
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
	crawl   *archive.Crawl
	options sitewalk.Options
	result  *audit.Result
	// home is what URLs are shortened by. A failed crawl has only its start URL.
	home string
	// pages has every record, in order of URL.
	pages []*page
	byURL map[string]*page
}

// page is the part of a record that the report shows.
type page struct {
	url, finalURL, title, detail string
	outcome                      storage.Outcome
	reason, notIndexable         storage.Reason
	status, words                int
	hops                         []storage.Hop
	graph                        storage.Graph
	// findings counts those at the URL, and own those of them whose cause is not site-wide.
	findings, own tally
}

// tally counts by severity.
type tally struct{ errors, warnings, notices int }

func (t *tally) add(severity audit.Severity, n int) {
	switch severity {
	case audit.Error:
		t.errors += n
	case audit.Warning:
		t.warnings += n
	default:
		t.notices += n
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
	s := &site{crawl: crawl, result: result, home: cmp.Or(crawl.Home, crawl.StartURL), byURL: map[string]*page{}}
	if s.options, err = storeio.Options[sitewalk.Options](&crawl.Crawl); err != nil {
		return nil, err
	}
	for record, err := range crawl.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		p := &page{
			url: record.URL, finalURL: record.FinalURL, title: look.Quote(record.Title), detail: look.Quote(record.Detail),
			outcome: record.Outcome, reason: record.Reason, notIndexable: record.NotIndexable,
			status: record.Status, words: record.WordCount, hops: record.Redirects,
		}
		if record.Graph != nil {
			p.graph = *record.Graph
			p.graph.BrokenLinks = nil // The findings have them, and they can be most of a record.
		}
		s.pages, s.byURL[p.url] = append(s.pages, p), p
	}
	s.countFindings()
	return s, ctx.Err()
}

func (s *site) countFindings() {
	for _, cause := range s.result.Causes {
		own := !s.isSiteWide(cause)
		for finding := range cause.Findings() {
			if p := s.byURL[finding.URL]; p != nil {
				if p.findings.add(finding.Severity, 1); own {
					p.own.add(finding.Severity, 1)
				}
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

// isList is true for a crawl that followed no links.
func (s *site) isList() bool { return len(s.options.URLs) > 0 }

func (s *site) isMinimal() bool { return s.options.Keep == sitewalk.KeepMinimal }

func (s *site) link(url string) look.Link { return look.NewLink(s.home, url) }

func (p *page) isRead() bool { return p.outcome == storage.OutcomeOK }
