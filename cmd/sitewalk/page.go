package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) pageCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "page URL",
		Short:   "Show what a crawl knows of one page",
		Example: "  sitewalk page /pricing",
		Args:    oneArgument("a URL or a path"),
	}
	var options inventory.DetailOptions
	full := command.Flags().Bool("full", false, "print its headings and text to the end, as --json does")
	command.Flags().BoolVar(&options.WholeText, "whole-text", false, "print its menus, asides and footers too; implies --full")
	return answerOnSheet(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (*inventory.PageDetail, error) {
		page, err := inv.Detail(ctx, crawl, command.Flags().Arg(0), options)
		if err != nil {
			return nil, hint(err, "pages")
		}
		out.pageFields(page)
		out.pageContent(page, *full || options.WholeText)
		out.doubt("Note", page.Unknown)
		return page, nil
	})
}

func (s *sheet) pageFields(page *inventory.PageDetail) {
	field := func(name, value string) {
		if value != "" {
			s.row(name, value)
		}
	}
	field("URL", page.URL)
	field("Redirected from", page.RedirectedFrom)
	field("Outcome", outcomeCell(page.Outcome, page.Reason, page.Status))
	field("Detail", page.Detail)
	field("Redirects to", page.FinalURL)
	if page.Outcome != storage.OutcomeOK {
		field("Type", page.ContentType)
		return
	}
	field("Title", page.Title)
	field("Description", page.Description)
	field("Language", page.Language)
	field("Canonical", page.Canonical)
	field("Not indexable", string(page.NotIndexable))
	field("Schema types", strings.Join(page.SchemaTypes, ", "))
	if page.Unknown == "" {
		field("Words", textutil.Number(page.WordCount))
	}
	field("Depth", depthCell(page.Depth))
	field("Links", fmt.Sprintf("from %s, to %s; score %.1f", textutil.Plural(page.Inbound, "page"), textutil.Number(page.Outbound), page.LinkScore))
	field("Broken links", strings.Join(page.BrokenLinks, " "))
	field("In a sitemap", map[bool]string{true: "yes", false: "no"}[page.InSitemap])
}

func (s *sheet) pageContent(page *inventory.PageDetail, full bool) {
	const usualHeadings, usualBytes = 20, 1000
	headings, text := page.Headings, page.Text
	if !full {
		headings, text = headings[:min(len(headings), usualHeadings)], textutil.Truncate(text, usualBytes)
	}
	if len(headings) > 0 {
		s.row()
	}
	for _, heading := range headings {
		s.line("%s %s", strings.Repeat("#", heading.Level), heading.Text)
	}
	if text != "" {
		s.row()
	}
	for block := range strings.Lines(text) {
		s.row(strings.TrimSpace(block))
	}
	if len(headings) < len(page.Headings) || len(text) < len(page.Text) {
		s.line("… --full shows the rest")
	} else if page.TextCut {
		s.line("… the crawl kept no more")
	}
	if page.TextLeftOut > 0 {
		s.row()
		s.line("--whole-text adds its menus and other surrounding text.")
	}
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

func (a *app) linksCommand() *cobra.Command {
	var options inventory.LinkOptions
	var limit sheetLimit
	command := &cobra.Command{
		Use:     "links URL",
		Short:   "List the links on a page, or those that lead to it",
		Example: "  sitewalk links /pricing --internal\n  sitewalk links /pricing --inbound --content",
		Args:    oneArgument("a URL or a path"),
	}
	inbound := command.Flags().Bool("inbound", false, "list the links that lead to it")
	command.Flags().BoolVar(&options.ContentOnly, "content", false, "leave out the links of menus and other templates")
	command.Flags().BoolVar(&options.InternalOnly, "internal", false, "leave out the links that leave the site, which no inbound link does")
	limit.add(command, "links", 50)
	return answerOnSheet(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (*inventory.PageLinks, error) {
		find, relation := inv.OutboundLinks, "on"
		if *inbound {
			find = inv.InboundLinks
		}
		found, err := find(ctx, crawl, command.Flags().Arg(0), options)
		if err != nil {
			return nil, hint(err, "pages")
		}
		total, sources := len(found.Links), map[string]bool{}
		for _, link := range found.Links {
			sources[link.Source] = true
		}
		if *inbound {
			relation = "from " + textutil.Plural(len(sources), "page") + " to"
		}
		if found.Links = found.Links[:limit.of(a, total)]; found.RedirectedFrom != "" {
			out.line("%s redirects to %s.", out.short(found.RedirectedFrom), out.short(found.URL))
		}
		out.line("%s %s %s", textutil.Plural(total, "link"), relation, out.short(found.URL))
		bare := storeio.IsMinimal(&crawl.Crawl)
		for _, link := range found.Links {
			out.pageLink(link, *inbound, bare)
		}
		out.rest(len(found.Links), total)
		out.doubt("There may be more", found.Unknown)
		return found, nil
	})
}

// pageLink writes a link. Of a bare one, the crawl kept neither the text nor the place.
func (s *sheet) pageLink(link inventory.PageLink, inbound, bare bool) {
	place, url, notes := "content", link.Target, strings.Fields(link.Rel)
	if !link.Content {
		if place = string(link.Region); link.Region == "" || link.Region == storage.RegionMain {
			place = "template"
		}
	}
	if link.Count > 1 {
		notes = append(notes, textutil.Plural(link.Count, "time"))
	}
	switch {
	case inbound && link.FinalURL != "":
		url, notes = link.Source, append(notes, "through "+s.short(link.Target))
	case inbound:
		url = link.Source
	case link.FinalURL != "" && link.Reason != "":
		notes = append(notes, fmt.Sprintf("redirects to %s (%s)", s.short(link.FinalURL), link.Reason))
	case link.FinalURL != "":
		notes = append(notes, "redirects to "+s.short(link.FinalURL))
	case link.Outcome != "" && link.Outcome != storage.OutcomeOK:
		notes = append(notes, outcomeCell(link.Outcome, link.Reason, link.Status))
	}
	if bare {
		s.row("  "+s.short(url), strings.Join(notes, ", "))
		return
	}
	text := anchorCell(link.Anchor)
	if len(notes) > 0 {
		text += "  " + strings.Join(notes, ", ")
	}
	s.row("  "+place, s.short(url), text)
}
