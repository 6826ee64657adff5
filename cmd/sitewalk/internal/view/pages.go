package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Pages writes a list of pages.
func (s *Sheet) Pages(list *inventory.PageList) {
	if list.Total == 0 {
		s.Line("No page is known to match.")
	} else {
		s.Row("SCORE", "DEPTH", "INBOUND", "URL", "TEMPLATE", "TITLE")
	}
	for _, page := range list.Pages {
		title := shortCell(page.Title)
		if !page.Indexable {
			title += " (not indexable)"
		}
		s.Row(fmt.Sprintf("%.1f", page.LinkScore), depthCell(page.Depth, "-"),
			textutil.Number(page.Inbound), s.short(page.URL), templateCell(page), strings.TrimSpace(title))
	}
	s.Rest(len(list.Pages), list.Total)
	if list.Utility > 0 {
		s.paragraph("--utility adds %s, such as login and edit forms.", textutil.Plural(list.Utility, "utility page"))
	}
	s.Caveat("There may be more", list.Unknown)
}

func templateCell(page inventory.Page) string {
	if page.Family != "" {
		return "(utility)"
	}
	return cmp.Or(page.Template, "-")
}

// Orphans writes the pages that links do not lead to.
func (s *Sheet) Orphans(report *inventory.OrphanReport) {
	switch {
	case !report.Certain && len(report.Orphans)+len(report.Unreachable) > 0:
		s.Line("These pages are only candidates, since %s.", report.Unknown)
	case !report.Certain:
		s.Line("Which pages are orphans is unknown, since %s.", report.Unknown)
	case len(report.Orphans) == 0:
		s.Line("No indexable page is an orphan.")
	}
	list := func(heading string, pages []inventory.Orphan, total int) {
		if total > 0 {
			s.Line("%s: %s", heading, textutil.Plural(total, "page"))
		}
		for _, page := range pages {
			s.Row("  "+s.short(page.URL), "found by "+strings.ReplaceAll(string(page.FoundBy), "_", " "), shortCell(page.Title))
		}
		s.Rest(len(pages), total)
	}
	list("No link from any page that was read", report.Orphans, report.OrphansTotal)
	list("Linked, but cut off from the homepage", report.Unreachable, report.UnreachableTotal)
	list("Out of reach, but not indexable either", report.NotIndexable, report.NotIndexableTotal)
	if len(report.Orphans)+len(report.Unreachable) > 0 {
		s.Caveat("Note", report.Caveat)
	}
}

// Page writes what is known of one URL, and its references that are not alive: with full, its headings and text to the end.
func (s *Sheet) Page(page *inventory.PageDetail, notAlive []archive.Reference, full bool) {
	s.pageFields(page)
	s.notAlive(notAlive)
	const usualHeadings, usualBytes = 20, 1000
	headings, text := page.Headings, page.Text
	if !full {
		headings = headings[:min(len(headings), usualHeadings)]
		text = textutil.Truncate(text, usualBytes)
	}
	if len(headings) > 0 {
		s.Row()
	}
	for _, heading := range headings {
		s.Line("%s %s", strings.Repeat("#", heading.Level), heading.Text)
	}
	if text != "" {
		s.Row()
	}
	for block := range strings.Lines(text) {
		s.Row(strings.TrimSpace(block))
	}
	if len(headings) < len(page.Headings) || len(text) < len(page.Text) {
		s.Line("… --full shows the rest")
	} else if page.TextCut {
		s.Line("… the crawl kept no more")
	}
	if page.TextLeftOut > 0 {
		s.paragraph("--whole-text adds its menus and other surrounding text.")
	}
	s.Caveat("Note", page.Unknown)
}

func (s *Sheet) pageFields(page *inventory.PageDetail) {
	field := func(name, value string) {
		if value != "" {
			s.Row(name, value)
		}
	}
	field("URL", page.URL)
	field("Redirected from", page.RedirectedFrom)
	field("Outcome", outcomeCell(page.Outcome, page.Reason, page.Status))
	field("Detail", page.Detail)
	field("Redirects to", page.FinalURL)
	field("Utility URL", prefixed("one of ", page.Family))
	if page.Outcome != storage.OutcomeOK {
		field("Type", page.ContentType)
		return
	}
	field("Title", page.Title)
	field("Description", page.Description)
	field("Template", page.Template)
	if page.Archive {
		field("Archive", "yes: it lists other pages")
	}
	field("A later page of", page.FirstPage)
	field("Language", page.Language)
	field("Canonical", page.Canonical)
	field("Not indexable", string(page.NotIndexable))
	if page.EmptyShell {
		field("Empty shell", "yes: without JavaScript it has hardly any text")
	}
	field("Schema types", strings.Join(page.SchemaTypes, ", "))
	if page.Unknown == "" {
		field("Words", textutil.Number(page.WordCount))
	}
	field("Depth", depthCell(page.Depth, "-"))
	field("Links", fmt.Sprintf("from %s, to %s; score %.1f",
		textutil.Plural(page.Inbound, "page"), textutil.Number(page.Outbound), page.LinkScore))
	field("Broken links", strings.Join(page.BrokenLinks, " "))
	field("In a sitemap", map[bool]string{true: "yes", false: "no"}[page.InSitemap])
}

// outcomeCell writes what became of a URL, as "broken (404)".
func outcomeCell(outcome storage.Outcome, reason storage.Reason, status int) string {
	switch {
	case status != 0 && outcome != storage.OutcomeOK:
		return fmt.Sprintf("%s (%d)", outcome, status)
	case reason != "":
		return fmt.Sprintf("%s (%s)", outcome, reason)
	}
	return string(outcome)
}
