package sqlite

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/testutil/sqltest"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/internal/sqlcommon"
)

func leasedStore(t *testing.T) (store *Store, path string, commit func(crawl int64, batch storage.Batch)) {
	path = filepath.Join(t.TempDir(), "x.db")
	store = openStore(t, path)
	lease := sqltest.Lease(t, store)
	lease.Expires = time.Now().Add(time.Hour)
	return store, path, func(crawl int64, batch storage.Batch) {
		t.Helper()
		batch.Lease, batch.Crawl = lease, &storage.Crawl{Site: sqltest.Site, ID: crawl, State: storage.CrawlRunning}
		must(0, store.Commit(t.Context(), batch))(t)
	}
}

func deleteCrawlOf(t *testing.T, store *Store, crawl int64) {
	t.Helper()
	lease := storage.Lease{Site: sqltest.Site, Token: "token"}
	must(0, store.Delete(t.Context(), storage.Deletion{Lease: lease, Scope: storage.DeleteCrawl, Crawl: crawl}))(t)
}

func wantCounts(t *testing.T, path string, want map[string]int) {
	t.Helper()
	for from, rows := range want {
		if got := query(t, path, "SELECT count(*) FROM "+from)[0]; got != strconv.Itoa(rows) {
			t.Errorf("%s has %s rows, want %d", from, got, rows)
		}
	}
}

// awkwardPages have values that repeat, values that vary, and what looks like JSON's own syntax in both.
func awkwardPages(crawl int) []storage.Page {
	values := []string{
		`{"z":1.50,"a":[-0,1E+2,null,true,"\u0000\ud83d\ude00"]}`, `"ends in \\"`, `{"x":1,"blobs":{"":""}}`, `"%s \",\"robots\":"`,
		"[" + strings.Repeat("1,", maxValues) + "2]", `{}`,
	}
	pages := make([]storage.Page, 60)
	for i := range pages {
		pages[i] = storage.Page{
			URL: fmt.Sprintf("%02d", i), Title: "é", FetchedAt: time.Unix(int64(crawl*100+i), 0).UTC(), NotModified: crawl > 1,
			Header:    http.Header{"Server": {"<the \"same\" 日本語\n>"}, "Etag": {fmt.Sprintf(`W/"%08d"`, i)}},
			Redirects: make([]storage.Hop, i%3),
			Extracted: []storage.Extracted{{Name: "an extractor", Value: json.RawMessage(values[i%len(values)])}},
			Blobs:     storage.PageBlobs{Text: codec.Name([]byte{byte(i)})},
		}
	}
	return append(pages, storage.Page{URL: "bare"})
}

func wantPages(t *testing.T, store *Store, path string, crawl int64, pages []storage.Page) {
	t.Helper()
	got := must(store.Pages(t.Context(), sqltest.Site, crawl, storage.Range{Limit: 1000}))(t)
	if diff := cmp.Diff(string(must(json.Marshal(pages))(t)), string(must(json.Marshal(got))(t))); diff != "" {
		t.Errorf("the pages of crawl %d (-want +got):\n%s", crawl, diff)
	}
	var want []string
	for _, page := range pages {
		row := must(sqlcommon.PageRow(crawl, nil, page))(t)
		want = append(want, fmt.Sprint(len(page.Redirects), " ", row[len(row)-1]))
	}
	view := query(t, path, fmt.Sprintf(`SELECT redirects || ' ' || rest FROM pages WHERE crawl = %d ORDER BY url`, crawl))
	if diff := cmp.Diff(want, view); diff != "" {
		t.Errorf("the view of crawl %d (-want +got):\n%s", crawl, diff)
	}
}

func TestSharedPagesKeepTheirJSONWhicheverCrawlGoes(t *testing.T) {
	store, path, commit := leasedStore(t)
	first, second := awkwardPages(1), awkwardPages(2)
	second[0].Title = "edited"
	second[1].Blobs.Text = "edited"
	commit(1, storage.Batch{Pages: first})
	commit(2, storage.Batch{Pages: []storage.Page{{URL: second[2].URL, Title: "replaced"}, first[3]}})
	commit(2, storage.Batch{Pages: second})
	wantCounts(t, path, map[string]int{"page_contents": len(first) + 2, "page_visits WHERE rest LIKE '%same%'": minRepeats})
	wantPages(t, store, path, 1, first)
	deleteCrawlOf(t, store, 1)
	wantPages(t, store, path, 2, second)
	wantCounts(t, path, map[string]int{"page_contents": len(second)})
	deleteCrawlOf(t, store, 2)
	wantCounts(t, path, map[string]int{"page_contents": 0, "blobs": 0, "blob_keys": 0, "urls": 0})
}

func TestBlobsAreFoundAndFreedWhetherTheirKeysAreSettledOrNot(t *testing.T) {
	store, path, commit := leasedStore(t)
	links := func(hash storage.Hash) storage.Batch {
		targets := []storage.LinkTarget{{URL: "target"}}
		return storage.Batch{
			Blobs: []storage.Blob{{Hash: hash, Kind: storage.BlobLinks, Data: []byte(hash), Targets: targets}},
			Pages: []storage.Page{{URL: string(hash), Blobs: storage.PageBlobs{Links: hash}}},
		}
	}
	query(t, path, fmt.Sprint("UPDATE sites SET recent_blobs = ", maxRecentBlobs-1))
	hashes := []storage.Hash{"prefix-settled", "prefix-recent"}
	for _, hash := range slices.Concat(hashes, hashes) {
		commit(1, links(hash))
	}
	commit(2, links(hashes[1]))
	wantCounts(t, path, map[string]int{"blobs": 2, "blob_keys WHERE key GLOB '1s*'": 1, "uncounted_blobs": 2, "links": 3})
	want := map[storage.Hash][]byte{hashes[0]: []byte(hashes[0]), hashes[1]: []byte(hashes[1])}
	if diff := cmp.Diff(want, must(store.Blobs(t.Context(), sqltest.Site, append(hashes, "prefix-absent")))(t)); diff != "" {
		t.Errorf("the blobs (-want +got):\n%s", diff)
	}
	deleteCrawlOf(t, store, 1)
	wantCounts(t, path, map[string]int{"blob_keys": 1, "links": 1, "url_links WHERE blobs = 1": 1})
	deleteCrawlOf(t, store, 2)
	wantCounts(t, path, map[string]int{"blob_keys": 0, "urls": 0, "url_links": 0})
}

func TestBlobsFillTheirPages(t *testing.T) {
	_, path, commit := leasedStore(t)
	random := rand.New(rand.NewPCG(1, 2))
	for batch := range 5 {
		blobs := make([]storage.Blob, 300)
		for i := range blobs {
			data := make([]byte, 1+random.IntN(500<<(i%6)))
			blobs[i] = storage.Blob{Hash: codec.Name(fmt.Append(nil, batch, i)), Kind: storage.BlobText, Data: data}
		}
		commit(1, storage.Batch{Blobs: blobs})
	}
	unused := query(t, path, `SELECT 100 * sum(unused) / sum(pgsize) FROM dbstat WHERE name = 'blobs'`)[0]
	if must(strconv.Atoi(unused))(t) > 3 {
		t.Errorf("%s%% of the table is unused", unused)
	}
}

func TestTheLogStartsAgainOnceItIsLong(t *testing.T) {
	_, path, commit := leasedStore(t)
	data := make([]byte, maxLog/8)
	for i := range 12 {
		commit(1, storage.Batch{Blobs: []storage.Blob{{Hash: storage.Hash(strconv.Itoa(i)), Kind: storage.BlobHTML, Data: data}}})
	}
	if size := must(os.Stat(path + logSuffix))(t).Size(); size > maxLog*5/4 {
		t.Errorf("the log has %d bytes", size)
	}
}

func TestAReaderThatCannotWriteGoesOnWhenTheOwnerMigrates(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	old := must(sql.Open("sqlite", path))(t)
	must(0, migrate(t.Context(), old, must(migrations())(t)[:lastFormerFormat]))(t)
	must(old.ExecContext(t.Context(), `
		INSERT INTO sites VALUES (1, 's', '', 0, 0);
		INSERT INTO crawl_records VALUES (1, 1, 1, '', '', NULL, NULL, 0, 0, '{}');
		INSERT INTO urls VALUES (1, 1, 'a');
		INSERT INTO page_records VALUES (1, 1, NULL, '', '', 0, '', 0, '', '', '', '', 0, '', '', 0, 'h', '{"charset":"utf-8"}');
		INSERT INTO blobs VALUES (1, 1, 'h', 'links', '[1]', x'00')`))(t)
	must(0, old.Close())(t)
	must(0, os.Chmod(path, 0o400))(t)
	reader := openStore(t, path)
	for _, when := range []string{"before", "after"} {
		blobs := must(reader.Blobs(t.Context(), "s", []storage.Hash{"h"}))(t)
		pages := must(reader.Pages(t.Context(), "s", 1, storage.Range{Limit: 1}))(t)
		sources := must(reader.LinkSources(t.Context(), "s", 1, []string{"a"}))(t)
		if len(blobs) != 1 || len(pages) != 1 || pages[0].Charset != "utf-8" || len(sources) != 1 {
			t.Errorf("%s the migration it read %v, %+v and %v", when, blobs, pages, sources)
		}
		must(0, os.Chmod(path, 0o600))(t)
		openStore(t, path)
	}
}

func TestTheViewsFindAURLByItsIndex(t *testing.T) {
	store, _, _ := leasedStore(t)
	for _, from := range []string{"pages WHERE url", "links WHERE source"} {
		rows, err := store.writer.QueryContext(t.Context(), "EXPLAIN QUERY PLAN SELECT * FROM "+from+" = 'a' AND site = 's' AND crawl = 1")
		plan := must(collect(rows, err, func(step *string) error { return rows.Scan(new(int), new(int), new(int), step) }))(t)
		if !strings.Contains(strings.Join(plan, " "), "(site_id=? AND url=?)") {
			t.Errorf("the plan for %s is %q", from, plan)
		}
	}
}
