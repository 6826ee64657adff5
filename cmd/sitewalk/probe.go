package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) probeCommand() *cobra.Command {
	var f visitFlags
	var crawlers []string
	command := &cobra.Command{
		Use:   "probe URL",
		Short: "Say whether robots.txt or the server keeps AI crawlers from a page",
		Long: "Say whether robots.txt or the server keeps AI crawlers from a page. It needs no proof. The page is requested\n" +
			"once plainly, then once for each crawler, a second apart, under that crawler's name followed by ours.\n\n" +
			"The crawlers are " + strings.Join(verify.ProbeCrawlers(), ", ") + ".",
		Example: "  sitewalk probe example.com --crawler GPTBot,ClaudeBot",
		Args:    oneArgument("a URL"),
		RunE: func(command *cobra.Command, args []string) error {
			return f.withVerifierAt(command.Context(), args[0], noOptOuts, func(v *verify.Verifier, _ string) error {
				result, err := v.Probe(command.Context(), args[0], crawlers...)
				if err != nil {
					return err
				}
				if err := a.print(result, describeProbes(result)); err != nil || result.Problem == "" {
					return err
				}
				return errors.New("no probe was sent, as " + result.Problem)
			})
		},
	}
	command.Flags().StringSliceVar(&crawlers, "crawler", nil, "the crawlers' `names`; may be repeated (default: all, which takes half a minute)")
	f.addDatabase(command)
	f.addIdentity(command)
	f.addNetwork(command)
	return command
}

func describeProbes(result *verify.Compatibility) string {
	out := newSheet(result.URL)
	if result.Problem == "" {
		out.line("A plain request for %s gets HTTP %d.", result.URL, result.Status)
		out.row()
	}
	out.row("CRAWLER", "PURPOSE", "ROBOTS.TXT", "SERVER")
	for _, crawler := range result.Crawlers {
		robots := map[verify.Answer]string{verify.AnswerYes: "allowed", verify.AnswerNo: "disallowed", verify.AnswerUnknown: "unknown"}[crawler.Robots.Allowed]
		if crawler.Robots.Allowed == verify.AnswerNo {
			if robots += fmt.Sprint(" by line ", crawler.Robots.Line.Number); crawler.Robots.MayIgnore {
				robots += ", which it may ignore"
			}
		}
		server := strings.ReplaceAll(string(crawler.Server.Reception), "_", " ")
		if result.Problem == "" {
			server += prefixed(": ", crawler.Server.Why)
		}
		out.row(crawler.Crawler, string(crawler.Purpose), robots, server)
	}
	explained := func(crawler verify.ProbeResult) bool { return crawler.Robots.Why != "" }
	if i := slices.IndexFunc(result.Crawlers, explained); i >= 0 {
		out.row()
		out.line("For %s, %s.", result.Crawlers[i].Crawler, result.Crawlers[i].Robots.Why)
	}
	if result.Problem == "" {
		out.row()
		out.line("%s", result.Note)
	}
	return out.String()
}
