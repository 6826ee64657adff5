package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

// indexedStore is a store with every optional interface, which embedding it must not hide.
type indexedStore interface {
	storage.Storage
	storage.LinkIndex
	storage.TextIndex
	storage.VectorStore
}

// awaitedStore is a database that may not exist yet, and that it never creates. Until then it has no sites and
// no crawls. The tools call its other methods only for a crawl that they have found, so only once it is open.
type awaitedStore struct {
	indexedStore
	db   string        // a URL, or an absolute path
	pool *pgxpool.Pool // nil for a file

	mu     sync.Mutex
	file   *sqlite.Store
	opened fs.FileInfo
}

// awaitStore returns the store that --db names, which is not yet open.
func awaitStore(ctx context.Context, db string) (*awaitedStore, error) {
	if err := checkDatabase(db); err != nil {
		return nil, err
	}
	if isPostgres(db) {
		pool, err := newPool(ctx, db, 0)
		return &awaitedStore{db: db, pool: pool}, err
	}
	path, err := filepath.Abs(db) // The agent's shell may be in another folder.
	return &awaitedStore{db: path}, err
}

// ready opens the database if it has come to be there, and reports whether it is open.
func (s *awaitedStore) ready(ctx context.Context) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pool != nil {
		return s.schemaReady(ctx)
	}
	return s.fileReady(ctx)
}

func (s *awaitedStore) schemaReady(ctx context.Context) (bool, error) {
	if s.indexedStore != nil {
		return true, nil
	}
	store, err := openPostgres(ctx, s.db, s.pool, postgres.Config{MustExist: true})
	switch {
	case errors.Is(err, postgres.ErrNoSchema):
		return false, nil
	case err != nil:
		return false, err
	}
	s.indexedStore = store
	return true, nil
}

func (s *awaitedStore) fileReady(ctx context.Context) (bool, error) {
	info, err := os.Stat(s.db)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return false, err
	case s.opened != nil && (err != nil || !os.SameFile(s.opened, info)):
		// What is open would go on answering from crawls that are gone.
		return false, fmt.Errorf("%s was deleted or replaced; restart the MCP server", s.db)
	case s.opened != nil:
		return true, nil
	case err != nil || info.Size() == 0:
		return false, nil
	}
	if s.file, err = sqlite.Open(ctx, s.db); err != nil {
		return false, err
	}
	s.indexedStore, s.opened = s.file, info
	return true, nil
}

func (s *awaitedStore) Sites(ctx context.Context, span storage.Range) ([]string, error) {
	if ready, err := s.ready(ctx); !ready {
		return nil, err
	}
	return s.indexedStore.Sites(ctx, span)
}

func (s *awaitedStore) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	if ready, err := s.ready(ctx); !ready {
		return nil, err
	}
	return s.indexedStore.Crawls(ctx, site, maxID, limit)
}

func (s *awaitedStore) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pool != nil {
		s.pool.Close()
	}
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
