package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) changesCommand() *cobra.Command {
	var baseline int64
	var filter inventory.ChangeFilter
	command := newCommand("changes", "Tell what changed between two crawls",
		"changes", "changes --baseline 1 --kind removed,moved", "changes --url /pricing")
	command.Flags().Func("baseline", baselineHelp, setCount(&baseline))
	command.Flags().StringVar(&filter.URL, "url", "", "list only what names this `URL` or path")
	kinds := addKinds(command, "changes", inventory.ChangeKinds())
	limit := a.addLimit(command, "changes", 30)
	command.PreRunE = func(*cobra.Command, []string) error {
		filter.Kinds = kinds()
		_, err := new(inventory.Changes).Filter(inventory.ChangeFilter{Kinds: filter.Kinds})
		return err
	}
	query := &archive.CrawlQuery{OrFailed: true, WithText: true, Unsound: true}
	return a.onCrawl(command, query, func(ctx context.Context, on subject) error {
		before, err := earlierCrawl(ctx, archive.New(on.store), on.crawl, baseline)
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
		out.Changes(changes, filter.URL != "")
		out.Rest(len(changes.Entries), len(matched))
		return a.print(changes, out.String())
	})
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
