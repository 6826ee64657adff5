package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/sqltest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

// catalog changes whenever a table, index or view is made or altered.
const catalog = `SELECT relname || ' ' || xmin FROM pg_class WHERE relnamespace = to_regnamespace('sitewalk') ORDER BY 1`

func TestManyCanCreateOneSchemaAtOnce(t *testing.T) {
	url := pgtest.URL(t)
	var group sync.WaitGroup
	for range 8 {
		pool := connect(t, url, func(config *pgxpool.Config) {
			config.ConnConfig.RuntimeParams["default_transaction_isolation"] = "repeatable read"
		})
		check(t, pool.Ping(t.Context()))
		group.Go(func() {
			if _, err := Open(t.Context(), pool, Config{}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	equal(t, "formats", query(t, connect(t, url, asItIs), `SELECT format FROM sitewalk.sitewalk_format`), []string{"4"})
}

func TestOpenRefusesWhatItCannotUseAndLeavesIt(t *testing.T) {
	for _, test := range []struct {
		name, setup, want string
		config            Config
	}{
		{
			name: "a newer format", want: `schema "sitewalk": it has format 99, from a newer sitewalk`,
			setup: `CREATE SCHEMA sitewalk; CREATE TABLE sitewalk.sitewalk_format AS SELECT 99 AS format`,
		},
		{name: "another program's table", setup: `CREATE SCHEMA sitewalk; CREATE TABLE sitewalk.pages ()`, want: `"pages" already exists`},
		{
			name: "no tables where they must exist", setup: `CREATE SCHEMA sitewalk`,
			config: Config{MustExist: true}, want: ErrNoSchema.Error(),
		},
		{name: "a name that would be cut", config: Config{Schema: strings.Repeat("s", 64)}, want: "at most 63 bytes"},
		{name: "a name with NUL", config: Config{Schema: "site\x00walk"}, want: "without NUL"},
	} {
		t.Run(test.name, func(t *testing.T) {
			pool := pgtest.Pool(t)
			execute(t, pool, test.setup)
			before := query(t, pool, catalog)
			_, err := Open(t.Context(), pool, test.config)
			wantError(t, err, test.want)
			equal(t, "the schema", query(t, pool, catalog), before)
		})
	}
}

// Only a superuser can read a table's file, so this test has a server of its own.
func TestANewerSchemaIsLeftByteForByte(t *testing.T) {
	pool := connect(t, pgtest.Start(t).URL(), asItIs)
	commit(t, open(t, pool), storage.Batch{Pages: []storage.Page{{URL: "kept", Title: "Kept", Outcome: storage.OutcomeOK}}})
	execute(t, pool, `UPDATE sitewalk.sitewalk_format SET format = 99`)
	execute(t, pool, `VACUUM (FREEZE, ANALYZE)`) // Or the first to read a row would mark it as committed.
	contents := func() []string {
		execute(t, pool, `CHECKPOINT`)
		return append(query(t, pool, catalog), query(t, pool, `
			SELECT relname || ' ' || md5(pg_read_binary_file(pg_relation_filepath(oid))) FROM pg_class
			WHERE relnamespace = to_regnamespace('sitewalk') AND relfilenode <> 0 ORDER BY 1`)...)
	}
	before := contents()
	for _, config := range []Config{{}, {MustExist: true}} {
		_, err := Open(t.Context(), pool, config)
		wantError(t, err, `schema "sitewalk": it has format 99, from a newer sitewalk; this one reads up to format`)
	}
	equal(t, "the catalog and the files", contents(), before)

	execute(t, pool, `UPDATE sitewalk.sitewalk_format SET format = format`)
	if slices.Equal(contents(), before) {
		t.Error("the comparison misses a write")
	}
}

func TestMigrationsRunInOrderAndWholeOrNotAtAll(t *testing.T) {
	pool := pgtest.Pool(t)
	store := open(t, pool)
	scripts, err := sqlcommon.Migrations(migrationFiles)
	check(t, err)
	scripts = append(scripts, `CREATE TABLE {schema}.later (n integer)`, `INSERT INTO {schema}.later VALUES (7)`)
	before := query(t, pool, catalog)
	wantError(t, store.migrate(t.Context(), append(slices.Clip(scripts), "nonsense"), false),
		fmt.Sprint("migrating to format ", len(scripts)+1))
	equal(t, "the schema after a failure", query(t, pool, catalog), before)
	for range 2 {
		check(t, store.migrate(t.Context(), scripts, true))
	}
	equal(t, "what the scripts made", query(t, pool, `SELECT n FROM sitewalk.later`), []string{"7"})
}

// Roles and databases belong to the whole server, so this test has its own.
func TestRolesAndDatabasesWithLimits(t *testing.T) {
	url := pgtest.Start(t).URL()
	admin := connect(t, url, asItIs)
	as := func(role string) *pgxpool.Pool {
		execute(t, admin, `CREATE ROLE `+role+
			` LOGIN PASSWORD 'test'; REVOKE ALL ON DATABASE postgres FROM PUBLIC; GRANT CONNECT ON DATABASE postgres TO `+role)
		return connect(t, url, func(config *pgxpool.Config) { config.ConnConfig.User, config.ConnConfig.Password = role, "test" })
	}
	worker, owner := as("worker"), as("owner")
	_, err := Open(t.Context(), worker, Config{})
	wantError(t, err, "this role may not create or alter its tables")

	execute(t, admin, `CREATE SCHEMA sitewalk AUTHORIZATION owner`)
	open(t, owner)
	execute(t, owner, documentedSQL(t, "GRANT"))
	// The worker may not convert the embeddings, and must not try.
	execute(t, admin,
		`DO $$ BEGIN IF EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector') THEN CREATE EXTENSION vector; END IF; END $$`)
	store := open(t, worker)
	equal(t, "pages", crawl(t, store, testsite.New(t, testsite.Tree(5, 2))).Counts.OK, 5)
	check(t, store.PutVectors(t.Context(), site, 1, "m", []storage.Vector{{Hash: "a", Values: []float32{1}}}))

	standby := open(t,
		connect(t, url, func(config *pgxpool.Config) { config.ConnConfig.RuntimeParams["default_transaction_read_only"] = "on" }))
	sites, err := standby.Sites(t.Context(), everything)
	check(t, err)
	equal(t, "sites in a read-only session", sites, []string{site})
	reader := as("reader")
	execute(t, owner, `GRANT USAGE ON SCHEMA sitewalk TO reader; GRANT SELECT ON ALL TABLES IN SCHEMA sitewalk TO reader`)
	for _, readOnly := range []*Store{standby, open(t, reader)} {
		err := readOnly.PutDocuments(t.Context(), []storage.Document{{Site: site, Key: "k", Crawl: 1, Value: []byte("v")}})
		if !errors.Is(err, storage.ErrReadOnly) {
			t.Errorf("a write without the right gave error %v", err)
		}
	}
	check(t, archive.New(store).DeleteSite(t.Context(), site))

	execute(t, admin, `CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'`)
	_, err = Open(t.Context(), connect(t, url, func(config *pgxpool.Config) { config.ConnConfig.Database = "latin" }), Config{})
	wantError(t, err, "encoding is LATIN1")
}

func TestOneConnectionIsEnoughAndIsLeftAsItWas(t *testing.T) {
	pool := connect(t, pgtest.URL(t), func(config *pgxpool.Config) { config.MaxConns = 1 })
	const session = `
		SELECT name || '=' || setting FROM pg_settings UNION ALL SELECT pg_backend_pid()::text UNION ALL SELECT pg_my_temp_schema()::text
		UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid() ORDER BY 1`
	before := query(t, pool, session)
	store := open(t, pool)
	crawled, sources := crawl(t, store, testsite.New(t, testsite.Tree(30, 3))), 0
	for page, err := range crawled.Pages(t.Context()) {
		check(t, err)
		found, err := store.LinkSources(t.Context(), site, 1, []string{page.URL})
		check(t, err)
		sources += len(found)
	}
	equal(t, "links", sources, 59)
	equal(t, "the session", query(t, pool, session), before)
}

func TestNothingIsWrittenOnceANewerReleaseHasMigrated(t *testing.T) {
	pool := pgtest.Pool(t)
	sqltest.WritesStopAfterMigration(t, open(t, pool), func() {
		execute(t, pool, `UPDATE sitewalk.sitewalk_format SET format = 99`)
	})
}

func TestAWriteWaitsForAMigrationThatHasBegunAndIsThenRefused(t *testing.T) {
	pool := pgtest.Pool(t)
	store := open(t, pool)
	written := make(chan error, 1)
	check(t, store.transact(t.Context(), beginMigration, func(migration transaction) error {
		check(t, migration.lockSchema(t.Context()))
		go func() {
			written <- store.PutDocuments(t.Context(), []storage.Document{{Site: site, Key: "k", Value: []byte("v")}})
		}()
		const waiting = `
			SELECT mode FROM pg_locks WHERE NOT granted
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
		for len(written) == 0 && len(query(t, pool, waiting)) == 0 {
			time.Sleep(time.Millisecond)
		}
		return migration.exec(t.Context(), `UPDATE {schema}.sitewalk_format SET format = 99`)
	}))
	wantError(t, <-written, "format 99, from a newer sitewalk")
}
