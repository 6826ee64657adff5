package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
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
	flags.StringVar((*string)(&options.Order), "order", string(inventory.OrderByLinkScore), "the `order`: link_score, depth or url")
	limit.add(command, "pages", 50)
	return answerOnSheet(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (*inventory.PageList, error) {
		options.Window = limit.window(a)
		list, err := inv.Pages(ctx, crawl, options)
		if err != nil {
			return nil, err
		}
		if list.Total == 0 {
			out.line("No page is known to match.")
		} else {
			out.row("SCORE", "DEPTH", "INBOUND", "URL", "TITLE")
		}
		for _, page := range list.Pages {
			title := shortCell(page.Title)
			if !page.Indexable {
				title += " (not indexable)"
			}
			out.row(fmt.Sprintf("%.1f", page.LinkScore), depthCell(page.Depth), textutil.Number(page.Inbound), out.short(page.URL), strings.TrimSpace(title))
		}
		out.rest(len(list.Pages), list.Total)
		out.doubt("There may be more", list.Unknown)
		return list, nil
	})
}

func (a *app) orphansCommand() *cobra.Command {
	var limit sheetLimit
	command := &cobra.Command{Use: "orphans", Short: "List the pages that links do not lead to", Args: cobra.NoArgs}
	limit.add(command, "pages of each sort", 50)
	return answerOnSheet(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (*inventory.OrphanReport, error) {
		report, err := inv.Orphans(ctx, crawl, inventory.OrphanOptions{Window: limit.window(a)})
		if err != nil {
			return nil, err
		}
		switch {
		case !report.Certain && len(report.Orphans)+len(report.Unreachable) > 0:
			out.line("These pages are only candidates, since %s.", report.Unknown)
		case !report.Certain:
			out.line("Which pages are orphans is unknown, since %s.", report.Unknown)
		case len(report.Orphans) == 0:
			out.line("No indexable page is an orphan.")
		}
		list := func(heading string, pages []inventory.Orphan, total int) {
			if total > 0 {
				out.line("%s: %s", heading, textutil.Plural(total, "page"))
			}
			for _, page := range pages {
				out.row("  "+out.short(page.URL), "found by "+strings.ReplaceAll(string(page.FoundBy), "_", " "), shortCell(page.Title))
			}
			out.rest(len(pages), total)
		}
		list("No link from any page that was read", report.Orphans, report.OrphansTotal)
		list("Linked, but cut off from the homepage", report.Unreachable, report.UnreachableTotal)
		list("Out of reach, but not indexable either", report.NotIndexable, report.NotIndexableTotal)
		if len(report.Orphans)+len(report.Unreachable) > 0 {
			out.doubt("Note", report.Caveat)
		}
		return report, nil
	})
}
