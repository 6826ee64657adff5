package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// site is what all rules share of one crawl: everything but its pages' bulky parts.
type site struct {
	ctx     context.Context
	store   storage.Storage
	crawl   *archive.Crawl
	model   *model.Site
	options sitewalk.Options
	scope   urls.Scope
	limits  Thresholds
	report  *assess.Report
	// failedLinks owns up to the links on URLs that may have failed only for the moment.
	failedLinks string
	// home is the homepage, or the start URL of a crawl that has none.
	home string
	// previous is the crawl to compare with, or nil.
	previous *archive.Crawl
	before   *model.Site
	// rechecking is true if the crawl is a recheck's.
	rechecking bool

	records    []*Record
	totalScore float64
	// robots has each origin's robots.txt.
	robots map[string]*robotsFile

	// These are worked out when a rule first asks.
	sitemaps    *sitemapFacts
	copies      *duplicates
	mostOffSite *bool

	// reading is true once the rules have had their chance to ask for pages.
	reading bool
	err     error
}

func openSite(ctx context.Context, store storage.Storage, crawl *archive.Crawl, limits Thresholds) (*site, error) {
	if !crawl.State.Ended() {
		return nil, fmt.Errorf("crawl %d of %s is %s; only one that has ended can be audited", crawl.ID, crawl.Site, crawl.State)
	}
	s := &site{
		ctx: ctx, store: store, crawl: crawl, limits: limits.withDefaults(),
		home: cmp.Or(crawl.Home, crawl.StartURL),
	}
	var err error
	if s.options, err = storeio.Options[sitewalk.Options](&crawl.Crawl); err != nil {
		return nil, err
	}
	if s.model, err = model.Of(ctx, crawl); err != nil {
		return nil, err
	}
	s.scope = scopeOf(crawl, s.options)
	if s.report, err = assessed.Report(ctx, store, crawl); err != nil {
		return nil, err
	}
	s.failedLinks = s.report.FailedLinks(s.home)
	s.wrapRows()
	return s, s.readRobots()
}

func scopeOf(crawl *archive.Crawl, o sitewalk.Options) urls.Scope {
	return urls.NewScope(crawl.StartURL, o.Scope == sitewalk.ScopeDomain, o.Include, o.Exclude)
}

// wrapRows gives each row of the model its record.
func (s *site) wrapRows() {
	records := make([]Record, len(s.model.Rows))
	s.records = make([]*Record, len(records))
	for i, row := range s.model.Rows {
		r := &records[i]
		s.records[i] = r
		r.URL = row.URL
		r.Page = row.Page
		s.totalScore += row.Graph.LinkScore
		if row.Final != nil {
			r.final = &records[row.Final.ID]
		}
		if !r.redirects() {
			continue
		}
		for _, hop := range r.Redirects[min(1, len(r.Redirects)):] {
			if through := s.model.Row(hop.URL); through != nil {
				records[through.ID].hop = true
			}
		}
		if r.final != nil {
			r.final.hop = true
		}
	}
}

func (s *site) record(url string) *Record {
	if row := s.model.Row(url); row != nil {
		return s.records[row.ID]
	}
	return nil
}

// listed reports whether the crawl read a list of URLs, and followed no link.
func (s *site) listed() bool { return len(s.options.URLs) > 0 }

// isHomepage reports whether a URL is the site's homepage. A list of URLs may start from any page.
func (s *site) isHomepage(url string) bool {
	return url == s.home && (!s.listed() || s.rechecking || urls.RequestURI(url) == "/")
}

func (s *site) minimal() bool { return s.options.Keep == sitewalk.KeepMinimal }

// local reports whether the site is not on the public internet.
func (s *site) local() bool { return urls.IsLocal(s.home) }

func (s *site) score(url string) float64 {
	if record := s.record(url); record != nil {
		return record.Graph.LinkScore
	}
	return 0
}

// bestFirst sorts records by link score, and keeps the order of equals.
func bestFirst(records []*Record) {
	slices.SortStableFunc(records, func(a, b *Record) int { return cmp.Compare(b.Graph.LinkScore, a.Graph.LinkScore) })
}

// eachRecord has visit called with every record, once all pages have been read.
func (p *Pass) eachRecord(visit func(*Record)) {
	p.Finally(func() {
		for _, record := range p.records {
			visit(record)
		}
	})
}

// target returns the record of a URL that a page names. If the crawl cannot say what that leads to,
// the result is nil and the rule is unknown for the URL.
func (p *Pass) target(url string) *Record {
	record := p.record(url)
	switch {
	case record == nil && !p.scope.HasHost(url):
		p.Unknown("URLs on other sites are not requested", url)
	case record == nil || record.unread() && !record.disallowed() && !record.redirects():
		p.Unknown(reasonNotRead, url)
	default:
		return record
	}
	return nil
}

const reasonNotRead = "the crawl did not read every URL concerned"
