package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
)

func (a *app) fixCommand() *cobra.Command {
	command := newCommand("fix open|waive|list|show|close|reopen|note|extend|unwaive", "Follow a finding until it is fixed, or waive it",
		"fix open link.broken --note 'asked the web team'", "fix waive content.thin --reason 'a photo site' --until 90d")
	command.Long = "Follow a finding until it is fixed, or waive it for a time. An ID is that of a finding, a\n" +
		"cause or a whole rule, as \"sitewalk findings\", the report and the export show them."
	return withSubcommands(command, a.fixOpenCommand(), a.fixWaiveCommand(), a.fixListCommand(), a.fixShowCommand(),
		a.fixCloseCommand(), a.fixReopenCommand(), a.fixNoteCommand(), a.fixExtendCommand(), a.fixUnwaiveCommand())
}

// onFindings is onAudit for a command that takes a reach, and is given the part of the audit that its filter lets through.
func (a *app) onFindings(command *cobra.Command, run func(context.Context, subject, audit.Reach) error) *cobra.Command {
	reach := command.Flags().String("reach", "",
		"the `findings` to cover: shown, or future for later ones too (default: future for a rule's ID without a filter, else shown)")
	var filter segment.Filter
	addFilter(command, &filter)
	return a.onAudit(command, func(ctx context.Context, on subject) (err error) {
		chosen := audit.Reach(*reach)
		if !filter.IsZero() {
			if chosen == audit.ReachFuture {
				return usagef("--reach future covers the whole site, so it cannot go with --template or --segment")
			}
			chosen = cmp.Or(chosen, audit.ReachShown)
		}
		if on.result, err = on.result.Filter(ctx, on.store, on.crawl, filter); err != nil {
			return err
		}
		return hint(run(ctx, on, chosen), "findings")
	})
}

func (a *app) printFix(fix audit.Fix, err error) error {
	if err != nil {
		return err
	}
	return a.print(fix, listing.Fixes([]audit.Fix{fix}, nil))
}

func (a *app) printWaiver(waiver audit.Waiver, err error) error {
	if err != nil {
		return err
	}
	return a.print(waiver, listing.Fixes(nil, []audit.Waiver{waiver}))
}

func (a *app) fixOpenCommand() *cobra.Command {
	command := newCommand("open ID", "Have every later crawl and recheck say whether it is fixed")
	note := command.Flags().String("note", "", "a `text` to keep with it")
	return a.onFindings(command, func(ctx context.Context, on subject, reach audit.Reach) error {
		if on.result.Preview != nil {
			return usagef(`crawl %d was audited as if live, and a fix follows a site at its own address; `+
				`open it on the live site, or run "sitewalk audit" first`, on.result.Crawl)
		}
		return a.printFix(audit.OpenFixWithReach(ctx, on.store, on.result, on.arg, *note, reach))
	})
}

func (a *app) fixNoteCommand() *cobra.Command {
	command := newCommand("note ID --note TEXT", "Replace the note of a fix")
	note := command.Flags().String("note", "", "the new `text`, or '' for none; required")
	command.PreRunE = func(*cobra.Command, []string) error {
		if !command.Flags().Changed("note") {
			return usagef("give the new note with --note")
		}
		return nil
	}
	return a.onSite(command, func(ctx context.Context, on subject) error {
		return hint(a.printFix(audit.NoteFix(ctx, on.store, on.site, on.arg, *note)), "fix list")
	})
}

func addUntilFlag(command *cobra.Command) *time.Time {
	until := new(time.Time)
	command.Flags().Func("until", "the last `day` of the waiver, as 2027-03-31 or 90d; required", func(text string) (err error) {
		*until, err = parseExpiry(text)
		return err
	})
	return until
}

func (a *app) fixWaiveCommand() *cobra.Command {
	command := newCommand("waive ID --reason TEXT --until DATE", "Set it aside until a date")
	reason := command.Flags().String("reason", "", "a `text` that says why; required")
	until := addUntilFlag(command)
	add := command.Flags().Bool("add", false, "go on covering what the ID's waiver covers (default: replace that waiver)")
	command.PreRunE = func(*cobra.Command, []string) error {
		if strings.TrimSpace(*reason) == "" || until.IsZero() {
			return usagef("a waiver needs --reason and --until")
		}
		return nil
	}
	return a.onFindings(command, func(ctx context.Context, on subject, reach audit.Reach) error {
		waive := audit.WaiveWithReach
		if *add {
			waive = audit.AddToWaiver
		}
		return a.printWaiver(waive(ctx, on.db, on.result, on.arg, *reason, *until, reach))
	})
}

func (a *app) fixExtendCommand() *cobra.Command {
	command := newCommand("extend ID --until DATE", "Give a waiver another last day, or restore it, for the same findings")
	reason := command.Flags().String("reason", "", "a `text` that says why (default: the one that it has)")
	until := addUntilFlag(command)
	command.PreRunE = func(*cobra.Command, []string) error {
		if until.IsZero() {
			return usagef("give the waiver's last day with --until")
		}
		return nil
	}
	return a.onSite(command, func(ctx context.Context, on subject) error {
		return hint(a.printWaiver(audit.ExtendWaiver(ctx, on.store, on.site, on.arg, *reason, *until)), "fix list")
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
	command := newCommand("close ID", "Stop following a fix, and keep its history; or take back a waiver")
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
		return a.printClosed(closed{on.arg, noFix == nil, noWaiver == nil})
	})
}

func (a *app) printClosed(what closed) error {
	id := textutil.Printable(what.ID)
	var text string
	if what.Fix {
		text += fmt.Sprintf("Closed %s. It keeps its history, and \"sitewalk fix reopen\" opens it again.\n", id)
	}
	if what.Waiver {
		text += fmt.Sprintf("Took back the waiver of %s. It keeps its history, and \"sitewalk fix extend\" restores it.\n", id)
	}
	return a.print(what, text)
}

func (a *app) fixUnwaiveCommand() *cobra.Command {
	return a.onSite(newCommand("unwaive ID", "Take back a waiver"), func(ctx context.Context, on subject) error {
		if err := audit.Unwaive(ctx, on.store, on.site, on.arg); err != nil {
			return hint(err, "fix list")
		}
		return a.printClosed(closed{ID: on.arg, Waiver: true})
	})
}

func (a *app) fixReopenCommand() *cobra.Command {
	return a.onSite(newCommand("reopen ID", "Open a closed fix again, as it was"), func(ctx context.Context, on subject) error {
		return hint(a.printFix(audit.ReopenFix(ctx, on.store, on.site, on.arg)), "fix list --closed")
	})
}

type shownCase struct {
	*audit.Case
	Findings []audit.CaseFinding `json:"findings"`
}

func (a *app) fixShowCommand() *cobra.Command {
	command := newCommand("show ID", "Show a fix or a waiver with its history and its findings")
	return a.onAudit(command, func(ctx context.Context, on subject) error {
		c, err := audit.LoadCase(ctx, on.db, on.site, on.arg, on.result)
		if err != nil {
			return hint(err, "fix list")
		}
		findings := c.Findings(0, c.Count)
		return a.print(shownCase{c, findings}, listing.Case(c, findings, on.crawl.Home))
	})
}

type fixList struct {
	Fixes   []audit.Fix    `json:"fixes"`
	Waivers []audit.Waiver `json:"waivers"`
}

func (a *app) fixListCommand() *cobra.Command {
	command := newCommand("list", "List a site's fixes and waivers")
	onlyClosed := command.Flags().Bool("closed", false, "list the closed fixes and the waivers that were taken back instead")
	return a.onSite(command, func(ctx context.Context, on subject) (err error) {
		fixes, waivers := audit.Fixes, audit.Waivers
		if *onlyClosed {
			fixes, waivers = audit.ClosedFixes, audit.ClosedWaivers
		}
		var list fixList
		if list.Fixes, err = fixes(ctx, on.store, on.site); err != nil {
			return err
		}
		if list.Waivers, err = waivers(ctx, on.store, on.site); err != nil {
			return err
		}
		if *onlyClosed && len(list.Fixes)+len(list.Waivers) == 0 {
			return a.print(list, "No fix is closed, and no waiver was taken back.\n")
		}
		return a.print(list, listing.Fixes(list.Fixes, list.Waivers))
	})
}
