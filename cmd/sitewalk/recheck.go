package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) recheckCommand() *cobra.Command {
	from := crawlSelection{audits: true}
	var visit visitFlags
	var options audit.RecheckOptions
	command := &cobra.Command{
		Use:   "recheck [ID...]",
		Short: "Fetch just the URLs of open fixes, and say whether they are fixed",
		Long: "Fetch just the URLs that fixes concern, at the pace of the site's last crawl, and mark each\n" +
			"fix as fixed, still there, regressed or unknown. Without an ID it checks them all.",
		Example: "  sitewalk fix open link.broken\n  sitewalk recheck",
		RunE: func(command *cobra.Command, ids []string) error {
			config, err := visit.config()
			if err != nil {
				return err
			}
			options.IDs = ids
			return from.withCrawl(command.Context(), func(store storage.Storage, crawl *archive.Crawl) error {
				if config.Options, err = storeio.Options[sitewalk.Options](&crawl.Crawl); err != nil {
					return err
				}
				if options.Wiring, err = crawlWiring(store, config); err != nil {
					return err
				}
				auditor, err := audit.New(store, audit.Options{})
				if err != nil {
					return err
				}
				fixes, err := auditor.Recheck(command.Context(), crawl, options)
				if errors.Is(err, storage.ErrLeased) {
					return fmt.Errorf("%w; that crawl will check the fixes", err)
				} else if err != nil {
					return hint(err, "fix list")
				}
				return a.print(fixes, listing.Fixes(fixes, nil))
			})
		},
	}
	from.addFlags(command)
	command.Flags().Var(limitFlag{&options.MaxPages}, "max-pages", "read at most `N` pages and N targets of each fix, or \"unlimited\" (default 20)")
	visit.secrets.add(command)
	visit.addResolver(command)
	visit.addCloudflare(command)
	return command
}
