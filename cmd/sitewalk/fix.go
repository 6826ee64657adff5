package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) fixCommand() *cobra.Command {
	command := newCommand("fix open|waive|close|list", "Follow a finding until it is fixed, or waive it",
		"fix open link.broken --note 'asked the web team'", "fix waive content.thin --reason 'a photo site' --until 90d")
	command.Long = "Follow a finding until it is fixed, or waive it for a time. An ID is that of a finding, a\n" +
		"cause or a whole rule, as \"sitewalk findings\", the report and the export show them."
	return withSubcommands(command, a.fixOpenCommand(), a.fixWaiveCommand(), a.fixCloseCommand(), a.fixListCommand())
}

func addReachFlag(command *cobra.Command) *audit.Reach {
	reach := new(audit.Reach)
	command.Flags().StringVar((*string)(reach), "reach", "",
		"the `findings` to cover: shown, or future for later ones too (default: future for a rule's ID, else shown)")
	return reach
}

func (a *app) fixOpenCommand() *cobra.Command {
	command := newCommand("open ID", "Have every later crawl and recheck say whether it is fixed")
	note := command.Flags().String("note", "", "a `text` to keep with it")
	reach := addReachFlag(command)
	return a.onAudit(command, func(ctx context.Context, on subject) error {
		if on.result.Preview != nil {
			return usagef(`crawl %d was audited as if live, and a fix follows a site at its own address; `+
				`open it on the live site, or run "sitewalk audit" first`, on.result.Crawl)
		}
		fix, err := audit.OpenFixWithReach(ctx, on.store, on.result, on.arg, *note, *reach)
		if err != nil {
			return hint(err, "findings")
		}
		return a.print(fix, listing.Fixes([]audit.Fix{fix}, nil))
	})
}

func (a *app) fixWaiveCommand() *cobra.Command {
	command := newCommand("waive ID --reason TEXT --until DATE", "Set it aside until a date")
	reason := command.Flags().String("reason", "", "a `text` that says why; required")
	var until time.Time
	command.Flags().Func("until", "the last `day` of the waiver, as 2027-03-31 or 90d; required", func(text string) (err error) {
		until, err = parseExpiry(text)
		return err
	})
	reach := addReachFlag(command)
	command.PreRunE = func(*cobra.Command, []string) error {
		if strings.TrimSpace(*reason) == "" || until.IsZero() {
			return usagef("a waiver needs --reason and --until")
		}
		return nil
	}
	return a.onAudit(command, func(ctx context.Context, on subject) error {
		waiver, err := audit.WaiveWithReach(ctx, on.db, on.result, on.arg, *reason, until, *reach)
		if err != nil {
			return hint(err, "findings")
		}
		return a.print(waiver, listing.Fixes(nil, []audit.Waiver{waiver}))
	})
}

// parseExpiry returns the end of a day in UTC, given as a date or as a number of days from today.
func parseExpiry(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if days, notDays := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); notDays == nil && strings.HasSuffix(text, "d") {
		day = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, int(days))
		err = nil
	}
	if err != nil {
		return day, errors.New("it is not a date such as 2027-03-31, or a number of days such as 90d")
	}
	return day.AddDate(0, 0, 1).Add(-time.Second), nil
}

type closed struct {
	ID     string `json:"id"`
	Fix    bool   `json:"fix"`
	Waiver bool   `json:"waiver"`
}

func (a *app) fixCloseCommand() *cobra.Command {
	command := newCommand("close ID", "Forget a fix or a waiver")
	return a.onSite(command, func(ctx context.Context, on subject) error {
		noFix, noWaiver := audit.CloseFix(ctx, on.store, on.site, on.arg), audit.Unwaive(ctx, on.store, on.site, on.arg)
		for _, err := range []error{noFix, noWaiver} {
			if err != nil && !errors.Is(err, storage.ErrNotFound) {
				return err
			}
		}
		if noFix != nil && noWaiver != nil {
			return fmt.Errorf("%s has no fix or waiver %q; \"sitewalk fix list\" lists what there is", on.site, on.arg)
		}
		return a.print(closed{on.arg, noFix == nil, noWaiver == nil}, "Closed "+textutil.Printable(on.arg)+".\n")
	})
}

type fixList struct {
	Fixes   []audit.Fix    `json:"fixes"`
	Waivers []audit.Waiver `json:"waivers"`
}

func (a *app) fixListCommand() *cobra.Command {
	command := newCommand("list", "List a site's fixes and waivers")
	return a.onSite(command, func(ctx context.Context, on subject) (err error) {
		var list fixList
		if list.Fixes, err = audit.Fixes(ctx, on.store, on.site); err != nil {
			return err
		}
		if list.Waivers, err = audit.Waivers(ctx, on.store, on.site); err != nil {
			return err
		}
		return a.print(list, listing.Fixes(list.Fixes, list.Waivers))
	})
}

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
