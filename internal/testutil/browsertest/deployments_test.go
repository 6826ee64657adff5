package browsertest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/dashboard"
	"github.com/sitewalk-go/sitewalk/service/worker"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
)

func TestDeployments(t *testing.T) {
	browser := Launch(t)
	t.Run("PostgreSQL and a separate worker", func(t *testing.T) { withASeparateWorker(browser, t) })
	t.Run("two customers", func(t *testing.T) { withTwoCustomers(browser, t) })
	for _, passHost := range []bool{true, false} {
		t.Run(fmt.Sprint("a TLS proxy that passes the host on: ", passHost), func(t *testing.T) { behindAProxy(browser, t, passHost) })
	}
}

// inBackground runs something until the test ends.
func inBackground(t *testing.T, run func(context.Context) error) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := run(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

// connect returns a service that shares nothing with another but the database.
func connect(t *testing.T, database string) (*pgxpool.Pool, *service.Service) {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), database)
	must(t, err)
	t.Cleanup(pool.Close)
	store, err := postgres.Open(t.Context(), pool, postgres.Config{})
	must(t, err)
	svc, err := service.New(store, service.Config{AllowPrivate: true})
	must(t, err)
	return pool, svc
}

func addSite(b Tab, address string) {
	b.t.Helper()
	typeNewSite(b, address)
	activate(b, "#url")
	b.Await(`document.querySelector(".status")`)
}

func withASeparateWorker(browser context.Context, t *testing.T) {
	database := pgtest.URL(t)
	site, answer := serveChain(t, 3)
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/a" {
			testsite.Status(http.StatusTooManyRequests, "Retry-After: 170")(w, r)
		} else {
			testsite.Links("/a")(w, r)
		}
	}))
	t.Cleanup(busy.Close)
	_, web := connect(t, database)
	b, _ := openDashboard(browser, t, web, desktop)
	addSite(b, site)
	b.Shows(".status", "Waiting for a free worker")

	pool, svc := connect(t, database)
	inBackground(t, func(ctx context.Context) error {
		return worker.Run(ctx, pool, svc, worker.Config{Interval: 100 * time.Millisecond})
	})
	answer <- struct{}{}
	b.Await(shown("#pages-read", "1"))
	activate(b, `.contents a[href^="crawls"]`)
	b.Await(shown("#crawl-1", "Under way"))
	close(answer)
	b.Await(shown("#crawl-1", "Complete"))
	activate(b, `#crawl-1 a[href^="report"]`)
	b.Await(shown("#page-count", "4 URLs"))

	leaveBy(b, `history.back()`)
	b.Await(shown("#crawl-1", "Complete"))
	addSite(b, busy.URL)
	b.Await(shown(".status", "The site asked for a pause. The crawl goes on at"))
	b.Shows("#next-request", "min")
	activate(b, "#cancel")
	b.Await(shown(".status", "Cancelled"))
}

func withTwoCustomers(browser context.Context, t *testing.T) {
	// Each customer's name is in its host, and so in all of its pages.
	svc := serveRoutes(t, testsite.Routes{"/gone": http.NotFound, "*": func(w http.ResponseWriter, r *http.Request) {
		testsite.HTML(fmt.Sprintf(`<title>%s</title><p>A bike from %[1]s.<a href="/a">More</a><a href="/gone">%[1]s</a>`, r.Host))(w, r)
	}})
	mux := http.NewServeMux()
	mux.Handle("/customers/{name}/", dashboard.New(svc, dashboard.Config{Scope: func(r *http.Request) (dashboard.Scope, error) {
		return dashboard.Scope{Prefix: r.PathValue("name") + "/"}, nil
	}}))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	rootOf := func(customer string) string { return server.URL + "/customers/" + customer + "/" }
	others := map[string]string{"alpha": "bravo", "bravo": "alpha"}
	mux.Handle("/customers/{$}", testsite.HTML(`<link rel=icon href="data:,">`))
	b := Open(browser, t, server.URL+"/customers/", desktop)
	for customer := range others {
		b.Do(chromedp.Navigate(rootOf(customer)))
		b.Shows("main", "No sites yet")
		addSite(b, "http://"+customer+".example")
		work(t, svc)
		crawlNow(t, svc, customer+"/"+customer+".example")
	}
	for customer, other := range others {
		routes := walk(b, rootOf(customer), func(s screen) {
			if strings.Contains(s.body, other+".example") {
				t.Errorf("%s names the other customer's site", s.address)
			}
			shared := strings.Replace(s.address, rootOf(customer), rootOf(other), 1)
			status, _, body := download(t, shared)
			if strings.Contains(body, customer+".example") || strings.Contains(shared, "key=") && status != http.StatusNotFound {
				t.Errorf("%s answered the other customer with %d", shared, status)
			}
		})
		if !routes["report"] || !routes["search"] {
			t.Errorf("the links of %s lead only to %v", customer, routes)
		}
	}

	b.Do(chromedp.Navigate(rootOf("alpha")))
	addSite(b, "http://bravo.example")
	b.Shows(".status", "Queued")
	b.Counts(".crawls tbody tr", 0)
}

func behindAProxy(browser context.Context, t *testing.T, passHost bool) {
	site, answer := serveChain(t, 2)
	svc, err := service.New(memory.New(), service.Config{AllowPrivate: true})
	must(t, err)
	inBackground(t, svc.Run)
	upstream := httptest.NewServer(dashboard.New(svc, dashboard.Config{}))
	t.Cleanup(upstream.Close)
	target, err := url.Parse(upstream.URL)
	must(t, err)
	const prefix = "/tools/seo"
	proxy := httptest.NewTLSServer(http.StripPrefix(prefix, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		if passHost {
			r.Out.Host = r.In.Host
		}
	}}))
	t.Cleanup(proxy.Close)
	root := proxy.URL + prefix + "/"
	b := Open(browser, t, root, desktop) // It fails the test for a request to anywhere else.

	addSite(b, site)
	b.Run(`window.loadedOnce = true`)
	answer <- struct{}{}
	b.Await(shown("#pages-read", "1"))
	close(answer)
	b.Await(shown(".status", "Crawl 1 read 2 pages"))
	b.Expect(`window.loadedOnce`, "true")
	activate(b, "#report")
	b.Await(shown(".kicker", "Crawl 1"))
	activate(b, "nav[aria-label=Dashboard] a")
	b.Await(shown(".status", "Complete"))

	leaveBy(b, `location.href = location.href.replace("site?", "remove?")`)
	b.Await(`document.querySelector("[name=confirm]")`)
	b.Press("[name=confirm]", " ")
	activate(b, "main form button")
	b.Await(shown("main", "No sites yet"))
	b.Expect(`location.origin + location.pathname`, root)
}
