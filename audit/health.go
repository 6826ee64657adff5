package audit

import (
	"context"
	"math"
	"slices"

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
	partsOf, err := b.sorter()
	if err != nil {
		return nil, err
	}
	countPages(site, r.Causes, partsOf)
	scale := newScale(site)
	for _, cause := range r.Causes {
		for health, hits := range divide(cause, site, partsOf) {
			health.countCause(scale.narrow(cause, hits))
		}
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

// sorter gives the healths which a URL counts towards. Its row may be nil.
type sorter func(url string, row *model.Row) []*Health

func (b *Breakdown) sorter() (sorter, error) {
	whole, templates := []*Health{&b.Whole}, map[string][]*Health{}
	for i := range b.Templates {
		templates[b.Templates[i].Name] = []*Health{&b.Whole, &b.Templates[i].Health}
	}
	selections := make([]segment.Selection, len(b.Segments))
	for i, s := range b.Segments {
		var err error
		if selections[i], err = s.Selection(); err != nil {
			return nil, err
		}
	}
	segmentsOf := remembering(func(url string) (parts []*Health) {
		for i, selection := range selections {
			if selection.Has(url) {
				parts = append(parts, &b.Segments[i].Health)
			}
		}
		return parts
	})
	return func(url string, row *model.Row) []*Health {
		parts := whole
		if row != nil && templates[row.Graph.Template] != nil {
			parts = templates[row.Graph.Template]
		}
		if len(selections) == 0 {
			return parts
		}
		return slices.Concat(parts, segmentsOf(url))
	}, nil
}

func countPages(site *model.Site, causes []Cause, partsOf sorter) {
	faulty := make([]bool, len(site.Rows))
	for _, cause := range causes {
		for _, h := range cause.hits {
			if row := h.RowIn(site); row != nil && h.Note.Severity.AtLeast(Warning) {
				faulty[row.ID] = true
			}
		}
	}
	for _, page := range site.HTMLPages() {
		if page.Utility() {
			continue
		}
		for _, health := range partsOf(page.URL, page) {
			health.countPage(page, faulty[page.ID])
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

// divide gives each part its share of a cause's hits. One that has them all gets no copy.
func divide(cause Cause, site *model.Site, partsOf sorter) map[*Health][]hit {
	sizes := map[*Health]int{}
	for _, h := range cause.hits {
		for _, part := range partsOf(h.URL, h.RowIn(site)) {
			sizes[part]++
		}
	}
	shares := map[*Health][]hit{}
	for part, size := range sizes {
		if shares[part] = cause.hits; size < len(cause.hits) {
			shares[part] = make([]hit, 0, size)
		}
	}
	for _, h := range cause.hits {
		for _, part := range partsOf(h.URL, h.RowIn(site)) {
			if share := shares[part]; len(share) < len(cause.hits) {
				shares[part] = append(share, h)
			}
		}
	}
	return shares
}

func (h *Health) countCause(cause Cause) {
	switch cause.Severity {
	case Error:
		h.Errors++
	case Warning:
		h.Warnings++
	case Notice:
		h.Notices++
	}
	h.Findings += cause.Count
	h.Worst = append(h.Worst, cause)
	rank(h.Worst)
	h.Worst = slices.Delete(h.Worst, min(len(h.Worst), worstCauses), len(h.Worst))
}
