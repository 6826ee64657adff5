package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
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
	pages := slices.Clone(p.site.pages)
	slices.SortStableFunc(pages, func(a, b *page) int { return cmp.Compare(b.graph.LinkScore, a.graph.LinkScore) })
	rows, bytes := map[storage.Outcome]int{}, map[storage.Outcome]int{}
	for _, page := range pages {
		maxRows, maxBytes := limits.others, limits.otherBytes
		if page.isRead() {
			maxRows, maxBytes = limits.pages, limits.pageBytes
		}
		if rows[page.outcome] == maxRows || bytes[page.outcome] > maxBytes {
			continue
		}
		p.bytes = 0
		p.url(page.url)
		p.appendRow(&c, page)
		rows[page.outcome]++
		bytes[page.outcome] += p.bytes
	}
	return c
}

func (p *packer) appendRow(c *pageColumns, page *page) {
	depth, inSitemap, detail := -1, 0, page.detail
	if page.graph.Depth != nil {
		depth = *page.graph.Depth
	}
	if page.graph.InSitemap {
		inSitemap = 1
	}
	if page.outcome == storage.OutcomeRedirect {
		detail = "to " + p.site.link(page.finalURL).Text
	} else if page.outcome == storage.OutcomeSkipped && slices.Contains(p.site.crawl.Incomplete, page.reason) {
		detail = "the crawl is incomplete, as " + assess.Shortfall(page.reason)
	}
	c.Outcome = append(c.Outcome, p.text(string(page.outcome)))
	c.Title = append(c.Title, p.text(page.title))
	c.Detail = append(c.Detail, p.text(detail))
	c.NotIndexable = append(c.NotIndexable, p.text(string(page.notIndexable)))
	c.OwnWorst = append(c.OwnWorst, p.text(string(page.own.worst())))
	c.Status = append(c.Status, page.status)
	c.Depth = append(c.Depth, depth)
	c.InSitemap = append(c.InSitemap, inSitemap)
	c.Inbound = append(c.Inbound, page.graph.Inbound)
	c.Outbound = append(c.Outbound, page.graph.Outbound)
	c.Score = append(c.Score, math.Round(page.graph.LinkScore*100)/100)
	c.Words = append(c.Words, page.words)
	c.Duplicate = append(c.Duplicate, page.graph.DuplicateGroup)
	c.Errors = append(c.Errors, page.findings.errors)
	c.Warnings = append(c.Warnings, page.findings.warnings)
	c.Notices = append(c.Notices, page.findings.notices)
}
