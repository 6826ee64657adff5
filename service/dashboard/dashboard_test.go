package dashboard

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
)

// Every route can use these.
const (
	anyQuery = "&crawl=1&id=link.broken&q=bike"
	anyForm  = "url=shop.example&profile=inventory&cadence=3&robots=on&confirm=on&reason=old&until=9000-01-01"
)

// eachRoute calls a function for each method that each route has.
func eachRoute(call func(method, name string)) {
	for name, route := range New(new(service.Service), Config{}).(*dashboard).routes {
		if route.get != nil {
			call(http.MethodGet, name)
		}
		if route.post != nil {
			call(http.MethodPost, name)
		}
	}
}

// watch returns a check that nothing about a site has changed since.
func (f *fixture) watch(key string) (unchanged func()) {
	type state struct {
		Site    *service.Site
		Fixes   []audit.Fix
		Waivers []audit.Waiver
	}
	read := func() state {
		fixes, err := audit.Fixes(f.t.Context(), f.service.Store(), key)
		must(f.t, err)
		waivers, err := audit.Waivers(f.t.Context(), f.service.Store(), key)
		must(f.t, err)
		return state{f.site(key), fixes, waivers}
	}
	before := read()
	return func() {
		f.t.Helper()
		if diff := cmp.Diff(before, read()); diff != "" {
			f.t.Errorf("%s has changed:\n%s", key, diff)
		}
	}
}

func TestEveryLinkWorksUnderAnyPrefix(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled("a/b?c&d=#e %2F..")
	dashboard := f.handler
	for name, mount := range map[string]struct {
		pattern, prefix string
		handler         http.Handler
	}{
		"the root":              {"/", "/", dashboard},
		"a prefix":              {"/admin/seo/", "/admin/seo/", dashboard},
		"a route's name":        {"/site/", "/site/", dashboard},
		"a wildcard":            {"/teams/{team}/seo/", "/teams/7/seo/", dashboard},
		"stripped":              {"/seo/", "/seo/", http.StripPrefix("/seo", dashboard)},
		"stripped with a slash": {"/seo/", "/seo/", http.StripPrefix("/seo/", dashboard)},
	} {
		t.Run(name, func(t *testing.T) {
			f, mux := *f, http.NewServeMux()
			mux.Handle(mount.pattern, mount.handler)
			f.t, f.handler = t, mux
			seen, visits := map[string]bool{mount.prefix: true}, map[string]int{}
			for queue := []string{mount.prefix}; len(queue) > 0; queue = queue[1:] {
				page := f.page(queue[0])
				for _, link := range append(page.all("a"), page.all("form")...) {
					written := attribute(link, "href") + attribute(link, "action")
					if strings.HasPrefix(written, "http") || strings.HasPrefix(written, "#") {
						continue
					}
					target := page.resolve(written)
					if !strings.HasPrefix(target, mount.prefix) {
						t.Errorf("%s leads to %s", page.from, target)
					}
					// Every finding and every URL has a page, so only one mount follows all the links.
					route, _, _ := strings.Cut(target, "?")
					if !seen[target] && link.Data == "a" && (mount.prefix == "/" || visits[route] < 5) {
						visits[route]++
						seen[target] = true
						queue = append(queue, target)
					}
				}
			}
			if len(seen) < 20 {
				t.Errorf("only %d pages were reached", len(seen))
			}
			settings := f.page(mount.prefix).click("a/b").click("Settings")
			settings.submit("Save", settings.fields().Encode()).follow().says("The settings are saved")
		})
	}
}

func TestAPrefixWithoutItsSlashRedirects(t *testing.T) {
	f := newFixture(t, nil, Config{})
	f.handler = http.StripPrefix("/admin/seo", f.handler)
	if got := f.get("/admin/seo").follow().says("No sites yet").from.Path; got != "/admin/seo/" {
		t.Errorf("it led to %s", got)
	}
}

func TestAnotherOriginChangesNothing(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	defer f.watch(shop)()
	for _, header := range []http.Header{
		{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://other.example"}}, {"Origin": {"null"}},
	} {
		f.header = header
		eachRoute(func(method, name string) {
			want := map[string]int{http.MethodPost: http.StatusForbidden, http.MethodGet: http.StatusOK}[method]
			if name != "add" || method == http.MethodPost {
				f.request(method, address(name, shop)+anyQuery, anyForm).is(want)
			}
		})
	}
}

func TestOnlyPostChangesAnything(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	defer f.watch(shop)()
	eachRoute(func(_, name string) {
		f.get(address(name, shop) + anyQuery + "&" + anyForm)
		f.request(http.MethodPut, address(name, shop)+anyQuery, anyForm).is(http.StatusMethodNotAllowed)
	})
	if got := f.get(address("start", shop)).is(http.StatusMethodNotAllowed).Header().Get("Allow"); got != "POST" {
		t.Errorf("Allow is %q", got)
	}
}

func TestWhatCannotBeServedSaysWhy(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	for _, address := range []string{
		"nowhere", "site", "site?key=other", "site?key=%00%FF", "site?key=sitewalk/everyone", "report?key=shop.example&crawl=2",
		"report?key=shop.example&crawl=-1", "report?key=shop.example&crawl=one", "fix?key=shop.example&id=nothing", "fix?key=shop.example",
	} {
		f.get(address).is(http.StatusNotFound).says("Not found")
	}
	f.post("add", "url="+strings.Repeat("a", maxFormBytes)).is(http.StatusBadRequest).says("too large")
	f.page("?done=Call+this+number").lacks("Call this number")
}

func TestAFailureIsLoggedAndNotShown(t *testing.T) {
	var log strings.Builder
	broken := func(context.Context, string) (int, error) { return 0, errors.New("billing is down") }
	f := newFixtureWith(t, nil, service.Config{PageCap: broken}, Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}).
		add(shop, service.Settings{})
	f.get(address("settings", shop)).is(http.StatusInternalServerError).says("Something went wrong").lacks("billing")
	if !strings.Contains(log.String(), "billing is down") {
		t.Errorf("the log has %q", log.String())
	}
}

func TestCrawledAndTypedTextStaysText(t *testing.T) {
	const markup, escaped = `"'></script><img src=x>`, `&quot;'&gt;&lt;/script&gt;&lt;img src=x&gt;`
	const key = "javascript:" + markup
	f := newFixture(t, testsite.Routes{"/": testsite.HTML(`<title>bike ` + escaped + "\u202e" + `</title><p>bike ` + escaped +
		`<a href="/gone?` + escaped + `">` + escaped + `</a>`)}, Config{}).crawled(key)
	typed := url.QueryEscape(markup)
	f.post(address("fix", key)+anyQuery, "note="+typed).follow().says("Note: " + markup)
	f.post(address("waive", key)+"&id=description.missing", "until=9000-01-01&reason="+typed).follow().says("Reason: " + markup)
	pages := []answer{
		f.page("?q=" + typed).says(markup), f.page(address("search", key) + "&q=bike" + typed).says("bike " + markup).lacks("\u202e"),
		f.post("add", "url="+typed+"&profile="+typed+"&max_pages="+typed+"&cadence="+typed),
		f.post(address("waive", key)+anyQuery, "until="+typed+"&reason="+typed),
	}
	eachRoute(func(method, name string) {
		if method == http.MethodGet && name != "add" {
			pages = append(pages, f.page(address(name, key)+anyQuery))
		}
	})
	for _, page := range pages {
		if len(page.all("img")) > 0 {
			t.Errorf("%s has the site's markup in it", page.from)
		}
		for _, link := range page.all("a") {
			if href := attribute(link, "href"); strings.HasPrefix(href, "javascript") || strings.Contains(href, "ZgotmplZ") {
				t.Errorf("%s links to %s", page.from, href)
			}
		}
		header := page.Header().Get("Content-Security-Policy")
		policy := header
		for _, meta := range page.all("meta") {
			if attribute(meta, "http-equiv") == "Content-Security-Policy" {
				policy = attribute(meta, "content") + "; " + header
			}
		}
		if !strings.HasPrefix(policy, "default-src 'none'") ||
			!strings.Contains(header, frameAncestors) || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", page.from, policy)
		}
		for _, code := range append(page.all("script"), page.all("style")...) {
			if attribute(code, "type") != "application/json" && !strings.Contains(policy, look.HashSource(code.FirstChild.Data)) {
				t.Errorf("%s has a %s that its policy forbids", page.from, code.Data)
			}
		}
	}
}
