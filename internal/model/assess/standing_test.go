package assess_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

var defaults sitewalk.Options

// scenario starts from a site of 41 pages that has been crawled twice.
func scenario(t *testing.T, name string, test func(*world)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, 1, 41)
			w.sitemap = true
			w.crawl(defaults)
			w.wantStanding(w.crawl(defaults), storage.StandingSound)
			test(w)
		})
	})
}

func (w *world) wantStanding(crawl *archive.Crawl, want storage.Standing) {
	w.Helper()
	if got := crawl.Assessment; got.Standing != want || (got.Reason == "") != (want == storage.StandingSound) {
		w.Errorf("crawl %d is %+v, want %s", crawl.ID, got, want)
	}
}

func (w *world) prune() []int64 {
	return must(archive.New(w.store).Prune(w.Context(), siteKey, archive.Policy{KeepCrawls: 1}))(w).Deleted
}

func (w *world) changes(crawl *archive.Crawl) *inventory.Changes {
	return must(inventory.New(w.store, inventory.Config{}).Changes(w.Context(), nil, crawl))(w)
}

func pagesOf(changes *inventory.Changes, kinds ...inventory.ChangeKind) (paths []string) {
	for _, entry := range changes.Entries {
		for _, page := range entry.Pages {
			if slices.Contains(kinds, entry.Kind) {
				paths = append(paths, strings.TrimPrefix(page.URL, origin))
			}
		}
	}
	return paths
}

// everyPage overrides the pages, and leaves the sitemap.
func (w *world) everyPage(answer func(path string) http.HandlerFunc) testsite.Routes {
	routes := testsite.Routes{}
	for _, path := range w.paths() {
		routes[path] = answer(path)
	}
	return routes
}

func TestACrawlUnlikeTheSiteChangesNothing(t *testing.T) {
	same := func(handler http.HandlerFunc) func(*world) testsite.Routes {
		return func(w *world) testsite.Routes { return w.everyPage(func(string) http.HandlerFunc { return handler }) }
	}
	requestID := func(*http.Request) string { return rand.Text() }
	for name, override := range map[string]func(*world) testsite.Routes{
		"one notice for every URL": func(*world) testsite.Routes { return testsite.Routes{"*": notice("Down for maintenance", nil)} },
		"beside the sitemap":       same(notice("ただいまメンテナンス中です", nil)),
		"quoting the path":         same(notice("Техническое обслуживание", quotePath)),
		"with a request's ID":      same(notice("Checking your browser", requestID)),
		"blank":                    same(testsite.HTML("")),
		"a shell":                  same(testsite.HTML(`<title>Shop</title><div id=root></div><script src=/app.js></script>`)),
		"a long parking page": func(w *world) testsite.Routes {
			return same(testsite.HTML("<title>For sale</title><a href=/p1>Buy</a> <a href=/p2>Ask</a> " + w.prose(600)))(w)
		},
		"inside the site's own frame": func(w *world) testsite.Routes {
			footer := w.prose(60)
			return w.everyPage(func(path string) http.HandlerFunc {
				return testsite.HTML(fmt.Sprintf("<title>%s</title><a href=/p1>One</a> <a href=/p2>Two</a><p>Gleich wieder da<footer>%s",
					w.pages[path].title, footer))
			})
		},
		"a temporary redirect to a notice": func(*world) testsite.Routes {
			return testsite.Routes{"*": testsite.Status(http.StatusFound, "Location: /503.html"), "/503.html": notice("Back soon", nil)}
		},
		"a permanent one": func(*world) testsite.Routes {
			return testsite.Routes{"*": testsite.Redirect("/503.html"), "/503.html": notice("Back soon", nil)}
		},
		"all but the homepage missing": func(w *world) testsite.Routes {
			return testsite.Routes{"*": http.NotFound, "/": testsite.HTML(w.pages["/"].html())}
		},
	} {
		scenario(t, name, func(w *world) {
			w.override(override(w))
			for range 2 {
				bad := w.crawl(defaults)
				w.wantStanding(bad, storage.StandingSuspect)
				result := must(w.auditor.Audit(w.Context(), bad))(w)
				if result.Baseline != 2 || result.Resolved != nil || result.NotJudged != nil {
					w.Errorf("against crawl %d, %d causes are resolved", result.Baseline, len(result.Resolved))
				}
				changes := w.changes(bad)
				for _, entry := range changes.Entries {
					if entry.Kind != inventory.ChangeUnknown && entry.Kind != inventory.ChangeStatus {
						w.Errorf("it says that %s", entry.Summary)
					}
				}
				if !strings.Contains(strings.Join(changes.Caveats, " "), bad.Assessment.Reason) {
					w.Errorf("the caveats are %q", changes.Caveats)
				}
			}
			crawls := archive.New(w.store)
			latest := must(crawls.Latest(w.Context(), siteKey))(w)
			searched := must(crawls.LatestWithText(w.Context(), siteKey))(w)
			if deleted := w.prune(); latest.ID != 2 || searched.ID != 2 || !slices.Equal(deleted, []int64{3, 1}) {
				w.Errorf("the latest is %d, %d is searched, and pruning deleted %v", latest.ID, searched.ID, deleted)
			}
			w.override(nil)
			if changes := w.changes(w.crawl(defaults)); changes.Before.ID != 2 || len(changes.Entries) > 0 {
				w.Errorf("afterwards, against crawl %d: %+v", changes.Before.ID, changes.Entries)
			}
		})
	}
}

func TestASmallSiteIsToldFromANoticeToo(t *testing.T) {
	suspended := testsite.HTML(
		`<title>Account suspended</title><a href="/">Home</a> <a href="/help">Help</a> ` + strings.Repeat("Ask your host. ", 60))
	for name, c := range map[string]struct {
		size    int
		routes  testsite.Routes
		options sitewalk.Options
	}{
		"one page":              {1, testsite.Routes{"*": notice("Back soon", nil)}, defaults},
		"two, with a long text": {2, testsite.Routes{"*": suspended}, defaults},
		"ten, with a long text": {10, testsite.Routes{"*": suspended}, defaults},
		"under another name": {
			10, testsite.Routes{"*": notice("Back soon", nil)}, sitewalk.Options{UserAgent: sitewalk.UserAgent{Name: "OtherBot"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, 1, c.size)
				w.crawl(defaults)
				w.override(c.routes)
				w.wantStanding(w.crawl(c.options), storage.StandingSuspect)
			})
		})
	}
}

func TestAPageThatFailsInsideItsTemplateHidesThoseBehindIt(t *testing.T) {
	scenario(t, "", func(w *world) {
		w.pages["/hub"], w.pages["/leaf"] = w.newPage(), w.newPage()
		w.pages["/"].links = append(w.pages["/"].links, "/hub")
		w.pages["/hub"].links = []string{"/", "/p1", "/leaf"}
		w.pages["/leaf"].listed = false
		w.crawl(defaults)
		w.pages["/hub"].text = "Sorry"
		w.pages["/hub"].links = []string{"/", "/p1"}
		if changes := w.changes(w.crawl(defaults)); !slices.Contains(pagesOf(changes, inventory.ChangeUnknown), "/leaf") {
			w.Errorf("got %+v", changes.Entries)
		}
	})
}

func TestARefusalThatIsAcceptedStaysSo(t *testing.T) {
	scenario(t, "", func(w *world) {
		gate := audit.Gate{FailOn: audit.Error, OnlyNew: true}
		verdict := func() audit.GateVerdict {
			_, verdict, err := w.auditor.AuditAtGate(w.Context(), w.crawl(defaults), nil, gate)
			return must(verdict, err)(w)
		}
		w.pages["/"].links = append(w.pages["/"].links, "/login")
		w.override(testsite.Routes{"/login": challenge})
		if got := verdict(); got.Passed || got.Unknown != "/login turned the crawler away" {
			w.Errorf("at first: %+v", got)
		}
		if deleted := w.prune(); !slices.Equal(deleted, []int64{1}) {
			w.Errorf("pruning deleted %v, though the gate needs crawl 2", deleted)
		}
		must(sitewalk.Accept(w.Context(), w.store, siteKey, 3))(w)
		for range 2 {
			if got := verdict(); !got.Passed {
				w.Errorf("once accepted: %+v", got)
			}
		}
	})
}

func TestACrawlThatMissedMuchDisplacesNone(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"challenged": challenge, "forbidden": testsite.Status(http.StatusForbidden),
		"dead": testsite.HangUp, "redirected": testsite.Redirect("/closed"),
	} {
		scenario(t, name, func(w *world) {
			routes := testsite.Routes{"/closed": notice("Closed for now", nil)}
			for _, path := range w.paths()[30:] {
				routes[path] = answer
			}
			w.override(routes)
			crawl := w.crawl(defaults)
			w.wantStanding(crawl, storage.StandingPartial)
			if removed := pagesOf(w.changes(crawl), inventory.ChangeRemoved); removed != nil {
				w.Errorf("it removes %v", removed)
			}
			if deleted := w.prune(); !slices.Equal(deleted, []int64{1}) {
				w.Errorf("pruning deleted %v", deleted)
			}
		})
	}
}

func TestOrdinaryChangesAreBelieved(t *testing.T) {
	each := func(edit func(*world, *page)) func(*world) {
		return func(w *world) {
			for _, path := range w.paths() {
				edit(w, w.pages[path])
			}
		}
	}
	for name, change := range map[string]func(*world){
		"every title is lost": each(func(_ *world, p *page) { p.title = "" }),
		"every page is rewritten": each(func(w *world, p *page) {
			p.title = w.prose(4)
			p.text = w.prose(80)
		}),
		"a long footer is added": func(w *world) { footer := w.prose(400); each(func(_ *world, p *page) { p.text += " " + footer })(w) },
		"a third of the pages go": func(w *world) {
			for _, path := range w.paths()[28:] {
				w.remove(path)
			}
		},
		"every URL moves, without redirects": func(w *world) {
			moved := map[string]*page{}
			rename := strings.NewReplacer("/p", "/new/p")
			for path, p := range w.pages {
				for i, link := range p.links {
					p.links[i] = rename.Replace(link)
				}
				moved[rename.Replace(path)] = p
			}
			w.pages = moved
		},
		"long pages are cut and retitled": func(w *world) {
			for _, path := range w.paths()[30:] {
				w.pages[path].text = w.prose(1000)
			}
			w.crawl(defaults)
			for i, path := range w.paths()[30:] {
				p := w.pages[path]
				p.title = w.prose(4)
				p.text = strings.Join(strings.Fields(p.text)[:60], " ")
				if i%2 == 0 {
					p.text = w.prose(220)
				}
			}
		},
		"a redesign with short texts and no menu": func(w *world) {
			w.pages["/"].links = w.paths()
			for _, path := range w.paths()[1:] {
				*w.pages[path] = page{title: w.prose(4), text: w.prose(50), listed: true}
			}
		},
		"copies that differed by the time stop differing": func(w *world) {
			text := w.prose(200)
			for i, path := range w.paths()[30:] {
				*w.pages[path] = page{title: "Recent changes", text: fmt.Sprint(text, " at 12:0", i), links: []string{"/"}, listed: true}
			}
			w.pages["/"].links = w.paths()
			must(sitewalk.Accept(w.Context(), w.store, siteKey, w.crawl(defaults).ID))(w)
			for _, path := range w.paths()[30:] {
				w.pages[path].text = text + " at 13:00"
			}
		},
		"the homepage redirects by language": func(w *world) {
			w.pages["/en/"] = w.pages["/"]
			w.override(testsite.Routes{"/": testsite.Status(http.StatusFound, "Location: /en/")})
		},
	} {
		scenario(t, name, func(w *world) {
			change(w)
			if crawl := w.crawl(defaults); crawl.Assessment != (storage.Assessment{
				Standing: storage.StandingSound, Reference: crawl.ID - 1,
			}) {
				w.Errorf("got %+v", crawl.Assessment)
			}
		})
	}
}

func TestASiteThatReallyShrankIsAccepted(t *testing.T) {
	shrink := func(w *world) *archive.Crawl {
		for _, path := range w.paths()[5:] {
			w.remove(path)
		}
		crawl := w.crawl(defaults)
		w.wantStanding(crawl, storage.StandingSuspect)
		return crawl
	}
	wantRemoved := func(w *world, crawl *archive.Crawl) {
		w.wantStanding(crawl, storage.StandingSound)
		if removed := pagesOf(w.changes(crawl), inventory.ChangeRemoved); len(removed) != 36 || crawl.Summary.Orphans == nil {
			w.Errorf("%d pages are removed, and the assessment is %+v", len(removed), crawl.Assessment)
		}
		w.wantStanding(w.crawl(defaults), storage.StandingSound)
	}
	scenario(t, "on the user's word", func(w *world) {
		wantRemoved(w, must(sitewalk.Accept(w.Context(), w.store, siteKey, shrink(w).ID))(w))
	})
	scenario(t, "after three crawls and a week, whatever is pruned", func(w *world) {
		shrink(w)
		for range 6 {
			time.Sleep(day)
			w.wantStanding(w.crawl(defaults), storage.StandingSuspect)
			w.prune()
		}
		time.Sleep(day)
		wantRemoved(w, w.crawl(defaults))
	})
	scenario(t, "not after two crawls, however far apart", func(w *world) {
		shrink(w)
		time.Sleep(30 * day)
		w.wantStanding(w.crawl(defaults), storage.StandingSuspect)
	})
	scenario(t, "and a firewall never is", func(w *world) {
		routes := w.everyPage(func(string) http.HandlerFunc { return challenge })
		delete(routes, "/")
		w.override(routes)
		for range 5 {
			time.Sleep(7 * day)
			w.wantStanding(w.crawl(defaults), storage.StandingPartial)
		}
	})
	scenario(t, "nor a crawl that failed", func(w *world) {
		w.override(testsite.Routes{"/": http.NotFound})
		failed, _ := w.crawler(w.store, defaults).Crawl(w.Context(), origin)
		if _, err := sitewalk.Accept(w.Context(), w.store, siteKey, failed.ID); !errors.Is(err, sitewalk.ErrInvalid) {
			w.Errorf("got %v", err)
		}
	})
}

func TestAnOldFaultLeavesResultsKnown(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"a redirect loop": testsite.Redirect("/old"),
		"a 500":           testsite.Status(http.StatusInternalServerError),
		"a 403":           testsite.Status(http.StatusForbidden),
	} {
		scenario(t, name, func(w *world) {
			w.pages["/"].links = append(w.pages["/"].links, "/old")
			w.override(testsite.Routes{"/old": answer})
			w.crawl(defaults)
			w.remove("/p40")
			changes := w.changes(w.crawl(sitewalk.Options{MaxPages: 5000}))
			if removed := pagesOf(changes, inventory.ChangeRemoved, inventory.ChangeUnknown); !slices.Equal(removed, []string{"/p40"}) ||
				len(changes.Caveats) > 0 {
				w.Errorf("got %+v with the caveats %q", changes.Entries, changes.Caveats)
			}
		})
	}
}

func TestTheSummaryAndTheInventoryAgreeOnOrphans(t *testing.T) {
	fails := func(path string, answer http.HandlerFunc) func(*world) {
		return func(w *world) {
			w.pages["/"].links = append(w.pages["/"].links, path)
			w.override(testsite.Routes{path: answer})
		}
	}
	for name, c := range map[string]struct {
		change  func(*world)
		options sitewalk.Options
		certain bool
	}{
		"a loop":              {fails("/new", testsite.Redirect("/new")), defaults, true},
		"a new 503":           {fails("/new", testsite.Status(http.StatusServiceUnavailable)), defaults, false},
		"a page that is 403":  {fails("/p3", testsite.Status(http.StatusForbidden)), defaults, false},
		"kept out alone":      {fails("/robots.txt", testsite.Text("User-agent: SitewalkBot\nDisallow: /p3")), defaults, false},
		"a pattern":           {func(*world) {}, sitewalk.Options{Exclude: []string{"/p40"}}, false},
		"no look at sitemaps": {func(*world) {}, sitewalk.Options{Order: sitewalk.OrderLinksOnly}, false},
	} {
		scenario(t, name, func(w *world) {
			c.change(w)
			crawl := w.crawl(c.options)
			report := must(inventory.New(w.store, inventory.Config{}).Orphans(w.Context(), crawl, inventory.OrphanOptions{}))(w)
			if report.Certain != c.certain || (crawl.Summary.Orphans != nil) != c.certain {
				w.Errorf("the inventory says %q, and the summary has %v", report.Unknown, crawl.Summary.Orphans)
			}
		})
	}
}

func TestCrawlsThatWereStoredWithoutAnAssessmentGetOne(t *testing.T) {
	forget := func(w *world) {
		lease := storage.Lease{Site: siteKey, Token: rand.Text()}
		must(0, w.store.Acquire(w.Context(), lease, time.Now()))(w)
		for _, crawl := range must(w.store.Crawls(w.Context(), siteKey, 100, 100))(w) {
			crawl.Assessment = storage.Assessment{}
			must(0, w.store.Commit(w.Context(), storage.Batch{Lease: lease, Crawl: &crawl}))(w)
		}
	}
	outage := func(w *world) {
		w.override(testsite.Routes{"*": notice("Down for maintenance", nil)})
		w.crawl(defaults)
		w.override(nil)
		forget(w)
	}
	scenario(t, "for pruning", func(w *world) {
		outage(w)
		if deleted := w.prune(); !slices.Equal(deleted, []int64{1}) {
			w.Errorf("pruning deleted %v", deleted)
		}
	})
	scenario(t, "for an audit", func(w *world) {
		outage(w)
		result := must(w.auditor.Audit(w.Context(), must(archive.New(w.store).Crawl(w.Context(), siteKey, 3))(w)))(w)
		if result.Standing != storage.StandingSuspect || result.Resolved != nil {
			w.Errorf("it is %s, and resolves %d causes", result.Standing, len(result.Resolved))
		}
	})
	scenario(t, "from the next crawl", func(w *world) {
		outage(w)
		if reference := w.crawl(defaults).Assessment.Reference; reference != 2 {
			w.Errorf("it is measured against crawl %d", reference)
		}
		w.wantStanding(must(archive.New(w.store).Crawl(w.Context(), siteKey, 3))(w), storage.StandingSuspect)
	})
}
