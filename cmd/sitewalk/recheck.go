package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) recheckCommand() *cobra.Command {
	var visit visitFlags
	var config verify.Config
	var options audit.RecheckOptions
	command := newCommand("recheck [ID...]", "Fetch just the URLs of open fixes, and say whether they are fixed",
		"fix open link.broken", "recheck")
	command.Long = "Fetch just the URLs that fixes concern, at the pace of the site's last crawl, and mark each\n" +
		"fix as fixed, still there, regressed or unknown. Without an ID it checks them all."
	command.Flags().Func("max-pages", "read at most `N` pages and N targets of each fix, or \"unlimited\" (default 20)",
		setLimit(&options.MaxPages))
	visit.secrets.add(command)
	visit.addResolver(command)
	visit.addProxy(command)
	visit.addCloudflare(command)
	command.PreRunE = func(_ *cobra.Command, ids []string) (err error) {
		options.IDs = ids
		config, err = visit.config()
		options.Proxy = config.Options.Proxy
		return err
	}
	return a.onCrawl(command, &archive.CrawlQuery{OrFailed: true}, func(ctx context.Context, on subject) (err error) {
		if config.Options, err = storeio.Options[sitewalk.Options](&on.crawl.Crawl); err != nil {
			return err
		}
		config.Options.Proxy = options.Proxy // The stored one may be masked.
		if options.Wiring, err = crawlWiring(on.store, config); err != nil {
			return err
		}
		auditor, err := audit.New(on.store, audit.Options{})
		if err != nil {
			return err
		}
		fixes, err := auditor.Recheck(ctx, on.crawl, options)
		if errors.Is(err, storage.ErrLeased) {
			return fmt.Errorf("%w; that crawl will check the fixes", err)
		} else if err != nil {
			return hint(err, "fix list")
		}
		return a.print(fixes, listing.Fixes(fixes, nil))
	})
}
