package engine

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/references"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Reference is audit.Reference.
type Reference struct {
	URL    string
	Role   storage.Role
	Text   string
	Region storage.Region
	Loaded bool
	Result *storage.CheckResult
}

// checked is what an audit knows of references. Each part is read on first use, so a crawl without checks pays for none.
type checked struct {
	finder  *references.Finder
	results map[string]*storage.CheckResult
	// last are the references of lastPage, which several rules ask for in turn.
	last     []Reference
	lastPage *Page
}

// References returns the assets and outside URLs that a page names, whether or not they were checked.
func (p *Pass) References(page *Page) []Reference {
	s := p.site
	if s.checked.lastPage == page {
		return s.checked.last
	}
	links := func(yield func(storage.Link) bool) {
		for i := range page.Links {
			if !yield(page.Links[i].Link) {
				return
			}
		}
	}
	s.checked.lastPage = page
	s.checked.last = s.referencesIn(page.Record, links, &page.Details)
	return s.checked.last
}

// CheckResult returns what the crawl's checks found at a URL, or nil if they did not ask.
func (p *Pass) CheckResult(url string) *storage.CheckResult { return p.site.CheckResults()[url] }

// CheckResults yields all that the crawl's checks found, in no order.
func (p *Pass) CheckResults() iter.Seq[*storage.CheckResult] {
	return maps.Values(p.site.CheckResults())
}

// CheckResults returns what the crawl's checks found, by URL. A failure goes to Err.
func (s *Site) CheckResults() map[string]*storage.CheckResult {
	if s.checked.results == nil && len(s.Crawl.Checks) > 0 && s.Err == nil {
		s.checked.results, s.Err = s.Model.CheckResults(s.ctx)
	}
	return s.checked.results
}

// ReferencesAt reads the references of a page or a redirect. The record may be nil. A failure goes to Err.
func (s *Site) ReferencesAt(r *Record) []Reference {
	if r == nil || s.finder() == nil {
		return nil
	}
	if reference, ok := s.finder().OfRedirect(r.Page); ok {
		return []Reference{s.withResult(reference)}
	}
	if !r.OK() {
		return nil
	}
	var found []Reference
	for page, err := range s.Model.Read(s.ctx, []*model.Row{s.Model.Rows[r.Index]}, model.Links|model.Details) {
		if err != nil {
			s.Err = cmp.Or(s.Err, err)
			return nil
		}
		found = s.referencesIn(r, slices.Values(page.Links), &page.Details)
	}
	return found
}

func (s *Site) referencesIn(r *Record, links iter.Seq[storage.Link], details *storage.Details) (found []Reference) {
	if s.finder() == nil {
		return nil
	}
	for reference := range s.finder().OfPage(r.Page, links, details) {
		found = append(found, s.withResult(reference))
	}
	return found
}

func (s *Site) withResult(r references.Reference) Reference {
	return Reference{URL: r.URL, Role: r.Role, Text: r.Text, Region: r.Region, Loaded: r.Loaded, Result: s.CheckResults()[r.URL]}
}

// finder returns nil once the audit has failed.
func (s *Site) finder() *references.Finder {
	if s.checked.finder == nil && s.Err == nil {
		s.checked.finder, s.Err = references.New(s.ctx, &s.Crawl.Crawl, s.Model)
	}
	return s.checked.finder
}
