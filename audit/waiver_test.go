package audit_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (s *shop) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func TestATallyFollowsTheWaivers(t *testing.T) {
	shopScenario(t, "as they begin and end", func(s *shop) {
		s.visit()
		want := func(when string, errors, resolved int) {
			s.Helper()
			for range 2 {
				tally := shopMust(audit.LoadTally(s.Context(), s.store, s.crawl.Site, s.crawl.ID))(s)
				all, fresh := s.reload().Count(audit.Notice)
				if tally.Errors != errors || tally.Resolved != resolved || tally.Errors+tally.Warnings+tally.Notices != all ||
					tally.Baseline != 0 && tally.New != fresh {
					s.Errorf("%s the tally is %+v, for %d findings and %d new ones", when, tally, all, fresh)
				}
			}
		}
		want("at first", 3, 0)
		s.waiveForAWeek("link.broken", "")
		want("with a waiver", 1, 0)
		s.change(testsite.Routes{"/a": mendedShop["/a"], "/": shopPage("The shop's front", "/a", "/b", "/gone")})
		s.visit()
		want("in the next crawl", 1, 0)
		time.Sleep(waiverSpan)
		want("after its end", 3, 1)
	})
}

func TestAWaiverThatIsTakenBackKeepsItsHistory(t *testing.T) {
	shopScenario(t, "and is restored or made anew", func(s *shop) {
		ctx := s.Context()
		s.visit()
		site, until := s.crawl.Site, time.Now().Add(waiverSpan)
		want := func(open, closed, waived int) {
			s.Helper()
			got := [...]int{
				len(shopMust(audit.Waivers(ctx, s.store, site))(s)), len(shopMust(audit.ClosedWaivers(ctx, s.store, site))(s)),
				audit.CountFindings(s.reload().Waived),
			}
			if got != [...]int{open, closed, waived} {
				s.Errorf("the waivers, closed waivers and waived findings are %d", got)
			}
		}
		s.waiveForAWeek("link.broken", audit.ReachFuture)
		s.must(audit.Unwaive(ctx, s.store, site, "link.broken"))
		if err := audit.Unwaive(ctx, s.store, site, "link.broken"); !errors.Is(err, storage.ErrNotFound) {
			s.Errorf("taking it back again gave %v", err)
		}
		want(0, 1, 0)
		shopMust(audit.ExtendWaiver(ctx, s.store, site, "link.broken", "", until))(s)
		want(1, 0, 2)
		s.must(audit.Unwaive(ctx, s.store, site, "link.broken"))
		if anew := shopMust(audit.AddToWaiver(ctx, s.store, s.result, "link.broken", "again", until, "shown"))(s); anew.Reach != "shown" {
			s.Errorf("it kept the reach of one that was taken back: %+v", anew)
		}
		want(1, 0, 2)
		s.wantHistory(s.caseOfBrokenLinks().WaiverHistory,
			"waived 0-1 2", "unwaived 0-0 0", "extended 0-0 0", "unwaived 0-0 0", "waived 0-1 2")
	})
}

func TestAnEarlierReleasesWaiverNamesItsPages(t *testing.T) {
	mendOne := func(s *shop) {
		s.change(testsite.Routes{"/a": mendedShop["/a"]})
		s.visit()
	}
	for name, c := range map[string]struct {
		before, after func(*shop)
		urls          int
	}{
		"at once":                       {urls: 2},
		"one of which is mended":        {before: mendOne, urls: 2},
		"after a crawl has pruned them": {after: func(s *shop) { mendOne(s); s.deleteCrawl(1) }, urls: 2},
		"as far as they are kept":       {before: func(s *shop) { mendOne(s); s.deleteCrawl(1) }, urls: 1},
	} {
		shopScenario(t, name, func(s *shop) {
			s.visit()
			s.waiveForAWeek("link.broken", audit.ReachShown)
			if c.before != nil {
				c.before(s)
			}
			type document = map[string]json.RawMessage
			s.must(storeio.Update(s.Context(), s.store, s.crawl.Site, "sitewalk/waiver/link.broken", func(d *document) (*document, error) {
				for _, field := range []string{"extent", "history", "remembered"} {
					delete(*d, field)
				}
				return d, nil
			}))
			if c.after != nil {
				c.after(s)
			}
			extent := shopMust(audit.Waivers(s.Context(), s.store, s.crawl.Site))(s)[0].Extent
			if extent == nil || extent.Findings != 2 || len(extent.First) != c.urls || s.caseOfBrokenLinks().Count != c.urls {
				s.Errorf("its extent is %+v", extent)
			}
		})
	}
}

func (s *shop) deleteCrawl(id int64) {
	s.must(archive.New(s.store).DeleteCrawl(s.Context(), s.crawl.Site, id))
}

func TestARecheckOfASiteThatIsDownSaysSo(t *testing.T) {
	shopScenario(t, "and not that a crawl is suspect", func(s *shop) {
		up, down := testsite.Routes{}, testsite.Routes{"/": testsite.HTML("<title>Maintenance</title><p>We will be back soon.")}
		var paths []string
		for name := range strings.SplitSeq("abcdefghijklmnopqrst", "") {
			paths = append(paths, "/"+name)
			up["/"+name], down["/"+name] = shopPage("All about "+name, "/gone"), down["/"]
		}
		up["/"] = shopPage("The shop's front", append(paths, "/gone")...)
		s.change(up)
		s.visit()
		s.open("link.broken")
		s.change(down)
		fixes := s.recheck(audit.RecheckOptions{MaxPages: 50})
		s.wantFix(fixes, audit.FixUnknown, "answered with a stand-in")
		if strings.Contains(fixes[0].Detail, "crawl") {
			s.Errorf("it says %q", fixes[0].Detail)
		}
	})
}
