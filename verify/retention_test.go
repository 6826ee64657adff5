package verify_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
	"github.com/sitewalk-go/sitewalk/verify"
)

// Each place has a marker of its own, so that a failure names it. None starts another, as a sorted list
// of words may leave out what each shares with the one before.
var markers = map[string]string{
	"TITLE": "aqzjtitle", "DEEP": "bqzjdeep", "ANCHOR": "cqzjanchor", "HEADER": "dqzjheader",
	"HEADING": "eqzjheading", "META": "fqzjmeta", "ALT": "gqzjalt",
}

func marked(text string) string {
	for place, marker := range markers {
		text = strings.ReplaceAll(text, "{"+place+"}", marker)
	}
	return text
}

// markedSite has pages of three builds, and answers any other URL with one of them, robots.txt and sitemap.xml too.
func markedSite() Routes {
	const head = `<!doctype html><title>Shop {TITLE}</title>` +
		`<meta name=description content="{META}"><meta property=og:title content="{TITLE}">`
	prose := "<p>An opening that may be kept. " + strings.Repeat("Plain words follow. ", 40)
	deep := prose + "{DEEP} 12 High Street, Leeds LS1 4AB, {DEEP} phone 020 7946 0958 {DEEP} Open Monday to Friday 9am-5pm {DEEP}" + prose
	page := func(body string) http.HandlerFunc {
		return HTML(marked(head+body), marked("X-Note: {HEADER}"),
			marked("Set-Cookie: id={HEADER}"), marked("Link: </{HEADER}.css>; rel=preload"))
	}
	return Routes{
		"/": page(`<a href="/theme#{ANCHOR}" title="{ANCHOR}">{ANCHOR}</a> <a href=/data>` +
			`<img src=/a.png alt="{ALT}"></a> <a href=https://other.test/>{ANCHOR}</a>` +
			`<a href=mailto:{ANCHOR}@other.test>Mail</a><a href=/gone>{ANCHOR}</a><a href=/file>{ANCHOR}</a>` +
			`<a href=/garbled>{ANCHOR}</a><a href="tel:+442079460958">{ANCHOR}</a>` +
			`<h1>Shop {HEADING}<br>{HEADING}</h1><div>Home › Shop {TITLE}</div>` + deep),
		"/theme": page(`<body itemscope itemtype=https://schema.org/WebPage>` +
			`<nav itemscope itemtype=https://schema.org/SiteNavigationElement>` +
			`<a itemprop=url href=/><span itemprop=name>{ANCHOR}</span></a></nav>` +
			`<main itemprop=mainContentOfPage><div itemprop=description>` + deep + `</div>` +
			strings.Repeat("<p itemprop=description>"+strings.Repeat("A paragraph. ", 10),
				20) + "<p itemprop=description>{DEEP}" + prose[3:] + "</main>"),
		"/data": page(`<script type=application/ld+json>{"@type":"Article","author":"The ` +
			`shop","articleBody":["{DEEP}",{"@type":"Text","@language":"en","@value":"{DEEP}"}]}</script>` +
			`<script type=application/ld+json>{"name":"{ANCHOR}","@type":["SiteNavigationElement"]}</script>` + deep),
		"/gone":    Respond(404, marked(head+"{DEEP}"), marked("X-Note: {HEADER}")),
		"/file":    Respond(200, marked("{DEEP}"), marked("Content-Type: application/{HEADER}")),
		"/garbled": Raw(marked("HTTP/1.1 200 OK\r\n{HEADER} {HEADER}\r\n\r\n")),
		"*":        page("\n" + deep),
	}
}

// disk is a SQLite store, and a log.
type disk struct {
	*world
	path string
	log  bytes.Buffer
}

func newDisk(t *testing.T) *disk {
	d := &disk{world: newWorld(t), path: filepath.Join(t.TempDir(), "sitewalk.db")}
	store, err := sqlite.Open(t.Context(), d.path)
	d.must(err)
	t.Cleanup(func() { d.must(store.Close()) })
	d.store = store
	d.config.Options.Gap = time.Millisecond
	d.config.Options.Backoff = time.Millisecond
	d.serve(markedSite()).config.Wiring.Logger = slog.New(slog.NewTextHandler(&d.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	return d
}

func (d *disk) audit(crawl *archive.Crawl) {
	auditor, err := audit.New(d.store, audit.Options{})
	d.must(err)
	_, err = auditor.Audit(d.Context(), crawl)
	d.must(err)
}

// everything returns the log, the files' bytes and every value in every table, each also with its compressed parts
// decoded. The files have what was overwritten, and the tables have whole what lies across pages of a file.
func (d *disk) everything() string {
	var all bytes.Buffer
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	d.must(err)
	defer decoder.Close()
	add := func(data []byte) {
		const magic = "\x28\xb5\x2f\xfd"
		all.Write(data)
		for at := bytes.Index(data, []byte(magic)); at >= 0; at = bytes.Index(data, []byte(magic)) {
			d.must(decoder.Reset(bytes.NewReader(data[at:])))
			_, _ = io.Copy(&all, decoder) // It stops at whatever follows the frame.
			data = data[at+len(magic):]
		}
	}
	add(d.log.Bytes())
	for _, suffix := range []string{"", "-wal"} {
		data, err := os.ReadFile(d.path + suffix)
		d.must(err)
		if len(data) == 0 {
			d.Fatalf("%s is empty, so nothing is shown of it", d.path+suffix)
		}
		add(data)
	}
	db, err := sql.Open("sqlite", d.path)
	d.must(err)
	defer db.Close()
	for _, table := range d.column(db, `SELECT name FROM sqlite_schema WHERE type = 'table'`) {
		for _, column := range d.column(db, fmt.Sprintf(`SELECT name FROM pragma_table_info('%s')`, table)) {
			for _, value := range d.column(db, fmt.Sprintf(`SELECT "%s" FROM "%s"`, column, table)) {
				add(value)
			}
		}
	}
	return all.String()
}

func (d *disk) column(db *sql.DB, query string) (values [][]byte) {
	rows, err := db.QueryContext(d.Context(), query)
	d.must(err)
	for rows.Next() {
		values = append(values, nil)
		d.must(rows.Scan(&values[len(values)-1]))
	}
	d.must(errors.Join(rows.Err(), rows.Close()))
	return values
}

func TestNoMarkerReachesTheDatabaseItsWALOrTheLog(t *testing.T) {
	d := newDisk(t)
	d.prove(customer)
	crawl := d.read()
	d.audit(crawl)
	summary := d.summarize(crawl)
	equal(t, "details were read next to the markers", []verify.Answer{summary.Address.Stated, summary.Phone.Stated, summary.Hours.Stated},
		[]verify.Answer{verify.AnswerYes, verify.AnswerYes, verify.AnswerYes})
	for _, path := range []string{"/", "/theme", "/data"} {
		met := expect{Text: []string{markers["DEEP"]}, Title: marked("Shop {TITLE}"), Description: markers["META"], Status: 200}
		equal(t, "the check saw the markers", d.check(origin+path, met).Verdict, verify.VerdictPassed)
	}
	unmet := expect{
		Text: []string{"An opening that is not there"}, NoText: []string{markers["ANCHOR"], "may be kept"},
		Title: "Other", Description: "Other", Changed: true,
	}
	for _, path := range []string{"/", "/gone", "/file", "/garbled"} {
		if d.check(origin+path, unmet).Verdict == verify.VerdictPassed {
			t.Errorf("%s passed", path)
		}
	}
	d.probe(origin, "GPTBot")

	all := d.everything()
	for place, marker := range markers {
		if at := strings.Index(all, marker[1:]); at >= 0 {
			t.Errorf("the marker in the %s was kept: %q", place, all[max(at-80, 0):min(at+80, len(all))])
		}
	}
	equal(t, "the API token was kept", strings.Contains(all, apiToken), false)
	for _, allowed := range []string{
		"An opening that may be kept", `"author":"The shop"`, "LS1 4AB", "the page has another title", "msg=request",
	} {
		equal(t, allowed+" was kept", strings.Contains(all, allowed), true)
	}
}

func TestTheSearchForMarkersFindsThemAfterAnAudit(t *testing.T) {
	d := newDisk(t)
	crawler, err := sitewalk.New(d.store, d.config.Options)
	d.must(err)
	_, err = crawler.With(d.config.Wiring).Crawl(t.Context(), origin)
	d.must(err)
	all := d.everything()
	for place, marker := range markers {
		equal(t, place+" was found", strings.Contains(all, marker), true)
	}
}
