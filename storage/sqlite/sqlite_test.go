package sqlite

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/sqltest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/storagetest"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func openStore(t *testing.T, path string) *Store {
	t.Helper()
	store := must(Open(t.Context(), path))(t)
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}

// query runs SQL as another program would, and returns each row's first column.
func query(t *testing.T, path, statement string) []string {
	t.Helper()
	db := must(sql.Open("sqlite", path))(t)
	defer db.Close()
	rows, err := db.QueryContext(t.Context(), statement)
	return must(collect(rows, err, func(value *string) error { return rows.Scan(value) }))(t)
}

func TestContract(t *testing.T) {
	storagetest.Run(t, func(t *testing.T) func() storage.Storage {
		path := filepath.Join(t.TempDir(), "a b?#%.db")
		return func() storage.Storage { return openStore(t, path) }
	})
}

func TestOpenRefusesWhatIsNotOursAndLeavesIt(t *testing.T) {
	for _, test := range []struct {
		name, want string
		make       func(path string)
	}{
		{"text", "not a SQLite database", func(path string) { must(0, os.WriteFile(path, []byte("my notes\n"), 0o600))(t) }},
		{"one byte", "not a SQLite database", func(path string) { must(0, os.WriteFile(path, []byte("x"), 0o600))(t) }},
		{"another program's", "another program's", func(path string) { query(t, path, "CREATE TABLE pages (url)") }},
		{"a newer format", "format 99, from a newer sitewalk", func(path string) {
			must(0, must(Open(t.Context(), path))(t).Close())(t)
			query(t, path, "PRAGMA user_version = 99")
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "x.db")
			test.make(path)
			before := must(os.ReadFile(path))(t)
			if _, err := Open(t.Context(), path); err == nil ||
				!strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("got error %v, want one with %q and the path", err, test.want)
			}
			if files := must(os.ReadDir(filepath.Dir(path)))(t); len(files) != 1 || !bytes.Equal(before, must(os.ReadFile(path))(t)) {
				t.Errorf("the file was changed, or others were left: %v", files)
			}
		})
	}
}

// Closing the last connection that can write would fold the log into the file, and delete it.
func TestOpenLeavesTheLogOfANewerProcessThatWasKilled(t *testing.T) {
	live, left := filepath.Join(t.TempDir(), "x.db"), filepath.Join(t.TempDir(), "x.db")
	must(openStore(t, live).writer.ExecContext(t.Context(), "PRAGMA user_version = 99"))(t)
	files := map[string][]byte{"": nil, "-wal": nil}
	for suffix := range files {
		files[suffix] = must(os.ReadFile(live + suffix))(t)
		must(0, os.WriteFile(left+suffix, files[suffix], 0o600))(t)
	}
	if _, err := Open(t.Context(), left); err == nil || !strings.Contains(err.Error(), "format 99, from a newer sitewalk") {
		t.Errorf("got error %v", err)
	}
	for suffix, before := range files {
		if after, err := os.ReadFile(left + suffix); err != nil || !bytes.Equal(after, before) {
			t.Errorf("x.db%s was changed; reading it gave error %v", suffix, err)
		}
	}
}

func TestOpenRecoversTheLogOfAProcessThatWasKilled(t *testing.T) {
	live, left := filepath.Join(t.TempDir(), "x.db"), filepath.Join(t.TempDir(), "x.db")
	must(0, openStore(t, live).PutDocuments(t.Context(), []storage.Document{{Site: "s", Key: "k", Value: []byte("v")}}))(t)
	for _, suffix := range []string{"", "-wal"} {
		must(0, os.WriteFile(left+suffix, must(os.ReadFile(live+suffix))(t), 0o600))(t)
	}
	must(0, openStore(t, left).PutDocuments(t.Context(), []storage.Document{{Site: "s", Key: "k", Version: 1, Value: []byte("w")}}))(t)
}

func TestOpenNamesWhatIsWrongWithThePath(t *testing.T) {
	dir := t.TempDir()
	paths := map[string]string{dir: "it is a folder", filepath.Join(dir, "no", "x.db"): "does not exist", "": "a file name is needed"}
	if locked := t.TempDir(); os.Geteuid() > 0 { // Root may write anywhere, and Windows has no such modes.
		must(0, os.Chmod(locked, 0o500))(t)
		paths[filepath.Join(locked, "x.db")] = "not writable"
	}
	for path, want := range paths {
		if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Open(%q): got error %v, want %q", path, err, want)
		}
	}
}

func TestAReadOnlyFileCanBeReadAndLaterWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	document := []storage.Document{{Site: "s", Key: "k", Value: []byte("v")}}
	must(0, must(Open(t.Context(), path))(t).Close())(t)
	must(0, os.Chmod(path, 0o400))(t)
	store := must(Open(t.Context(), path))(t)
	must(store.Sites(t.Context(), storage.Range{Limit: 1}))(t)
	if err := store.PutDocuments(t.Context(), document); err == nil || !strings.Contains(err.Error(), "not writable") {
		t.Errorf("writing gave error %v", err)
	}
	must(0, store.Close())(t)
	if files := must(os.ReadDir(filepath.Dir(path)))(t); len(files) != 1 {
		t.Errorf("it left %v", files)
	}
	must(0, os.Chmod(path, 0o600))(t)
	must(0, openStore(t, path).PutDocuments(t.Context(), document))(t)
}

func TestManyCanCreateOneDatabaseAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			store, err := Open(t.Context(), path)
			if err == nil {
				err = store.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := query(t, path, "PRAGMA journal_mode"); got[0] != "wal" {
		t.Errorf("the journal mode is %s", got)
	}
}

func TestMigrationsRunInOrderAndWholeOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	store, scripts := openStore(t, path), must(migrations())(t)
	format := func() string { return query(t, path, "PRAGMA user_version")[0] }
	scripts = append(scripts, "CREATE TABLE later (n)", "INSERT INTO later VALUES (1)")
	if err := migrate(t.Context(), store.writer.DB, append(slices.Clip(scripts), "nonsense")); err == nil ||
		format() != fmt.Sprint(len(scripts)-2) {
		t.Fatalf("a failed migration gave error %v and left format %s", err, format())
	}
	for range 2 {
		must(0, migrate(t.Context(), store.writer.DB, scripts))(t)
	}
	if rows := query(t, path, "SELECT n FROM later"); len(rows) != 1 || format() != fmt.Sprint(len(scripts)) {
		t.Errorf("got rows %v at format %s, want each script to have run once", rows, format())
	}
}

func crawl(t *testing.T, store *Store, site *testsite.Site) {
	t.Helper()
	crawler := must(sitewalk.New(store, sitewalk.Options{}))(t)
	must(crawler.With(sitewalk.Wiring{Transport: site.Transport()}).Crawl(t.Context(), "https://example.test"))(t)
}

func TestViewsAnswerPlainSQL(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	crawl(t, openStore(t, path), testsite.New(t, testsite.Routes{
		"/": testsite.HTML(
			`<title>Home</title><a href=/a>1</a><a href=/a#x>2</a><a href=/gone>3</a><a href=//other.test/ rel=nofollow>4</a>`),
		"/a": testsite.Redirect("/b"),
		"/b": testsite.HTML(`<title>B</title><a href="mailto:a@example.test">mail</a>`),
	}))
	for statement, want := range map[string][]string{
		`SELECT format('%s %d %s %d %d', site, crawl, state, complete, pages) FROM crawls WHERE unixepoch(finished_at) > 0`: {
			"example.test 1 finished 1 2",
		},
		`SELECT format('%s %s %d %s %s %s', substr(url, 21), outcome, redirects, title, depth, broken_links) FROM pages ORDER BY url`: {
			`/ ok 0 Home 0 ["https://example.test/gone"]`, "/a redirect 1   []", "/b ok 0 B 1 []", "/gone broken 0   []",
		},
		`SELECT format('%s %s %d', substr(source, 21), target, nofollow) FROM links WHERE crawl = 1 ORDER BY target`: {
			"/ https://example.test/a 0", "/ https://example.test/gone 0", "/ https://other.test/ 1",
		},
	} {
		if diff := cmp.Diff(want, query(t, path, statement)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", statement, diff)
		}
	}
}

func TestCrawlsShareContentAndDeletingFreesIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	store, site := openStore(t, path), testsite.New(t, testsite.Tree(300, 5))
	count := func(from string) string { return query(t, path, "SELECT count(*) FROM "+from)[0] }
	must(0, store.Acquire(t.Context(), storage.Lease{Site: "example.test", Token: "expired"}, time.Now()))(t)
	empty := query(t, path, "PRAGMA page_count")[0]
	crawl(t, store, site)
	shared := func() []string {
		return []string{count("blobs WHERE kind <> 'shape'"), count("urls"), count("page_contents")}
	}
	before := shared()
	crawl(t, store, site)
	if after := shared(); !slices.Equal(after, before) {
		t.Errorf("a second crawl took the blobs, URLs and contents from %s to %s", before, after)
	}
	for id := range int64(2) {
		must(0, archive.New(store).DeleteCrawl(t.Context(), "example.test", id+1))(t)
	}
	for _, table := range []string{
		"crawl_records", "urls", "url_links", "page_visits", "page_contents", "page_graph", "queue", "blobs", "blob_keys", "crawl_blobs",
		"uncounted_blobs",
	} {
		if got := count(table); got != "0" {
			t.Errorf("%s still has %s rows", table, got)
		}
	}
	if got := query(t, path, "PRAGMA page_count")[0]; got != empty {
		t.Errorf("the file has %s pages, want the %s of an empty one", got, empty)
	}
}

func TestAFullDiskStopsACrawlUntilThereIsRoom(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	store, site := openStore(t, path), testsite.New(t, testsite.Tree(600, 5))
	crawler := must(sitewalk.New(store, sitewalk.Options{}))(t).With(sitewalk.Wiring{Transport: site.Transport()})
	limit := func(bytes int) {
		size := must(strconv.Atoi(query(t, path, "PRAGMA page_size")[0]))(t)
		must(store.writer.ExecContext(t.Context(), fmt.Sprint("PRAGMA max_page_count = ", bytes/size)))(t)
	}
	limit(600 << 10)
	stopped, err := crawler.Crawl(t.Context(), "https://example.test")
	if err == nil || !strings.HasSuffix(err.Error(), "x.db: the disk is full") || stopped.Counts.OK == 0 {
		t.Fatalf("got %+v and the error %v", stopped, err)
	}
	limit(1 << 30)
	if crawl := must(crawler.Crawl(t.Context(), "https://example.test"))(t); crawl.ID != 1 ||
		crawl.Counts.OK != 600 || len(site.Log()) > 600+200+3 {
		t.Errorf("got crawl %d with %+v after %d requests", crawl.ID, crawl.Counts, len(site.Log()))
	}
}

func TestNothingIsWrittenOnceANewerReleaseHasMigrated(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	sqltest.WritesStopAfterMigration(t, openStore(t, path), func() { query(t, path, "PRAGMA user_version = 99") })
}

func TestManyNewSitesCanBeCrawledAtOnce(t *testing.T) {
	store := openStore(t, filepath.Join(t.TempDir(), "sitewalk.db"))
	site := testsite.New(t, testsite.Routes{"/": testsite.HTML("Home")})
	crawler := must(sitewalk.New(store, sitewalk.Options{}))(t).With(sitewalk.Wiring{Transport: site.Transport()})
	var crawling sync.WaitGroup
	for i := range 200 {
		crawling.Go(func() {
			if _, err := crawler.Crawl(t.Context(), "https://site"+strconv.Itoa(i)+".example/"); err != nil {
				t.Error(err)
			}
		})
	}
	crawling.Wait()
}
