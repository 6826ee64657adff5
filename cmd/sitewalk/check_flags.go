package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
)

// addCheckFlags adds --check and its limits.
func addCheckFlags(command *cobra.Command, o *sitewalk.Options) {
	flags := command.Flags()
	flags.Func("check", "also request these `kinds` of URL: assets, outside (links to other sites), assets,outside or none",
		setChecks(&o.Check))
	flags.Func("max-checks", "have --check request at most `N` URLs, or \"unlimited\" (default 100000)", setLimit(&o.MaxChecks))
	flags.Func("max-check-time", "give --check this `time`; 0 is no limit (default 30m)", setDuration(&o.MaxCheckTime))
	flags.Func("check-again-after", "trust another host's live answer for this `time` (default 72h)", setPositive(&o.CheckAgainAfter))
}

// checkLimitsUsed refuses a limit of --check without it, which would check nothing.
func checkLimitsUsed(command *cobra.Command, options sitewalk.Options) error {
	for _, name := range []string{"max-checks", "max-check-time", "check-again-after"} {
		if command.Flags().Changed(name) && options.Check == nil {
			return usagef("--%s needs --check", name)
		}
	}
	return nil
}

// setChecks adds the checks of a list such as "assets, Outside". "none" leaves an empty list that is not nil.
func setChecks(checks *[]storage.Check) func(string) error {
	return func(text string) error {
		for name := range strings.SplitSeq(strings.ToLower(text), ",") {
			switch check := storage.Check(strings.TrimSpace(name)); check {
			case "none":
				*checks = []storage.Check{}
			case storage.CheckAssets, storage.CheckOutside:
				*checks = slices.Compact(slices.Sorted(slices.Values(append(*checks, check))))
			default:
				return errors.New("it is not assets, outside, assets,outside or none")
			}
		}
		return nil
	}
}

// overChecks returns options with those changed whose flags of [addCheckFlags] were given.
func overChecks(options, given sitewalk.Options) sitewalk.Options {
	if given.Check != nil {
		options.Check = given.Check
	}
	options.MaxChecks = cmp.Or(given.MaxChecks, options.MaxChecks)
	options.MaxCheckTime = cmp.Or(given.MaxCheckTime, options.MaxCheckTime)
	options.CheckAgainAfter = cmp.Or(given.CheckAgainAfter, options.CheckAgainAfter)
	return options
}
