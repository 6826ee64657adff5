package sitewalk_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestHostsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"Docs.Other.TEST": "docs.other.test", "https://other.test/": "other.test", "http://other.test": "http://other.test",
		"other.test:8080": "other.test:8080", "https://other.test:8443": "https://other.test:8443", "other.test:443": "other.test",
		"bücher.test": "xn--bcher-kva.test", "www.other.test": "www.other.test", "[::1]:81": "[::1]:81",
	} {
		options := resolved(t, sitewalk.Options{Hosts: []string{typed, " " + typed + " "}})
		equal(t, typed, options.Hosts, []string{want})
		equal(t, typed+" again", resolved(t, options).Hosts, []string{want})
	}
	for _, typed := range []string{"", "other.test/docs", "*.other.test", "a.test,b.test", "a b", "ftp://a.test", "me:hunter2@a.test", "/a"} {
		_, err := sitewalk.Options{Hosts: []string{typed}}.Resolve()
		if !errors.Is(err, sitewalk.ErrInvalid) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", typed, err)
		}
	}
	_, err := sitewalk.Options{Profile: sitewalk.ProfileSiteRead, Hosts: []string{"other.test"}}.Resolve()
	wantError(t, err, "a site read")
}

func TestSeveralHosts(t *testing.T) {
	scenario(t, "each has its root, robots.txt and sitemap, and no secrets", func(w *world) {
		w.serve(Routes{
			origin + "/":                        Links("https://www.other.test/a", "https://sub.other.test/"),
			"https://www.other.test/a":          Links("/private", origin+"/"),
			"https://www.other.test/":           Links(),
			"https://www.other.test/robots.txt": Text("User-agent: *\nDisallow: /private"),
			"https://lone.test/":                Links(),
			"https://lone.test/sitemap.xml":     Sitemap("https://lone.test/listed"),
			"https://lone.test/listed":          Links(),
		})
		w.options.Hosts = []string{"other.test", "lone.test"}
		w.wiring.SecretHeaders = func(context.Context, string) (http.Header, error) {
			return http.Header{"X-Key": {"hunter2hunter2"}}, nil
		}
		crawl := w.crawl()
		w.wantOutcomes(crawl, "/ ok", "https://www.other.test/a ok", "https://www.other.test/ ok",
			"https://www.other.test/private disallowed robots", "https://lone.test/ ok", "https://lone.test/listed ok")
		w.wantIncomplete(crawl)
		equal(w.T, "depth", w.page(crawl, "https://www.other.test/a").Graph.Depth, new(1))
		for _, request := range w.Log() {
			equal(w.T, "the secret at "+request.URL, request.Header.Get("X-Key") != "", strings.HasPrefix(request.URL, origin))
		}

		w.options = sitewalk.Options{Check: []storage.Check{storage.CheckOutside}}
		w.Reset()
		_, err := w.crawler().Check(w.Context(), siteKey, crawl.ID)
		w.must(err)
		equal(w.T, "requests for a further host's page as an outside link", len(w.Requests("other.test/a")), 0)
	})
	scenario(t, "the start URL may redirect to one", func(w *world) {
		w.serve(Routes{origin + "/": Redirect("https://other.test/"), "https://other.test/": Links()})
		w.options.Hosts = []string{"other.test"}
		equal(w.T, "home", w.crawl().Home, "https://other.test/")
	})
}

func TestIncludeDoesNotWidenTheScopeSilently(t *testing.T) {
	scenario(t, "a pattern for another host is refused", func(w *world) {
		w.serve(Routes{"/": Links()})
		for pattern, refused := range map[string]bool{
			`^https://other\.test/`: true, `^https?://(www\.)?other.test/docs/`: true,
			`^https://docs\.example\.test/`: false, `^https://exam`: false, `^https://other\.test/|/docs/`: false,
		} {
			w.options.Include = []string{pattern}
			err := w.crawler().Validate(siteKey, origin)
			equal(w.T, pattern, err != nil && strings.Contains(err.Error(), "--host other.test"), refused)
			w.options.Hosts = []string{"other.test"}
			w.must(w.crawler().Validate(siteKey, origin))
			w.options.Hosts = nil
		}
	})
	scenario(t, "beside a useful one it is logged, once", func(w *world) {
		w.serve(Routes{"/": Links("/a", "/b", "https://other.test/docs/"), "/a": Links()})
		var log strings.Builder
		w.options.Include = []string{`^https://other\.test/`, "/a$", `^https://third\.test/`}
		w.wiring.Logger = slog.New(slog.NewTextHandler(&log, nil))
		equal(w.T, "pages", w.crawl().Counts.OK, 2)
		for _, host := range []string{"other.test", "third.test"} {
			equal(w.T, host, strings.Count(log.String(), "host="+host), 1)
		}
	})
	scenario(t, "one that matches only outside links is logged", func(w *world) {
		w.serve(Routes{"/": Links("/a", "https://other.test/docs/"), "/a": Links()})
		for pattern, warned := range map[string]bool{"/docs/": true, "test/": false} {
			var log strings.Builder
			w.options.Include, w.wiring.Logger = []string{pattern}, slog.New(slog.NewTextHandler(&log, nil))
			w.crawl()
			equal(w.T, pattern, strings.Contains(log.String(), "host=other.test"), warned)
		}
	})
}
