package sitewalk_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestWhatARequestSays(t *testing.T) {
	for want, options := range map[string]sitewalk.Options{
		"SitewalkBot":             {},
		"SitewalkBot (site-read)": {Profile: sitewalk.ProfileSiteRead},
		"MyBot/2":                 {UserAgent: sitewalk.UserAgent{Name: "MyBot", Version: "2"}},
		"MyBot (+https://m.test)": {UserAgent: sitewalk.UserAgent{Name: "MyBot", URL: "https://m.test"}},
		"MyBot/2 (audit; +https://m.test)": {
			UserAgent: sitewalk.UserAgent{Name: "MyBot", Version: "2", Purpose: "audit", URL: "https://m.test"},
		},
	} {
		scenario(t, want, func(w *world) {
			w.options, w.wiring.Authorize = options, allowAll
			w.serve(Routes{"/": HTML("")}).crawl()
			w.wantRequests("/robots.txt", "/", "/sitemap.xml")
			for _, request := range w.Log() {
				equal(w.T, "User-Agent", request.Header.Get("User-Agent"), want)
			}
			equal(w.T, "Accept asks for HTML first", strings.HasPrefix(w.Requests("/")[0].Header.Get("Accept"), "text/html,"), true)
		})
	}
	for _, test := range []struct{ charset, href, want string }{
		{"windows-1252", "/caf\xe9?q=caf\xe9&amp;r=&#x42f;", "/caf%C3%A9?q=caf%E9&r=%26%231071%3B"},
		{"shift_jis", "?q=\x93\xfa\x96\x7b", "/?q=%93%FA%96{"},
		{"iso-2022-jp", "?q=\x1b$B#A\x1b(B", "/?q=%1B$B%23A%1B(B"},
		{"utf-8", "?q=é", "/?q=%C3%A9"},
	} {
		scenario(t, "a query is sent in its page's "+test.charset, func(w *world) {
			w.serve(Routes{"/": HTML("<meta charset=" + test.charset + `><a href="` + test.href + `">`)}).crawl()
			w.wantRequests("/robots.txt", "/", test.want, "/sitemap.xml")
		})
	}
	scenario(t, "a URL is sent as the page wrote it", func(w *world) {
		w.options.Order = sitewalk.OrderLinksOnly
		kept := []string{"/i.php?/topic/5/&wsdl", "/m/AC%252FDC", "/a//b", "/?b;c=1", "/w/%5Cfoo", "/Case/", "/a|b%2Fc", "/x?"}
		w.serve(Routes{
			"/": Links(append(kept, "/m/AC%2FDC live", "/café", "/Case/#top", "/s;jsessionid=AB.1?utm_source=x&amp;p=1")...), "*": HTML(""),
		}).crawl()
		w.wantRequests(append(kept, "/robots.txt", "/", "/m/AC%2FDC%20live", "/caf%C3%A9", "/s?p=1")...)
	})
}

// endless sends a body until the client hangs up, and counts what it got rid of.
func endless(contentType string, sent *atomic.Int64) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for range 4096 {
			n, err := w.Write(bytes.Repeat([]byte("<p>"), 10_000))
			sent.Add(int64(n))
			if err != nil {
				return
			}
		}
	}
}

func TestWhatIsRead(t *testing.T) {
	scenario(t, "assets and outside links are recorded and never downloaded", func(w *world) {
		crawl := w.serve(Routes{"/": HTML(
			`<link rel=stylesheet href=/style><script src=/code></script><img src=/photo><video src=/film></video>
			<iframe src=/frame></iframe><a href=/a.JPG></a><a href=/a.js?v=1></a><a href=/a.css></a><a href=/a.woff2></a><a href=/a.mp4></a>
			<a href=/cdn-cgi/l/email-protection#ab></a><a href=https://other.test/></a><a href=/to-image></a>`),
			"/to-image": Redirect("/b.png"), "/sitemap.xml": Sitemap(origin+"/c.png", "https://other.test/d"),
		}).crawl()
		heads := []string{"/a.JPG", "/a.js?v=1", "/a.css", "/a.woff2", "/a.mp4", "/b.png"}
		w.wantRequests(append(heads, "/robots.txt", "/", "/to-image", "/sitemap.xml", "/c.png")...)
		w.wantOutcomes(crawl, "/ ok", "/to-image redirect asset", "/c.png broken http_4xx")
		equal(w.T, "links", len(collect(w.T, crawl.AllLinks(w.Context()))), 8)
	})
	scenario(t, "another type is recorded with its status and closed unread", func(w *world) {
		var sent atomic.Int64
		crawl := w.serve(Routes{"/": Links("/radio"), "/radio": endless("audio/mpeg", &sent)}).crawl()
		page := w.page(crawl, "/radio")
		equal(w.T, "its record", fmt.Sprint(page.Outcome, page.Status, page.ContentType, page.Transferred), "not_html200audio/mpeg0")
		if sent.Load() > 64<<10 {
			w.Errorf("the server sent %d bytes", sent.Load())
		}
	})
	scenario(t, "a page may have an unusual type or none", func(w *world) {
		page := "<!doctype html><title>x</title>"
		w.wantOutcomes(w.serve(Routes{
			"/": Links("/none", "/upper", "/xhtml", "/text", "/binary"), "/none": Respond(200, page), "/binary": Respond(200, "\x00\x01"),
			"/upper": Respond(200, page, "Content-Type: TEXT/HTML;"),
			"/xhtml": Respond(200, page, "Content-Type: application/xhtml+xml"),
			"/text":  Text(page),
		}).crawl(), "/ ok", "/none ok", "/upper ok", "/xhtml ok", "/text not_html content_type", "/binary not_html content_type")
	})
	scenario(t, "of several types the last counts, with the charset of its repeats", func(w *world) {
		crawl := w.serve(Routes{
			"/": Links("/last", "/repeat", "/comma", "/not"), "/not": Respond(200, "<p>", "Content-Type: text/html, text/plain"),
			"/last": Respond(200, "<title>\xf1</title>", "Content-Type: text/plain; charset=utf-8",
				"Content-Type: text/html charset=koi8-r", "Content-Type: */*"),
			"/repeat": Respond(200, "<title>\xf1</title>", "Content-Type: text/html; charset=koi8-r", "Content-Type: text/html"),
			"/comma":  Respond(200, "<title>\xf1</title>", "Content-Type: text/html, charset=koi8-r"),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/last ok", "/repeat ok", "/comma ok", "/not not_html content_type")
		equal(w.T, "titles", w.page(crawl, "/last").Title+w.page(crawl, "/repeat").Title+w.page(crawl, "/comma").Title, "ЯЯЯ")
	})
	scenario(t, "files that are not pages cost none of the page budget", func(w *world) {
		w.options.MaxPages = 2
		var sent atomic.Int64
		crawl := w.serve(Routes{
			"/": Links(append(Paths(20), "/last")...), "/last": HTML(""), "/robots.txt": Status(404), "*": endless("image/jpeg", &sent),
		}).crawl()
		equal(w.T, "pages and other files", []int{crawl.Counts.OK, crawl.Counts.NotHTML}, []int{2, 20})
	})
	for profile, limits := range map[sitewalk.Profile][2]int64{
		sitewalk.ProfileAudit: {10 << 20, 50 << 20}, sitewalk.ProfileSiteRead: {1536 << 10, 10 << 20},
	} {
		scenario(t, string(profile)+" abandons a page or sitemap at its limit", func(w *world) {
			var page, sitemap atomic.Int64
			w.options.Profile, w.wiring.Authorize = profile, allowAll
			crawl := w.serve(Routes{"/": Links("/big"), "/big": endless("text/html", &page),
				"/sitemap.xml": func(rw http.ResponseWriter, _ *http.Request) {
					for err := error(nil); err == nil && sitemap.Load() < 100<<20; sitemap.Add(30_000) {
						_, err = rw.Write(append(bytes.Repeat([]byte("x"), 29_999), '\n'))
					}
				}}).crawl()
			w.wantOutcomes(crawl, "/ ok", "/big too_large max_bytes")
			w.wantIncomplete(crawl, storage.ReasonMaxBytes, storage.ReasonSitemapUnreadable)
			for i, sent := range []int64{page.Load(), sitemap.Load()} {
				if sent < limits[i]-100<<10 || sent > limits[i]+100<<10 {
					w.Errorf("the server sent %d bytes against a limit of %d", sent, limits[i])
				}
			}
		})
	}
	scenario(t, "a page of exactly the limit is read", func(w *world) {
		w.options.MaxPageBytes = 5000
		w.wantOutcomes(w.serve(Routes{
			"/": Links("/at", "/over"), "/at": HTML(strings.Repeat("x", 5000)), "/over": HTML(strings.Repeat("x", 5001)),
		}).crawl(),
			"/ ok", "/at ok", "/over too_large max_bytes")
	})
	scenario(t, "a request gets 20 s, to the end of its body", func(w *world) {
		var ended atomic.Int64
		crawl := w.serve(Routes{"/": Links("/stalls", "/slow"), "/slow": Slow(19*time.Second, HTML("")),
			"/stalls": func(rw http.ResponseWriter, r *http.Request) {
				start := time.Now()
				HTML("<p>half")(rw, r)
				rw.(http.Flusher).Flush()
				<-r.Context().Done()
				ended.Store(int64(time.Since(start)))
			}}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/slow ok", "/stalls broken timeout")
		equal(w.T, "how long the server was kept", time.Duration(ended.Load()), 20*time.Second)
	})
}

// chain redirects from /name0 through n hops to a page.
func chain(routes Routes, name string, n int) {
	for i := range n {
		routes[fmt.Sprint("/", name, i)] = Redirect(fmt.Sprint("/", name, i+1))
	}
	routes[fmt.Sprint("/", name, n)] = HTML("")
}

func TestRedirects(t *testing.T) {
	scenario(t, "each hop and the landing page have a record, and are requested once", func(w *world) {
		crawl := w.serve(Routes{
			"/": Links("/a", "/b", "/c", "/d"), "/a": Status(302, "Location: /b"),
			"/b": Slow(ms, Redirect("c?utm_source=x#top")), "/c": Slow(ms, Links("/")), "/d": Redirect("/b"),
		}).crawl()
		w.wantRequests("/robots.txt", "/", "/a", "/b", "/c", "/d", "/sitemap.xml")
		w.wantOutcomes(crawl, "/ ok", "/a redirect", "/b redirect", "/c ok", "/d redirect")
		a := w.page(crawl, "/a")
		equal(w.T, "hops", a.Redirects, []storage.Hop{{URL: origin + "/a", Status: 302}, {URL: origin + "/b", Status: 301}})
		equal(w.T, "status and final URL", fmt.Sprint(a.Status, a.FinalURL), "302"+origin+"/c")
		equal(w.T, "chains", crawl.Summary.RedirectChains, 2)
	})
	scenario(t, "five are followed and a sixth is not requested", func(w *world) {
		routes := Routes{"/": Links("/five0", "/six0")}
		chain(routes, "five", 5)
		chain(routes, "six", 6)
		crawl := w.serve(routes).crawl()
		equal(w.T, "the end of five", w.page(crawl, "/five5").Outcome, storage.OutcomeOK)
		equal(w.T, "the start of six", w.page(crawl, "/six0").Reason, storage.ReasonTooManyRedirects)
		equal(w.T, "requests for the end of six", w.Requests("/six6"), nil)
	})
	scenario(t, "a hop that fails a check is recorded and never requested", func(w *world) {
		w.options.Exclude = []string{"/admin"}
		crawl := w.serve(Routes{"/": Links("/out", "/in"), "/out": Redirect("https://other.test/x"), "/in": Redirect("/admin")}).crawl()
		w.wantRequests("/robots.txt", "/", "/out", "/in", "/sitemap.xml")
		w.wantOutcomes(crawl, "/ ok", "/out redirect out_of_scope", "/in redirect excluded")
		equal(w.T, "final URL", w.page(crawl, "/out").FinalURL, "https://other.test/x")
	})
	scenario(t, "a link is broken if its redirects end badly", func(w *world) {
		crawl := w.serve(Routes{
			"/":     Links("/loop", "/pool", "/self", "/to-404", "/nowhere", "/ftp"),
			"/loop": Redirect("/pool"), "/pool": Redirect("/loop"), "/self": Redirect("/self"),
			"/to-404": Redirect("/404"), "/nowhere": Status(301), "/ftp": Redirect("ftp://example.test/"),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/loop broken redirect_loop", "/pool broken redirect_loop", "/self broken redirect_loop",
			"/to-404 redirect http_4xx", "/404 broken http_4xx", "/nowhere broken bad_redirect", "/ftp broken bad_redirect")
		equal(w.T, "broken links", strings.ReplaceAll(strings.Join(w.page(crawl, "/").Graph.BrokenLinks, " "), origin, ""),
			"/ftp /loop /nowhere /pool /self /to-404")
	})
	for location, want := range map[string]string{"/s?q=a b": "/s?q=a%20b",
		"/café": "/caf%C3%A9", "/caf\xe9": "/caf%E9", "/a\tb": "/ab", "next.html": "/next.html",
		`\\example.test\a`: "/a", "//EXAMPLE.test:443/a#top": "/a", origin + "?x=1": "/?x=1"} {
		scenario(t, "to "+location, func(w *world) {
			w.wantOutcomes(w.serve(Routes{"/": Links("/go"), "/go": Redirect(location), want: HTML("")}).crawl(),
				"/ ok", "/go redirect", want+" ok")
		})
	}
	scenario(t, "one that only adds a session id or a tracking parameter is no loop", func(w *world) {
		var sessions atomic.Int32
		crawl := w.serve(Routes{
			"/": Links("/java", "/net.aspx", "/ad", "/long-way"), "/robots.txt": Status(404),
			"/java": func(rw http.ResponseWriter, r *http.Request) {
				Redirect(fmt.Sprint("/java;jsessionid=", sessions.Add(1)))(rw, r)
			},
			"/net.aspx": Redirect("/(S(lit3py55t21z5v55vlm25s55))/net.aspx"), "/ad": Redirect("/ad?utm_source=x"),
			"/long-way": Redirect("/init"), "/init": Redirect("/long-way?PHPSESSID=1"),
			"/sitemap.xml": Redirect("/sitemap.xml;jsessionid=1"), "/sitemap.xml;jsessionid=1": Sitemap(origin + "/listed"), "*": HTML(""),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/java ok", "/net.aspx ok", "/ad ok", "/long-way ok", "/init redirect", "/listed ok")
	})
	scenario(t, "unless it adds one for ever, or robots.txt forbids it", func(w *world) {
		crawl := w.serve(Routes{
			"/": Links("/a", "/b"), "/robots.txt": Text("User-agent: *\nDisallow: /*utm_"),
			"/a": Redirect("/a?gclid=1"), "/a?gclid=1": Redirect("/a?gclid=1"), "/b": Redirect("/b?utm_source=x"),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/a broken redirect_loop", "/b disallowed robots")
		equal(w.T, "forbidden requests", w.Requests("utm_source=x"), nil)
	})
	scenario(t, "a cookie is tried before a session id, and its detour costs a chain no hops", func(w *world) {
		w.options.MaxRedirects = 2
		w.wantOutcomes(w.serve(Routes{
			"/": Links("/c"), "/c": Redirect("/d"), "/d": Redirect("/b"), "/robots.txt": Text("User-agent: *\nDisallow: /*jsessionid"),
			"/b": needing("s", HTML(""), Status(302, "Location: /b;jsessionid=1", "Set-Cookie: s=1")),
		}).crawl(), "/ ok", "/c redirect", "/d redirect", "/b ok")
	})
	scenario(t, "a link that needs its slash is requested with it, and a redirect's own page is not read", func(w *world) {
		stub := Respond(301, `<title>Moved</title><a href="/from-stub">`, "Location: /about/", "Content-Type: text/html")
		crawl := w.serve(Routes{"/": Links("/about/", "/old"), "/about": stub, "/old": stub, "/about/": HTML("")}).crawl()
		w.wantRequests("/robots.txt", "/", "/about/", "/old", "/sitemap.xml")
		equal(w.T, "the redirect's title", w.page(crawl, "/old").Title, "")
	})
	scenario(t, "a refresh for browsers without scripts only names a page", func(w *world) {
		crawl := w.serve(Routes{
			"/": HTML(`<noscript><meta http-equiv=refresh content="0;url=/nojs"></noscript><title>Shop</title>`), "/nojs": HTML(""),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/nojs ok")
		equal(w.T, "title and outbound links", fmt.Sprint(w.page(crawl, "/").Title, w.page(crawl, "/").Graph.Outbound), "Shop0")
	})
	scenario(t, "a page with a refresh stays a page, and links to its target", func(w *world) {
		crawl := w.serve(Routes{
			"/": HTML(`<meta http-equiv=refresh content="0; url=/a">`), "/a": HTML("", "Refresh: 0;url=/b"), "/b": HTML("", "Refresh: 30"),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/a ok", "/b ok")
		equal(w.T, "pages by depth", crawl.Summary.PagesByDepth, []int{1, 1, 1})
	})
}

// needing answers with a page if the request has the cookie, and otherwise so.
func needing(cookie string, page, otherwise http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie(cookie); err != nil {
			otherwise(w, r)
		} else {
			page(w, r)
		}
	}
}

func TestCookies(t *testing.T) {
	scenario(t, "coming back with one is no loop", func(w *world) {
		crawl := w.serve(Routes{
			"/": Links("/a", "/to-b", "/b"), "/a": needing("seen", HTML(""), Redirect("/cookie")),
			"/cookie": Status(302, "Location: /via", "Set-Cookie: seen=1; Path=/a"), "/via": Redirect("/a"),
			"/to-b": Redirect("/b"), "/b": needing("seen", HTML(""), Status(302, "Location: /b", "Set-Cookie: seen=1")),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/a ok", "/cookie redirect", "/via redirect", "/to-b redirect", "/b ok")
		equal(w.T, "hops", w.page(crawl, "/to-b").Redirects, []storage.Hop{{URL: origin + "/to-b", Status: 301}})
		equal(w.T, "the stored Set-Cookie", w.page(crawl, "/cookie").Header["Set-Cookie"], nil)
	})
	scenario(t, "a redirect's gets it through a gate", func(w *world) {
		crawl := w.serve(Routes{
			"/":        Links("/enter", "/shop", "/closed"),
			"/enter":   Status(302, "Location: /members", "Set-Cookie: in=1"),
			"/members": needing("in", HTML(""), Status(403)),
			"/shop":    needing("t", HTML(""), Status(302, "Location: /check", "Set-Cookie: t=1")),
			"/check":   needing("t", Redirect("/shop"), Redirect("/no-cookies")),
			"/closed":  Status(302, "Location: /staff", "Set-Cookie: in=1"), "/staff": Status(403), "/no-cookies": HTML(""),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/enter redirect", "/members ok", "/shop ok",
			"/check redirect", "/closed redirect http_4xx", "/staff broken http_4xx")
		for path, want := range map[string]bool{"/": false, "/members": true, "/shop": true, "/staff": false} {
			equal(w.T, path+" had a session", w.page(crawl, path).WithSession, want)
		}
	})
	scenario(t, "the start page may set one after a hop to its twin", func(w *world) {
		w.start = "https://www.example.test"
		crawl := w.serve(Routes{
			"www.example.test/": Redirect(origin), "/": needing("s", HTML(""), Status(302, "Location: /", "Set-Cookie: s=1")),
		}).crawl()
		w.wantOutcomes(crawl, "https://www.example.test/ redirect", "/ ok")
	})
	scenario(t, "they go back as a browser sends them, and only where they belong", func(w *world) {
		w.serve(Routes{"/a": Status(403), "blog.example.test/b": Status(403), "/": HTML(`<a href=/a></a><a href=//blog.example.test/b></a>`,
			`Set-Cookie: cart[1]={"a": "é,\b"}; Path=/`, "Set-Cookie: all=1; Domain=example.test", "Set-Cookie: gone=1; Max-Age=0",
			"Set-Cookie: elsewhere=1; Path=/shop", "Set-Cookie: theirs=1; Domain=other.test", "Set-Cookie: huge="+strings.Repeat("x", 5000),
		)}).crawl()
		equal(w.T, "at home", w.Requests("/a")[1].Header.Get("Cookie"), `cart[1]={"a": "é,\b"}; all=1`)
		equal(w.T, "on a subdomain", w.Requests("/b")[1].Header.Get("Cookie"), "all=1")
	})
	scenario(t, "one that a page sets changes no other page", func(w *world) {
		w.options.MaxInFlight = 1
		w.wantOutcomes(w.serve(Routes{
			"/": Links("/german", "/a"), "/german": HTML("", "Set-Cookie: lang=de"), "/a": needing("lang", Redirect("/de/a"), HTML("")),
		}).crawl(), "/ ok", "/german ok", "/a ok")
	})
	scenario(t, "nor does one that a redirect sets, and its target is requested once", func(w *world) {
		switcher := Status(302, "Location: /a", "Set-Cookie: lang=de")
		w.wantOutcomes(w.serve(Routes{
			"/": Links("/de", "/at", "/a"), "/de": switcher, "/at": switcher, "/a": needing("lang", Redirect("/de/a"), HTML("")),
		}).crawl(), "/ ok", "/de redirect", "/at redirect", "/a ok")
		equal(w.T, "requests for the target", len(w.Requests("/a")), 1)
	})
	scenario(t, "those of the start page survive their Max-Age and a recrawl", func(w *world) {
		w.options.Gap = time.Second
		w.serve(Routes{"/robots.txt": Status(404), "*": needing("s", HTML(""), Status(403)),
			"/": func(rw http.ResponseWriter, r *http.Request) {
				if r.Header.Get("If-None-Match") == "" {
					rw.Header().Set("Set-Cookie", "s=1; Max-Age=2")
				}
				Links(Paths(5)...)(rw, r)
			}})
		equal(w.T, "pages in two crawls", []int{w.crawl().Counts.OK, w.crawl().Counts.OK}, []int{6, 6})
	})
	scenario(t, "those of the start page last for the crawl, also once it resumes", func(w *world) {
		routes := untidy(40)
		for path, page := range routes {
			routes[path] = needing("session", page, Redirect("/init"))
		}
		routes["/init"], routes["/robots.txt"] = Status(302, "Location: /", "Set-Cookie: session=1"), Status(404)
		want := w.serve(routes).undisturbed()
		w.interruptAt(5)
		crawl := w.crawl()
		equal(w.T, "pages", w.lasting(crawl), want)
		equal(w.T, "how many", crawl.Counts.OK, 42)
	})
}
