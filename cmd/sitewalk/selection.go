package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func addDatabase(command *cobra.Command, db *string) {
	command.Flags().StringVar(db, "db", database.Default, databaseHelp)
}

const databaseHelp = "the database: a `file` or a postgres:// URL"

// selection is the flags that pick out a stored site.
type selection struct {
	db, site string
	command  *cobra.Command
}

// onStore has a command run on a database that is there already.
func (a *app) onStore(command *cobra.Command, run func(context.Context, storage.Storage, *selection) error) *cobra.Command {
	s := &selection{command: command}
	addDatabase(command, &s.db)
	command.Flags().StringVar(&s.site, "site", "", "the site's `key` or URL (default: the only site, or the one that a full URL is on)")
	command.RunE = func(*cobra.Command, []string) error {
		if s.db == database.InMemory {
			return usagef("--db %s keeps nothing, so there is nothing to read", s.db)
		}
		db, err := a.open(command.Context(), s.db, database.Options{MustExist: true, Advice: `; "sitewalk crawl URL" makes one`})
		if err != nil {
			return err
		}
		return run(command.Context(), db.Store, s)
	}
	return command
}

// onSite has a command run on the site that is meant.
func (a *app) onSite(command *cobra.Command, run func(ctx context.Context, store storage.Storage, site string) error) *cobra.Command {
	return a.onStore(command, func(ctx context.Context, store storage.Storage, from *selection) error {
		site, err := from.find(ctx, store)
		if err != nil {
			return err
		}
		return run(ctx, store, site)
	})
}

// find returns the site that --site names, or that the pages on the command line are on.
func (s *selection) find(ctx context.Context, store storage.Storage) (string, error) {
	query := archive.SiteQuery{Name: s.site}
	if strings.Contains(s.command.Use, "URL") {
		query.Pages = append(query.Pages, s.command.Flags().Arg(0))
	}
	for _, name := range []string{"url", "to", "from", "prefix"} {
		if flag := s.command.Flag(name); flag != nil {
			query.Pages = append(query.Pages, flag.Value.String())
		}
	}
	site, err := archive.New(store).FindSite(ctx, query)
	unclear, ok := errors.AsType[*archive.SiteError](err)
	switch db := database.Name(s.db); {
	case !ok:
		return site, err
	case s.site != "":
		return "", fmt.Errorf(`%s has no site %s; "sitewalk crawls" lists what it has`, db, urls.Redact(s.site))
	case unclear.Unmatched != "":
		return "", fmt.Errorf(`%s has no site that %s is on; "sitewalk crawls" lists what it has`, db, urls.Redact(unclear.Unmatched))
	case len(unclear.Sites) == 0:
		return "", fmt.Errorf(`%s has no crawls; "sitewalk crawl URL" makes one`, db)
	default:
		sites := unclear.Usable
		if sites == nil {
			sites = unclear.Sites
		}
		examples := strings.Join(sites[:min(len(sites), 5)], " or ")
		return "", usagef("%s has %d sites; choose one with --site, such as %s", db, len(sites), examples)
	}
}

// onCrawl has a command run on the crawl that --crawl or else a query means, and say so if that passes over a newer one.
func (a *app) onCrawl(
	command *cobra.Command, query *archive.CrawlQuery, run func(context.Context, storage.Storage, *archive.Crawl) error,
) *cobra.Command {
	a.onSite(command, func(ctx context.Context, store storage.Storage, site string) error {
		if err := assessed.Site(ctx, store, site); err != nil {
			return err
		}
		choice, err := archive.New(store).Choose(ctx, site, *query)
		if err != nil {
			return hint(err, "crawls")
		}
		if choice.Newer != 0 {
			command.PrintErrf("This is crawl %d. Crawl %d is newer, but %s; --crawl %[2]d chooses it.\n",
				choice.Crawl.ID, choice.Newer, textutil.Printable(choice.Why))
		}
		return run(ctx, store, choice.Crawl)
	})
	command.Flags().Func("crawl", "the crawl's number `N` (default: the latest that finished)", setCount(&query.ID))
	return command
}

// auditedCrawl is a crawl with its audit, and their store.
type auditedCrawl struct {
	store  storage.Storage
	crawl  *archive.Crawl
	result *audit.Result
}

// onAudit has a command run on a crawl's audit, which is made if there is none.
func (a *app) onAudit(command *cobra.Command, run func(context.Context, auditedCrawl) error) *cobra.Command {
	return a.onCrawl(command, &archive.CrawlQuery{OrFailed: true},
		func(ctx context.Context, store storage.Storage, crawl *archive.Crawl) error {
			result, err := audit.LoadOrRun(ctx, store, crawl)
			if err != nil {
				return err
			}
			return run(ctx, auditedCrawl{store, crawl, result})
		})
}

// hint adds the command that lists what there is to an error for something that is not.
func hint(err error, command string) error {
	if errors.Is(err, storage.ErrNotFound) {
		return fmt.Errorf("%w; \"sitewalk %s\" lists what there is", err, command)
	}
	return err
}
