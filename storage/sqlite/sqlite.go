// Package sqlite keeps crawls in one SQLite file, in pure Go. Any number of
// processes on one machine may use the file at once.
//
// The views crawls, pages and links are there to be queried with any SQLite
// client.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// busyTimeout is how long a write waits for another process's write.
	busyTimeout = 30 * time.Second
	readers     = 4
)

// Store is a [storage.Storage] with all of the optional interfaces.
type Store struct {
	path string
	// SQLite has one writer at a time. Queueing for one connection is fair, where
	// several would poll for the file's lock.
	writer *sql.DB
	reader *sql.DB

	urlCaches sync.Map // site key to urlCache
	prepared  sync.Map // query to *sql.Stmt on reader
}

var (
	_ storage.Storage     = (*Store)(nil)
	_ storage.LinkIndex   = (*Store)(nil)
	_ storage.TextIndex   = (*Store)(nil)
	_ storage.VectorStore = (*Store)(nil)
)

// Open opens the database at path, creating it or bringing it to the present
// format if need be. A file that is not sitewalk's, or comes from a newer
// release, is refused and left as it is. One that is marked read-only can be read.
func Open(ctx context.Context, path string) (*Store, error) {
	store, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot open database %s: %w", path, explain(err))
	}
	return store, nil
}

func open(ctx context.Context, path string) (*Store, error) {
	source, err := dataSource(path)
	if err != nil {
		return nil, err
	}
	scripts, err := migrations()
	if err != nil {
		return nil, err
	}
	if err := checkLogged(ctx, path, source, len(scripts)); err != nil {
		return nil, err
	}
	// With WAL, NORMAL survives a killed process and keeps the file sound through a
	// power cut, which can cost only the last batches. The crawl fetches those again.
	// The driver's allocator makes the page cache cost about twice its size, and one over 8 MB is no faster.
	// A checkpoint copies each index page once however often it changed, so the log may reach 100 MB before one.
	writer, err := sql.Open("sqlite", source+"&_txlock=immediate&_pragma=synchronous(NORMAL)&_pragma=cache_size(-8000)&_pragma=wal_autocheckpoint(12000)")
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	err = migrate(ctx, writer, scripts)
	// Switching a new file to WAL does not wait for another process doing the same.
	for deadline := time.Now().Add(busyTimeout); resultCode(err) == codes.SQLITE_BUSY && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		err = migrate(ctx, writer, scripts)
	}
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader, err := sql.Open("sqlite", source+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(readers)
	reader.SetMaxIdleConns(readers)
	return &Store{path: path, writer: writer, reader: reader}, nil
}

// dataSource returns the driver's name for the file, after checking for the
// mistakes that SQLite reports only as "unable to open database file".
func dataSource(path string) (string, error) {
	if path == "" || path == ":memory:" {
		return "", errors.New("a file name is needed; package memory keeps crawls in memory")
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Dir(absolute)); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the folder %s does not exist", filepath.Dir(path))
	}
	readOnly := ""
	switch info, err := os.Stat(absolute); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", errors.Unwrap(err)
	case err == nil && info.IsDir():
		return "", errors.New("it is a folder")
	case err == nil && (!info.Mode().IsRegular() || info.Size() == 1):
		// SQLite takes a file of one byte for an empty database, and overwrites it.
		return "", errors.New("it is not a SQLite database")
	case err == nil && info.Mode().Perm()&0o222 == 0:
		// Even to read it, SQLite would make a -shm file with the same mode, and that
		// would keep the database locked after the user has made it writable again.
		if _, err := os.Stat(absolute + "-wal"); err != nil {
			readOnly = "&mode=ro&immutable=1"
		}
	}
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
	return fmt.Sprintf("%s?_pragma=busy_timeout(%d)%s", source.String(), busyTimeout.Milliseconds(), readOnly), nil
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// write runs change in a transaction.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	err := transact(ctx, s.writer, change)
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // The driver would speak of a closed statement or transaction.
	}
	if resultCode(err) != 0 {
		return fmt.Errorf("cannot write to database %s: %w", s.path, explain(err))
	}
	return err
}

func transact(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit, and the first error matters more.
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// resultCode returns SQLite's primary result code, or 0 for another error.
func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// explain puts the failures that a user can mend into plain words.
func explain(err error) error {
	switch resultCode(err) {
	case codes.SQLITE_NOTADB:
		return errors.New("it is not a SQLite database")
	case codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_PERM:
		return errors.New("the file or its folder is not writable")
	case codes.SQLITE_FULL:
		return errors.New("the disk is full")
	case codes.SQLITE_IOERR:
		return fmt.Errorf("the disk has failed, or is full or over a quota: %w", err)
	case codes.SQLITE_BUSY:
		return errors.New("another program keeps it locked")
	}
	return err
}
