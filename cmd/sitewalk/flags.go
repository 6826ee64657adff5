package main

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// In the library 0 means the default and -1 no limit. Nobody who types them means that, so these flags translate.

// setCount sets a number from 1.
func setCount[N int | int64](value *N) func(string) error {
	return func(text string) error {
		n, err := strconv.Atoi(text)
		switch {
		case err != nil:
			return errors.New("it is not a whole number")
		case n < 0:
			return errors.New("it cannot be negative")
		case n == 0:
			return errors.New("it must be at least 1")
		}
		*value = N(n)
		return nil
	}
}

// setLimit sets a count or "unlimited".
func setLimit(value *int) func(string) error {
	return func(text string) error {
		if text == "unlimited" {
			*value = sitewalk.NoLimit
			return nil
		}
		return setCount(value)(text)
	}
}

// setDuration sets a time, or none for 0.
func setDuration(value *time.Duration) func(string) error {
	return func(text string) error {
		duration, err := time.ParseDuration(text)
		switch {
		case err != nil:
			return errors.New("it is not a time such as 500ms or 2s")
		case duration < 0:
			return errors.New("it cannot be negative")
		}
		*value = cmp.Or(duration, sitewalk.NoLimit)
		return nil
	}
}

// filledFlag is text that is not empty, so that a script's unset variable does not choose the default.
type filledFlag struct{ value *string }

func (filledFlag) Type() string { return "text" }

func (f filledFlag) String() string { return *cmp.Or(f.value, new(string)) }

func (f filledFlag) Set(text string) error {
	*f.value = strings.TrimSpace(text)
	if *f.value == "" {
		return errors.New("it is empty")
	}
	return nil
}

type secretFlags struct {
	headers      []string
	toSubdomains bool
}

func (f *secretFlags) add(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.headers, "header", nil, "send a secret `header`, as \"Name: value\"; may be repeated")
	command.Flags().BoolVar(&f.toSubdomains, "secrets-to-subdomains", false,
		"send --header and the URL's password or token to subdomains too")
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
