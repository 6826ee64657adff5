package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/lookup/checked"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) pagesCommand() *cobra.Command {
	var options inventory.PageOptions
	command := newCommand("pages", "List a site's pages",
		"pages --prefix /blog/ --order depth", "pages --schema-type Product --indexable --json", "pages --template post")
	flags := command.Flags()
	flags.StringVar(&options.Prefix, "prefix", "", "list only pages whose URL starts with this URL or `path`")
	flags.StringVar(&options.Language, "language", "", "list only pages in the language with this `tag`, such as en")
	flags.StringVar(&options.SchemaType, "schema-type", "", "list only pages with structured data of this `type`")
	flags.BoolVar(&options.IndexableOnly, "indexable", false, "list only indexable pages")
	flags.BoolVar(&options.Utility, "utility", false, "list the utility pages that were read too, such as login and edit forms")
	addFilter(command, &options.Filter)
	flags.StringVar((*string)(&options.Order), "order", string(inventory.OrderByLinkScore), "the `order`: link_score, depth or url")
	limit := a.addLimit(command, "pages", 50)
	return a.inquire(command, nil, func(ctx context.Context, q inquiry) (any, error) {
		options.Window = limit.window()
		list, err := q.inv.Pages(ctx, q.crawl, options)
		if err == nil {
			q.out.Pages(list)
		}
		return list, err
	})
}

func (a *app) orphansCommand() *cobra.Command {
	command := newCommand("orphans", "List the pages that links do not lead to")
	limit := a.addLimit(command, "pages of each sort", 50)
	return a.inquire(command, nil, func(ctx context.Context, q inquiry) (any, error) {
		report, err := q.inv.Orphans(ctx, q.crawl, inventory.OrphanOptions{Window: limit.window()})
		if err == nil {
			q.out.Orphans(report)
		}
		return report, err
	})
}

func (a *app) pageCommand() *cobra.Command {
	command := newCommand("page URL", "Show what a crawl knows of one page", "page /pricing", "page /pricing --html > pricing.html")
	command.Args = oneArgument("a URL or a path")
	var options inventory.DetailOptions
	full := command.Flags().Bool("full", false, "print its headings and text to the end, as --json does")
	command.Flags().BoolVar(&options.WholeText, "whole-text", false, "print its menus, asides and footers too; implies --full")
	html := command.Flags().Bool("html", false, "print only its HTML, as it was stored")
	return a.onCrawl(command, &archive.CrawlQuery{WithText: true}, func(ctx context.Context, on subject) error {
		inv, whole := inventory.New(on.store, inventory.Config{Logger: a.warnings()}), *full || options.WholeText
		switch {
		case *html && whole:
			return usagef("--html prints the page's source, and cannot go with --full or --whole-text")
		case *html:
			return a.printHTML(ctx, inv, on)
		}
		page, err := inv.Detail(ctx, on.crawl, on.arg, options)
		if err != nil {
			return hint(err, "pages")
		}
		query := checked.Query{Page: page.URL, Verdicts: []storage.Verdict{storage.VerdictDead, storage.VerdictUnknown}}
		notAlive, err := checked.List(ctx, on.crawl, query)
		if err != nil {
			return err
		}
		out := view.NewSheet(on.crawl.Home)
		out.Page(page, notAlive, whole)
		for i := range notAlive {
			notAlive[i].Pages = []string{page.URL}
		}
		return a.print(pageOutput{PageDetail: page, NotAlive: notAlive}, out.String())
	})
}

// pageOutput is what page prints with --json.
type pageOutput struct {
	*inventory.PageDetail
	// NotAlive has its assets and outside links that a check found dead, or could not tell of.
	NotAlive []archive.Reference `json:"not_alive,omitempty"`
}

func (a *app) linksCommand() *cobra.Command {
	var options inventory.LinkOptions
	command := newCommand("links URL", "List the links on a page, or those that lead to it",
		"links /pricing --internal", "links /pricing --inbound --content")
	command.Args = oneArgument("a URL or a path")
	flags := command.Flags()
	inbound := flags.Bool("inbound", false, "list the links that lead to it")
	flags.BoolVar(&options.ContentOnly, "content", false, "leave out the links of menus and other templates")
	flags.BoolVar(&options.InternalOnly, "internal", false, "leave out the links that leave the site, which no inbound link does")
	limit := a.addLimit(command, "links", 50)
	return a.inquire(command, nil, func(ctx context.Context, q inquiry) (any, error) {
		find := q.inv.OutboundLinks
		if *inbound {
			find = q.inv.InboundLinks
		}
		found, err := find(ctx, q.crawl, q.arg, options)
		if err != nil {
			return nil, hint(err, "pages")
		}
		shown := limit.of(len(found.Links))
		q.out.Links(found, shown, *inbound, storeio.IsMinimal(&q.crawl.Crawl))
		found.Links = found.Links[:shown]
		return found, nil
	})
}

func (a *app) anchorsCommand() *cobra.Command {
	command := newCommand("anchors [URL]", "Audit the text of internal links, to every page or to one", "anchors", "anchors /pricing")
	limit := a.addLimit(command, "problems, targets and anchors of a target", 15)
	return a.inquire(command, nil, func(ctx context.Context, q inquiry) (any, error) {
		result, err := q.inv.Anchors(ctx, q.crawl, inventory.AnchorOptions{Target: q.arg, Window: limit.window()})
		if err != nil {
			return nil, hint(err, "pages")
		}
		for i, page := range result.Targets {
			result.Targets[i].Anchors = page.Anchors[:limit.of(len(page.Anchors))]
		}
		q.out.Anchors(result, q.arg != "")
		return result, nil
	})
}

func (a *app) factsCommand() *cobra.Command {
	command := newCommand("facts", "State a site's sections, hubs, page types, languages and contact details",
		"facts", "facts --kind phone,email --json")
	kinds := addKinds(command, "facts", inventory.FactKinds())
	limit := a.addLimit(command, "facts of each kind", 15)
	return a.inquire(command, nil, func(ctx context.Context, q inquiry) (any, error) {
		facts, err := q.inv.Facts(ctx, q.crawl, inventory.FactOptions{Kinds: kinds()})
		if err == nil {
			facts.Facts = q.out.Facts(facts, limit.of)
		}
		return facts, err
	})
}
