package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func allowAll(context.Context, string, string) error { return nil }

// wide is a homepage that links to n pages, each of which takes 100 ms.
func wide(n int) Routes {
	routes := Routes{"/": Links(Paths(n)...)}
	for _, path := range Paths(n) {
		routes[path] = Slow(100*ms, HTML(path))
	}
	return routes
}

func TestRequestsInFlight(t *testing.T) {
	for name, test := range map[string]struct {
		options sitewalk.Options
		want    int
	}{
		"an audit has four":          {sitewalk.Options{}, 4},
		"an inventory has five":      {sitewalk.Options{Profile: sitewalk.ProfileInventory, Gap: sitewalk.NoLimit}, 5},
		"a site read has one":        {sitewalk.Options{Profile: sitewalk.ProfileSiteRead, Gap: sitewalk.NoLimit}, 1},
		"the number is an option":    {sitewalk.Options{MaxPerHost: 20}, 20},
		"the pool bounds every host": {sitewalk.Options{MaxInFlight: 2}, 2},
	} {
		scenario(t, name, func(w *world) {
			w.options, w.wiring.Authorize = test.options, allowAll
			w.serve(wide(40)).crawl()
			equal(w.T, "most in flight", mostInFlight(w.Log()), test.want)
		})
	}
	for other, want := range map[string]int{"www": 4, "blog": 8} {
		scenario(t, fmt.Sprintf("with %s there are %d", other, want), func(w *world) {
			routes, links := wide(20), []string(nil)
			for _, path := range Paths(20) {
				links = append(links, path, "//"+other+".example.test"+path)
			}
			routes["/"] = Links(links...)
			w.serve(routes).crawl()
			equal(w.T, "most in flight", mostInFlight(w.Log()), want)
		})
	}
	scenario(t, "two crawls of one host share its gate", func(w *world) {
		crawler := w.serve(wide(20)).crawler()
		var crawls sync.WaitGroup
		for _, customer := range []string{"one", "two"} {
			crawls.Go(func() {
				if crawl, err := crawler.CrawlAs(w.Context(), customer, origin); err != nil || crawl.Counts.OK != 21 {
					w.Errorf("%s: got %+v, %v", customer, crawl, err)
				}
			})
		}
		crawls.Wait()
		equal(w.T, "most in flight", mostInFlight(w.Log()), 4)
		equal(w.T, "requests for one page", len(w.Requests("/p20")), 2)
	})
}

func TestGapBetweenRequests(t *testing.T) {
	// Every kind of request: robots.txt, sitemaps, hops, a retry, and the www twin.
	everyKind := func(robots string) Routes {
		return Routes{
			"/robots.txt":  Text(robots + "\nSitemap: https://example.test/index.xml"),
			"/index.xml":   SitemapIndex(origin + "/pages.xml"),
			"/pages.xml":   Sitemap(origin+"/a", origin+"/b"),
			"/":            Links("/hop", "/again", "//www.example.test/c"),
			"/hop":         Redirect("/d"),
			"/again":       InTurn(Status(503), HTML("")),
			"*":            HTML(""),
			"/sitemap.xml": Status(404),
		}
	}
	for name, test := range map[string]struct {
		profile sitewalk.Profile
		delay   string
		want    time.Duration
	}{
		"an audit leaves none":                      {sitewalk.ProfileAudit, "", 0},
		"an inventory leaves 200 ms":                {sitewalk.ProfileInventory, "", 200 * ms},
		"a site read leaves 1 s":                    {sitewalk.ProfileSiteRead, "", time.Second},
		"an audit honours Crawl-delay":              {sitewalk.ProfileAudit, "2", 2 * time.Second},
		"an audit honours it up to 5 s":             {sitewalk.ProfileAudit, "30", 5 * time.Second},
		"an inventory honours it up to 60 s":        {sitewalk.ProfileInventory, "60", time.Minute},
		"a site read honours it over 1 s":           {sitewalk.ProfileSiteRead, "1.5", 1500 * ms},
		"a site read is not hurried by a short one": {sitewalk.ProfileSiteRead, "0.1", time.Second},
	} {
		scenario(t, name, func(w *world) {
			w.options.Profile, w.wiring.Authorize = test.profile, allowAll
			crawl := w.serve(everyKind("User-agent: *\nCrawl-delay: " + test.delay)).crawl()
			equal(w.T, "pages and requests", []int{crawl.Counts.OK, len(w.Log())}, []int{6, 12})
			for i, request := range w.Log()[1:] {
				if gap := request.At - w.Log()[i].At; gap < test.want {
					w.Errorf("%s came %s after the request before", request.URL, gap)
				}
			}
			equal(w.T, "the shortest gap", slices.Min(gaps(w.Log())), test.want)
		})
	}
	for _, profile := range []sitewalk.Profile{sitewalk.ProfileInventory, sitewalk.ProfileSiteRead} {
		scenario(t, "a Crawl-delay over 60 s ends an "+string(profile)+" as incomplete", func(w *world) {
			w.options.Profile, w.wiring.Authorize = profile, allowAll
			crawl := w.serve(everyKind("User-agent: *\nCrawl-delay: 61")).crawl()
			w.wantRequests("/robots.txt")
			w.wantIncomplete(crawl, storage.ReasonCrawlDelay)
		})
	}
	scenario(t, "a Crawl-delay ends when its line is removed", func(w *world) {
		crawler := w.serve(Routes{"/": HTML(""), "/robots.txt": InTurn(Text("User-agent: *\nCrawl-delay: 3"), Text(""))}).crawler()
		for range 2 {
			_, err := crawler.Crawl(w.Context(), origin)
			w.must(err)
		}
		equal(w.T, "gaps", gaps(w.Log()), []time.Duration{3 * time.Second, 3 * time.Second, 3 * time.Second, 0, 0})
	})
	scenario(t, "the gap holds from one crawl to the next", func(w *world) {
		w.options.Gap = time.Second
		crawler := w.serve(Routes{"/": HTML("")}).crawler()
		for range 2 {
			_, err := crawler.Crawl(w.Context(), origin)
			w.must(err)
		}
		equal(w.T, "gaps", gaps(w.Log()), slices.Repeat([]time.Duration{time.Second}, 5))
	})
}

func TestRefusals(t *testing.T) {
	for _, status := range []int{429, 430, 500, 502, 503} {
		scenario(t, fmt.Sprint(status, " pauses the host, halves the requests in flight, and they climb back"), func(w *world) {
			routes := wide(80)
			routes["/p9"] = InTurn(Slow(50*ms, Status(status)), routes["/p9"])
			crawl := w.serve(routes).crawl()
			equal(w.T, "pages", crawl.Counts.OK, 81)
			w.wantIncomplete(crawl)
			refused := w.Requests("/p9")[0].At + 50*ms
			after := slices.DeleteFunc(w.Log(), func(r Request) bool { return r.At < refused })
			equal(w.T, "the pause", after[0].At-refused, 500*ms)
			equal(w.T, "most in flight for the next ten", mostInFlight(after[:10]), 2)
			equal(w.T, "most in flight for ten more", mostInFlight(after[:20]), 3)
			equal(w.T, "most in flight in the end", mostInFlight(after), 4)
		})
	}
	scenario(t, "there is always one in flight", func(w *world) {
		routes := wide(20)
		var asked atomic.Int32
		for path, page := range routes {
			routes[path] = func(rw http.ResponseWriter, r *http.Request) {
				if n := asked.Add(1); n > 1 && n <= 7 {
					Slow(100*ms, Status(429))(rw, r)
				} else {
					page(rw, r)
				}
			}
		}
		equal(w.T, "pages", w.serve(routes).crawl().Counts.OK, 21)
		equal(w.T, "most in flight after the refusals", mostInFlight(w.Log()[6:16]), 1)
	})
	scenario(t, "retries back off exponentially, and throttling is never broken", func(w *world) {
		crawl := w.serve(Routes{"/": Links("/busy"), "/busy": Status(429)}).crawl()
		equal(w.T, "gaps", gaps(w.Requests("/busy")), []time.Duration{500 * ms, time.Second, 2 * time.Second, 4 * time.Second})
		w.wantOutcomes(crawl, "/ ok", "/busy refused throttled")
		w.wantIncomplete(crawl, storage.ReasonThrottled)
		equal(w.T, "broken links", w.page(crawl, "/").Graph.BrokenLinks, nil)
	})
	for value, want := range map[string]time.Duration{
		"7": 7 * time.Second, "180": 3 * time.Minute, "86400": 3 * time.Minute, "99999999999999999999": 3 * time.Minute,
		"Sat, 01 Jan 2000 00:00:30 GMT": 30 * time.Second, "Fri, 31 Dec 1999 00:00:00 GMT": 500 * ms, "soon": 500 * ms, "-5": 500 * ms,
	} {
		for _, status := range []int{429, 503} {
			scenario(t, fmt.Sprint(status, " with Retry-After ", value), func(w *world) {
				routes := wide(12)
				routes["/p1"] = InTurn(Slow(time.Nanosecond, Status(status, "Retry-After: "+value)), HTML(""))
				equal(w.T, "pages", w.serve(routes).crawl().Counts.OK, 13)
				refused := w.Requests("/p1")[0].At
				next := slices.IndexFunc(w.Log(), func(r Request) bool { return r.At > refused })
				equal(w.T, "the whole host's pause", (w.Log()[next].At - refused).Round(ms), want)
			})
		}
	}
	for _, header := range []string{"Cf-Mitigated: challenge", "X-Amzn-Waf-Action: challenge", "X-Vercel-Mitigated: challenge"} {
		for _, status := range []int{202, 403, 429} {
			scenario(t, fmt.Sprint(status, " with ", header, " is refused and not retried"), func(w *world) {
				crawl := w.serve(Routes{
					"/": Links("/x"), "/x": Respond(status, `<a href="/solve">`, header, "Content-Type: text/html"),
				}).crawl()
				w.wantOutcomes(crawl, "/ ok", "/x refused challenge")
				w.wantRequests("/robots.txt", "/", "/x", "/sitemap.xml")
			})
		}
	}
}

func TestChallengesThatOtherFirewallsSet(t *testing.T) {
	const imperva = `<script src="/_Incapsula_Resource?SWJIYLWA=1"></script>`
	article := strings.Repeat("<p>About firewalls.", 200)
	for name, test := range map[string]struct {
		page http.HandlerFunc
		want string
	}{
		"SiteGround":   {Respond(202, `<meta http-equiv=refresh content="0;/solve">`, "Sg-Captcha: challenge"), "refused challenge"},
		"DataDome":     {Status(403, "X-Dd-B: 1"), "refused challenge"},
		"Anubis":       {HTML(`<script id="anubis_challenge" type="application/json">{}</script>` + article), "refused challenge"},
		"Imperva":      {HTML(`<META NAME="robots" CONTENT="noindex,nofollow">` + imperva), "refused challenge"},
		"Sucuri":       {Respond(307, "<script>var a,sucuri_cloudproxy_js=''</script>"), "refused challenge"},
		"PerimeterX":   {Respond(403, zipped(`<div id="px-captcha">`), "Content-Encoding: gzip"), "refused challenge"},
		"a plain 403":  {Respond(403, "Members only"+imperva), "broken http_4xx"},
		"a widget":     {HTML(`<form><div class="g-recaptcha cf-turnstile" id="px-captcha"></div></form>`, "X-Datadome: protected"), "ok"},
		"a real page":  {HTML(`<meta name=robots content=noindex>` + imperva + article), "ok"},
		"a short one":  {HTML(`<meta name=robots content=noindex><title>Thank you</title>` + imperva), "ok"},
		"a quoted one": {HTML(`<pre>&lt;script id="anubis_challenge"> ,sucuri_cloudproxy_js=''</pre>` + article), "ok"},
	} {
		scenario(t, name+" is "+test.want, func(w *world) {
			w.wantOutcomes(w.serve(Routes{"/": Links("/x"), "/x": test.page}).crawl(), "/ ok", "/x "+test.want)
			w.wantRequests("/robots.txt", "/", "/x", "/sitemap.xml")
		})
	}
}

// failing is wide(n), whose every page fails so while down reports true.
func failing(n int, failure http.HandlerFunc, down func() bool) Routes {
	routes := wide(n)
	for path, page := range routes {
		routes[path] = func(w http.ResponseWriter, r *http.Request) {
			if down() {
				failure(w, r)
			} else {
				page(w, r)
			}
		}
	}
	return routes
}

func TestFailingHostsAndBrokenPages(t *testing.T) {
	failures := map[string]http.HandlerFunc{"429": Status(429), "500": Status(500), "503": Status(503), "hanging up": HangUp}
	for name, failure := range failures {
		scenario(t, "a host that keeps "+name+" is given up on", func(w *world) {
			var asked atomic.Int32
			crawl := w.serve(failing(100, failure, func() bool { return asked.Add(1) > 10 })).crawl()
			if len(w.Log()) > 30 {
				w.Errorf("the host got %d requests", len(w.Log()))
			}
			equal(w.T, "ok, broken, refused", []int{crawl.Counts.OK, crawl.Counts.Broken, crawl.Counts.Refused}, []int{10, 0, 91})
			w.wantIncomplete(crawl, storage.ReasonHostGivenUp, storage.ReasonSitemapUnreadable)
		})
	}
	scenario(t, "one URL that always answers 500 is broken, and does not stall the crawl", func(w *world) {
		routes, start := wide(40), time.Now()
		routes["/p5"] = Status(500)
		crawl := w.serve(routes).crawl()
		if took := time.Since(start); took > 5*time.Second {
			w.Errorf("the crawl took %s on the fake clock; 1 s would do without the fault", took)
		}
		equal(w.T, "ok and broken", []int{crawl.Counts.OK, crawl.Counts.Broken}, []int{40, 1})
		equal(w.T, "requests for it and for the homepage", []int{len(w.Requests("/p5")), len(w.Requests("test/"))}, []int{3, 1})
		equal(w.T, "broken links", w.page(crawl, "/").Graph.BrokenLinks, []string{origin + "/p5"})
		w.wantIncomplete(crawl)
	})
	failures["stalling"] = Slow(time.Hour, HTML(""))
	for name, failure := range failures {
		for _, inFlight := range []int{1, 16} {
			for _, outage := range []time.Duration{time.Second, 3 * time.Second, 10 * time.Second, 25 * time.Second} {
				if name == "429" && outage > 5*time.Second && inFlight == 1 {
					continue // One URL takes every attempt, and is rightly left as refused.
				}
				scenario(t, fmt.Sprintf("nothing is lost to %s of %s with %d in flight", outage, name, inFlight), func(w *world) {
					from := time.Now().Add(time.Second)
					w.options.MaxInFlight = inFlight
					crawl := w.serve(failing(60, failure, func() bool { return time.Since(from) > 0 && time.Since(from) < outage })).crawl()
					equal(w.T, "pages", crawl.Counts.OK, 61)
					w.wantIncomplete(crawl)
				})
			}
		}
	}
	scenario(t, "a cached homepage does not keep a dead site from being given up on", func(w *world) {
		crawl := w.serve(Routes{"/": Links(Paths(200)...), "/robots.txt": Status(404), "*": Status(503)}).crawl()
		equal(w.T, "refused", crawl.Counts.Refused, 200)
		if len(w.Log()) > 40 {
			w.Errorf("the host got %d requests", len(w.Log()))
		}
	})
	for name, test := range map[string]struct {
		failure http.HandlerFunc
		urls    int
	}{"500": {Status(500), 40}, "502": {Status(502), 5}, "challenges": {Status(403, "Cf-Mitigated: challenge"), 20}} {
		scenario(t, "a healthy host is not given up on for a run of "+name, func(w *world) {
			routes, start := wide(60), time.Now()
			for _, path := range Paths(test.urls) {
				routes[path] = test.failure
			}
			crawl := w.serve(routes).crawl()
			equal(w.T, "pages", crawl.Counts.OK, 61-test.urls)
			equal(w.T, "the others are broken", crawl.Counts.Broken == test.urls, name != "challenges")
			if took := time.Since(start); took > 90*time.Second {
				w.Errorf("the crawl took %s on the fake clock", took)
			}
		})
	}
	for name, failure := range map[string]http.HandlerFunc{
		"502": Status(502), "timeouts": Slow(time.Hour, HTML("")), "hanging up": HangUp,
	} {
		scenario(t, "nor, one at a time, for fifteen URLs of "+name, func(w *world) {
			routes := wide(25)
			for _, path := range Paths(15) {
				routes[path] = failure
			}
			w.options.MaxInFlight = 1
			crawl := w.serve(routes).crawl()
			equal(w.T, "ok and broken", []int{crawl.Counts.OK, crawl.Counts.Broken}, []int{11, 15})
		})
	}
	scenario(t, "giving up on a subdomain leaves the rest", func(w *world) {
		routes := Routes{
			"/": Links("//shop.example.test/1", "//shop.example.test/2", "/a"), "example.test/a": Links("/b"), "example.test/b": HTML(""),
		}
		routes["/1"], routes["/2"] = Status(429), Status(429)
		crawl := w.serve(routes).crawl()
		equal(w.T, "ok and refused", []int{crawl.Counts.OK, crawl.Counts.Refused}, []int{3, 2})
		equal(w.T, "it was given up on", slices.Contains(crawl.Incomplete, storage.ReasonHostGivenUp), true)
	})
	scenario(t, "a dropped connection is tried again", func(w *world) {
		w.wantOutcomes(w.serve(Routes{"/": Links("/x"), "/x": InTurn(HangUp, HangUp, HTML(""))}).crawl(), "/ ok", "/x ok")
	})
}

func TestRobotsAreObeyed(t *testing.T) {
	scenario(t, "a disallowed URL is never fetched, and nothing of it is stored", func(w *world) {
		crawl := w.serve(Routes{
			"/robots.txt":  Text("User-agent: other\nDisallow: /\n\nUser-agent: *\nDisallow: /private/\nAllow: /private/open"),
			"/":            Links("/private/a", "/private/open", "/go"),
			"/go":          Redirect("/private/b"),
			"/sitemap.xml": Sitemap(origin + "/private/c"),
			"*":            HTML(""),
		}).crawl()
		w.wantRequests("/robots.txt", "/", "/private/open", "/go", "/sitemap.xml")
		w.wantOutcomes(crawl, "/ ok", "/private/open ok", "/go redirect robots",
			"/private/a disallowed robots", "/private/b disallowed robots", "/private/c disallowed robots")
		equal(w.T, "its record", w.page(crawl, "/private/a"), storage.Page{
			URL: origin + "/private/a", FinalURL: origin + "/private/a", Outcome: storage.OutcomeDisallowed, Reason: storage.ReasonRobots,
			Detail: "robots.txt forbids it at line 5 (Disallow: /private/)", Graph: &storage.Graph{},
		})
		w.wantIncomplete(crawl)
		text, err := crawl.RobotsText(w.Context(), crawl.Robots[0])
		w.must(err)
		equal(w.T, "the kept robots.txt starts as it should", strings.HasPrefix(string(text), "User-agent: other"), true)
	})
	scenario(t, "each origin's file is fetched once, first, and governs that origin", func(w *world) {
		w.options.Order = sitewalk.OrderLinksOnly
		crawl := w.serve(Routes{
			"/": Links("/a", "http://example.test/a",
				"http://example.test/b", "//blog.example.test/a", "//blog.example.test/b"),
			"http://example.test/robots.txt": Text("User-agent: *\nDisallow: /a"),
			"blog.example.test/robots.txt":   Slow(time.Second, Text("User-agent: *\nDisallow: /b")),
			"/robots.txt":                    Status(404),
			"*":                              HTML(""),
		}).crawl()
		w.wantRequests("/robots.txt", "/", "/a", "http://example.test/robots.txt", "http://example.test/b",
			"https://blog.example.test/robots.txt", "https://blog.example.test/a")
		equal(w.T, "files kept", len(crawl.Robots), 3)
	})
	scenario(t, "twins that redirect to one file fetch it once", func(w *world) {
		w.start, w.options.Order = "https://www.example.test", sitewalk.OrderLinksOnly
		w.serve(Routes{
			"www.example.test/robots.txt": Redirect(origin + "/robots.txt"), "www.example.test/": Redirect(origin),
			"/robots.txt": Text("User-agent: *\nDisallow: /a"), "/": Links("/a", "//www.example.test/a"),
		}).crawl()
		w.wantRequests("https://www.example.test/robots.txt", "/robots.txt", "https://www.example.test/", "/")
	})
	scenario(t, "the crawler's name is its token", func(w *world) {
		w.options.UserAgent.Name = "MyBot"
		crawl := w.serve(Routes{
			"/robots.txt": Text("User-agent: *\nDisallow: /\nUser-agent: mybot\nDisallow: /a"), "/": Links("/a"),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/a disallowed robots")
	})
	scenario(t, "only the first 500 KiB count", func(w *world) {
		robots := "User-agent: *\n#" + strings.Repeat("x", 500<<10-40) + "\nDisallow: /a\nDisallow: /beyond-the-limit\n"
		crawl := w.serve(Routes{"/robots.txt": Text(robots), "/": Links("/a", "/beyond-the-limit"), "*": HTML("")}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/a disallowed robots", "/beyond-the-limit ok")
	})
	scenario(t, "it can be switched off for one's own site", func(w *world) {
		w.options = sitewalk.Options{Profile: sitewalk.ProfileInventory, IgnoreRobots: true}
		crawl := w.serve(Routes{
			"/robots.txt": Text("User-agent: *\nCrawl-delay: 999\nDisallow: /"), "/": Links("/a"), "/a": HTML(""),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/a ok")
		equal(w.T, "the longest gap", slices.Max(gaps(w.Log())), 200*ms)
	})

	elsewhere := Redirect("https://cdn.test/rules.txt")
	for name, test := range map[string]struct {
		robots          http.HandlerFunc
		audit, siteRead bool // whether pages may be fetched
	}{
		"404": {Status(404), true, true}, "410": {Status(410), true, true},
		"401": {Status(401), true, false}, "403": {Status(403), true, false}, "400": {Status(400), true, false},
		"429": {Status(429), false, false}, "500": {Status(500), false, false}, "503 with HTML": {Respond(503, "<html>"), false, false},
		"a timeout": {Slow(time.Hour, Text("")), false, false}, "a dropped connection": {HangUp, false, false},
		"half a file":                {Respond(200, "User-agent: *\n", "Content-Length: 100"), false, false},
		"a challenge":                {Status(202, "X-Amzn-Waf-Action: challenge"), false, false},
		"a 403 that is a challenge":  {Status(403, "Cf-Mitigated: challenge"), false, false},
		"a redirect off the site":    {elsewhere, true, false},
		"a redirect to itself":       {Redirect("/robots.txt"), true, false},
		"a redirect to a ban":        {Redirect("/ban.txt"), false, false},
		"a redirect to the www twin": {Redirect("https://www.example.test/rules.txt"), true, true},
	} {
		for profile, want := range map[sitewalk.Profile]bool{sitewalk.ProfileAudit: test.audit, sitewalk.ProfileSiteRead: test.siteRead} {
			scenario(t, fmt.Sprintf("after %s, %s may fetch: %t", name, profile, want), func(w *world) {
				w.options.Profile, w.wiring.Authorize = profile, allowAll
				_, err := w.serve(Routes{
					"/robots.txt": test.robots, "/rules.txt": Text(""), "/ban.txt": Text("User-agent: *\nDisallow: /"), "/": HTML(""),
				}).try()
				equal(w.T, "the homepage was requested", len(w.Requests("test/")) > 0, want)
				equal(w.T, "the crawl failed", errors.Is(err, sitewalk.ErrStartFailed), !want)
				if profile == sitewalk.ProfileSiteRead {
					equal(w.T, "requests off the site", w.Requests("cdn.test/rules.txt"), nil)
				}
			})
		}
	}
}

func TestAuthorization(t *testing.T) {
	scenario(t, "a site read without an authoriser sends nothing", func(w *world) {
		w.options = sitewalk.SiteReadOptions()
		_, err := w.serve(Routes{"/": HTML("")}).try()
		wantError(w.T, err, "needs an authoriser")
		w.wantRequests()
	})
	scenario(t, "nor does one that is refused", func(w *world) {
		noProof := errors.New("no proof")
		w.options, w.wiring.Authorize = sitewalk.SiteReadOptions(), func(context.Context, string, string) error { return noProof }
		_, err := w.serve(Routes{"/": HTML("")}).try()
		equal(w.T, "the error is the authoriser's", errors.Is(err, noProof), true)
		w.wantRequests()
	})
	scenario(t, "it is asked before each hop", func(w *world) {
		w.wiring.Authorize = func(_ context.Context, site, url string) error {
			if site != siteKey || strings.Contains(url, "www.") {
				return errors.New("no proof")
			}
			return nil
		}
		crawl := w.serve(Routes{"/": Links("/go"), "/go": Redirect("https://www.example.test/x")}).crawl()
		w.wantRequests("/robots.txt", "/", "/go", "/sitemap.xml")
		w.wantOutcomes(crawl, "/ ok", "/go redirect unauthorized", "https://www.example.test/x disallowed unauthorized")
	})
}
