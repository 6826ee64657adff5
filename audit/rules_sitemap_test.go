package audit_test

import (
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

const sitemapFile = "/sitemap.xml"

// dated adds n pages whose lastmods are spread over some days, at different hours.
func dated(n, days int) edit {
	return func(s *fixtureSite) {
		for i, path := range testsite.Paths(n) {
			page(path, lastmod(fmt.Sprintf("2026-03-%02dT%02d:00:00Z", 1+i%days, i%24)))(s)
		}
	}
}

// drifts gives /a a lastmod, and has the page say that it was modified on 10 March.
func drifts(date string) edit {
	return onA(lastmod(date), data(`{"@type":"WebPage","dateModified":"2026-03-10"}`))
}

// dropped grows the sitemap to ten URLs, and later takes n of those pages away.
func dropped(n int) edit {
	return together(pages(testsite.Paths(7)), later(func(s *fixtureSite) {
		for _, path := range testsite.Paths(n) {
			delete(s.pages, path)
		}
	}))
}

func sitemapFixtures() fixtures {
	const robotsFile = "/robots.txt"
	unnamed := route(robotsFile, testsite.Text("User-agent: *\nDisallow:\n"))
	entries := sitemapEntry(siteOrigin+"/", "") + sitemapEntry(siteOrigin+"/a", "") + sitemapEntry(siteOrigin+"/b", "")
	// The file is made only when it is needed, as every test builds this table.
	padded := func(with string, times int) edit {
		return func(s *fixtureSite) { s.routes[sitemapFile] = urlSet(entries + strings.Repeat(with, times)) }
	}
	again := sitemapEntry(siteOrigin+"/a", "")
	rewritten := later(onA(text(prose("new", 150))))
	return fixtures{
		"sitemap.missing": {
			trip("none", "No sitemap was found", unnamed, answers(sitemapFile, 404)).at(robotsFile),
			trip("a page in its place", "No sitemap was found", unnamed,
				route(sitemapFile, testsite.HTML("<!doctype html><title>Home</title>"))).at(robotsFile),
			trip("empty", "The sitemap lists no page; /sitemap.xml", route(sitemapFile, urlSet(""))).at(robotsFile),
			trip("not named", "/sitemap.xml is not named in robots.txt", unnamed).at(robotsFile),
			miss("robots.txt cannot be read", moved(robotsFile, robotsFile)).
				unknownFor("robots.txt could not be read").also("robots.unreachable", robotsFile),
			miss("under another name", answers(sitemapFile, 404),
				route(robotsFile, testsite.Text("sitemap: "+siteOrigin+"/Map.php")), route("/Map.php", urlSet(entries))),
		},
		"sitemap.unreadable": {
			trip("404", "/sitemap.xml could not be read: HTTP 404 Not Found; named by /robots.txt", answers(sitemapFile, 404)).
				at(sitemapFile),
			trip("a page in its place", "could not be read", route(sitemapFile, testsite.HTML("<!doctype html><title>Home</title>"))).
				at(sitemapFile),
			trip("one part of an index", "named by /sitemap.xml", route(sitemapFile, testsite.SitemapIndex(siteOrigin+"/part.xml")),
				answers("/part.xml", 500)).at("/part.xml"),
			trip("cut short", "breaks off", route(sitemapFile, testsite.Text("<urlset>"+entries))).at(sitemapFile),
			trip("a bare ampersand", "malformed XML", route(sitemapFile, urlSet(entries+"<url><loc>"+siteOrigin+"/c?a=1&b=2</loc></url>")),
				page("/c?a=1&b=2")).at(sitemapFile),
			trip("a bad date", "a date cannot be read", onA(lastmod("yesterday"))).at(sitemapFile).as(audit.Warning),
			miss("a date without seconds", onA(lastmod("2026-03-01T07:08+02:00"))),
			miss("gzipped", route(sitemapFile, testsite.Text(gzipped("<urlset>"+entries+"</urlset>")))),
		},
		"sitemap.too-big": {
			trip("50,001 entries", "more than 50,000 entries", padded(again, 49_998)).at(sitemapFile),
			trip("over 50 MB", "larger than 50 MB", padded("<!--"+strings.Repeat(" ", 1017)+"-->", 50<<10)).at(sitemapFile),
			miss("50,000 entries", padded(again, 49_997)),
			miss("given up on below the limit", padded(again, 100), crawledWith(sitewalk.Options{MaxSitemapBytes: 2000})).
				unknownFor("below the protocol's limit"),
		},
		"sitemap.bad-url": {
			trip("fails", "/sitemap.xml lists /x, which answers HTTP 404", listed("/x")).at("/x").also("http.4xx", "/x").withCauses(1),
			trip("redirects", "which redirects to /b", listed("/old"), moved("/old", "/b")).at("/old"),
			trip("noindex", "is marked noindex", onA(directives("noindex"))).also("index.noindex", "/a"),
			trip("expired", "past its unavailable_after", onA(directives("unavailable_after: 2020-01-01"))).
				also("index.other-directive", "/a"),
			trip("disallowed", "is disallowed", listed("/x"), disallow("/x")).at("/x"),
			trip("canonicalised", "names /b as its canonical", onA(canonical("/b"))).also("canonical.elsewhere", "/a"),
			miss("disallowed for this crawler alone", listed("/x"), keptOut("/x")).unknownFor("search engines may read"),
			miss("a file", listed("/x"), route("/x", testsite.Text("Soap"))),
		},
		"sitemap.page-absent": {
			trip("indexable", "in no sitemap; linked from", onA(unlisted)),
			miss("noindex", onA(noindexed)).also("index.noindex", "/a"),
			miss("in another part of an index", route(sitemapFile, testsite.SitemapIndex(siteOrigin+"/1.xml", siteOrigin+"/2.xml")),
				route("/1.xml", testsite.Sitemap(siteOrigin+"/", siteOrigin+"/b")), route("/2.xml", testsite.Sitemap(siteOrigin+"/a"))),
			miss("perhaps in a part that failed", route(sitemapFile, testsite.SitemapIndex(siteOrigin+"/1.xml", siteOrigin+"/2.xml")),
				route("/1.xml", testsite.Sitemap(siteOrigin+"/"))).
				unknownFor("not every sitemap").also("sitemap.unreadable", "/2.xml"),
		},
		"sitemap.out-of-scope": {
			trip("another host", "2 URLs, such as https://staging.test/a", listed("https://staging.test/a", "https://staging.test/b")).
				at(sitemapFile),
			trip("another scheme", "lists URLs on http://example.test", listed("http://example.test/a"),
				moved("http://example.test/a", siteOrigin+"/a")).at(sitemapFile),
			trip("an index with another host's part", "the sitemap https://staging.test/1.xml",
				route(sitemapFile, testsite.SitemapIndex("https://staging.test/1.xml"))).at(sitemapFile),
			miss("its own host, spelt another way", onA(unlisted), listed("https://EXAMPLE.test:443/a")),
		},
		"sitemap.lastmod-uniform": {
			trip("20 entries, 2 dates", "20 entries of /sitemap.xml share 2 dates; 2026-03-01 and 2026-03-02", dated(20, 2)).
				at(sitemapFile),
			miss("19 entries, 1 date", dated(19, 1)),
			miss("20 entries, 3 dates", dated(20, 3)),
		},
		"sitemap.lastmod-drift": {
			trip("31 days ahead", "the sitemap says 2026-04-10, and the page 2026-03-10", drifts("2026-04-10")),
			trip("8 days behind", "says 2026-03-02", drifts("2026-03-02")),
			trip("by Open Graph", "the page 2026-03-10",
				onA(lastmod("2026-01-01"), head(`<meta property="article:modified_time" content="2026-03-10T08:00:00Z">`))),
			miss("30 days ahead", drifts("2026-04-09")),
			miss("7 days behind", drifts("2026-03-03")),
		},
		"sitemap.lastmod-stale": {
			trip("new text", "the sitemap still says 2026-03-01", onA(lastmod("2026-03-01")), rewritten),
			miss("new text and a new date", onA(lastmod("2026-03-01")), later(onA(text(prose("new", 150)), lastmod("2026-10-05")))),
			miss("a new menu", onA(lastmod("2026-03-01")), later(page("/c"))),
			miss("new text and no date", rewritten),
		},
	}
}

func changeFixtures() fixtures {
	const robotsFile = "/robots.txt"
	return fixtures{
		"change.indexability": {
			trip("sent as plain text", "is not sent as HTML", later(route("/a", testsite.Text("<p>Soap")))),
			trip("noindex", "Was indexable in the last crawl, and now is marked noindex", later(onA(noindexed))).
				also("index.noindex", "/a").also("change.sitemap", sitemapFile),
			trip("fails", "/a answers HTTP 500", page("/c"), later(answers("/a", 500))).
				also("link.broken", "/", "/b", "/c").also("sitemap.bad-url", "/a").withCauses(2),
			trip("gone, but still in the sitemap", "/a answers HTTP 404", page("/c"), later(onA(offMenu), answers("/a", 404))).
				also("http.4xx", "/a").also("sitemap.bad-url", "/a").withCauses(1),
			trip("gives no answer", "/a could not be read", page("/c"), later(route("/a", testsite.HangUp))).
				also("link.broken", "/", "/b", "/c").also("sitemap.bad-url", "/a"),
			trip("canonicalised", "names /b as its canonical", later(onA(canonical("/b")))).
				also("canonical.elsewhere", "/a").also("sitemap.bad-url", "/a"),
			trip("disallowed", "is disallowed", page("/c"), later(disallow("/a"))).also("index.blocked", "/a").
				also("sitemap.bad-url", "/a").also("change.robots", robotsFile),
			miss("disallowed for this crawler alone", later(keptOut("/a"))).unknownFor("search engines may read").
				also("index.blocked", "/a").also("change.robots", robotsFile),
			miss("noindex before too", onA(noindexed), later()).also("index.noindex", "/a"),
			miss("redirected", page("/c"), later(onA(offMenu), moved("/a", "/b"))).also("sitemap.bad-url", "/a"),
		},
		"change.content-lost": {
			trip("a notice inside the menus", "Wartungsarbeiten",
				later(onA(title("Wartungsarbeiten bis morgen"), text("Gleich wieder da.")))).also("content.thin", "/a"),
			miss("rewritten under another title", later(onA(title("Soap, written anew from the start"), wordCount(150)))),
		},
		"change.robots": {
			trip("a line", "added “Disallow: /cart”; removed “Disallow:”", later(disallow("/cart"))).at(robotsFile),
			trip("the order", "in another order", robots("User-agent: *", "Disallow: /x", "Disallow: /y"),
				later(robots("User-agent: *", "Disallow: /y", "Disallow: /x"))).at(robotsFile),
			miss("comments and blank lines", later(robots("# Built today", "User-agent:   *", "", "Disallow: # nothing"))),
		},
		"change.sitemap": {
			trip("2 of 10", "2 of the 10 URLs", dropped(2)).at(sitemapFile),
			miss("1 of 10", dropped(1)),
			miss("the sitemap fails", later(answers(sitemapFile, 500))).
				unknownFor("not every sitemap").also("sitemap.unreadable", sitemapFile),
		},
	}
}

// measured has Chrome report a record for /a, and good ones for the other pages.
func measured(record cruxtest.Record) edit {
	good := cruxtest.Record{LCP: 900, INP: 50, CLS: "0.01"}
	return func(s *fixtureSite) {
		s.crux = &cruxtest.Server{
			Key: "key", URLs: map[string]cruxtest.Record{siteOrigin + "/": good, siteOrigin + "/a": record, siteOrigin + "/b": good},
		}
	}
}

// measuredAsAWhole has Chrome report a record for the origin, and none for any page.
func measuredAsAWhole(record cruxtest.Record) edit {
	return func(s *fixtureSite) {
		s.crux = &cruxtest.Server{Key: "key", Origins: map[string]cruxtest.Record{siteOrigin: record}}
	}
}

func vitalsFixtures() fixtures {
	type record = cruxtest.Record
	return fixtures{
		"vitals.lcp": {
			trip("2,501 ms", "Its LCP is 2,501 ms; up to 2,500 ms is good; 75th percentile (phone), 2026-09-01 to 2026-09-28",
				measured(record{LCP: 2501})),
			trip("4,000 ms", "4,000 ms", measured(record{LCP: 4000})),
			trip("4,001 ms", "4,001 ms", measured(record{LCP: 4001})).as(audit.Error),
			trip("of the origin", "as a whole is 3,000 ms; up to 2,500 ms is good; origin-level data", measuredAsAWhole(record{LCP: 3000})).
				at(siteOrigin),
			miss("a page that Chrome does not know", measured(record{LCP: 900}), page("/c")).unknownFor("Chrome"),
			miss("2,500 ms", measured(record{LCP: 2500})),
			miss("a good origin says little of its pages", measuredAsAWhole(record{LCP: 900})).unknownFor("only their origin's"),
		},
		"vitals.inp": {
			trip("201 ms", "Its INP is 201 ms", measured(record{INP: 201})),
			trip("500 ms", "500 ms", measured(record{INP: 500})),
			trip("501 ms", "501 ms", measured(record{INP: 501})).as(audit.Error),
			trip("of the origin", "origin-level data", measuredAsAWhole(record{INP: 300})).at(siteOrigin),
			miss("200 ms", measured(record{INP: 200})),
			miss("not among a page's metrics", measured(record{LCP: 900})).unknownFor("Chrome has no INP"),
		},
		"vitals.cls": {
			trip("0.11", "Its CLS is 0.11; up to 0.1 is good", measured(record{CLS: "0.11"})),
			trip("0.25", "0.25", measured(record{CLS: "0.25"})),
			trip("0.26", "0.26", measured(record{CLS: "0.26"})).as(audit.Error),
			trip("of the origin", "origin-level data", measuredAsAWhole(record{CLS: "0.2"})).at(siteOrigin),
			miss("0.1", measured(record{CLS: "0.10"})),
		},
	}
}
