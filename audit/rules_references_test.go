package audit_test

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

const pngStart = "\x89PNG\r\n\x1a\n"

// png serves an image of a size, with a label.
func png(size int, label string) http.HandlerFunc {
	return testsite.Respond(http.StatusOK, pngStart+strings.Repeat("\x00", size-len(pngStart)),
		"Content-Type: "+label, "Content-Length: "+strconv.Itoa(size))
}

func unsizedPNG(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, pngStart)
	_ = http.NewResponseController(w).Flush()
	_, _ = io.WriteString(w, strings.Repeat("\x00", 5000))
}

// down has a host refuse every connection.
func down(host string) edit {
	return func(s *fixtureSite) {
		s.network = func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			if r.URL.Host == host {
				return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
			}
			return next.RoundTrip(r)
		}
	}
}

func picture(url string) edit { return route(url, png(100, "image/png")) }

func checking(checks ...storage.Check) edit {
	return together(picture("/card.png"), func(s *fixtureSite) { s.options.Check = checks })
}

func shows(urls ...string) pageEdit {
	return func(p *fixturePage) {
		for _, url := range urls {
			body(`<img src="` + url + `" alt="A bar of soap" width="90" height="90">`)(p)
		}
	}
}

func assetFixtures() fixtures {
	on := checking(storage.CheckAssets)
	errorPage := testsite.HTML("<!doctype html><html><head><title>Oops</title></head><body>Oops</body></html>")
	limits := func(s *fixtureSite) { s.thresholds = audit.Thresholds{ImageBytes: 2000, PageBytes: 3000} }
	sized := func(url string, size int) edit { return route(url, png(size, "image/png")) }
	all := []string{"/", "/a", "/b"}
	return fixtures{
		"asset.broken": {
			trip("an image", "The image /soap.png answers HTTP 404 Not Found; its alt is “A bar of soap”", on, onA(shows("/soap.png"))),
			trip("a stylesheet on every page", "The stylesheet /s.css?ver=2", on, pages(all, head(linkTag("stylesheet", "/s.css?ver=2")))).
				at(all...).withCauses(1),
			trip("a touch icon", "The icon /touch.png", on, onA(head(linkTag("apple-touch-icon", "/touch.png")))).as(audit.Notice),
			trip("another host's script", "The script", on, onA(head(`<script src="https://ads.test/t.js"></script>`))).as(audit.Warning),
			trip("the sizes of an upload", "The image /soap.png is missing in 3 sizes", on,
				onA(body(`<img src="/soap.png" srcset="/soap-300x200.png 300w, /soap-768x512.png 768w" alt="Soap" width="9" height="9">`))).
				at("/a", "/a", "/a").withCauses(1),
			trip("a folder", "Uses files under /up/2019/, where none was found", on,
				onA(shows("/up/2019/01/a.png", "/up/2019/02/b.png")), page("/b", shows("/up/2019/02/c.png"))).at("/a", "/a", "/b").withCauses(1),
			trip("the sizes that a resizer makes", "is missing in 2 sizes", on,
				onA(body(`<img src="/fit?url=a.png&w=640" srcset="/fit?url=a.png&w=1080 2x" alt="Soap" width="9" height="9">`))).
				at("/a", "/a").withCauses(1),
			trip("a host that is gone", "Uses files from https://gone.test/, which has failed since", on, down("gone.test"), later(),
				onA(shows("https://gone.test/a.png")), page("/b", shows("https://gone.test/b.png"))).at("/a", "/b").withCauses(1),
			trip("on a staging copy", "The image", on, onA(shows("https://staging.example.test/soap.png"))).
				also("link.staging", "/a").withCauses(1),
			trip("embedded and linked", "The object /list.pdf", on, onA(linksTo("/list.pdf"), body(`<object data="/list.pdf"></object>`))).
				also("link.broken", "/a").as(audit.Warning).withCauses(1),
			miss("one that is there", on, onA(shows("/soap.png")), picture("/soap.png")),
			miss("one that is forbidden", on, onA(shows("/soap.png")), answers("/soap.png", 403)).unknownFor("could not tell"),
			miss("one that fails today", on, onA(shows("/soap.png")), answers("/soap.png", 500)).unknownFor("the server failed"),
			miss("a file that the crawl requested", on, onA(linksTo("/list.pdf"))).also("link.broken", "/a"),
		},
		"asset.wrong-type": {
			trip("a page for an image", "is an HTML page", on, onA(shows("/soap.png")), route("/soap.png", errorPage)),
			trip("a stylesheet labelled as a page", "browsers ignore it", on, onA(head(linkTag("stylesheet", "/s.css"))),
				route("/s.css", testsite.HTML("p { color: red }"))),
			trip("a page for a video", "The media file /v.mp4", on, onA(body(`<video src="/v.mp4"></video>`)), route("/v.mp4", errorPage)),
			trip("a page for a manifest", "The manifest", on, onA(head(linkTag("manifest", "/m.json"))), route("/m.json", errorPage)).
				as(audit.Notice),
			trip("a page among linked files", "The linked file /up/b.png", on, page("/", linksTo("/up/a.png")), onA(linksTo("/up/b.png")),
				picture("/up/a.png"), route("/up/b.png", errorPage)),
			miss("a video's page, for a player", on, onA(body(`<video src="https://tube.test/watch"></video>`)), route("/watch", errorPage)),
			miss("an image labelled as a page", on, onA(shows("/soap.png")), route("/soap.png", png(100, "text/html"))),
		},
		"asset.redirected": {
			trip("a folder that moved", "Uses files under /old/, which has moved to /new/", on, onA(shows("/old/a.png", "/old/b.png")),
				moved("/old/a.png", "/new/a.png"), moved("/old/b.png", "/new/b.png"), picture("/new/a.png"), picture("/new/b.png")).
				at("/a", "/a").withCauses(1),
			miss("to a CDN", on, onA(shows("/a.png")), moved("/a.png", "https://cdn.test/x/a.png"), picture("/x/a.png")),
			miss("to another format", on, onA(shows("/a.png")), moved("/a.png", "/a.webp"), picture("/a.webp")),
			miss("for now", on, onA(shows("/a.png")), answers("/a.png", 302, "Location: /b.png"), picture("/b.png")),
		},
		"asset.heavy-image": {
			trip("over the limit", "/a.png weighs 2.0 KB", on, limits, onA(shows("/a.png")), sized("/a.png", 2001)),
			miss("at the limit", on, limits, onA(shows("/a.png")), sized("/a.png", 2000)),
			miss("of no declared size", on, limits, onA(shows("/a.png")), route("/a.png", unsizedPNG)).unknownFor("declares no size"),
			miss("only linked", on, limits, onA(linksTo("/a.png")), sized("/a.png", 2001)),
		},
		"asset.heavy-page": {
			trip("several images", "Loads 2.9 KB in 3 files", on, limits, onA(shows("/a.png", "/b.png", "/c.png")),
				sized("/a.png", 1500), sized("/b.png", 1500), sized("/c.png", 10)),
			trip("one image", "Loads /a.png", on, limits, onA(shows("/a.png")), sized("/a.png", 4000)).
				also("asset.heavy-image", "/a").withCauses(1),
			miss("one image twice", on, limits, onA(shows("/a.png", "/a.png")), sized("/a.png", 1800)),
		},
	}
}

func outsideFixtures() fixtures {
	const old, other = "https://other.test/guides/old", "https://other.test"
	on, live := checking(storage.CheckOutside), testsite.HTML("<title>Elsewhere</title>")
	leads := func(to string) edit { return together(on, onA(linksTo(old)), moved(old, to), route(to, live)) }
	return fixtures{
		"outside.broken": {
			trip("a 404", "Links to "+old+", which answers HTTP 404 Not Found; the link “Visit”", on, onA(linksTo(old))),
			trip("in a comment", old, on, onA(body(`<a rel="nofollow ugc" href="`+old+`">Ann</a>`))).as(audit.Notice),
			trip("failing for a week", "has failed since 2026-10-01 (HTTP 500", on, onA(linksTo(old)), answers(old, 500), later()),
			trip("a host that is gone", "Links to https://gone.test/, which has failed since", on, down("gone.test"), later(),
				onA(linksTo("https://gone.test/x")), page("/b", linksTo("https://gone.test/y"))).at("/a", "/b").withCauses(1),
			trip("on a staging copy", "HTTP 404", on, onA(linksTo("https://staging.example.test/x"))).also("link.staging", "/a").withCauses(1),
			miss("a live one", on, onA(linksTo(old)), route(old, live)),
			miss("one that turns crawlers away", on, onA(linksTo(old)), answers(old, 403)).unknownFor("could not tell"),
		},
		"outside.moved": {
			trip("to another path", "has moved to "+other+"/manual/new", leads(other+"/manual/new")),
			trip("to HTTPS", "http://other.test/x, which has moved to "+other+"/x/", on, onA(linksTo("http://other.test/x")),
				moved("/x", other+"/x/"), route("/x/", live)).also("security.http-link", "/a").withCauses(1),
			miss("a trailing slash", leads(old+"/")),
			miss("to a login form", leads(other+"/login")),
			miss("for now", on, onA(linksTo(old)), answers(old, 302, "Location: /manual/new"), route("/manual/new", live)),
		},
		"outside.homepage": {
			trip("for good", "now lands on the homepage", leads(other+"/")),
			trip("for now", "now lands on the homepage", leads(other+"/"), answers(old, 302, "Location: /")).as(audit.Notice),
			miss("from an index file", on, onA(linksTo(other+"/index.html")), moved(other+"/index.html", "/"), route(other+"/", live)),
		},
	}
}

// outsideTargetFixtures are for the rules that judge the site's own URLs too.
func outsideTargetFixtures() fixtures {
	const there = "https://other.test/there"
	on, live := checking(storage.CheckOutside), testsite.HTML("<title>Elsewhere</title>")
	translated := head(`<link rel="alternate" hreflang="en" href="{origin}/a"><link rel="alternate" hreflang="x-default" href="{origin}/a">` +
		`<link rel="alternate" hreflang="de" href="` + there + `">`)
	return fixtures{
		"redirect.broken": {
			trip("to a dead URL elsewhere", "which answers HTTP 404", on, onA(linksTo("/out")), moved("/out", there)).at("/out"),
			miss("to a live URL elsewhere", on, onA(linksTo("/out")), moved("/out", there), route(there, live)),
		},
		"canonical.bad-target": {
			trip("dead elsewhere, and linked", "which answers HTTP 404", on, onA(defersTo(there), linksTo(there))),
			miss("alive elsewhere", on, onA(defersTo(there)), route(there, live)).also("canonical.elsewhere", "/a"),
		},
		"canonical.to-redirect": {
			trip("moved elsewhere", "which redirects to", on, onA(defersTo(there)), moved(there, there+"/"), route(there+"/", live)),
		},
		"hreflang.bad-target": {
			trip("dead elsewhere, and linked", "which answers HTTP 404", on, onA(translated, linksTo(there))),
			miss("alive elsewhere", on, onA(translated), route(there, live)),
		},
	}
}
