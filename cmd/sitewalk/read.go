package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) readCommand() *cobra.Command {
	var job crawlJob
	job.options.Profile = sitewalk.ProfileSiteRead
	command := newCommand("read URL", "Read a verified site: can its pages be found, and does it state address, phone and hours?",
		"read example.com")
	command.Long = "Read a verified site, one page a second and keeping almost nothing of it. Say whether its pages can be\n" +
		"found, and whether it states an address, a phone number and opening hours. It is short for\n" +
		"\"sitewalk crawl --profile site-read\", which has more flags."
	command.RunE = func(command *cobra.Command, args []string) error {
		job.url = args[0]
		return a.crawl(command.Context(), job)
	}
	job.addSite(command)
	job.addReadLimits(command)
	job.addIdentity(command)
	job.addNetwork(command)
	job.addCloudflare(command)
	job.secrets.add(command)
	job.audit.add(command)
	command.Flags().BoolVarP(&job.quiet, "quiet", "q", false, "show no progress")
	return command
}

func (f *visitFlags) addReadLimits(command *cobra.Command) {
	command.Flags().Func("max-pages", "read at most `N` pages, or \"unlimited\" (default 2000)", setLimit(&f.options.MaxPages))
	command.Flags().Func("max-depth", "follow links at most `N` clicks deep, or \"unlimited\" (default 10)", setLimit(&f.options.MaxDepth))
}

func (a *app) summaryCommand() *cobra.Command {
	limit := view.UsualListed
	command := newCommand("summary", "Print again what a read found, or the same for any other crawl")
	usage := fmt.Sprintf(
		"list at most `N` values of a detail and N reasons; \"unlimited\" lists every page (default %d; --json has all)", limit)
	command.Flags().Func("limit", usage, setLimit(&limit))
	return a.onCrawl(command, new(archive.CrawlQuery), func(ctx context.Context, on subject) error {
		summary, err := verify.Summarize(ctx, on.crawl)
		if err != nil {
			return err
		}
		text := view.Read(summary, limit)
		if summary.Unknown != "" {
			text += "\nThe site may have more pages, as " + summary.Unknown + ".\n"
		}
		return a.print(summary, text)
	})
}
