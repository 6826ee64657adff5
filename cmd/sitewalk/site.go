package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

const whoCrawls = `A running "sitewalk serve" or "sitewalk worker" does the crawling.`

func (a *app) siteCommand() *cobra.Command {
	command := newCommand("site add|set|list|crawl|cancel|remove", "Choose the sites that serve and worker keep fresh, and how often",
		"site add example.com --cadence 7", "site set example.com --max-pages 500 --check assets,outside", "site list")
	command.Long = "Choose the sites to keep fresh, and how often.\n" + whoCrawls
	return withSubcommands(command,
		a.siteAddCommand(), a.siteSetCommand(), a.siteListCommand(), a.siteCrawlCommand(), a.siteCancelCommand(), a.siteRemoveCommand())
}

// siteEditor returns a service for editing sites. It is never run.
func (a *app) siteEditor(ctx context.Context, f *visitFlags, options database.Options) (*service.Service, error) {
	config, err := f.config()
	if err != nil {
		return nil, err
	}
	db, err := a.open(ctx, f.db, options)
	if err != nil {
		return nil, err
	}
	return service.New(db.Store, service.Config{AllowPrivateSites: true, Wiring: config.Wiring})
}

func (a *app) siteAddCommand() *cobra.Command {
	var f visitFlags
	var settings settingsFlags
	command := newCommand("add URL", "Add a site, and queue its first crawl")
	command.RunE = func(command *cobra.Command, args []string) error {
		chosen := settings.over(settings.Settings)
		if err := service.ValidateSite(f.site, args[0], chosen); err != nil {
			return err
		}
		svc, err := a.siteEditor(command.Context(), &f, database.Options{})
		if err != nil {
			return err
		}
		key := f.site
		if key == "" {
			key, _ = sitewalk.SiteKey(args[0]) // It is valid.
			key = keyAfterMove(command.Context(), svc.Store(), key)
		}
		site, err := svc.Add(command.Context(), key, args[0], chosen)
		if errors.Is(err, service.ErrExists) {
			return fmt.Errorf(`%w; "sitewalk site set" changes its settings, and with --url its address`, err)
		} else if err != nil {
			return err
		}
		text := fmt.Sprintf("Added %s: %s. Its first crawl is queued.\n", textutil.Printable(site.Key), view.Settings(site.Settings))
		return a.print(withState(site), text+whoCrawls+"\n")
	}
	f.addSite(command)
	command.Flag("site").Usage = "the `key` to keep the site under (default: the host without www.)"
	f.addResolver(command)
	settings.add(command)
	return command
}

// siteAction is what is done to a site that has been added. It returns the site as it then is, and the text for people.
type siteAction func(context.Context, *service.Service, *service.Site) (*service.Site, string, error)

func (a *app) onAddedSite(use, short string, do siteAction) *cobra.Command {
	var f visitFlags
	command := newCommand(use, short)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		svc, err := a.siteEditor(ctx, &f, database.Optional(""))
		if err != nil {
			return err
		}
		site, err := addedSite(ctx, svc, args[0])
		if err != nil {
			return err
		}
		site, text, err := do(ctx, svc, site)
		if errors.Is(err, service.ErrDamaged) {
			return fmt.Errorf("%w; %s", err, view.DamageAdvice)
		}
		if err != nil {
			return err
		}
		return a.print(withState(site), textutil.Printable(text)+"\n")
	}
	addDatabase(command, &f.db)
	return command
}

// addedSite returns the site that a key or a URL names.
func addedSite(ctx context.Context, svc *service.Service, name string) (*service.Site, error) {
	site, err := svc.Site(ctx, name)
	if key, notURL := sitewalk.SiteKey(name); errors.Is(err, storage.ErrNotFound) && notURL == nil {
		site, err = svc.Find(ctx, key)
	}
	if err != nil {
		return nil, hint(err, "site list")
	}
	return site, nil
}

// keyAfterMove returns the key that was kept by a site that has moved to the host that a key names. If there is none, or the key
// has crawls of its own, it returns that. The caller's next use of the store reports any error.
func keyAfterMove(ctx context.Context, store storage.Storage, key string) string {
	if crawls, err := store.Crawls(ctx, key, math.MaxInt64, 1); err != nil || len(crawls) > 0 {
		return key
	}
	svc, err := service.New(store, service.Config{})
	if err != nil {
		return key
	}
	site, err := svc.Find(ctx, key)
	if err != nil {
		return key
	}
	return site.Key
}

func (a *app) siteSetCommand() *cobra.Command {
	var settings settingsFlags
	var url string
	command := a.onAddedSite("set SITE", "Change the address, or the settings that are given, from the next crawl on",
		func(ctx context.Context, svc *service.Service, site *service.Site) (*service.Site, string, error) {
			if url != "" { // A wrong address leaves the settings as they are too.
				if err := service.ValidateSite(site.Key, url, settings.over(site.Settings)); err != nil {
					return nil, "", err
				}
			}
			site, err := svc.Adjust(ctx, site.Key, func(stored *service.Settings) error {
				*stored = settings.over(*stored)
				return nil
			})
			var moved string
			if err == nil && url != "" {
				site, moved, err = setURL(ctx, svc, site, url)
			}
			if err != nil {
				return nil, "", err
			}
			return site, fmt.Sprintf("%s: %s.%s", site.Key, view.Settings(site.Settings), moved), nil
		})
	command.Flags().Var(filledFlag{&url}, "url", "start its crawls at this `address`, and queue one; its history is kept")
	settings.add(command)
	return command
}

// setURL gives a site an address that is valid, and says what came of it.
func setURL(ctx context.Context, svc *service.Service, site *service.Site, url string) (*service.Site, string, error) {
	newKey, _ := sitewalk.SiteKey(url) // It is valid.
	changed, err := svc.SetURL(ctx, site.Key, url, newKey)
	if err != nil {
		return nil, "", err
	}
	text := " Its crawls start at " + changed.URL
	if changed.State() == service.StateQueued {
		text += ", and one is queued"
	}
	if changed.Key != site.Key {
		text += ". It had read no page as " + site.Key + ", and has the new host's key"
	}
	return changed, text + ".", nil
}

func (a *app) siteCrawlCommand() *cobra.Command {
	return a.onAddedSite("crawl SITE", "Queue a crawl now",
		func(ctx context.Context, svc *service.Service, site *service.Site) (*service.Site, string, error) {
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
	return a.onAddedSite("cancel SITE", "End the crawl that is running or queued, keeping what it has read",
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
	command := a.onAddedSite("remove SITE --yes", "Stop crawling a site, and delete its crawls, fixes, alerts and proofs",
		func(ctx context.Context, svc *service.Service, site *service.Site) (*service.Site, string, error) {
			if !sure {
				return nil, "", usagef(
					`this deletes every crawl, fix and proof of %s, so it needs --yes; `+
						`"sitewalk site set --cadence 0" only stops the crawls`, site.Key)
			}
			site.Removing = true
			return site, "Removed " + site.Key + " and all that was kept of it.", svc.Remove(ctx, site.Key)
		})
	command.Flags().BoolVar(&sure, "yes", false, "confirm that all of it is to be deleted")
	return command
}

func (a *app) siteListCommand() *cobra.Command {
	var f visitFlags
	command := newCommand("list", "List the sites, with what is happening to each")
	command.RunE = func(command *cobra.Command, _ []string) error {
		svc, err := a.siteEditor(command.Context(), &f, database.Optional(""))
		if err != nil {
			return err
		}
		heads := []string{"SITE", "SETTINGS", "STATE", "PAGES", "LAST CRAWL", "NEXT CRAWL", "NEXT READ", "PROBLEM"}
		const none = `There are no sites; "sitewalk site add URL" adds one.`
		return printTable(a, diagnosedSites(command.Context(), svc), none, heads, func(site statedSite) (any, []string) {
			return site, view.SiteRow(site.Site, site.Diagnosis)
		})
	}
	addDatabase(command, &f.db)
	return command
}

// statedSite is a site with its state, so that a script need not work that out.
type statedSite struct {
	*service.Site
	State service.State `json:"state"`
	// Diagnosis is only in the list.
	Diagnosis *diagnosis.Diagnosis `json:"diagnosis,omitempty"`
}

func withState(site *service.Site) statedSite { return statedSite{Site: site, State: site.State()} }

func diagnosedSites(ctx context.Context, svc *service.Service) iter.Seq2[statedSite, error] {
	return func(yield func(statedSite, error) bool) {
		for site, err := range svc.Sites(ctx, "") {
			var stated statedSite
			if err == nil {
				stated = withState(site)
				stated.Diagnosis, _ = svc.Diagnose(ctx, site) // A site whose crawls cannot be read is listed all the same.
			}
			if !yield(stated, err) {
				return
			}
		}
	}
}
