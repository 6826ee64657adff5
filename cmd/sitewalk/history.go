package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) crawlsCommand() *cobra.Command {
	command := newCommand("crawls", "List the crawls that are kept")
	trend := command.Flags().Bool("trend", false, "list one site's pages and findings from crawl to crawl")
	a.onStore(command, func(ctx context.Context, on subject) error {
		if *trend {
			return a.printTrend(ctx, command, on)
		}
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

func (a *app) printTrend(ctx context.Context, command *cobra.Command, on subject) error {
	site, err := findSite(ctx, command, on)
	if err != nil {
		return err
	}
	if err := assessed.Site(ctx, on.store, site); err != nil {
		return err
	}
	var crawls []*storage.Crawl
	for crawl, err := range archive.New(on.store).Crawls(ctx, site) {
		if err != nil {
			return err
		}
		crawls = append(crawls, &crawl.Crawl)
	}
	points, err := listing.Trend(ctx, on.store, crawls, func(*storage.Crawl) bool { return false })
	if err != nil {
		return err
	}
	return a.print(points, view.Trend(points))
}

func (a *app) cancelCommand() *cobra.Command {
	command := newCommand("cancel", "End a running or interrupted crawl, keeping what it has read")
	return a.onSite(command, func(ctx context.Context, on subject) error {
		crawl, err := sitewalk.Cancel(ctx, on.store, on.site)
		if err != nil {
			return err
		}
		return a.print(crawl, fmt.Sprintf("Crawl %d of %s has ended with %s.\n", crawl.ID,
			textutil.Printable(on.site), listing.PagesRead(&crawl.Crawl)))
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
			accepted.ID, textutil.Printable(accepted.Site), listing.PagesRead(&accepted.Crawl)))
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

func (a *app) changesCommand() *cobra.Command {
	var baseline int64
	var filter inventory.ChangeFilter
	var live liveFlags
	command := newCommand("changes", "Tell what changed between two crawls",
		"changes", "changes --baseline 1 --kind removed,moved", "changes --url /pricing", "changes --site staging --against example.com")
	command.Flags().Func("baseline", baselineHelp, setCount(&baseline))
	live.add(command)
	command.Flags().StringVar(&filter.URL, "url", "", "list only what names this `URL` or path")
	kinds := addKinds(command, "changes", inventory.ChangeKinds())
	limit := a.addLimit(command, "changes", 30)
	command.PreRunE = func(*cobra.Command, []string) error {
		filter.Kinds = kinds()
		_, err := new(inventory.Changes).Filter(inventory.ChangeFilter{Kinds: filter.Kinds})
		if live.URL != "" && live.Against == "" {
			return usagef("--as-live needs --against here, to name the site to compare with")
		}
		return cmp.Or(err, live.check())
	}
	query := &archive.CrawlQuery{OrFailed: true, WithText: true, Unsound: true}
	return a.onCrawl(command, query, func(ctx context.Context, on subject) error {
		on, before, err := live.pair(ctx, on, baseline)
		if err != nil {
			return err
		}
		changes, err := inventory.New(on.store, inventory.Config{}).Changes(ctx, before, on.crawl)
		if err != nil {
			return err
		}
		matched, err := changes.Filter(filter)
		if err != nil {
			return err
		}
		changes.Entries = matched[:limit.of(len(matched))]
		out := view.NewSheet(on.crawl.Home)
		if shown := on.crawl.Preview; shown != nil {
			changes.After.ID = shown.Crawl
			changes.Caveats = append(listing.Preview(shown), changes.Caveats...)
		}
		out.Changes(changes, on.crawl.Preview, filter.URL != "")
		out.Rest(len(changes.Entries), len(matched))
		return a.print(changes, out.String())
	})
}

// pair returns the two crawls that changes compares.
func (f *liveFlags) pair(ctx context.Context, on subject, baseline int64) (subject, *archive.Crawl, error) {
	if !f.given() {
		before, err := earlierCrawl(ctx, archive.New(on.store), on.crawl, baseline)
		return on, before, err
	}
	live, err := f.find(ctx, on.store, on.site, baseline)
	if err != nil {
		return on, nil, err
	}
	return on.asLive(ctx, live)
}

func earlierCrawl(ctx context.Context, crawls *archive.Archive, crawl *archive.Crawl, baseline int64) (*archive.Crawl, error) {
	switch {
	case crawl.State == storage.CrawlFailed:
		return nil, fmt.Errorf("crawl %d failed, so it has no pages to compare: %s", crawl.ID, textutil.Printable(crawl.Error))
	case baseline == crawl.ID:
		return nil, usagef("--baseline %d would compare crawl %[1]d with itself; give an earlier crawl", baseline)
	}
	before, err := crawls.Choose(ctx, crawl.Site, archive.CrawlQuery{ID: baseline, BaselineOf: crawl})
	if baseline != 0 || !errors.Is(err, storage.ErrNotFound) {
		return before.Crawl, hint(err, "crawls")
	}
	for other, err := range crawls.Crawls(ctx, crawl.Site) {
		if err != nil {
			return nil, err
		}
		if other.ID != crawl.ID && other.State == storage.CrawlFinished {
			return nil, fmt.Errorf(
				"no crawl before crawl %d is sound and was asked for the same pages; crawl again, or choose one with --baseline", crawl.ID)
		}
	}
	return nil, fmt.Errorf("%s has only one finished crawl; another is needed to compare it with", textutil.Printable(crawl.Site))
}
