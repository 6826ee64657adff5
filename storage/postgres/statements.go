package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// The SQLSTATEs that the store acts on.
const (
	codeDeadlock         = "40P01"
	codeLockNotAvailable = "55P03"
	codeNotSupported     = "0A000"
	codeNoPrivilege      = "42501"
	codeReadOnly         = "25006"
)

// byIndex holds the planner to plain index scans until the transaction ends. A crawl's rows are always newer than
// the statistics, so it takes them for a handful, and would read or sort them all to find one.
const byIndex = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('enable_sort', 'off', true), set_config('jit', 'off', true)`

const (
	// beginMigration names its isolation, since the pool's default may be another. The timeout frees the locks of a
	// process that is paused or cut off, which would otherwise keep its site from being taken over.
	// It leaves the planner alone, since the catalogs are read best as it chooses.
	beginMigration = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'`
	beginWrite     = beginMigration + `; ` + byIndex
)

// maxAttempts is how often a write is tried that the server keeps undoing to end a deadlock.
const maxAttempts = 3

// transaction runs statements that have {schema} in them.
type transaction struct {
	tx    pgx.Tx
	store *Store
}

func (s *Store) transact(ctx context.Context, begin string, work func(transaction) error) error {
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error {
		return work(transaction{tx, s})
	})
	return preferContextError(ctx, err)
}

// write runs change in a transaction, unless a newer release has migrated the schema. It is repeated only when the
// server says that it was undone: after a lost connection nobody knows whether it committed.
func (s *Store) write(ctx context.Context, change func(transaction) error) error {
	// A migration waits for the writes that share the lock, and those that waited for it see its format.
	begin := fmt.Sprintf(`%s; SELECT pg_advisory_xact_lock_shared(%d)`, beginWrite, s.schemaLock())
	for attempt := 1; ; attempt++ {
		err := s.transact(ctx, begin, func(t transaction) error {
			var format int
			if err := t.row(ctx, selectFormat).Scan(&format); err != nil {
				return err
			}
			if err := sqlcommon.CheckFormat(format, s.format); err != nil {
				return s.cannotWrite(err)
			}
			return change(t)
		})
		code := sqlState(err)
		if code == codeReadOnly || code == codeNoPrivilege {
			return s.cannotWrite(fmt.Errorf("%w: %w", storage.ErrReadOnly, err))
		}
		if code != codeDeadlock || attempt == maxAttempts {
			return err
		}
	}
}

func (s *Store) cannotWrite(cause error) error {
	return fmt.Errorf("cannot write to schema %s: %w", s.quoted, cause)
}

func preferContextError(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // The driver may speak of a closed connection instead.
	}
	return err
}

// sqlState returns the code of an error from the server, and nothing for another.
func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

func (t transaction) exec(ctx context.Context, statement string, args ...any) error {
	_, err := t.tx.Exec(ctx, t.store.sql(statement), args...)
	return err
}

func (t transaction) row(ctx context.Context, query string, args ...any) pgx.Row {
	return t.tx.QueryRow(ctx, t.store.sql(query), args...)
}

// script runs statements of a transaction until one fails. It keeps that error, and later calls do nothing.
type script struct {
	ctx context.Context
	t   transaction
	err error
}

func (s *script) exec(statement string, args ...any) {
	if s.err == nil {
		s.err = s.t.exec(s.ctx, statement, args...)
	}
}

// each scans every row of a query into the columns, and calls visit.
func (s *script) each(columns []any, visit func(), query string, args ...any) {
	if s.err == nil {
		rows, _ := s.t.tx.Query(s.ctx, s.t.store.sql(query), args...) // The rows have the error too.
		_, s.err = pgx.ForEachRow(rows, columns, func() error {
			visit()
			return nil
		})
	}
}

// ids returns the result of a statement that has one column, or none.
func (s *script) ids(statement string, args ...any) (ids []int64) {
	var id int64
	s.each([]any{&id}, func() { ids = append(ids, id) }, statement, args...)
	return ids
}

// copyInto adds a row for each item, by COPY. Spaces separate the names of the columns.
func copyInto[T any](s *script, table, columns string, items []T, row func(T) ([]any, error)) {
	if s.err == nil && len(items) > 0 {
		rows := pgx.CopyFromSlice(len(items), func(i int) ([]any, error) { return storable(row(items[i])) })
		_, s.err = s.t.tx.CopyFrom(s.ctx, pgx.Identifier{s.t.store.schema, table}, strings.Fields(columns), rows)
	}
}

// list reads the whole result of a query, so that the connection is free again when it returns. A batch is one
// round trip and one transaction.
func list[T any](ctx context.Context, s *Store, scan func(sqlcommon.Row, *T) error, query string, args ...any) (items []T, err error) {
	var batch pgx.Batch
	batch.Queue(byIndex)
	batch.Queue(s.sql(query), args...).Query(func(rows pgx.Rows) error {
		items, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (item T, err error) {
			err = scan(row, &item)
			return item, err
		})
		return err
	})
	if err := s.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, preferContextError(ctx, err)
	}
	return items, nil
}
