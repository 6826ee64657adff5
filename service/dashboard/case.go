package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
)

const findingsPerCase, eventsPerCase = 20, 10

// casePage is about a finding, a cause or a rule, and about its fix and its waiver. It may have no crawl.
type casePage struct {
	crawlScreen
	*audit.Case
	caseForms
	About audit.RuleResult
	// Pruned is true if the crawl that was asked for is no longer kept, and the page has the current one.
	Pruned bool
	Filter segment.Filter
	// Wider links to the cause and the rule that it belongs to.
	Wider                   []look.Link
	Rows                    stretch[caseRow]
	FixEvents, WaiverEvents stretch[eventRow]

	result *audit.Result
}

type caseRow struct {
	audit.CaseFinding
	// Page leads to the dashboard's own page about its URL if Known, and else to the URL itself.
	Page  look.Link
	Known bool
	// Heading leads to its cause, in the first row of each on a page about more than one.
	Heading look.Link
}

type eventRow struct {
	At    time.Time
	Words string
}

// Described is the fix with its state in words.
func (p *casePage) Described() look.Fix { return look.DescribeFix(*p.Fix) }

// CountedElsewhere counts a rule's findings that the lists have under another rule, as they share its cause.
func (p *casePage) CountedElsewhere() (count int) {
	if p.result == nil || p.ID != p.Rule {
		return 0
	}
	for _, cause := range p.result.Select(p.ID) {
		if cause.Rule != p.Rule {
			count += cause.Count
		}
	}
	return count
}

// At returns the address of a route for an ID, with the page's crawl and filter.
func (p *casePage) At(route, id string) string {
	if p.crawl == nil {
		return address(route, p.Site.Key, "id", id)
	}
	return withFilter(p.To(route, "id", id), p.Filter)
}

func onCase(handle func(*visit, *casePage) error) handler {
	return func(v *visit, s *site) error {
		p := &casePage{crawlScreen: crawlScreen{frame: s.frame("Track or waive", "fixes")}}
		if err := p.loadAudit(v); err != nil {
			return err
		}
		var err error
		p.Case, err = audit.LoadCase(v.ctx, v.store, s.Key, strings.TrimSpace(v.query.Get("id")), p.result)
		if errors.Is(err, storage.ErrNotFound) {
			return p.missing()
		}
		if err != nil {
			return err
		}
		p.fillForms()
		return handle(v, p)
	}
}

// loadAudit finds the audit of the crawl that the query names, or else of the current one, and applies the query's filter.
func (p *casePage) loadAudit(v *visit) error {
	crawl, err := v.queriedCrawl(p.Site)
	if p.Pruned = errors.Is(err, storage.ErrNotFound); p.Pruned {
		crawl, err = v.current(p.Site)
	}
	if crawl == nil || err != nil {
		return err
	}
	p.show(crawl)
	whole, err := v.auditOf(p.Site, crawl)
	if err != nil {
		return err
	}
	p.Filter = v.queriedFilter()
	if !p.Filter.IsZero() {
		if err := v.service.Inventory().Share(v.ctx, crawl); err != nil {
			return err
		}
	}
	p.result, err = whole.Filter(v.ctx, v.store, crawl, p.Filter)
	return explainUnknownPart(crawl.ID, err)
}

func (p *casePage) missing() error {
	if p.crawl == nil {
		return userError{http.StatusNotFound, "The site has no such fix or waiver, and no finished crawl to look for findings in."}
	}
	return userError{http.StatusNotFound, fmt.Sprintf(
		"Crawl %d has no finding, cause or failed rule with that ID in %s. It may be mended: the site's Findings tab lists what is left.",
		p.crawl.ID, look.Quote(p.Filter.Describe()))}
}

func showCase(v *visit, p *casePage) error { return p.render(v, http.StatusOK) }

func (p *casePage) render(v *visit, status int) error {
	p.About = aboutRule(p.result, p.Rule)
	p.Title = p.About.Title
	here := p.At("fix", p.ID)
	p.FixEvents = stretchOf(newestFirst(p.FixHistory), v.placeIn("fix-history", eventsPerCase), here)
	p.WaiverEvents = stretchOf(newestFirst(p.WaiverHistory), v.placeIn("waiver-history", eventsPerCase), here)
	place := v.placeIn("findings", findingsPerCase).within(p.Count)
	p.Rows = stretch[caseRow]{p.rows(v, p.Findings(place.offset, place.size)), p.Count, place.pager(p.Count, here)}
	p.findWider()
	return v.render(status, "case", p)
}

// aboutRule returns a rule's words from an audit, which may be nil, or else from the built-in rules.
func aboutRule(result *audit.Result, id string) audit.RuleResult {
	if result != nil && result.Rule(id).ID != "" {
		return result.Rule(id)
	}
	for _, rule := range audit.Rules() {
		if rule.ID == id {
			return audit.RuleResult{ID: id, Title: rule.Title, Why: rule.Why, Fix: rule.Fix}
		}
	}
	return audit.RuleResult{ID: id, Title: id}
}

func newestFirst(events []audit.Event) (rows []eventRow) {
	for _, event := range slices.Backward(events) {
		rows = append(rows, eventRow{event.At, listing.Event(event)})
	}
	return rows
}

func (p *casePage) rows(v *visit, findings []audit.CaseFinding) []caseRow {
	rows := make([]caseRow, len(findings))
	var heading look.Link
	for i, finding := range findings {
		row := caseRow{CaseFinding: finding, Page: look.NewLink("", finding.URL), Known: p.knows(v, finding)}
		if row.Known {
			row.Page = p.Inside(finding.URL)
		}
		if next := p.headingOf(finding); next.Href != heading.Href {
			row.Heading = next
			heading = next
		}
		rows[i] = row
	}
	return rows
}

// knows reports whether the crawl has anything to say of a finding's URL.
func (p *casePage) knows(v *visit, finding audit.CaseFinding) bool {
	if p.crawl == nil || !finding.Absent {
		return p.crawl != nil
	}
	_, err := p.crawl.Page(v.ctx, finding.URL)
	return err == nil
}

// headingOf leads to the cause, or the part of one, that lies between a finding and what the page is about, if there is any.
func (p *casePage) headingOf(finding audit.CaseFinding) look.Link {
	switch {
	case finding.Absent || finding.ID == p.ID || finding.Part == p.ID:
	case finding.Cause != p.ID:
		return p.linkToCause(finding.Cause)
	case finding.Part != "":
		return p.linkToPart(finding)
	}
	return look.Link{}
}

func (p *casePage) linkToPart(finding audit.CaseFinding) look.Link {
	return look.Link{Href: p.At("fix", finding.Part), Text: look.Quote(finding.Message)}
}

// linkToCause takes the ID of one that the audit has.
func (p *casePage) linkToCause(id string) look.Link {
	causes := slices.Concat(p.result.Causes, p.result.Waived)
	i := slices.IndexFunc(causes, func(cause audit.Cause) bool { return cause.ID == id })
	return look.Link{Href: p.At("fix", id), Text: look.Quote(causes[i].Summary)}
}

// findWider leaves out a cause that shares its ID with its rule, as they have one page.
func (p *casePage) findWider() {
	found := p.Findings(0, 1)
	if len(found) == 0 || found[0].Absent || p.ID == p.Rule {
		return
	}
	add := func(label string, link look.Link) {
		link.Text = label + link.Text
		p.Wider = append(p.Wider, link)
	}
	finding := found[0]
	label := "Its cause: "
	if finding.Part != "" && finding.ID == p.ID {
		add(label, p.linkToPart(finding))
		label = "Its wider cause: "
	}
	if finding.Cause != p.ID && finding.Cause != p.Rule {
		add(label, p.linkToCause(finding.Cause))
	}
	add("Its rule: ", look.Link{Href: p.At("fix", p.Rule), Text: p.About.Title})
}
