package main

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/render/export"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

type redirectCheck struct {
	visitFlags
	base, newBase, headerHost string
	format                    export.Format
	all, quiet                bool
}

func (a *app) redirectsCheckCommand() *cobra.Command {
	var job redirectCheck
	command := newCommand("check FILE", "Follow the old URLs of a spreadsheet, and say which do not arrive at their new ones",
		"redirects check redirects.csv", "redirects check map.xlsx --base example.com --format xlsx > checked.xlsx",
		"redirects check paths.csv --base old.example --new-base new.example --json")
	command.Args = oneArgument("a file of old and new URLs, or - for standard input")
	flags := command.Flags()
	flags.Var(filledFlag{&job.base}, "base", "the `URL` of the site that the file's paths are on")
	flags.Var(filledFlag{&job.newBase}, "new-base", "the `URL` of the site that the new paths are on, if that is another")
	flags.StringVar((*string)(&job.format), "format", "", "write every row in this `format`: jsonl, csv or xlsx")
	flags.BoolVar(&job.all, "all", false, "list the rows that are ok too")
	flags.BoolVar(&job.quiet, "quiet", false, "show no progress")
	flags.StringArrayVar(&job.options.Hosts, "host", nil, "follow redirects through this `host` too; may be repeated")
	flags.BoolVar(&job.options.IgnoreRobots, "ignore-robots", false, "disregard robots.txt; for your own site only")
	flags.StringArrayVar(&job.secrets.headers, "header", nil, "send a secret `header`, as \"Name: value\"; may be repeated")
	flags.Var(filledFlag{&job.headerHost}, "header-host", "the `host` that gets --header, if the file names several")
	addDatabase(command, &job.db)
	job.addIdentity(command)
	job.addPace(command)
	job.addNetwork(command)
	command.PreRunE = func(*cobra.Command, []string) error {
		switch file, isFile := a.stdout.(*os.File); {
		case job.format != "" && !job.format.Valid():
			return usagef("--format takes jsonl, csv or xlsx, not %q", job.format)
		case job.format != "" && a.json:
			return usagef("--json contradicts --format %s", job.format)
		case isFile && job.format == export.XLSX && term.IsTerminal(int(file.Fd())):
			return usagef("xlsx is not text; send it to a file with > checked.xlsx")
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		pairs, err := a.readPairs(args[0], job.base, job.newBase)
		if err != nil {
			return err
		}
		crawler, err := a.redirectCrawler(command.Context(), &job, namedOrigins(pairs, job.options.Hosts))
		if err != nil {
			return err
		}
		return a.printRedirects(&job, len(pairs), redirects.Check(command.Context(), crawler, pairs))
	}
	return command
}

// namedOrigins returns the origins of resolved pairs and of further hosts, each once.
func namedOrigins(pairs []redirects.Pair, hosts []string) (origins []string) {
	named := slices.Clone(hosts)
	for _, pair := range pairs {
		named = append(named, pair.From, pair.To)
	}
	for _, url := range named {
		if typed, err := urls.ParseTyped(url); err == nil {
			origins = append(origins, urls.Origin(typed.URL))
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

// redirectCrawler returns a crawler that writes to no database, and goes by the opt-out list if there is one.
func (a *app) redirectCrawler(ctx context.Context, job *redirectCheck, origins []string) (*sitewalk.Crawler, error) {
	config, err := job.config()
	if err != nil {
		return nil, err
	}
	wiring := config.Wiring
	headerSite, err := job.headerSite(origins)
	if err != nil {
		return nil, err
	}
	wiring.SecretHeaders = func(ctx context.Context, site string) (http.Header, error) {
		if site != headerSite {
			return nil, nil
		}
		return config.Wiring.SecretHeaders(ctx, site)
	}
	db, err := a.open(ctx, job.db, database.Optional(noOptOuts))
	if err != nil {
		return nil, err
	}
	wiring.Authorize = verify.HonorOptOuts(db.Store)
	if !config.Options.AllowPrivate {
		private := privateSites(ctx, wiring, origins)
		wiring.TracePrivate = func(site string) bool { return private[site] }
	}
	crawler, err := sitewalk.New(memory.New(), config.Options)
	if err != nil {
		return nil, err
	}
	return crawler.With(wiring), nil
}

// headerSite returns the key of the one site that gets --header.
func (job *redirectCheck) headerSite(origins []string) (string, error) {
	var sites []string
	for _, origin := range origins {
		sites = append(sites, urls.BareHost(origin))
	}
	slices.Sort(sites)
	sites = slices.Compact(sites)
	if job.headerHost == "" {
		if len(sites) > 1 && len(job.secrets.headers) > 0 {
			return "", usagef("the file names %d hosts; say with --header-host which of them gets --header", len(sites))
		}
		return sites[0], nil
	}
	site, err := sitewalk.SiteKey(job.headerHost)
	if err == nil && !slices.Contains(sites, site) {
		err = usagef("--header-host is %s, which the file does not name", site)
	}
	return site, err
}

// privateSites returns the sites whose every named host is private, which whoever named them meant to reach.
// The name of a site that has opted out is not even looked up.
func privateSites(ctx context.Context, wiring sitewalk.Wiring, origins []string) map[string]bool {
	const atOnce = 32
	isPrivate := make([]bool, len(origins))
	var lookups errgroup.Group
	lookups.SetLimit(atOnce)
	for i, origin := range origins {
		lookups.Go(func() error {
			mayAsk := wiring.Authorize(ctx, urls.BareHost(origin), origin+"/") == nil
			isPrivate[i] = mayAsk && fetch.IsPrivateHost(ctx, wiring.Resolver, urls.Hostname(origin))
			return nil
		})
	}
	_ = lookups.Wait() // None fails.
	sites := map[string]bool{}
	for i, origin := range origins {
		soFar, seen := sites[urls.BareHost(origin)]
		sites[urls.BareHost(origin)] = isPrivate[i] && (soFar || !seen)
	}
	return sites
}

// printRedirects writes the results, and returns the error that gives the exit code.
func (a *app) printRedirects(job *redirectCheck, rows int, results iter.Seq2[redirects.Result, error]) error {
	const progressEvery = 5 * time.Second
	var tally view.RedirectTally
	total, lastSaid := textutil.Plural(rows, "URL"), time.Now()
	counted := func(yield func(redirects.Result, error) bool) {
		for result, err := range results {
			tally.Add(result)
			if !job.quiet && err == nil && time.Since(lastSaid) > progressEvery {
				fmt.Fprintf(a.stderr, "Checked %s of %s.\n", textutil.Number(tally.Total()), total)
				lastSaid = time.Now()
			}
			if !yield(result, err) {
				return
			}
		}
	}
	var err error
	if job.format != "" {
		err = export.Redirects(a.stdout, job.format, counted)
	} else {
		err = a.listRedirects(counted, &tally, job.all)
	}
	switch {
	case err != nil:
		return err
	case tally.Failed > 0:
		return foundError{fmt.Errorf("%s of %s failed", textutil.Number(tally.Failed), total)}
	case tally.Unknown > 0:
		return fmt.Errorf("%s of %s could not be checked", textutil.Number(tally.Unknown), total)
	}
	return nil
}

func (a *app) listRedirects(results iter.Seq2[redirects.Result, error], tally *view.RedirectTally, all bool) error {
	var list []redirects.Result
	for result, err := range results {
		if err != nil {
			return err
		}
		list = append(list, result)
	}
	return a.print(list, view.CheckedRedirects(list, tally, all))
}
