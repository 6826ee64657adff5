//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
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

func crawlMetered(t *testing.T, path, site string, wrap func(http.RoundTripper) http.RoundTripper) pass {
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
		With(sitewalk.Wiring{Transport: transport, WrapTransport: wrap})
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
	first, second := crawlMetered(t, path, site, nil), crawlMetered(t, path, site, nil)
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

// withNonces gives every script of every page a nonce that is new with each response, as a security plugin does.
type withNonces struct{ http.RoundTripper }

func (n withNonces) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Accept-Encoding", "identity")
	response, err := n.RoundTripper.RoundTrip(request)
	if err != nil || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	body = bytes.ReplaceAll(body, []byte("<script"), []byte(`<script nonce="`+rand.Text()+`"`))
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.ContentLength = int64(len(body))
	response.Header.Del("Content-Length")
	return response, nil
}

func TestRecrawlingPagesWithNewNoncesAddsLittle(t *testing.T) {
	site, path := testsite.RealSite(t, "SITEWALK_WORDPRESS"), filepath.Join(t.TempDir(), "x.db")
	wrap := func(next http.RoundTripper) http.RoundTripper { return withNonces{next} }
	first, second := crawlMetered(t, path, site, wrap), crawlMetered(t, path, site, wrap)
	growth := 100 * float64(second.file-first.file) / float64(first.file)
	t.Logf("%d records; the database grew from %d to %d bytes (%.1f%%)", len(first.pages), first.file, second.file, growth)
	if growth >= 25 {
		t.Error("a recrawl must add under a quarter to the database")
	}
}
