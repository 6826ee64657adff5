package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	// This encodes lists with less work than the standard library.
	"github.com/segmentio/encoding/json"

	"github.com/sitewalk-go/sitewalk/storage"
)

// transaction runs statements until one fails. It keeps that error, and later calls do nothing and give zero values.
type transaction struct {
	ctx             context.Context
	tx              *sql.Tx
	writer          *writer              // nil in a migration
	statements      map[string]*sql.Stmt // closed with tx
	siteID, crawlID int64                // row ids, once they are found
	err             error
}

func transact(ctx context.Context, db *sql.DB, work func(*transaction)) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit, and the first error matters more.
	t := &transaction{ctx: ctx, tx: tx, statements: map[string]*sql.Stmt{}}
	work(t)
	if t.err == nil {
		t.err = tx.Commit()
	}
	if t.err != nil && ctx.Err() != nil {
		return ctx.Err() // The driver would speak of a closed statement or transaction.
	}
	return t.err
}

func (t *transaction) fail(err error) { t.err = cmp.Or(t.err, err) }

// prepare reports whether a query can run.
func (t *transaction) prepare(query string) (*sql.Stmt, bool) {
	switch {
	case t.err != nil || t.statements[query] != nil:
	case t.writer != nil && t.writer.prepared[query] != nil:
		t.statements[query] = t.tx.StmtContext(t.ctx, t.writer.prepared[query])
	default:
		t.statements[query], t.err = t.tx.PrepareContext(t.ctx, query)
	}
	return t.statements[query], t.err == nil
}

// exec reports whether a statement changed a row, and the id of the last one inserted.
func (t *transaction) exec(query string, args ...any) (id int64, changed bool) {
	var result sql.Result
	if statement, ok := t.prepare(query); ok {
		result, t.err = statement.ExecContext(t.ctx, args...)
	}
	if t.err != nil {
		return 0, false
	}
	id, _ = result.LastInsertId() // The driver fails neither call.
	rows, _ := result.RowsAffected()
	return id, rows > 0
}

// scan reads the first row of a query into the columns. Without a row they stay as they are.
func (t *transaction) scan(columns []any, query string, args ...any) {
	if statement, ok := t.prepare(query); ok {
		if err := statement.QueryRowContext(t.ctx, args...).Scan(columns...); !errors.Is(err, sql.ErrNoRows) {
			t.fail(err)
		}
	}
}

// value is scan for one column.
func value[T any](t *transaction, query string, args ...any) (column T) {
	t.scan([]any{&column}, query, args...)
	return column
}

// each scans every row of a query into the columns, and calls visit.
func (t *transaction) each(columns []any, visit func(), query string, args ...any) {
	if statement, ok := t.prepare(query); ok {
		rows, err := statement.QueryContext(t.ctx, args...)
		_, err = collect(rows, err, func(*struct{}) error {
			if t.fail(rows.Scan(columns...)); t.err == nil {
				visit()
			}
			return t.err
		})
		t.fail(err)
	}
}

// findLeased finds the site of a lease whose token is good. It returns how often URLs of the site have been deleted,
// and how many of its blobs' keys are recent.
func (t *transaction) findLeased(lease storage.Lease) (sweeps int64, recentBlobs int) {
	t.scan([]any{&t.siteID, &sweeps, &recentBlobs},
		`SELECT id, sweeps, recent_blobs FROM sites WHERE key = ? AND lease_holder = ?`, lease.Site, lease.Token)
	if t.siteID == 0 {
		t.fail(storage.ErrLeaseLost)
	}
	return sweeps, recentBlobs
}

func (t *transaction) findCrawl(site string, crawl int64) {
	t.scan([]any{&t.siteID, &t.crawlID},
		`SELECT s.id, c.id FROM sites s JOIN crawl_records c ON c.site_id = s.id WHERE s.key = ? AND c.number = ?`, site, crawl)
	if t.crawlID == 0 {
		t.fail(fmt.Errorf("crawl %d of %s: %w", crawl, site, storage.ErrNotFound))
	}
}

// jsonText is how a statement is given a list, which it reads with json_each.
func jsonText[T []storage.Hash | []string | []int64 | map[int64]int64](list T) string {
	text, _ := json.Marshal(list) // Strings and numbers always marshal.
	return string(text)
}
