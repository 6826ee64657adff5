package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/collector"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/urllist"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

type crawlJob struct {
	visitFlags
	audit auditFlags
	quiet bool
}

func (a *app) crawlCommand() *cobra.Command {
	job := crawlJob{}
	var listFile string
	command := newCommand("crawl URL", "Crawl and audit a site, and keep the result",
		"crawl example.com", "crawl example.com --check assets,outside", "crawl https://example.com/docs/ --include /docs/ --max-pages 500",
		"crawl staging.example.com --report audit.html --fail-on error --only-new",
		"crawl staging.example.com --against example.com --fail-on error")
	command.Long = "Crawl and audit a site, keep the result in the database and print what to fix.\n\n" +
		"Ctrl-C stops the crawl, and the same command resumes it. Defaults that are not\nshown come from the profile."
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		job.url = args[0]
		if err := checkLimitsUsed(command, job.options); err != nil {
			return err
		}
		if listFile != "" {
			if job.options.URLs, err = a.readURLList(listFile); err != nil {
				return err
			}
		}
		return a.crawl(command.Context(), job)
	}
	o, flags := &job.options, command.Flags()
	flags.SortFlags = false
	flags.StringVar(&job.db, "db", database.Default, databaseHelp+", or "+database.InMemory+" to keep nothing")
	flags.StringVar(&job.site, "site", "", "the `key` to keep the crawl under (default: the host without www.)")
	flags.StringVar((*string)(&o.Profile), "profile", string(sitewalk.ProfileAudit),
		"the `name` of a profile: audit, inventory or site-read")
	flags.Func("max-pages", "read at most `N` pages, or \"unlimited\" (audit: 10000)", setLimit(&o.MaxPages))
	flags.Func("max-depth", "follow links at most `N` clicks deep, or \"unlimited\" (audit: 10)", setLimit(&o.MaxDepth))
	flags.Func("max-query-variants", "read at most `N` URLs of one path with several parameters (audit: 1000)",
		setLimit(&o.MaxQueryVariants))
	flags.Func("max-text-bytes", maxTextHelp, setLimit(&o.MaxTextBytes))
	flags.StringVar((*string)(&o.Order), "order", "", "the `order` of discovery: links-first, sitemaps-first or links-only")
	flags.StringVar((*string)(&o.Scope), "scope", "", "the `hosts` to crawl: domain (with subdomains) or host")
	flags.StringSliceVar(&o.Hosts, "host", nil, "crawl this `host` too, as part of the site; may be repeated")
	flags.StringArrayVar(&o.Include, "include", nil, "crawl only URLs that match a `regexp`; may be repeated")
	flags.StringArrayVar(&o.Exclude, "exclude", nil, "leave out URLs that match a `regexp`; may be repeated")
	flags.StringSliceVar(&o.IgnoreParams, "ignore-param", nil,
		"drop the query parameter with this `name`, such as sort or filter_*; may be repeated")
	flags.BoolVar(&o.ReadFamilies, "read-families", false, "read every login, history and filter URL, not just the first few of each kind")
	flags.StringVar(&listFile, "urls", "", "crawl just the URLs in a `file`: a list, CSV, TSV or xlsx; - is standard input")
	flags.BoolVar(&o.Refetch, "refetch", false, "read every page in full, even one that the server says is unchanged")
	addCheckFlags(command, o)
	job.addPace(command)
	job.addIdentity(command)
	job.secrets.add(command)
	flags.BoolVar(&o.IgnoreRobots, "ignore-robots", false, "disregard robots.txt; for your own site only")
	job.addNetwork(command)
	job.addCloudflare(command)
	job.audit.add(command)
	job.audit.live.add(command)
	job.audit.embedder.add(command)
	flags.BoolVarP(&job.quiet, "quiet", "q", false, "show no progress")
	return command
}

func (a *app) crawl(ctx context.Context, job crawlJob) error {
	store, config, err := a.prepareCrawl(ctx, &job)
	if err != nil {
		return err
	}
	return a.runCrawl(ctx, store, job, config)
}

// prepareCrawl validates a job before it opens the database, so that a mistake leaves none behind.
func (a *app) prepareCrawl(ctx context.Context, job *crawlJob) (store storage.Storage, config verify.Config, err error) {
	if err := job.defaultSite(job.url); err != nil {
		return nil, config, err
	}
	config, err = job.config()
	if err = cmp.Or(err, job.audit.check(job.db)); err != nil {
		return nil, config, err
	}
	crawler, err := sitewalk.New(memory.New(), config.Options)
	if err == nil {
		err = crawler.Validate(job.site, job.url)
	}
	if err != nil {
		return nil, config, err
	}
	store, err = a.admit(ctx, &job.visitFlags, job.databaseOptions(), &config)
	if err != nil {
		return nil, config, err
	}
	return store, config, job.audit.checkBaseline(ctx, store, job.site)
}

// runCrawl crawls, audits and prints the result.
func (a *app) runCrawl(ctx context.Context, store storage.Storage, job crawlJob, config verify.Config) error {
	started := time.Now()
	crawl, err := a.fetch(ctx, store, job, config)
	if crawl == nil || !crawl.State.Ended() {
		return err
	}
	output := crawlOutput{Crawl: &crawl.Crawl}
	text, failure := "", err
	if failure == nil {
		if text, err = view.Summary(ctx, crawl, time.Since(started), sourceOf(ctx, store, job.db, crawl)); err != nil {
			return err
		}
		text += "\n"
		if job.isSiteRead() {
			if output.SiteRead, err = verify.Summarize(ctx, crawl); err != nil {
				return err
			}
			text = view.Headline(crawl, time.Since(started)) + view.Read(output.SiteRead, view.UsualListed) + "\n"
		}
		failure = notDone(crawl)
	}
	failure = withAdvice(ctx, store, crawl, failure)
	var passes service.PipelineOptions
	if job.audit.embedder != (embedderFlags{}) {
		passes.Extra = []service.Pass{service.PassEmbed, service.PassFacts}
	}
	if job.audit.live.given() && crawl.State == storage.CrawlFailed {
		return failure
	}
	// Even a crawl whose start page failed is audited: robots.txt may be why.
	outcome, err := a.runPasses(ctx, subject{store: store, crawl: crawl}, job.audit, passes, job.quiet || failure != nil)
	if text == "" {
		return errors.Join(failure, err)
	}
	output.PipelineResult = outcome
	if outcome.Audit != nil {
		text += view.Audit(crawl, outcome)
	}
	if err := cmp.Or(a.print(output, text), err, failure); err != nil {
		return err
	}
	if job.db != database.InMemory && !a.json && !job.quiet {
		a.saySaved(job, sourceOf(ctx, store, job.db, crawl).Flags)
	}
	return job.audit.verdict(crawl, outcome)
}

// saySaved says where a crawl is kept, and what to run next. The flags choose that crawl.
func (a *app) saySaved(job crawlJob, flags string) {
	next := fmt.Sprintf(`"sitewalk findings%s" lists every cause`, flags)
	if job.audit.report.name == "" {
		next += fmt.Sprintf(`, and "sitewalk report audit.html%s" writes the report`, flags)
	}
	fmt.Fprintf(a.stderr, "\nSaved in %s. %s.\n", database.Name(job.db), next)
}

// databaseOptions makes no database for a crawl that needs something to be in it.
func (job *crawlJob) databaseOptions() database.Options {
	switch {
	case job.isSiteRead():
		return needingProof(job.url)
	case job.audit.baseline != 0:
		return database.Options{MustExist: true, Advice: ", and so no crawl for --baseline"}
	case job.audit.live.Against != "":
		return database.Options{MustExist: true, Advice: ", and so no crawl for --against"}
	}
	return database.Options{}
}

func (job *crawlJob) isSiteRead() bool { return job.options.Profile == sitewalk.ProfileSiteRead }

// crawlOutput is what crawl prints with --json.
type crawlOutput struct {
	*storage.Crawl
	service.PipelineResult
	SiteRead *verify.Summary `json:"site_read,omitempty"`
}

// fetch runs a crawl, showing its progress.
func (a *app) fetch(ctx context.Context, store storage.Storage, job crawlJob, config verify.Config) (*archive.Crawl, error) {
	progress := view.StartProgress(a.stderr, job.quiet)
	config.Wiring.Progress = func(now sitewalk.Progress) {
		collector.Expect(now.Counts.OK)
		progress.Update(now)
	}
	config.Wiring.Paused = progress.Paused
	if len(config.Options.Include) > 0 { // To hear of a pattern that needs --host.
		config.Wiring.Logger = a.warnings()
	}
	crawl, err := job.run(ctx, store, config)
	progress.Stop()
	interrupted := ctx.Err() != nil && errors.Is(err, context.Cause(ctx))
	switch saved := crawl != nil && job.db != database.InMemory; {
	case interrupted && saved:
		return nil, errors.New("interrupted " + resumable(crawl, job.db))
	case interrupted:
		return nil, errors.New("interrupted")
	case err != nil && saved && !crawl.State.Ended():
		return nil, fmt.Errorf("%w; stopped %s", err, resumable(crawl, job.db))
	}
	return crawl, err
}

func (job *crawlJob) run(ctx context.Context, store storage.Storage, config verify.Config) (*archive.Crawl, error) {
	if job.isSiteRead() {
		verifier, err := verify.New(store, config)
		if err != nil {
			return nil, err
		}
		return verifier.Read(ctx, job.site, job.url)
	}
	wiring, err := crawlWiring(store, config)
	if err != nil {
		return nil, err
	}
	if wiring, err = wireFor(job.audit.liveSite, wiring, job.url); err != nil {
		return nil, err
	}
	crawler, err := sitewalk.New(store, config.Options)
	if err != nil {
		return nil, err
	}
	return crawler.With(wiring).CrawlAs(ctx, job.site, job.url)
}

func resumable(crawl *archive.Crawl, db string) string {
	return fmt.Sprintf("with %s saved in %s; the same command resumes the crawl",
		textutil.Plural(crawl.Counts.OK, "page"), database.Name(db))
}

// readFile reads a file, or standard input for "-".
func (a *app) readFile(name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(a.stdin)
	}
	return os.ReadFile(name)
}

// readURLList reads the file of --urls, and says what it made of anything but a plain list.
func (a *app) readURLList(name string) ([]string, error) {
	file, err := a.readFile(name)
	if err != nil {
		return nil, err
	}
	list, err := urllist.Read(file)
	if err != nil {
		return nil, usageError{fmt.Errorf("%s: %w", name, err)}
	}
	for _, note := range list.Notes {
		fmt.Fprintln(a.stderr, textutil.Printable(name+": "+note))
	}
	return list.URLs, nil
}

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
