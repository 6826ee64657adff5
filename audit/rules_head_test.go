package audit_test

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
)

// What real sites have in their heads, and whether it is a fault.
func TestRulesOnTheHeadsOfRealSites(t *testing.T) {
	for _, all := range []fixtures{placeFixtures(), wordingFixtures(), bylineFixtures(), vendorFixtures(), laterPageFixtures()} {
		for _, rule := range audit.Rules() {
			for _, f := range all[rule.ID] {
				bubble(t, rule.ID+"/"+f.name, func(t *testing.T) { f.check(t, rule, auditSite(t, f.edits...)) })
			}
		}
	}
}

func property(name, content string) string {
	return `<meta property="` + name + `" content="` + content + `">`
}

func placeFixtures() fixtures {
	viewport := func(content string) edit { return onA(set(viewportPart, metaTag("viewport", content))) }
	return fixtures{
		"head.tag-outside": {
			miss("a stray title", onA(body("<title>Logo</title><title>Menu</title>"))),
			trip("after an empty title", "Its title tag", onA(title(""), body("<title>The price of soap</title>"))).
				also("title.multiple", "/a"),
			trip("two titles, neither in the head", "Its title tag",
				onA(without(titlePart), body("<title>The price of soap</title><title>Logo</title>"))).
				also("title.multiple", "/a").withCauses(1),
			miss("the description again", onA(body(metaTag("description", "All about /a")))),
			miss("the canonical again", onA(body(linkTag("canonical", siteOrigin+"/a")))),
			miss("an hreflang again", onA(alternates("en", "/a"), body(`<link rel="alternate" hreflang="en" href="{origin}/a">`))),
			miss("robots that forbid nothing", onA(body(metaTag("robots", "index, follow, max-image-preview:large")))),
		},
		"head.closed-early": {
			miss("at its very end", onA(head(`<div id="chat"></div>`))),
			miss("before styles and data", onA(head(`<div></div><link rel="preload stylesheet" href="data:,"><meta itemprop="name">`))),
		},
		"html.viewport": {
			trip("a desktop's width", "fixed at a width that no phone has; “width=1000”", viewport("width=1000")),
			trip("with a scale", "no phone has", viewport("initial-scale=1; WIDTH = 980px")),
			trip("only about zooming", "neither a width nor a scale", viewport("user-scalable=no")),
			miss("only a scale", viewport("initial-scale=1")),
			miss("a phone's width", viewport("width=375")),
			miss("a key that browsers ignore", viewport("min-width=1000 width=device-width")),
		},
		"canonical.invalid": {
			trip("no host", "is not a web address", onA(unlisted, canonical("https:///a"))),
			trip("a headline", "is not a web address", onA(unlisted, canonical("Which soap is best?"))),
		},
		"schema.absent": {
			miss("a list that starts at an inner page", crawledWith(sitewalk.Options{URLs: []string{siteOrigin + "/a"}})).
				unknownFor("homepage was not read"),
		},
	}
}

func wordingFixtures() fixtures {
	long := strings.Repeat("a", 55)
	ogURL := func(url string) edit { return onA(head(property("og:url", url))) }
	return fixtures{
		"title.multiple": {miss("the same twice, and an empty one", onA(head("<title>The page at /a</title><title></title>")))},
		"description.multiple": {
			miss("the same twice", onA(head(metaTag("description", "All about /a")))),
			trip("an empty one first", "Has 2", onA(description(""), head(metaTag("description", "Soap")))),
		},
		"title.long": {
			miss("by the host's name", onA(title(long+" | The Example Blog"))),
			miss("by og:site_name", onA(title(long+" – Mill & Co"), head(property("og:site_name", "Mill & Co")))),
			miss("by the homepage's title", onA(title(long+" – Mill Soap")), page("/", title("Mill Soap – Made by hand"))),
			trip("by its subject", "69 columns", onA(title(long+" | Olive soaps"))),
			trip("a headline that mentions the name", "columns wide", onA(title("Soap - The best example of what "+long))),
			trip("without the name too", "75 columns", onA(title(long+" and more! | Example"))),
		},
		"title.short": {
			miss("the site's name on its homepage", page("/", title("Example"))),
			trip("a homepage without the name", "“Home”", page("/", title("Home"))).at("/"),
			trip("the site's name on another page", "“Example”", onA(title("Example"))),
		},
		"social.tags": {miss("Open Graph without a card", onA(set(socialPart, ogTitle+ogImage)))},
		"social.url-mismatch": {
			miss("another scheme, www and a slash", ogURL("http://www.example.test/a/")),
			trip("another thread", "t=2", page("/t?t=1", head(property("og:url", siteOrigin+"/t?t=2")))).at("/t?t=1"),
		},
	}
}

func bylineFixtures() fixtures {
	article := head(property("og:type", "article"))
	tagged := func(author, date string) edit {
		return onA(article, head(metaTag(author, "Ann Lee")+metaTag(date, "2026/03/01")))
	}
	under := func(markup string) edit { return onA(article, set(h1Part, "<h1>About soap</h1>"+markup)) }
	return fixtures{"ai.author-date": {
		miss("a journal's tags", tagged("citation_author", "citation_publication_date")),
		miss("Dublin Core", tagged("DC.Creator", "DCTERMS.issued")),
		miss("a repository's tags", tagged("bepress_citation_author", "prism.publicationDate")),
		miss("a byline", under("<p>By Ann Lee</p><p>1 March 2026</p>")),
		miss("a link to the author", under(`<p>March 1, 2026</p>`), onA(body(`<a rel="author" href="/b">Ann</a>`))),
		trip("a date in a sentence", "states no date;", under("<p>By Ann Lee</p><p>We opened the shop on 1 March 2026 with friends.</p>")),
		miss("a byline under a title that is no heading", onA(article, without(h1Part),
			body(strings.Repeat("<p>Menu</p>", 40)+"<p>The page at /a</p><p>By Ann Lee, 1 March 2026</p>"))).also("h1.missing", "/a"),
		miss("a page of selling points", onA(article, text(strings.Repeat("Fast, friendly and fairly priced<br>", 30)))),
		miss("a manual", page("/docs/install", article)),
		trip("a post about products", "no author or date", page("/blog/products/soap", article)).at("/blog/products/soap"),
		miss("a type that the homepage has too", onA(article), page("/", article)),
		trip("a dated page of such a site", "no author;", page("/", article),
			onA(article, head(property("article:published_time", "2026-03-01")))),
	}}
}

func vendorFixtures() fixtures {
	return fixtures{
		"index.other-directive": {
			trip("noarchive", "which Google ignores, but which keeps it out of Bing's AI answers", onA(directives("noarchive"))),
			trip("noarchive for Bing", `name="bingbot"`, onA(head(metaTag("bingbot", "noarchive")))),
			miss("noarchive for Google", onA(head(metaTag("googlebot", "noarchive")))),
			miss("noarchive with nocache", onA(directives("noarchive, nocache"))),
		},
		"ai.content-signal": {
			trip("answers, but not Gemini's", "says ai-input=yes, but the rules disallow Google-Extended",
				robots(append(trainers(0), "Disallow: /", "User-agent: *", "Content-Signal: ai-input=yes", "Allow: /")...)).
				at("/robots.txt"),
		},
		"business.missing": {miss("a holiday home", page("/", data(`{"@type":"VacationRental","name":"Mill Cottage"}`)))},
		"hreflang.no-default": {miss("one entry, for another URL", onA(alternates("en", "https://other.test/"))).
			also("hreflang.no-self", "/a")},
		"hreflang.relative": {miss("an invalid entry", onA(alternates("en", "/a", "default", "a"))).also("hreflang.invalid", "/a")},
		"schema.required": {
			miss("an address that is only text", onA(body(`<p itemscope itemtype="https://schema.org/Store"><b itemprop="name">Mill</b>
				<i itemprop="address" itemscope itemtype="https://schema.org/PostalAddress">12 Mill Street, Bath</i>
				<i itemprop="telephone">+44 1225 496000</i><meta itemprop="openingHours" content="Mo-Fr 09:00-17:00"></p>`))),
		},
	}
}

func laterPageFixtures() fixtures {
	const second = "/a/page/2"
	list := func(edits ...pageEdit) edit {
		return together(onA(edits...), page(second, unlisted), page(second, edits...))
	}
	return fixtures{
		"h1.missing":          {trip("once for a list", "Has no h1", list(without(h1Part)))},
		"description.missing": {trip("once for a list", "Has no meta description", list(without(descriptionPart)))},
		"ai.author-date":      {miss("a later page", list(), page(second, head(property("og:type", "article"))))},
		"canonical.elsewhere": {trip("the first page", "later page of a list", list(), page(second, canonical("/a"))).at(second)},
		"pagination.broken": {
			miss("back to a copy of the first page", list(), page("/a?page=1", offMenu, defersTo("/a")),
				onA(head(linkTag("next", second))), page(second, head(linkTag("prev", "/a?page=1")))).
				also("canonical.elsewhere", "/a?page=1"),
		},
	}
}
