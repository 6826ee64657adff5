package audit_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// addForms gives each page a link to a noindex form of its own, which has a dead link and a link to a further page.
func (s *shop) addForms() {
	s.stock(func(path string) string { return `<a rel="nofollow" href="/form?about=` + path + `">Write to us</a>` })
	s.change(testsite.Routes{
		"/form": func(w http.ResponseWriter, r *http.Request) {
			links := anchors("/gone", "/help"+r.FormValue("about"))
			testsite.HTML(`<title>Write to us</title><meta name=robots content=noindex>`+links)(w, r)
		},
		"/help/note/9": shopPage(""),
	})
}

func reportEveryPage(pass *audit.Pass) {
	pass.EachPage(func(*audit.Page) { pass.Report(audit.Fault{Message: "Seen"}) })
}

func isAtForm(f audit.Finding) bool { return strings.Contains(f.URL, "/form?") }

func TestOnlyARuleThatAsksJudgesUtilityPages(t *testing.T) {
	for _, asks := range []bool{false, true} {
		shopScenario(t, "", func(s *shop) {
			s.addForms()
			rule := shopRule(reportEveryPage)
			rule.Utility = asks
			s.use(audit.Options{}, rule)
			s.visit()
			var seen bool
			for finding := range s.result.Findings() {
				seen = seen || isAtForm(finding) && finding.Rule == rule.ID
				if finding.Rule == "link.broken" || finding.Rule == "link.internal-nofollow" {
					s.Errorf("got %+v", finding)
				}
			}
			if status := s.result.Rule("link.broken").Status; seen != asks || status != audit.RulePassed {
				s.Errorf("a rule with Utility %t reported a form: %t; link.broken is %s", asks, seen, status)
			}
		})
	}
}

func TestFindingsAtUtilityURLsAreNeitherResolvedNorUnconfirmed(t *testing.T) {
	for name, path := range map[string]string{"a form": "/form?about=/note/9", "a page behind a skipped form": "/help/note/9"} {
		shopScenario(t, name, func(s *shop) {
			s.addForms()
			rule := shopRule(reportEveryPage)
			rule.Utility, rule.Local = true, true // as every rule was before there were families
			s.use(audit.Options{}, rule)
			s.options.ReadFamilies = true
			s.visit()
			s.open(s.finding(rule.ID, path).ID)
			rule.Utility = false
			s.use(audit.Options{}, rule)
			s.options.ReadFamilies = false
			for day := range 3 {
				s.crawlOnly()
				before := shopMust(archive.New(s.store).Crawl(s.Context(), s.crawl.Site, s.crawl.ID-1))(s)
				s.result = shopMust(s.auditor.AuditAgainst(s.Context(), s.crawl, before))(s)
				s.wantFix(shopMust(s.auditor.CheckFixes(s.Context(), s.crawl))(s), audit.FixNotJudged, "utility URL")
				s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixNotJudged, "utility URL")
				resolved, notJudged := causesOf(s.result.Resolved, rule.ID), causesOf(s.result.NotJudged, rule.ID)
				if len(resolved) > 0 || s.result.Unconfirmed > 0 || (len(notJudged) > 0) != (day == 0) {
					s.Errorf("day %d: %d resolved, %d unconfirmed, %d not judged", day, len(resolved), s.result.Unconfirmed, len(notJudged))
				}
			}
		})
	}
}

func TestARecheckRequestsNoAction(t *testing.T) {
	shopScenario(t, "a finding's target", func(s *shop) {
		rule := shopRule(func(pass *audit.Pass) {
			pass.Report(audit.Fault{URL: pass.Home, Message: "Wrong", Target: shopURL + "/a?add-to-cart=7"})
		})
		rule.Local = true
		s.use(audit.Options{}, rule)
		s.visit()
		s.open(rule.ID)
		s.change(testsite.Routes{"/a": func(_ http.ResponseWriter, r *http.Request) { s.Errorf("%s was requested", r.URL) }})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixNotJudged, "is an action")
	})
}

func TestNofollowLinksThatAreNoFault(t *testing.T) {
	shopScenario(t, "of four, one is", func(s *shop) {
		s.change(testsite.Routes{
			"/": shopPage("The shop's front", "/a", "/b", "/reply"),
			"/a": testsite.HTML(`<title>All about apples</title><a rel=nofollow href="/a#respond">Cancel reply</a>` +
				`<a rel="ugc external nofollow" href="/b">A visitor</a><a rel=nofollow href="/">Home</a>`),
			"/reply": testsite.HTML(`<title>A reply</title><link rel=canonical href=/a><a rel=nofollow href="/a#respond">Cancel reply</a>`),
		})
		s.visit()
		findings := slices.Collect(s.onlyCause("link.internal-nofollow").Findings())
		if len(findings) != 1 || findings[0].Target != shopURL+"/" {
			s.Errorf("got %+v", findings)
		}
	})
}
