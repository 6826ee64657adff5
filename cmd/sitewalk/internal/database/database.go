// Package database opens the store that --db names: a SQLite file, a PostgreSQL URL or memory.
// No error of its own has a password in it.
package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

// The names that are special.
const (
	Default  = "sitewalk.db"
	InMemory = ":memory:"
)

// invalidError is a name that can be no database's. It matches [sitewalk.ErrInvalid].
type invalidError string

func (e invalidError) Error() string { return string(e) }
func (invalidError) Unwrap() error   { return sitewalk.ErrInvalid }

// Name is --db as it may be printed.
func Name(db string) string {
	if IsPostgres(db) {
		return withoutPassword(db)
	}
	return db
}

// checkName refuses what is meant for a server and would be taken for a file. It may hold a password, so it is not quoted.
func checkName(name string) error {
	scheme, _, isURL := strings.Cut(name, "://")
	switch {
	case IsPostgres(name):
		return nil
	case strings.HasPrefix(name, "postgres:") || strings.HasPrefix(name, "postgresql:") || connectionSetting.MatchString(scheme):
		return invalidError("--db takes a PostgreSQL database as postgres://USER:PASSWORD@HOST/NAME")
	case isURL:
		return invalidError("--db takes a file, a postgres:// URL or :memory:; there is no adapter for " + scheme + "://")
	}
	return nil
}

// connectionSetting finds PostgreSQL's other way to name a database, as in "host=db dbname=crawls".
var connectionSetting = regexp.MustCompile(`(?i)(^|[\s;])(host|dbname|password)\s*=`)

// Options say how to open a database. With the zero value it is made if need be, so validate the arguments first.
type Options struct {
	// MustExist makes none. The error for one that is missing ends in the Advice.
	MustExist bool
	Advice    string
	// OrEmpty takes a missing default database for an empty one.
	OrEmpty bool
	// MinConns is how far a PostgreSQL pool may at least grow, unless the URL sets pool_max_conns.
	MinConns int
}

// Optional is for a command that goes by the proofs and the opt-out list, and can do without the default database.
// Any other has to be there, or a typing mistake would switch the list off.
func Optional(advice string) Options { return Options{MustExist: true, OrEmpty: true, Advice: advice} }

// missingError is a database that has to exist and does not.
type missingError struct{ error }

// DB is an open database.
type DB struct {
	Store storage.Storage
	// Pool is nil unless it is on PostgreSQL.
	Pool *pgxpool.Pool
}

// Open opens a database.
func Open(ctx context.Context, name string, options Options) (DB, error) {
	if err := checkName(name); err != nil {
		return DB{}, err
	}
	if IsPostgres(name) {
		return openPostgres(ctx, name, options)
	}
	info, err := os.Stat(name)
	absent := errors.Is(err, fs.ErrNotExist)
	switch {
	case name == InMemory, name == Default && absent && options.OrEmpty:
		return DB{Store: memory.New()}, nil
	case options.MustExist && (absent || err == nil && info.Size() == 0):
		return DB{}, missingError{fmt.Errorf("there is no database %s%s", name, options.Advice)}
	}
	store, err := sqlite.Open(ctx, name)
	if err != nil {
		return DB{}, err
	}
	return DB{Store: store}, nil
}

// Close closes the database. The zero DB has nothing to close.
func (db DB) Close() error {
	if db.Pool != nil {
		db.Pool.Close()
	}
	if file, ok := db.Store.(*sqlite.Store); ok {
		return file.Close()
	}
	return nil
}
