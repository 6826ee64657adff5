package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) domainCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "domain challenge|verify|recheck|revoke|list",
		Short: "Prove that a site's owner controls its domain, which check and read need",
		Long: "Prove that a site's owner controls its domain, by a TXT record or by a Cloudflare API token that can\n" +
			"read its zone. A proof covers the domain and its subdomains, for one site key.",
		Example: "  sitewalk domain challenge example.com   # prints the record to publish\n" +
			"  sitewalk domain verify example.com\n" +
			"  " + cloudflareTokenVariable + "=... sitewalk domain verify example.com --cloudflare",
	}, a.domainChallengeCommand(), a.domainVerifyCommand(), a.domainRecheckCommand(), a.domainRevokeCommand(), a.domainListCommand())
}

// proofAction is a method of the verifier for one site and domain.
type proofAction func(v *verify.Verifier, ctx context.Context, site, domain string) (verify.Proof, error)

// onProof makes a command of what is done to one proof.
func (a *app) onProof(command *cobra.Command, f *visitFlags, open storeOpener, do proofAction, describe func(verify.Proof) string) *cobra.Command {
	f.addSite(command)
	command.Args = oneArgument("a domain")
	command.RunE = func(command *cobra.Command, args []string) error {
		site, err := f.siteOf(strings.TrimSuffix(args[0], ".")) // As DNS control panels write it.
		if err != nil {
			return err
		}
		proof, err := changeRecord(command.Context(), f, open, func(ctx context.Context, v *verify.Verifier) (verify.Proof, error) {
			return do(v, ctx, site, args[0])
		})
		if err != nil {
			return hint(err, "domain list")
		}
		return a.print(proof, describe(proof))
	}
	return command
}

func (a *app) domainChallengeCommand() *cobra.Command {
	f, command := new(visitFlags), &cobra.Command{Use: "challenge DOMAIN", Short: "Print the TXT record that proves control of a domain"}
	f.addIdentity(command)
	return a.onProof(command, f, withStore, (*verify.Verifier).Challenge, func(p verify.Proof) string {
		out := newSheet("")
		out.line("To prove control of %s for site %s, publish this DNS record and leave it there:", p.Domain, p.Site)
		out.row()
		out.row("  Name", p.Record.Name)
		out.row("  Type", "TXT")
		out.row("  Value", p.Record.Value)
		out.row()
		out.line(`Then run "sitewalk domain verify" with the same domain and --site.`)
		return out.String()
	})
}

func (a *app) domainVerifyCommand() *cobra.Command {
	f, command := new(visitFlags), &cobra.Command{Use: "verify DOMAIN", Short: "Look for the TXT record, or with --cloudflare for the zone"}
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
	open := func(ctx context.Context, name string, use func(storage.Storage) error) error {
		if f.cloudflare {
			return withStore(ctx, name, use)
		}
		return withRecords(ctx, name, use) // Without a database there is no record to look for.
	}
	return a.onProof(command, f, open, verifyNow, func(p verify.Proof) string {
		return fmt.Sprintf("%s is verified for site %s, by %s\n", p.Domain, textutil.Printable(p.Site), p.Method)
	})
}

func (a *app) domainRevokeCommand() *cobra.Command {
	command := &cobra.Command{Use: "revoke DOMAIN", Short: "End a proof, and any read that rests on it"}
	return a.onProof(command, new(visitFlags), withRecords, (*verify.Verifier).Revoke, func(p verify.Proof) string {
		return fmt.Sprintf("The proof of %s for site %s is revoked\n", p.Domain, textutil.Printable(p.Site))
	})
}

func (a *app) domainListCommand() *cobra.Command {
	f, command := new(visitFlags), &cobra.Command{Use: "list", Short: "List the proofs"}
	command.Flags().StringVar(&f.site, "site", "", "the site's `key` (default: every site)")
	return a.onProofs(command, f, "There are no proofs.", func(v *verify.Verifier, ctx context.Context) iter.Seq2[*verify.Proof, error] {
		if f.site == "" {
			return v.AllProofs(ctx)
		}
		return v.Proofs(ctx, f.site)
	})
}

func (a *app) domainRecheckCommand() *cobra.Command {
	f, command := new(visitFlags), &cobra.Command{Use: "recheck", Short: "Check again the proofs that are a day old, as their next use would"}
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

func (a *app) onProofs(command *cobra.Command, f *visitFlags, none string, list func(*verify.Verifier, context.Context) iter.Seq2[*verify.Proof, error]) *cobra.Command {
	f.addDatabase(command)
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error {
		return f.withVerifier(command.Context(), withRecords, func(v *verify.Verifier) error {
			heads := []string{"SITE", "DOMAIN", "STATE", "METHOD", "CONFIRMED", "PROBLEM"}
			return printTable(a, list(v, command.Context()), none, heads, func(p *verify.Proof) []string {
				return []string{p.Site, p.Domain, string(p.State), cmp.Or(string(p.Method), "-"), timeCell(p.ConfirmedAt), p.Problem}
			})
		})
	}
	return command
}
