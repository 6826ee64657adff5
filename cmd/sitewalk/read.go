package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

// usualListed is how many values of a detail, and how many reasons why pages cannot be found, are shown unasked.
const usualListed = 10

func (a *app) readCommand() *cobra.Command {
	var job crawlJob
	job.options.Profile = sitewalk.ProfileSiteRead
	command := &cobra.Command{
		Use:   "read URL",
		Short: "Read a verified site: can its pages be found, and does it state address, phone and hours?",
		Long: "Read a verified site, one page a second and keeping almost nothing of it. Say whether its pages can be\n" +
			"found, and whether it states an address, a phone number and opening hours. It is short for\n" +
			"\"sitewalk crawl --profile site-read\", which has more flags.",
		Example: "  sitewalk read example.com",
		Args:    oneArgument("a URL"),
		RunE: func(command *cobra.Command, args []string) error {
			job.url = args[0]
			return a.crawl(command.Context(), job)
		},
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
	command.Flags().Var(limitFlag{&f.options.MaxPages}, "max-pages", "read at most `N` pages, or \"unlimited\" (default 2000)")
	command.Flags().Var(limitFlag{&f.options.MaxDepth}, "max-depth", "follow links at most `N` clicks deep, or \"unlimited\" (default 10)")
}

func (a *app) summaryCommand() *cobra.Command {
	var from crawlSelection
	limit := usualListed
	command := &cobra.Command{
		Use:   "summary",
		Short: "Print again what a read found, or the same for any other crawl",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return from.withCrawl(command.Context(), func(_ storage.Storage, crawl *archive.Crawl) error {
				summary, err := verify.Summarize(command.Context(), crawl)
				if err != nil {
					return err
				}
				text := describeRead(summary, limit)
				if summary.Unknown != "" {
					text += "\nThe site may have more pages, as " + summary.Unknown + ".\n"
				}
				return a.print(summary, text)
			})
		},
	}
	from.addFlags(command)
	command.Flags().Var(limitFlag{&limit}, "limit", fmt.Sprintf("list at most `N` values of a detail and N reasons; \"unlimited\" lists every page (default %d; --json has all)", usualListed))
	return command
}

// describeRead lists at most limit of anything, unless that is [sitewalk.NoLimit].
func describeRead(summary *verify.Summary, limit int) string {
	out := newSheet(summary.Home)
	listed := func(total int) int {
		if limit == sitewalk.NoLimit {
			return total
		}
		return min(total, limit)
	}
	more := func(total int) {
		if listed(total) < total {
			out.row("", fmt.Sprintf(`and %s more; "sitewalk summary --limit unlimited" shows them`, textutil.Number(total-listed(total))))
		}
	}
	detail := func(label string, d verify.BusinessDetail) {
		switch {
		case d.Stated == verify.AnswerUnknown:
			out.row(label, "unknown, as "+d.Why)
		case d.Stated == verify.AnswerNo && d.Why != "":
			out.row(label, "not stated, though "+d.Why)
		case d.Stated == verify.AnswerNo:
			out.row(label, "not stated")
		}
		for _, value := range d.Values[:listed(len(d.Values))] {
			where := fmt.Sprintf("%s of %s", value.Source, out.short(value.URL))
			if value.Pages > 1 {
				where += ", and " + textutil.Plural(value.Pages-1, "other page")
			}
			out.row(label, fmt.Sprintf("%s  (%s)", value.Value, where))
			label = ""
		}
		more(len(d.Values))
	}
	detail("Address", summary.Address)
	detail("Phone", summary.Phone)
	detail("Opening hours", summary.Hours)

	byAnswer, inSitemap := map[verify.Answer][]verify.Findability{}, 0
	for _, page := range summary.Pages {
		if byAnswer[page.Found] = append(byAnswer[page.Found], page); page.Found == verify.AnswerYes && page.InSitemap {
			inSitemap++
		}
	}
	sitemap := map[verify.Answer]string{verify.AnswerNo: "there is no sitemap", verify.AnswerUnknown: "no sitemap was read"}[summary.Sitemap]
	out.row("Can be found", textutil.Plural(len(byAnswer[verify.AnswerYes]), "page")+"; "+cmp.Or(sitemap, textutil.Number(inSitemap)+" of them in a sitemap"))
	pages := func(label string, pages []verify.Findability) {
		var whys []string
		alike := map[string][]string{}
		for _, page := range pages {
			if alike[page.Why] = append(alike[page.Why], out.short(page.URL)); len(alike[page.Why]) == 1 {
				whys = append(whys, page.Why)
			}
		}
		for _, why := range whys[:listed(len(whys))] {
			paths := alike[why]
			if limit != sitewalk.NoLimit && len(paths) > 2 {
				paths = []string{paths[0] + " and " + textutil.Number(len(paths)-1) + " more"}
			}
			for _, path := range paths {
				out.row(label, path+": "+why)
				label = ""
			}
		}
		more(len(whys))
	}
	pages("Cannot be found", byAnswer[verify.AnswerNo])
	pages("Unknown", byAnswer[verify.AnswerUnknown])
	return out.String()
}
