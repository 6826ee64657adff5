package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/locate"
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
		sites, err := s.sites(ctx, archive.New(store))
		if err == nil && len(sites) > 1 {
			sites, err = s.narrow(ctx, store, sites)
		}
		if err == nil && len(sites) > 1 {
			sites, err = withoutFailures(ctx, archive.New(store), sites)
		}
		switch {
		case err != nil:
			return err
		case len(sites) == 0:
			return fmt.Errorf("%s has no crawls; \"sitewalk crawl URL\" makes one", databaseName(s.db))
		case len(sites) > 1:
			return usagef("%s has %d sites; choose one with --site, such as %s", databaseName(s.db), len(sites), strings.Join(sites[:min(len(sites), 5)], " or "))
		}
		return use(store, sites[0])
	})
}

// narrow keeps the sites that the pages named on the command line can be on.
func (s *selection) narrow(ctx context.Context, store storage.Storage, sites []string) (_ []string, err error) {
	var pages []string
	if strings.Contains(s.command.Use, "URL") {
		pages = append(pages, s.command.Flags().Arg(0))
	}
	for _, name := range []string{"url", "to", "from", "prefix"} {
		if flag := s.command.Flag(name); flag != nil {
			pages = append(pages, flag.Value.String())
		}
	}
	for _, page := range pages {
		if sites, err = locate.SitesOf(ctx, store, sites, page); err != nil {
			return nil, err
		}
		if len(sites) == 0 {
			return nil, fmt.Errorf("%s has no site that %s is on; \"sitewalk crawls\" lists what it has", databaseName(s.db), urls.Redact(page))
		}
		if len(sites) == 1 {
			break
		}
	}
	return sites, nil
}

// sites returns the site that --site names, or else all of them.
func (s *selection) sites(ctx context.Context, crawls *archive.Archive) ([]string, error) {
	typed, _ := sitewalk.SiteKey(s.site) // A key need not be a URL.
	var sites []string
	for site, err := range crawls.Sites(ctx) {
		switch {
		case err != nil:
			return nil, err
		case site == s.site:
			return []string{site}, nil
		case s.site == "" || site == typed:
			sites = append(sites, site)
		}
	}
	if s.site != "" && sites == nil {
		return nil, fmt.Errorf("%s has no site %s; \"sitewalk crawls\" lists what it has", databaseName(s.db), urls.Redact(s.site))
	}
	return sites, nil
}

// withoutFailures leaves out the sites whose every crawl failed, so that one mistyped
// URL does not make --site necessary for ever. If that is all of them, all stay.
func withoutFailures(ctx context.Context, crawls *archive.Archive, sites []string) ([]string, error) {
	var kept []string
	for _, site := range sites {
		failed, err := locate.OnlyFailed(ctx, crawls, site)
		if err != nil {
			return nil, err
		}
		if !failed {
			kept = append(kept, site)
		}
	}
	if kept == nil {
		return sites, nil
	}
	return kept, nil
}

// crawlSelection is the flags that pick out a crawl.
type crawlSelection struct {
	selection
	id int
	// audits, if set, lets the newest failed crawl stand in where none has finished, and is told where one is
	// newer than the crawl that is chosen. Its audit may say why it failed.
	audits io.Writer
	// texts, if set, has site reads passed over for a crawl that kept its pages' text, and is told when one is.
	texts io.Writer
}

func (s *crawlSelection) addFlags(command *cobra.Command) {
	s.selection.addFlags(command)
	command.Flags().Var(countFlag{&s.id}, "crawl", "the crawl's number `N` (default: the latest that finished)")
}

func (s *crawlSelection) withCrawl(ctx context.Context, use func(storage.Storage, *archive.Crawl) error) error {
	return s.withSite(ctx, func(store storage.Storage, site string) error {
		crawl, err := s.choose(ctx, archive.New(store), site)
		if err != nil {
			return hint(err, "crawls")
		}
		return use(store, crawl)
	})
}

func (s *crawlSelection) choose(ctx context.Context, crawls *archive.Archive, site string) (*archive.Crawl, error) {
	if s.id != 0 {
		return crawls.Crawl(ctx, site, int64(s.id))
	}
	latest, err := crawls.Latest(ctx, site)
	if s.texts != nil && err == nil {
		fuller, err := crawls.LatestWithText(ctx, site)
		if err != nil {
			return nil, err
		}
		if fuller.ID != latest.ID {
			fmt.Fprintf(s.texts, "This is crawl %d. Crawl %d is newer, but was cut short or kept almost no text; --crawl %[2]d chooses it.\n", fuller.ID, latest.ID)
		}
		latest = fuller
	}
	if s.audits == nil || err != nil && !errors.Is(err, storage.ErrNotFound) {
		return latest, err
	}
	for crawl, err := range crawls.Crawls(ctx, site) {
		if err != nil || latest == nil && crawl.State == storage.CrawlFailed {
			return crawl, err
		}
		if latest != nil && crawl.ID > latest.ID && crawl.State == storage.CrawlFailed {
			fmt.Fprintf(s.audits, "This is crawl %d. Crawl %d is newer, but failed; --crawl %[2]d chooses it.\n", latest.ID, crawl.ID)
			break
		}
	}
	return latest, err
}
