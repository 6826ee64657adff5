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
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) checkCommand() *cobra.Command {
	f := visitFlags{options: sitewalk.Options{Profile: sitewalk.ProfileSiteRead}}
	var expected verify.Expectations
	var items []string
	command := newCommand("check URL", "Fetch one page of a verified site once, and say whether it is as expected",
		"check example.com/prices --text '$19 a month' --no-text '$15 a month' --changed",
		"check example.com/mugs/blue --schema Product.offers.price=12.50")
	command.Long = "Fetch one page of a verified site once, and say whether it is as expected. The exit code is 3 if an\n" +
		"expectation fails, and otherwise 1 if one could not be judged.\n\n" +
		"For broken images, files and links to other sites, see --check in \"sitewalk crawl\" and \"sitewalk audit\"."
	command.RunE = func(command *cobra.Command, args []string) error {
		for _, item := range items {
			expected.StructuredData = append(expected.StructuredData, verify.ParseStructuredItem(item))
		}
		if err := cmp.Or(expected.Validate(), f.defaultSite(args[0])); err != nil {
			return err
		}
		f.url = args[0]
		v, err := a.verifier(command.Context(), &f, needingProof(f.url))
		if err != nil {
			return err
		}
		defer time.AfterFunc(10*time.Second, func() {
			fmt.Fprintln(a.stderr, "Still waiting: the host is slow, has asked for a pause, or has other requests in line.")
		}).Stop()
		check, err := v.Check(command.Context(), f.site, args[0], expected)
		if check == nil {
			return err
		}
		failures := map[verify.Verdict]error{
			verify.VerdictFailed:  foundError{errors.New("the page is not as expected")},
			verify.VerdictUnknown: errors.New("the page could not be judged"),
		}
		return cmp.Or(a.print(check, view.Check(check)), err, failures[check.Verdict])
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&expected.Text, "text", nil, "expect these `words` in the visible text; may be repeated")
	flags.StringArrayVar(&expected.NoText, "no-text", nil, "expect these `words` not to be there; may be repeated")
	flags.Var(filledFlag{&expected.Title}, "title", "expect this `text` as the title")
	flags.Var(filledFlag{&expected.Description}, "description", "expect this `text` as the meta description")
	flags.Var(filledFlag{&expected.Canonical}, "canonical", "expect this `URL` as the canonical")
	flags.StringArrayVar(&items, "schema", nil,
		"expect a structured data `item`, as Type, Type.property or Type.property=value; may be repeated")
	flags.Func("status", "expect the status `N`: a 3xx of the URL itself, any other after redirects", setCount(&expected.Status))
	flags.BoolVar(&expected.Changed, "changed", false, "expect other content than at the last check or crawl")
	flags.Var(filledFlag{&expected.ChangedFrom}, "changed-from", "expect another content `hash` than this")
	f.addSite(command)
	f.addIdentity(command)
	f.addNetwork(command)
	f.addCloudflare(command)
	f.secrets.add(command)
	return command
}

func (a *app) checksCommand() *cobra.Command {
	var f visitFlags
	command := newCommand("checks URL", "List the stored checks of the site that a URL is on", "checks example.com")
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := f.defaultSite(args[0]); err != nil {
			return err
		}
		v, err := a.verifier(command.Context(), &f, database.Optional(""))
		if err != nil {
			return err
		}
		heads := []string{"URL", "TIME", "VERDICT", "STATUS", "CONTENT HASH"}
		none := fmt.Sprintf("Site %s has no checks.", textutil.Printable(f.site))
		return printTable(a, v.Checks(command.Context(), f.site), none, heads, func(c *verify.Check) (any, []string) {
			return c, []string{c.URL, view.Time(c.CheckedAt), string(c.Verdict), strconv.Itoa(c.Status), c.ContentHash}
		})
	}
	f.addSite(command)
	return command
}

func (a *app) probeCommand() *cobra.Command {
	var f visitFlags
	var crawlers []string
	command := newCommand("probe URL", "Say whether robots.txt or the server keeps AI crawlers from a page",
		"probe example.com --crawler GPTBot,ClaudeBot")
	command.Long = "Say whether robots.txt or the server keeps AI crawlers from a page. It needs no proof. The page is requested\n" +
		"once plainly, then once for each crawler, a second apart, under that crawler's name followed by ours.\n\n" +
		"The crawlers are " + strings.Join(verify.ProbeCrawlers(), ", ") + "."
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := f.defaultSite(args[0]); err != nil {
			return err
		}
		f.url = args[0]
		v, err := a.verifier(command.Context(), &f, database.Optional(noOptOuts))
		if err != nil {
			return err
		}
		result, err := v.Probe(command.Context(), args[0], crawlers...)
		if err != nil {
			return err
		}
		if err := a.print(result, view.Probes(result)); err != nil || result.Problem == "" {
			return err
		}
		return errors.New("no probe was sent, as " + result.Problem)
	}
	command.Flags().StringSliceVar(&crawlers, "crawler", nil,
		"the crawlers' `names`; may be repeated (default: all, which takes half a minute)")
	addDatabase(command, &f.db)
	f.addIdentity(command)
	f.addNetwork(command)
	return command
}

func (a *app) policyCommand() *cobra.Command {
	var f visitFlags
	var contact string
	command := newCommand("policy", "Print the JSON that tells site owners what read, check and probe do",
		"policy --agent-url https://example.com/bot --contact mailto:bot@example.com > sitewalkbot-crawler.json")
	command.Long = "Print the JSON that tells site owners what read, check and probe do. Give it the flags that you give them."
	command.RunE = func(*cobra.Command, []string) error {
		verifier, err := verify.New(memory.New(), verify.Config{Options: f.options, OptOutContact: contact})
		if err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, "Publish this at", verifier.PolicyPath())
		a.json = true
		return a.print(verifier.Policy(), "")
	}
	f.addIdentity(command)
	f.addReadLimits(command)
	flags := command.Flags()
	flags.Func("gap", "the `time` between requests, if you give crawl another than 1s", setDuration(&f.options.Gap))
	flags.Func("timeout", "the `time` for a request, if you give crawl another than 20s", setDuration(&f.options.Timeout))
	flags.StringVar(&contact, "contact", "", "the `URL` where a site's owner can ask for the opt-out list")
	return command
}
