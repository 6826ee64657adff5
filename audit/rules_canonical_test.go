package audit_test

import "fmt"

func canonicalFixtures() fixtures {
	const own = siteOrigin + "/a"
	overHTTP := []string{"http://example.test/", "http://example.test/a", "http://example.test/b"}
	written := func(href string) edit { return onA(set(canonicalPart, linkTag("canonical", href))) }
	inHeader := func(url string) edit { return onA(header("Link: <" + url + `>; rel="canonical"`)) }
	return fixtures{
		"canonical.missing": {
			trip("with a copy", "declares no canonical; the same as /c", onA(without(canonicalPart)), copyOf("/a", "/c")).
				at("/a", "/c").also("content.exact-duplicate", "/a", "/c").withCauses(1),
			miss("without a copy", onA(without(canonicalPart))),
		},
		"canonical.elsewhere": {
			trip("on the site", "its canonical is /b", onA(defersTo("/b"))),
			trip("on another site", "Names a URL on other.test", onA(defersTo("https://other.test/a"))),
			trip("in a header", "its canonical is /b", onA(unlisted, without(canonicalPart)), inHeader(siteOrigin+"/b")),
			miss("itself, spelt another way", written("HTTPS://EXAMPLE.test:443/a")),
		},
		"canonical.off-site": {
			trip("the homepage", "Names a URL on staging.test", page("/", defersTo("https://staging.test/"))).at("/"),
			trip("most pages", "its canonical is https://old.test/b",
				onA(defersTo("https://old.test/a")), page("/b", defersTo("https://old.test/b"))).
				at("/a", "/b").withCauses(1),
			miss("half of the pages", page("/c"), onA(defersTo("https://old.test/a")), page("/b", defersTo("https://old.test/b"))).
				also("canonical.elsewhere", "/a", "/b"),
		},
		"canonical.conflict": {
			trip("two tags", "Declares 2 different canonicals", onA(head(linkTag("canonical", siteOrigin+"/b")))),
			trip("a tag and a header", "Link: <"+siteOrigin+"/b>", onA(unlisted), inHeader(siteOrigin+"/b")),
			miss("a tag and a header that agree", inHeader(own)),
		},
		"canonical.repeated": {
			trip("twice", "the same canonical tag twice", onA(head(linkTag("canonical", own)))),
			miss("a tag and a header", inHeader(own)),
		},
		"canonical.invalid": {
			trip("empty", "is empty", written("")),
			trip("unparseable", "is not a web address", written("https://[site]/a")),
			trip("no scheme", "is not a web address", onA(unlisted), written("www.example.test/a")),
			trip("a fragment", "has a fragment", written(own+"#prices")),
			trip("an attribute", "carries hreflang", onA(set(canonicalPart, `<link rel="canonical" hreflang="en" href="`+own+`">`))),
			miss("a harmless attribute", onA(set(canonicalPart, `<link rel="canonical" data-head="1" href="`+own+`">`))),
		},
		"canonical.relative": {
			trip("a path", `href="/a"`, written("/a")),
			trip("no scheme", "is a relative URL", written("//example.test/a")),
			miss("absolute, among spaces", written(" "+own+" ")),
		},
		"canonical.bad-target": {
			trip("404", "Its canonical is /x, which answers HTTP 404", onA(defersTo("/x"))),
			trip("noindex", "which is marked noindex", onA(defersTo("/b")), page("/b", noindexed)).also("index.noindex", "/b"),
			trip("disallowed", "which is disallowed", onA(defersTo("/x")), disallow("/x")),
			trip("a redirect that fails", "/old, which redirects to /x, which answers", onA(defersTo("/old")), moved("/old", "/x")).
				also("redirect.broken", "/old").withCauses(1),
			miss("disallowed for this crawler alone", onA(defersTo("/x")), keptOut("/x")).
				unknownFor("search engines may read").also("canonical.elsewhere", "/a"),
			miss("indexable", onA(defersTo("/b"))).also("canonical.elsewhere", "/a"),
			miss("on another site", onA(defersTo("https://other.test/"))).
				unknownFor("other sites are not requested").also("canonical.elsewhere", "/a"),
		},
		"canonical.to-redirect": {
			trip("onwards", "/old, which redirects to /b", onA(defersTo("/old")), moved("/old", "/b")),
			trip("back to the page", "redirects back to the page itself", onA(defersTo("/a/")), moved("/a/", "/a")),
			miss("where the redirect ends", onA(defersTo("/b")), moved("/old", "/b")).also("canonical.elsewhere", "/a"),
		},
		"canonical.chain": {
			trip("two steps", "/b, which names /c as its canonical", onA(defersTo("/b")), page("/b", defersTo("/c")), page("/c")).
				also("canonical.elsewhere", "/b"),
			trip("a loop", "/b, which names /a", onA(defersTo("/b")), page("/b", defersTo("/a"))).at("/a", "/b"),
			miss("two pages name a third", pages([]string{"/a", "/b"}, defersTo("/c")), page("/c")).also("canonical.elsewhere", "/a", "/b"),
		},
		"canonical.scheme": {
			trip("to HTTP", "served over https, but its canonical has http",
				onA(defersTo("http://example.test/a")), moved("http://example.test/a", own)),
			trip("a site served both ways", "served over http, but its canonical has https", listed("http://example.test/a")).
				at(overHTTP...).also("security.http", overHTTP...).also("sitemap.out-of-scope", sitemapFile).withCauses(2),
			miss("another site's HTTP", onA(defersTo("http://other.test/a"))).also("canonical.elsewhere", "/a"),
		},
		"canonical.to-home": {
			trip("inner pages", "Names the homepage", pages([]string{"/a", "/b"}, defersTo("/"))).at("/a", "/b").withCauses(1),
			trip("since a release", "Names the homepage", later(onA(canonical("/")))).
				also("sitemap.bad-url", "/a").also("change.indexability", "/a").withCauses(1),
			miss("a copy of the homepage", copyOf("/", "/home")).also("canonical.elsewhere", "/home"),
			miss("the index file", page("/index.html", defersTo("/"))).also("canonical.elsewhere", "/index.html"),
		},
		"canonical.unlinked": {
			trip("no link", "No page links to its canonical; its canonical is /c", onA(defersTo("/c")), page("/c", offMenu)),
			miss("one link", onA(defersTo("/c")), page("/c", offMenu), page("/b", linksTo("/c"))).
				also("canonical.elsewhere", "/a").also("graph.one-inlink", "/c"),
		},
		"canonical.with-noindex": {
			trip("both", "is also noindex; its canonical is /b", onA(defersTo("/b"), noindexed)),
			miss("noindex, naming itself", onA(noindexed)).also("index.noindex", "/a"),
		},
	}
}

// alternates adds hreflang entries, given as codes and URLs in turn.
func alternates(pairs ...string) pageEdit {
	return func(p *fixturePage) {
		for i := 0; i < len(pairs); i += 2 {
			p.parts[headPart] += fmt.Sprintf(`<link rel="alternate" hreflang="%s" href="%s">`, pairs[i], absolute(pairs[i+1]))
		}
	}
}

func hreflangFixtures() fixtures {
	full := []string{"en", "/a", "de", "/b", "x-default", "/a"}
	// translated makes /b the German of /a, and gives /a its own list of entries.
	translated := func(onlyA ...string) edit {
		return together(page("/b", lang("de"), alternates(full...)), onA(alternates(onlyA...)))
	}
	plus := func(more ...string) edit { return together(translated(full...), onA(alternates(more...))) }
	french := page("/c", lang("fr"), alternates("fr", "/c", "x-default", "/a"))
	return fixtures{
		"hreflang.invalid": {
			trip("an underscore", "“en_US” has “_” where “-” belongs", plus("en_US", "/a")),
			trip("UK", "should have GB", plus("en-UK", "/a")),
			trip("a country for a language", "“jp” is not a language", plus("jp", "/a")),
			trip("three letters", "two-letter code “en”", plus("eng", "/a")),
			trip("a region that is no country", "not a country", plus("en-EU", "/a")),
			trip("a variant", "“de-DE-1996” is not a language", plus("de-DE-1996", "/b")),
			trip("no URL", "has no web address", plus("fr", "https://[site]/")),
			miss("regions and scripts in any case", plus("EN-gb", "/a", "de-Latn-CH", "/b")),
			trip("a group of countries", "“es-419” has a number for its region", plus("es-419", "/a")),
			trip("a language without a two-letter code", "“fil-PH” has a three-letter language code", plus("fil-PH", "/a")),
		},
		"hreflang.no-return": {
			trip("no entries there", "names /b, which does not name it back", onA(alternates(full...))),
			trip("entries for others", "names /c", plus("fr", "/c"), page("/c", lang("fr"), alternates("fr", "/c"))),
			miss("named back as the default", plus("fr", "/c"), french),
			miss("disallowed for this crawler alone", plus("fr", "/x"), keptOut("/x")).unknownFor("search engines may read"),
			miss("on another site", plus("fr", "https://other.test/")).unknownFor("other sites are not requested"),
		},
		"hreflang.bad-target": {
			trip("404", "names /x, which answers HTTP 404 Not Found; for fr", plus("fr", "/x")),
			trip("a redirect", "which redirects to /c", plus("fr", "/old"), moved("/old", "/c"), page("/c")),
			trip("noindex", "is marked noindex", plus("fr", "/c"), page("/c", noindexed)).also("index.noindex", "/c"),
			trip("disallowed", "is disallowed", plus("fr", "/x"), disallow("/x")),
			trip("canonicalised", "names /b as its canonical", plus("fr", "/c"), page("/c", defersTo("/b"))).
				also("canonical.elsewhere", "/c"),
			miss("disallowed for this crawler alone", plus("fr", "/x"), keptOut("/x")).unknownFor("search engines may read"),
			miss("a default that redirects", translated("en", "/a", "de", "/b", "x-default", "/choose"),
				answers("/choose", 302, "Location: /a")),
		},
		"hreflang.conflict": {
			trip("one code, two URLs", "“de” has several URLs; /b and /c", plus("de", "/c"),
				page("/c", lang("de"), alternates("de", "/c", "x-default", "/a"))),
			miss("one URL, two languages", plus("fr", "/b")),
			miss("one URL, two regions", plus("de-AT", "/b")),
			miss("one entry twice", plus("de", "/b")),
		},
		"hreflang.no-self": {
			trip("left out", "leave out the page itself", translated("de", "/b", "x-default", "/b")),
			miss("there", translated(full...)),
			miss("there, by a URL that names it as its canonical",
				translated("en", "/a?l=en", "de", "/b", "x-default", "/b"), page("/a?l=en", defersTo("/a"))).
				also("hreflang.bad-target", "/a").also("canonical.elsewhere", "/a?l=en"),
		},
		"hreflang.no-default": {
			trip("left out", "no x-default", translated("en", "/a", "de", "/b")),
			miss("in capitals", translated("en", "/a", "de", "/b", "X-Default", "/a")),
			miss("nothing to choose from", onA(alternates("en", "/a"))),
		},
		"hreflang.lang-mismatch": {
			trip("another language", "is “en”, but its lang is “de”", translated(full...), onA(lang("de"))),
			miss("another region", translated(full...), onA(lang("en-GB"))),
			miss("Bokmål and Norwegian", onA(lang("nb"), alternates("no", "/a"))),
			miss("a language's older code", onA(lang("he"), alternates("iw", "/a"))),
			miss("no lang", translated(full...), onA(set(htmlPart, "<html>"))).also("html.lang", "/a"),
		},
		"hreflang.relative": {
			trip("two paths", `hreflang="de-AT" href="b"`, plus("de-AT", "b", "de-CH", "./b")),
			miss("a feed", translated(full...), onA(head(`<link rel="alternate" type="application/rss+xml" href="/feed">`))),
		},
		"hreflang.unlinked": {
			trip("no link", "no page links to it; named on /a", plus("fr", "/c"), french, page("/c", offMenu)).
				at("/c").also("graph.orphan", "/c").withCauses(1),
			miss("one link", plus("fr", "/c"), french, page("/c", offMenu), onA(linksTo("/c"))).also("graph.one-inlink", "/c"),
		},
	}
}
