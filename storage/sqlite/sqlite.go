// Package sqlite keeps crawls in one SQLite file, in pure Go. Any number of
// processes on one machine may use the file at once.
//
// The views crawls, pages and links are there to be queried with any SQLite
// client.
package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

// busyTimeout is how long a write waits for another process's write.
const busyTimeout = 30 * time.Second

// Store is a [storage.Storage] with a link index and a vector store.
type Store struct {
	path   string // as the caller wrote it
	file   file
	format int     // the latest that this release knows
	writer *writer // nil if the database cannot be written
	reader atomic.Pointer[reader]

	isFormer   atomic.Bool  // whether the file has a format up to lastFormerFormat
	siteCaches sync.Map     // site key to *siteCache
	deleting   atomic.Int64 // nanoseconds that deletions have taken since their last pause

	mu     sync.Mutex // held to replace or close the reader
	closed bool
}

var (
	_ storage.Storage     = (*Store)(nil)
	_ storage.LinkIndex   = (*Store)(nil)
	_ storage.VectorStore = (*Store)(nil)
)

// Open opens the database at path, creating it for its owner alone or bringing it to the
// present format if need be. A file that is not sitewalk's, or comes from a newer
// release, is refused and left as it is. If the file or its folder cannot be written,
// it is read as it is, and every write returns [storage.ErrReadOnly].
func Open(ctx context.Context, path string) (*Store, error) {
	store, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot open database %s: %w", path, explain(err))
	}
	return store, nil
}

func open(ctx context.Context, path string) (*Store, error) {
	f, err := locate(path)
	if err != nil {
		return nil, err
	}
	scripts, err := migrations()
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, file: f, format: len(scripts)}
	writable := f.writable()
	r, err := openReader(f, writable)
	if err != nil {
		return nil, err
	}
	s.reader.Store(r)
	if writable {
		err = s.openWriter(ctx, scripts)
	} else {
		err = s.checkReadable(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) openWriter(ctx context.Context, scripts []string) error {
	err := s.checkFormatWithLog(ctx)
	if err != nil {
		return err
	}
	if s.writer, err = newWriter(s.file); err != nil {
		return err
	}
	err = migrate(ctx, s.writer.DB, scripts)
	// Switching a new file to WAL does not wait for another process doing the same.
	for deadline := time.Now().Add(busyTimeout); resultCode(err) == codes.SQLITE_BUSY && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		err = migrate(ctx, s.writer.DB, scripts)
	}
	if err != nil {
		return err
	}
	return s.writer.QueryRowContext(ctx, `PRAGMA page_size`).Scan(&s.writer.packer.pageSize)
}

// Close closes the database.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	err := s.reader.Load().db.Close()
	if s.writer == nil {
		return err
	}
	return errors.Join(err, s.writer.Close())
}

// write runs change in a transaction, unless a newer release has migrated the database. It may run it twice.
func (s *Store) write(ctx context.Context, kind writeKind, change func(*transaction)) error {
	if s.writer == nil {
		return cmp.Or(ctx.Err(), s.cannotWrite(errNotWritable))
	}
	err := s.writer.write(ctx, s.writer.lanes[kind], func(t *transaction) {
		if err := sqlcommon.CheckFormat(value[int](t, `PRAGMA user_version`), s.format); err != nil {
			t.fail(s.cannotWrite(err))
		}
		change(t)
	})
	if resultCode(err) != 0 {
		return s.cannotWrite(explain(err))
	}
	return err
}

func (s *Store) cannotWrite(cause error) error {
	return fmt.Errorf("cannot write to database %s: %w", s.path, cause)
}

// resultCode returns SQLite's primary result code, or 0 for another error.
func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// explain puts the failures that a user can fix into plain words.
func explain(err error) error {
	switch resultCode(err) {
	case codes.SQLITE_NOTADB:
		return errors.New("it is not a SQLite database")
	case codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_PERM:
		return errNotWritable
	case codes.SQLITE_FULL:
		return errors.New("the disk is full")
	case codes.SQLITE_IOERR:
		return fmt.Errorf("the disk has failed, or is full or over a quota: %w", err)
	case codes.SQLITE_BUSY:
		return errors.New("another program keeps it locked")
	}
	return err
}
