package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

// awaitedStore is a database that may not exist yet, and that it never creates. Until then it has no sites and
// no crawls. The tools call its other methods only for a crawl that they have found, so only once it is open.
type awaitedStore struct {
	*sqlite.Store
	path string

	mu     sync.Mutex
	opened fs.FileInfo
}

// ready opens the database if it has come to be there, and reports whether it is open.
func (s *awaitedStore) ready(ctx context.Context) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := os.Stat(s.path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return false, err
	case s.opened != nil && (err != nil || !os.SameFile(s.opened, file)):
		// What is open would go on answering from crawls that are gone.
		return false, fmt.Errorf("%s was deleted or replaced; restart the MCP server", s.path)
	case s.opened != nil:
		return true, nil
	case err != nil || file.Size() == 0:
		return false, nil
	}
	store, err := sqlite.Open(ctx, s.path)
	if err != nil {
		return false, err
	}
	s.Store, s.opened = store, file
	return true, nil
}

func (s *awaitedStore) Sites(ctx context.Context, span storage.Range) ([]string, error) {
	if ready, err := s.ready(ctx); !ready {
		return nil, err
	}
	return s.Store.Sites(ctx, span)
}

func (s *awaitedStore) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	if ready, err := s.ready(ctx); !ready {
		return nil, err
	}
	return s.Store.Crawls(ctx, site, maxID, limit)
}

func (s *awaitedStore) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opened == nil {
		return nil
	}
	return s.Store.Close()
}
