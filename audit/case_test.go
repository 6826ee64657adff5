package audit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
)

const waiverSpan = 7 * 24 * time.Hour

func (s *shop) reload() *audit.Result {
	s.result = shopMust(audit.Load(s.Context(), s.store, s.crawl))(s)
	return s.result
}

func (s *shop) waiveForAWeek(id string, reach audit.Reach) audit.Waiver {
	waiver := shopMust(audit.WaiveWithReach(s.Context(), s.store, s.result, id, "known", time.Now().Add(waiverSpan), reach))(s)
	s.reload()
	return waiver
}

func (s *shop) caseOfBrokenLinks() *audit.Case {
	return shopMust(audit.LoadCase(s.Context(), s.store, s.crawl.Site, "link.broken", s.reload()))(s)
}

func (s *shop) wantHistory(events []audit.Event, want ...string) {
	s.Helper()
	var got []string
	for _, e := range events {
		got = append(got, strings.Join(strings.Fields(fmt.Sprint(e.Kind, " ", e.State, " ", e.FromCrawl, "-", e.Crawl, " ", e.Findings)), " "))
	}
	s.wantList("the history", got, want...)
}

var mendedShop = testsite.Routes{"/a": shopPage("All about apples", "/"), "/b": shopPage("All about beans", "/")}

func loopingShop() testsite.Routes {
	return testsite.Routes{
		"/gone": testsite.Status(http.StatusMovedPermanently, "Location: /back"),
		"/back": testsite.Status(http.StatusMovedPermanently, "Location: /gone"),
	}
}

func TestAWaiverCoversWhatItsExtentSays(t *testing.T) {
	for _, reach := range []audit.Reach{audit.ReachShown, audit.ReachFuture} {
		shopScenario(t, "of a loop whose own finding is waived already, "+string(reach), func(s *shop) {
			s.change(loopingShop())
			s.visit()
			s.waiveForAWeek(s.finding("redirect.loop", "/gone").ID, "")
			extent := shopMust(s.result.Extent("redirect.loop", reach))(s)
			waiver := s.waiveForAWeek("redirect.loop", reach)
			if waived := audit.CountFindings(s.result.Waived); extent.Findings != 3 || waived != 3 || waiver.Extent.Findings != 3 {
				s.Errorf("it was to cover %d findings, says %q and covers %d", extent.Findings, waiver.Covers(), waived)
			}
		})
	}
	shopScenario(t, "in words", func(s *shop) {
		s.visit()
		s.wantList("the reaches", []string{
			s.waiveForAWeek(s.finding("link.broken", "/a").ID, audit.ReachFuture).Covers(),
			s.waiveForAWeek("link.broken", audit.ReachShown).Covers(), s.waiveForAWeek("link.broken", "").Covers(),
		}, "this finding on this page", "these 2 findings on 2 pages, and no later ones", "these 2 findings on 2 pages, and future ones too")
	})
	shopScenario(t, "in one segment and then another", func(s *shop) {
		s.visit()
		within := func(name string) *audit.Result {
			if _, err := segment.Add(s.Context(), s.store, s.crawl.Site, segment.Segment{Name: name, Patterns: []string{"/" + name}}); err != nil {
				s.Fatal(err)
			}
			return shopMust(s.reload().Filter(s.Context(), s.store, s.crawl, segment.Filter{Segment: name}))(s)
		}
		add := func(name string, reach audit.Reach) string {
			waiver := shopMust(audit.AddToWaiver(s.Context(), s.store, within(name), "link.broken", "known", time.Now().Add(waiverSpan), reach))(s)
			return fmt.Sprint(audit.CountFindings(s.reload().Waived), ": ", waiver.Covers())
		}
		if future := shopMust(within("a").Extent("link.broken", audit.ReachFuture))(s); future.Findings != 2 || future.Within != "" {
			s.Errorf("with future ones it would cover %s", future.Describe())
		}
		s.wantList("the waivers", []string{add("a", "shown"), add("b", "shown"), add("b", "future"), add("a", "shown")},
			`1: this finding on this page of the segment "a", and no later ones`, "2: these 2 findings on 2 pages, and no later ones",
			"2: these 2 findings on 2 pages, and future ones too", "2: these 2 findings on 2 pages, and future ones too")
	})
}

func TestCountsAddUpWithWaivers(t *testing.T) {
	waive := func(s *shop) { s.waiveForAWeek("link.broken", audit.ReachShown) }
	for name, c := range map[string]struct {
		first, later             testsite.Routes
		before, after            func(*shop)
		resolved, waivedResolved int
	}{
		"mended while waived":          {later: mendedShop, before: waive, resolved: 1, waivedResolved: 2},
		"mended after the waiver ends": {later: mendedShop, before: func(s *shop) { waive(s); time.Sleep(waiverSpan) }, resolved: 3},
		"left as it is after its end":  {before: func(s *shop) { waive(s); time.Sleep(waiverSpan) }},
		"waived after the crawl": {
			later: testsite.Routes{"/a": mendedShop["/a"]}, after: func(s *shop) { s.waiveForAWeek("link.broken", "") }, waivedResolved: 1,
		},
		"a link to a waived loop is removed": {
			first: loopingShop(), later: testsite.Routes{"/a": mendedShop["/a"]},
			before: func(s *shop) { s.waiveForAWeek("redirect.loop", "") }, waivedResolved: 1,
		},
		"its page cannot be read": {later: testsite.Routes{"/a": testsite.Status(http.StatusTooManyRequests)}, before: waive},
	} {
		shopScenario(t, name, func(s *shop) {
			s.change(c.first)
			s.visit()
			baseline := s.crawl
			if c.before != nil {
				c.before(s)
			}
			s.change(c.later)
			s.visit()
			if c.after != nil {
				c.after(s)
			}
			now := s.reload()
			resolved, waivedResolved := shopErrors(now.Resolved, nil), shopErrors(now.WaivedResolved, nil)
			if len(resolved) != c.resolved || len(waivedResolved) != c.waivedResolved {
				s.Errorf("%v are resolved, and %v while waived", resolved, waivedResolved)
			}
			was, _ := shopMust(audit.Load(s.Context(), s.store, baseline))(s).Count(audit.Notice)
			open, fresh := now.Count(audit.Notice)
			if gone := audit.CountFindings(now.Resolved) + audit.CountFindings(now.NotJudged) + now.Unconfirmed; was+fresh-gone != open {
				s.Errorf("%d findings, %d new and %d gone make %d", was, fresh, gone, open)
			}
		})
	}
}

func TestAClosedFixKeepsItsHistory(t *testing.T) {
	shopScenario(t, "and is reopened", func(s *shop) {
		ctx := s.Context()
		s.visit()
		site := s.crawl.Site
		for range 2 {
			shopMust(audit.OpenFix(ctx, s.store, s.result, "link.broken", "Sam"))(s)
		}
		s.visit()
		s.visit()
		s.change(mendedShop)
		s.visit()
		if err := audit.CloseFix(ctx, s.store, site, "link.broken"); err != nil {
			s.Fatal(err)
		}
		s.visit()
		s.wantFix(shopMust(audit.ClosedFixes(ctx, s.store, site))(s), audit.FixFixed, "")
		closed := s.caseOfBrokenLinks()
		if findings := closed.Findings(1, 9); closed.Fix.ClosedAt.IsZero() || len(findings) != 1 || !findings[0].Absent || !findings[0].Fixed {
			s.Errorf("the case is %+v, and its second finding %+v", closed, findings)
		}
		for range 2 {
			if fix := shopMust(audit.ReopenFix(ctx, s.store, site, "link.broken"))(s); fix.Note != "Sam" || fix.State != audit.FixOpen {
				s.Errorf("it was reopened as %+v", fix)
			}
		}
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/gone")})
		s.wantFix(s.visit(), audit.FixRegressed, "/a")
		s.wantHistory(s.caseOfBrokenLinks().FixHistory,
			"opened 0-1 2", "checked still_there 2-3 0", "checked fixed 0-4 0", "closed 0-0 0", "reopened 0-0 0", "checked regressed 0-6 0")
		_, err := audit.ReopenFix(ctx, s.store, site, "title.missing")
		if left := shopMust(audit.ClosedFixes(ctx, s.store, site))(s); len(left) > 0 || !errors.Is(err, storage.ErrNotFound) {
			s.Errorf("%v are closed, and reopening another gave %v", left, err)
		}
	})
	shopScenario(t, "when another is opened in its place", func(s *shop) {
		s.visit()
		s.open("link.broken")
		if err := audit.CloseFix(s.Context(), s.store, s.crawl.Site, "link.broken"); err != nil {
			s.Fatal(err)
		}
		s.open("link.broken")
		s.wantHistory(s.caseOfBrokenLinks().FixHistory, "opened 0-1 2", "closed 0-0 0", "opened 0-1 2")
	})
}

func TestACaseSaysWhatCoversEachFinding(t *testing.T) {
	shopScenario(t, "with a waiver's history", func(s *shop) {
		s.visit()
		one := s.finding("link.broken", "/a").ID
		s.open(one)
		s.waiveForAWeek("link.broken", audit.ReachShown)
		s.visit()
		s.change(testsite.Routes{"/b": mendedShop["/b"], "/": shopPage("The shop's front", "/a", "/b", "/gone")})
		s.visit()
		shopMust(audit.ExtendWaiver(s.Context(), s.store, s.crawl.Site, "link.broken", "", time.Now().Add(2*waiverSpan)))(s)
		c := s.caseOfBrokenLinks()
		var rows []string
		for _, f := range c.Findings(0, 9) {
			rows = append(rows, fmt.Sprint(strings.TrimPrefix(f.URL, shopURL), " ", f.FixID == one, " ", f.WaiverID != "", " ", f.Absent))
		}
		slices.Sort(rows)
		s.wantList("the findings", rows, "/ false false false", "/a true true false", "/b false true true")
		s.wantHistory(c.WaiverHistory, "waived 0-1 2", "checked 0-2 2", "checked 0-3 1", "extended 0-0 0")
		if c.Count != 3 || c.Absent != 1 || c.BeyondWaiver != 1 || c.BeyondFix != 2 || c.Waiver.Reason != "known" {
			s.Errorf("the case is %+v", c)
		}
	})
	shopScenario(t, "of an earlier release's fix, without an audit", func(s *shop) {
		s.visit()
		s.open("link.broken")
		s.visit()
		type document = map[string]json.RawMessage
		err := storeio.Update(s.Context(), s.store, s.crawl.Site, "sitewalk/fix/link.broken", func(d *document) (*document, error) {
			delete(*d, "extent")
			delete(*d, "history")
			return d, nil
		})
		if err != nil {
			s.Fatal(err)
		}
		c := shopMust(audit.LoadCase(s.Context(), s.store, s.crawl.Site, "link.broken", nil))(s)
		s.wantHistory(c.FixHistory, "opened 0-0 0", "checked still_there 0-2 0")
		if fix := shopMust(audit.Fixes(s.Context(), s.store, s.crawl.Site))(s)[0]; c.Count != 2 || len(fix.Extent.First) != 2 {
			s.Errorf("the case is %+v, and the fix %+v", c, fix)
		}
	})
}
