package main

import "github.com/spf13/cobra"

func (a *app) redirectsCommand() *cobra.Command {
	command := newCommand("redirects suggest|check", "Plan the redirects of a migration, and check them",
		"redirects suggest > redirects.csv",
		"redirects suggest --format nginx > redirects.conf",
		"redirects check redirects.csv")
	return withSubcommands(command, a.redirectsSuggestCommand(), a.redirectsCheckCommand())
}
