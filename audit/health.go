package audit

import (
	"context"
	"math"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Breakdown is an audit by template and by segment.
type Breakdown struct {
	Site  string `json:"site"`
	Crawl int64  `json:"crawl"`
	// Whole is the health of the whole site.
	Whole Health `json:"whole"`
	// Templates has the largest first, and Segments is in order of name.
	Templates []TemplateHealth `json:"templates"`
	Segments  []SegmentHealth  `json:"segments"`
	// Families are the utility URLs, which count as pages nowhere here.
	Families []storage.Family `json:"families"`
	// Unknown says why a crawl that has pages has no templates.
	Unknown string `json:"unknown,omitempty"`
}

// TemplateHealth is the health of a [storage.Template], whose fields these are.
type TemplateHealth struct {
	Name    string `json:"name"`
	Pattern string `json:"pattern"`
	Archive bool   `json:"archive"`
	Health
}

// SegmentHealth is the health of a segment.
type SegmentHealth struct {
	segment.Segment
	Health
}

// Health is how some pages fare in an audit. Waived findings do not count.
type Health struct {
	Pages     int `json:"pages"`
	Indexable int `json:"indexable"`
	// Example is the URL of one of the pages.
	Example string `json:"example,omitempty"`
	// Errors, Warnings and Notices count causes, as [Result.Filter] gives them, and Findings the findings of them all.
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notices  int `json:"notices"`
	Findings int `json:"findings"`
	// Healthy counts the pages without an error or a warning. HealthyShare is their part of Pages, from 0 to 1.
	Healthy      int     `json:"healthy"`
	HealthyShare float64 `json:"healthy_share"`
	// Worst are the first three causes.
	Worst []Cause `json:"worst"`
}

const worstCauses = 3

// Breakdown returns the health of each template of the audit's crawl, and of each segment that its site has now.
func (r *Result) Breakdown(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Breakdown, error) {
	segments, err := segment.List(ctx, store, crawl.Site)
	if err != nil {
		return nil, err
	}
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return nil, err
	}
	b := newBreakdown(crawl, segments)
	partsOf, err := b.sorter(site)
	if err != nil {
		return nil, err
	}
	countPages(site, r.Causes, partsOf)
	for health, causes := range divide(r.Causes, newScale(site), partsOf) {
		health.countCauses(causes)
	}
	if len(b.Templates) == 0 && b.Whole.Pages > 0 {
		b.Unknown = "the crawl was stored by an earlier release, which did not look for templates or utility URLs"
		if crawl.Summary == nil {
			b.Unknown = "the crawl did not finish"
		}
	}
	return b, ctx.Err()
}

func newBreakdown(crawl *archive.Crawl, segments []segment.Segment) *Breakdown {
	blank := Health{Worst: []Cause{}}
	b := &Breakdown{
		Site: crawl.Site, Crawl: crawl.ID, Whole: blank,
		Templates: []TemplateHealth{}, Segments: []SegmentHealth{}, Families: []storage.Family{},
	}
	for _, s := range segments {
		b.Segments = append(b.Segments, SegmentHealth{s, blank})
	}
	if crawl.Summary == nil {
		return b
	}
	b.Families = append(b.Families, crawl.Summary.Families...)
	for _, t := range crawl.Summary.Templates {
		b.Templates = append(b.Templates, TemplateHealth{t.Name, t.Pattern, t.Archive, Health{Example: t.Example, Worst: blank.Worst}})
	}
	return b
}

// sorter returns a function that gives the healths which a URL counts towards.
func (b *Breakdown) sorter(site *model.Site) (func(url string) []*Health, error) {
	templates := map[string]*Health{}
	for i := range b.Templates {
		templates[b.Templates[i].Name] = &b.Templates[i].Health
	}
	selections := make([]segment.Selection, len(b.Segments))
	for i, s := range b.Segments {
		var err error
		if selections[i], err = s.Selection(); err != nil {
			return nil, err
		}
	}
	return remembering(func(url string) []*Health {
		parts := []*Health{&b.Whole}
		if row := site.Row(url); row != nil && templates[row.Graph.Template] != nil {
			parts = append(parts, templates[row.Graph.Template])
		}
		for i, selection := range selections {
			if selection.Has(url) {
				parts = append(parts, &b.Segments[i].Health)
			}
		}
		return parts
	}), nil
}

func countPages(site *model.Site, causes []Cause, partsOf func(url string) []*Health) {
	faulty := map[string]bool{}
	for _, cause := range causes {
		for _, h := range cause.hits {
			if h.Note.Severity.AtLeast(Warning) {
				faulty[h.URL] = true
			}
		}
	}
	for _, page := range site.HTMLPages() {
		if page.Utility() {
			continue
		}
		for _, health := range partsOf(page.URL) {
			health.countPage(page, faulty[page.URL])
		}
	}
}

func (h *Health) countPage(page *model.Row, isFaulty bool) {
	h.Pages++
	if h.Example == "" {
		h.Example = page.URL
	}
	if page.Indexable {
		h.Indexable++
	}
	if !isFaulty {
		h.Healthy++
	}
	h.HealthyShare = math.Round(float64(h.Healthy)/float64(h.Pages)*1e6) / 1e6
}

// divide gives each part its share of each cause, in one pass over the findings.
func divide(causes []Cause, scale scale, partsOf func(url string) []*Health) map[*Health][]Cause {
	divided := map[*Health][]Cause{}
	for _, cause := range causes {
		shares := map[*Health][]hit{}
		for _, h := range cause.hits {
			for _, part := range partsOf(h.URL) {
				shares[part] = append(shares[part], h)
			}
		}
		for part, hits := range shares {
			divided[part] = append(divided[part], scale.narrow(cause, hits))
		}
	}
	return divided
}

func (h *Health) countCauses(causes []Cause) {
	counts := map[Severity]int{}
	for _, cause := range causes {
		counts[cause.Severity]++
	}
	h.Errors = counts[Error]
	h.Warnings = counts[Warning]
	h.Notices = counts[Notice]
	h.Findings = CountFindings(causes)
	rank(causes)
	h.Worst = append([]Cause{}, causes[:min(len(causes), worstCauses)]...)
}
