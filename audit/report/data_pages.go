package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/storage"
)

// pageColumns is the page table by column, which spares each row the names of its fields.
type pageColumns struct {
	// These are indexes of texts. OwnWorst is the worst severity that is not from a site-wide cause.
	Outcome      []int `json:"outcome"`
	Title        []int `json:"title"`
	Detail       []int `json:"detail"`
	NotIndexable []int `json:"notIndexable"`
	OwnWorst     []int `json:"ownWorst"`

	Status []int `json:"status"`
	// Depth is -1 if there is no path, and InSitemap 1 or 0.
	Depth     []int     `json:"depth"`
	InSitemap []int     `json:"inSitemap"`
	Inbound   []int     `json:"inbound"`
	Outbound  []int     `json:"outbound"`
	Score     []float64 `json:"score"`
	Words     []int     `json:"words"`
	Duplicate []int     `json:"duplicate"`
	// These count all the page's findings, embedded or not.
	Errors   []int `json:"errors"`
	Warnings []int `json:"warnings"`
	Notices  []int `json:"notices"`
}

// packPages gives each outcome its own allowance, so that a flood of one hides none of the others.
func (p *packer) packPages(limits limits) (c pageColumns) {
	pages := slices.Clone(p.site.Rows)
	slices.SortStableFunc(pages, func(a, b *model.Row) int { return cmp.Compare(b.Graph.LinkScore, a.Graph.LinkScore) })
	rows, bytes := map[storage.Outcome]int{}, map[storage.Outcome]int{}
	for _, page := range pages {
		maxRows, maxBytes := limits.others, limits.otherBytes
		if page.OK() {
			maxRows, maxBytes = limits.pages, limits.pageBytes
		}
		if rows[page.Outcome] == maxRows || bytes[page.Outcome] > maxBytes {
			continue
		}
		p.bytes = 0
		p.url(page.URL)
		p.appendRow(&c, page)
		rows[page.Outcome]++
		bytes[page.Outcome] += p.bytes
	}
	return c
}

func (p *packer) appendRow(c *pageColumns, page *model.Row) {
	depth, inSitemap, detail := -1, 0, look.Quote(page.Detail)
	if page.Graph.Depth != nil {
		depth = *page.Graph.Depth
	}
	if page.Graph.InSitemap {
		inSitemap = 1
	}
	if page.Outcome == storage.OutcomeRedirect {
		detail = "to " + p.site.link(page.FinalURL).Text
	} else if page.Outcome == storage.OutcomeSkipped && slices.Contains(p.site.crawl.Incomplete, page.Reason) {
		detail = "the crawl is incomplete, as " + assess.Shortfall(page.Reason)
	}
	c.Outcome = append(c.Outcome, p.text(string(page.Outcome)))
	c.Title = append(c.Title, p.text(look.Quote(page.Title)))
	c.Detail = append(c.Detail, p.text(detail))
	c.NotIndexable = append(c.NotIndexable, p.text(string(page.NotIndexable)))
	c.OwnWorst = append(c.OwnWorst, p.text(string(p.site.own[page.ID].worst())))
	c.Status = append(c.Status, page.Status)
	c.Depth = append(c.Depth, depth)
	c.InSitemap = append(c.InSitemap, inSitemap)
	c.Inbound = append(c.Inbound, page.Graph.Inbound)
	c.Outbound = append(c.Outbound, page.Graph.Outbound)
	c.Score = append(c.Score, math.Round(page.Graph.LinkScore*100)/100)
	c.Words = append(c.Words, page.WordCount)
	c.Duplicate = append(c.Duplicate, page.Graph.DuplicateGroup)
	findings := p.site.findings[page.ID]
	c.Errors = append(c.Errors, findings.errors)
	c.Warnings = append(c.Warnings, findings.warnings)
	c.Notices = append(c.Notices, findings.notices)
}
