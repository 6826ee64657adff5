package release

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
	"github.com/sitewalk-go/sitewalk/verify"
)

// A sample has the recorded site under two keys. The second has only a job that was interrupted.
const (
	shop   = "shop.example"
	paused = "customer-17"
	home   = "http://shop.example/"
)

var newFormat = flag.String("format", "", "write the samples of this format, which has none yet")

func TestWriteSamples(t *testing.T) {
	if *newFormat == "" {
		t.Skip("-format names no format to write")
	}
	folder := "testdata/format" + *newFormat
	must(0, os.Mkdir(folder, 0o755))(t) // A released format's are never written again.
	write := func(name string, content []byte) { writeZipped(t, filepath.Join(folder, name), content) }

	path := filepath.Join(t.TempDir(), "sample.db")
	file := must(sqlite.Open(t.Context(), path))(t)
	fill(t, file)
	write("sqlite.json.gz", must(json.Marshal(contentsOf(t, file)))(t))
	must(0, file.Close())(t)
	write("sqlite.db.gz", must(os.ReadFile(path))(t))

	url := pgtest.URL(t)
	pool := must(pgxpool.New(t.Context(), url))(t)
	defer pool.Close()
	schema := must(postgres.Open(t.Context(), pool, postgres.Config{}))(t)
	fill(t, schema)
	write("postgres.json.gz", must(json.Marshal(contentsOf(t, schema)))(t))
	dump := must(exec.CommandContext(t.Context(), "pg_dump", "--inserts", "--no-owner", "--no-privileges", url).Output())(t)
	write("postgres.sql.gz", regexp.MustCompile(`(?m)^\\(un)?restrict .*$`).ReplaceAll(dump, nil)) // Those lines are for psql alone.
}

func writeZipped(t *testing.T, path string, content []byte) {
	var zipped bytes.Buffer
	w := must(gzip.NewWriterLevel(&zipped, gzip.BestCompression))(t)
	must(w.Write(content))(t)
	must(0, errors.Join(w.Close(), os.WriteFile(path, zipped.Bytes(), 0o644)))(t)
}

func shopWiring(t *testing.T) sitewalk.Wiring {
	site := http.NewServeMux()
	site.Handle("/", recordedSite(t))
	site.Handle("/robots.txt", testsite.Text("User-agent: *\nDisallow: /basket\nSitemap: "+home+"index.xml\n"))
	site.Handle("/index.xml", testsite.SitemapIndex(home+"branches.xml", home+"sitemap.xml"))
	site.Handle("/branches.xml", testsite.Text(branchSitemap))
	site.Handle("/branch", testsite.HTML(branchPage))
	return sitewalk.Wiring{Transport: pipes.Serve(t, site)}
}

// recordedSite answers as the demo did when the first samples were made. They are crawled again and resumed, so it never changes.
func recordedSite(t *testing.T) http.HandlerFunc {
	var answers map[string]struct {
		Status int
		Header map[string]string
		Body   []byte
	}
	must(0, json.Unmarshal(unzip(t, "testdata/site.json.gz"), &answers))(t)
	return func(w http.ResponseWriter, r *http.Request) {
		answer, found := answers[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		for name, value := range answer.Header {
			w.Header().Set(name, value)
		}
		if modified, err := http.ParseTime(answer.Header["Last-Modified"]); err == nil {
			http.ServeContent(w, r, "", modified, bytes.NewReader(answer.Body))
			return
		}
		w.WriteHeader(answer.Status)
		_, _ = w.Write(answer.Body) // The crawler hangs up on files that are no pages.
	}
}

// These have what the recorded site lacks.
const (
	branchSitemap = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml"><url>
		<loc>http://shop.example/branch</loc><lastmod>2025-03-03</lastmod>` +
		`<xhtml:link rel="alternate" hreflang="de" href="http://shop.example/de"/></url></urlset>`
	branchPage = `<!doctype html><html lang="en"><title>Our café</title><link rel="stylesheet" href="/a.css"><script src="/a.js"></script>
		<link rel="alternate" hreflang="de" href="/de"><meta property="og:title" content="Café"><meta name="robots" content="noarchive">
		<script type="application/ld+json">{"@type":"BikeStore","name":"Café",` +
		`"telephone":"+44 20 7946 0000","openingHours":"Mo-Fr 09:00-17:00"}</script>
		<main><h1 id="top">Our café</h1><h2 id="hours">Hours</h2><time datetime="2025-03-03">Since March</time><form action="/book"></form>
		<a href="/about?utm_source=a#team" rel="nofollow">About</a> <a href="https://elsewhere.example/">A friend</a></main>`
)

// crawlShop crawls as the sample's service does, so that it resumes and reuses that one's crawls.
func crawlShop(t *testing.T, store storage.Storage, site string, maxText int, details sitewalk.Extractor) *archive.Crawl {
	wiring := shopWiring(t)
	wiring.Extractors = []sitewalk.Extractor{details}
	crawler := must(sitewalk.New(store, sitewalk.Options{MaxTextBytes: maxText}))(t)
	return must(crawler.With(wiring).CrawlAs(t.Context(), site, home))(t)
}

// resume goes on with a sample's interrupted crawl. That takes the text limit and the extractor's version that it began with.
func resume(t *testing.T, store storage.Storage) *archive.Crawl {
	interrupted := must(archive.New(store).Crawl(t.Context(), paused, 1))(t)
	asked := must(storeio.Options[sitewalk.Options](&interrupted.Crawl))(t)
	details := verify.BusinessExtractor().WithVersion(interrupted.Analyzers[business.ExtractorName])
	return crawlShop(t, store, paused, asked.MaxTextBytes, details)
}

// fill stores some of everything.
func fill(t *testing.T, store storage.Storage) {
	ctx, dns, wiring := t.Context(), dnstest.Start(t), shopWiring(t)
	interrupted, stop := context.WithCancel(ctx)
	defer stop()
	wiring.Resolver, wiring.Progress = dns.Resolver(), func(p sitewalk.Progress) {
		if p.Site == paused && p.Counts.OK == 3 {
			stop()
		}
	}
	var crux http.Handler = &cruxtest.Server{
		Key: "key", Origins: map[string]cruxtest.Record{"http://" + shop: {LCP: 4200, INP: 120, CLS: "0.05"}},
	}
	config := service.Config{Wiring: wiring, Retention: &archive.Policy{KeepHTML: 1}}
	config.OnAlert = func(context.Context, alert.Alert) error { return nil }
	config.Verify.Options.MaxPages = 3
	config.Pipeline.Vitals = must(vitals.New(vitals.Config{Key: "key", BaseURL: "http://crux.example", Transport: pipes.Serve(t, crux)}))(t)
	svc := must(service.New(store, config))(t)
	work := func() *archive.Crawl {
		for _, ticket := range must(svc.Due(ctx))(t) {
			for next := &ticket; next != nil; {
				next = must(svc.Work(ctx, *next))(t)
			}
		}
		return must(archive.New(store).Latest(ctx, shop))(t)
	}

	must(svc.Add(ctx, shop, home, service.Settings{CadenceDays: 7}))(t)
	result := must(audit.Load(ctx, store, work()))(t)
	must(audit.OpenFix(ctx, store, result, "title.missing", "With the next release"))(t)
	must(audit.Waive(ctx, store, result, "graph.deep", "They are old", never))(t)
	fillWork(t, store, result)
	must(svc.Start(ctx, shop))(t)
	second := work()
	must(svc.Inventory().Embed(ctx, second))(t)
	must(svc.Inventory().GatherFacts(ctx, second))(t)

	verifier := svc.Verifier()
	record := must(verifier.Challenge(ctx, shop, shop))(t).Record
	dns.Publish(record.Name, record.Value)
	must(verifier.VerifyDNS(ctx, shop, shop))(t)
	work()
	must(verifier.Check(ctx, shop, home+"about", verify.Expectations{Text: []string{"unicycles"}}))(t)
	must(verifier.OptOut(ctx, "elsewhere.example", "Asked by email"))(t)

	fillTemplated(t, store)
	fillFailing(t, svc, func() { work() })

	site := must(svc.Add(ctx, paused, home, service.Settings{}))(t)
	if _, err := svc.Work(interrupted, service.Ticket{Site: paused, Turn: site.Turn}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the crawl to interrupt ended with %v", err)
	}
}
