package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

const (
	readConnections = 4
	// maxReads is how often a read is tried while other processes keep changing the file.
	maxReads = 5
)

// reader is a pool of connections that only read.
type reader struct {
	db       *sql.DB
	prepared sync.Map // query to *sql.Stmt
	// unlockedAt is the state that the files had when they were opened without SQLite's locks. What is read is
	// right only while they keep it. It is nil under the locks.
	unlockedAt *fileState
}

// openReader opens a database for reading. SQLite's locks are in the log's index, which it creates on the first read.
// A process that cannot write the database must not: its files would shut the owner out. So unless they are there,
// it does without.
func openReader(f file, writable bool) (*reader, error) {
	r := &reader{}
	state := f.state()
	source := f.source()
	switch {
	case writable:
	case state.log.exists && state.logIndex.exists, state.journal.exists:
		source += "&mode=ro"
	case state.log.size > 0:
		// The log has commits that the file lacks. In this locking mode SQLite indexes them in memory.
		source += "&mode=ro&vfs=" + unlockedVFS + "&_pragma=locking_mode(EXCLUSIVE)"
		r.unlockedAt = &state
	default:
		source += "&mode=ro&immutable=1"
		r.unlockedAt = &state
	}
	db, err := sql.Open("sqlite", source+"&_pragma=query_only(1)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(readConnections)
	db.SetMaxIdleConns(readConnections)
	r.db = db
	return r, nil
}

// read calls use, and again with a new reader if the database changed under one that has no locks.
func read[T any](s *Store, use func(*reader) (T, error)) (none T, _ error) {
	for range maxReads {
		r := s.reader.Load()
		result, err := use(r)
		if r.unlockedAt == nil || *r.unlockedAt == s.file.state() {
			return result, err
		}
		if err := s.replaceReader(r); err != nil {
			return none, err
		}
	}
	return none, fmt.Errorf("cannot read database %s: it keeps changing, and this user may not lock it", s.path)
}

func (s *Store) replaceReader(outdated *reader) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.reader.Load() != outdated {
		return nil
	}
	fresh, err := openReader(s.file, false)
	if err != nil {
		return err
	}
	s.reader.Store(fresh)
	return outdated.db.Close()
}

// list reads the whole result of a query, which it prepares once. A recrawl makes some reads for every page, and parsing
// one would cost more than running it.
func list[T any](ctx context.Context, s *Store, scan func(sqlcommon.Row, *T) error, query string, args ...any) ([]T, error) {
	return read(s, func(r *reader) ([]T, error) {
		statement, ok := r.prepared.Load(query)
		if !ok {
			fresh, err := r.db.PrepareContext(ctx, query)
			if err != nil {
				return nil, err
			}
			statement, ok = r.prepared.LoadOrStore(query, fresh)
			if ok {
				defer fresh.Close()
			}
		}
		rows, err := statement.(*sql.Stmt).QueryContext(ctx, args...)
		return collect(rows, err, func(item *T) error { return scan(rows, item) })
	})
}

// listQuick is list for a short read, which it does not interrupt. Watching a context would cost it two goroutines.
func listQuick[T any](ctx context.Context, s *Store, scan func(sqlcommon.Row, *T) error, query string, args ...any) ([]T, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return list(context.WithoutCancel(ctx), s, scan, query, args...)
}

// collect reads the result of a query, calling scan for each row.
func collect[T any](rows *sql.Rows, err error, scan func(*T) error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		items = append(items, *new(T))
		if err := scan(&items[len(items)-1]); err != nil {
			return nil, err
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return items, nil
}
