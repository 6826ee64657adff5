// Package database opens the store that --db names: a SQLite file, a PostgreSQL URL or memory.
// No error of its own has a password in it.
package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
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

// connectTimeout applies unless the URL has connect_timeout.
const connectTimeout = 15 * time.Second

// IsPostgres reports whether --db names a PostgreSQL database.
func IsPostgres(db string) bool {
	return strings.HasPrefix(db, "postgres://") || strings.HasPrefix(db, "postgresql://")
}

func openPostgres(ctx context.Context, url string, options Options) (DB, error) {
	config, err := poolConfig(url, options.MinConns)
	if err != nil {
		return DB{}, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return DB{}, err
	}
	store, err := postgres.Open(ctx, pool, postgres.Config{MustExist: options.MustExist})
	if err == nil {
		return DB{store, pool}, nil
	}
	pool.Close()
	if _, unreachable := errors.AsType[*pgconn.ConnectError](err); unreachable {
		return DB{}, fmt.Errorf("cannot connect to %s: %w", Name(url), connectCause(err))
	}
	if errors.Is(err, postgres.ErrNoSchema) {
		return DB{}, missingError{fmt.Errorf("%s has no sitewalk schema%s", Name(url), options.Advice)}
	}
	return DB{}, fmt.Errorf("%s: %w", Name(url), err)
}

// errEscaping is for a URL that cannot be quoted, since it is not clear where its password is.
const errEscaping invalidError = "--db is not a valid PostgreSQL URL; " +
	"in a user name or password, write @ / ? # & % and spaces as %40 %2F %3F %23 %26 %25 %20"

func poolConfig(url string, minConns int) (*pgxpool.Config, error) {
	if !plainURL.MatchString(url) {
		return nil, errEscaping
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The driver's message quotes the URL, so it is asked about one without a password.
		if _, err = pgxpool.ParseConfig(withoutPassword(url)); err == nil {
			return nil, errEscaping
		}
		return nil, invalidError("--db: " + err.Error())
	}
	// The pool's parser takes its own settings and pgx's out of the result.
	given, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, errEscaping
	}
	if given.RuntimeParams["pool_max_conns"] == "" {
		config.MaxConns = max(config.MaxConns, int32(min(minConns, math.MaxInt32)))
	}
	connection := config.ConnConfig
	if given.RuntimeParams["default_query_exec_mode"] == "" {
		// pgx's default leaves prepared statements on a connection, which a pooler then gives to another client.
		connection.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	connection.ConnectTimeout = cmp.Or(connection.ConnectTimeout, connectTimeout)
	connection.RuntimeParams["application_name"] = cmp.Or(connection.RuntimeParams["application_name"], "sitewalk")
	return config, nil
}

// plainURL matches a URL whose credentials can be told from the rest, with the groups: scheme, user, hosts and
// path, and parameters. With an "@" anywhere else, part of a password could be taken for a host or a database.
var plainURL = regexp.MustCompile(`^(\w+://)(?:([^:@/?#]*)(?::[^@/?#]*)?@)?([^@?#]*)(?:\?((?:\w+=[^@#&]*(?:&|$))*))?$`)

// withoutPassword returns a database's URL less its password and that of its key, or just its scheme if it is ambiguous.
func withoutPassword(url string) string {
	parts := plainURL.FindStringSubmatch(url)
	if parts == nil {
		scheme, _, _ := strings.Cut(url, "://")
		return scheme + "://..."
	}
	scheme, user, place := parts[1], parts[2], parts[3]
	if user != "" {
		user += "@"
	}
	var kept []string
	for parameter := range strings.SplitSeq(parts[4], "&") {
		if name, _, _ := strings.Cut(parameter, "="); name != "" && !strings.Contains(strings.ToLower(name), "password") {
			kept = append(kept, parameter)
		}
	}
	return strings.TrimSuffix(scheme+user+place+"?"+strings.Join(kept, "&"), "?")
}

// postgresURL finds a database's URL in an argument, as in "--db=postgres://...".
var postgresURL = regexp.MustCompile(`(?is)postgres(ql)?://.*`)

// HidePasswords is for an error that may quote an argument, since a database's URL can be typed in the wrong place.
func HidePasswords(message string, args []string) string {
	for _, arg := range args {
		if url := postgresURL.FindString(arg); url != "" {
			quoted, safe := strconv.Quote(url), withoutPassword(url)
			message = strings.NewReplacer(url, safe, quoted[1:len(quoted)-1], safe).Replace(message)
		}
	}
	return message
}

// connectCause picks the telling failure from the driver's list of all its attempts.
func connectCause(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return errors.New(refusal.Message)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure
	}
	return err
}
