package audit_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestTheBuiltInRulesUseOnlyWhatIsPublic(t *testing.T) {
	read := func(files ...string) (source string) {
		for _, file := range files {
			source += string(shopMust(os.ReadFile(file))(&shop{T: t}))
		}
		return source
	}
	public := regexp.MustCompile(`(?m)^(?:type (\w+) = |\t(\w+) += |func (\w+)\b.* \{ return )engine\.\w+`)
	var names []string
	for _, match := range public.FindAllStringSubmatch(read("rule.go", "options.go"), -1) {
		names = append(names, "engine."+match[1]+match[2]+match[3])
	}
	files, _ := filepath.Glob("internal/rules/*.go")
	source := read(files...)
	used := regexp.MustCompile(`\bengine\.[A-Z]\w*`).FindAllString(source, -1)
	if private := slices.DeleteFunc(slices.Clone(used), func(name string) bool { return slices.Contains(names, name) }); len(private) > 0 {
		t.Errorf("the rules use %v, which package audit does not make public", private)
	}
	if len(used) == 0 || strings.Contains(source, `/internal/model"`) {
		t.Error("the rules must read the crawl through their Pass")
	}
}

func TestOwnRulesTellWhetherAFindingIsFixed(t *testing.T) {
	shouting := shopRule(func(pass *audit.Pass) {
		pass.EachPage(func(page *audit.Page) {
			if strings.HasSuffix(page.Title, "!") {
				pass.Report(audit.Fault{Message: "Its title ends in an exclamation mark"})
			}
		})
	})
	shouting.Local = true
	withHook := shouting
	withHook.StillPresent = func(_ *audit.Pass, r *audit.Record) bool { return r.OK() && strings.Contains(r.Title, "!") }
	for want, rule := range map[audit.FixState]audit.Rule{audit.FixFixed: shouting, audit.FixStillThere: withHook} {
		shopScenario(t, string(want), func(s *shop) {
			s.use(audit.Options{}, rule)
			s.change(testsite.Routes{"/a": shopPage("All about apples!", "/")})
			s.visit()
			s.open(s.finding("shop.own", "/a").ID)
			s.change(testsite.Routes{"/a": shopPage("Apples! All about them", "/")})
			s.wantFix(s.visit(), want, "")
		})
	}
}

func TestAnOwnRuleCanSayThatAPageHasNoContent(t *testing.T) {
	for noContent, want := range map[bool]audit.FixState{false: audit.FixFixed, true: audit.FixUnknown} {
		shopScenario(t, string(want), func(s *shop) {
			rule := shopRule(func(pass *audit.Pass) {
				pass.EachPage(func(page *audit.Page) {
					if page.Title == "All about apples, soon" {
						pass.Report(audit.Fault{Message: "Is only an announcement"})
					}
				})
			})
			rule.NoContent = noContent
			s.use(audit.Options{}, rule)
			s.change(testsite.Routes{"/a": shopPage("Apples", "/")})
			s.visit()
			s.open(s.finding("title.short", "/a").ID)
			s.change(testsite.Routes{"/a": shopPage("All about apples, soon", "/")})
			s.wantFix(s.visit(), want, "")
		})
	}
}

func TestTheAuditNamesNoBuiltInRule(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	engine, _ := filepath.Glob("internal/engine/*.go")
	rules := audit.Rules()
	for _, file := range slices.Concat(files, engine) {
		source := string(shopMust(os.ReadFile(file))(&shop{T: t}))
		source = regexp.MustCompile("//.*|`.*`").ReplaceAllString(source, "")
		for _, rule := range rules {
			group, _, _ := strings.Cut(rule.ID, ".")
			if !strings.HasSuffix(file, "_test.go") && (strings.Contains(source, rule.ID+`"`) || strings.Contains(source, group+`.*"`)) {
				t.Errorf("%s names the rule %s or its group; have the rule declare what it needs", file, rule.ID)
			}
		}
	}
}

func TestRulesShareAFact(t *testing.T) {
	type titles map[string]string
	shopScenario(t, "computed once for each audit", func(s *shop) {
		var computed int
		readTitles := func(pass *audit.Pass) titles {
			computed++
			all := titles{}
			pass.EachPage(func(page *audit.Page) { all[page.URL] = page.Title })
			return all
		}
		first := shopRule(func(pass *audit.Pass) {
			all := audit.Shared(pass, readTitles)
			pass.Finally(func() { pass.Report(audit.Fault{URL: pass.Home, Message: all[shopURL+"/a"]}) })
		})
		second := first
		second.ID = "shop.second"
		s.use(audit.Options{}, first, second)
		s.visit()
		if said := s.finding("shop.second", "/").Message; computed != 1 || said != "All about apples" {
			s.Errorf("it was computed %d times, and the second rule said %q", computed, said)
		}
		s.visit()
		if computed != 2 {
			s.Errorf("two audits computed it %d times", computed)
		}
	})
}

func TestOwnCausesCanBePartOfOthers(t *testing.T) {
	partOf := func(whole string) audit.Rule {
		return shopRule(func(pass *audit.Pass) { pass.Report(audit.Fault{URL: pass.Home, Message: "Wrong", PartOf: whole}) })
	}
	for whole, want := range map[string]string{"title.missing": "title.missing", "not.found": "shop.own", "shop.own": "shop.own"} {
		shopScenario(t, whole, func(s *shop) {
			s.use(audit.Options{}, partOf(audit.CauseID(whole, "")))
			s.visit()
			if got := s.finding("shop.own", "/").Cause; got != want {
				s.Errorf("its cause is %s, want %s", got, want)
			}
		})
	}
	shopScenario(t, "a circle is one cause", func(s *shop) {
		other := partOf("shop.own")
		other.ID = "shop.other"
		s.use(audit.Options{}, partOf(other.ID), other)
		s.visit()
		if a, b := s.finding("shop.own", "/").Cause, s.finding(other.ID, "/").Cause; a != b {
			s.Errorf("the causes are %s and %s", a, b)
		}
	})
}

func (s *shop) measure(records map[string]cruxtest.Record) {
	api := pipes.Serve(s.T, &cruxtest.Server{Key: "key", URLs: records})
	client := shopMust(vitals.New(vitals.Config{Key: "key", BaseURL: "https://crux.test", Transport: api}))(s)
	shopMust(client.Measure(s.Context(), s.store, s.crawl))(s)
}

// describe returns all that a result shows, but for when it was made.
func (s *shop) describe(result *audit.Result) string {
	shown := *result
	shown.AuditedAt = s.crawl.FinishedAt
	return string(shopMust(json.MarshalIndent([]any{shown, slices.Collect(result.Findings())}, "", " "))(s))
}

func TestAnIncrementalAuditRepeatsOnlyTheRulesThatNeedVitals(t *testing.T) {
	for name, baselineAudited := range map[string]bool{"against a stored audit": true, "against a crawl without one": false} {
		shopScenario(t, name, func(s *shop) {
			var pagesShown, surveysRead int
			counter := shopRule(func(pass *audit.Pass) { pass.EachPage(func(*audit.Page) { pagesShown++ }) })
			reader := shopRule(func(pass *audit.Pass) {
				if pass.Vitals() != nil && pass.Baseline != nil {
					surveysRead++
				}
			})
			reader.ID, reader.NeedsVitals = "shop.vitals", true
			s.use(audit.Options{}, counter, reader)
			s.crawlOnly()
			s.measure(map[string]cruxtest.Record{shopURL + "/a": {LCP: 3000}, shopURL + "/b": {LCP: 900}})
			if baselineAudited {
				shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
			}
			s.change(testsite.Routes{"/a": shopPage("All about apples", "/", "/lost")})
			s.crawlOnly()

			incremental := s.auditor.Incremental()
			first := shopMust(incremental.Audit(s.Context(), s.crawl))(s)
			before := s.describe(first)
			s.measure(map[string]cruxtest.Record{shopURL + "/a": {LCP: 900}, shopURL + "/b": {LCP: 5000}})
			pagesShown = 0
			s.result = shopMust(incremental.Audit(s.Context(), s.crawl))(s)
			if pagesShown != 0 || surveysRead != 1 || !s.finding("vitals.lcp", "/b").New || s.describe(first) != before {
				s.Errorf("%d pages were shown and %d surveys read, or a result is wrong", pagesShown, surveysRead)
			}
			stored := shopMust(audit.Load(s.Context(), s.store, s.crawl))(s)
			whole := shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
			for _, result := range []*audit.Result{s.result, stored} {
				if diff := cmp.Diff(s.describe(whole), s.describe(result)); diff != "" {
					s.Errorf("(-whole +incremental):\n%s", diff)
				}
			}
		})
	}
	shopScenario(t, "one that asks for pages sees the same links again", func(s *shop) {
		var linkers []int
		rule := shopRule(func(pass *audit.Pass) {
			pass.EachPage(func(*audit.Page) {})
			pass.Finally(func() { linkers = append(linkers, pass.Record(pass.Home).Linkers) })
		})
		rule.NeedsVitals = true
		s.use(audit.Options{}, rule)
		s.auditor = s.auditor.Incremental()
		s.visit()
		shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
		if !slices.Equal(linkers, []int{2, 2}) {
			s.Errorf("the homepage had %v linkers", linkers)
		}
	})
}
