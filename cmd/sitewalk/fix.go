package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const anID = "the ID of a finding, a cause or a rule"

func (a *app) fixCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "fix open|waive|close|list",
		Short: "Follow a finding until it is fixed, or waive it",
		Long: "Follow a finding until it is fixed, or waive it for a time. An ID is that of a finding, a\n" +
			"cause or a whole rule, as \"sitewalk findings\", the report and the export show them.",
		Example: "  sitewalk fix open link.broken --note 'asked the web team'\n" +
			"  sitewalk fix waive content.thin --reason 'a photo site' --until 90d",
	}, a.fixOpenCommand(), a.fixWaiveCommand(), a.fixCloseCommand(), a.fixListCommand())
}

// onAudit makes a command of what is done to one ID in a crawl's audit.
func (a *app) onAudit(command *cobra.Command, do func(store storage.Storage, result *audit.Result, id string) error) *cobra.Command {
	from := crawlSelection{audits: true}
	from.addFlags(command)
	command.Args = oneArgument(anID)
	command.RunE = func(command *cobra.Command, args []string) error {
		return from.withCrawl(command.Context(), func(store storage.Storage, crawl *archive.Crawl) error {
			result, err := audit.LoadOrRun(command.Context(), store, crawl)
			if err != nil {
				return err
			}
			return hint(do(store, result, args[0]), "findings")
		})
	}
	return command
}

// hint adds the command that lists what there is to an error for something that is not.
func hint(err error, command string) error {
	if errors.Is(err, storage.ErrNotFound) {
		return fmt.Errorf("%w; \"sitewalk %s\" lists what there is", err, command)
	}
	return err
}

func addReachFlag(command *cobra.Command) *audit.Reach {
	reach := new(audit.Reach)
	command.Flags().StringVar((*string)(reach), "reach", "",
		"the `findings` to cover: shown, or future for later ones too (default: future for a rule's ID, else shown)")
	return reach
}

func (a *app) fixOpenCommand() *cobra.Command {
	command := &cobra.Command{Use: "open ID", Short: "Have every later crawl and recheck say whether it is fixed"}
	note := command.Flags().String("note", "", "a `text` to keep with it")
	reach := addReachFlag(command)
	return a.onAudit(command, func(store storage.Storage, result *audit.Result, id string) error {
		fix, err := audit.OpenFixWithReach(command.Context(), store, result, id, *note, *reach)
		if err != nil {
			return err
		}
		return a.print(fix, listing.Fixes([]audit.Fix{fix}, nil))
	})
}

func (a *app) fixWaiveCommand() *cobra.Command {
	command := &cobra.Command{Use: "waive ID --reason TEXT --until DATE", Short: "Set it aside until a date"}
	reason := command.Flags().String("reason", "", "a `text` that says why; required")
	var until time.Time
	command.Flags().Var(expiryFlag{&until}, "until", "the last `day` of the waiver, as 2027-03-31 or 90d; required")
	reach := addReachFlag(command)
	command.PreRunE = func(*cobra.Command, []string) error {
		if strings.TrimSpace(*reason) == "" || until.IsZero() {
			return usagef("a waiver needs --reason and --until")
		}
		return nil
	}
	return a.onAudit(command, func(store storage.Storage, result *audit.Result, id string) error {
		waiver, err := audit.WaiveWithReach(command.Context(), store, result, id, *reason, until, *reach)
		if err != nil {
			return err
		}
		return a.print(waiver, listing.Fixes(nil, []audit.Waiver{waiver}))
	})
}

// expiryFlag is the end of a day in UTC, given as a date or as a number of days from today.
type expiryFlag struct{ value *time.Time }

func (expiryFlag) Type() string   { return "day" }
func (expiryFlag) String() string { return "" }

func (f expiryFlag) Set(text string) error {
	day, err := time.Parse(time.DateOnly, text)
	if days, notDays := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); notDays == nil && strings.HasSuffix(text, "d") {
		day, err = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, int(days)), nil
	}
	if err != nil {
		return errors.New("it is not a date such as 2027-03-31, or a number of days such as 90d")
	}
	*f.value = day.AddDate(0, 0, 1).Add(-time.Second)
	return nil
}

type closed struct {
	ID     string `json:"id"`
	Fix    bool   `json:"fix"`
	Waiver bool   `json:"waiver"`
}

func (a *app) fixCloseCommand() *cobra.Command {
	var from selection
	command := &cobra.Command{
		Use:   "close ID",
		Short: "Forget a fix or a waiver",
		Args:  oneArgument(anID),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, id := command.Context(), args[0]
			return from.withSite(ctx, func(store storage.Storage, site string) error {
				noFix, noWaiver := audit.CloseFix(ctx, store, site, id), audit.Unwaive(ctx, store, site, id)
				for _, err := range []error{noFix, noWaiver} {
					if err != nil && !errors.Is(err, storage.ErrNotFound) {
						return err
					}
				}
				if noFix != nil && noWaiver != nil {
					return fmt.Errorf("%s has no fix or waiver %q; \"sitewalk fix list\" lists what there is", site, id)
				}
				return a.print(closed{id, noFix == nil, noWaiver == nil}, "Closed "+textutil.Printable(id)+".\n")
			})
		},
	}
	from.addFlags(command)
	return command
}

type fixList struct {
	Fixes   []audit.Fix    `json:"fixes"`
	Waivers []audit.Waiver `json:"waivers"`
}

func (a *app) fixListCommand() *cobra.Command {
	var from selection
	command := &cobra.Command{
		Use:   "list",
		Short: "List a site's fixes and waivers",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return from.withSite(command.Context(), func(store storage.Storage, site string) (err error) {
				var list fixList
				if list.Fixes, err = audit.Fixes(command.Context(), store, site); err != nil {
					return err
				}
				if list.Waivers, err = audit.Waivers(command.Context(), store, site); err != nil {
					return err
				}
				return a.print(list, listing.Fixes(list.Fixes, list.Waivers))
			})
		},
	}
	from.addFlags(command)
	return command
}
