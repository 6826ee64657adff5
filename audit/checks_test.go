package audit_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

var bothChecks = []storage.Check{storage.CheckAssets, storage.CheckOutside}

func illustrated(images ...string) http.HandlerFunc {
	markup := `<title>All about apples</title><h1>Apples</h1><a href="/">Home</a>`
	for _, image := range images {
		markup += fmt.Sprintf(`<img src="%s" alt="An apple">`, image)
	}
	return testsite.HTML(markup)
}

// missingImageScenario starts from a checked shop whose /a shows a missing image, and a fix of that.
func missingImageScenario(t *testing.T, name string, test func(*shop)) {
	shopScenario(t, name, func(s *shop) {
		s.options.Check = bothChecks
		s.change(testsite.Routes{"/a": illustrated("/apple.png?v=1", "/pear.png"), "/pear.png": png(100, "image/png")})
		s.visit()
		s.open(s.finding("asset.broken", "/a").ID)
		test(s)
	})
}

func (s *shop) wantResolvedAssets(want int) {
	s.Helper()
	got := slices.DeleteFunc(shopErrors(s.result.Resolved, nil), func(name string) bool { return !strings.HasPrefix(name, "asset.") })
	if len(got) != want {
		s.Errorf("%v are resolved, want %d", got, want)
	}
}

func (s *shop) checkStored() {
	s.Helper()
	time.Sleep(time.Minute)
	crawler := shopMust(sitewalk.New(s.store, sitewalk.Options{Check: bothChecks}))(s)
	s.crawl = shopMust(crawler.With(s.wiring()).Check(s.Context(), s.crawl.Site, s.crawl.ID))(s)
}

func TestWhatEndsAFindingAboutAnAsset(t *testing.T) {
	live, soft := png(100, "image/png"), testsite.HTML("<!doctype html><html><head><title>Oops</title></head></html>")
	for name, c := range map[string]struct {
		routes testsite.Routes
		want   audit.FixState
	}{
		"nothing changes":             {nil, audit.FixStillThere},
		"the file is restored":        {testsite.Routes{"/apple.png": live}, audit.FixFixed},
		"the reference is removed":    {testsite.Routes{"/a": illustrated()}, audit.FixFixed},
		"the reference is replaced":   {testsite.Routes{"/a": illustrated("/pear.png")}, audit.FixFixed},
		"only its version changes":    {testsite.Routes{"/a": illustrated("/apple.png?v=2")}, audit.FixStillThere},
		"a page answers in its stead": {testsite.Routes{"/apple.png": soft}, audit.FixStillThere},
		"the check cannot tell": {
			testsite.Routes{"/a": illustrated("/apple.png?v=2"), "/apple.png": testsite.Status(http.StatusForbidden)}, audit.FixUnknown,
		},
	} {
		missingImageScenario(t, name, func(s *shop) {
			s.change(c.routes)
			s.wantFix(s.recheck(audit.RecheckOptions{}), c.want, "")
			s.wantFix(s.visit(), c.want, "")
			s.wantResolvedAssets(map[audit.FixState]int{audit.FixFixed: 1}[c.want])
		})
	}
}

func TestCrawlsWithAndWithoutChecks(t *testing.T) {
	missingImageScenario(t, "a finding outlasts a crawl that did not look", func(s *shop) {
		s.options.Check = nil
		s.wantFix(s.visit(), audit.FixOpen, "")
		s.wantResolvedAssets(0)
		if got := s.result.Unchecked(); !slices.Equal(got, bothChecks) || s.result.Unconfirmed > 0 {
			s.Errorf("%v are unchecked, and %d findings unconfirmed", got, s.result.Unconfirmed)
		}
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "")
		s.options.Check = bothChecks
		s.visit()
		if found := s.finding("asset.broken", "/a"); found.New || found.MaybeNew {
			s.Errorf("it is back as %+v", found)
		}
	})
	missingImageScenario(t, "a fix outlasts one too", func(s *shop) {
		s.change(testsite.Routes{"/apple.png": png(100, "image/png")})
		s.wantFix(s.visit(), audit.FixFixed, "")
		s.change(testsite.Routes{"/apple.png": testsite.Status(http.StatusForbidden)})
		s.wantFix(s.visit(), audit.FixFixed, "")
		s.change(testsite.Routes{"/apple.png": nil})
		s.options.Check = nil
		s.wantFix(s.visit(), audit.FixFixed, "")
		s.options.Check = bothChecks
		s.wantFix(s.visit(), audit.FixRegressed, "")
	})
	shopScenario(t, "a first check finds what may be new, and a second what is", func(s *shop) {
		s.change(testsite.Routes{"/a": illustrated("/apple.png")})
		s.visit()
		s.options.Check = bothChecks
		s.visit()
		first := s.finding("asset.broken", "/a")
		s.change(testsite.Routes{"/b": illustrated("/apple.png")})
		s.visit()
		if second := s.finding("asset.broken", "/b"); !first.MaybeNew || !second.New {
			s.Errorf("got %+v and then %+v", first, second)
		}
	})
}

func TestAnAuditIsStaleOnceItsCrawlIsChecked(t *testing.T) {
	shopScenario(t, "it is made again with its options", func(s *shop) {
		s.change(testsite.Routes{"/a": illustrated("/apple.png")})
		s.use(audit.Options{Disable: []string{"title.*"}})
		s.visit()
		s.checkStored()
		if _, err := audit.Load(s.Context(), s.store, s.crawl); !errors.Is(err, storage.ErrNotFound) {
			s.Errorf("Load gives the error %v", err)
		}
		shopMust(audit.LoadOrRun(s.Context(), s.store, s.crawl))(s)
		s.result = shopMust(audit.Load(s.Context(), s.store, s.crawl))(s)
		s.finding("asset.broken", "/a")
		if status := s.result.Rule("title.missing").Status; status != audit.RuleOff {
			s.Errorf("title.missing is %s", status)
		}
	})
	missingImageScenario(t, "a second check of the crawl marks its fixes", func(s *shop) {
		s.change(testsite.Routes{"/apple.png": png(100, "image/png")})
		s.checkStored()
		shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
		s.wantFix(shopMust(s.auditor.CheckFixes(s.Context(), s.crawl))(s), audit.FixFixed, "")
	})
}

func TestARecheckOfAReference(t *testing.T) {
	shopScenario(t, "a restored file mends the pages that are not read, and no other is requested", func(s *shop) {
		s.options.Check = bothChecks
		s.change(testsite.Routes{
			"/a": illustrated("/logo.png", "/pear.png"), "/b": illustrated("/logo.png", "/pear.png"), "/pear.png": png(100, "image/png"),
		})
		s.visit()
		s.open("asset.broken")
		var once sync.Once
		s.change(testsite.Routes{"/logo.png": png(100, "image/png"), "/pear.png": func(http.ResponseWriter, *http.Request) {
			once.Do(func() { s.Error("an image that has no finding was requested") })
		}})
		s.wantFix(s.recheck(audit.RecheckOptions{MaxPages: 1}), audit.FixFixed, "")
	})
	shopScenario(t, "a link that has failed for days is still there", func(s *shop) {
		s.options.Check = bothChecks
		s.change(testsite.Routes{"/a": shopPage("Apples", "https://other.test/down"), "/down": testsite.Status(http.StatusInternalServerError)})
		s.visit()
		time.Sleep(7 * 24 * time.Hour)
		s.visit()
		s.open(s.finding("outside.broken", "/a").ID)
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "")
		s.change(testsite.Routes{"/down": shopPage("Up again")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixFixed, "")
	})
	shopScenario(t, "the next crawl's cache does not undo it", func(s *shop) {
		s.options.Check = bothChecks
		s.change(testsite.Routes{"/a": illustrated("https://cdn.test/pear.png"), "/pear.png": png(600_000, "image/png")})
		s.visit()
		s.open(s.finding("asset.heavy-image", "/a").ID)
		s.change(testsite.Routes{"/pear.png": png(100, "image/png")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixFixed, "")
		s.wantFix(s.visit(), audit.FixFixed, "")
	})
	shopScenario(t, "a redirect whose end is back is fixed", func(s *shop) {
		s.options.Check = bothChecks
		s.change(testsite.Routes{"/a": shopPage("Apples", "/away"), "/away": testsite.Redirect("https://other.test/end")})
		s.visit()
		s.open(s.finding("redirect.broken", "/away").ID)
		s.options.Check = nil
		if s.visit(); s.result.Unconfirmed > 0 {
			s.Errorf("a crawl without checks leaves %d findings unconfirmed", s.result.Unconfirmed)
		}
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixStillThere, "")
		s.change(testsite.Routes{"/end": shopPage("Back")})
		s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixFixed, "")
	})
}

func TestAnOwnRuleReadsReferencesAndHoldsAGateWithoutItsCheck(t *testing.T) {
	rule := shopRule(func(pass *audit.Pass) {
		pass.EachPage(func(page *audit.Page) {
			for _, ref := range pass.References(page) {
				if ref.Result != nil && ref.Result.SniffedType == "image/png" {
					pass.Report(audit.Fault{Message: "Is no WebP", Target: ref.URL})
				}
			}
		})
	})
	rule.NeedsCheck = storage.CheckAssets
	shopScenario(t, "shop", func(s *shop) {
		s.use(audit.Options{}, rule)
		s.change(testsite.Routes{"/a": illustrated("/pear.png"), "/pear.png": png(100, "image/png")})
		s.crawlOnly()
		_, verdict, err := s.auditor.AuditAtGate(s.Context(), s.crawl, nil, audit.Gate{FailOn: audit.Error})
		if err != nil || !strings.Contains(verdict.Unknown, "the assets check was not run") {
			s.Errorf("got %+v and the error %v", verdict, err)
		}
		s.checkStored()
		s.result = shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
		s.finding("shop.own", "/a")
	})
}

func TestAHeavyImageIsNotFixedByLosingItsSize(t *testing.T) {
	for _, rule := range []string{"asset.heavy-image", "asset.heavy-page"} {
		shopScenario(t, rule, func(s *shop) {
			s.options.Check = bothChecks
			s.use(audit.Options{Thresholds: audit.Thresholds{ImageBytes: 2000, PageBytes: 3000}})
			s.change(testsite.Routes{"/a": illustrated("/pear.png"), "/pear.png": png(5000, "image/png")})
			s.visit()
			s.open(s.finding(rule, "/a").ID)
			s.change(testsite.Routes{"/pear.png": unsizedPNG})
			s.wantFix(s.recheck(audit.RecheckOptions{}), audit.FixUnknown, "")
			s.wantFix(s.visit(), audit.FixUnknown, "")
			s.change(testsite.Routes{"/a": illustrated(), "/b": illustrated("/pear.png")})
			s.wantFix(s.visit(), audit.FixFixed, "")
		})
	}
}
