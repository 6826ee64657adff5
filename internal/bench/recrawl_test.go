//go:build unix

package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

// metered counts a connection's bytes in both directions.
type metered struct {
	net.Conn
	bytes *atomic.Int64
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Conn.Read(p)
	m.bytes.Add(int64(n))
	return n, err
}

func (m metered) Write(p []byte) (int, error) {
	n, err := m.Conn.Write(p)
	m.bytes.Add(int64(n))
	return n, err
}

// pass is one crawl: what it cost, and what it found.
type pass struct {
	wire, file int64
	summary    *storage.Summary
	pages      map[string][sha256.Size]byte
}

func crawlMetered(t *testing.T, path, site string) pass {
	t.Helper()
	var wire atomic.Int64
	transport := fetch.NewTransport(nil, true, inFlight, time.Minute)
	defer transport.Close()
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return metered{conn, &wire}, err
	}
	store := must(sqlite.Open(t.Context(), path))(t)
	crawler := must(sitewalk.New(store, sitewalk.Options{MaxPages: maxPages, AllowPrivate: true}))(t).
		With(sitewalk.Wiring{Transport: transport})
	crawl := must(crawler.Crawl(t.Context(), site))(t)
	result := pass{wire: wire.Load(), summary: crawl.Summary, pages: map[string][sha256.Size]byte{}}
	for page, err := range crawl.Pages(t.Context()) {
		page = must(page, err)(t)
		// The rest includes the hashes of its HTML, text, links and details, and its graph.
		page.FetchedAt = time.Time{}
		page.FirstByte = 0
		page.Elapsed = 0
		page.Transferred = 0
		page.NotModified = false
		page.Header.Del("Date")
		result.pages[page.URL] = sha256.Sum256(must(json.Marshal(page))(t))
	}
	must(0, store.Close())(t)
	result.file = must(os.Stat(path))(t).Size()
	return result
}

func TestRecrawlingAnUnchangedSiteIsCheap(t *testing.T) {
	site, path := testsite.RealSite(t, "SITEWALK_JDK_MANUAL"), filepath.Join(t.TempDir(), "x.db")
	first, second := crawlMetered(t, path, site), crawlMetered(t, path, site)
	if diff := cmp.Diff(first.summary, second.summary) + cmp.Diff(first.pages, second.pages); diff != "" {
		t.Errorf("(-first +second):\n%.2000s", diff)
	}
	traffic, growth := 100*float64(second.wire)/float64(first.wire), 100*float64(second.file-first.file)/float64(first.file)
	t.Logf("%d records; %d bytes sent and received against %d (%.2f%%); the database grew from %d to %d bytes (%.1f%%)",
		len(first.pages), second.wire, first.wire, traffic, first.file, second.file, growth)
	if traffic >= 2 || growth >= 15 {
		t.Error("a recrawl must take under 2% of the traffic and add under 15% to the database")
	}
}
