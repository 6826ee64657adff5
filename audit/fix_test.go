package audit_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestAFixFollowsItsFindings(t *testing.T) {
	shopScenario(t, "of a cause, until it regresses", func(s *shop) {
		s.visit()
		shopMust(audit.OpenFixWithReach(s.Context(), s.store, s.result, s.finding("link.broken", "/a").Cause, "", audit.ReachFuture))(s)
		s.wantFix(shopMust(s.auditor.CheckFixes(s.Context(), s.crawl))(s), audit.FixOpen, "")
		s.wantFix(s.visit(), audit.FixStillThere, "2 findings")
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/")})
		s.wantFix(s.visit(), audit.FixStillThere, "at "+shopURL+"/b")
		s.change(testsite.Routes{"/b": shopPage("", "/")})
		s.wantFix(s.visit(), audit.FixFixed, "")
		s.wantFix(s.visit(), audit.FixFixed, "")
		s.change(testsite.Routes{"/": shopPage("The shop's front", "/a", "/b", "/gone")})
		s.wantFix(s.visit(), audit.FixRegressed, "at "+shopURL+"/")
	})
	shopScenario(t, "of one page, whatever the others do", func(s *shop) {
		s.visit()
		s.open(s.finding("link.broken", "/a").ID)
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/")})
		s.wantFix(s.visit(), audit.FixFixed, "")
	})
	shopScenario(t, "and an older crawl does not turn it back", func(s *shop) {
		s.visit()
		first := s.crawl
		s.open("title.missing")
		s.change(testsite.Routes{"/b": shopPage("All about beans", "/")})
		s.visit()
		s.wantFix(shopMust(s.auditor.CheckFixes(s.Context(), first))(s), audit.FixFixed, "")
	})
	shopScenario(t, "until it is closed", func(s *shop) {
		s.visit()
		s.open("title.missing")
		if err := audit.CloseFix(s.Context(), s.store, s.crawl.Site, "title.missing"); err != nil || len(s.visit()) > 0 {
			s.Errorf("closing gave %v, or left the fix", err)
		}
		_, notInAudit := audit.OpenFix(s.Context(), s.store, s.result, "title.long", "")
		if notOpen := audit.CloseFix(s.Context(), s.store, s.crawl.Site, "title.missing"); !errors.Is(notOpen, storage.ErrNotFound) ||
			!errors.Is(notInAudit, storage.ErrNotFound) {
			s.Errorf("got %v and %v", notOpen, notInAudit)
		}
	})
}

func TestNothingIsFixedUnlessTheCrawlLooked(t *testing.T) {
	challenge := testsite.Status(http.StatusForbidden, "Cf-Mitigated: challenge")
	disallow := func(path string) http.HandlerFunc { return testsite.Text("User-agent: *\nDisallow: " + path) }
	for name, c := range map[string]struct {
		rule   string
		change testsite.Routes
		state  audit.FixState
		detail string
	}{
		"the page is taken away": {
			"title.missing", testsite.Routes{
				"/b": nil, "/": shopPage("The shop's front", "/a"), "/sitemap.xml": testsite.Sitemap(shopURL + "/b"),
			}, audit.FixFixed, "",
		},
		"the page is lost, and still linked": {"title.missing", testsite.Routes{"/b": nil}, audit.FixUnknown, "/b was not read: HTTP 404"},
		"the page has moved":                 {"title.missing", testsite.Routes{"/b": testsite.Redirect("/a")}, audit.FixFixed, ""},
		"nothing leads to the page": {
			"title.missing", testsite.Routes{"/": shopPage("The shop's front", "/a")}, audit.FixFixed, "",
		},
		"the page is out of order": {
			"title.missing", testsite.Routes{"/b": testsite.Status(http.StatusInternalServerError)},
			audit.FixUnknown, "/b was not read: HTTP 500",
		},
		"the page wants a password": {
			"title.missing", testsite.Routes{"/b": testsite.Status(http.StatusUnauthorized)}, audit.FixUnknown, "HTTP 401",
		},
		"the page is challenged": {"title.missing", testsite.Routes{"/b": challenge}, audit.FixUnknown, "bot challenge"},
		"the page is disallowed": {
			"title.missing", testsite.Routes{"/robots.txt": disallow("/b")}, audit.FixUnknown, "robots.txt forbids it",
		},
		"it may be behind a hidden page": {
			"title.missing", testsite.Routes{
				"/": shopPage("The shop's front", "/a"), "/robots.txt": disallow("/a"),
			}, audit.FixUnknown, "may lie behind",
		},
		"the page asks for a sign-in": {
			"title.missing", testsite.Routes{"/b": testsite.Status(http.StatusFound, "Location: /a")}, audit.FixUnknown, "sign-in page",
		},
		"the page is blank": {"title.missing", testsite.Routes{"/b": testsite.HTML("")}, audit.FixUnknown, "http.empty"},
		"the page is plain text": {
			"title.missing", testsite.Routes{"/b": testsite.Text("<p>Beans")}, audit.FixUnknown, "no longer sent as HTML",
		},
		"the target is a soft 404": {
			"link.broken", testsite.Routes{"/gone": shopPage("Page not found")}, audit.FixUnknown, "http.soft-404",
		},
		"the target is back":       {"link.broken", testsite.Routes{"/gone": shopPage("Back again")}, audit.FixFixed, ""},
		"the target is challenged": {"link.broken", testsite.Routes{"/gone": challenge}, audit.FixUnknown, "did not read"},
		"the target is disallowed": {
			"link.broken", testsite.Routes{"/robots.txt": disallow("/gone")}, audit.FixUnknown, "/gone was not read",
		},
	} {
		shopScenario(t, name, func(s *shop) {
			s.visit()
			s.open(c.rule)
			s.change(c.change)
			s.wantFix(s.visit(), c.state, c.detail)
			resolved := shopErrors(s.result.Resolved, func(f audit.Finding) bool { return f.Rule == c.rule })
			if (resolved != nil) != (c.state == audit.FixFixed) {
				s.Errorf("the resolved findings are %v", resolved)
			}
		})
	}
	shopScenario(t, "a cap hides the page, and then does not", func(s *shop) {
		s.visit()
		s.open("title.missing")
		s.change(testsite.Routes{"/b": shopPage("All about beans", "/")})
		s.options.MaxPages = 2
		s.wantFix(s.visit(), audit.FixUnknown, "page limit")
		s.options.MaxPages = 0
		s.wantFix(s.visit(), audit.FixFixed, "")
	})
	shopScenario(t, "a pattern hides the target", func(s *shop) {
		s.change(testsite.Routes{"/gone": testsite.Redirect("/")})
		s.visit()
		s.open("redirect.linked")
		s.options.Exclude = []string{"/gone"}
		s.wantFix(s.visit(), audit.FixUnknown, "did not read")
	})
	shopScenario(t, "a change that is no longer news", func(s *shop) {
		s.visit()
		s.change(testsite.Routes{"/a": testsite.HTML("Hidden", "X-Robots-Tag: noindex")})
		s.visit()
		s.open("change.indexability")
		s.wantFix(s.visit(), audit.FixStillThere, "/a")
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/")})
		s.wantFix(s.visit(), audit.FixFixed, "")
	})
	shopScenario(t, "another rule has taken the fault over", func(s *shop) {
		s.change(testsite.Routes{"/sitemap.xml": testsite.Sitemap(shopURL + "/lost")})
		s.visit()
		s.open(s.finding("http.4xx", "/lost").ID)
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/lost")})
		s.wantFix(s.visit(), audit.FixStillThere, "/lost")
	})
}

func TestNothingIsFixedByChangingTheTerms(t *testing.T) {
	alone := testsite.Routes{
		"/sitemap.xml": testsite.Sitemap(shopURL + "/alone"),
		"/robots.txt":  testsite.Text("Sitemap: " + shopURL + "/sitemap.xml"),
		"/alone":       shopPage("", "/"),
	}
	moved := testsite.Routes{"/gone": testsite.Redirect("/")}
	twins := testsite.Routes{"/b": shopPage("All about apples", "/")}
	for name, c := range map[string]struct {
		site       testsite.Routes
		rule, path string
		change     func(*shop)
		state      audit.FixState
		detail     string
	}{
		"sitemaps are not read": {
			alone, "title.missing", "/alone", func(s *shop) { s.options.Order = sitewalk.OrderLinksOnly },
			audit.FixUnknown, "another start, scope or patterns",
		},
		"the sitemap is lost": {
			alone, "graph.orphan", "/alone", func(s *shop) { s.change(testsite.Routes{"/sitemap.xml": nil}) },
			audit.FixUnknown, "may be in a sitemap",
		},
		"a threshold is looser": {
			nil, "content.thin", "/a", func(s *shop) {
				s.use(audit.Options{Thresholds: audit.Thresholds{ThinWords: 1}})
			}, audit.FixUnknown, "thresholds",
		},
		"the link is past the limit": {
			nil, "link.broken", "/a", func(s *shop) { s.options.MaxLinks = 1 }, audit.FixUnknown, "more links",
		},
		"a list leaves the target out": {
			moved, "redirect.linked", "/a", func(s *shop) { s.options.URLs = []string{"/a"} }, audit.FixUnknown, "did not read",
		},
		"the redirect now fails": {
			moved, "redirect.linked", "/a", func(s *shop) { s.change(testsite.Routes{"/gone": nil}) }, audit.FixStillThere, "/a",
		},
		"the redirect is a chain": {moved, "redirect.linked", "/a", func(s *shop) {
			s.change(testsite.Routes{"/gone": testsite.Redirect("/hop"), "/hop": testsite.Redirect("/")})
		}, audit.FixStillThere, "/a"},
		"the link goes past the redirect": {
			moved, "redirect.linked", "/a", func(s *shop) {
				s.change(testsite.Routes{"/a": shopPage("All about apples", "/")})
			}, audit.FixFixed, "",
		},
		"a disallowed page leaves the sitemap": {testsite.Routes{
			"/robots.txt": testsite.Text("User-agent: *\nDisallow: /b"), "/sitemap.xml": testsite.Sitemap(shopURL + "/b"),
		}, "sitemap.bad-url", "/b",
			func(s *shop) { s.change(testsite.Routes{"/sitemap.xml": testsite.Sitemap(shopURL + "/a")}) }, audit.FixFixed, ""},
		"an orphan is deleted beside a disallowed page": {testsite.Routes{
			"/robots.txt": testsite.Text("User-agent: *\nDisallow: /b"), "/sitemap.xml": alone["/sitemap.xml"], "/alone": alone["/alone"],
		}, "graph.orphan", "/alone",
			func(s *shop) { s.change(testsite.Routes{"/sitemap.xml": testsite.Sitemap(shopURL + "/a")}) }, audit.FixFixed, ""},
		"a link is removed where a pattern hides another": {nil, "link.broken", "/a", func(s *shop) {
			s.options.Exclude = []string{"/b$"}
			s.change(testsite.Routes{"/a": shopPage("All about apples", "/")})
		}, audit.FixFixed, ""},
		"the target leads to another site": {
			nil, "link.broken", "/a", func(s *shop) {
				s.change(testsite.Routes{"/gone": testsite.Redirect("https://other.example/")})
			}, audit.FixFixed, "",
		},
		"a soft 404 is now a real one": {
			testsite.Routes{"/gone": shopPage("Page not found")}, "http.soft-404", "/gone",
			func(s *shop) { s.change(testsite.Routes{"/gone": nil}) }, audit.FixFixed, "",
		},
		"the twin is out of order": {
			twins, "title.duplicate", "/a", func(s *shop) {
				s.change(testsite.Routes{"/b": testsite.Status(http.StatusInternalServerError)})
			}, audit.FixUnknown, "/b was not read",
		},
		"the twin is now a copy": {
			twins, "title.duplicate", "/a", func(s *shop) { s.change(testsite.Routes{"/a": twins["/b"]}) }, audit.FixStillThere, "/a",
		},
		"the twin has its own title": {
			twins, "title.duplicate", "/a", func(s *shop) {
				s.change(testsite.Routes{"/b": shopPage("All about beans", "/")})
			}, audit.FixFixed, "",
		},
		"robots.txt fails, and is ignored": {testsite.Routes{
			"/robots.txt": testsite.Text("User-agent: bingbot\nDisallow: /a"),
		}, "ai.search-bot-blocked", "/a", func(s *shop) {
			s.options.IgnoreRobots = true
			s.change(testsite.Routes{"/robots.txt": testsite.Status(http.StatusInternalServerError)})
		}, audit.FixUnknown, "robots.txt could not be read"},
		"one of two crawlers is let in": {testsite.Routes{
			"/robots.txt": testsite.Text("User-agent: bingbot\nUser-agent: YouBot\nDisallow: /a"),
		}, "ai.search-bot-blocked", "/a", func(s *shop) {
			s.change(testsite.Routes{"/robots.txt": testsite.Text("User-agent: YouBot\nDisallow: /a")})
		}, audit.FixStillThere, "/a"},
	} {
		shopScenario(t, name, func(s *shop) {
			s.change(c.site)
			s.visit()
			s.open(s.finding(c.rule, c.path).ID)
			c.change(s)
			s.wantFix(s.visit(), c.state, c.detail)
		})
	}
}

func TestWaivers(t *testing.T) {
	inAWeek := func() time.Time { return time.Now().AddDate(0, 0, 7) }
	shopScenario(t, "hold in later crawls until they expire", func(s *shop) {
		s.visit()
		shopMust(audit.Waive(s.Context(), s.store, s.result, s.finding("link.broken", "/a").ID, "an example", inAWeek()))(s)
		shopMust(audit.Waive(s.Context(), s.store, s.result, "title.missing", "a frame", inAWeek()))(s)
		s.wantList("errors", shopErrors(shopMust(audit.Load(s.Context(), s.store, s.crawl))(s).Causes, nil), "link.broken /b")
		s.visit()
		s.wantList("waived", shopErrors(s.result.Waived, func(f audit.Finding) bool { return f.Waived }),
			"link.broken /a", "title.missing /b")
		if all, _ := s.result.Count(audit.Error); all != 1 || s.result.Resolved != nil {
			s.Errorf("%d errors count, and %d causes are resolved", all, len(s.result.Resolved))
		}
		if err := audit.Unwaive(s.Context(), s.store, s.crawl.Site, "title.missing"); err != nil {
			s.Fatal(err)
		}
		s.wantList("errors", shopErrors(shopMust(audit.Load(s.Context(), s.store, s.crawl))(s).Causes, nil),
			"link.broken /b", "title.missing /b")
		time.Sleep(time.Until(inAWeek()))
		s.wantList("waived after a week", shopErrors(shopMust(audit.Load(s.Context(), s.store, s.crawl))(s).Waived, nil))
		if waivers := shopMust(audit.Waivers(s.Context(), s.store, s.crawl.Site))(s); len(waivers) != 1 || !waivers[0].Expired() {
			s.Errorf("the waivers are %+v", waivers)
		}
	})
	shopScenario(t, "of a lesser rule hide no error under its cause", func(s *shop) {
		s.change(testsite.Routes{"/b": testsite.HTML("<head><div></div><title>All about beans</title></head>")})
		s.visit()
		shopMust(audit.Waive(s.Context(), s.store, s.result, "head.closed-early", "harmless", inAWeek()))(s)
		s.wantList("errors", shopErrors(shopMust(audit.Load(s.Context(), s.store, s.crawl))(s).Causes, nil),
			"head.tag-outside /b", "link.broken /a")
	})
	shopScenario(t, "need a reason and an expiry", func(s *shop) {
		s.visit()
		for reason, expires := range map[string]time.Time{" ": inAWeek(), "for ever": {}, "too late": time.Now()} {
			if _, err := audit.Waive(s.Context(), s.store, s.result, "title.missing",
				reason, expires); !errors.Is(err, sitewalk.ErrInvalid) {
				s.Errorf("%q until %s gave %v", reason, expires, err)
			}
		}
	})
}
