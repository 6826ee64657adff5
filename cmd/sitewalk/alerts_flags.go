package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/service/alert"
)

// The secret is no flag, and the address need not be one, as those would show in the list of processes.
const (
	webhookVariable       = "SITEWALK_WEBHOOK"
	webhookSecretVariable = "SITEWALK_WEBHOOK_SECRET"
)

// webhookFlags are checked after parsing, since a flag's own error would quote a token in the address.
type webhookFlags struct {
	command         *cobra.Command
	url, secretFile string
	allowPrivate    bool
	// secret is kept, as its file may be a pipe that can be read only once.
	secret string
}

func (f *webhookFlags) add(command *cobra.Command) {
	f.command = command
	flags := command.Flags()
	flags.StringVar(&f.url, "webhook", "", "post alerts to this `URL` (default: $"+webhookVariable+")")
	flags.Var(filledFlag{&f.secretFile}, "webhook-secret-file",
		"sign alerts with the secret in this `file` (default: $"+webhookSecretVariable+")")
	flags.BoolVar(&f.allowPrivate, "webhook-allow-private", false, "let the webhook be on a loopback or private address")
}

// sender returns nil if no webhook is asked for. It makes no request.
func (f *webhookFlags) sender(resolver *net.Resolver) (func(context.Context, alert.Alert) error, error) {
	given, url := f.command.Flags().Changed("webhook"), f.url
	if !given {
		url = os.Getenv(webhookVariable)
	}
	switch url = strings.TrimSpace(url); {
	case url == "" && given:
		return nil, usagef("--webhook is empty")
	case url == "" && (f.secretFile != "" || f.allowPrivate):
		return nil, usagef("--webhook-secret-file and --webhook-allow-private need --webhook or $%s", webhookVariable)
	case url == "":
		return nil, nil
	}
	if err := f.readSecret(); err != nil {
		return nil, err
	}
	webhook, err := alert.NewWebhook(alert.WebhookConfig{URL: url, Secret: f.secret, AllowPrivate: f.allowPrivate, Resolver: resolver})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, raised alert.Alert) error {
		err := webhook.Send(ctx, raised)
		if _, guarded := errors.AsType[*fetch.Failure](err); guarded {
			return fmt.Errorf("%w; --webhook-allow-private allows them", err)
		}
		return err
	}, nil
}

func (f *webhookFlags) readSecret() error {
	switch {
	case f.secret != "":
	case f.secretFile != "":
		content, err := os.ReadFile(f.secretFile)
		if err != nil {
			return usagef("--webhook-secret-file cannot be read: %w", errors.Unwrap(err)) // Its name may be the secret, by mistake.
		}
		f.secret = string(content)
	case os.Getenv(webhookSecretVariable) == "":
		return usagef(`a webhook needs a secret in $%s or --webhook-secret-file; echo "whsec_$(openssl rand -base64 32)" makes one`,
			webhookSecretVariable)
	default:
		f.secret = os.Getenv(webhookSecretVariable)
	}
	return nil
}

// setAlertKinds reads a list such as "failed, lost_pages". "all" is nil, and "none" an empty list that is not.
func setAlertKinds(kinds *[]alert.Kind) func(string) error {
	return func(text string) error {
		switch text = strings.ToLower(strings.TrimSpace(text)); text {
		case "all":
			*kinds = nil
		case "none":
			*kinds = []alert.Kind{}
		default:
			for name := range strings.SplitSeq(strings.ReplaceAll(text, "-", "_"), ",") {
				if kind := alert.Kind(strings.TrimSpace(name)); !slices.Contains(*kinds, kind) {
					*kinds = append(*kinds, kind) // The service checks it.
				}
			}
		}
		return nil
	}
}
