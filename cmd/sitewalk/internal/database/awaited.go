package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/sitewalk-go/sitewalk/storage"
)

// indexedStore is a store with the optional interfaces of the SQL adapters, which embedding it must not hide.
type indexedStore interface {
	storage.Storage
	storage.LinkIndex
	storage.VectorStore
}

// Awaited is a database that may not exist yet, and that it never creates. Until then it has no sites and
// no crawls. The tools call its other methods only for a crawl that they have found, so only once it is open.
type Awaited struct {
	indexedStore
	// Name is a URL, or an absolute path.
	Name string

	mu sync.Mutex
	db DB
	// file is the SQLite file that is open.
	file fs.FileInfo
}

// Await returns the database with a name, which it opens if it is there already.
func Await(ctx context.Context, name string) (*Awaited, error) {
	err := checkName(name)
	if err == nil && !IsPostgres(name) {
		name, err = filepath.Abs(name) // The agent's shell may be in another folder.
	}
	if err != nil {
		return nil, err
	}
	s := &Awaited{Name: name}
	_, err = s.ready(ctx)
	return s, err
}

// ready opens the database if it has come to be there, and reports whether it is open.
func (s *Awaited) ready(ctx context.Context) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, _ := os.Stat(s.Name) // It is nil for a URL, and Open reports what keeps a file from being read.
	if s.file != nil && !os.SameFile(s.file, file) {
		// What is open would go on answering from crawls that are gone.
		return false, fmt.Errorf("%s was deleted or replaced; restart the MCP server", s.Name)
	}
	if s.indexedStore != nil {
		return true, nil
	}
	db, err := Open(ctx, s.Name, Options{MustExist: true})
	if _, missing := errors.AsType[missingError](err); missing {
		return false, nil
	} else if err != nil {
		return false, err
	}
	s.db = db
	s.file, _ = os.Stat(s.Name) // It may have been made since the first look.
	s.indexedStore = db.Store.(indexedStore)
	return true, nil
}

// Sites has none until the database is there.
func (s *Awaited) Sites(ctx context.Context, span storage.Range) ([]string, error) {
	if ready, err := s.ready(ctx); !ready {
		return nil, err
	}
	return s.indexedStore.Sites(ctx, span)
}

// Crawls has none until the database is there.
func (s *Awaited) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	if ready, err := s.ready(ctx); !ready {
		return nil, err
	}
	return s.indexedStore.Crawls(ctx, site, maxID, limit)
}

// Close closes whatever was opened.
func (s *Awaited) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.db.Close()
}
