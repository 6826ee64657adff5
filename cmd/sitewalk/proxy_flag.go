package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// proxyVariable is the default of --proxy, and keeps a password out of the list of processes.
const proxyVariable = "SITEWALK_PROXY"

// proxyFlag is checked after parsing, since a flag's own error would quote the password.
type proxyFlag struct {
	offered bool
	given   *string
}

func (f *visitFlags) addProxy(command *cobra.Command) {
	f.proxy.offered = true
	command.Flags().Func("proxy", "send requests through this http, https, socks5 or socks5h `URL` (default: $"+proxyVariable+")",
		func(url string) error {
			f.proxy.given = &url
			return nil
		})
}

// chooseProxy sets the option. An empty flag is refused, so that a script's unset variable does not send requests directly.
func (f *visitFlags) chooseProxy() error {
	switch given := f.proxy.given; {
	case given != nil && strings.TrimSpace(*given) == "":
		return usagef("--proxy is empty")
	case given != nil:
		f.options.Proxy = *given
	case f.proxy.offered:
		f.options.Proxy = os.Getenv(proxyVariable)
	}
	return nil
}
