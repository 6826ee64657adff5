package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) crawlsCommand() *cobra.Command {
	var from selection
	command := &cobra.Command{
		Use:   "crawls",
		Short: "List the crawls that are kept",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return from.withExisting(ctx, func(store storage.Storage) error {
				sites := archive.New(store).Sites(ctx)
				if from.site != "" {
					sites = func(yield func(string, error) bool) { yield(from.find(ctx, store)) }
				}
				crawls := []*archive.Crawl{}
				for site, err := range sites {
					if err != nil {
						return err
					}
					for crawl, err := range archive.New(store).Crawls(ctx, site) {
						if err != nil {
							return err
						}
						crawls = append(crawls, crawl)
					}
				}
				return a.print(crawls, crawlTable(crawls))
			})
		},
	}
	from.addFlags(command)
	command.Flag("site").Usage = "list only the site with this `key` or URL"
	return command
}

func crawlTable(crawls []*archive.Crawl) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SITE\tCRAWL\tSTARTED\tPAGES\tBROKEN\tSTATE")
	for _, crawl := range crawls {
		state := string(crawl.State)
		if crawl.State == storage.CrawlFinished && !crawl.Complete {
			state += fmt.Sprintf(", incomplete %v", crawl.Incomplete)
		}
		if assessment := crawl.Assessment; assessment.Accepted {
			state += ", accepted"
		} else if assessment.Reason != "" {
			state += fmt.Sprintf(", %s (%s)", assessment.Standing, textutil.Printable(assessment.Reason))
		}
		if crawl.HTMLDropped {
			state += ", HTML dropped"
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\t%s\n", textutil.Printable(crawl.Site), crawl.ID,
			timeCell(crawl.StartedAt), textutil.Number(crawl.Counts.OK), textutil.Number(crawl.Counts.Broken), state)
	}
	_ = table.Flush() // A strings.Builder does not fail.
	return out.String()
}

func (a *app) cancelCommand() *cobra.Command {
	var from selection
	command := &cobra.Command{
		Use:   "cancel",
		Short: "End a running or interrupted crawl, keeping what it has read",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return from.withSite(command.Context(), func(store storage.Storage, site string) error {
				crawl, err := sitewalk.Cancel(command.Context(), store, site)
				if err != nil {
					return err
				}
				return a.print(crawl, fmt.Sprintf("Crawl %d of %s has ended with %s.\n", crawl.ID, textutil.Printable(site), textutil.Plural(crawl.Counts.OK, "page")))
			})
		},
	}
	from.addFlags(command)
	return command
}

func (a *app) acceptCommand() *cobra.Command {
	from := crawlSelection{anyNewest: true}
	command := &cobra.Command{
		Use:   "accept",
		Short: "Take a crawl for the site as it now is",
		Long: "Take a crawl for the site as it now is, though it is unlike the site's history or failed\n" +
			"--fail-on with --only-new. It becomes the baseline, and may take older crawls' place.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return from.withCrawl(ctx, func(store storage.Storage, crawl *archive.Crawl) error {
				accepted, err := sitewalk.Accept(ctx, store, crawl.Site, crawl.ID)
				if err != nil {
					return err
				}
				if err := audit.Renew(ctx, store, accepted); err != nil {
					return err
				}
				return a.print(accepted, fmt.Sprintf("Crawl %d of %s, with %s, is taken for the site.\n",
					accepted.ID, textutil.Printable(accepted.Site), textutil.Plural(accepted.Counts.OK, "page")))
			})
		},
	}
	from.addFlags(command)
	return command
}

func (a *app) deleteCommand() *cobra.Command {
	var from selection
	var id int
	command := &cobra.Command{
		Use:   "delete --crawl N",
		Short: "Delete one crawl",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if id == 0 {
				return usagef("delete needs --crawl N; \"sitewalk crawls\" lists them")
			}
			return from.withSite(command.Context(), func(store storage.Storage, site string) error {
				if err := archive.New(store).DeleteCrawl(command.Context(), site, int64(id)); err != nil {
					return err
				}
				return a.print(archive.Pruned{Deleted: []int64{int64(id)}, HTMLDropped: []int64{}}, fmt.Sprintf("Deleted crawl %d of %s.\n", id, textutil.Printable(site)))
			})
		},
	}
	from.addFlags(command)
	command.Flags().Var(countFlag{&id}, "crawl", "the crawl's number `N`")
	return command
}

func (a *app) pruneCommand() *cobra.Command {
	var from selection
	var policy archive.Policy
	command := &cobra.Command{
		Use:     "prune",
		Short:   "Delete a site's older crawls, or just their HTML",
		Example: "  sitewalk prune --keep 12 --keep-html 1",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if policy == (archive.Policy{}) {
				return usagef("prune needs --keep N, --keep-html N or both")
			}
			return from.withSite(command.Context(), func(store storage.Storage, site string) error {
				pruned, err := archive.New(store).Prune(command.Context(), site, policy)
				if err != nil {
					return err
				}
				return a.print(pruned, fmt.Sprintf("Deleted %s of %s, and the HTML of %s.\n",
					textutil.Plural(len(pruned.Deleted), "crawl"), textutil.Printable(site), textutil.Plural(len(pruned.HTMLDropped), "other")))
			})
		},
	}
	from.addFlags(command)
	command.Flags().Var(countFlag{&policy.KeepCrawls}, "keep", "keep the latest `N` sound crawls made with the same URL and options (default: all)")
	command.Flags().Var(countFlag{&policy.KeepHTML}, "keep-html", "keep the HTML of the latest `N` of them (default: all)")
	return command
}
