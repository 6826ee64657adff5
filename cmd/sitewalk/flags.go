package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// In the library 0 means the default and -1 no limit. Nobody who types them means
// that, so these flags translate.

// countFlag is a number from 1.
type countFlag struct{ value *int }

func (countFlag) Type() string   { return "N" }
func (countFlag) String() string { return "" }

func (f countFlag) Set(text string) (err error) {
	if *f.value, err = strconv.Atoi(text); err != nil {
		return errors.New("it is not a whole number")
	}
	if *f.value < 0 {
		return errors.New("it cannot be negative")
	}
	if *f.value == 0 {
		return errors.New("it must be at least 1")
	}
	return nil
}

// limitFlag is a countFlag or "unlimited".
type limitFlag countFlag

func (limitFlag) Type() string   { return "N" }
func (limitFlag) String() string { return "" }

func (f limitFlag) Set(text string) error {
	if text == "unlimited" {
		*f.value = sitewalk.NoLimit
		return nil
	}
	return countFlag(f).Set(text)
}

// durationFlag is a time, or 0 for none.
type durationFlag struct{ value *time.Duration }

func (durationFlag) Type() string   { return "time" }
func (durationFlag) String() string { return "" }

func (f durationFlag) Set(text string) (err error) {
	if *f.value, err = time.ParseDuration(text); err != nil {
		return errors.New("it is not a time such as 500ms or 2s")
	}
	if *f.value < 0 {
		return errors.New("it cannot be negative")
	}
	if *f.value == 0 {
		*f.value = sitewalk.NoLimit
	}
	return nil
}

// kindsHelp describes a --kind flag.
func kindsHelp[Kind ~string](things string, kinds []Kind) string {
	return "list only the " + things + " of these `kinds`; may be repeated: " + strings.Trim(fmt.Sprint(kinds), "[]")
}

// secretFlags are the credentials for a site.
type secretFlags struct {
	headers      []string
	toSubdomains bool
}

func (f *secretFlags) add(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.headers, "header", nil, "send a secret `header`, as \"Name: value\"; may be repeated")
	command.Flags().BoolVar(&f.toSubdomains, "secrets-to-subdomains", false, "send --header and the URL's password or token to subdomains too")
}

func (f *secretFlags) wiring() (sitewalk.Wiring, error) {
	header := http.Header{}
	for _, line := range f.headers {
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			return sitewalk.Wiring{}, usagef(`--header takes "Name: value"`) // Without repeating what may be a secret.
		}
		header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	if _, err := secret.New(urls.Typed{}, header); err != nil {
		return sitewalk.Wiring{}, usagef("--header: %v", err)
	}
	return sitewalk.Wiring{
		SecretsToSubdomains: f.toSubdomains,
		SecretHeaders:       func(context.Context, string) (http.Header, error) { return header, nil },
	}, nil
}
