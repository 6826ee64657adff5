package main

import (
	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
)

// settingsFlags are a site's settings.
type settingsFlags struct {
	service.Settings
	command *cobra.Command
}

func (f *settingsFlags) add(command *cobra.Command) {
	f.command = command
	flags := command.Flags()
	flags.IntVar(&f.CadenceDays, "cadence", 0, "crawl it every `N` days, or with 0 only on request")
	flags.Var(filledFlag{(*string)(&f.Options.Profile)}, "profile", "the `name` of a profile: audit, inventory or site-read")
	flags.Var(limitFlag{&f.Options.MaxPages}, "max-pages", "read at most `N` pages, or \"unlimited\" (audit: 10000)")
	flags.BoolVar(&f.Options.IgnoreRobots, "ignore-robots", false, "disregard robots.txt; for your own site only, and =false undoes it")
	flags.BoolVar(&f.Options.Refetch, "refetch", false, "read every page in full at every crawl; =false undoes it")
}

// over returns settings with those changed whose flags were given.
func (f *settingsFlags) over(settings service.Settings) service.Settings {
	given := f.command.Flags().Changed
	if given("cadence") {
		settings.CadenceDays = f.CadenceDays
	}
	if given("profile") {
		settings.Options.Profile = f.Options.Profile
	}
	if given("max-pages") {
		settings.Options.MaxPages = f.Options.MaxPages
	}
	if given("ignore-robots") {
		settings.Options.IgnoreRobots = f.Options.IgnoreRobots
	}
	if given("refetch") {
		settings.Options.Refetch = f.Options.Refetch
	}
	return settings
}

func describeSettings(settings service.Settings) string {
	options, _ := settings.Options.Resolve() // The service has checked them.
	pages, cadence := "any number of pages", "on request"
	if options.MaxPages != sitewalk.NoLimit {
		pages = "up to " + textutil.Plural(options.MaxPages, "page")
	}
	if settings.CadenceDays == 1 {
		cadence = "daily"
	} else if settings.CadenceDays > 1 {
		cadence = "every " + textutil.Plural(settings.CadenceDays, "day")
	}
	text := string(options.Profile) + " of " + pages + ", " + cadence
	if options.IgnoreRobots {
		text += ", ignoring robots.txt"
	}
	if options.Refetch {
		text += ", reading every page in full"
	}
	return text
}
