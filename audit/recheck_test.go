package audit_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (s *shop) recheck(options audit.RecheckOptions) []audit.Fix {
	s.Helper()
	time.Sleep(time.Minute)
	s.site.Reset()
	options.Wiring = s.wiring()
	return shopMust(s.auditor.Recheck(s.Context(), s.crawl, options))(s)
}

func (s *shop) wantRequests(paths ...string) {
	s.Helper()
	var got []string
	for _, request := range s.site.Log() {
		got = append(got, strings.TrimPrefix(request.URL, shopURL))
	}
	slices.Sort(got)
	s.wantList("requests", got, paths...)
}

func TestRecheck(t *testing.T) {
	shopScenario(t, "fetches only what is involved, at the crawl's pace, and stores no crawl", func(s *shop) {
		s.options.Gap = time.Second
		s.visit()
		s.open("link.broken")
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "2 findings")
		s.wantRequests("/a", "/b", "/gone", "/robots.txt")
		if last := s.site.Log()[3].At; last < 3*time.Second {
			s.Errorf("four requests took %s", last)
		}
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/"), "/b": shopPage("", "/")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixFixed, "")
		s.wantFix(shopMust(s.auditor.CheckFixes(s.Context(), s.crawl))(s), audit.FixFixed, "")
		s.change(testsite.Routes{"/b": shopPage("", "/gone")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixRegressed, "/b")
		if latest := shopMust(archive.New(s.store).Latest(s.Context(), s.crawl.Site))(s); latest.ID != 1 {
			s.Errorf("there is a crawl %d", latest.ID)
		}
	})
	shopScenario(t, "obeys robots.txt", func(s *shop) {
		s.visit()
		s.open("title.missing")
		s.change(testsite.Routes{"/robots.txt": testsite.Text("User-agent: *\nDisallow: /b")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixUnknown, "robots.txt forbids it")
		s.wantRequests("/robots.txt")
	})
	shopScenario(t, "does not guess what only a full crawl can tell", func(s *shop) {
		s.change(testsite.Routes{"/sitemap.xml": testsite.Sitemap(shopURL + "/alone"), "/alone": shopPage("All by itself", "/")})
		s.visit()
		s.open("graph.orphan")
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixUnknown, "only a full crawl")
		s.wantRequests()
		s.wantFix(shopMust(audit.Fixes(s.Context(), s.store, s.crawl.Site))(s), audit.FixOpen, "")
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/alone")})
		s.wantFix(s.visit(), audit.FixFixed, "")
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixFixed, "")
	})
	shopScenario(t, "sees a fault that was fixed and is back", func(s *shop) {
		s.visit()
		s.open("link.broken")
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "at "+shopURL+"/b")
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/gone"), "/b": shopPage("", "/")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "at "+shopURL+"/a")
	})
	shopScenario(t, "knows the homepage behind a redirect", func(s *shop) {
		s.change(testsite.Routes{"/": testsite.Redirect("/a")})
		s.visit()
		s.open("schema.absent")
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "/a")
	})
	shopScenario(t, "does not take a blank target for a fixed one", func(s *shop) {
		s.visit()
		s.open("link.broken")
		s.change(testsite.Routes{"/gone": testsite.HTML("")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixUnknown, "http.empty")
	})
	shopScenario(t, "reads only a few of a page's many targets", func(s *shop) {
		s.change(testsite.Routes{"/a": shopPage("All about apples", testsite.Paths(50)...), "/b": shopPage("", "/")})
		s.visit()
		s.open("link.broken")
		s.wantFix(s.recheck(audit.RecheckOptions{MaxPages: 2}), audit.FixStillThere, "/a")
		if requests := len(s.site.Log()); requests != 4 {
			s.Errorf("it made %d requests", requests)
		}
	})
	shopScenario(t, "cannot see hreflang that a sitemap declares", func(s *shop) {
		link := func(code, path string) string {
			return `<xhtml:link rel="alternate" hreflang="` + code + `" href="` + shopURL + path + `"/>`
		}
		sitemap := func(back string) testsite.Routes {
			return testsite.Routes{"/sitemap.xml": testsite.Text(
				"<urlset><url><loc>" + shopURL + "/a</loc>" + link("en-US", "/a") + link("en-GB", "/b") + "</url>" +
					"<url><loc>" + shopURL + "/b</loc></url><url>" + link("en-GB",
					"/b") + back + "<loc>" + shopURL + "/b</loc></url></urlset>")}
		}
		s.change(testsite.Routes{"/b": shopPage("All about apples", "/")})
		s.change(sitemap(""))
		s.visit()
		if shared := s.result.Rule("title.duplicate"); shared.Status != audit.RulePassed {
			s.Errorf("for translations title.duplicate has %s", shared.Status)
		}
		s.open(s.finding("hreflang.no-return", "/a").ID)
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixUnknown, "only a full crawl")
		s.change(testsite.Routes{"/sitemap.xml": testsite.Status(http.StatusInternalServerError)})
		s.wantFix(s.visit(), audit.FixUnknown, "not every sitemap")
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixUnknown, "only a full crawl")
		s.change(sitemap(link("en-US", "/a")))
		s.wantFix(s.visit(), audit.FixFixed, "")
	})
	shopScenario(t, "does not ask for a URL that has left the site", func(s *shop) {
		s.change(testsite.Routes{"/sitemap.xml": testsite.Sitemap(shopURL + "/lost")})
		s.visit()
		s.open("http.4xx")
		s.change(testsite.Routes{"/sitemap.xml": testsite.Sitemap(shopURL + "/a")})
		s.wantFix(s.visit(), audit.FixFixed, "")
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixFixed, "")
		s.wantRequests()
	})
	shopScenario(t, "reads robots.txt again", func(s *shop) {
		s.change(testsite.Routes{"/robots.txt": testsite.Text("User-agent: *\nDisalow /a /b")})
		s.visit()
		s.open("robots.syntax")
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "robots.txt")
		s.change(testsite.Routes{"/robots.txt": testsite.Status(http.StatusInternalServerError)})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixUnknown, "")
		s.change(testsite.Routes{"/robots.txt": testsite.Text("User-agent: *\nAllow: /")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixFixed, "")
	})
	shopScenario(t, "keeps the thresholds of the audit", func(s *shop) {
		s.use(audit.Options{Thresholds: audit.Thresholds{TitleMaxColumns: 5}})
		s.visit()
		s.open("title.long")
		s.use(audit.Options{})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "2 findings")
	})
	shopScenario(t, "takes the fixes that it is given", func(s *shop) {
		s.visit()
		s.open("link.broken")
		s.open("title.missing")
		s.wantFix(s.recheck(audit.RecheckOptions{IDs: []string{"title.missing"}}), audit.FixStillThere, "/b")
		s.wantRequests("/b", "/robots.txt")
		if _, err := s.auditor.Recheck(s.Context(), s.crawl,
			audit.RecheckOptions{IDs: []string{"h1.missing"}}); !errors.Is(err, storage.ErrNotFound) {
			s.Errorf("a fix that is not open gave %v", err)
		}
	})
	shopScenario(t, "does not run beside a crawl", func(s *shop) {
		s.visit()
		s.open("title.missing")
		if err := s.store.Acquire(s.Context(), storage.Lease{Site: s.crawl.Site, Token: "other", Expires: time.Now().Add(time.Hour)},
			time.Now()); err != nil {
			s.Fatal(err)
		}
		s.site.Reset()
		if _, err := s.auditor.Recheck(s.Context(), s.crawl, audit.RecheckOptions{Wiring: s.wiring()}); !errors.Is(err, storage.ErrLeased) {
			s.Errorf("got %v", err)
		}
		s.wantRequests()
	})
}

func TestRecheckOfACauseOnManyPages(t *testing.T) {
	paths := testsite.Paths(50)
	footer := func(links ...string) testsite.Routes {
		routes := testsite.Routes{"/": shopPage("The shop's front", paths...)}
		for _, path := range paths {
			routes[path] = shopPage("The page "+path, links...)
		}
		return routes
	}
	start := func(s *shop) {
		s.change(footer("/gone"))
		s.visit()
		s.open("link.broken")
	}
	shopScenario(t, "reads a few, and cannot vouch for the rest", func(s *shop) {
		start(s)
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "; 30 more not checked")
		if requests := len(s.site.Log()); requests != 22 {
			s.Errorf("it made %d requests", requests)
		}
		s.change(footer())
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixUnknown, "only a full crawl")
		s.wantFix(s.recheck(audit.RecheckOptions{MaxPages: sitewalk.NoLimit}), audit.FixFixed, "")
	})
	shopScenario(t, "unless the target is back", func(s *shop) {
		start(s)
		s.change(testsite.Routes{"/gone": testsite.Redirect("/")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixFixed, "")
	})
}
