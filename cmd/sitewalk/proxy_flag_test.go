package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestTheProxyComesFromTheFlagOrElseTheVariable(t *testing.T) {
	t.Setenv(proxyVariable, "variable.test:1")
	for flag, want := range map[string]string{
		"--allow-private":                "variable.test:1",
		"--proxy=flag.test:1":            "flag.test:1",
		"--proxy=":                       "--proxy is empty",
		"--proxy=ftp://u:hunter2@p.test": "its scheme is not",
	} {
		var f visitFlags
		command := new(cobra.Command)
		f.addNetwork(command)
		if err := command.ParseFlags([]string{flag}); err != nil {
			t.Fatal(err)
		}
		config, err := f.config()
		got := config.Options.Proxy
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", flag, got, want)
		}
	}
}
