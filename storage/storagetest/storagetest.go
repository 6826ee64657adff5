// Package storagetest checks an adapter against the contract of [storage.Storage].
package storagetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Run checks every sentence of the contract, each in a subtest named after it, and
// those of any optional interface that the adapter has. It does not sleep, and is
// worth running with the race detector.
//
// Each subtest calls create, which makes an empty database and returns a function
// that opens a handle on it. Handles stand for separate processes; an adapter that
// serves only one process may return the same handle every time. Use t.Cleanup to
// close them.
func Run(t *testing.T, create func(t *testing.T) (open func() storage.Storage)) {
	t.Helper()
	for _, check := range allChecks() {
		t.Run(check.name, func(t *testing.T) { check.run(newSuite(t, create(t))) })
	}
}

type check struct {
	name string
	run  func(*suite)
}

func allChecks() []check {
	return slices.Concat(generalChecks, leaseChecks, batchChecks, listChecks, deleteChecks, documentChecks, optionalChecks)
}

// suite is one check's database. It writes through one handle and reads through
// another.
type suite struct {
	testing.TB
	open           func() storage.Storage
	writer, reader storage.Storage
	tokens         int
}

func newSuite(t testing.TB, open func() storage.Storage) *suite {
	return &suite{TB: t, open: open, writer: open(), reader: open()}
}

const (
	site      = "example.test"
	otherSite = "example.test.other" // It starts with the first, to trip joined keys.
	highLimit = 10_000
)

var (
	// epoch is far from the real time, which an adapter must not consult.
	epoch = time.Date(2001, time.February, 3, 4, 5, 6, 789e6, time.UTC)
	all   = storage.Range{Limit: highLimit}
	// awkwardKeys are keys in byte order, which most collations would order otherwise.
	awkwardKeys = []string{"B", "a", "a b", "a%", "a'\"\\", "a-b", "a/", "a/b", "a_b", "ab", "z", "é", "日本", "\uffff", "😀"}
)

func (s *suite) must(err error, doing string) {
	s.Helper()
	if err != nil {
		s.Fatalf("%s: %v", doing, err)
	}
}

// result takes what a call returned, and gives its value or ends the check.
func result[T any](value T, err error) func(s *suite, doing string) T {
	return func(s *suite, doing string) T {
		s.Helper()
		s.must(err, doing)
		return value
	}
}

func (s *suite) wantError(got, want error, doing string) {
	s.Helper()
	if !errors.Is(got, want) {
		s.Errorf("%s: got error %v, want %q", doing, got, want)
	}
}

func equal[T any](s *suite, what string, got, want T) {
	s.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// sameJSON compares records as the contract does.
func sameJSON[T any](s *suite, what string, got, want []T) {
	s.Helper()
	encode := func(record T) string { return string(result(json.MarshalIndent(record, "", " "))(s, "encoding "+what)) }
	equal(s, what, mapped(got, encode), mapped(want, encode))
}

func (s *suite) newLease(site string, expires time.Time) storage.Lease {
	s.tokens++
	return storage.Lease{Site: site, Token: fmt.Sprint("token-", s.tokens), Expires: expires}
}

// acquire takes a site's lease from the epoch for a minute.
func (s *suite) acquire(site string) storage.Lease {
	s.Helper()
	lease := s.newLease(site, epoch.Add(time.Minute))
	s.must(s.writer.Acquire(s.Context(), lease, epoch), "Acquire")
	return lease
}

// batch returns a batch for a crawl with nothing in it but the crawl's record.
func batch(lease storage.Lease, id int64) storage.Batch {
	return storage.Batch{Lease: lease, Crawl: &storage.Crawl{Site: lease.Site, ID: id, State: storage.CrawlRunning, StartedAt: epoch}}
}

func (s *suite) commit(lease storage.Lease, id int64, contents storage.Batch) {
	s.Helper()
	contents.Lease = lease
	if contents.Crawl == nil {
		contents.Crawl = batch(lease, id).Crawl
	}
	s.must(s.tryCommit(contents), "Commit")
}

func (s *suite) tryCommit(b storage.Batch) error { return s.writer.Commit(s.Context(), b) }

func (s *suite) createCrawl(lease storage.Lease, id int64) {
	s.Helper()
	s.commit(lease, id, storage.Batch{})
}

func (s *suite) commitBlobs(lease storage.Lease, id int64, blobs ...storage.Blob) {
	s.Helper()
	s.commit(lease, id, storage.Batch{Blobs: blobs})
}

func (s *suite) commitFull(lease storage.Lease, id int64, name string) {
	s.Helper()
	s.commit(lease, id, fullBatch(lease, id, name))
}

func pages(urls ...string) []storage.Page {
	return mapped(urls, func(url string) storage.Page {
		return storage.Page{URL: url, FinalURL: url, Outcome: storage.OutcomeOK}
	})
}

func queued(urls ...string) (queue []storage.QueuedURL) {
	for i, url := range urls {
		queue = append(queue, storage.QueuedURL{URL: url, Order: int64(len(urls) - i)})
	}
	return queue
}

func blob(kind storage.BlobKind, hash storage.Hash) storage.Blob {
	return storage.Blob{Kind: kind, Hash: hash, Data: []byte("\x00\xff" + hash)}
}

// largeValue returns as much as a page's HTML or a search model can come to, in bytes that do not compress.
func largeValue() []byte {
	value := make([]byte, 12<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value) // It never fails.
	return value
}

// fullBatch returns a batch with something in every field.
func fullBatch(lease storage.Lease, id int64, name string) storage.Batch {
	b := batch(lease, id)
	b.Crawl.StartURL = name
	b.Blobs = []storage.Blob{blob(storage.BlobHTML, storage.Hash(name))}
	b.Pages = pages(name+"/1", name+"/2")
	b.Queued = queued(name + "/3")
	b.Graph = []storage.PageGraph{{URL: name + "/1", Graph: storage.Graph{Inbound: 1}}}
	return b
}

func (s *suite) pages(site string, id int64) []storage.Page {
	s.Helper()
	return result(s.reader.Pages(s.Context(), site, id, all))(s, "Pages")
}

func (s *suite) queue(site string, id int64) []storage.QueuedURL {
	s.Helper()
	return result(s.reader.Queue(s.Context(), site, id, all))(s, "Queue")
}

func (s *suite) crawls(site string) []storage.Crawl {
	s.Helper()
	return result(s.reader.Crawls(s.Context(), site, math.MaxInt64, highLimit))(s, "Crawls")
}

func (s *suite) sites() []string {
	s.Helper()
	return result(s.reader.Sites(s.Context(), all))(s, "Sites")
}

func (s *suite) blobs(site string, hashes ...storage.Hash) map[storage.Hash][]byte {
	s.Helper()
	return result(s.reader.Blobs(s.Context(), site, hashes))(s, "Blobs")
}

// wantBlobs checks which of the hashes the site has.
func (s *suite) wantBlobs(what string, hashes []storage.Hash, want ...storage.Hash) {
	s.Helper()
	wanted := map[storage.Hash][]byte{}
	for _, hash := range want {
		wanted[hash] = blob("", hash).Data
	}
	equal(s, what, s.blobs(site, hashes...), wanted)
}

func (s *suite) documents(query storage.DocumentQuery) []storage.Document {
	s.Helper()
	if query.Limit == 0 {
		query.Limit = highLimit
	}
	return result(s.reader.Documents(s.Context(), query))(s, "Documents")
}

func (s *suite) tryPut(documents ...storage.Document) error {
	return s.writer.PutDocuments(s.Context(), documents)
}

func (s *suite) put(documents ...storage.Document) {
	s.Helper()
	s.must(s.tryPut(documents...), "PutDocuments")
}

// snapshot is everything that can be read of one crawl.
type snapshot struct {
	Crawls    []storage.Crawl
	Pages     []storage.Page
	Queue     []storage.QueuedURL
	Blobs     map[storage.Hash][]byte
	Documents []storage.Document
}

func (s *suite) snapshot(site string, id int64, hashes ...storage.Hash) snapshot {
	s.Helper()
	return snapshot{
		s.crawls(site), s.pages(site, id), s.queue(site, id), s.blobs(site, hashes...), s.documents(storage.DocumentQuery{Site: site}),
	}
}

// watch takes a snapshot, and returns a check that nothing in it has changed.
func (s *suite) watch(site string, id int64, hashes ...storage.Hash) (unchanged func(what string)) {
	s.Helper()
	before := s.snapshot(site, id, hashes...)
	return func(what string) {
		s.Helper()
		equal(s, what, s.snapshot(site, id, hashes...), before)
	}
}

func mapped[T, K any](items []T, key func(T) K) (keys []K) {
	for _, item := range items {
		keys = append(keys, key(item))
	}
	return keys
}

func pageURLs(pages []storage.Page) []string {
	return mapped(pages, func(page storage.Page) string { return page.URL })
}

func queuedURLs(queue []storage.QueuedURL) []string {
	return mapped(queue, func(queued storage.QueuedURL) string { return queued.URL })
}

func crawlIDs(crawls []storage.Crawl) []int64 {
	return mapped(crawls, func(crawl storage.Crawl) int64 { return crawl.ID })
}
