package dashboard

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const shop = "shop.example"

// fixture is a dashboard whose service works only when it is told to.
type fixture struct {
	t       *testing.T
	wiring  sitewalk.Wiring
	service *service.Service
	handler http.Handler
	// header goes with every request.
	header http.Header
}

func demoSite() testsite.Routes { return testsite.Routes{"*": demo.Handler().ServeHTTP} }

func newFixture(t *testing.T, routes testsite.Routes, config Config) *fixture {
	t.Helper()
	return newFixtureWith(t, routes, service.Config{}, config)
}

func newFixtureWith(t *testing.T, routes testsite.Routes, serviceConfig service.Config, config Config) *fixture {
	t.Helper()
	serviceConfig.Wiring.Transport = testsite.New(t, routes).Transport()
	svc, err := service.New(memory.New(), serviceConfig)
	must(t, err)
	return &fixture{t, serviceConfig.Wiring, svc, New(svc, config), http.Header{}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) add(key string, settings service.Settings) *fixture {
	f.t.Helper()
	_, err := f.service.Add(f.t.Context(), key, "http://"+shop+"/", settings)
	must(f.t, err)
	return f
}

// crawled adds a site and runs its first crawl.
func (f *fixture) crawled(key string) *fixture {
	f.t.Helper()
	return f.add(key, service.Settings{}).work()
}

// recrawl presses "Crawl now" for the shop, and runs that crawl.
func (f *fixture) recrawl() *fixture {
	f.t.Helper()
	f.post(address("start", shop), "").follow()
	return f.work()
}

// work runs the crawls that are due.
func (f *fixture) work() *fixture {
	f.t.Helper()
	tickets, err := f.service.Due(f.t.Context())
	must(f.t, err)
	for _, ticket := range tickets {
		_, err := f.service.Work(f.t.Context(), ticket)
		must(f.t, err)
	}
	return f
}

// crawlByHand crawls as the command does, which the service knows nothing of.
func (f *fixture) crawlByHand(key string, options sitewalk.Options) *fixture {
	f.t.Helper()
	crawler, err := sitewalk.New(f.service.Store(), options)
	must(f.t, err)
	_, err = crawler.With(f.wiring).CrawlAs(f.t.Context(), key, "http://"+shop+"/")
	must(f.t, err)
	return f
}

func (f *fixture) site(key string) *service.Site {
	f.t.Helper()
	site, err := f.service.Site(f.t.Context(), key)
	must(f.t, err)
	return site
}

// answer is a response, with the address that it came from.
type answer struct {
	*httptest.ResponseRecorder
	f    *fixture
	from *url.URL
	root *html.Node
}

// request takes an address from the server's root, and a form as it is encoded.
func (f *fixture) request(method, address, form string) answer {
	f.t.Helper()
	r := httptest.NewRequestWithContext(f.t.Context(), method, "/"+strings.TrimPrefix(address, "/"), strings.NewReader(form))
	r.Header = f.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	a := answer{ResponseRecorder: httptest.NewRecorder(), f: f, from: new(*r.URL)}
	f.handler.ServeHTTP(a, r)
	var err error
	a.root, err = html.Parse(strings.NewReader(a.Body.String()))
	must(f.t, err)
	return a
}

func (f *fixture) get(address string) answer {
	f.t.Helper()
	return f.request(http.MethodGet, address, "")
}

func (f *fixture) post(address, form string) answer {
	f.t.Helper()
	return f.request(http.MethodPost, address, form)
}

// page gets an address that must answer 200.
func (f *fixture) page(address string) answer {
	f.t.Helper()
	return f.get(address).is(http.StatusOK)
}

func (a answer) is(status int) answer {
	a.f.t.Helper()
	if a.Code != status {
		a.f.t.Fatalf("%s answered %d, want %d: %s", a.from, a.Code, status, a.text())
	}
	return a
}

func (a answer) resolve(link string) string {
	a.f.t.Helper()
	target, err := a.from.Parse(link)
	must(a.f.t, err)
	target.Fragment = "" // A browser does not send it.
	return target.String()
}

// follow goes where a redirect leads.
func (a answer) follow() answer {
	a.f.t.Helper()
	return a.f.page(a.resolve(a.is(http.StatusSeeOther).Header().Get("Location")))
}

// click follows the first link with some words in it.
func (a answer) click(words string) answer {
	a.f.t.Helper()
	for _, link := range a.all("a") {
		if strings.Contains(textOf(link), words) {
			return a.f.page(a.resolve(attribute(link, "href")))
		}
	}
	a.f.t.Fatalf("%s has no link %q: %s", a.from, words, a.text())
	return a
}

// submit sends fields to the first form with some words in it.
func (a answer) submit(words, fields string) answer {
	a.f.t.Helper()
	for _, form := range a.all("form") {
		if strings.Contains(textOf(form), words) {
			return a.f.post(a.resolve(attribute(form, "action")), fields)
		}
	}
	a.f.t.Fatalf("%s has no form %q: %s", a.from, words, a.text())
	return a
}

func (a answer) all(tag string) (found []*html.Node) {
	for node := range a.root.Descendants() {
		if node.Type == html.ElementNode && node.Data == tag {
			found = append(found, node)
		}
	}
	return found
}

// fields returns what the page's forms would send as they stand.
func (a answer) fields() url.Values {
	values := url.Values{}
	for _, input := range a.all("input") {
		kind, value := attribute(input, "type"), attribute(input, "value")
		if kind == "checkbox" {
			value = "on"
		}
		checked := slices.ContainsFunc(input.Attr, func(attr html.Attribute) bool { return attr.Key == "checked" })
		if checked || kind != "checkbox" && kind != "radio" {
			values.Set(attribute(input, "name"), value)
		}
	}
	return values
}

func attribute(node *html.Node, name string) string {
	for _, attr := range node.Attr {
		if attr.Key == name {
			return attr.Val
		}
	}
	return ""
}

func textOf(root *html.Node) string {
	var text []string
	for node := range root.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "style" && node.Parent.Data != "script" {
			text = append(text, strings.Fields(node.Data)...)
		}
	}
	return strings.Join(text, " ")
}

func (a answer) text() string { return textOf(a.root) }

func (a answer) says(phrases ...string) answer {
	a.f.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(a.text(), phrase) {
			a.f.t.Errorf("%s does not say %q: %s", a.from, phrase, a.text())
		}
	}
	return a
}

func (a answer) lacks(phrases ...string) answer {
	a.f.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(a.text(), phrase) {
			a.f.t.Errorf("%s says %q: %s", a.from, phrase, a.text())
		}
	}
	return a
}
