package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) checkCommand() *cobra.Command {
	f := visitFlags{options: sitewalk.Options{Profile: sitewalk.ProfileSiteRead}}
	var expected verify.Expectations
	var items []string
	command := &cobra.Command{
		Use:   "check URL",
		Short: "Fetch one page of a verified site once, and say whether it is as expected",
		Long: "Fetch one page of a verified site once, and say whether it is as expected. The exit code is 3 if an\n" +
			"expectation fails, and otherwise 1 if one could not be judged.",
		Example: "  sitewalk check example.com/prices --text '$19 a month' --no-text '$15 a month' --changed\n" +
			"  sitewalk check example.com/mugs/blue --schema Product.offers.price=12.50",
		Args: oneArgument("a URL"),
		RunE: func(command *cobra.Command, args []string) error {
			for _, item := range items {
				expected.StructuredData = append(expected.StructuredData, verify.ParseStructuredItem(item))
			}
			if err := expected.Validate(); err != nil {
				return err
			}
			return f.withVerifierAt(command.Context(), args[0], noProofs(args[0]), func(v *verify.Verifier, site string) error {
				defer time.AfterFunc(10*time.Second, func() {
					fmt.Fprintln(a.stderr, "Still waiting: the host is slow, has asked for a pause, or has other requests in line.")
				}).Stop()
				check, err := v.Check(command.Context(), site, args[0], expected)
				if check == nil {
					return err
				}
				return cmp.Or(a.print(check, describeCheck(check)), err, checkError(check))
			})
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&expected.Text, "text", nil, "expect these `words` in the visible text; may be repeated")
	flags.StringArrayVar(&expected.NoText, "no-text", nil, "expect these `words` not to be there; may be repeated")
	flags.Var(filledFlag{&expected.Title}, "title", "expect this `text` as the title")
	flags.Var(filledFlag{&expected.Description}, "description", "expect this `text` as the meta description")
	flags.Var(filledFlag{&expected.Canonical}, "canonical", "expect this `URL` as the canonical")
	flags.StringArrayVar(&items, "schema", nil, "expect a structured data `item`, as Type, Type.property or Type.property=value; may be repeated")
	flags.Var(countFlag{&expected.Status}, "status", "expect the status `N`: a 3xx of the URL itself, any other after redirects")
	flags.BoolVar(&expected.Changed, "changed", false, "expect other content than at the last check or crawl")
	flags.Var(filledFlag{&expected.ChangedFrom}, "changed-from", "expect another content `hash` than this")
	f.addSite(command)
	f.addIdentity(command)
	f.addNetwork(command)
	f.addCloudflare(command)
	f.secrets.add(command)
	return command
}

func describeCheck(check *verify.Check) string {
	out := newSheet(check.URL)
	out.line("%s: %s", check.Verdict, check.URL)
	if check.FinalURL != check.URL {
		out.line("Redirects to %s", check.FinalURL)
	}
	if check.ContentHash != "" {
		out.line("HTTP %d, %s, content hash %s", check.Status, textutil.Plural(int(check.Size), "byte"), check.ContentHash)
	} else {
		out.line("No page was read: %s", check.Detail)
	}
	if len(check.Results) > 0 {
		out.row()
	}
	for _, result := range check.Results {
		out.row(string(result.Verdict), string(result.Kind), strings.TrimPrefix(shortCell(result.Expected)+prefixed(": ", result.Why), ": "))
		if result.Context != "" {
			out.row("", "", "“"+result.Context+"”")
		}
	}
	return out.String()
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func checkError(check *verify.Check) error {
	switch check.Verdict {
	case verify.VerdictFailed:
		return foundError{errors.New("the page is not as expected")}
	case verify.VerdictUnknown:
		return errors.New("the page could not be judged")
	default:
		return nil
	}
}

func (a *app) checksCommand() *cobra.Command {
	var f visitFlags
	command := &cobra.Command{
		Use:     "checks URL",
		Short:   "List the stored checks of the site that a URL is on",
		Example: "  sitewalk checks example.com",
		Args:    oneArgument("a URL"),
		RunE: func(command *cobra.Command, args []string) error {
			site, err := f.siteOf(args[0])
			if err != nil {
				return err
			}
			return f.withVerifier(command.Context(), withRecords, func(v *verify.Verifier) error {
				heads, none := []string{"URL", "TIME", "VERDICT", "STATUS", "CONTENT HASH"}, fmt.Sprintf("Site %s has no checks.", textutil.Printable(site))
				return printTable(a, v.Checks(command.Context(), site), none, heads, func(check *verify.Check) []string {
					return []string{check.URL, timeCell(check.CheckedAt), string(check.Verdict), strconv.Itoa(check.Status), check.ContentHash}
				})
			})
		},
	}
	f.addSite(command)
	return command
}
