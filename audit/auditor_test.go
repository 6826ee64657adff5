package audit_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func shopIsNew(finding audit.Finding) bool { return finding.New }

func TestAResultIsStoredAndRepeatable(t *testing.T) {
	shopScenario(t, "without fetching", func(s *shop) {
		s.visit()
		s.site.Reset()
		again, loaded := shopMust(s.auditor.Audit(s.Context(), s.crawl))(s), shopMust(audit.Load(s.Context(), s.store, s.crawl))(s)
		for _, other := range []*audit.Result{again, loaded} {
			if diff := cmp.Diff(slices.Collect(s.result.Findings()), slices.Collect(other.Findings())); diff != "" {
				s.Errorf("findings (-first +other):\n%s", diff)
			}
			if first, second := shopMust(json.Marshal(s.result))(s), shopMust(json.Marshal(other))(s); string(first) != string(second) {
				s.Errorf("the results differ:\n%s\n%s", first, second)
			}
		}
		if log := s.site.Log(); len(log) > 0 {
			s.Errorf("auditing requested %s", log[0].URL)
		}
	})
	shopScenario(t, "and still counts after JSON", func(s *shop) {
		s.visit()
		var decoded audit.Result
		shopMust(0, json.Unmarshal(shopMust(json.Marshal(s.result))(s), &decoded))(s)
		if all, fresh := decoded.Count(audit.Error); all != 3 || fresh != 3 {
			s.Errorf("%d of %d errors are new", fresh, all)
		}
	})
	shopScenario(t, "and goes with its crawl", func(s *shop) {
		s.visit()
		if err := archive.New(s.store).DeleteCrawl(s.Context(), s.crawl.Site, s.crawl.ID); err != nil {
			s.Fatal(err)
		}
		if _, err := audit.Load(s.Context(), s.store, s.crawl); !errors.Is(err, storage.ErrNotFound) {
			s.Errorf("got %v", err)
		}
	})
}

// Fixes and waivers are stored under these.
func TestIDsNeverChange(t *testing.T) {
	shopScenario(t, "golden", func(s *shop) {
		s.visit()
		broken, untitled := s.finding("link.broken", "/a"), s.finding("title.missing", "/b")
		s.wantList("IDs", []string{broken.ID, broken.Cause, untitled.ID, untitled.Cause},
			"d881a8ef9b9bd8c2", "link.broken:2da3afeb50", "fa5ae6f7989cc0f1", "title.missing")
		if other := s.finding("link.broken", "/b"); other.Cause != broken.Cause || other.ID == broken.ID {
			s.Errorf("two links to one target: %+v and %+v", broken, other)
		}
	})
}

func TestCausesRankBySeverityAndThenByLinkScore(t *testing.T) {
	shopScenario(t, "a link on the homepage comes first", func(s *shop) {
		s.change(testsite.Routes{
			"/":  shopPage("The shop's front", "/a", "/b", "/lost-up-front"),
			"/a": shopPage("All about apples", "/", "/a-lost"),
			"/b": shopPage("All about beans", "/", "/a", "/b-lost"),
		})
		s.visit()
		var first []string
		for i, cause := range s.result.Causes {
			if i < 3 {
				first = append(first, strings.Fields(cause.Summary)[2])
			} else if cause.Severity == audit.Error || !s.result.Causes[i-1].Severity.AtLeast(cause.Severity) {
				s.Errorf("%s is out of order", cause.ID)
			}
		}
		s.wantList("the first causes", first, "/lost-up-front,", "/a-lost,", "/b-lost,")
		if group := s.result.Groups()[0]; group.Rule.ID != "link.broken" || len(group.Causes) != 3 || group.URLs != 3 {
			s.Errorf("the first group is %+v", group)
		}
	})
}

func TestNewAndResolvedFindings(t *testing.T) {
	corrected := testsite.Routes{"/a": shopPage("All about apples", "/", "/lost")}
	shopScenario(t, "against the crawl before", func(s *shop) {
		s.visit()
		if all, fresh := s.result.Count(audit.Error); all != 3 || fresh != 3 || shopErrors(s.result.Causes, shopIsNew) != nil {
			s.Errorf("without a baseline %d of %d errors count as new", fresh, all)
		}
		s.change(corrected)
		s.visit()
		s.wantList("new", shopErrors(s.result.Causes, shopIsNew), "link.broken /a")
		s.wantList("resolved", shopErrors(s.result.Resolved, nil), "link.broken /a")
		loaded := shopMust(audit.Load(s.Context(), s.store, s.crawl))(s)
		if all, fresh := loaded.Count(audit.Error); all != 3 || fresh != 1 ||
			loaded.Baseline != 1 || len(shopErrors(loaded.Resolved, nil)) != 1 {
			s.Errorf("%d of %d errors are new since crawl %d", fresh, all, loaded.Baseline)
		}
	})
	shopScenario(t, "against one that was never audited, or one of the caller's", func(s *shop) {
		s.crawlOnly()
		first := s.crawl
		s.change(corrected)
		s.visit()
		s.wantList("new", shopErrors(s.result.Causes, shopIsNew), "link.broken /a")
		s.visit()
		s.wantList("new once more", shopErrors(s.result.Causes, shopIsNew))
		s.wantList("new since the first",
			shopErrors(shopMust(s.auditor.AuditAgainst(s.Context(), s.crawl, first))(s).Causes, shopIsNew), "link.broken /a")
		if _, err := s.auditor.AuditAgainst(s.Context(), first, s.crawl); !errors.Is(err, sitewalk.ErrInvalid) {
			s.Errorf("a later baseline gave %v", err)
		}
	})
	shopScenario(t, "not against a crawl of other pages", func(s *shop) {
		s.visit()
		s.options.Exclude = []string{"/b"}
		s.visit()
		if s.result.Baseline != 0 {
			s.Errorf("the baseline is %d", s.result.Baseline)
		}
	})
	shopScenario(t, "a rule that is switched off resolves nothing", func(s *shop) {
		s.visit()
		s.use(audit.Options{Disable: []string{"link.*"}})
		s.visit()
		s.wantList("errors", shopErrors(s.result.Causes, nil), "title.missing /b")
		if s.result.Resolved != nil || s.result.Rule("link.broken").Status != audit.RuleOff {
			s.Errorf("%d causes are resolved", len(s.result.Resolved))
		}
		s.use(audit.Options{})
		s.visit()
		s.wantList("new once it is on again", shopErrors(s.result.Causes, shopIsNew))
	})
	shopScenario(t, "what two crawls could not read is not new to the third", func(s *shop) {
		s.visit()
		for _, answer := range []http.HandlerFunc{
			testsite.Status(http.StatusForbidden, "Cf-Mitigated: challenge"), testsite.Status(http.StatusForbidden),
		} {
			s.change(testsite.Routes{"/b": answer})
			s.visit()
			if s.result.Unconfirmed == 0 || shopErrors(s.result.Resolved, nil) != nil {
				s.Errorf("%d findings are unconfirmed, and %v resolved", s.result.Unconfirmed, shopErrors(s.result.Resolved, nil))
			}
		}
		s.change(testsite.Routes{"/b": shopPage("", "/", "/gone")})
		s.visit()
		s.wantList("new", shopErrors(s.result.Causes, shopIsNew))
	})
	shopScenario(t, "a warning that becomes an error is new", func(s *shop) {
		s.change(testsite.Routes{"/gone": testsite.Redirect("/hop"), "/hop": testsite.Redirect("/")})
		s.visit()
		s.change(testsite.Routes{"/hop": testsite.Redirect("/third"), "/third": testsite.Redirect("/")})
		s.visit()
		s.wantList("new", shopErrors(s.result.Causes, shopIsNew), "redirect.chain /gone")
	})
	shopScenario(t, "a new token in a link or a file's name is no news", func(s *shop) {
		for _, token := range []string{"aaa111", "bbb222"} {
			s.change(testsite.Routes{
				"/a": testsite.HTML(`<a href="/gone?_wpnonce=` + token + `">Go</a><img src="/logo.` + token + `.png">`),
			})
			s.visit()
		}
		if _, fresh := s.result.Count(audit.Notice); fresh > 0 || s.result.Resolved != nil {
			s.Errorf("%d findings are new, and %d causes resolved", fresh, len(s.result.Resolved))
		}
	})
}

func TestContentRulesDoNotPassWhereNoPageIsIndexable(t *testing.T) {
	shopScenario(t, "a preview whose canonicals name the live site", func(s *shop) {
		s.change(testsite.Routes{"/": testsite.HTML(`<link rel=canonical href="https://live.example/">Hello`)})
		s.visit()
		for _, id := range []string{"title.missing", "title.duplicate"} {
			if rule := s.result.Rule(id); rule.Status != audit.RuleUnknown {
				s.Errorf("%s is %s", id, rule.Status)
			}
		}
	})
}

func shopRule(check func(*audit.Pass)) audit.Rule {
	return audit.Rule{ID: "shop.own", Severity: audit.Error, Title: "Our own", Check: check}
}

func TestOwnRules(t *testing.T) {
	shopScenario(t, "lose no finding but a repeated one", func(s *shop) {
		s.use(audit.Options{Disable: []string{"link.broken", "title.missing"}}, shopRule(func(pass *audit.Pass) {
			for _, message := range []string{"one", "two", "one", "two", "bad \xff\x00 bytes"} {
				pass.Report(audit.Fault{URL: shopURL + "/a", Message: message, Subject: message})
			}
			pass.Unknown("it was dark", shopURL+"/b")
		}))
		s.visit()
		s.wantList("errors", shopErrors(s.result.Causes, nil), "shop.own /a", "shop.own /a", "shop.own /a")
		want := audit.RuleResult{
			ID: "shop.own", Title: "Our own", Status: audit.RuleFailed, Findings: 3, Unknown: []audit.Unknown{
				{Reason: "it was dark", URLs: []string{shopURL + "/b"}},
			},
		}
		if diff := cmp.Diff(want, shopMust(audit.Load(s.Context(), s.store, s.crawl))(s).Rule("shop.own")); diff != "" {
			s.Errorf("(-want +got):\n%s", diff)
		}
	})
	for want, check := range map[string]func(*audit.Pass){
		"rule shop.own: it asked for pages": func(pass *audit.Pass) { pass.Finally(func() { pass.EachPage(func(*audit.Page) {}) }) },
		"rule shop.own: its faults": func(pass *audit.Pass) {
			pass.Report(audit.Fault{URL: shopURL, Message: "One"})
			pass.Report(audit.Fault{URL: shopURL, Message: "Two"})
		},
		"rule shop.own: it read the vitals without": func(pass *audit.Pass) { pass.Vitals() },
		"rule shop.own: no luck": func(pass *audit.Pass) {
			pass.EachPage(func(*audit.Page) { pass.Fail(errors.New("no luck")) })
		},
		"rule shop.own: it reported a fault ": func(pass *audit.Pass) {
			pass.Finally(func() { pass.Report(audit.Fault{Message: "Where?"}) })
		},
	} {
		shopScenario(t, "one that fails leaves the stored audit as it was", func(s *shop) {
			s.visit()
			s.use(audit.Options{}, shopRule(check))
			if _, err := s.auditor.Audit(s.Context(), s.crawl); err == nil || !strings.HasPrefix(err.Error(), want) {
				s.Errorf("got %v, want %s", err, want)
			}
			if stored := shopMust(audit.Load(s.Context(), s.store, s.crawl))(s); len(stored.Causes) != len(s.result.Causes) ||
				stored.Rule("shop.own").ID != "" {
				s.Error("the stored audit changed")
			}
		})
	}
}

func TestWrongOptionsAndRulesAreNamed(t *testing.T) {
	idle := func(*audit.Pass) {}
	for want, config := range map[string]struct {
		options audit.Options
		rule    audit.Rule
	}{
		`"title.lng" is neither`:  {audit.Options{Disable: []string{"title.lng"}}, shopRule(idle)},
		`"titles.*" is neither`:   {audit.Options{Disable: []string{"titles.*"}}, shopRule(idle)},
		"thin_words: -1":          {audit.Options{Thresholds: audit.Thresholds{ThinWords: -1}}, shopRule(idle)},
		"cls: NaN":                {audit.Options{Thresholds: audit.Thresholds{CLS: math.NaN()}}, shopRule(idle)},
		"a group and a name":      {rule: audit.Rule{ID: "Price", Severity: audit.Error, Title: "T", Check: idle}},
		"another with that ID":    {rule: audit.Rule{ID: "link.broken", Severity: audit.Error, Title: "T", Check: idle}},
		`its severity "critical"`: {rule: audit.Rule{ID: "a.b", Severity: "critical", Title: "T", Check: idle}},
		"a Title and a Check":     {rule: shopRule(nil)},
	} {
		if _, err := audit.New(memory.New(), config.options, config.rule); !errors.Is(err, sitewalk.ErrInvalid) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// shopFailingStore fails its nth call of those that an audit makes.
type shopFailingStore struct {
	storage.Storage
	calls chan struct{}
}

var errShopStore = errors.New("the disk is on fire")

func (f shopFailingStore) fail() error {
	select {
	case f.calls <- struct{}{}:
		return nil
	default:
		return errShopStore
	}
}

func (f shopFailingStore) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	pages, err := f.Storage.Pages(ctx, site, crawl, span)
	return pages, errors.Join(err, f.fail())
}

func (f shopFailingStore) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	blobs, err := f.Storage.Blobs(ctx, site, hashes)
	return blobs, errors.Join(err, f.fail())
}

func (f shopFailingStore) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	documents, err := f.Storage.Documents(ctx, query)
	return documents, errors.Join(err, f.fail())
}

func TestAFailedReadIsAnErrorAndNeverAResult(t *testing.T) {
	shopScenario(t, "at each call", func(s *shop) {
		s.change(testsite.Routes{
			"/robots.txt": testsite.Text("User-agent: *\nDisallow: /x"), "/sitemap.xml": testsite.Sitemap(shopURL + "/a"),
		})
		s.visit()
		s.change(testsite.Routes{"/robots.txt": testsite.Text("User-agent: *\nDisallow: /y")})
		s.visit()
		for allowed := range 100 {
			store := shopFailingStore{s.store, make(chan struct{}, allowed)}
			crawl := shopMust(archive.New(store).Crawl(s.Context(), s.crawl.Site, s.crawl.ID))(s)
			result, err := shopMust(audit.New(store, audit.Options{}))(s).Audit(s.Context(), crawl)
			if err == nil {
				if diff := cmp.Diff(s.result.Rules, result.Rules); diff != "" || allowed < 10 {
					s.Errorf("it succeeded with %d calls (-want +got):\n%s", allowed, diff)
				}
				return
			}
			if !errors.Is(err, errShopStore) {
				s.Errorf("with %d calls: %v", allowed, err)
			}
		}
		s.Error("it never succeeded")
	})
}

func TestADeletedCrawlIsNotAuditedUnderItsSuccessorsNumber(t *testing.T) {
	shopScenario(t, "the site is crawled again", func(s *shop) {
		s.crawlOnly()
		deleted := s.crawl
		if err := archive.New(s.store).DeleteSite(s.Context(), deleted.Site); err != nil {
			s.Fatal(err)
		}
		s.crawlOnly()
		if _, err := s.auditor.Audit(s.Context(), deleted); !errors.Is(err, storage.ErrNotFound) {
			s.Errorf("got %v, want it not to be found", err)
		}
	})
}
