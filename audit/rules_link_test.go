package audit_test

import (
	"testing"
	"testing/synctest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// deep adds /p1 to /pN, each as many clicks from the homepage as its number, and linked with its neighbours.
func deep(n int) edit {
	paths := testsite.Paths(n)
	edits := []edit{pages(paths, offMenu), page("/", linksTo("/p1"))}
	for i := 1; i < n; i++ {
		edits = append(edits, page(paths[i-1], linksTo(paths[i])), page(paths[i], linksTo(paths[i-1])))
	}
	return together(edits...)
}

// fan adds /p1 to /pN, to which /a and /b link. The more there are, the lower each one's link score.
func fan(n int) edit {
	return together(pages(testsite.Paths(n), offMenu), pages([]string{"/a", "/b"}, linksTo(testsite.Paths(n)...)))
}

func TestBuriedPagesLeadWithThoseMostWorthALink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		result := auditSite(t, fan(50), page("/p7", text(prose("long", 1200))), page("/p3", text(prose("middling", 600))))
		var urls []string
		for finding := range result.Findings() {
			urls = append(urls, shortURL(finding.URL))
		}
		if len(urls) != 50 || urls[0] != "/p7" || urls[1] != "/p3" {
			t.Errorf("got %v, want 50 pages that start with /p7 and /p3", urls)
		}
	})
}

func linkFixtures() fixtures {
	const logo = `<img src="/logo.png" width=9 height=9 alt=`
	markup := func(markup string) edit { return onA(body(markup)) }
	href := func(url string) edit { return onA(linksTo(url)) }
	// /b is in the menu, where a link names it, so these tests of link text need a page that is not.
	aside := together(page("/c", offMenu), pages([]string{"/", "/b"}, linksTo("/c")))
	return fixtures{
		"link.broken": {
			trip("404", "Links to /x, which answers HTTP 404 Not Found; the link “Visit” in <main>", href("/x")),
			trip("one target in the menu", "in <nav>", page("/c", unlisted), answers("/c", 410)).at("/", "/a", "/b").withCauses(1),
			trip("two targets", "Links to /y", onA(linksTo("/x", "/y", "/x#again"))).at("/a", "/a").withCauses(1),
			trip("no answer", "/x, which could not be read", href("/x"), route("/x", testsite.HangUp)),
			trip("from a noindex page", "Links to /x", onA(noindexed, linksTo("/x"))).also("index.noindex", "/a"),
			miss("another site's", href("https://other.test/x")),
			miss("Cloudflare's email protection", href("/cdn-cgi/l/email-protection#ab12")),
			miss("in a template", markup(`<template><a href="/{{id}}">Visit</a></template>`)),
			miss("throttled", href("/x"), answers("/x", 429)).unknownFor("did not read").also("http.refused", "/x"),
		},
		"link.broken-fragment": {
			miss("an escaped instruction for a script", onA(linksTo("#elementor-action%3Aaction%3Dpopup%3Aopen"))),
			trip("on a later page", "Links to #prices on /b, which has no such id", href("/b#prices"), page("/b", body(`<p id="Prices">`))),
			trip("on an earlier page", "#prices on /,", href("/#prices")),
			trip("on the page itself", "#prices, which is not on the page", href("#prices")),
			trip("through a redirect", "#prices on /b", href("/old#prices"), moved("/old", "/b")).also("redirect.linked", "/a"),
			miss("an id, a name and an escape", onA(linksTo("/b#one", "/b#two", "/b#gr%C3%BCn")),
				page("/b", body(`<p id="one"><a name="two"></a><p id="grün">`))),
			miss("for the browser or a script", onA(linksTo("#", "#top", "/b#!/cart", "/b#tab=2", "/b#:~:text=soap"))),
			miss("in a file", linkedFile("/x", "Soap", "Content-Type: text/plain"), href("/x#part")),
		},
		"link.local": {
			trip("localhost", "Links to http://localhost:3000/a", href("http://localhost:3000/a")),
			trip("a loopback address", "127.0.0.1", href("http://127.0.0.1/")),
			trip("a file", "file:///Users/ann/a.pdf", href("file:///Users/ann/a.pdf")),
			trip("a Windows path", "a.pdf", href(`C:\Documents\a.pdf`)),
			miss("spelt out in a tutorial", markup(`<a href="http://localhost:3000/">http://localhost:3000</a>`)),
			miss("on a local site", servedAt("http://localhost:8080"), href("http://localhost:3000/")),
			miss("a host that only starts so", href("https://localhost.other.test/")),
		},
		"link.malformed": {
			trip("unparseable", "“http://[your-site]/” is not a valid URL", href("http://[your-site]/")),
			trip("a slip in the scheme", "looks like a typing error", href("htps://other.test/")),
			trip("the scheme twice", "has https:// in front of it", href("https://https://other.test/")),
			trip("a slip for mailto", "typing error", href("mailot:ann@example.test")),
			miss("an app's scheme", onA(linksTo("whatsapp://send?text=soap", "sms:+15550100", "ftp://other.test/"))),
			miss("a host that starts with http", href("https://httpbin.test/")),
		},
		"link.uncrawlable": {
			trip("onclick", "runs location.href='/b'", markup(`<a onclick="location.href='/b'">Prices</a>`)),
			trip("javascript:", "the link “Prices”", markup(`<a href="javascript:goTo(4)">Prices</a>`)),
			miss("onclick beside a URL", markup(`<a href="/b" onclick="location.href='/b'">Prices</a>`)),
			miss("leads to no page", markup(`<a href="javascript:window.print()">Print</a><a href="javascript:void(0)">Menu</a>`)),
		},
		"link.anchor-empty": {
			trip("a gallery", "A link to a picture",
				onA(body(`<a href="/1.jpg"><img src="/1s.jpg" alt="" width=9 height=9></a><a href="/2.jpg"></a>`))).
				at("/a", "/a").withCauses(1),
			trip("an icon", "The link to /c has no text; in <main>", aside, markup(`<a href="/c"><i class="icon"></i></a>`)),
			trip("an image with an empty alt", "https://other.test/ has no text", markup(`<a href="https://other.test/">`+logo+`""></a>`)),
			miss("an image with alt", aside, markup(`<a href="/c">`+logo+`"Prices"></a>`)),
			miss("an aria-label", aside, markup(`<a href="/c" aria-label="Prices"></a>`)),
			miss("beside a link with text", aside, markup(`<a href="/c">`+logo+`""></a><a href="/c">Prices</a>`)),
		},
		"link.anchor-generic": {
			trip("click here", "says only “click here”; it leads to /c", aside, markup(`<a href="/c">Click here!</a>`)),
			trip("in Japanese", "こちら", aside, markup(`<a href="/c">こちら</a>`)),
			trip("More", "says only “more”", aside, markup(`<a href="/c">More »</a>`)),
			miss("the command more", aside, markup(`<a href="/c">more</a>`)),
			miss("with the subject", aside, markup(`<a href="/c">Read more on soap</a>`)),
			miss("a card whose heading links too", aside, markup(`<a href="/c">Prices</a><a href="/c">Read more</a>`)),
		},
		"link.internal-nofollow": {
			trip("nofollow", "The link to /b is marked nofollow", markup(`<a href="/b" rel="nofollow">Prices</a>`)),
			trip("sponsored", `rel="sponsored"`, markup(`<a href="/b" rel="sponsored">Prices</a>`)),
			miss("by a visitor", markup(`<a href="/b" rel="ugc nofollow">Prices</a>`)),
			miss("to another site",
				markup(`<a href="https://other.test/" rel="nofollow">Prices</a><a href="/b" rel="noopener">Prices</a>`)),
			miss("to a noindex page", page("/login", offMenu, noindexed), markup(`<a href="/login" rel="nofollow">Log in</a>`)),
		},
		"link.tel-mailto": {
			miss("a vanity number", onA(linksTo("tel:+1-800-flowers"))),
			trip("no number", "“tel:undefined” is not a number", href("tel:undefined")),
			trip("two digits", "tel:11", href("tel:11")),
			trip("no domain", "has no valid email address", href("mailto:ann@example")),
			trip("no address", "“mailto:”", href("mailto:")),
			miss("numbers", onA(linksTo("tel:112", "tel:+44 (0)20 7946-0000", "tel:+1-800-FLOWERS", "tel:+15550100;ext=2"))),
			miss("addresses",
				onA(linksTo("mailto:ann@example.test,bo@example.test?subject=Soap", "mailto:?subject=Soap", "mailto:ann%40example.test"))),
		},
	}
}

func graphFixtures() fixtures {
	const nofollow = `<a href="/c" rel="nofollow">Prices</a>`
	both, aside := []string{"/a", "/b"}, page("/c", offMenu)
	return fixtures{
		"graph.orphan": {
			trip("only in the sitemap", "links to it; listed in a sitemap", aside).at("/c"),
			trip("linked only by itself", "links to it", page("/c", offMenu, linksTo("/c"))).at("/c"),
			trip("beside URLs that nobody may read", "were not read", aside, disallow("/cart"), onA(linksTo("/cart"))).
				at("/c").also("index.blocked", "/cart"),
			miss("one link", aside, onA(linksTo("/c"))).also("graph.one-inlink", "/c"),
			miss("linked through a redirect", aside, pages(both, linksTo("/old")), moved("/old", "/c")).also("redirect.linked", both...),
			miss("the homepage", page("/", offMenu)),
			miss("beside URLs that only this crawler may not read", aside, keptOut("/b")).
				unknownFor("pages that search engines may read").also("index.blocked", "/b"),
		},
		"graph.isolated": {
			trip("an island", "from the homepage; linked from /d", page("/c", offMenu, linksTo("/d")), page("/d", offMenu, linksTo("/c"))).
				at("/c", "/d"),
			trip("behind an orphan", "linked from /d", aside, page("/d", offMenu, linksTo("/c"))).at("/c").also("graph.orphan", "/d"),
			miss("an island with a bridge", page("/c", offMenu, linksTo("/d")),
				page("/d", offMenu, linksTo("/c")), onA(linksTo("/c", "/d"))),
		},
		"graph.one-inlink": {
			trip("two links on one page", "linked from /a", aside, onA(linksTo("/c", "/c"))).at("/c"),
			trip("the other is nofollow", "linked from /a", aside, onA(linksTo("/c")), page("/b", body(nofollow))).
				at("/c").also("link.internal-nofollow", "/b"),
			miss("two pages", aside, pages(both, linksTo("/c"))),
			miss("a site of two pages", func(s *fixtureSite) { delete(s.pages, "/b") }),
		},
		"graph.nofollow-only": {
			trip("all nofollow", "Every link to /c is marked nofollow", aside, pages(both, body(nofollow))).
				at("/c").also("link.internal-nofollow", both...).withCauses(1),
			miss("one page has both kinds", aside, onA(body(nofollow), linksTo("/c"))).
				also("link.internal-nofollow", "/a").also("graph.one-inlink", "/c"),
		},
		"graph.dead-end": {
			trip("no links", "Links to no other page", page("/c"), onA(without(menuPart))),
			trip("only to itself and other sites", "Links to no other page", page("/c"),
				onA(without(menuPart), linksTo("/a", "#top", "https://other.test/"))),
			miss("one link", page("/c"), onA(without(menuPart), linksTo("/"))),
			miss("a site of one page", func(s *fixtureSite) { delete(s.pages, "/a"); delete(s.pages, "/b") }),
		},
		"graph.deep": {
			trip("four clicks", "Is 4 clicks from the homepage; linked from /p3", deep(4)).at("/p4").also("graph.one-inlink", "/p4"),
			trip("five clicks", "Is 5 clicks", deep(5)).at("/p4", "/p5").also("graph.one-inlink", "/p5"),
			trip("six clicks", "Is 6 clicks", deep(6)).at("/p4", "/p5", "/p6").as(audit.Error).also("graph.one-inlink", "/p6"),
			trip("on a capped crawl", "Is 4 clicks", deep(6), crawledWith(sitewalk.Options{MaxPages: 7})).at("/p4"),
			miss("three clicks", deep(3)).also("graph.one-inlink", "/p3"),
		},
		"graph.buried": {
			trip("just under 5", "link score 4.9", fan(47)).at(testsite.Paths(47)...).withCauses(1),
			miss("just over 5", fan(46)),
		},
		"pagination.broken": {
			trip("next fails", "rel=next leads to a URL that fails; it names /x", onA(head(linkTag("next", "/x")))),
			trip("next is the page", "rel=next is the page itself", onA(head(linkTag("next", "/a")))),
			trip("no link beside it", "rel=prev has no ordinary link", aside,
				pages([]string{"/", "/b"}, linksTo("/c")), onA(head(linkTag("prev", "/c")))),
			trip("out of order", "whose rel=prev is another", onA(head(linkTag("next", "/b"))), page("/b", head(linkTag("prev", "/")))),
			trip("a loop", "closes a loop", onA(head(linkTag("next", "/b"))), page("/b", head(linkTag("next", "/a")))).at("/b"),
			miss("in order", onA(head(linkTag("next", "/b"))), page("/b", head(linkTag("prev", "/a")))),
			miss("a broken link too", onA(head(linkTag("next", "/x")), linksTo("/x"))).also("link.broken", "/a"),
		},
	}
}

func urlFixtures() fixtures {
	filters := []string{"/x?a=1&b=1", "/x?a=1&b=2", "/x?a=1&b=3"}
	filtered := together(route("*", testsite.Text("Soap")), crawledWith(sitewalk.Options{MaxQueryVariants: 2}))
	return fixtures{
		"url.form": {
			trip("a space", "has a space", page("/our%20soap")).at("/our%20soap"),
			trip("a double slash", "has a double slash", page("/our//soap")).at("/our//soap"),
			miss("both in the query", page("/c?from=our%20//soap")),
		},
		"url.parameters": {
			trip("tracking", "carries utm_source and utm_medium", onA(linksTo("/b?utm_source=a&utm_medium=b"))),
			trip("tracking beside a real parameter", "carries gclid;", page("/c?id=1"), onA(linksTo("/c?id=1&gclid=a"))),
			trip("a session", "jsessionid", onA(linksTo("/b;jsessionid=AB12.node2"))),
			miss("a real parameter", page("/c?source=a")),
			miss("to another site", onA(linksTo("https://other.test/?utm_source=a"))),
		},
		"url.trap": {
			trip("a segment four times", `repeats "x"`, page("/x/x/x", linksTo("/x/x/x/x"))).at("/x/x/x/x"),
			miss("a segment four times, but no growth", page("/x/x/x/x")),
			trip("filters", "combinations of parameters on /x", filtered, onA(linksTo(filters...))).at(filters[2]),
			trip("search results", "indexable search results on /search", page("/search?q=soap")).at("/search?q=soap"),
			trip("results for a keyword", "search results on /find", page("/find?keyword=soap")).at("/find?keyword=soap"),
			miss("a segment three times", page("/x/x/x")),
			miss("as many filters as are allowed", filtered, onA(linksTo(filters[:2]...))),
			miss("noindex search results", page("/search?q=soap", noindexed)).also("index.noindex", "/search?q=soap"),
			miss("a page's path in q", page("/index.php?q=node/1")),
			trip("results that repeat s", "search results on /", page("/?s=Green+soap", h1("Results for green soap"))).at("/?s=Green+soap"),
			miss("a sort key in s", page("/?s=idle", title("Repositories of the shop"), h1("Repositories"))),
		},
	}
}
