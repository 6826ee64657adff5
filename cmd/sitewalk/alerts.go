package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/alert"
)

const whoAlerts = `A running "sitewalk serve" or "sitewalk worker" raises and sends alerts, if it has --webhook.`

func (a *app) alertsCommand() *cobra.Command {
	command := newCommand("alerts list|test|retry", "List the alerts that serve and worker have raised, or try a webhook",
		"alerts test --webhook https://hooks.example.com/sitewalk", "alerts list", "alerts list example.com --json")
	command.Long = "List the alerts of crawls that failed, could not be believed, or brought new errors, lost pages or\n" +
		"regressed fixes.\n" + whoAlerts
	return withSubcommands(command, a.alertsListCommand(), a.alertsTestCommand(), a.alertsRetryCommand())
}

func (a *app) alertsListCommand() *cobra.Command {
	var f visitFlags
	command := newCommand("list [SITE]", "List recent alerts, newest first, with whether each was delivered",
		"alerts list", "alerts list example.com --json")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		svc, err := a.siteEditor(ctx, &f, database.Optional(""))
		if err != nil {
			return err
		}
		deliveries, err := recentAlerts(ctx, svc, args)
		if err != nil {
			return err
		}
		if len(deliveries) == 0 {
			return a.print([]alert.Delivery{}, "There are no alerts. "+whoAlerts+"\n")
		}
		return a.print(deliveries, view.Alerts(deliveries))
	}
	addDatabase(command, &f.db)
	return command
}

// recentAlerts returns those of the site that is named, or of all.
func recentAlerts(ctx context.Context, svc *service.Service, named []string) (all []alert.Delivery, _ error) {
	if len(named) > 0 {
		site, err := addedSite(ctx, svc, named[0])
		if err != nil {
			return nil, err
		}
		return svc.Alerts(ctx, site.Key)
	}
	for site, err := range svc.Sites(ctx, "") {
		if err != nil {
			return nil, err
		}
		deliveries, err := svc.Alerts(ctx, site.Key)
		if err != nil {
			return nil, err
		}
		all = append(all, deliveries...)
	}
	slices.SortStableFunc(all, func(a, b alert.Delivery) int { return b.Alert.Timestamp.Compare(a.Alert.Timestamp) })
	return all, nil
}

func (a *app) alertsTestCommand() *cobra.Command {
	var f webhookFlags
	command := newCommand("test", "Send a signed test alert to a webhook now",
		"alerts test --webhook https://hooks.example.com/sitewalk --webhook-secret-file secret.txt")
	command.RunE = func(command *cobra.Command, _ []string) error {
		send, err := f.sender(nil)
		if err != nil {
			return err
		}
		if send == nil {
			return usagef("test needs --webhook or $%s", webhookVariable)
		}
		test := alert.NewTest()
		if err := send(command.Context(), test); err != nil {
			return fmt.Errorf("the test alert was not delivered: %w", err)
		}
		return a.print(test, "The receiver took the test alert "+test.ID+".\n")
	}
	f.add(command)
	return command
}

func (a *app) alertsRetryCommand() *cobra.Command {
	return a.onAddedSite("retry SITE", "Have a site's failed and pending alerts tried again now",
		func(ctx context.Context, svc *service.Service, site *service.Site) (*service.Site, string, error) {
			count, err := svc.RetryAlerts(ctx, site.Key)
			if count == 0 {
				return site, site.Key + " has no alert that failed or is pending.", err
			}
			return site, "Queued " + textutil.Plural(count, "alert") + " of " + site.Key + ". " + whoAlerts, err
		})
}
