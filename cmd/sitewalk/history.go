package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) crawlsCommand() *cobra.Command {
	command := newCommand("crawls", "List the crawls that are kept")
	a.onStore(command, func(ctx context.Context, on subject) error {
		sites := archive.New(on.store).Sites(ctx)
		if flagText(command, "site") != "" {
			sites = func(yield func(string, error) bool) { yield(findSite(ctx, command, on)) }
		}
		crawls := []*archive.Crawl{}
		for site, err := range sites {
			if err != nil {
				return err
			}
			for crawl, err := range archive.New(on.store).Crawls(ctx, site) {
				if err != nil {
					return err
				}
				crawls = append(crawls, crawl)
			}
		}
		return a.print(crawls, view.Crawls(crawls))
	})
	command.Flag("site").Usage = "list only the site with this `key` or URL"
	return command
}

func (a *app) cancelCommand() *cobra.Command {
	command := newCommand("cancel", "End a running or interrupted crawl, keeping what it has read")
	return a.onSite(command, func(ctx context.Context, on subject) error {
		crawl, err := sitewalk.Cancel(ctx, on.store, on.site)
		if err != nil {
			return err
		}
		return a.print(crawl, fmt.Sprintf("Crawl %d of %s has ended with %s.\n", crawl.ID,
			textutil.Printable(on.site), textutil.Plural(crawl.Counts.OK, "page")))
	})
}

func (a *app) acceptCommand() *cobra.Command {
	command := newCommand("accept", "Take a crawl for the site as it now is")
	command.Long = "Take a crawl for the site as it now is, though it is unlike the site's history or failed\n" +
		"--fail-on with --only-new. It becomes the baseline, and may take older crawls' place."
	query := &archive.CrawlQuery{Newest: true}
	return a.onCrawl(command, query, func(ctx context.Context, on subject) error {
		accepted, err := sitewalk.Accept(ctx, on.store, on.site, on.crawl.ID)
		if err != nil {
			return err
		}
		if err := audit.Renew(ctx, on.store, accepted); err != nil {
			return err
		}
		return a.print(accepted, fmt.Sprintf("Crawl %d of %s, with %s, is taken for the site.\n",
			accepted.ID, textutil.Printable(accepted.Site), textutil.Plural(accepted.Counts.OK, "page")))
	})
}

func (a *app) deleteCommand() *cobra.Command {
	var id int64
	command := newCommand("delete --crawl N", "Delete one crawl")
	command.Flags().Func("crawl", "the crawl's number `N`", setCount(&id))
	command.PreRunE = func(*cobra.Command, []string) error {
		if id == 0 {
			return usagef("delete needs --crawl N; \"sitewalk crawls\" lists them")
		}
		return nil
	}
	return a.onSite(command, func(ctx context.Context, on subject) error {
		if err := archive.New(on.store).DeleteCrawl(ctx, on.site, id); err != nil {
			return err
		}
		return a.print(archive.Pruned{Deleted: []int64{id}, HTMLDropped: []int64{}},
			fmt.Sprintf("Deleted crawl %d of %s.\n", id, textutil.Printable(on.site)))
	})
}

func (a *app) pruneCommand() *cobra.Command {
	var policy archive.Policy
	command := newCommand("prune", "Delete a site's older crawls, or just their HTML", "prune --keep 12 --keep-html 1")
	command.Flags().Func("keep", "keep the latest `N` sound crawls made with the same URL and options (default: all)",
		setCount(&policy.KeepCrawls))
	command.Flags().Func("keep-html", "keep the HTML of the latest `N` of them (default: all)", setCount(&policy.KeepHTML))
	command.PreRunE = func(*cobra.Command, []string) error {
		if policy == (archive.Policy{}) {
			return usagef("prune needs --keep N, --keep-html N or both")
		}
		return nil
	}
	return a.onSite(command, func(ctx context.Context, on subject) error {
		pruned, err := archive.New(on.store).Prune(ctx, on.site, policy)
		if err != nil {
			return err
		}
		return a.print(pruned, fmt.Sprintf("Deleted %s of %s, and the HTML of %s.\n",
			textutil.Plural(len(pruned.Deleted), "crawl"), textutil.Printable(on.site), textutil.Plural(len(pruned.HTMLDropped), "other")))
	})
}
