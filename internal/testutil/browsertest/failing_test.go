package browsertest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestASiteThatFails(t *testing.T) {
	browser := Launch(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"one button mends it":              oneButtonMendsASite,
		"a closed port's address is wrong": closedPortIsCorrected,
		"double clicks":                    doubleClicksEndWell,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

// openWorking shows the dashboard of a service that crawls loopback until the test ends.
func openWorking(browser context.Context, t *testing.T) (_ Tab, root string) {
	t.Helper()
	svc, err := service.New(memory.New(), service.Config{AllowPrivateSites: true})
	must(t, err)
	inBackground(t, svc.Run)
	return openDashboard(browser, t, svc, narrowPhone)
}

// serveHomepage serves a homepage, and one more route if it is given a handler.
func serveHomepage(t *testing.T, pattern string, handler http.HandlerFunc) *httptest.Server {
	mux := http.NewServeMux()
	mux.Handle("/{$}", testsite.Links())
	if handler != nil {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

func typeNewSite(b Tab, address string) {
	activate(b, `header a[href="add"]`)
	b.Await(shown("h1", "Add a site"))
	b.Press("#url", address)
}

// leaveBy runs a script that leads to another page.
func leaveBy(b Tab, script string) { b.Do(chromedp.Evaluate[chromedp.Void](script)) }

func oneButtonMendsASite(browser context.Context, t *testing.T) {
	b, _ := openWorking(browser, t)
	for button, address := range map[string]string{
		"Use http://":             strings.Replace(serveHomepage(t, "", nil).URL, "http", "https", 1),
		"Use the homepage":        serveHomepage(t, "", nil).URL + "/hoem",
		"Crawl that site instead": serveHomepage(t, "GET /{$}", testsite.Redirect(serveHomepage(t, "", nil).URL)).URL,
		"ignore robots.txt":       serveHomepage(t, "/robots.txt", testsite.Text("User-agent: *\nDisallow: /")).URL,
	} {
		typeNewSite(b, address)
		activate(b, "#url")
		b.Await(shown("#steps .primary", button))
		b.Counts("#status .primary", 1)
		b.Expect("document.documentElement.scrollWidth <= innerWidth", "true")
		activate(b, "#steps .primary")
		b.Await(shown("#status", "Complete"))
	}
}

func closedPortIsCorrected(browser context.Context, t *testing.T) {
	b, _ := openWorking(browser, t)
	open, closed := serveHomepage(t, "", nil), serveHomepage(t, "", nil)
	closed.Close()
	typeNewSite(b, closed.URL)
	activate(b, "#url")
	b.Await(shown("#status", "Nothing listens on port"))
	activate(b, "#steps .primary")
	b.Await(shown("#address-title", "Address"))
	b.Run(`document.querySelector("#url").value = ""`)
	b.Press("#url", open.URL)
	activate(b, "#url")
	b.Await(shown("#status", "Complete"))
	b.Shows("h1", strings.TrimPrefix(open.URL, "http://"))
}

func doubleClicksEndWell(browser context.Context, t *testing.T) {
	// The first click reaches the server, and the second replaces it before the browser has shown its answer.
	const twice = `{
		const form = document.querySelector("main form");
		fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) }).then(() => form.requestSubmit());
	}`
	b, root := openWorking(browser, t)
	host := strings.TrimPrefix(serveHomepage(t, "", nil).URL, "http://")
	typeNewSite(b, host)
	leaveBy(b, twice)
	b.Await(shown("#status", "Complete"))

	leaveBy(b, `location = "`+root+`?q=`+url.QueryEscape(host+"/caf%C3%A9.html#menu")+`"`)
	b.Await(shown(".sites", host))

	leaveBy(b, `location = "`+root+`remove?key=`+host+`"`)
	b.Await(shown("#remove-title", host))
	b.Press(`[name="confirm"]`, " ")
	leaveBy(b, twice)
	b.Await(shown("main", "were removed"))
}
