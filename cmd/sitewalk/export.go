package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/export"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) exportCommand() *cobra.Command {
	var from selection
	var id int
	var format export.Format
	command := &cobra.Command{
		Use:       "export pages|links",
		Short:     "Write a crawl's pages or links as JSON Lines or CSV",
		Example:   "  sitewalk export pages --format csv > pages.csv\n  sitewalk export links --site example.com --crawl 2",
		Args:      oneArgument("pages or links"),
		ValidArgs: []string{"pages", "links"},
		RunE: func(command *cobra.Command, args []string) error {
			write := export.Pages
			switch {
			case args[0] == "links":
				write = export.Links
			case args[0] != "pages":
				return usagef("export takes pages or links, not %q", args[0])
			}
			if format != export.JSONLines && format != export.CSV {
				return usagef("--format takes jsonl or csv, not %q", format)
			}
			if a.json && format != export.JSONLines {
				return usagef("--json contradicts --format %s", format)
			}
			ctx := command.Context()
			return from.withSite(ctx, func(store storage.Storage, site string) error {
				crawl, err := chooseCrawl(ctx, archive.New(store), site, id)
				if err != nil {
					return err
				}
				return write(ctx, a.stdout, format, crawl)
			})
		},
	}
	from.addFlags(command)
	command.Flags().Var(countFlag{&id}, "crawl", "the crawl's number `N` (default: the latest that finished)")
	command.Flags().StringVar((*string)(&format), "format", string(export.JSONLines), "the `format`: jsonl or csv")
	return command
}

func chooseCrawl(ctx context.Context, crawls *archive.Archive, site string, id int) (crawl *archive.Crawl, err error) {
	if id == 0 {
		crawl, err = crawls.Latest(ctx, site)
	} else {
		crawl, err = crawls.Crawl(ctx, site, int64(id))
	}
	if errors.Is(err, storage.ErrNotFound) {
		err = fmt.Errorf("%w; \"sitewalk crawls\" lists what there is", err)
	}
	return crawl, err
}
