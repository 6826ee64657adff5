package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) domainCommand() *cobra.Command {
	command := newCommand("domain challenge|verify|recheck|revoke|list",
		"Prove that a site's owner controls its domain, which check and read need",
		"domain challenge example.com   # prints the record to publish", "domain verify example.com")
	command.Example += "\n  " + cloudflareTokenVariable + "=... sitewalk domain verify example.com --cloudflare"
	command.Long = "Prove that a site's owner controls its domain, by a TXT record or by a Cloudflare API token that can\n" +
		"read its zone. A proof covers the domain and its subdomains, for one site key."
	return withSubcommands(command,
		a.domainChallengeCommand(), a.domainVerifyCommand(), a.domainRecheckCommand(), a.domainRevokeCommand(), a.domainListCommand())
}

type proofAction func(v *verify.Verifier, ctx context.Context, site, domain string) (verify.Proof, error)

func (a *app) onProof(
	command *cobra.Command, f *visitFlags, open *database.Options, do proofAction, describe func(verify.Proof) string,
) *cobra.Command {
	f.addSite(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := f.defaultSite(strings.TrimSuffix(args[0], ".")); err != nil { // As DNS control panels write it.
			return err
		}
		if err := verify.ValidateProof(f.site, args[0]); err != nil {
			return err
		}
		v, err := a.verifier(command.Context(), f, *open)
		if err != nil {
			return err
		}
		proof, err := do(v, command.Context(), f.site, args[0])
		if err != nil {
			return hint(err, "domain list")
		}
		return a.print(proof, describe(proof))
	}
	return command
}

func (a *app) domainChallengeCommand() *cobra.Command {
	f := new(visitFlags)
	command := newCommand("challenge DOMAIN", "Print the TXT record that proves control of a domain")
	f.addIdentity(command)
	return a.onProof(command, f, new(database.Options), (*verify.Verifier).Challenge, view.Challenge)
}

func (a *app) domainVerifyCommand() *cobra.Command {
	f := new(visitFlags)
	command := newCommand("verify DOMAIN", "Look for the TXT record, or with --cloudflare for the zone")
	f.addResolver(command)
	f.addCloudflare(command)
	verifyNow := func(v *verify.Verifier, ctx context.Context, site, domain string) (verify.Proof, error) {
		if f.cloudflare {
			proof, err := v.VerifyCloudflare(ctx, site, domain, cloudflareToken())
			if errors.Is(err, verify.ErrUnverified) {
				err = fmt.Errorf(`%w; "sitewalk domain challenge" prints a TXT record, which needs no token`, err)
			}
			return proof, err
		}
		proof, err := v.VerifyDNS(ctx, site, domain)
		if errors.Is(err, verify.ErrUnverified) && proof.State != verify.ProofVerified {
			err = fmt.Errorf(`%w; "sitewalk domain challenge" prints the record to publish`, err)
		}
		return proof, err
	}
	var open database.Options
	command.PreRun = func(*cobra.Command, []string) {
		if !f.cloudflare {
			open = database.Optional("") // Without a database there is no record to look for.
		}
	}
	return a.onProof(command, f, &open, verifyNow, func(p verify.Proof) string {
		return fmt.Sprintf("%s is verified for site %s, by %s\n", p.Domain, textutil.Printable(p.Site), p.Method)
	})
}

func (a *app) domainRevokeCommand() *cobra.Command {
	command := newCommand("revoke DOMAIN", "End a proof, and any read that rests on it")
	return a.onProof(command, new(visitFlags), new(database.Optional("")), (*verify.Verifier).Revoke, func(p verify.Proof) string {
		return fmt.Sprintf("The proof of %s for site %s is revoked\n", p.Domain, textutil.Printable(p.Site))
	})
}

func (a *app) domainListCommand() *cobra.Command {
	f := new(visitFlags)
	command := newCommand("list", "List the proofs")
	command.Flags().StringVar(&f.site, "site", "", "the site's `key` (default: every site)")
	return a.onProofs(command, f, "There are no proofs.", func(v *verify.Verifier, ctx context.Context) iter.Seq2[*verify.Proof, error] {
		if f.site == "" {
			return v.AllProofs(ctx)
		}
		return v.Proofs(ctx, f.site)
	})
}

func (a *app) domainRecheckCommand() *cobra.Command {
	f := new(visitFlags)
	command := newCommand("recheck", "Check again the proofs that are a day old, as their next use would")
	f.addResolver(command)
	f.addCloudflare(command)
	command.Flags().StringVar(&f.site, "site", "", "the `key` of the site whose token --cloudflare has")
	command.PreRunE = func(*cobra.Command, []string) error {
		if f.cloudflare != (f.site != "") {
			return usagef("--cloudflare and --site go together, as a token is one site's")
		}
		return nil
	}
	return a.onProofs(command, f, "No proof is due.", (*verify.Verifier).RecheckProofs)
}

func (a *app) onProofs(
	command *cobra.Command, f *visitFlags, none string, list func(*verify.Verifier, context.Context) iter.Seq2[*verify.Proof, error],
) *cobra.Command {
	addDatabase(command, &f.db)
	command.RunE = func(command *cobra.Command, _ []string) error {
		v, err := a.verifier(command.Context(), f, database.Optional(""))
		if err != nil {
			return err
		}
		heads := []string{"SITE", "DOMAIN", "STATE", "METHOD", "CONFIRMED", "PROBLEM"}
		return printTable(a, list(v, command.Context()), none, heads, func(p *verify.Proof) (any, []string) {
			return p, []string{p.Site, p.Domain, string(p.State), cmp.Or(string(p.Method), "-"), view.Time(p.ConfirmedAt), p.Problem}
		})
	}
	return command
}

func (a *app) optOutCommand() *cobra.Command {
	var f visitFlags
	var note string
	type action func(v *verify.Verifier, ctx context.Context, domain string) (verify.OptOut, error)
	onEntry := func(use, short, done string, open database.Options, do action) *cobra.Command {
		command := newCommand(use, short)
		command.RunE = func(command *cobra.Command, args []string) error {
			if err := verify.ValidateOptOut(args[0]); err != nil {
				return err
			}
			v, err := a.verifier(command.Context(), &f, open)
			if err != nil {
				return err
			}
			entry, err := do(v, command.Context(), args[0])
			if err != nil {
				return hint(err, "opt-out list")
			}
			return a.print(entry, entry.Domain+done+" in "+database.Name(f.db)+"\n")
		}
		addDatabase(command, &f.db)
		return command
	}
	add := onEntry("add DOMAIN", "Request nothing more of a domain and its subdomains", " is on the opt-out list", database.Options{},
		func(v *verify.Verifier, ctx context.Context, domain string) (verify.OptOut, error) {
			return v.OptOut(ctx, domain, note)
		})
	add.Flags().StringVar(&note, "note", "", "a `text` to keep with it")
	remove := onEntry("remove DOMAIN", "Take a domain off the list",
		" is off the opt-out list", database.Optional(""), (*verify.Verifier).RemoveOptOut)
	list := newCommand("list", "List the domains that have opted out")
	list.RunE = func(command *cobra.Command, _ []string) error {
		v, err := a.verifier(command.Context(), &f, database.Optional(""))
		if err != nil {
			return err
		}
		heads := []string{"DOMAIN", "SINCE", "NOTE"}
		return printTable(a, v.OptOuts(command.Context()), "No domain has opted out.", heads, func(entry *verify.OptOut) (any, []string) {
			note := entry.Note
			if entry.Damage != "" {
				note = `its record is damaged, and still holds; "sitewalk opt-out add" writes it anew`
			}
			return entry, []string{entry.Domain, view.Time(entry.AddedAt), note}
		})
	}
	addDatabase(list, &f.db)
	command := newCommand("opt-out add|remove|list", "Keep every crawl, check and probe that uses the database away from a domain",
		"opt-out add example.com --note 'asked by mail'")
	return withSubcommands(command, add, remove, list)
}
