package report

import (
	"context"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// countingStore counts how often it has handed out each page record and each blob.
type countingStore struct {
	storage.Storage
	mu    sync.Mutex
	pages map[string]int
	blobs map[storage.Hash]int
}

func (s *countingStore) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	pages, err := s.Storage.Pages(ctx, site, crawl, span)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, page := range pages {
		s.pages[page.URL]++
	}
	return pages, err
}

func (s *countingStore) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	blobs, err := s.Storage.Blobs(ctx, site, hashes)
	s.mu.Lock()
	defer s.mu.Unlock()
	for hash := range blobs {
		s.blobs[hash]++
	}
	return blobs, err
}

func TestACrawlWithItsAuditAndReportReadsNothingTwice(t *testing.T) {
	for name, routes := range map[string]Routes{
		"robots.txt, sitemaps, redirects and duplicates": demoSite(),
		"more pages than one batch":                      Tree(700, 10),
	} {
		t.Run(name, func(t *testing.T) {
			store := &countingStore{Storage: memory.New(), pages: map[string]int{}, blobs: map[storage.Hash]int{}}
			f := (&fixture{t: t, store: store}).recrawled(routes, sitewalk.Options{})
			f.audited().report()

			if len(store.pages) != f.crawl.Counts.Total() || len(store.blobs) < f.crawl.Counts.OK {
				t.Errorf("counted %d records and %d blobs of a crawl with %+v", len(store.pages), len(store.blobs), f.crawl.Counts)
			}
			for url, reads := range store.pages {
				if reads > 1 {
					t.Errorf("the record of %s was read %d times", url, reads)
					break
				}
			}
			for hash, reads := range store.blobs {
				if reads > 1 {
					t.Errorf("blob %s was read %d times", hash, reads)
					break
				}
			}
		})
	}
}
