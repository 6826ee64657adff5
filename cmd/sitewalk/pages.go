package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/reasons"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) pagesCommand() *cobra.Command {
	var options inventory.PageOptions
	var limit sheetLimit
	command := &cobra.Command{
		Use:     "pages",
		Short:   "List a site's pages",
		Example: "  sitewalk pages --prefix /blog/ --order depth\n  sitewalk pages --schema-type Product --indexable --json",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&options.Prefix, "prefix", "", "list only pages whose URL starts with this URL or `path`")
	flags.StringVar(&options.Language, "language", "", "list only pages in the language with this `tag`, such as en")
	flags.StringVar(&options.SchemaType, "schema-type", "", "list only pages with structured data of this `type`")
	flags.BoolVar(&options.IndexableOnly, "indexable", false, "list only indexable pages")
	flags.StringVar((*string)(&options.Order), "order", string(inventory.ByLinkScore), "the `order`: link_score, depth or url")
	limit.add(command, "pages", 50)
	return answerOnSheet(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) ([]inventory.Page, error) {
		pages, err := inv.Pages(ctx, crawl, options)
		if err != nil {
			return nil, err
		}
		if len(pages) == 0 {
			out.line("No page matches.")
		} else {
			out.row("SCORE", "DEPTH", "INBOUND", "URL", "TITLE")
		}
		shown := pages[:limit.of(a, len(pages))]
		for _, page := range shown {
			title := shortCell(page.Title)
			if !page.Indexable {
				title += " (not indexable)"
			}
			out.row(fmt.Sprintf("%.1f", page.LinkScore), depthCell(page.Depth), words.Number(page.Inbound), out.short(page.URL), strings.TrimSpace(title))
		}
		out.rest(len(shown), len(pages))
		out.doubt("There may be more", reasons.Incomplete(&crawl.Crawl))
		return shown, nil
	})
}

func (a *app) orphansCommand() *cobra.Command {
	var limit sheetLimit
	command := &cobra.Command{Use: "orphans", Short: "List the pages that links do not lead to", Args: cobra.NoArgs}
	limit.add(command, "pages of each sort", 50)
	return answerOnSheet(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (*inventory.OrphanReport, error) {
		report, err := inv.Orphans(ctx, crawl)
		if err != nil {
			return nil, err
		}
		switch {
		case !report.Certain && len(report.Orphans)+len(report.Isolated) > 0:
			out.line("These pages are only candidates, since %s.", report.Unknown)
		case !report.Certain:
			out.line("Which pages are orphans is unknown, since %s.", report.Unknown)
		case len(report.Orphans) == 0:
			out.line("No indexable page is an orphan.")
		}
		list := func(heading string, pages []inventory.Orphan) []inventory.Orphan {
			shown := pages[:limit.of(a, len(pages))]
			if len(pages) > 0 {
				out.line("%s: %s", heading, words.Plural(len(pages), "page"))
			}
			for _, page := range shown {
				out.row("  "+out.short(page.URL), "found by "+strings.ReplaceAll(string(page.FoundBy), "_", " "), shortCell(page.Title))
			}
			out.rest(len(shown), len(pages))
			return shown
		}
		report.Orphans = list("No link from any page that was read", report.Orphans)
		report.Isolated = list("Linked, but cut off from the homepage", report.Isolated)
		report.NotIndexable = list("Out of reach, but not indexable either", report.NotIndexable)
		if len(report.Orphans)+len(report.Isolated) > 0 {
			out.doubt("Note", report.Caveat)
		}
		return report, nil
	})
}
