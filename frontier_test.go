package sitewalk_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestResolveURL(t *testing.T) {
	for ref, want := range map[string]string{
		"x": "/a/b/x", "./": "/a/b/", "../../../../x": "/x", "": "/a/b/page.html", "#top": "/a/b/page.html", "?q=1": "/a/b/page.html?q=1",
		" \n/x\n/y\t ": "/x/y", `..\c\d.html`: "/a/c/d.html", "/a/%2e%2E/x": "/x", "/about/": "/about/", "/About": "/About",
		"/sale-50%-off": "/sale-50%-off", "/m/AC%2FDC live": "/m/AC%2FDC%20live",
		"/a//b?b;c=1&d": "/a//b?b;c=1&d", "/%7e%C3%a9": "/%7e%C3%a9",
		"/x?z=1&utm_source=a&UTM_Medium=b&a=2&gclid=c": "/x?z=1&a=2", "/x?fbclid=1": "/x", "/x?": "/x?",
		"/x;jsessionid=AB12.node2?p=1": "/x?p=1", "/a/..;JSESSIONID=1/x": "/x", "/x?osCsid=1&PHPSESSID=2": "/x",
		"/(S(lit3py55t21z5v55vlm25s55))/x.aspx":   "/x.aspx",
		"/app/(X(1)S(lit3py55t21z5v55vlm25s55))/": "/app/",
		"/(S(short))/x": "/(S(short))/x",
		"/caf\xe9?\xff": "/caf%E9?%FF",
		"/story?sid=123e4567-e89b-12d3-a456-426614174000": "/story?sid=123e4567-e89b-12d3-a456-426614174000",
		"/talk?session_id=507f1f77bcf86cd799439011":       "/talk?session_id=507f1f77bcf86cd799439011",
		"/story?sid=42": "/story?sid=42", "/forum?sid=0123456789abcdef0123456789abcdef": "/forum",
		"HTTPS://me:secret@EXAMPLE.test:443":  "/",
		"https://BÜCHER.example.test:443#top": "https://xn--bcher-kva.example.test/",
		"//example.test:8443":                 ":8443/",
	} {
		got, err := sitewalk.ResolveURL(origin+"/a/b/page.html", ref)
		if again, _ := sitewalk.NormalizeURL(got); err != nil || short(got) != want || again != got {
			t.Errorf("%q: got %q, then %q, error %v; want %q", ref, got, again, err, want)
		}
	}
	for _, ref := range []string{"http://[your-site]/", "mailto:a@example.test", "javascript:void(0)"} {
		_, err := sitewalk.ResolveURL(origin, ref)
		wantError(t, err, "is not a web address")
	}
}

func TestSiteKey(t *testing.T) {
	for url, want := range map[string]string{
		"example.test": siteKey, "https://WWW.Example.test:443/a": siteKey, "http://example.test:8080": "example.test:8080",
		"localhost:3000/a": "localhost:3000", "[::1]:80": "[::1]", "me:secret@blog.example.test": "blog.example.test",
	} {
		if got, err := sitewalk.SiteKey(url); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", url, got, err, want)
		}
	}
	for url, want := range map[string]string{
		"": "it is empty", "not a url": "host or port is not valid",
		"ftp://example.test": "its scheme is ftp", "mailto:a@example.test": "its scheme is mailto",
		"https://": "host or port", "/docs/": "host or port", "./index.html": "host or port", "example.test:99999": "host or port",
		"https://me:secret@exa mple.test":  "host or port",
		"me:secret@exa mple.test":          "host or port",
		"https://me:secret/x@example.test": "host or port",
	} {
		_, err := sitewalk.SiteKey(url)
		wantError(t, err, want)
		if !errors.Is(err, sitewalk.ErrInvalid) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: the error %q is not an ErrInvalid, or has the password", url, err)
		}
	}
}

func TestScope(t *testing.T) {
	hosts := []string{
		"example.test", "www.example.test", "blog.example.test", "www.blog.example.test", "a.blog.example.test",
		"notexample.test", "example.test.other.test", "example.test:8080", "www.gov.uk", "hmrc.gov.uk",
	}
	for name, test := range map[string]struct {
		start   string
		profile sitewalk.Profile
		want    []string
	}{
		"an audit takes the domain and its subdomains": {"www.example.test", sitewalk.ProfileAudit, hosts[:5]},
		"and never the parent domain":                  {"blog.example.test", sitewalk.ProfileAudit, hosts[2:5]},
		"nor the owners under a public suffix":         {"www.gov.uk", sitewalk.ProfileAudit, hosts[8:9]},
		"nor another port":                             {"example.test:8080", sitewalk.ProfileAudit, hosts[7:8]},
		"an inventory takes the host and its twin":     {"example.test", sitewalk.ProfileInventory, hosts[:2]},
		"as does a site read":                          {"www.example.test", sitewalk.ProfileSiteRead, hosts[:2]},
	} {
		scenario(t, name, func(w *world) {
			var links, got []string
			for _, host := range hosts {
				links = append(links, "//"+host)
			}
			w.start = "https://" + test.start
			w.options.Profile = test.profile
			w.wiring.Authorize = allowAll
			w.serve(Routes{"/": Links(links...)}).crawl()
			for _, request := range w.Requests("/robots.txt") {
				got = append(got, strings.Split(request.URL, "/")[2])
			}
			equal(w.T, "hosts", got, test.want, anyOrder)
			equal(w.T, "homepages requested", len(w.Requests("/")), len(test.want))
		})
	}
	scenario(t, "patterns narrow it, but for the start page", func(w *world) {
		w.options = sitewalk.Options{Include: []string{"/docs/", "/faq$"}, Exclude: []string{`\?print`}}
		crawl := w.serve(Routes{"/": Links("/docs/a", "/docs/a?print", "/faq", "/faq/old", "/shop"), "*": HTML("")}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/docs/a ok", "/faq ok")
	})
	scenario(t, "a list of URLs takes the place of discovery", func(w *world) {
		w.options.URLs = []string{"/a", "https://me:secret@example.test/go", "/a#again", "/logo.png"}
		crawl := w.serve(Routes{"/a": Links("/unlisted", "/b"), "/go": Redirect("/b"), "/b": HTML("")}).crawl()
		w.wantRequests("/robots.txt", "/logo.png", "/a", "/go", "/b") // The first is a HEAD.
		w.wantOutcomes(crawl, "/a ok", "/go redirect", "/b ok", "/logo.png skipped asset")
		w.wantIncomplete(crawl, storage.ReasonURLList)
		equal(w.T, "the stored options have the password", strings.Contains(string(crawl.Options), "secret"), false)

		w.options.URLs = []string{"https://other.test/"}
		_, err := w.try()
		wantError(w.T, err, "https://other.test/ is outside the site example.test")
	})
}

func TestAPageThatAHiddenOneMayLinkToIsAnOrphanOnlyIfSearchEnginesCannotSeeThatEither(t *testing.T) {
	for reason, orphans := range map[storage.Reason]*int{storage.ReasonRobots: new(1), storage.ReasonExcluded: nil} {
		scenario(t, string(reason), func(w *world) {
			routes := Routes{"/": Links("/hub"), "/hub": Links("/leaf"), "/leaf": HTML(""), "/sitemap.xml": Sitemap(origin + "/leaf")}
			if reason == storage.ReasonRobots {
				routes["/robots.txt"] = Text("User-agent: *\nDisallow: /hub")
			} else {
				w.options.Exclude = []string{"hub"}
			}
			crawl := w.serve(routes).crawl()
			w.wantIncomplete(crawl)
			equal(w.T, "hidden", crawl.Hidden, []storage.Reason{reason})
			equal(w.T, "unlinked", crawl.Summary.Unlinked, 1)
			equal(w.T, "orphans", crawl.Summary.Orphans, orphans)
		})
	}
}

func TestOrder(t *testing.T) {
	for order, want := range map[sitewalk.Order]string{
		sitewalk.OrderLinksFirst:    "/robots.txt / /a /b /a1 /b1 /sitemap.xml /only /only1 /canonical",
		sitewalk.OrderSitemapsFirst: "/robots.txt / /sitemap.xml /only /b1 /a /b /only1 /a1 /canonical",
		sitewalk.OrderLinksOnly:     "/robots.txt / /a /b /a1 /b1 /canonical",
	} {
		scenario(t, string(order), func(w *world) {
			w.options = sitewalk.Options{Order: order, MaxInFlight: 1}
			crawl := w.serve(Routes{
				"/": Links("/a", "/b"), "/a": Links("/a1", "/b"),
				"/b": HTML(`<link rel=canonical href=/canonical><a href=/b1>`), "/only": Links("/only1"),
				"/sitemap.xml": Sitemap(origin+"/only", origin+"/b1", origin), "/robots.txt": Status(404), "*": HTML(""),
			}).crawl()
			equal(w.T, "requests", strings.Join(w.requested(), " "), want)
			equal(w.T, "the depth of a page that is linked and listed", *w.page(crawl, "/b1").Graph.Depth, 2)
			equal(w.T, "it is in the sitemap", w.page(crawl, "/b1").Graph.InSitemap, order != sitewalk.OrderLinksOnly)
		})
	}
}

func TestLimits(t *testing.T) {
	for seed := range uint64(5) {
		scenario(t, fmt.Sprint("which pages fit under a cap does not depend on timing ", seed), func(w *world) {
			routes, random := Tree(200, 3), rand.New(rand.NewPCG(seed, 0))
			routes["/p4"], routes["/p5"] = Redirect("/p20"), Status(404) // Neither costs a page, and both hide three.
			for path, page := range routes {
				routes[path] = Slow(time.Duration(random.IntN(2000))*ms, page)
			}
			w.options.MaxPages = 25
			crawl := w.serve(routes).crawl()
			var got []string
			for _, line := range w.outcomes(crawl) {
				if url, ok := strings.CutSuffix(line, " ok"); ok {
					got = append(got, url)
				}
			}
			want := strings.Fields(
				"/ /p1 /p2 /p3 /p20 /p6 /p7 /p8 /p9 /p10 /p11 /p12 /p61 /p62 /p63 /p19 /p21 /p22 /p23 /p24 /p25 /p26 /p27 /p28 /p29")
			equal(w.T, "pages", got, want, anyOrder)
			equal(w.T, "requests", len(w.Log()), 25+4)
			equal(w.T, "the next page", w.page(crawl, "/p30").Reason, storage.ReasonMaxPages)
			equal(w.T, "orphans", crawl.Summary.Orphans, nil)
			w.wantIncomplete(crawl, storage.ReasonMaxPages)
		})
	}
	scenario(t, "a site of exactly the cap is complete", func(w *world) {
		w.options.MaxPages = 10
		w.wantIncomplete(w.serve(Tree(10, 3)).crawl())
	})
	scenario(t, "depth stops at ten clicks, and redirects are free", func(w *world) {
		routes := Tree(20, 1)
		routes["/p1"], routes["/moved"] = Redirect("/moved"), routes["/p1"]
		crawl := w.serve(routes).crawl()
		equal(w.T, "the deepest page", *w.page(crawl, "/p10").Graph.Depth, 10)
		equal(w.T, "the next", w.page(crawl, "/p11").Reason, storage.ReasonMaxDepth)
		equal(w.T, "requests for it", w.Requests("/p11"), nil)
		w.wantIncomplete(crawl, storage.ReasonMaxDepth)

		w.options.MaxDepth = sitewalk.NoLimit
		equal(w.T, "pages without the limit", w.crawl().Counts.OK, 20)
	})
	scenario(t, "a sitemap frees a page that links put too deep", func(w *world) {
		w.options.MaxDepth = 1
		w.wantIncomplete(w.serve(Routes{"/": Links("/a"), "/a": Links("/b"), "/b": HTML(""), "/sitemap.xml": Sitemap(origin + "/b")}).
			crawl())
	})
	scenario(t, "the URLs kept track of are bounded", func(w *world) {
		w.options.MaxURLs = 10
		crawl := w.serve(Routes{"/": Links(Paths(50)...)}).crawl()
		equal(w.T, "records", crawl.Counts.Total(), 10)
		w.wantIncomplete(crawl, storage.ReasonMaxURLs)
	})
	scenario(t, "and disallowed ones do not crowd out pages", func(w *world) {
		w.options.MaxURLs = 30
		routes := Routes{"/robots.txt": Text("User-agent: *\nDisallow: /cart"), "/": Links("/p1")}
		for i, path := range Paths(8) {
			routes[path] = Links(
				append(strings.Fields(strings.ReplaceAll(strings.Join(Paths(10), " "), "/", "/cart"+path)), fmt.Sprint("/p", i+2))...)
		}
		crawl := w.serve(routes).crawl()
		equal(w.T, "pages and disallowed", []int{crawl.Counts.OK, crawl.Counts.Disallowed}, []int{9, 80})
	})
	scenario(t, "as are the links of a page", func(w *world) {
		w.options.MaxLinks = 2
		crawl := w.serve(Routes{"/": Links(Paths(5)...)}).crawl()
		equal(w.T, "records and omitted links", []int{crawl.Counts.Total(), w.page(crawl, "/").LinksOmitted}, []int{3, 3})
		w.wantIncomplete(crawl, storage.ReasonMaxLinks)
	})
}

func TestTraps(t *testing.T) {
	scenario(t, "a path or query that grows is cut short", func(w *world) {
		crawl := w.serve(Routes{"/": Links("/e/", "/s?q=", "/1/1/1/1"), "/1/1/1/1": HTML(""),
			"/robots.txt": Status(404), "*": func(rw http.ResponseWriter, r *http.Request) {
				if r.URL.RawQuery != "" {
					Links(r.RequestURI+"&amp;q=")(rw, r)
				} else {
					HTML(r.URL.Path+`<a href="x/">`)(rw, r)
				}
			}}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/1/1/1/1 ok", "/e/ ok", "/e/x/ ok", "/e/x/x/ ok", "/e/x/x/x/ ok", "/e/x/x/x/x/ skipped trap",
			"/s?q= ok", "/s?q=&q= ok", "/s?q=&q=&q= ok", "/s?q=&q=&q=&q= skipped trap")
		w.wantIncomplete(crawl)
	})
	scenario(t, "as is one that repeats a parameter with new values", func(w *world) {
		w.options.Order = sitewalk.OrderLinksOnly
		crawl := w.serve(Routes{"/": Links("/s?q=0"), "/robots.txt": Status(404), "*": func(rw http.ResponseWriter, r *http.Request) {
			Links(fmt.Sprint(r.RequestURI, "&amp;q=", len(r.URL.Query()["q"])))(rw, r)
		}}).crawl()
		equal(w.T, "pages and skipped", []int{crawl.Counts.OK, crawl.Counts.Skipped}, []int{7, 1})
		equal(w.T, "why", w.page(crawl, "/s?q=0&q=1&q=2&q=3&q=4&q=5&q=6").Detail, `the query repeats "q"`)
	})
	for _, profile := range []sitewalk.Profile{sitewalk.ProfileAudit, sitewalk.ProfileSiteRead} {
		scenario(t, "one page served for any path leaves room for real pages, in "+string(profile), func(w *world) {
			routes := Tree(9, 1)
			routes["/"], routes["/robots.txt"], routes["/sitemap.xml"] = Links("/e/1/", "/p1"), Status(404), Status(404)
			routes["*"] = HTML(`Events <a href="www.other.test/"></a><a href="a/"></a><a href="b/c/index.html"></a><a href="d/"></a>`)
			w.options = sitewalk.Options{Profile: profile, MaxPages: 50}
			w.wiring.Authorize = allowAll
			crawl := w.serve(routes).crawl()
			equal(w.T, "pages and skipped", []int{crawl.Counts.OK, crawl.Counts.Skipped}, []int{9 + 1 + 4 + 13, 16})
			equal(w.T, "hidden", crawl.Hidden, []storage.Reason{storage.ReasonTrap})
			w.wantIncomplete(crawl)
		})
	}
	scenario(t, "a homepage under three nested names is no trap", func(w *world) {
		home := HTML(`Docs <a href="/en/"></a><a href="/en/latest/"></a><a href="api/"></a>`)
		crawl := w.serve(Routes{"/": home, "/en/": home, "/en/latest/": home, "/en/latest/api/": HTML("")}).crawl()
		equal(w.T, "pages and skipped", []int{crawl.Counts.OK, crawl.Counts.Skipped}, []int{4, 0})
	})
	scenario(t, "subdomains without end are bounded, also after an interruption", func(w *world) {
		w.options.MaxHosts = 5
		want := w.serve(Routes{"/robots.txt": Status(404), "/": func(rw http.ResponseWriter, r *http.Request) {
			Links("//a."+r.Host, "//b."+r.Host)(rw, r)
		}}).undisturbed()
		w.interruptAt(2)
		crawl := w.crawl()
		equal(w.T, "pages", w.lasting(crawl), want)
		equal(w.T, "hosts read", crawl.Counts.OK, 5)
		w.wantIncomplete(crawl, storage.ReasonMaxHosts)
	})
	scenario(t, "what a sitemap or the caller lists is no trap", func(w *world) {
		const path = "/cars/any/any/any/any/ford"
		w.wantOutcomes(w.serve(Routes{"/": HTML(""), path: HTML(""), "/sitemap.xml": Sitemap(path)}).crawl(), "/ ok", path+" ok")
		w.options.URLs = []string{path}
		w.wantOutcomes(w.crawl(), path+" ok")
	})
	scenario(t, "a redirect into one is not followed", func(w *world) {
		w.wantOutcomes(w.serve(Routes{"/": Links("/a/a/go"), "/a/a/go": Redirect("/a/a/a/a")}).crawl(), "/ ok", "/a/a/go redirect trap")
		equal(w.T, "requests for it", w.Requests("/a/a"), nil)
	})
	scenario(t, "filters that combine are bounded, and plain pages are not", func(w *world) {
		w.options.MaxQueryVariants = 2
		crawl := w.serve(Routes{
			"/": Links("/f?a&amp;b", "/f?a&amp;c", "/f?b&amp;c", "/f?id=1", "/f?id=2", "/f?id=3"), "*": HTML(""),
		}).crawl()
		equal(w.T, "pages", crawl.Counts.OK, 6)
		w.wantIncomplete(crawl, storage.ReasonMaxQueryVariants)
	})
	scenario(t, "a URL that is too long is recorded cut", func(w *world) {
		long := "/" + strings.Repeat("x", 3000)
		crawl := w.serve(Routes{"/": Links(long, long+"y", "/go"), "/go": Redirect(long)}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/go redirect url_too_long", long[:storage.MaxKeyBytes-len(origin+"…")]+"… skipped url_too_long")
		w.wantRequests("/robots.txt", "/", "/go", "/sitemap.xml")
	})
}
