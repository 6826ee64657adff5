package audit_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// hubSite has one way to /leaf, which lacks a title.
func hubSite() testsite.Routes {
	return testsite.Routes{
		"/":     shopPage("The shop's front", "/a", "/b", "/hub"),
		"/hub":  shopPage("The way to the leaf", "/", "/leaf"),
		"/leaf": shopPage("", "/"),
		"/b":    shopPage("All about beans", "/"),
	}
}

func notice(words string) http.HandlerFunc {
	return testsite.HTML("<title>" + words + "</title><p>" + words)
}

// at lists the rules of the findings at a path.
func at(path string, causes []audit.Cause, keep func(audit.Finding) bool) (rules []string) {
	for _, cause := range causes {
		for finding := range cause.Findings() {
			if finding.URL == shopURL+path && (keep == nil || keep(finding)) {
				rules = append(rules, finding.Rule)
			}
		}
	}
	slices.Sort(rules)
	return rules
}

func notKnown(finding audit.Finding) bool { return finding.New || finding.MaybeNew }

func TestAPageBehindOneThatFailsIsNotFixed(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"503":                     testsite.Status(http.StatusServiceUnavailable),
		"500":                     testsite.Status(http.StatusInternalServerError),
		"403":                     testsite.Status(http.StatusForbidden),
		"401":                     testsite.Status(http.StatusUnauthorized),
		"404, and still linked":   testsite.Status(http.StatusNotFound),
		"429":                     testsite.Status(http.StatusTooManyRequests),
		"an empty page":           testsite.HTML(""),
		"an empty 200 of no type": testsite.Status(http.StatusOK),
		"JSON":                    testsite.Respond(http.StatusOK, `{"error":true}`, "Content-Type: application/json"),
		"a notice":                notice("Datenbankfehler"),
		"a temporary redirect":    testsite.Status(http.StatusFound, "Location: /b"),
		"a loop":                  testsite.Redirect("/hub"),
		"no answer":               testsite.HangUp,
	} {
		for _, crawls := range []int{1, 4} {
			shopScenario(t, fmt.Sprint(name, " for ", crawls), func(s *shop) {
				s.change(hubSite())
				s.visit()
				s.open(s.finding("title.missing", "/leaf").ID)
				s.change(testsite.Routes{"/hub": answer})
				for range crawls {
					s.wantFix(s.visit(), audit.FixUnknown, "")
					s.wantList("resolved", slices.Concat(at("/leaf", s.result.Resolved, nil), at("/hub", s.result.Resolved, nil)))
					time.Sleep(24 * time.Hour)
				}
				s.change(hubSite())
				s.wantFix(s.visit(), audit.FixStillThere, "/leaf")
				s.wantList("new", slices.Concat(at("/leaf", s.result.Causes, notKnown), at("/hub", s.result.Causes, notKnown)))
			})
		}
	}
	shopScenario(t, "however long that fails", func(s *shop) {
		s.change(hubSite())
		s.visit()
		s.open(s.finding("title.missing", "/leaf").ID)
		s.change(testsite.Routes{"/hub": testsite.Status(http.StatusForbidden)})
		for range 6 {
			time.Sleep(5 * 24 * time.Hour)
			s.wantFix(s.visit(), audit.FixUnknown, "")
		}
		if rule := s.result.Rule("graph.orphan"); rule.Status != audit.RulePassed {
			s.Errorf("a page that has been locked for a month still leaves orphans %s: %v", rule.Status, rule.Unknown)
		}
	})
	shopScenario(t, "but is once the link is really gone", func(s *shop) {
		s.change(hubSite())
		s.change(testsite.Routes{
			"/a":    shopPage("All about apples", "/loop", "/old"),
			"/loop": testsite.Redirect("/loop"),
			"/old":  testsite.Status(http.StatusInternalServerError),
		})
		s.visit()
		s.open(s.finding("title.missing", "/leaf").ID)
		s.change(testsite.Routes{"/hub": shopPage("The way to the leaf", "/")})
		s.wantFix(s.visit(), audit.FixFixed, "")
	})
	shopScenario(t, "nor one that only a failing sitemap lists", func(s *shop) {
		s.change(testsite.Routes{"/sitemap.xml": testsite.Sitemap(shopURL + "/alone"), "/alone": shopPage("", "/")})
		s.visit()
		s.open(s.finding("title.missing", "/alone").ID)
		s.change(testsite.Routes{"/sitemap.xml": testsite.Status(http.StatusForbidden)})
		s.wantFix(s.visit(), audit.FixUnknown, "/sitemap.xml")
		s.wantFix(s.visit(), audit.FixUnknown, "/sitemap.xml")
	})
}

func TestAStandInNeitherFixesNorBreaksItsPage(t *testing.T) {
	shopScenario(t, "in a crawl", func(s *shop) {
		s.visit()
		s.open(s.finding("title.missing", "/b").ID)
		s.change(testsite.Routes{"/b": notice("Zaraz wracamy")})
		s.wantFix(s.visit(), audit.FixUnknown, "/b")
		s.wantList("new", at("/b", s.result.Causes, shopIsNew), "change.content-lost")
		s.change(testsite.Routes{"/b": shopPage("All about beans", "/")})
		s.wantFix(s.visit(), audit.FixFixed, "")
		s.change(testsite.Routes{"/b": testsite.HTML("<p>Zaraz wracamy")})
		s.wantFix(s.visit(), audit.FixUnknown, "/b")
	})
	shopScenario(t, "in a recheck", func(s *shop) {
		s.visit()
		s.open(s.finding("title.missing", "/b").ID)
		s.change(testsite.Routes{"/b": notice("Zaraz wracamy")})
		s.wantFix(shopMust(s.auditor.Recheck(s.Context(), s.crawl, audit.RecheckOptions{Wiring: s.wiring()}))(s), audit.FixUnknown, "/b")
	})
	shopScenario(t, "in a crawl with other options", func(s *shop) {
		s.visit()
		s.open(s.finding("title.missing", "/b").ID)
		s.change(testsite.Routes{"/b": notice("Zaraz wracamy")})
		s.options.URLs = []string{"/b"}
		s.wantFix(s.visit(), audit.FixUnknown, "/b")
	})
}

func TestOnlyWhatTheBaselineCouldSeeIsNew(t *testing.T) {
	for name, disrupt := range map[string]func(*shop){
		"a cap":          func(s *shop) { s.options.MaxPages = 2 },
		"a 503":          func(s *shop) { s.change(testsite.Routes{"/hub": testsite.Status(http.StatusServiceUnavailable)}) },
		"a 403":          func(s *shop) { s.change(testsite.Routes{"/hub": testsite.Status(http.StatusForbidden)}) },
		"an empty page":  func(s *shop) { s.change(testsite.Routes{"/hub": testsite.HTML("")}) },
		"a first notice": func(s *shop) { s.change(testsite.Routes{"/": notice("Coming soon")}) },
	} {
		shopScenario(t, name, func(s *shop) {
			s.change(hubSite())
			disrupt(s)
			s.visit()
			s.change(hubSite())
			s.options.MaxPages = 0
			s.visit()
			stored := shopMust(audit.Load(s.Context(), s.store, s.crawl))(s)
			s.wantList("new", at("/leaf", stored.Causes, shopIsNew))
			s.wantList("maybe new", shopErrors(stored.Causes,
				func(f audit.Finding) bool { return f.MaybeNew && f.URL == shopURL+"/leaf" }), "title.missing /leaf")
		})
	}
	shopScenario(t, "a limit that is not reached changes nothing", func(s *shop) {
		s.visit()
		s.options.MaxPages = 5000
		s.change(testsite.Routes{"/a": shopPage("", "/", "/gone"), "/b": shopPage("All about beans", "/", "/gone")})
		s.visit()
		s.wantList("new", shopErrors(s.result.Causes, shopIsNew), "title.missing /a")
		s.wantList("resolved", shopErrors(s.result.Resolved, nil), "title.missing /b")
	})
	shopScenario(t, "a trial does not hide the full crawl", func(s *shop) {
		s.visit()
		s.options.MaxPages = 1
		s.visit()
		s.options.MaxPages = 5000
		s.visit()
		if s.result.Baseline != 1 {
			s.Errorf("the baseline is crawl %d", s.result.Baseline)
		}
	})
}

func TestAPageThatLeavesSearchIsNoLongerJudged(t *testing.T) {
	hidden := testsite.HTML(`<h1>About </h1><a href="/">To /</a>`, "X-Robots-Tag: noindex")
	shopScenario(t, "which is not fixed", func(s *shop) {
		s.visit()
		s.open(s.finding("description.missing", "/b").ID)
		s.change(testsite.Routes{"/b": hidden})
		s.wantFix(s.visit(), audit.FixNotJudged, "/b is no longer indexable (noindex)")
		stored := shopMust(audit.Load(s.Context(), s.store, s.crawl))(s)
		s.wantList("resolved", at("/b", stored.Resolved, nil), "link.broken")
		s.wantList("no longer judged", shopErrors(stored.NotJudged, nil), "title.missing /b")
		s.wantFix(s.visit(), audit.FixNotJudged, "")
		s.wantList("no longer judged, a second time", at("/b", s.result.NotJudged, nil))
		s.change(testsite.Routes{"/b": shopPage("", "/")})
		s.wantFix(s.visit(), audit.FixStillThere, "/b")
		s.wantList("new", at("/b", s.result.Causes, notKnown))
	})
	shopScenario(t, "but a canonical does fix a duplicate", func(s *shop) {
		s.change(testsite.Routes{"/b": shopPage("All about apples", "/")})
		s.visit()
		s.open(s.finding("title.duplicate", "/b").ID)
		s.change(testsite.Routes{
			"/b": testsite.HTML(
				`<title>All about apples</title><link rel=canonical href=/a><h1>About All about apples</h1><a href="/">To /</a>`),
		})
		s.wantFix(s.visit(), audit.FixFixed, "")
	})
}

// Every rule is tried, since any that stops firing on a noindex page could be taken for resolved.
func TestNoindexResolvesNoRulesFindings(t *testing.T) {
	all := allFixtures()
	for _, rule := range audit.Rules() {
		i := slices.IndexFunc(all[rule.ID], func(f fixture) bool { return f.urls != nil })
		bubble(t, rule.ID, func(t *testing.T) {
			store := memory.New()
			site, before := visitSite(t, store, all[rule.ID][i].edits...)
			wasNoindex := map[string]bool{}
			for url, page := range site.pages {
				wasNoindex[url] = slices.ContainsFunc(slices.Collect(before.Findings()), func(f audit.Finding) bool {
					return shortURL(f.URL) == url && f.Rule == "index.noindex"
				})
				header("X-Robots-Tag: noindex")(page)
			}
			time.Sleep(time.Hour)
			for _, cause := range site.audit(t, store).Resolved {
				for finding := range cause.Findings() {
					if was, isPage := wasNoindex[shortURL(finding.URL)]; isPage && !was && finding.Rule == rule.ID && finding.Target == "" {
						t.Errorf("%s at %s is resolved", finding.Rule, finding.URL)
					}
				}
			}
		})
	}
}

func TestAWaiverOrFixCoversWhatWasShown(t *testing.T) {
	more := testsite.Routes{"/": shopPage("The shop's front", "/a", "/b", "/c"), "/c": shopPage("", "/", "/gone")}
	for name, c := range map[string]struct {
		rule     string
		byCause  bool
		reach    audit.Reach
		coverage audit.Coverage
	}{
		"a cause with its rule's ID, as shown": {
			"title.missing", true, audit.ReachShown, audit.Coverage{Reach: audit.ReachShown, Shown: 1},
		},
		"a cause":                   {"link.broken", true, "", audit.Coverage{Reach: audit.ReachShown, Shown: 2}},
		"a cause, with future ones": {"link.broken", true, audit.ReachFuture, audit.Coverage{Reach: audit.ReachFuture}},
		"a rule":                    {"link.broken", false, "", audit.Coverage{Reach: audit.ReachFuture}},
	} {
		shopScenario(t, name, func(s *shop) {
			s.visit()
			id := c.rule
			if c.byCause {
				id = s.finding(c.rule, "/b").Cause
			}
			shopMust(audit.WaiveWithReach(s.Context(), s.store, s.result, id, "known", time.Now().AddDate(0, 1, 0), c.reach))(s)
			shopMust(audit.OpenFixWithReach(s.Context(), s.store, s.result, id, "", c.reach))(s)
			s.change(more)
			s.visit()
			future := c.coverage.Reach == audit.ReachFuture
			if shown, later := s.finding(c.rule, "/b").Waived, s.finding(c.rule, "/c").Waived; !shown || later != future {
				s.Errorf("the finding that was shown is waived: %t; the later one: %t", shown, later)
			}
			s.change(testsite.Routes{"/a": shopPage("All about apples", "/"), "/b": shopPage("All about beans", "/")})
			fixes := s.visit()
			if future {
				s.wantFix(fixes, audit.FixStillThere, "/c")
			} else {
				s.wantFix(fixes, audit.FixFixed, "")
			}
			if waiver := shopMust(audit.Waivers(s.Context(), s.store, s.crawl.Site))(s)[0]; waiver.Coverage != c.coverage ||
				fixes[0].Coverage != c.coverage {
				s.Errorf("the waiver covers %+v and the fix %+v", waiver.Coverage, fixes[0].Coverage)
			}
		})
	}
}

func (s *shop) wantAtGate(gate audit.Gate, passes bool) audit.GateVerdict {
	s.Helper()
	s.crawlOnly()
	result, verdict, err := s.auditor.AuditAtGate(s.Context(), s.crawl, nil, gate)
	if err != nil || verdict.Passed != passes {
		s.Fatalf("crawl %d at %+v: %+v, %v", s.crawl.ID, gate, verdict, err)
	}
	s.result = result
	return verdict
}

func TestTheGate(t *testing.T) {
	strict, onlyNew := audit.Gate{FailOn: audit.Error}, audit.Gate{FailOn: audit.Error, OnlyNew: true}
	healthy := testsite.Routes{"/a": shopPage("All about apples", "/"), "/b": shopPage("All about beans", "/")}
	shopScenario(t, "fails again on a second try, until the fault is fixed", func(s *shop) {
		s.change(healthy)
		s.wantAtGate(onlyNew, true)
		s.change(testsite.Routes{"/a": shopPage("", "/")})
		for range 3 {
			s.wantAtGate(onlyNew, false)
		}
		s.change(healthy)
		s.wantAtGate(onlyNew, true)
	})
	shopScenario(t, "also for a change, and whether or not it counts only new findings", func(s *shop) {
		s.change(healthy)
		s.wantAtGate(strict, true)
		s.change(testsite.Routes{
			"/a": testsite.HTML(`<title>All about apples</title><h1>About All about apples</h1><a href="/">To /</a>`,
				"X-Robots-Tag: noindex"),
		})
		for _, gate := range []audit.Gate{strict, strict, onlyNew} {
			s.wantAtGate(gate, false)
		}
	})
	shopScenario(t, "or the crawl is accepted", func(s *shop) {
		s.wantAtGate(onlyNew, false)
		s.wantAtGate(onlyNew, false)
		shopMust(sitewalk.Accept(s.Context(), s.store, s.crawl.Site, s.crawl.ID))(s)
		s.wantAtGate(onlyNew, true)
		s.wantAtGate(strict, false)
	})
	shopScenario(t, "for errors goes by a crawl that failed only for warnings", func(s *shop) {
		s.visit()
		s.change(testsite.Routes{"/a": testsite.HTML(`<title>All about apples</title><a href="/">To /</a><a href="/gone">To /gone</a>`)})
		s.wantAtGate(audit.Gate{FailOn: audit.Warning, OnlyNew: true}, false)
		s.wantAtGate(onlyNew, true)
		if s.result.Baseline != 2 {
			s.Errorf("the baseline is crawl %d", s.result.Baseline)
		}
	})
	challenge := testsite.Status(http.StatusForbidden, "Cf-Mitigated: challenge")
	for name, day := range map[string]testsite.Routes{
		"a firewall":        {"/a": challenge, "/b": challenge},
		"one challenge":     {"/a": challenge},
		"throttling":        {"/a": testsite.Status(http.StatusTooManyRequests)},
		"maintenance":       {"/": notice("Down for maintenance")},
		"a sign-in for all": {"/": testsite.Status(http.StatusFound, "Location: /login"), "/login": notice("Sign in to go on")},
	} {
		shopScenario(t, "does not pass "+name, func(s *shop) {
			s.change(healthy)
			s.wantAtGate(strict, true)
			s.change(day)
			for _, gate := range []audit.Gate{strict, onlyNew, onlyNew} {
				if verdict := s.wantAtGate(gate, false); verdict.Unknown == "" {
					s.Errorf("it gives no reason: %+v", verdict)
				}
			}
		})
	}
	for name, options := range map[string]sitewalk.Options{
		"a page limit": {MaxPages: 1},
		"a list":       {URLs: []string{"/a"}},
		"a pattern":    {Exclude: []string{"/[ab]"}},
	} {
		shopScenario(t, "passes "+name, func(s *shop) {
			s.change(healthy)
			s.visit()
			s.options = options
			s.wantAtGate(strict, true)
		})
	}
}
