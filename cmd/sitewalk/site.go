package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

const whoCrawls = `A running "sitewalk serve" or "sitewalk worker" does the crawling.`

const damageAdvice = `"sitewalk site add URL --site KEY" restores it with its crawls, and "sitewalk site remove" deletes it`

func (a *app) siteCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "site add|set|list|crawl|cancel|remove",
		Short: "Choose the sites that serve and worker keep fresh, and how often",
		Long:  "Choose the sites to keep fresh, and how often.\n" + whoCrawls,
		Example: "  sitewalk site add example.com --cadence 7\n  sitewalk site set example.com --max-pages 500\n" +
			"  sitewalk site list",
	}, a.siteAddCommand(), a.siteSetCommand(), a.siteListCommand(), a.siteCrawlCommand(), a.siteCancelCommand(), a.siteRemoveCommand())
}

// withSites gives a service that only keeps the records, as nothing runs it.
func (f *visitFlags) withSites(ctx context.Context, open storeOpener, use func(*service.Service) error) error {
	config, err := f.config()
	if err != nil {
		return err
	}
	return open(ctx, f.db, func(store storage.Storage) error {
		svc, err := service.New(store, service.Config{AllowPrivateSites: true, Wiring: config.Wiring})
		if err != nil {
			return err
		}
		return use(svc)
	})
}

func (a *app) siteAddCommand() *cobra.Command {
	var f visitFlags
	var settings settingsFlags
	command := &cobra.Command{Use: "add URL", Short: "Add a site, and queue its first crawl", Args: oneArgument("a URL")}
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		var site *service.Site
		add := func(ctx context.Context, open storeOpener) error {
			return f.withSites(ctx, open, func(svc *service.Service) (err error) {
				site, err = svc.Add(ctx, f.site, args[0], settings.Settings)
				return err
			})
		}
		if err := rehearse(ctx, func(ctx context.Context, store storage.Storage) error { return add(ctx, opened(store)) }); err != nil {
			return err
		}
		if err := add(ctx, withStore); errors.Is(err, service.ErrExists) {
			return fmt.Errorf(`%w; "sitewalk site set" changes its settings`, err)
		} else if err != nil {
			return err
		}
		return a.print(withState(site), fmt.Sprintf("Added %s: %s. Its first crawl is queued.\n%s\n", textutil.Printable(site.Key), describeSettings(site.Settings), whoCrawls))
	}
	f.addSite(command)
	command.Flag("site").Usage = "the `key` to keep the site under (default: the host without www.)"
	f.addResolver(command)
	settings.add(command)
	return command
}

// onSite makes a command of what is done to a site that has been added. The action returns the text for people.
func (a *app) onSite(use, short string, do func(context.Context, *service.Service, *service.Site) (*service.Site, string, error)) *cobra.Command {
	var f visitFlags
	command := &cobra.Command{Use: use, Short: short, Args: oneArgument("a site's key or URL")}
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		return f.withSites(ctx, withRecords, func(svc *service.Service) error {
			site, err := svc.Site(ctx, args[0])
			if key, notURL := sitewalk.SiteKey(args[0]); errors.Is(err, storage.ErrNotFound) && notURL == nil {
				site, err = svc.Site(ctx, key)
			}
			if err != nil {
				return hint(err, "site list")
			}
			site, text, err := do(ctx, svc, site)
			if errors.Is(err, service.ErrDamaged) {
				return fmt.Errorf("%w; %s", err, damageAdvice)
			}
			if err != nil {
				return err
			}
			return a.print(withState(site), textutil.Printable(text)+"\n")
		})
	}
	f.addDatabase(command)
	return command
}

func (a *app) siteSetCommand() *cobra.Command {
	var settings settingsFlags
	command := a.onSite("set SITE", "Change the settings that are given, from the next crawl on",
		func(ctx context.Context, svc *service.Service, site *service.Site) (*service.Site, string, error) {
			site, err := svc.Configure(ctx, site.Key, settings.over(site.Settings))
			if err != nil {
				return nil, "", err
			}
			return site, fmt.Sprintf("%s: %s.", site.Key, describeSettings(site.Settings)), nil
		})
	settings.add(command)
	return command
}

func (a *app) siteCrawlCommand() *cobra.Command {
	return a.onSite("crawl SITE", "Queue a crawl now", func(ctx context.Context, svc *service.Service, site *service.Site) (*service.Site, string, error) {
		site, err := svc.Start(ctx, site.Key)
		if err != nil {
			return nil, "", err
		}
		if job := site.Job; site.State() == service.StateRunning && job.Pass == "" && job.Kind == service.JobCrawl && !job.Cancelled {
			return site, site.Key + " is being crawled already.", nil
		}
		return site, "A crawl of " + site.Key + " is queued. " + whoCrawls, nil
	})
}

func (a *app) siteCancelCommand() *cobra.Command {
	return a.onSite("cancel SITE", "End the crawl that is running or queued, keeping what it has read",
		func(ctx context.Context, svc *service.Service, site *service.Site) (*service.Site, string, error) {
			text := "Cancelled the crawl of " + site.Key + "."
			if site.State() == service.StateIdle && !site.NextTry().IsZero() {
				text = "The crawl of " + site.Key + " that failed will not be tried again. Its schedule goes on."
			} else if site.State() == service.StateIdle {
				text = "No crawl of " + site.Key + " is running or queued."
			} else if job := site.Job; job != nil && job.Pass != "" {
				text = "The crawl of " + site.Key + " has ended already, and its passes go on. No other is queued now."
			}
			site, err := svc.Cancel(ctx, site.Key)
			return site, text, err
		})
}

func (a *app) siteRemoveCommand() *cobra.Command {
	var sure bool
	command := a.onSite("remove SITE --yes", "Stop crawling a site, and delete its crawls, fixes and proofs",
		func(ctx context.Context, svc *service.Service, site *service.Site) (*service.Site, string, error) {
			if !sure {
				return nil, "", usagef(`this deletes every crawl, fix and proof of %s, so it needs --yes; "sitewalk site set --cadence 0" only stops the crawls`, site.Key)
			}
			site.Removing = true
			return site, "Removed " + site.Key + " and all that was kept of it.", svc.Remove(ctx, site.Key)
		})
	command.Flags().BoolVar(&sure, "yes", false, "confirm that all of it is to be deleted")
	return command
}

func (a *app) siteListCommand() *cobra.Command {
	var f visitFlags
	command := &cobra.Command{Use: "list", Short: "List the sites, with what is happening to each", Args: cobra.NoArgs}
	command.RunE = func(command *cobra.Command, _ []string) error {
		return f.withSites(command.Context(), withRecords, func(svc *service.Service) error {
			heads := []string{"SITE", "SETTINGS", "STATE", "PAGES", "LAST CRAWL", "NEXT CRAWL", "NEXT READ", "PROBLEM"}
			return printTable(a, withStates(svc.Sites(command.Context(), "")), `There are no sites; "sitewalk site add URL" adds one.`, heads, siteCells)
		})
	}
	f.addDatabase(command)
	return command
}

// statedSite saves a script from working the state out.
type statedSite struct {
	*service.Site
	State service.State `json:"state"`
}

func withState(site *service.Site) statedSite { return statedSite{site, site.State()} }

func withStates(sites iter.Seq2[*service.Site, error]) iter.Seq2[statedSite, error] {
	return func(yield func(statedSite, error) bool) {
		for site, err := range sites {
			if err != nil {
				yield(statedSite{}, err)
				return
			}
			if !yield(withState(site), nil) {
				return
			}
		}
	}
}

// siteCells has the pages and problem of the job under way, or else of the last.
func siteCells(site statedSite) []string {
	if site.Damage != "" {
		problem := fmt.Sprintf("its record cannot be read (%s); %s", site.Damage, damageAdvice)
		return []string{site.Key, "-", string(site.State), "-", "-", "-", "-", problem}
	}
	pages, problem := "-", ""
	if job, last := site.Job, site.Last; job != nil {
		pages, problem = textutil.Number(job.Counts.OK), job.Problem
	} else if last != nil {
		if pages, problem = textutil.Number(last.Counts.OK), last.Problem; last.Cancelled {
			problem = cmp.Or(problem, "cancelled")
		}
	}
	if at := site.NextTry(); !at.IsZero() {
		problem = strings.TrimSuffix("next try at "+at.Local().Format(time.DateTime)+": "+problem, ": ")
	}
	return []string{
		site.Key, describeSettings(site.Settings), string(site.State), pages,
		timeCell(site.LastCrawlAt), timeCell(site.Next(service.JobCrawl)), timeCell(site.Next(service.JobRead)), problem,
	}
}
