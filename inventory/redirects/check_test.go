package redirects_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func checkerOf(t *testing.T, site *testsite.Site, wiring sitewalk.Wiring) *sitewalk.Crawler {
	t.Helper()
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{})
	if err != nil {
		t.Fatal(err)
	}
	wiring.Transport = site.Transport()
	return crawler.With(wiring)
}

func checkAll(t *testing.T, crawler *sitewalk.Crawler, pairs ...redirects.Pair) (results []redirects.Result) {
	t.Helper()
	for result, err := range redirects.Check(t.Context(), crawler, pairs) {
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, result)
	}
	if len(results) != len(pairs) {
		t.Fatalf("%d results for %d pairs", len(results), len(pairs))
	}
	return results
}

func moved(location string) http.HandlerFunc { return testsite.Status(301, "Location: "+location) }

func TestCheckNamesEachProblem(t *testing.T) {
	const fresh = "https://new.test"
	live := testsite.HTML("<title>A page</title>")
	refresh := func(seconds int) http.HandlerFunc {
		return testsite.HTML(fmt.Sprintf(`<meta http-equiv=refresh content="%d; url=%s/a">`, seconds, fresh))
	}
	routes := testsite.Routes{
		"new.test/": live, "new.test/a": live, "new.test/A/": live, "new.test/caf%c3%a9": live, "new.test/?p=7": live,
		"new.test/login": live,
		"new.test/on":    moved("/a"), "new.test/idle": refresh(900), "new.test/soft": testsite.HTML("<title>Page not found</title>"),
		"new.test/robots.txt": testsite.Text("User-agent: *\nDisallow: /private"),
		"old.test/robots.txt": moved("https://other.test/robots.txt"),
	}
	cases := []struct {
		old             http.HandlerFunc
		to, want, words string
	}{
		{testsite.Status(500), "/a", "dead_end", "does not redirect: HTTP 500"},
		{moved(fresh + "/a"), "/a", "", ""},
		{testsite.Status(308, "Location: https://NEW.test:443/caf%c3%a9#top"), "/café", "", ""},
		{moved(fresh + "/a"), "/b", "wrong_target", "leads to https://new.test/a"},
		{moved("http://www.new.test/A/"), "/a", "wrong_target dead_end", "only by http for https, www, letter case and a trailing slash"},
		{moved(fresh + "/on"), "/a", "chain", "takes 2 redirects"},
		{moved(fresh + "/on"), "/on", "wrong_target chain", "the new URL itself redirects"},
		{testsite.Status(302, "Location: "+fresh+"/on"), "/a", "chain temporary", "HTTP 302"},
		{moved(fresh + "/"), "/a", "homepage", ""},
		{moved(fresh + "/"), "/", "", ""},
		{moved(fresh + "/?p=7"), "/a", "wrong_target", ""},
		{func(w http.ResponseWriter, r *http.Request) { moved(r.URL.Path)(w, r) }, "/a", "loop", ""},
		{live, "/a", "no_redirect", ""},
		{refresh(0), "/a", "meta_refresh", ""},
		{moved(fresh + "/idle"), "/idle", "", ""},
		{moved(fresh + "/missing"), "/missing", "dead_end", "404"},
		{moved(fresh + "/soft"), "/soft", "dead_end", "Page not found"},
		{testsite.Status(301), "/a", "dead_end", "without a Location"},
		{moved("https://other.test/a"), "/a", "wrong_target ?out_of_scope", "other.test"},
		{moved(fresh + "/private"), "/private", "?robots", "Disallow: /private"},
		{moved(fresh + "/login"), "/a", "?login_wall", ""},
		{moved(fresh + "/login"), "/login", "", ""},
		{testsite.Status(403), "/a", "?http_4xx", ""},
		{testsite.Status(503), "/a", "?http_5xx", ""},
		{testsite.Slow(time.Hour, live), "/a", "?timeout", ""},
		{testsite.InTurn(testsite.Status(429, "Retry-After: 30"), moved(fresh+"/a")), "/a", "", ""},
		{moved(fresh + "/a"), "", "", ""},
		{moved(fresh + "/"), "", "homepage", ""},
		{testsite.Status(410), "", "", ""},
		{testsite.Status(404), "", "dead_end", "has no new URL"},
		{testsite.Status(404), "gone", "", ""},
		{live, "gone", "not_gone", ""},
	}
	var pairs []redirects.Pair
	for i, c := range cases {
		routes[fmt.Sprint("old.test/", i)] = c.old
		pair := redirects.Pair{From: fmt.Sprint("https://old.test/", i), Gone: c.to == "gone"}
		if strings.HasPrefix(c.to, "/") {
			pair.To = fresh + c.to
		}
		pairs = append(pairs, pair)
	}
	synctest.Test(t, func(t *testing.T) {
		site := testsite.New(t, routes)
		for i, result := range checkAll(t, checkerOf(t, site, sitewalk.Wiring{}), pairs...) {
			got := strings.Trim(fmt.Sprint(result.Problems), "[]") + strings.TrimSuffix(" ?"+string(result.Unknown), " ?")
			c := cases[i]
			if strings.TrimSpace(got) != c.want || result.OK != (c.want == "") || !strings.Contains(result.Detail, c.words) {
				t.Errorf("case %d: got %+v, want %q with %q", i, result, c.want, c.words)
			}
		}
		for _, request := range site.Log() {
			if strings.Contains(request.URL, "other.test") || strings.HasSuffix(request.URL, "/private") {
				t.Errorf("%s was requested", request.URL)
			}
		}
		if n := len(site.Requests("new.test/a")); n != 1 {
			t.Errorf("a target that rows share was requested %d times", n)
		}
	})
}

func TestASlowHostHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		routes := testsite.Routes{"*": testsite.HTML("A page")}
		var pairs []redirects.Pair
		for i := range 40 {
			to := fmt.Sprint("https://fast.test/", i)
			if i < 20 {
				to = fmt.Sprint("https://slow.test/", i)
				routes[to] = testsite.Slow(10*time.Second, testsite.HTML("A page"))
			}
			from := fmt.Sprint("https://old.test/", i)
			routes[from] = moved(to)
			pairs = append(pairs, redirects.Pair{From: from, To: to})
		}
		site := testsite.New(t, routes)
		for i, result := range checkAll(t, checkerOf(t, site, sitewalk.Wiring{}), pairs...) {
			if !result.OK || result.From != pairs[i].From {
				t.Errorf("result %d is %+v", i, result)
			}
		}
		for _, request := range site.Log() {
			if !strings.Contains(request.URL, "slow.test") && request.At >= 10*time.Second {
				t.Errorf("%s waited %s", request.URL, request.At)
			}
		}
		for _, err := range redirects.Check(t.Context(), checkerOf(t, site, sitewalk.Wiring{}), pairs) {
			if err != nil {
				t.Error(err)
			}
			break // The bubble fails if a goroutine is left.
		}
	})
}

func TestSecretsGoToTheirOwnHostAndAreNotShown(t *testing.T) {
	site := testsite.New(t, testsite.Routes{
		"old.test/robots.txt": moved("https://new.test/robots.txt"), "old.test/a?utm_source=x": moved("https://new.test/b"),
		"new.test/b": testsite.HTML("A page"),
	})
	wiring := sitewalk.Wiring{SecretHeaders: func(_ context.Context, site string) (http.Header, error) {
		return http.Header{"X-Key": {site}}, nil
	}}
	pair := redirects.Pair{From: "https://old.test/a?utm_source=x", To: "https://me:sesame@new.test/b"}
	if result := checkAll(t, checkerOf(t, site, wiring), pair)[0]; !result.OK || strings.Contains(fmt.Sprint(result), "sesame") {
		t.Errorf("got %+v", result)
	}
	for _, request := range site.Log() {
		signedIn := request.Header.Get("Authorization") != ""
		if !strings.Contains(request.URL, "//"+request.Header.Get("X-Key")+"/") || signedIn != strings.Contains(request.URL, "new.test") {
			t.Errorf("%s got %v", request.URL, request.Header)
		}
	}
}

func TestAHostThatMayNotBeAskedIsUnknown(t *testing.T) {
	site := testsite.New(t, testsite.Routes{"*": testsite.HTML("A page")})
	wiring := sitewalk.Wiring{Authorize: func(context.Context, string, string) error { return errors.New("it has opted out") }}
	result := checkAll(t, checkerOf(t, site, wiring), redirects.Pair{From: "old.test/a", To: "/b"})[0]
	if result.OK || result.Unknown != "unauthorized" || len(result.Problems)+len(site.Log()) > 0 {
		t.Errorf("got %+v after %v", result, site.Log())
	}
}

func TestResolveCompletesWhatPeopleWrite(t *testing.T) {
	for _, c := range []struct{ from, to, base, newBase, want string }{
		{"/a", "/b", "old.test", "", "https://old.test/a https://old.test/b"},
		{"a.html", "b/c", "http://old.test/blog", "new.test", "http://old.test/blog/a.html https://new.test/b/c"},
		{"http://old.test/a", "/b", "", "", "http://old.test/a http://old.test/b"},
		{"old.test/a", "http://old.test/b", "", "", "http://old.test/a http://old.test/b"},
		{"//old.test/a b", "www.new.test", "", "", "https://old.test/a%20b https://www.new.test/"},
		{"/a", "", "", "", "names no host"},
		{"old.test/a", "htp://new.test/b", "", "", "did you mean"},
		{"old.test/a", "mailto:me@new.test", "", "", "the new URL"},
	} {
		pair, err := redirects.Pair{From: c.from, To: c.to}.Resolve(c.base, c.newBase)
		if got := pair.From + " " + pair.To; got != c.want && !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}
