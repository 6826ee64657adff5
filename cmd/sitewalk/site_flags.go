package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/service"
)

type settingsFlags struct {
	service.Settings
	command *cobra.Command
}

func (f *settingsFlags) add(command *cobra.Command) {
	f.command = command
	flags := command.Flags()
	flags.IntVar(&f.CadenceDays, "cadence", 0, "crawl it every `N` days, or with 0 only on request")
	flags.Var(filledFlag{(*string)(&f.Options.Profile)}, "profile", "the `name` of a profile: audit, inventory or site-read")
	flags.Func("max-pages", "read at most `N` pages, or \"unlimited\" (audit: 10000)", setLimit(&f.Options.MaxPages))
	flags.Func("max-text-bytes", maxTextHelp, setLimit(&f.Options.MaxTextBytes))
	flags.BoolVar(&f.Options.IgnoreRobots, "ignore-robots", false, "disregard robots.txt; for your own site only, and =false undoes it")
	flags.BoolVar(&f.Options.Refetch, "refetch", false, "read every page in full at every crawl; =false undoes it")
	flags.StringArrayVar(&f.Options.Include, "include", nil, "crawl only URLs that match a `regexp`; may be repeated; '' for none")
	flags.StringArrayVar(&f.Options.Exclude, "exclude", nil, "leave out URLs that match a `regexp`; may be repeated; '' for none")
	addCheckFlags(command, &f.Options)
	flags.Func("alerts", "alert of these `kinds`: failed, suspect, new_errors, lost_pages, regressed_fixes; or all (the default) or none",
		setAlertKinds(&f.Alerts))
}

// over returns settings with those changed whose flags were given.
func (f *settingsFlags) over(settings service.Settings) service.Settings {
	given := f.command.Flags().Changed
	if given("cadence") {
		settings.CadenceDays = f.CadenceDays
	}
	settings.Options.Profile = cmp.Or(f.Options.Profile, settings.Options.Profile)
	settings.Options.MaxPages = cmp.Or(f.Options.MaxPages, settings.Options.MaxPages)
	settings.Options.MaxTextBytes = cmp.Or(f.Options.MaxTextBytes, settings.Options.MaxTextBytes)
	if given("ignore-robots") {
		settings.Options.IgnoreRobots = f.Options.IgnoreRobots
	}
	if given("alerts") {
		settings.Alerts = f.Alerts
	}
	if given("refetch") {
		settings.Options.Refetch = f.Options.Refetch
	}
	if given("include") {
		settings.Options.Include = withoutEmpty(f.Options.Include)
	}
	if given("exclude") {
		settings.Options.Exclude = withoutEmpty(f.Options.Exclude)
	}
	settings.Options = overChecks(settings.Options, f.Options)
	return settings
}

// withoutEmpty drops the empty pattern, which would match every URL.
func withoutEmpty(patterns []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return pattern == "" })
}
