// Package postgres keeps crawls in one schema of a PostgreSQL database, which any number of processes and
// machines may use at once.
//
// The views crawls, pages and links in that schema are there to be queried with any client.
package postgres

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"hash/fnv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// maxNameBytes is the length at which PostgreSQL silently cuts a name.
const maxNameBytes = 63

// ErrNoSchema means that [Config.MustExist] is set and sitewalk has stored nothing in the schema.
var ErrNoSchema = errors.New("it has no sitewalk tables")

// Config says where in the database the store is.
type Config struct {
	// Schema holds the store's tables. It is taken as written, case included. Stores in different schemas
	// share nothing. Default: "sitewalk".
	Schema string
	// MustExist makes [Open] return [ErrNoSchema] rather than create the tables. Default: they are created.
	MustExist bool
}

// Store is a [storage.Storage] with a link index and a vector store. It keeps nothing between calls and
// holds a connection only during one, so it needs no closing, and works again once a restarted server is back.
type Store struct {
	pool   *pgxpool.Pool
	schema string
	quoted string           // the schema, as statements name it
	format int              // the latest that this release knows
	clock  func() time.Time // this machine's
}

var (
	_ storage.Storage     = (*Store)(nil)
	_ storage.LinkIndex   = (*Store)(nil)
	_ storage.VectorStore = (*Store)(nil)
)

// Open returns the store in a schema, creating it or bringing it to the present format if need be. Processes
// may do that at the same time. A schema from a newer release is refused and left as it is, and one that is
// up to date needs no right to create anything.
//
// The pool stays the caller's: the store never closes it, and changes no setting beyond its own transactions.
func Open(ctx context.Context, pool *pgxpool.Pool, config Config) (*Store, error) {
	schema := cmp.Or(config.Schema, "sitewalk")
	if pool == nil {
		return nil, errors.New("cannot open a PostgreSQL store without a pool")
	}
	if len(schema) > maxNameBytes || !isText(schema) {
		return nil, fmt.Errorf("cannot open schema %q: its name must be at most %d bytes of UTF-8, without NUL", schema, maxNameBytes)
	}
	s := &Store{pool: pool, schema: schema, quoted: pgx.Identifier{schema}.Sanitize(), clock: time.Now}
	scripts, err := sqlcommon.Migrations(migrationFiles)
	if err == nil {
		s.format = len(scripts)
		err = s.migrate(ctx, scripts, config.MustExist)
	}
	if err == nil {
		err = s.adoptPgvector(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open schema %s: %w", s.quoted, err)
	}
	return s, nil
}

// sql names the store's schema wherever a statement has {schema}.
func (s *Store) sql(statement string) string {
	return strings.ReplaceAll(statement, "{schema}", s.quoted)
}

//go:embed migrations/*.sql
var migrationFiles embed.FS

const selectFormat = `SELECT format FROM {schema}.sitewalk_format`

type schemaState struct {
	exists bool
	format int // 0 without tables
}

// migrate brings the schema to the format of the last script. It writes nothing to one that is up to date or that it refuses.
func (s *Store) migrate(ctx context.Context, scripts []string, mustExist bool) error {
	return s.transact(ctx, beginMigration, func(t transaction) error {
		state, err := t.inspect(ctx, len(scripts))
		if err != nil || state.format == len(scripts) {
			return err
		}
		if state.format == 0 && mustExist {
			return ErrNoSchema
		}
		if err := t.lockSchema(ctx); err != nil {
			return err
		}
		// Another process may have got here first.
		if state, err = t.inspect(ctx, len(scripts)); err != nil || state.format == len(scripts) {
			return err
		}
		err = t.upgrade(ctx, state, scripts)
		if sqlState(err) == codeNoPrivilege {
			return fmt.Errorf("this role may not create or alter its tables; open it once with one that may: %w", err)
		}
		return err
	})
}

// schemaLock returns the key of the advisory lock that writes share and a migration holds alone.
func (s *Store) schemaLock() int64 {
	name := fnv.New64a()
	name.Write([]byte("sitewalk schema " + s.schema))
	return int64(name.Sum64())
}

// lockSchema makes other processes that would write to the schema or change it wait until the transaction ends.
func (t transaction) lockSchema(ctx context.Context) error {
	return t.exec(ctx, `SELECT pg_advisory_xact_lock($1::bigint)`, t.store.schemaLock())
}

// inspect refuses a database that cannot hold every character, and a format newer than the latest known.
func (t transaction) inspect(ctx context.Context, latest int) (state schemaState, err error) {
	var encoding string
	var hasTables bool
	err = t.row(ctx, `
		SELECT current_setting('server_encoding'),
			EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1),
			EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = 'sitewalk_format')`,
		t.store.schema).Scan(&encoding, &state.exists, &hasTables)
	switch {
	case err != nil:
		return state, err
	case encoding != "UTF8" && encoding != "SQL_ASCII":
		return state, fmt.Errorf("the database's encoding is %s, and pages need UTF8", encoding)
	case !hasTables:
		return state, nil
	}
	if err := t.row(ctx, selectFormat).Scan(&state.format); err != nil {
		return state, fmt.Errorf("reading its format: %w", err)
	}
	return state, sqlcommon.CheckFormat(state.format, latest)
}

func (t transaction) upgrade(ctx context.Context, state schemaState, scripts []string) error {
	// IF NOT EXISTS would ask for the right to create schemas even of a role that was given this one.
	if !state.exists {
		if err := t.exec(ctx, `CREATE SCHEMA {schema}`); err != nil {
			return err
		}
	}
	for i := state.format; i < len(scripts); i++ {
		if err := t.exec(ctx, scripts[i]); err != nil {
			return fmt.Errorf("migrating to format %d: %w", i+1, err)
		}
	}
	return t.exec(ctx, `UPDATE {schema}.sitewalk_format SET format = $1`, len(scripts))
}
