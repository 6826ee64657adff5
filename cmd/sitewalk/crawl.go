package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// crawlJob is a crawl as the flags describe it.
type crawlJob struct {
	url, db, site       string
	options             sitewalk.Options
	headers             http.Header
	secretsToSubdomains bool
	quiet               bool
}

func (a *app) crawlCommand() *cobra.Command {
	job := crawlJob{}
	var listFile string
	var headers []string
	command := &cobra.Command{
		Use:   "crawl URL",
		Short: "Crawl a site and keep the result",
		Long: "Crawl a site, keep the result in the database and print a summary.\n\n" +
			"Ctrl-C stops the crawl, and the same command resumes it. Defaults that are not\nshown come from the profile.",
		Example: "  sitewalk crawl example.com\n  sitewalk crawl https://example.com/docs/ --include /docs/ --max-pages 500",
		Args:    oneArgument("a URL"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			job.url = args[0]
			if job.headers, err = parseHeaders(headers); err != nil {
				return err
			}
			if listFile != "" {
				if job.options.URLs, err = a.readURLList(listFile); err != nil {
					return err
				}
			}
			return a.crawl(command.Context(), job)
		},
	}
	o, flags := &job.options, command.Flags()
	flags.SortFlags = false
	flags.StringVar(&job.db, "db", defaultDatabase, "the database `file`, or "+inMemory+" to keep nothing")
	flags.StringVar(&job.site, "site", "", "the `key` to keep the crawl under (default: the host without www.)")
	flags.StringVar((*string)(&o.Profile), "profile", string(sitewalk.ProfileAudit), "the `name` of a profile: audit, inventory or site-read")
	flags.Var(limitFlag{&o.MaxPages}, "max-pages", "read at most `N` pages, or \"unlimited\" (audit: 10000)")
	flags.Var(limitFlag{&o.MaxDepth}, "max-depth", "follow links at most `N` clicks deep, or \"unlimited\" (audit: 10)")
	flags.Var(limitFlag{&o.MaxQueryVariants}, "max-query-variants", "read at most `N` URLs of one path with several parameters (audit: 1000)")
	flags.StringVar((*string)(&o.Order), "order", "", "the `order` of discovery: links-first, sitemaps-first or links-only")
	flags.StringVar((*string)(&o.Scope), "scope", "", "the `hosts` to crawl: domain (with subdomains) or host")
	flags.StringArrayVar(&o.Include, "include", nil, "crawl only URLs that match a `regexp`; may be repeated")
	flags.StringArrayVar(&o.Exclude, "exclude", nil, "leave out URLs that match a `regexp`; may be repeated")
	flags.StringVar(&listFile, "urls", "", "crawl just the URLs in a `file`, one a line; - is standard input")
	flags.Var(countFlag{&o.MaxPerHost}, "max-per-host", "have at most `N` requests in flight to a host (audit: 4)")
	flags.Var(durationFlag{&o.Gap}, "gap", "leave this `time` between requests to a host, such as 500ms")
	flags.Var(durationFlag{&o.Timeout}, "timeout", "give a request this `time`; 0 is no limit (audit: 20s)")
	flags.StringVar(&o.UserAgent.Name, "agent", "", "the crawler's `name`, which robots.txt can address (default SitewalkBot)")
	flags.StringVar(&o.UserAgent.URL, "agent-url", "", "a `URL` for the User-Agent, where site owners can learn who you are")
	flags.StringArrayVar(&headers, "header", nil, "send a secret `header`, as \"Name: value\"; may be repeated")
	flags.BoolVar(&job.secretsToSubdomains, "secrets-to-subdomains", false, "send --header and the URL's password to subdomains too")
	flags.BoolVar(&o.IgnoreRobots, "ignore-robots", false, "disregard robots.txt; for your own site only")
	flags.BoolVar(&o.AllowPrivate, "allow-private", false, "allow private addresses even if the start host is not one")
	flags.BoolVarP(&job.quiet, "quiet", "q", false, "show no progress")
	return command
}

func (a *app) demoCommand() *cobra.Command {
	job := crawlJob{site: "demo"}
	command := &cobra.Command{
		Use:   "demo",
		Short: "Crawl a small built-in site with known faults; needs no network",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			site, err := demo.Start(command.Context())
			if err != nil {
				return err
			}
			defer func() { err = cmp.Or(err, site.Close()) }()
			fmt.Fprintf(a.stderr, "Serving a bicycle shop's site at %s with these faults:\n", site.URL)
			for _, fault := range demo.Faults {
				fmt.Fprintln(a.stderr, "  -", fault)
			}
			fmt.Fprintln(a.stderr)
			job.url, job.quiet = site.URL, true
			return a.crawl(command.Context(), job)
		},
	}
	command.Flags().StringVar(&job.db, "db", inMemory, "a database `file` to keep the crawl in")
	return command
}

// isPrivate reports whether a URL's host is itself a private address. Whoever typed
// that meant to reach it.
func isPrivate(ctx context.Context, url string) bool {
	typed, err := urls.ParseTyped(url)
	return err == nil && fetch.IsPrivateHost(ctx, urls.Hostname(typed.URL))
}

func (a *app) crawl(ctx context.Context, job crawlJob) error {
	// Mistakes are caught before a database is made for nothing.
	site, err := sitewalk.SiteKey(job.url)
	if err != nil {
		return err
	}
	if _, err := job.options.Resolve(); err != nil {
		return err
	}
	if job.options.Profile == sitewalk.ProfileSiteRead {
		return errors.New("a site read needs proof that the site's owner allows it, which only a program using the library can supply")
	}
	job.options.AllowPrivate = job.options.AllowPrivate || isPrivate(ctx, job.url)
	return withStore(ctx, job.db, func(store storage.Storage) error {
		crawler, err := sitewalk.New(store, job.options)
		if err != nil {
			return err
		}
		started := time.Now()
		progress := startProgress(a.stderr, job.quiet)
		crawl, err := crawler.With(sitewalk.Wiring{
			Progress:            progress.update,
			SecretsToSubdomains: job.secretsToSubdomains,
			SecretHeaders:       func(context.Context, string) (http.Header, error) { return job.headers, nil },
		}).CrawlAs(ctx, cmp.Or(job.site, site), job.url)
		progress.stop()
		if err != nil && ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
			return interrupted(crawl, job.db)
		}
		if err != nil && crawl != nil && !crawl.State.Ended() && job.db != inMemory {
			return fmt.Errorf("%w; stopped %s", err, resumable(crawl, job.db))
		}
		if err != nil {
			return err
		}
		if err := a.print(crawl, summary(crawl, time.Since(started))); err != nil {
			return err
		}
		if crawl.Counts.OK == 0 {
			return fmt.Errorf("no page of %s was read", crawl.Site)
		}
		if job.db != inMemory && !a.json && !job.quiet {
			fmt.Fprintf(a.stderr, "\nSaved in %s. \"sitewalk export pages\" lists its pages.\n", job.db)
		}
		return nil
	})
}

func interrupted(crawl *archive.Crawl, db string) error {
	if crawl == nil || db == inMemory {
		return errors.New("interrupted")
	}
	return errors.New("interrupted " + resumable(crawl, db))
}

func resumable(crawl *archive.Crawl, db string) string {
	return fmt.Sprintf("with %s saved in %s; the same command resumes the crawl", count(crawl.Counts.OK, "page"), db)
}
