package main

import (
	"cmp"
	"context"
	"strings"
	"time"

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
	pool, err := newPool(ctx, url, minConns)
	if err != nil {
		return err
	}
	defer pool.Close()
	store, err := openPostgres(ctx, url, pool, postgres.Config{})
	if err != nil {
		return err
	}
	return use(pool, store)
}

// newPool connects only when the pool is used.
func newPool(ctx context.Context, url string, minConns int) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, usagef("--db is not a valid PostgreSQL URL")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = max(config.MaxConns, int32(minConns))
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	return pgxpool.NewWithConfig(ctx, config)
}

func openPostgres(ctx context.Context, url string, pool *pgxpool.Pool, config postgres.Config) (*postgres.Store, error) {
	return postgres.Open(ctx, pool, config)
}
