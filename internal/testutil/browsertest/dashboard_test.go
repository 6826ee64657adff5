package browsertest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/dashboard"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// One browser serves them all, since it is slow to start.
func TestDashboard(t *testing.T) {
	browser := Launch(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"add, watch, cancel, recrawl and report": addWatchCancelRecrawlAndReport,
		"the list of sites keeps up":             listKeepsUp,
		"every page fits a phone":                everyPageFitsAPhone,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

// openDashboard mounts a dashboard under a prefix on loopback, and shows its first page.
func openDashboard(browser context.Context, t *testing.T, svc *service.Service, width int64) (_ Tab, root string) {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/admin/seo/", dashboard.New(svc, dashboard.Config{}))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	root = server.URL + "/admin/seo/"
	return Open(browser, t, root, width), root
}

// serveChain serves pages that each link to the next, and the last to one that is missing. It answers for
// one page with each value sent, and for all once the channel is closed.
func serveChain(t *testing.T, pages int) (url string, answer chan<- struct{}) {
	turns := make(chan struct{}, pages)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var page int
		if _, err := fmt.Sscanf(r.URL.Path, "/page/%d", &page); err != nil && r.URL.Path != "/" || page >= pages {
			http.NotFound(w, r)
			return
		}
		select {
		case <-turns:
			fmt.Fprintf(w, `<!doctype html><title>Page %d</title><a href="/page/%d">Next</a>`, page, page+1)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, turns
}

func shown(selector, text string) string {
	return fmt.Sprintf(`document.querySelector(%q)?.innerText.includes(%q)`, selector, text)
}

// activate presses Enter on a link or a button, which may lead to another page.
func activate(b Tab, selector string) {
	b.Run(fmt.Sprintf(`document.querySelector(%q).focus()`, selector))
	b.Do(chromedp.KeyEvent(kb.Enter))
}

func addWatchCancelRecrawlAndReport(browser context.Context, t *testing.T) {
	site, answer := serveChain(t, 6)
	svc, err := service.New(memory.New(), service.Config{AllowPrivate: true})
	must(t, err)
	inBackground(t, svc.Run)
	b, _ := openDashboard(browser, t, svc, desktop)

	activate(b, "main a")
	b.Await(shown("h1", "Add a site"))
	b.Press("#url", strings.TrimPrefix(site, "http://"))
	activate(b, "#url")
	b.Await(shown(".status", "Crawling"))

	b.Run(`window.loadedOnce = true; document.getElementById("cancel").focus()`)
	for _, read := range []string{"1", "2"} {
		answer <- struct{}{}
		b.Await(shown("#pages-read", read))
	}
	b.Expect(`[window.loadedOnce, document.activeElement.id]`, "true,cancel")

	activate(b, "#cancel")
	b.Await(shown(".status", "Cancelled"))
	b.Shows(".status", "stopped after 2 pages")
	b.Shows(".totals .plain .figure", "2")

	activate(b, "#start")
	b.Await(shown(".status", "Crawling"))
	close(answer)
	b.Await(shown(".status", "Crawl 2 read 6 pages"))
	b.Counts(".crawls tbody tr", 2)

	activate(b, "#report")
	b.Await(shown(".kicker", "Crawl 2"))
	b.Shows("#page-count", "7 URLs")
	b.Shows("nav[aria-label=Dashboard] a", "Back to the site")
	b.Await(shown(".cause[open]", "Track this fix"))
	activate(b, ".cause[open] .command a")
	b.Await(shown("h2", "Broken links"))
	activate(b, "#open")
	b.Await(shown(".tracked", "Not yet checked"))
}

// serveDemo returns a service with the demo site queued under a key.
func serveDemo(t *testing.T, key string) *service.Service {
	t.Helper()
	svc := serveRoutes(t, demoSite())
	_, err := svc.Add(t.Context(), key, home, service.Settings{})
	must(t, err)
	return svc
}

// work runs the crawls that are due.
func work(t *testing.T, svc *service.Service) {
	t.Helper()
	tickets, err := svc.Due(t.Context())
	must(t, err)
	for _, ticket := range tickets {
		_, err := svc.Work(t.Context(), ticket)
		must(t, err)
	}
}

func listKeepsUp(browser context.Context, t *testing.T) {
	svc := serveDemo(t, shop)
	b, _ := openDashboard(browser, t, svc, desktop)
	b.Shows(".sites", "Queued")
	b.Press("[type=search]", "half typed")
	work(t, svc)
	b.Await(shown(".sites", "Complete"))
	b.Expect(`document.activeElement.value`, "half typed")
}
