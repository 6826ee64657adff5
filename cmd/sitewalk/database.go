package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

const (
	defaultDatabase = "sitewalk.db"
	inMemory        = ":memory:"
	// databaseHelp describes --db.
	databaseHelp = "the database: a `file` or a postgres:// URL"
)

// databaseName is --db as it may be printed.
func databaseName(db string) string {
	if isPostgres(db) {
		return withoutPassword(db)
	}
	return db
}

// checkDatabase refuses what is meant for a server and would be taken for a file. It may hold a password, so it is not quoted.
func checkDatabase(name string) error {
	scheme, _, isURL := strings.Cut(name, "://")
	switch {
	case isPostgres(name):
		return nil
	case strings.HasPrefix(name, "postgres:") || strings.HasPrefix(name, "postgresql:") || connectionSetting.MatchString(scheme):
		return usagef("--db takes a PostgreSQL database as postgres://USER:PASSWORD@HOST/NAME")
	case isURL:
		return usagef("--db takes a file, a postgres:// URL or %s; there is no adapter for %s://", inMemory, scheme)
	}
	return nil
}

// connectionSetting finds PostgreSQL's other way to name a database, as in "host=db dbname=crawls".
var connectionSetting = regexp.MustCompile(`(?i)(^|[\s;])(host|dbname|password)\s*=`)

// withStore opens the database that --db names, creating it if need be. Check the arguments first: see rehearse.
func withStore(ctx context.Context, name string, use func(storage.Storage) error) error {
	if err := checkDatabase(name); err != nil {
		return err
	}
	if name == inMemory {
		return use(memory.New())
	}
	if isPostgres(name) {
		return withPostgres(ctx, name, 0, func(_ *pgxpool.Pool, store storage.Storage) error { return use(store) })
	}
	store, err := sqlite.Open(ctx, name)
	if err != nil {
		return err
	}
	err = use(store)
	if closeErr := store.Close(); err == nil {
		return closeErr
	}
	return err
}

// rehearse finds the mistakes in a call's arguments before a database is made for nothing. The call gets an empty
// store and a context that has ended, so it gets no further than its first use of the store or the network.
func rehearse(ctx context.Context, call func(context.Context, storage.Storage) error) error {
	ended, end := context.WithCancel(context.WithoutCancel(ctx))
	end()
	if err := call(ended, memory.New()); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// withRecords is withStore for a command that goes by the proofs and the opt-out list. Without a database there are
// none, and none is made to say so. One that was named has to be there, or a slip would switch the list off.
func withRecords(ctx context.Context, name string, use func(storage.Storage) error) error {
	if _, err := os.Stat(name); name == inMemory || name == defaultDatabase && errors.Is(err, fs.ErrNotExist) {
		return withStore(ctx, inMemory, use)
	}
	return withMade(ctx, name, "", use)
}

// withMade is withStore for a database that must be there already. If it is not, the error ends in the advice.
func withMade(ctx context.Context, name, advice string, use func(storage.Storage) error) error {
	if err := checkDatabase(name); err != nil {
		return err
	}
	if isPostgres(name) {
		err := usePostgres(ctx, name, 0, postgres.Config{MustExist: true}, func(_ *pgxpool.Pool, store storage.Storage) error { return use(store) })
		if errors.Is(err, postgres.ErrNoSchema) {
			return fmt.Errorf("%s has no sitewalk schema%s", databaseName(name), advice)
		}
		return err
	}
	if info, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return fmt.Errorf("there is no database %s%s", name, advice)
	}
	return withStore(ctx, name, use)
}

// selection is the flags that pick out something stored.
type selection struct {
	db, site string
	command  *cobra.Command
}

func (s *selection) addFlags(command *cobra.Command) {
	s.command = command
	command.Flags().StringVar(&s.db, "db", defaultDatabase, databaseHelp)
	command.Flags().StringVar(&s.site, "site", "", "the site's `key` or URL (default: the only site, or the one that a full URL is on)")
}

// withExisting is withStore for a database that must be there already.
func (s *selection) withExisting(ctx context.Context, use func(storage.Storage) error) error {
	if s.db == inMemory {
		return usagef("--db %s keeps nothing, so there is nothing to read", inMemory)
	}
	return withMade(ctx, s.db, `; "sitewalk crawl URL" makes one`, use)
}

// withSite also finds the site that is meant.
func (s *selection) withSite(ctx context.Context, use func(store storage.Storage, site string) error) error {
	return s.withExisting(ctx, func(store storage.Storage) error {
		site, err := s.find(ctx, store)
		if err != nil {
			return err
		}
		return use(store, site)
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
	switch db := databaseName(s.db); {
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
