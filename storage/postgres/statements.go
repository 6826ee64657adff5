package postgres

import (
	"context"
	"errors"
	"fmt"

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
	// beginWrite names its isolation, since the pool's default may be another. The timeout frees the locks of a
	// process that is paused or cut off, which would otherwise keep its site from being taken over.
	beginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'; ` + byIndex
	// beginRead is for several statements that must see the same data.
	beginRead = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ` + byIndex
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
			if err := t.checkFormat(ctx); err != nil {
				return err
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

// preferContextError prefers the error of a context that has ended. The driver may speak of a closed connection instead.
func preferContextError(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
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

// each scans every row of a query into the columns, and calls visit.
func (t transaction) each(ctx context.Context, query string, args, columns []any, visit func()) error {
	rows, err := t.tx.Query(ctx, t.store.sql(query), args...)
	if err != nil {
		return err
	}
	_, err = pgx.ForEachRow(rows, columns, func() error {
		visit()
		return nil
	})
	return err
}

// table is a table's name, and the columns that are copied into it.
type table struct {
	name    string
	columns []string
}

// copyInto adds a row for each item, by COPY.
func copyInto[T any](ctx context.Context, t transaction, into table, items []T, row func(T) ([]any, error)) error {
	if len(items) == 0 {
		return nil
	}
	_, err := t.tx.CopyFrom(ctx, pgx.Identifier{t.store.schema, into.name}, into.columns,
		pgx.CopyFromSlice(len(items), func(i int) ([]any, error) { return row(items[i]) }))
	return err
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
