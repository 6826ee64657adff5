package report

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// data is what the script draws from; scripts/data.js is its reader. Each URL and each text is
// there once, and is referred to by its index.
type data struct {
	// Origin completes the URLs that start with a slash.
	Origin string `json:"origin"`
	// URLs starts with those of Pages, in the same order.
	URLs []string `json:"urls"`
	// Texts starts with the empty one.
	Texts []string `json:"texts"`
	// HasGraph is false if depths, link counts and scores mean nothing, and HasContent if
	// titles and word counts were not kept.
	HasGraph   bool `json:"hasGraph"`
	HasContent bool `json:"hasContent"`
	// Commands are those that the script suggests, if the report has any.
	Commands packedCommands `json:"commands"`

	Pages  pageColumns   `json:"pages"`
	Notes  noteColumns   `json:"notes"`
	Lists  []packedList  `json:"lists,omitempty"`
	Chains []packedChain `json:"chains,omitempty"`
	Parts  []packedPart  `json:"parts,omitempty"`
}

type packedChain struct {
	// Statuses[i] is what URLs[i] answered, or 0 if that is not known.
	URLs     []int     `json:"urls"`
	Statuses []int     `json:"statuses"`
	Label    string    `json:"label"`
	Tone     look.Tone `json:"tone"`
}

type pool[T comparable] struct {
	values  []T
	indexes map[T]int
}

func (p *pool[T]) add(value T) (index int, isNew bool) {
	if index, ok := p.indexes[value]; ok {
		return index, false
	}
	if p.indexes == nil {
		p.indexes = map[T]int{}
	}
	p.indexes[value] = len(p.values)
	p.values = append(p.values, value)
	return len(p.values) - 1, true
}

func (p *pool[T]) cut(n int) {
	for _, value := range p.values[n:] {
		delete(p.indexes, value)
	}
	p.values = p.values[:n]
}

// packer builds the data, and counts the bytes of text that go into it.
type packer struct {
	site        *site
	limits      limits
	urls, texts pool[string]
	notes       pool[note]
	bytes       int
	// ownCauses has the IDs of those in the site's ownAudit.
	ownCauses map[string]bool
}

func (p *packer) url(url string) int   { return p.intern(&p.urls, urls.Short(p.site.home, url)) }
func (p *packer) text(text string) int { return p.intern(&p.texts, text) }

func (p *packer) intern(into *pool[string], value string) int {
	index, isNew := into.add(value)
	if isNew {
		p.bytes += jsonSize(value)
	}
	return index
}

// jsonSize is about how long a string is once escaped, which for markup is several times its length.
func jsonSize(text string) int {
	size := len(text) + len(`"",`)
	for i := range len(text) {
		switch text[i] {
		case '<', '>', '&':
			size += len(`\u003c`) - 1
		case '"', '\\':
			size++
		}
	}
	return size
}

func pack(s *site, limits limits) data {
	p := &packer{site: s, limits: limits, ownCauses: causeIDs(s.ownAudit)}
	p.text("")
	d := data{HasGraph: whyNoGraph(s) == "", HasContent: !s.isMinimal(), Commands: packCommands(s)}
	if urls.IsWeb(s.home) {
		d.Origin = urls.Origin(s.home)
	}
	d.Pages = p.packPages()
	d.Chains = p.packChains()
	d.Lists, d.Notes = p.packFindings()
	d.URLs, d.Texts = p.urls.values, p.texts.values
	d.Parts = packParts(s, d)
	return d
}

func (p *packer) packChains() (chains []packedChain) {
	p.bytes = 0
	for _, start := range first(p.site.chains, p.limits.chains) {
		if p.bytes > p.limits.chainBytes {
			break
		}
		var chain packedChain
		for _, hop := range start.Redirects {
			chain.URLs = append(chain.URLs, p.url(hop.URL))
			chain.Statuses = append(chain.Statuses, hop.Status)
		}
		status := 0
		if end := p.site.Row(start.FinalURL); end != nil && !isEndless(start) {
			status = end.Status
		}
		chain.URLs = append(chain.URLs, p.url(start.FinalURL))
		chain.Statuses = append(chain.Statuses, status)
		chain.Label, chain.Tone = p.site.judgeChain(start)
		chains = append(chains, chain)
	}
	return chains
}

// limits bound what is embedded, so that no crawl makes a file too big to send or to open.
// Totals and charts always count everything.
type limits struct {
	// pages bounds the table's rows for pages that were read, and others those of each other outcome.
	pages, others int
	causes        int
	findings      int
	chains        int
	// These bound the text of each, for sites whose every URL is long.
	pageBytes, otherBytes, findingBytes, chainBytes int
}

func defaultLimits() limits {
	return limits{
		pages: 20_000, others: 2_000, causes: 10_000, findings: 200_000, chains: 1_000,
		pageBytes: 3 << 20, otherBytes: 256 << 10, findingBytes: 2 << 20, chainBytes: 512 << 10,
	}
}

// fairShare returns the most that each of some lists may keep for all to fit a budget. So the
// long lists are cut, and the short ones stay whole.
func fairShare(sizes []int, budget int) int {
	return sort.Search(budget, func(share int) bool {
		total := 0
		for _, size := range sizes {
			total += min(size, share+1)
		}
		return total > budget
	})
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// pageColumns is the page table by column, which spares each row the names of its fields.
type pageColumns struct {
	// These are indexes of texts. OwnWorst is the worst severity that is not from a site-wide cause.
	Outcome      []int `json:"outcome"`
	Title        []int `json:"title"`
	Detail       []int `json:"detail"`
	NotIndexable []int `json:"notIndexable"`
	OwnWorst     []int `json:"ownWorst"`
	Template     []int `json:"template"`
	Family       []int `json:"family"`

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
	Errors   []int32 `json:"errors"`
	Warnings []int32 `json:"warnings"`
	Notices  []int32 `json:"notices"`
}

// packPages gives each outcome its own allowance, and utility URLs another, so that a flood of one hides none of the others.
func (p *packer) packPages() (c pageColumns) {
	type allowance struct {
		outcome storage.Outcome
		utility bool
	}
	pages := slices.Clone(p.site.listed)
	slices.SortFunc(pages, func(a, b *model.Row) int { return cmp.Or(cmp.Compare(b.Graph.LinkScore, a.Graph.LinkScore), a.ID-b.ID) })
	rows, bytes := map[allowance]int{}, map[allowance]int{}
	for _, page := range pages {
		kind := allowance{page.Outcome, page.Utility()}
		maxRows, maxBytes := p.limits.others, p.limits.otherBytes
		if page.OK() && !page.Utility() {
			maxRows, maxBytes = p.limits.pages, p.limits.pageBytes
		}
		if rows[kind] == maxRows || bytes[kind] > maxBytes {
			continue
		}
		p.bytes = 0
		p.url(page.URL)
		p.appendRow(&c, page)
		rows[kind]++
		bytes[kind] += p.bytes
	}
	return c
}

func (p *packer) appendRow(c *pageColumns, page *model.Row) {
	detail := look.Quote(fetch.PublicDetail(page.Reason, page.Detail))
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
	c.Template = append(c.Template, p.text(look.Quote(page.Graph.Template)))
	c.Family = append(c.Family, p.text(look.Quote(page.Graph.Family)))
	c.Status = append(c.Status, page.Status)
	c.Depth = append(c.Depth, *cmp.Or(page.Graph.Depth, new(-1)))
	c.InSitemap = append(c.InSitemap, bit(page.Graph.InSitemap))
	c.Inbound = append(c.Inbound, page.Graph.Inbound)
	c.Outbound = append(c.Outbound, page.Graph.Outbound)
	c.Score = append(c.Score, math.Round(page.Graph.LinkScore*100)/100)
	c.Words = append(c.Words, page.WordCount)
	c.Duplicate = append(c.Duplicate, p.site.duplicateGroups[page])
	findings := p.site.findings[page.ID]
	c.Errors = append(c.Errors, findings.errors)
	c.Warnings = append(c.Warnings, findings.warnings)
	c.Notices = append(c.Notices, findings.notices)
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
