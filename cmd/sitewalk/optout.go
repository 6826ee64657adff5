package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) optOutCommand() *cobra.Command {
	var f visitFlags
	var note string
	onEntry := func(use, short, done string, open storeOpener, do func(*verify.Verifier, context.Context, string) (verify.OptOut, error)) *cobra.Command {
		command := &cobra.Command{Use: use, Short: short, Args: oneArgument("a domain"), RunE: func(command *cobra.Command, args []string) error {
			entry, err := changeRecord(command.Context(), &f, open, func(ctx context.Context, v *verify.Verifier) (verify.OptOut, error) {
				return do(v, ctx, args[0])
			})
			if err != nil {
				return hint(err, "opt-out list")
			}
			return a.print(entry, entry.Domain+done+" in "+databaseName(f.db)+"\n")
		}}
		f.addDatabase(command)
		return command
	}
	add := onEntry("add DOMAIN", "Request nothing more of a domain and its subdomains", " is on the opt-out list", withStore,
		func(v *verify.Verifier, ctx context.Context, domain string) (verify.OptOut, error) {
			return v.OptOut(ctx, domain, note)
		})
	add.Flags().StringVar(&note, "note", "", "a `text` to keep with it")
	remove := onEntry("remove DOMAIN", "Take a domain off the list", " is off the opt-out list", withRecords, (*verify.Verifier).RemoveOptOut)
	list := &cobra.Command{Use: "list", Short: "List the domains that have opted out", Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		return f.withVerifier(command.Context(), withRecords, func(v *verify.Verifier) error {
			return printTable(a, v.OptOuts(command.Context()), "No domain has opted out.", []string{"DOMAIN", "SINCE", "NOTE"}, func(entry *verify.OptOut) []string {
				note := entry.Note
				if entry.Damage != "" {
					note = `its record is damaged, and still holds; "sitewalk opt-out add" writes it anew`
				}
				return []string{entry.Domain, timeCell(entry.AddedAt), note}
			})
		})
	}}
	f.addDatabase(list)
	return withSubcommands(&cobra.Command{
		Use:     "opt-out add|remove|list",
		Short:   "Keep every crawl, check and probe that uses the database away from a domain",
		Example: "  sitewalk opt-out add example.com --note 'asked by mail'",
	}, add, remove, list)
}
