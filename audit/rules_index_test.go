package audit_test

import (
	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aibots"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// mostlyNoindex adds n noindex pages, /p1 onwards, and makes /b one more.
func mostlyNoindex(n int) edit { return pages(noindexURLs(n), noindexed) }

func noindexURLs(n int) []string { return append(testsite.Paths(n), "/b") }

func indexFixtures() fixtures {
	const script, stylesheet = `<script src="/assets/a.js"></script>`, `<link rel="stylesheet" href="/assets/a.css">`
	everyPage := append(testsite.Paths(7), "/", "/a", "/b")
	return fixtures{
		"index.noindex": {
			trip("in a meta tag", `<meta name="robots" content="noindex, nofollow">`,
				onA(unlisted, head(`<META NAME=ROBOTS CONTENT="NOINDEX,nofollow">`))),
			trip("none", `content="none"`, onA(unlisted, directives("none"))),
			trip("in a header", "X-Robots-Tag: noindex", onA(unlisted, header("X-Robots-Tag: noindex"))),
			trip("on a page with many faults", "Is marked noindex",
				onA(noindexed, without(titlePart), without(viewportPart), without(socialPart), wordCount(3))),
			trip("for Googlebot", `<meta name="googlebot" content="noindex">`, onA(unlisted, head(metaTag("googlebot", "noindex")))),
			trip("for Googlebot, in a header", "X-Robots-Tag: googlebot: noindex",
				onA(unlisted, header("X-Robots-Tag: googlebot: noindex"))),
			miss("for another crawler", onA(header("X-Robots-Tag: otherbot: noindex"))),
			miss("none as a value", onA(directives("max-image-preview:none"))),
		},
		"index.noindex-home": {
			trip("in a meta tag", `<meta name="robots" content="noindex">`, page("/", noindexed)).at("/"),
			trip("in a header that a tag contradicts", "X-Robots-Tag: noindex",
				page("/", unlisted, directives("index"), header("X-Robots-Tag: noindex"))).
				at("/").also("index.conflict", "/"),
			miss("an inner page", onA(noindexed)).also("index.noindex", "/a"),
		},
		"index.noindex-sitewide": {
			trip("8 of 10", "as 80% of the pages", mostlyNoindex(7)).at(noindexURLs(7)...).withCauses(1),
			trip("a staging setting that went live", "as 100% of the pages",
				pages(testsite.Paths(7)), later(pages(everyPage, directives("noindex")))).
				at(everyPage...).also("sitemap.bad-url", everyPage...).also("change.indexability", everyPage...).withCauses(1),
			miss("7 of 10", mostlyNoindex(6), page("/c")).also("index.noindex", noindexURLs(6)...),
			miss("8 of 9", mostlyNoindex(6), onA(noindexed)).also("index.noindex", append(noindexURLs(6), "/a")...),
		},
		"index.nofollow": {
			trip("in a meta tag", "follow none of its links", page("/c"), onA(directives("nofollow"))),
			trip("in a header", "X-Robots-Tag: nofollow", page("/c"), onA(header("X-Robots-Tag: nofollow"))),
			miss("follow", onA(directives("index, follow"))),
			miss("with noindex", onA(unlisted, directives("noindex, nofollow"))).also("index.noindex", "/a"),
		},
		"index.conflict": {
			trip("on index", "disagree on index, and noindex wins", onA(unlisted, directives("index"), header("X-Robots-Tag: noindex"))),
			trip("on follow", "nofollow wins", page("/c"), onA(directives("nofollow"), header("X-Robots-Tag: all"))),
			miss("both say noindex", onA(noindexed, header("X-Robots-Tag: noindex"))).also("index.noindex", "/a"),
		},
		"index.blocked": {
			trip("linked", "line 2 of /robots.txt (Disallow: /cart); linked from /a", disallow("/cart"), onA(linksTo("/cart", "/cart/2"))).
				at("/cart", "/cart/2").withCauses(1),
			trip("read all the same", "Disallow: /a", disallow("/a"), onA(unlisted), crawledWith(sitewalk.Options{IgnoreRobots: true})).
				also("sitemap.page-absent", "/a"),
			trip("behind a redirect", "linked by way of a redirect", disallow("/cart"), onA(linksTo("/go")), moved("/go", "/cart")).
				at("/cart").also("redirect.linked", "/a"),
			miss("not linked", disallow("/cart")),
			miss("allowed by a longer line", robots("User-agent: *", "Disallow: /cart", "Allow: /cartons"), page("/cartons")),
		},
		"index.blocked-resource": {
			trip("a script", "(Disallow: /assets/); the script /assets/a.js", disallow("/assets/"), onA(head(script))),
			trip("a stylesheet, for Googlebot", "the stylesheet",
				robots("User-agent: Googlebot", "Disallow: /*.css$"), onA(head(stylesheet))),
			trip("an image", "the image /assets/a.png", disallow("/assets/"),
				onA(body(`<img src="/assets/a.png" alt="" width=1 height=1>`))),
			miss("allowed by a longer line", robots("User-agent: *", "Disallow: /assets/", "Allow: /assets/*.js"), onA(head(script))),
			miss("another site's", disallow("/assets/"), onA(head(`<script src="https://cdn.test/assets/a.js"></script>`))),
		},
		"index.snippet-limited": {
			trip("nosnippet", "Forbids snippets", onA(directives("nosnippet"))),
			trip("49 characters", "Limits snippets with max-snippet:49", onA(directives("max-snippet:49"))),
			trip("no characters", "max-snippet:0", onA(header("X-Robots-Tag: max-snippet: 0"))),
			miss("50 characters", onA(directives("max-snippet:50"))),
			miss("no limit", onA(directives("max-snippet:-1"))),
		},
		"index.other-directive": {
			trip("three", "noimageindex", onA(directives("noimageindex, noarchive, notranslate"))).at("/a", "/a", "/a").withCauses(3),
			trip("a date", "unavailable_after", onA(header("X-Robots-Tag: unavailable_after: 1 Jan 2040 00:00:00 GMT"))),
			miss("one that allows more", onA(directives("max-image-preview:large"))),
		},
	}
}

func robotsFixtures() fixtures {
	const file, admin = "/robots.txt", "https://admin.example.test/"
	elsewhere := route("/rules.txt", testsite.Text("Sitemap: "+siteOrigin+"/sitemap.xml"))
	return fixtures{
		"robots.unreachable": {
			trip("503", "/robots.txt could not be read: HTTP 503", answers(file, 503)).at(file),
			trip("a loop", "could not be read", moved(file, file)).at(file),
			trip("a loop where there were rules", "could not be read", later(moved(file, file))).at(file),
			miss("404", answers(file, 404)).also("sitemap.missing", file),
			miss("redirected", moved(file, "/rules.txt"), elsewhere),
		},
		"robots.syntax": {
			trip("no directive", "ignore line 3 of /robots.txt (keep out of the cart)",
				robots("User-agent: *", "Disallow:", "keep out of the cart")).at(file),
			trip("a rule before any group", "line 1", robots("Disallow: /cart", "User-agent: *", "Disallow:")).at(file),
			trip("an HTML page", "is an HTML page", route(file, testsite.HTML("<!doctype html>\n<title>Home</title>\n<p>Soap"))).
				at(file).also("sitemap.missing", file),
			trip("UTF-16", "Google finds no rules", route(file, testsite.Text(string(textutil.ToUTF16([]byte(
				"User-agent: *\nDisallow: /cart\nUser-agent: Googlebot\nUser-agent: "+
					"bingbot\nDisallow: /\nSitemap: https://example.test/sitemap.xml",
			))))), onA(linksTo("/cart"))).
				at(file).also("index.blocked", "/cart"),
			trip("a group that runs on", "In /robots.txt",
				robots("User-agent: *", "Crawl-delay: 1", "", "User-agent: badbot", "Disallow: /cart"), onA(linksTo("/cart"))).
				at(file).also("index.blocked", "/cart"),
			miss("a BOM, comments and odd case", robots("\uFEFF# Ours", "USER-AGENT : *  # all", "crawl-delay: 1", "disallow:/cart", "")),
		},
		"robots.blocks-all": {
			trip("every crawler", "for every crawler by line 2 of /robots.txt (Disallow: /)", disallow("/")).at(file),
			trip("this crawler", "for SitewalkBot by line 2 of /robots.txt (Disallow: /), but Googlebot and bingbot may read it",
				robots("User-agent: sitewalkbot", "Disallow: /")).at(file).as(audit.Notice),
			trip("this crawler, of late", "may read it", later(robots("User-agent: sitewalkbot", "Disallow: /"))).
				at(file).as(audit.Notice).also("change.robots", file),
			trip("this crawler and Google's", "Googlebot is kept out too",
				robots("User-agent: sitewalkbot", "User-agent: googlebot", "Disallow: /")).at(file),
			trip("all but Google's", "bingbot is kept out too",
				robots("User-agent: *", "Disallow: /", "User-agent: googlebot", "Allow: /")).at(file).as(audit.Warning),
			trip("by a group that runs on", "line 5", robots("User-agent: *", "Crawl-delay: 10", "", "User-agent: badbot", "Disallow: /")).
				at(file),
			trip("read all the same", "for every crawler", disallow("/"), crawledWith(sitewalk.Options{IgnoreRobots: true})).at(file),
			trip("a staging file that went live", "for every crawler", later(disallow("/"))).at(file).
				also("change.indexability", "/").also("change.robots", file).withCauses(2),
			trip("a further host's", "All of help.test is disallowed for every crawler", furtherHost("help.test"),
				route("https://help.test/robots.txt", testsite.Text("User-agent: *\nDisallow: /"))).at("https://help.test/robots.txt"),
			miss("another crawler", robots("User-agent: badbot", "Disallow: /")),
			miss("a subdomain's", onA(linksTo(admin)), route(admin+"robots.txt", testsite.Text("User-agent: *\nDisallow: /"))).
				also("index.blocked", admin),
			miss("only queries", disallow("/?")),
		},
	}
}

// trainers returns the lines that name every known training crawler but the last few.
func trainers(but int) (lines []string) {
	for _, bot := range aibots.All() {
		if bot.Purpose == aibots.Training {
			lines = append(lines, "User-agent: "+bot.Token)
		}
	}
	return lines[:len(lines)-but]
}

// shell makes the page one of n words beside a script and an empty mount point.
func shell(n int) edit {
	return onA(wordCount(n), body(`<div id="root"></div><script src="/app.js"></script>`))
}

func aiFixtures() fixtures {
	const file = "/robots.txt"
	signal := func(wishes string, more ...string) edit {
		return robots(append([]string{"User-agent: *", "Content-Signal: " + wishes, "Allow: /"}, more...)...)
	}
	noTraining := append(trainers(0), "Disallow: /")
	const article = `<meta property="og:type" content="article">`
	return fixtures{
		"ai.search-bot-blocked": {
			trip("one page", "disallowed for OAI-SearchBot by line 2 of /robots.txt (Disallow: /a)",
				robots("User-agent: OAI-SearchBot", "Disallow: /a")),
			trip("the site", "Claude-SearchBot and PerplexityBot",
				robots("User-agent: PerplexityBot", "User-agent: Claude-SearchBot", "Disallow: /")).at("/", "/a", "/b").withCauses(1),
			miss("training crawlers", robots(noTraining...)),
			miss("a noindex page", robots("User-agent: OAI-SearchBot", "Disallow: /a"), onA(noindexed)).also("index.noindex", "/a"),
		},
		"ai.training-policy": {
			trip("one", "disallowed: GPTBot; allowed: ClaudeBot", robots("User-agent: GPTBot", "Disallow: /")).at(file),
			trip("all but one", "allowed: Bytespider", robots(append(trainers(1), "Disallow: /")...)).at(file),
			miss("all", robots(noTraining...)),
			miss("one, from one folder", robots("User-agent: GPTBot", "Disallow: /drafts/")),
		},
		"ai.content-signal": {
			trip("no, but all are let in", "says ai-train=no, but the rules disallow none", signal("search=yes, ai-train=no")).at(file),
			trip("no, but one is invited", "let in GPTBot by name",
				robots("User-agent: GPTBot", "Content-Signal: ai-train=no", "Allow: /")).at(file),
			trip("yes, but they are shut out", "says ai-train=yes, but the rules disallow GPTBot", signal("ai-train=yes", noTraining...)).
				at(file),
			miss("no, and they are shut out", signal("search=yes, ai-train=no", noTraining...)),
			miss("no for a folder that they are shut out of", signal("/drafts/ ai-train=no", append(trainers(0), "Disallow: /drafts/")...)),
			miss("yes, and they are let in", signal("search=yes, ai-input=yes, ai-train=yes")),
		},
		"ai.no-main": {
			trip("300 words", "no main or article landmark; 300 words", onA(without(mainPart), wordCount(300))),
			miss("299 words", onA(without(mainPart), wordCount(299))),
			miss("an article", onA(without(mainPart), set(textPart, "<article>"+prose("", 300)+"</article>"))),
			miss("a role", onA(without(mainPart), set(textPart, `<div role="main">`+prose("", 300)+"</div>"))),
		},
		"ai.author-date": {
			trip("no author", "states no author;", onA(data(`{"@type":"BlogPosting","headline":"Soap","datePublished":"2026-03-01"}`))),
			trip("no date", "states no date;", onA(data(`{"@type":"Article","headline":"Soap","author":{"@type":"Person","name":"Ann"}}`))),
			trip("an article by Open Graph", "no author or date", onA(head(article))),
			miss("both in tags", onA(head(article+metaTag("author", "Ann")), body(`<time datetime="2026-03-01">March</time>`))),
			miss("a plugin's og:type", onA(head(article), data(`{"@type":"WebPage","name":"Soap"}`))),
		},
		"ai.empty-shell": {
			trip("a word of waiting", "and nothing else",
				route("/a", testsite.HTML(`<title>The app</title><app-root>Loading...</app-root><script src="/main.js"></script>`))).
				also("graph.one-inlink", "/b"),
			trip("29 words", "29 words, 1 script and an empty", shell(29)),
			trip("nothing at all", "until JavaScript runs", page("/c"),
				route("/a", testsite.HTML(`<div id="app"></div><script src="/app.js"></script>`))),
			miss("30 words", shell(30)).also("content.thin", "/a"),
			miss("no script", onA(wordCount(29), body(`<div id="root"></div>`))).also("content.thin", "/a"),
		},
	}
}
