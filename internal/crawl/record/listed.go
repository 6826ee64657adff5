package record

import (
	"sync"

	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	maxListedBytes = 32 << 20
	// recordBytes is about what a record takes, apart from its header and what was extracted.
	recordBytes = 2 << 10
)

// Listed holds records of the previous crawl that were read for another purpose, until their URLs are visited. That spares
// the store a query for each. The zero value is empty, and it is safe for concurrent use.
type Listed struct {
	mu    sync.Mutex
	pages map[string]*storage.Page
	bytes int
}

// Add takes a record over, if there is room.
func (l *Listed) Add(page *storage.Page) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bytes >= maxListedBytes {
		return
	}
	if l.pages == nil {
		l.pages = map[string]*storage.Page{}
	}
	l.pages[page.URL] = page
	l.bytes += recordBytes
	for _, values := range page.Header {
		for _, value := range values {
			l.bytes += len(value)
		}
	}
	for _, result := range page.Extracted {
		l.bytes += len(result.Value)
	}
}

// take gives up a URL's record, or returns nil.
func (l *Listed) take(url string) *storage.Page {
	l.mu.Lock()
	defer l.mu.Unlock()
	page := l.pages[url]
	delete(l.pages, url)
	return page
}
