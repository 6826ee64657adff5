package postgres

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/storagetest"
)

const site = "example.test"

var everything = storage.Range{Limit: 10_000}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// connect returns a pool on a database, as a host service may have configured it.
func connect(t *testing.T, url string, configure func(*pgxpool.Config)) *pgxpool.Pool {
	t.Helper()
	config, err := pgxpool.ParseConfig(url)
	check(t, err)
	configure(config)
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	check(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func asItIs(*pgxpool.Config) {}

func open(t *testing.T, pool *pgxpool.Pool) *Store {
	t.Helper()
	store, err := Open(t.Context(), pool, Config{})
	check(t, err)
	return store
}

func execute(t *testing.T, pool *pgxpool.Pool, statements string) {
	t.Helper()
	_, err := pool.Exec(t.Context(), statements)
	check(t, err)
}

// query runs SQL as another program would, and returns each row's one column.
func query(t *testing.T, pool *pgxpool.Pool, statement string) []string {
	t.Helper()
	rows, err := pool.Query(t.Context(), statement, pgx.QueryExecModeSimpleProtocol)
	check(t, err)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	check(t, err)
	return values
}

// commit stores a batch as crawl 1, under a lease that has run out.
func commit(t *testing.T, store storage.Storage, batch storage.Batch) {
	t.Helper()
	batch.Lease = storage.Lease{Site: site, Token: "token", Expires: time.Unix(0, 0)}
	batch.Crawl = &storage.Crawl{Site: site, ID: 1}
	check(t, store.Acquire(t.Context(), batch.Lease, time.Now()))
	check(t, store.Commit(t.Context(), batch))
}

func tryCrawl(t *testing.T, store storage.Storage, served *testsite.Site) (*archive.Crawl, error) {
	t.Helper()
	crawler, err := sitewalk.New(store, sitewalk.Options{})
	check(t, err)
	return crawler.With(sitewalk.Wiring{Transport: served.Transport()}).Crawl(t.Context(), "https://"+site)
}

func crawl(t *testing.T, store storage.Storage, served *testsite.Site) *archive.Crawl {
	t.Helper()
	crawl, err := tryCrawl(t, store, served)
	check(t, err)
	return crawl
}

// installPgvector puts the extension in a schema that is not on the search path.
func installPgvector(t *testing.T, pool *pgxpool.Pool) {
	t.Helper()
	if len(query(t, pool, `SELECT name FROM pg_available_extensions WHERE name = 'vector'`)) == 0 {
		pgtest.SkipOrFail(t, "the server has no pgvector")
	}
	execute(t, pool, `CREATE SCHEMA "Extensions"; CREATE EXTENSION vector SCHEMA "Extensions"`)
}

// runContract gives each check a schema of its own, with a name that needs quoting.
func runContract(t *testing.T, pool *pgxpool.Pool) {
	schemas := 0
	storagetest.Run(t, func(t *testing.T) func() storage.Storage {
		schemas++
		config := Config{Schema: fmt.Sprintf(`Crawls "%d" $1 @site'é`, schemas)}
		return func() storage.Storage {
			store, err := Open(t.Context(), pool, config)
			check(t, err)
			return store
		}
	})
}

func TestContract(t *testing.T) {
	t.Parallel()
	runContract(t, pgtest.Pool(t))
}

func TestContractWithPgvector(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	installPgvector(t, pool)
	runContract(t, pool)
}

func TestContractOnAnUnusualPool(t *testing.T) {
	t.Parallel()
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		t.Run(mode.String(), func(t *testing.T) {
			runContract(t, connect(t, pgtest.URL(t), func(config *pgxpool.Config) {
				config.ConnConfig.DefaultQueryExecMode = mode
				config.ConnConfig.RuntimeParams["default_transaction_isolation"] = "serializable"
				config.ConnConfig.RuntimeParams["search_path"] = ""
			}))
		})
	}
}

func TestContractBehindPgBouncer(t *testing.T) {
	t.Parallel()
	runContract(t, connect(t, pgtest.Bouncer(t), func(config *pgxpool.Config) {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}))
}

func TestContractInADatabaseThatSortsByLanguage(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL()
	admin := connect(t, url, asItIs)
	if _, err := admin.Exec(t.Context(), `CREATE DATABASE english TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'`); err != nil {
		pgtest.SkipOrFail(t, "the server cannot sort by language: "+err.Error())
	}
	runContract(t, connect(t, url, func(config *pgxpool.Config) { config.ConnConfig.Database = "english" }))
}
