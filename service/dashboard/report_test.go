package dashboard

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// pageCounter counts the reads of pages, without which no report can be made.
type pageCounter struct {
	storage.Storage
	reads atomic.Int64
}

func (s *pageCounter) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	s.reads.Add(1)
	return s.Storage.Pages(ctx, site, crawl, span)
}

// reportFixture has a site that can be edited. Its tests change the store behind the dashboard's back, as another process would.
type reportFixture struct {
	*fixture
	store *pageCounter
	home  atomic.Value
}

func newReportFixture(t *testing.T, config Config) *reportFixture {
	t.Helper()
	f := &reportFixture{store: &pageCounter{Storage: memory.New()}}
	wiring := sitewalk.Wiring{Transport: testsite.New(t, testsite.Routes{
		"/":       func(w http.ResponseWriter, r *http.Request) { testsite.HTML(f.home.Load().(string))(w, r) },
		"/help/a": testsite.HTML("<title>How to oil a chain</title><p>Oil it well."),
		"*":       testsite.Status(http.StatusNotFound),
	}).Transport()}
	svc, err := service.New(f.store, service.Config{Wiring: wiring})
	must(t, err)
	f.fixture = &fixture{t: t, wiring: wiring, service: svc, handler: New(svc, config), header: http.Header{}}
	return f
}

// crawlLinkingTo crawls the site with one dead link on its homepage.
func (f *reportFixture) crawlLinkingTo(key, dead string) *reportFixture {
	f.t.Helper()
	f.home.Store(`<title>The shop of ` + dead + `</title><a href=/help/a>Help</a> <a href=` + dead + `>Sale</a><img src=/logo.webp>`)
	f.crawlByHand(key, sitewalk.Options{})
	return f
}

func (f *reportFixture) latest() (*archive.Crawl, *audit.Result) {
	f.t.Helper()
	crawl, err := archive.New(f.store).Current(f.t.Context(), shop)
	must(f.t, err)
	result, err := audit.LoadOrRun(f.t.Context(), f.store, crawl)
	must(f.t, err)
	return crawl, result
}

// kept gets a report that must not be made again.
func (f *reportFixture) kept(address string) answer {
	f.t.Helper()
	before := f.store.reads.Load()
	page := f.page(address)
	if f.store.reads.Load() != before {
		f.t.Errorf("%s was made again", address)
	}
	return page
}

func TestAReportIsMadeOnceForViewsAndDownloads(t *testing.T) {
	f := newReportFixture(t, Config{}).crawlLinkingTo(shop, "/spring")
	view := f.page(address("report", shop)).says("--site shop.example --crawl 1")
	if again := f.kept(address("report", shop) + "&crawl=1"); again.Body.String() != view.Body.String() {
		t.Error("the kept report differs")
	}
	file := f.kept(view.click("Download the report").from.String()).says("What to fix first").lacks("Back to the site", "Download")
	if got := file.Header().Get("Content-Disposition"); got != "attachment; filename=shop.example-crawl-1.html" {
		t.Errorf("the download is %q", got)
	}
	if strings.Contains(file.Body.String(), "key=") {
		t.Error("the download links to the dashboard")
	}
	book := view.click("Download the workbook")
	if got := book.Header().Get("Content-Type"); got != workbookType || !strings.HasPrefix(book.Body.String(), "PK") {
		t.Errorf("the workbook is %q", got)
	}
}

func TestALaterCrawlLeavesAReportKept(t *testing.T) {
	f, link := newReportFixture(t, Config{}), address("report", shop)+"&crawl=2"
	f.crawlLinkingTo(shop, "/spring").crawlLinkingTo(shop, "/summer").latest()
	f.page(link)
	f.crawlLinkingTo(shop, "/autumn").kept(link)
}

func TestAKeptReportIsNeverStale(t *testing.T) {
	for name, test := range map[string]struct {
		change func(context.Context, *reportFixture, *archive.Crawl, *audit.Result) error
		// says is new in the report after the change, or else lacks has gone from it.
		says, lacks string
	}{
		"a fix": {says: "With the agency", change: func(ctx context.Context, f *reportFixture, _ *archive.Crawl, r *audit.Result) error {
			_, err := audit.OpenFix(ctx, f.store, r, "link.broken", "With the agency")
			return err
		}},
		"a waiver": {says: "By design", change: func(ctx context.Context, f *reportFixture, _ *archive.Crawl, r *audit.Result) error {
			_, err := audit.Waive(ctx, f.store, r, "link.broken", "By design", time.Now().Add(time.Hour))
			return err
		}},
		"a new audit": {says: "switched off", change: func(ctx context.Context, f *reportFixture, c *archive.Crawl, _ *audit.Result) error {
			auditor, err := audit.New(f.store, audit.Options{Disable: []string{"link.broken"}})
			must(f.t, err)
			_, err = auditor.Audit(ctx, c)
			return err
		}},
		"pruning": {lacks: "What changed", change: func(ctx context.Context, f *reportFixture, _ *archive.Crawl, _ *audit.Result) error {
			return archive.New(f.store).DeleteCrawl(ctx, shop, 1)
		}},
		"a segment": {says: "Advice", change: func(ctx context.Context, f *reportFixture, _ *archive.Crawl, _ *audit.Result) error {
			_, err := segment.Add(ctx, f.store, shop, segment.Segment{Name: "Advice", Patterns: []string{"/help/"}})
			return err
		}},
		"a check": {says: "Checked on", change: func(ctx context.Context, f *reportFixture, c *archive.Crawl, _ *audit.Result) error {
			crawler, err := sitewalk.New(f.store, sitewalk.Options{Check: []storage.Check{storage.CheckAssets}})
			must(f.t, err)
			_, err = crawler.With(f.wiring).Check(ctx, shop, c.ID)
			return err
		}},
		"vitals": {says: "Chrome's users", change: func(ctx context.Context, f *reportFixture, c *archive.Crawl, _ *audit.Result) error {
			api := &cruxtest.Server{Key: "key", Origins: map[string]cruxtest.Record{"http://" + shop: {LCP: 900}}}
			client, err := vitals.New(vitals.Config{
				Key: api.Key, BaseURL: "https://crux.example", Options: vitals.Options{PerMinute: sitewalk.NoLimit},
				Transport: testsite.New(f.t, testsite.Routes{"*": api.ServeHTTP}).Transport(),
			})
			must(f.t, err)
			_, err = client.Measure(ctx, f.store, c)
			return err
		}},
		"the brand": {says: "for Ann", change: func(ctx context.Context, f *reportFixture, _ *archive.Crawl, _ *audit.Result) error {
			return report.SaveBrand(ctx, f.store, shop, report.Brand{Client: "Ann"})
		}},
		"a new site": {says: "/winter", change: func(ctx context.Context, f *reportFixture, _ *archive.Crawl, _ *audit.Result) error {
			must(f.t, archive.New(f.store).DeleteSite(ctx, shop))
			f.crawlLinkingTo(shop, "/autumn").crawlLinkingTo(shop, "/winter").latest()
			return nil
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f, link := newReportFixture(t, Config{}), address("report", shop)+"&crawl=2"
			crawl, result := f.crawlLinkingTo(shop, "/spring").crawlLinkingTo(shop, "/summer").latest()
			f.page(link)
			before := f.kept(link)
			must(t, test.change(t.Context(), f, crawl, result))
			if after := f.page(link); test.says != "" {
				before.lacks(test.says)
				after.says(test.says)
			} else {
				before.says(test.lacks)
				after.lacks(test.lacks)
			}
			f.kept(link)
		})
	}
}

func TestAKeptReportEndsWithAWaiver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, link := newReportFixture(t, Config{}), address("report", shop)
		_, result := f.crawlLinkingTo(shop, "/spring").latest()
		_, err := audit.Waive(t.Context(), f.store, result, "link.broken", "By design", time.Now().Add(time.Hour))
		must(t, err)
		f.page(link)
		time.Sleep(time.Hour - time.Second)
		f.kept(link).says("waived finding")
		time.Sleep(time.Second)
		f.page(link).says("Waiver ended").lacks("waived finding")
		f.kept(link)
	})
}

func TestASuspectCrawlsReportLeadsToAcceptingIt(t *testing.T) {
	f, link := newReportFixture(t, Config{}), address("report", shop)+"&crawl=2"
	f.crawlLinkingTo(shop, "/spring").home.Store("<title>Just a moment...</title><p>Checking your browser before accessing the site.")
	f.crawlByHand(shop, sitewalk.Options{})
	crawl, _ := f.latest()
	f.page(link).says("not taken for the site", "sitewalk accept --site shop.example --crawl 2").click("Review or accept")
	_, err := sitewalk.Accept(t.Context(), f.store, shop, crawl.ID)
	must(t, err)
	f.page(link).lacks("Review or accept", "sitewalk accept")
}

func TestNobodyGetsAReportMadeForAnotherScope(t *testing.T) {
	const key = "acme/" + shop
	f := newReportFixture(t, Config{Scope: func(r *http.Request) (Scope, error) { return Scope{Prefix: r.Header.Get("Prefix")}, nil }})
	f.crawlLinkingTo(key, "/spring").page(address("report", key)).says("--site acme/shop.example")

	f.header.Set("Prefix", "acme/")
	if file := f.page(address("report", key) + "&download").lacks("--site"); strings.Contains(file.Body.String(), "acme") {
		t.Error("the customer's download has the prefix")
	}
	f.get(address("report", key) + "&segment=None").is(http.StatusNotFound).says("no template or segment “None”").lacks("acme")

	f.header.Set("Prefix", "other/")
	f.get(address("report", key)).is(http.StatusNotFound)
}

func TestAReportTakesABaselineAndAPart(t *testing.T) {
	f, link := newReportFixture(t, Config{}), address("report", shop)
	f.crawlLinkingTo(shop, "/spring").crawlLinkingTo(shop, "/summer").crawlLinkingTo(shop, "/summer")
	against := f.page(link+"&baseline=1").says("Compared with crawl 1", "Since crawl 1", "/spring")
	against.click("Download the report").says("Compared with crawl 1")
	f.get(link+"&crawl=1&baseline=3").follow().says("Crawl 3", "Compared with crawl 1")
	f.page(link + "&crawl=&baseline=&template=&segment=").says("Compared with crawl 2").lacks("/spring")
	f.get(link + "&baseline=3").is(http.StatusBadRequest).says("with itself")
	f.get(link + "&baseline=first").is(http.StatusNotFound)

	_, err := segment.Add(t.Context(), f.store, shop, segment.Segment{Name: "Help/FAQ & more", Patterns: []string{"/help/"}})
	must(t, err)
	part := f.page(link + "&baseline=1&segment=Help%2FFAQ+%26+more").says(`Only the segment "Help/FAQ & more"`).lacks("/summer")
	part.click("The whole site").says("Compared with crawl 1", "/summer")
	want := `attachment; filename=shop.example-Help-FAQ-&-more-crawl-3-since-1.xlsx`
	if got := part.click("Download the workbook").Header().Get("Content-Disposition"); got != want {
		t.Errorf("the workbook is %q", got)
	}
}
