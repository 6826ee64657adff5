package dashboard

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/segment"
)

const findingsRows = 20

// findingsPage is about a whole site, or about a template or a segment of it.
type findingsPage struct {
	crawlScreen
	Filter segment.Filter
	Error  string
	Totals look.Totals
	// Templates and Segments are listed only for the whole site. NoTemplates says why a crawl with pages has none.
	Templates, Segments stretch[partRow]
	NoTemplates         string
	Causes              stretch[audit.Cause]
	Pages               stretch[*model.Row]
	// Faults counts the findings at each of the pages that are shown.
	Faults map[string]*severityCounts
	Result *audit.Result
}

// partRow is a template or a segment.
type partRow struct {
	audit.Health
	Name, Pattern, Address string
	Archive                bool
}

// Share is the healthy pages in words, and Width as a bar.
func (r partRow) Share() string { return listing.HealthyShare(r.Health) }
func (r partRow) Width() string { return look.Percent(r.Healthy, r.Pages) }

type severityCounts struct{ Errors, Warnings, Notices int }

func (c *severityCounts) add(severity audit.Severity) {
	switch severity {
	case audit.Error:
		c.Errors++
	case audit.Warning:
		c.Warnings++
	case audit.Notice:
		c.Notices++
	}
}

// InPart is [crawlScreen.To] with the template and the segment.
func (p *findingsPage) InPart(route string, pairs ...string) string {
	return withFilter(p.To(route, pairs...), p.Filter)
}

// Heading names the part, as `The template "post"`.
func (p *findingsPage) Heading() string {
	return look.Heading(look.Quote(p.Filter.Describe()))
}

// FirstOf returns where a cause matters most.
func (p *findingsPage) FirstOf(cause audit.Cause) look.Link {
	return p.Outside(listing.First(cause).URL)
}

func showFindings(v *visit, s *site) error {
	screen, err := v.openCrawl(s, "Findings")
	if err != nil {
		return err
	}
	p := &findingsPage{crawlScreen: screen}
	status := http.StatusOK
	if p.Crawl == nil {
		return v.render(status, "findings", p)
	}
	selection, err := segment.Select(v.ctx, v.store, p.crawl, v.queriedFilter())
	if unknown, ok := errors.AsType[*segment.UnknownError](err); ok {
		status = http.StatusNotFound
		p.Error = noSuchPart(p.crawl.ID, unknown) + " Choose one below."
	} else if err != nil {
		return err
	}
	if err := p.load(v, selection); err != nil {
		return err
	}
	return v.render(status, "findings", p)
}

func (p *findingsPage) load(v *visit, selection segment.Selection) error {
	p.Filter = selection.Filter
	whole, err := v.auditOf(p.Site, p.crawl)
	if err != nil {
		return err
	}
	if p.Result, err = whole.Filter(v.ctx, v.store, p.crawl, p.Filter); err != nil {
		return err
	}
	var causes []audit.Cause // They are by rule, as in the overview and the report.
	for _, group := range p.Result.Groups() {
		causes = append(causes, group.Causes...)
	}
	p.Causes = stretchOf(causes, v.placeIn("causes", findingsRows), p.InPart("findings"))
	if err := p.loadPages(v, selection); err != nil || !p.Filter.IsZero() {
		return err
	}
	return p.loadParts(v)
}

// loadPages counts the pages and URLs as the report does, and lists the best linked pages first.
func (p *findingsPage) loadPages(v *visit, selection segment.Selection) error {
	site, err := model.Of(v.ctx, p.crawl)
	if err != nil {
		return err
	}
	found := model.Filter(site.Rows, func(row *model.Row) bool { return !row.Utility() && selection.Has(row.URL) })
	pages := model.Filter(found, (*model.Row).OK)
	slices.SortStableFunc(pages, func(a, b *model.Row) int { return cmp.Compare(b.Graph.LinkScore, a.Graph.LinkScore) })
	p.Totals = look.NewTotals(len(pages), len(found), p.Result)
	p.Pages = stretchOf(pages, v.placeIn("pages", findingsRows), p.InPart("findings"))
	p.Faults = map[string]*severityCounts{}
	for _, page := range p.Pages.Items {
		p.Faults[page.URL] = &severityCounts{}
	}
	for _, cause := range p.Result.About(slices.Collect(maps.Keys(p.Faults))...) {
		for finding := range cause.Findings() {
			if counts := p.Faults[finding.URL]; counts != nil && !finding.Waived {
				counts.add(finding.Severity)
			}
		}
	}
	return nil
}

func (p *findingsPage) loadParts(v *visit) error {
	breakdown, err := p.Result.Breakdown(v.ctx, v.store, p.crawl)
	if err != nil {
		return err
	}
	var templates, segments []partRow
	for _, t := range breakdown.Templates {
		templates = append(templates, partRow{t.Health, t.Name, t.Pattern, p.To("findings", "template", t.Name), t.Archive})
	}
	for _, s := range breakdown.Segments {
		segments = append(segments, partRow{s.Health, s.Name, strings.Join(s.Patterns, " or "), p.To("findings", "segment", s.Name), false})
	}
	p.Templates = stretchOf(templates, v.placeIn("templates", findingsRows), p.To("findings"))
	p.Segments = stretchOf(segments, v.placeIn("segments", findingsRows), p.To("findings"))
	p.NoTemplates = breakdown.Unknown
	return nil
}
