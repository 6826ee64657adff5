package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
)

// connectTimeout applies unless the URL has connect_timeout.
const connectTimeout = 15 * time.Second

// isPostgres reports whether --db names a PostgreSQL database.
func isPostgres(db string) bool {
	return strings.HasPrefix(db, "postgres://") || strings.HasPrefix(db, "postgresql://")
}

// withPostgres opens the store in the database at a URL, creating its schema if need be. The pool may grow to at
// least minConns connections, unless the URL sets pool_max_conns.
func withPostgres(ctx context.Context, url string, minConns int, use func(*pgxpool.Pool, storage.Storage) error) error {
	return usePostgres(ctx, url, minConns, postgres.Config{}, use)
}

func usePostgres(ctx context.Context, url string, minConns int, config postgres.Config, use func(*pgxpool.Pool, storage.Storage) error) error {
	pool, err := newPool(ctx, url, minConns)
	if err != nil {
		return err
	}
	defer pool.Close()
	store, err := openPostgres(ctx, url, pool, config)
	if err != nil {
		return err
	}
	return use(pool, store)
}

// newPool connects only when the pool is used.
func newPool(ctx context.Context, url string, minConns int) (*pgxpool.Pool, error) {
	config, err := poolConfig(url, minConns)
	if err != nil {
		return nil, err
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// escapeAdvice is for a URL that cannot be quoted, since it is not clear where its password is.
const escapeAdvice = "--db is not a valid PostgreSQL URL; in a user name or password, write @ / ? # & % and spaces as %40 %2F %3F %23 %26 %25 %20"

func poolConfig(url string, minConns int) (*pgxpool.Config, error) {
	if !plainURL.MatchString(url) {
		return nil, usageError{errors.New(escapeAdvice)}
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The driver's message quotes the URL, so it is asked about one without a password.
		if _, err = pgxpool.ParseConfig(withoutPassword(url)); err == nil {
			return nil, usageError{errors.New(escapeAdvice)}
		}
		return nil, usagef("--db: %w", err)
	}
	// The pool's parser takes its own settings and pgx's out of the result.
	given, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, usageError{errors.New(escapeAdvice)}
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

// withoutPassword returns a database's URL less its password and that of its key, or just its scheme if in doubt.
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

// hidePasswords is for an error that may quote an argument, since a database's URL can be typed in the wrong place.
func hidePasswords(message string, args []string) string {
	for _, arg := range args {
		if url := postgresURL.FindString(arg); url != "" {
			quoted, safe := strconv.Quote(url), withoutPassword(url)
			message = strings.NewReplacer(url, safe, quoted[1:len(quoted)-1], safe).Replace(message)
		}
	}
	return message
}

func openPostgres(ctx context.Context, url string, pool *pgxpool.Pool, config postgres.Config) (*postgres.Store, error) {
	store, err := postgres.Open(ctx, pool, config)
	if _, unreachable := errors.AsType[*pgconn.ConnectError](err); unreachable {
		return nil, fmt.Errorf("cannot connect to %s: %w", databaseName(url), connectCause(err))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", databaseName(url), err)
	}
	return store, nil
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
