package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/preview"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// storedCheck is audit's --check, with the flags that override how the crawl made its requests.
type storedCheck struct {
	visitFlags
	quiet bool
	// live is where the crawl is to be published, if it is of a preview.
	live preview.Live
	// own has these flags alone.
	own *pflag.FlagSet
}

func (c *storedCheck) add(command *cobra.Command) {
	holder := new(cobra.Command)
	c.own = holder.Flags()
	c.own.SortFlags = false
	addCheckFlags(holder, &c.options)
	c.own.BoolVar(&c.options.Refetch, "refetch", false, "have --check ask other hosts again, however lately they were found alive")
	c.addPace(holder)
	c.addIdentity(holder)
	c.secrets.add(holder)
	c.addNetwork(holder)
	command.Flags().AddFlagSet(c.own)
	command.Flags().BoolVarP(&c.quiet, "quiet", "q", false, "show no progress")
}

// validate refuses a flag that would do nothing.
func (c *storedCheck) validate() (err error) {
	c.own.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && c.options.Check == nil {
			err = usagef("--%s needs --check, as audit makes no request without it", flag.Name)
		}
	})
	return err
}

// over returns a crawl's options, with those changed whose flags were given.
func (c *storedCheck) over(options sitewalk.Options) sitewalk.Options {
	given := c.options
	options = overChecks(options, given)
	options.Refetch = given.Refetch
	options.Proxy = cmp.Or(given.Proxy, options.Proxy)
	options.MaxPerHost = cmp.Or(given.MaxPerHost, options.MaxPerHost)
	options.Gap = cmp.Or(given.Gap, options.Gap)
	options.Timeout = cmp.Or(given.Timeout, options.Timeout)
	options.UserAgent.Name = cmp.Or(given.UserAgent.Name, options.UserAgent.Name)
	options.UserAgent.URL = cmp.Or(given.UserAgent.URL, options.UserAgent.URL)
	if c.own.Changed("allow-private") {
		options.AllowPrivate = given.AllowPrivate
	}
	return options
}

// crawler returns one that makes requests as a stored crawl did.
func (c *storedCheck) crawler(on subject, progress func(sitewalk.Progress)) (*sitewalk.Crawler, error) {
	if on.crawl.SignedIn && c.secrets.headers == nil && slices.Contains(c.options.Check, storage.CheckAssets) {
		return nil, usagef("crawl %d of %s signed in, and its secrets are not kept; give them again with --header, "+
			"or crawl again with --check", on.crawl.ID, on.site)
	}
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	stored, err := storeio.Options[sitewalk.Options](&on.crawl.Crawl)
	if err != nil {
		return nil, err
	}
	config.Options = c.over(stored)
	crawler, err := sitewalk.New(on.store, config.Options)
	if err != nil {
		return nil, err
	}
	wiring, err := crawlWiring(on.store, config)
	if err != nil {
		return nil, err
	}
	wiring.Progress = progress
	wiring, err = wireFor(c.live, wiring, on.crawl.StartURL)
	return crawler.With(wiring), err
}

// checkStored runs the checks that were asked for, if any, and returns the crawl as it then is.
func (a *app) checkStored(ctx context.Context, c *storedCheck, on subject) (*archive.Crawl, error) {
	if len(c.options.Check) == 0 {
		return on.crawl, nil
	}
	progress := view.StartProgress(a.stderr, c.quiet)
	defer progress.Stop()
	crawler, err := c.crawler(on, progress.Update)
	if err != nil {
		return nil, err
	}
	crawl, err := crawler.Check(ctx, on.site, on.crawl.ID)
	if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return nil, errors.New("interrupted, with the answers so far saved; the same command goes on from there")
	}
	return crawl, err
}

// sourceOf finds the fewest flags with which a later command means a crawl.
func sourceOf(ctx context.Context, store storage.Storage, db string, crawl *archive.Crawl) view.Source {
	source := view.Source{Passing: db == database.InMemory}
	if db != database.Default {
		source.Flags += " --db " + listing.ShellWord(database.Name(db))
	}
	crawls := archive.New(store)
	if site, err := crawls.FindSite(ctx, archive.SiteQuery{}); err != nil || site != crawl.Site {
		source.Flags += " --site " + listing.ShellWord(crawl.Site)
	}
	if choice, err := crawls.Choose(ctx, crawl.Site, archive.CrawlQuery{OrFailed: true}); err != nil || choice.Crawl.ID != crawl.ID {
		source.Flags += fmt.Sprintf(" --crawl %d", crawl.ID)
	}
	return source
}
