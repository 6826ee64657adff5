// Package postgres keeps crawls in one schema of a PostgreSQL database, which any number of processes and
// machines may use at once.
//
// The views crawls, pages and links in that schema are there to be queried with any client.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// Store is a [storage.Storage] with all of the optional interfaces. It keeps nothing between calls and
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
	_ storage.TextIndex   = (*Store)(nil)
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
