package audit_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// series returns the paths that a format makes of the numbers from 1 to n.
func series(format string, n int) (paths []string) {
	for i := 1; i <= n; i++ {
		paths = append(paths, fmt.Sprintf(format, i))
	}
	return paths
}

// stock gives the shop a homepage, 10 items and 10 notes, each with the markup that a function adds.
func (s *shop) stock(extra func(path string) string) {
	paths := slices.Concat([]string{"/"}, series("/item/%d", 10), series("/note/%d", 10))
	for _, path := range paths {
		kind, _, _ := strings.Cut(path[1:], "/")
		markup := fmt.Sprintf(`<title>The page at %s</title><body class="%s"><div class="%[2]s"><h1>About %[1]s</h1></div>`,
			path, cmp.Or(kind, "home"))
		if path == "/" {
			markup += anchors(paths[1:]...)
		}
		markup += extra(path)
		s.change(testsite.Routes{path: testsite.HTML(markup)})
	}
}

func anchors(urls ...string) (markup string) {
	for _, url := range urls {
		markup += `<a href="` + url + `">To ` + url + "</a> "
	}
	return markup
}

func inFooter(urls ...string) func(string) string {
	return func(string) string { return "<footer>" + anchors(urls...) + "</footer>" }
}

// linksAt gives the links that some pages have.
func linksAt(links map[string][]string) func(string) string {
	return func(path string) string { return anchors(links[path]...) }
}

func causesOf(causes []audit.Cause, rule string) []audit.Cause {
	return slices.DeleteFunc(slices.Clone(causes), func(cause audit.Cause) bool { return cause.Rule != rule })
}

func summaries(causes []audit.Cause) (list []string) {
	for _, cause := range causes {
		list = append(list, cause.Summary)
	}
	slices.Sort(list)
	return list
}

// onlyCause returns the one cause of a rule that is not waived.
func (s *shop) onlyCause(rule string) audit.Cause {
	s.Helper()
	causes := causesOf(s.result.Causes, rule)
	if len(causes) != 1 {
		s.Fatalf("%s has the causes %q", rule, summaries(causes))
	}
	return causes[0]
}

func (s *shop) waiveAs(id string, reach audit.Reach) {
	s.Helper()
	shopMust(audit.WaiveWithReach(s.Context(), s.store, s.result, id, "known", time.Now().Add(24*time.Hour), reach))(s)
}

func (s *shop) openAs(id string, reach audit.Reach) {
	s.Helper()
	shopMust(audit.OpenFixWithReach(s.Context(), s.store, s.result, id, "", reach))(s)
}

// scatter gives each of some notes a dead link of its own.
func scatter(notes int) map[string][]string {
	links := map[string][]string{}
	for i, path := range series("/note/%d", notes) {
		links[path] = []string{fmt.Sprint("/lost-", i+1)}
	}
	return links
}

func TestDeadLinksAreJoinedByTheSmallestEdit(t *testing.T) {
	const answer = ", which answers HTTP 404 Not Found"
	crowded := scatter(6)
	crowded["/item/1"] = series("/x%02d", 40)
	for name, test := range map[string]struct {
		extra func(string) string
		want  []string
	}{
		"one in the footer":   {inFooter("/x"), []string{"Links to /x" + answer + ", in the footer of every page"}},
		"three in the footer": {inFooter("/x", "/y", "/z"), []string{"Broken links in the footer of every page: to /x, /y and /z"}},
		"many on one page, of which one is on another too": {
			linksAt(map[string][]string{"/item/1": series("/x%03d", 424), "/note/1": {"/x001"}}),
			[]string{"Broken links on /item/1 and 1 other page: to /x001, /x002, /x003 and 421 more"},
		},
		"two on the same three pages": {
			linksAt(map[string][]string{"/item/1": {"/x", "/y"}, "/item/2": {"/x", "/y"}, "/item/3": {"/x", "/y"}}),
			[]string{"Broken links on /item/1 and 2 other pages: to /x and /y"},
		},
		"one link of the layout, with a target for each page": {
			func(path string) string { return `<nav><a href="/source` + path + `">See the source</a></nav>` },
			[]string{"Broken links: the link “See the source” in <nav>, on every page"},
		},
		"a few that share no place": {linksAt(scatter(2)), []string{"Links to /lost-1" + answer, "Links to /lost-2" + answer}},
		"many that share no place, beside a page that is full of them": {
			linksAt(crowded),
			[]string{"Broken links on /item/1: to /x01, /x02, /x03 and 37 more", "Broken links: to /lost-1, /lost-2, /lost-3 and 3 more"},
		},
	} {
		shopScenario(t, name, func(s *shop) {
			s.stock(test.extra)
			s.visit()
			causes := causesOf(s.result.Causes, "link.broken")
			s.wantList("the causes", summaries(causes), test.want...)
			stored := shopMust(audit.Load(s.Context(), s.store, s.crawl))(s)
			s.wantList("the stored causes", summaries(stored.Select("link.broken")), test.want...)
			if got, want := audit.CountFindings(causes), s.result.Rule("link.broken").Findings; got != want {
				s.Errorf("the causes have %d of %d findings", got, want)
			}
		})
	}
}

func TestJoiningKeepsSeveritiesApart(t *testing.T) {
	shopScenario(t, "a 404, a 403 and a 401 on one page", func(s *shop) {
		s.stock(linksAt(map[string][]string{"/item/1": {"/x", "/members", "/account"}}))
		s.change(testsite.Routes{"/members": testsite.Respond(403, "No"), "/account": testsite.Respond(401, "Who?")})
		s.visit()
		var got []string
		for _, cause := range causesOf(s.result.Causes, "link.broken") {
			got = append(got, string(cause.Severity)+" "+strings.Fields(cause.Summary)[2])
		}
		s.wantList("the causes", got, "error /x,", "warning /members,")
		if rule := s.result.Rule("http.4xx"); rule.Status != audit.RulePassed {
			s.Errorf("http.4xx is %s", rule.Status)
		}
	})
}

func TestRedirectsOfOneFolderAreOneCause(t *testing.T) {
	shopScenario(t, "302", func(s *shop) {
		s.stock(linksAt(map[string][]string{"/": series("/go/%d", 8)}))
		for i, path := range series("/go/%d", 8) {
			s.change(testsite.Routes{path: testsite.Respond(302, "", fmt.Sprint("Location: /item/", i+1))})
		}
		s.visit()
		s.wantList("the cause", []string{s.onlyCause("redirect.temporary").Summary},
			"Temporary redirects under /go/: /go/1, /go/2, /go/3 and 5 more")
	})
}

func TestAnOwnRulesCauseNamesItsTemplate(t *testing.T) {
	for name, test := range map[string]struct {
		paths      []string
		eachItsOwn bool
		want       string
	}{
		"every item": {series("/item/%d", 10), false, "Has no stock, on every page of the template “T”"},
		"nearly all, and a note": {
			append(series("/item/%d", 9), "/note/1"), false, "Has no stock, on 9 of 10 pages of the template “T” and 1 other page",
		},
		"a cause for each item": {series("/item/%d", 10), true, "Has no stock, on every page of the template “T”"},
		"half of the items":     {series("/item/%d", 5), false, "Has no stock"},
		"the whole site":        {slices.Concat(series("/item/%d", 10), series("/note/%d", 10)), false, "Has no stock, on 20 of 21 pages"},
	} {
		shopScenario(t, name, func(s *shop) {
			s.stock(linksAt(nil))
			s.use(audit.Options{}, shopRule(func(pass *audit.Pass) {
				for _, path := range test.paths {
					fault := audit.Fault{URL: shopURL + path, Message: "Has no stock"}
					if test.eachItsOwn {
						fault.Cause = path
					}
					pass.Report(fault)
				}
			}))
			s.visit()
			cause, template := s.onlyCause("shop.own"), s.finding("shop.own", "/item/1").Template
			want := strings.Replace(test.want, "“T”", "“"+template+"”", 1)
			if cause.Summary != want || cause.Message != "Has no stock" || (cause.Template == template) != (want != test.want) {
				s.Errorf("got %q, want %q; the templates are %+v", cause.Summary, want, s.crawl.Summary.Templates)
			}
		})
	}
}

func TestAJoinedCauseKeepsItsID(t *testing.T) {
	onPage := func(n int) func(string) string { return linksAt(map[string][]string{"/item/1": series("/x%d", n)}) }
	footerBut := func(without int) func(string) string {
		return func(path string) string {
			if slices.Contains(series("/note/%d", without), path) {
				return anchors("/x")
			}
			return anchors("/x", "/y")
		}
	}
	for name, days := range map[string][]func(string) string{
		"a page":    {onPage(2), onPage(3), onPage(1), onPage(2)},
		"a footer":  {footerBut(0), footerBut(3), inFooter("/y"), inFooter("/y", "/z")},
		"scattered": {linksAt(scatter(5)), linksAt(scatter(4)), linksAt(scatter(1)), linksAt(scatter(2))},
	} {
		shopScenario(t, name, func(s *shop) {
			var ids []string
			for _, extra := range days {
				s.stock(extra)
				s.visit()
				ids = append(ids, s.onlyCause("link.broken").ID)
			}
			if len(slices.Compact(slices.Clone(ids))) != 1 {
				s.Errorf("its IDs were %q", ids)
			}
		})
	}
}

func TestAPartOfACauseIsSummedUpAsItIs(t *testing.T) {
	shopScenario(t, "resolved, new and split", func(s *shop) {
		s.stock(linksAt(map[string][]string{"/item/1": {"/v", "/w", "/x", "/y"}}))
		s.visit()
		s.stock(linksAt(map[string][]string{"/item/1": {"/x", "/y", "/z"}}))
		s.visit()
		s.wantList("resolved", summaries(causesOf(s.result.Resolved, "link.broken")), "Broken links on /item/1: to /v and /w")
		cause := s.onlyCause("link.broken")
		if cause.New != 1 || cause.Parts != 3 || len(cause.Split()) != 3 {
			s.Fatalf("got %+v", cause)
		}
		for _, part := range cause.Split() {
			target := slices.Collect(part.Findings())[0].Target
			selected := s.result.Select(audit.CauseID("link.broken", target))
			if len(selected) != 1 || selected[0].ID != part.ID || selected[0].Count != 1 || selected[0].Summary != part.Message {
				s.Errorf("the part %+v is selected as %+v", part, selected)
			}
		}
	})
}

func TestFixesAndWaiversOutlastRegrouping(t *testing.T) {
	alone := linksAt(map[string][]string{"/item/1": {"/x"}})
	pair := linksAt(map[string][]string{"/item/1": {"/x", "/y"}})
	for name, test := range map[string]struct {
		before, after, mended func(string) string
		// shown and future are how many findings each reach covers afterwards, out of all.
		shown, future, all int
	}{
		"a cause is joined with another": {alone, pair, linksAt(map[string][]string{"/item/1": {"/y"}}), 1, 1, 2},
		"and spreads":                    {alone, inFooter("/x", "/y"), inFooter("/y"), 1, 21, 42},
		"a joined cause moves":           {pair, inFooter("/x", "/y", "/z"), inFooter("/z"), 2, 42, 63},
		"a joined cause grows":           {pair, linksAt(map[string][]string{"/item/1": {"/x", "/y", "/z"}}), linksAt(nil), 2, 3, 3},
	} {
		for reach, covered := range map[audit.Reach]int{audit.ReachShown: test.shown, audit.ReachFuture: test.future} {
			shopScenario(t, name+"/"+string(reach), func(s *shop) {
				s.stock(test.before)
				s.visit()
				id := s.onlyCause("link.broken").ID
				s.openAs(id, reach)
				s.waiveAs(id, reach)
				s.stock(test.after)
				detail := fmt.Sprint(covered, " findings")
				if covered == 1 {
					detail = "at " + shopURL + "/item/1"
				}
				s.wantFix(s.visit(), audit.FixStillThere, detail)
				waived, standing := audit.CountFindings(s.result.Waived), audit.CountFindings(causesOf(s.result.Causes, "link.broken"))
				if found := audit.CountFindings(s.result.Select(id)); waived != covered || standing != test.all-covered || found != test.future {
					s.Errorf("%d findings are waived, %d stand and %d are selected", waived, standing, found)
				}
				s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "")
				s.stock(test.mended)
				s.wantFix(s.visit(), audit.FixFixed, "")
				if err := audit.CloseFix(s.Context(), s.store, s.crawl.Site, id); err != nil {
					s.Error(err)
				}
			})
		}
	}
}

func TestARecheckOfAJoinedCauseKeepsToItsFindings(t *testing.T) {
	withFooter := func(links ...string) func(string) string {
		return func(path string) string {
			return linksAt(map[string][]string{"/item/1": links})(path) + inFooter("/terms", "/legal")(path)
		}
	}
	shopScenario(t, "one target is restored and one link removed", func(s *shop) {
		s.stock(withFooter("/x", "/y"))
		s.visit()
		s.openAs(causesOf(s.result.Causes, "link.broken")[1].ID, audit.ReachFuture)
		s.change(testsite.Routes{"/x": shopPage("It is back again")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "at "+shopURL+"/item/1")
		s.stock(withFooter("/x"))
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixFixed, "")
	})
}
