package browsertest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestBadDays(t *testing.T) {
	browser := Launch(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"https on a plain port, in the report": reportNamesThePlainPort,
		"a site that goes down":                siteWentDown,
		"a silent embedding server":            searchOutlastsASilentServer,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func reportNamesThePlainPort(browser context.Context, t *testing.T) {
	b, _ := openWorking(browser, t)
	typeNewSite(b, strings.Replace(serveHomepage(t, "", nil).URL, "http", "https", 1))
	activate(b, "#url")
	b.Await(shown("#crawl-1", "Workbook"))
	activate(b, `#crawl-1 a[href^="report"]`)
	b.Await(shown(".kicker", "Crawl 1"))
	b.Shows("header", "Use http://")
	b.Expect(`/renew/i.test(document.body.innerText)`, "false")
}

func siteWentDown(browser context.Context, t *testing.T) {
	f := crawled(t, testsite.Routes{
		"/robots.txt": http.NotFound, "/sitemap.xml": http.NotFound, "*": testsite.HangUp,
		"/": testsite.InTurn(testsite.Links(testsite.Paths(40)...), testsite.HangUp),
	}, sitewalk.Options{})
	svc, err := service.New(f.store, service.Config{})
	must(t, err)
	b, root := openDashboard(browser, t, svc, desktop)
	b.Do(chromedp.Navigate(root + "crawls?key=" + shop))
	b.Shows("#crawl-1", "went down")
	b.Expect(`document.body.innerText.includes("refusing")`, "false")
}

func searchOutlastsASilentServer(browser context.Context, t *testing.T) {
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	t.Cleanup(silent.Close)
	embedder, err := embed.New(embed.Config{BaseURL: silent.URL, Model: "silent"})
	must(t, err)
	b, root := openRecipes(browser, t, embedder)
	b.Do(chromedp.Navigate(root + "search?key=" + shop + "&mode=semantic&q=tool27x"))
	b.Shows("#fallback", "match by words alone")
	b.Shows(".hit", "Step 27")
}
