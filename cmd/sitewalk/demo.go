package main

import (
	"cmp"
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

// demoDatabase is where the demo suggests keeping its crawls. In the default one, they would make a user's own site need --site.
const demoDatabase = "demo.db"

// demoTour is the commands that find something in the demo's crawls.
var demoTour = []struct{ command, finds string }{
	{"changes", "what differs between the two crawls"},
	{"crawls --trend", "their pages and findings, side by side"},
	{"redirects suggest", "where the guide has moved to"},
	{"templates", "templates, a segment and utility URLs"},
	{"findings --segment advice", "the faults of the guides and the journal"},
	{"search salt --passages", "the section that answers"},
	{"export content --template post", "Markdown, with authors and dates"},
	{"extract --css price=.price --history", "the price that rose"},
	{"grep analytics.js --missing", "the page without the tag"},
	{"report audit.xlsx --client Millrace", "a workbook for the client"},
}

func (a *app) demoCommand() *cobra.Command {
	job := crawlJob{visitFlags: visitFlags{site: "demo"}}
	job.options.Check = []storage.Check{storage.CheckAssets, storage.CheckOutside} // The site names only its own server.
	command := newCommand("demo", "Crawl and audit a small built-in site with known faults; needs no network",
		"demo", "demo --db "+demoDatabase+" --report audit.html")
	command.Long = "Crawl and audit a small built-in site with known faults, first as it was a month ago and then\n" +
		"as it is. It needs no network, and keeps nothing without --db."
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		site, err := demo.Start(command.Context())
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, site.Close()) }()
		job.url = site.URL
		return a.demo(command.Context(), site, job)
	}
	command.Flags().StringVar(&job.db, "db", database.InMemory, "a database to keep the crawls in: a `file` or a postgres:// URL")
	job.audit.add(command)
	return command
}

func (a *app) demo(ctx context.Context, site *demo.Server, job crawlJob) error {
	store, config, err := a.prepareCrawl(ctx, &job)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Serving a bicycle shop's site at %s with these faults:\n", site.URL)
	for _, fault := range demo.Faults {
		fmt.Fprintln(a.stderr, "  -", fault.Description)
	}
	fmt.Fprint(a.stderr, "Crawling it as it was a month ago, and then as it is.\n\n")
	if err := a.crawlEarlierDemo(ctx, site, store, job, config); err != nil {
		return err
	}
	advice := segment.Segment{Name: "advice", Patterns: []string{"/guides/", "/journal/"}}
	if _, err := segment.Add(ctx, store, job.site, advice); err != nil {
		return err
	}
	if err := a.runCrawl(ctx, store, job, config); err != nil || a.json {
		return err
	}
	return a.suggestTour(ctx, store, job)
}

// crawlEarlierDemo gives the demo's crawl one to be compared with.
func (a *app) crawlEarlierDemo(ctx context.Context, site *demo.Server, store storage.Storage, job crawlJob, config verify.Config) error {
	site.ShowEarlier(true)
	defer site.ShowEarlier(false)
	job.quiet = true
	crawl, err := a.fetch(ctx, store, job, config)
	if err != nil {
		return err
	}
	rulesOnly := auditFlags{options: job.audit.options}
	passes := service.PipelineOptions{Passes: []service.Pass{service.PassAudit}}
	_, err = a.runPasses(ctx, subject{store: store, crawl: crawl}, rulesOnly, passes, job.quiet)
	return err
}

func (a *app) suggestTour(ctx context.Context, store storage.Storage, job crawlJob) error {
	flags := " --db " + demoDatabase
	if job.db == database.InMemory {
		fmt.Fprintf(a.stderr, "\nNothing was kept. Run \"sitewalk demo%s\", and then try:\n", flags)
	} else {
		crawl, err := archive.New(store).Latest(ctx, job.site)
		if err != nil {
			return err
		}
		flags = sourceOf(ctx, store, job.db, crawl).Flags
		fmt.Fprint(a.stderr, "\nNow try:\n")
	}
	table := tabwriter.NewWriter(a.stderr, 0, 0, 2, ' ', 0)
	for _, stop := range demoTour {
		fmt.Fprintf(table, "  sitewalk %s%s\t# %s\n", stop.command, flags, stop.finds)
	}
	return table.Flush()
}
