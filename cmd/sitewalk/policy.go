package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

func (a *app) policyCommand() *cobra.Command {
	var f visitFlags
	var contact string
	command := &cobra.Command{
		Use:     "policy",
		Short:   "Print the JSON that tells site owners what read, check and probe do",
		Long:    "Print the JSON that tells site owners what read, check and probe do. Give it the flags that you give them.",
		Example: "  sitewalk policy --agent-url https://example.com/bot --contact mailto:bot@example.com > sitewalkbot-crawler.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			verifier, err := verify.New(memory.New(), verify.Config{Options: f.options, OptOutContact: contact})
			if err != nil {
				return err
			}
			fmt.Fprintln(a.stderr, "Publish this at", verifier.PolicyPath())
			a.json = true
			return a.print(verifier.Policy(), "")
		},
	}
	f.addIdentity(command)
	f.addReadLimits(command)
	command.Flags().Var(durationFlag{&f.options.Gap}, "gap", "the `time` between requests, if you give crawl another than 1s")
	command.Flags().Var(durationFlag{&f.options.Timeout}, "timeout", "the `time` for a request, if you give crawl another than 20s")
	command.Flags().StringVar(&contact, "contact", "", "the `URL` where a site's owner can ask for the opt-out list")
	return command
}
