package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// addFilter adds --template and --segment.
func addFilter(command *cobra.Command, filter *segment.Filter) {
	command.Flags().Var(filledFlag{&filter.Template}, "template", "only the template with this `name`; \"sitewalk templates\" lists them")
	command.Flags().Var(filledFlag{&filter.Segment}, "segment", "only the segment with this `name`; see \"sitewalk segment\"")
}

func (a *app) templatesCommand() *cobra.Command {
	command := newCommand("templates", "List a site's templates and segments with their health, and its utility URLs",
		"templates", "templates --crawl 2 --json")
	command.Long = "List the templates that a site's pages are made with, and the segments that you have named,\n" +
		"each with its health. Then list its utility URLs, such as login and edit forms, by family."
	reanalyze := command.Flags().Bool("reanalyze", false,
		"first analyse and audit the stored crawl again, without fetching; for one that an earlier release stored")
	limit := a.addLimit(command, "families of utility URLs", 15)
	return a.onCrawl(command, &archive.CrawlQuery{}, func(ctx context.Context, on subject) (err error) {
		if *reanalyze {
			if on.crawl, err = analyzeAgain(ctx, on); err != nil {
				return err
			}
		}
		result, err := audit.LoadOrRun(ctx, on.store, on.crawl)
		if err != nil {
			return err
		}
		breakdown, err := result.Breakdown(ctx, on.store, on.crawl)
		if err != nil {
			return err
		}
		out := view.NewSheet(on.crawl.Home)
		shown := limit.of(len(breakdown.Families))
		out.Breakdown(breakdown, shown)
		breakdown.Families = breakdown.Families[:shown]
		if breakdown.Unknown != "" && on.crawl.State == storage.CrawlFinished {
			out.Line(`"sitewalk templates --reanalyze --crawl %d" finds them in what it kept, and so does any new crawl.`, on.crawl.ID)
		}
		return a.print(breakdown, out.String())
	})
}

func analyzeAgain(ctx context.Context, on subject) (*archive.Crawl, error) {
	if on.crawl.State != storage.CrawlFinished {
		return nil, fmt.Errorf("crawl %d is %s, not finished, so it cannot be analysed again", on.crawl.ID, on.crawl.State)
	}
	crawl, err := sitewalk.Reanalyze(ctx, on.store, on.site, on.crawl.ID)
	if err != nil {
		return nil, err
	}
	return crawl, audit.Renew(ctx, on.store, crawl)
}
