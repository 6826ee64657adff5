package extract_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const site, origin = "example.test", "https://example.test"

var (
	price = extract.Field{Name: "price", Kind: extract.CSS, Expr: ".price"}
	bold  = extract.Field{Name: "bold", Kind: extract.XPath, Expr: "//b", All: true}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// crawlOf crawls some pages, and a homepage that links to them.
func crawlOf(t *testing.T, store storage.Storage, options sitewalk.Options, pages Routes) (crawl *archive.Crawl) {
	var paths []string
	for path := range pages {
		paths = append(paths, path)
	}
	pages["/"] = Links(paths...)
	synctest.Test(t, func(t *testing.T) {
		crawler := must(sitewalk.New(store, options)).With(sitewalk.Wiring{Transport: New(t, pages).Transport()})
		crawl = must(crawler.Crawl(t.Context(), origin))
	})
	return must(archive.New(store).Crawl(t.Context(), site, crawl.ID))
}

func priced(text string) http.HandlerFunc { return HTML("<h1>A hat</h1><p class=price>" + text) }

func rowsOf(t *testing.T, store storage.Storage, crawl *archive.Crawl, query extract.Query) (rows []string) {
	for row, err := range must(extract.Pages(t.Context(), store, crawl, query)).Rows {
		rows = append(rows, strings.Replace(string(must(json.Marshal(must(row, err)))), origin, "", 1))
	}
	return rows
}

func TestNoMatchEmptyAndUnknownDiffer(t *testing.T) {
	store := memory.New()
	crawl := crawlOf(t, store, sitewalk.Options{MaxPageBytes: 2000}, Routes{
		"/empty": priced(""), "/gone": Status(404), "/huge": priced(strings.Repeat("9", 3000)),
		"/latin": Respond(200, "<p class=price>\xa3<b>1</b><b>9</b>", "Content-Type", "text/html; charset=iso-8859-1"),
	})
	const why = `"the page's HTML was not kept: it is over the size limit"`
	equal(t, []string{
		`{"url":"/","price":null,"bold":[]}`,
		`{"url":"/empty","price":"","bold":[]}`,
		`{"url":"/huge","price":null,"bold":null,"_unknown":{"bold":` + why + `,"price":` + why + `}}`,
		`{"url":"/latin","price":"£19","bold":["1","9"]}`,
	}, rowsOf(t, store, crawl, extract.Query{Fields: []extract.Field{price, bold}}))

	must(segment.Add(t.Context(), store, site, segment.Segment{Name: "part", Patterns: []string{"empty|latin"}}))
	query := extract.Query{Fields: []extract.Field{price}, Filter: segment.Filter{Segment: "part"}}
	query.URLs = []string{origin + "/latin", origin + "/"}
	equal(t, []string{`{"url":"/latin","price":"£19"}`}, rowsOf(t, store, crawl, query))
}

func TestACrawlWithoutHTMLIsAnError(t *testing.T) {
	store, query := memory.New(), extract.Query{Fields: []extract.Field{price}}
	crawl := crawlOf(t, store, sitewalk.Options{Keep: sitewalk.KeepContent}, Routes{})
	_, ofPages := extract.Pages(t.Context(), store, crawl, query)
	_, ofHistory := extract.History(t.Context(), store, crawl, query)
	if !errors.Is(ofPages, storage.ErrNotFound) || !errors.Is(ofHistory, storage.ErrNotFound) {
		t.Errorf("got %v and %v", ofPages, ofHistory)
	}
}

func TestWrongFieldsAreNamed(t *testing.T) {
	for want, field := range map[string]extract.Field{
		`name "Price": two fields`:  {Name: "Price", Kind: extract.CSS, Expr: "p"},
		`name "URL": that is`:       {Name: "URL", Kind: extract.CSS, Expr: "p"},
		`name "_note": it must be`:  {Name: "_note", Kind: extract.CSS, Expr: "p"},
		`name "=1+1": it must be`:   {Name: "=1+1", Kind: extract.CSS, Expr: "p"},
		`field "a", css '': the`:    {Name: "a", Kind: extract.CSS},
		`field "a", regex '(': mis`: {Name: "a", Kind: extract.Regex, Expr: "("},
		`the kind must be`:          {Name: "a", Expr: "p"},
	} {
		if err := extract.Check(price, field); !errors.Is(err, sitewalk.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestARunawayFieldEndsTheJob(t *testing.T) {
	store, pages := memory.New(), Routes{}
	for _, path := range Paths(12) {
		pages[path] = HTML(strings.Repeat("<div>", 60) + path)
	}
	runaway := extract.Field{Name: "deep", Kind: extract.XPath, Expr: "//*[count(//*[count(//*[count(//*[count(//*) > 0]) > 0]) > 0]) > 0]"}
	table := must(extract.Pages(t.Context(), store, crawlOf(t, store, sitewalk.Options{}, pages), extract.Query{
		Fields: []extract.Field{runaway, price},
	}))
	var unknown int
	var last error
	for row, err := range table.Rows {
		if last = err; err == nil && row.Values[0].Unknown != "" && row.Values[1].Unknown == "" {
			unknown++
		}
	}
	if unknown != 9 || !errors.Is(last, sitewalk.ErrInvalid) || !strings.Contains(last.Error(), `field "deep"`) {
		t.Errorf("%d values were unknown, and then came %v", unknown, last)
	}
}

// bodyCounter counts the blobs that are fetched.
type bodyCounter struct {
	storage.Storage
	fetched atomic.Int64
}

func (c *bodyCounter) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	c.fetched.Add(int64(len(hashes)))
	return c.Storage.Blobs(ctx, site, hashes)
}

func TestHistoryHasOnlyWhatIsKnownToHaveChanged(t *testing.T) {
	store := &bodyCounter{Storage: memory.New()}
	var last *archive.Crawl
	for _, pages := range []Routes{
		{"/a": priced("10"), "/b": priced("5"), "/c": Status(404)},
		{"/a": priced("12"), "/b": Status(500), "/c": priced("7")},
		{"/a": priced("99"), "/b": priced("99"), "/c": priced("99")},
		{"/a": priced("12"), "/b": priced("5"), "/c": priced("")},
		{"/a": priced("10"), "/b": priced("5"), "/c": HTML("<h1>A hat</h1>")},
	} {
		last = crawlOf(t, store, sitewalk.Options{}, pages)
	}
	equal(t, nil, archive.New(store).DropHTML(t.Context(), site, 3))
	query := extract.Query{Fields: []extract.Field{price}, URLs: []string{origin + "/a", origin + "/b", origin + "/c"}}
	timeline := must(extract.History(t.Context(), store, last, query))
	equal(t, []int64{1, 2, 4, 5}, timeline.Crawls)
	equal(t, []string{"The HTML of crawl 3 was not kept."}, timeline.LeftOut)

	store.fetched.Store(0)
	var got []string
	for c, err := range timeline.Changes {
		path := strings.TrimPrefix(must(c, err).URL, origin)
		got = append(got, fmt.Sprintf("%s %d %q, %d %q", path, c.BeforeCrawl, c.Before.Matches, c.Crawl, c.After.Matches))
	}
	equal(t, []string{`/a 1 ["10"], 2 ["12"]`, `/a 4 ["12"], 5 ["10"]`, `/c 2 ["7"], 4 [""]`, `/c 4 [""], 5 []`}, got)
	equal(t, 2+3, store.fetched.Load())

	second := must(archive.New(store).Crawl(t.Context(), site, 2))
	equal(t, []int64{1, 2}, must(extract.History(t.Context(), store, second, query)).Crawls)
}

func TestKeptFields(t *testing.T) {
	ctx, store := t.Context(), memory.New()
	crawl := crawlOf(t, store, sitewalk.Options{}, Routes{})
	_, err := extract.Pages(ctx, store, crawl, extract.Query{})
	equal(t, true, errors.Is(err, sitewalk.ErrInvalid))

	renamed := extract.Field{Name: "Price", Kind: extract.Regex, Expr: `£\d+`}
	equal(t, nil, errors.Join(extract.Keep(ctx, store, site, price, bold), extract.Keep(ctx, store, site, renamed)))
	equal(t, true, errors.Is(extract.Keep(ctx, store, site, price, extract.Field{Name: "bad"}), sitewalk.ErrInvalid))
	equal(t, []string{`{"url":"/","Price":null,"bold":[]}`}, rowsOf(t, store, crawl, extract.Query{}))

	equal(t, nil, extract.Remove(ctx, store, site, "BOLD"))
	equal(t, true, errors.Is(extract.Remove(ctx, store, site, "bold"), storage.ErrNotFound))
	equal(t, []extract.Field{renamed}, must(extract.Kept(ctx, store, site)))

	equal(t, nil, archive.New(store).DeleteSite(ctx, site))
	equal(t, []extract.Field{}, must(extract.Kept(ctx, store, site)))
}
