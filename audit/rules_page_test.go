package audit_test

import (
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/verify"
)

func markupFixtures() fixtures {
	const pixel = `<img src="https://stats.test/p" alt="" width=1 height=1>`
	const xhtml = `<html xmlns="http://www.w3.org/1999/xhtml" lang="en"><head><title>Handmade soap</title>
		<meta name="description" content="Soap"/>
		<meta name="viewport" content="width=device-width"/></head><body><h1>Soap</h1><a href="/">Home</a></body></html>`
	return fixtures{
		"head.tag-outside": {
			trip("a title", "Its title tag is outside the head", onA(without(titlePart), body("<title>The price of soap</title>"))),
			trip("a description", "Its description tag", onA(without(descriptionPart), body(metaTag("description", "Soap")))),
			trip("a canonical", "Its canonical tag", onA(without(canonicalPart), body(linkTag("canonical", siteOrigin+"/b")))),
			trip("robots", "Its robots tag", onA(unlisted, body(metaTag("robots", "noindex")))).also("index.noindex", "/a"),
			trip("an hreflang", "Its hreflang tag", onA(body(`<link rel="alternate" hreflang="de" href="{origin}/b">`))),
			trip("after something that ends the head", "<div> ends the head before it",
				onA(without(canonicalPart), head("<div></div>"+linkTag("canonical", siteOrigin+"/a")))).
				also("head.closed-early", "/a").withCauses(1),
			miss("an SVG title and microdata", onA(body(`<svg><title>Cart</title></svg><meta itemprop="description" content="Soap">`))),
		},
		"head.closed-early": {
			trip("an image", "<img> in the head ends it early", onA(head(pixel+ogTitle))),
			trip("text", "Stray text", onA(head("Warning: undefined index"+linkTag("icon", "data:,")))),
			miss("a pixel in noscript",
				onA(without(canonicalPart), head("<noscript>"+pixel+"</noscript>"+linkTag("canonical", siteOrigin+"/a")))),
		},
		"html.base": {
			trip("two", "more than one base", onA(head(`<base href="/"><base href="/old/">`))),
			trip("malformed", "“https://[site]/”", onA(head(`<base href="https://[site]/">`))),
			miss("one, and one in a comment", onA(head(`<!-- <base href="/old/"> --><base href="/">`))),
			miss("only a target", onA(head(`<base target="_blank">`))),
		},
		"html.charset-doctype": {
			trip("no charset", "character encoding", onA(without(charsetPart))),
			trip("no doctype", "Has no doctype", onA(without(doctypePart))),
			miss("XHTML", route("/a", testsite.Respond(200, xhtml, "Content-Type: application/xhtml+xml")), page("/c")).
				also("content.thin", "/a").also("social.tags", "/a"),
			miss("the old forms", onA(set(doctypePart, `<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01//EN">`),
				set(charsetPart, `<meta http-equiv="Content-Type" content="text/html; charset=utf-8">`))),
		},
		"html.viewport": {
			trip("absent", "no viewport", onA(without(viewportPart))),
			trip("empty", "no viewport", onA(set(viewportPart, metaTag("viewport", " ")))),
			miss("in capitals", onA(set(viewportPart, `<META NAME="Viewport" CONTENT="width=device-width">`))),
		},
		"html.lang": {
			trip("absent", "has no lang", onA(set(htmlPart, "<html>"))),
			trip("an underscore", "“en_US”", onA(lang("en_US"))),
			trip("a name", "“english” is not a language code", onA(lang("english"))),
			miss("a script and a region", onA(lang("zh-Hant-TW"))),
			miss("a language with no shorter code", onA(lang("fil"))),
		},
		"image.alt-missing": {
			miss("a tracking pixel", onA(body(`<noscript><img height="1" width="1" src="https://other.test/tr?id=1"></noscript>`))),
			trip("on two pages", "The image /logo.png has no alt",
				pages([]string{"/a", "/b"}, body(`<img src="/logo.png" width=9 height=9>`))).at("/a", "/b").withCauses(1),
			trip("loaded by a script", "The image /logo.png has no alt", onA(body(`<img data-src="/logo.png" width=9 height=9>`))),
			miss("empty", onA(body(`<img src="/logo.png" alt="" width=9 height=9><img src="/rule.png" alt width=9 height=9>`))),
			miss("a pixel in the head", onA(head(`<noscript><img src="https://stats.test/p" width=1 height=1></noscript>`))),
		},
		"image.no-size": {
			trip("neither", "The image /logo.png", onA(body(`<img src="/logo.png" alt="">`))),
			trip("no height", "lacks a width or a height", onA(body(`<img src="/logo.png" alt="" width=9>`))),
			miss("both", onA(body(`<img src="/logo.png" alt="" width=9 height=9>`))),
		},
	}
}

func titleFixtures() fixtures {
	both, repeat := []string{"/a", "/b"}, strings.Repeat
	twins := pages(both, alternates("en-US", "/a", "en-GB", "/b", "x-default", "/a"))
	return fixtures{
		"title.missing": {
			trip("absent", "Has no title", onA(without(titlePart))),
			trip("empty", "the tag is there, but empty", onA(title(" "))),
			trip("only an SVG's", "Has no title", onA(without(titlePart), body("<svg><title>Shopping cart</title></svg>"))),
			miss("one letter", onA(title("A"))).also("title.short", "/a"),
		},
		"title.multiple": {
			trip("two", "Has 2 title tags; “The page at /a”, “Soap”", onA(head("<title>Soap</title>"))),
			miss("an SVG's", onA(body("<svg><title>Cart</title></svg>"))),
		},
		"title.duplicate": {
			miss("a later page of a list", page("/a/page/2", title("Handmade soap"), head(linkTag("prev", absolute("/a"))), unlisted),
				onA(title("Handmade soap"))),
			trip("two pages", "“Handmade soap” is on 2 pages; also on /b", pages(both, title("Handmade soap"))).at(both...).withCauses(1),
			miss("regional twins", pages(both, title("Handmade soap")), twins),
			miss("one is noindex", pages(both, title("Handmade soap")), onA(noindexed)).also("index.noindex", "/a"),
		},
		"title.long": {
			trip("61 columns", "61 columns wide", onA(title(repeat("a", 61)))),
			trip("31 CJK characters", "62 columns wide", onA(title(repeat("石", 31)))),
			miss("60 columns", onA(title("\n  "+repeat("a", 60)+"\n"))),
			miss("30 CJK characters", onA(title(repeat("石", 30)))),
			miss("60 columns of accents and entities", onA(title(repeat("üe\u0301&amp;", 20)))),
		},
		"title.short": {
			trip("9 columns", "only 9 columns wide; “Fine soap”", onA(title("Fine soap"))),
			trip("4 CJK characters", "only 8 columns", onA(title("手作石鹸"))),
			miss("10 columns", onA(title("Fine soaps"))),
			miss("5 CJK characters", onA(title("手作り石鹸"))),
		},
		"description.missing": {
			trip("absent", "Has no meta description", onA(without(descriptionPart))),
			trip("empty", "but empty", onA(description(""))),
			miss("in capitals", onA(set(descriptionPart, `<META NAME="Description" CONTENT="Soap">`))),
		},
		"description.multiple": {
			trip("two", "Has 2 meta description tags", onA(head(metaTag("description", "Soap")))),
			miss("one for Open Graph", onA(head(`<meta property="og:description" content="Soap">`))),
		},
		"description.duplicate": {
			trip("two pages", "“Soap” is on 2 pages", pages(both, description("Soap"))).at(both...).withCauses(1),
			miss("regional twins", pages(both, description("Soap")), twins),
			miss("neither has one", pages(both, description(""))).also("description.missing", both...),
		},
		"description.long": {
			trip("161 columns", "161 columns wide", onA(description(repeat("a", 161)))),
			trip("81 CJK characters", "162 columns wide", onA(description(repeat("石", 81)))),
			miss("160 columns", onA(description(repeat("a", 160)))),
			miss("80 CJK characters", onA(description(repeat("石", 80)))),
		},
		"h1.missing": {
			trip("absent", "Has no h1", onA(set(h1Part, "<h2>Soap</h2>"))),
			trip("empty", "but empty", onA(h1(" "))),
			miss("an image with alt", onA(h1(`<img src="/logo.png" alt="Soap" width=9 height=9>`))),
		},
		"h1.multiple": {
			trip("two", "Has 2 h1 tags", onA(body("<h1>Prices</h1>"))),
			miss("one in a template", onA(body("<template><h1>Prices</h1></template>"))),
		},
		"h1.duplicate": {
			trip("two pages", "“Soap” is on 2 pages", pages(both, h1("Soap"))).at(both...).withCauses(1),
			miss("regional twins", pages(both, h1("Soap")), twins),
		},
		"heading.order": {
			trip("h2 to h4", "before an h4; it goes from h2 to h4 at the heading “Oils”", onA(body("<h2>Soap</h2><h4>Oils</h4>"))),
			miss("back up by two", onA(body("<h2>Soap</h2><h3>Oils</h3><h4>Olive</h4><h2>Prices</h2>"))),
		},
	}
}

func contentFixtures() fixtures {
	both, bare := []string{"/a", "/b"}, onA(without(canonicalPart))
	alike := pages(both, text(prose("", 800)))
	mirrored := []string{"/en/x", "/en/y", "/nl/x", "/nl/y"}
	says := func(words string) edit { return onA(body("<p>" + words + "</p>")) }
	return fixtures{
		"content.exact-duplicate": {
			trip("a folder mirrored", "Pages under /en/ are served under other top-level folders too",
				pages([]string{"/en/x", "/en/y"}, without(canonicalPart)),
				copyOf("/en/x", "/nl/x"), copyOf("/en/y", "/nl/y")).at(mirrored...).also("canonical.missing", mirrored...).withCauses(1),
			trip("a copy", "is served under 2 URLs; the same as /c", bare, copyOf("/a", "/c")).
				at("/a", "/c").also("canonical.missing", "/a", "/c").withCauses(1),
			miss("settled by a canonical", copyOf("/a", "/c")).also("canonical.elsewhere", "/c"),
		},
		"content.near-duplicate": {
			trip("only the headings differ", "nearly the same as /b", alike).at(both...).withCauses(1),
			trip("with one title", "nearly the same text", alike, pages(both, title("Handmade soap"))).
				at(both...).also("title.duplicate", both...).withCauses(1),
			miss("three quarters in common", onA(text(prose("", 800))), page("/b", text(prose("", 600)+" "+prose("other", 200)))),
			miss("settled by a canonical", alike, onA(defersTo("/b"))).also("canonical.elsewhere", "/a"),
			miss("settled by hreflang", alike, pages(both, alternates("en-US", "/a", "en-GB", "/b", "x-default", "/a"))),
		},
		"content.url-variant": {
			trip("two pages with and without a slash", "with more and fewer slashes",
				pages(both, without(canonicalPart)), copyOf("/a", "/a/"), copyOf("/b", "/b/")).
				at("/a", "/a/", "/b", "/b/").also("canonical.missing", "/a", "/a/", "/b", "/b/").withCauses(1),
			trip("a slash", "the same as /a/", bare, copyOf("/a", "/a/")).
				at("/a", "/a/").also("canonical.missing", "/a", "/a/").withCauses(1),
			trip("case and an index file", "the name of an index file", bare, copyOf("/a", "/A"), copyOf("/a", "/a/index.html")).
				at("/a", "/A", "/a/index.html").also("canonical.missing", "/a", "/A", "/a/index.html").withCauses(1),
			trip("each naming itself", "the same as /a/", copyOf("/a", "/a/"), page("/a/", canonical("/a/"))).at("/a", "/a/").withCauses(1),
			miss("different pages", page("/a/"), page("/a?page=2")),
			miss("settled by a canonical", copyOf("/a", "/a/")).also("canonical.elsewhere", "/a/"),
		},
		"content.thin": {
			trip("99 words", "Has only 99 words", onA(wordCount(99))),
			trip("words in scripts and menus", "99 words", onA(wordCount(99), body("<script>var a, b</script><nav>Soap and oil</nav>"))),
			miss("100 words", onA(wordCount(100))),
			miss("Japanese without spaces", onA(lang("ja"), text(japanese("", 150)))),
		},
		"content.placeholder": {
			trip("in the text", "Lorem ipsum dolor", says("Lorem ipsum dolor sit amet.")),
			trip("after Cicero", "“…", says("Dolorem ipsum quia, he wrote. Lorem ipsum.")),
			trip("in the description", "LOREM IPSUM", onA(description("LOREM IPSUM"))),
			miss("Cicero", says("Dolorem ipsum quia, he wrote.")),
			miss("in an attribute", onA(body(`<input placeholder="Lorem ipsum">`))),
		},
		"content.mojibake": {
			trip("an accent", "cafÃ©", says("Our cafÃ© is open.")),
			trip("an apostrophe in the title", "â€™", onA(title("Annâ€™s handmade soap"))),
			trip("Japanese", "garbled", says("æ—¥æœ¬èªž")),
			trip("Latin-1 declared as UTF-8", "caf\uFFFD", says("Our caf\xe9 is open.")),
			trip("read as Latin-1", "garbled", says("Ann\u00e2\u0080\u0099s \u00c3\u009cbung "+prose("", 20))),
			miss("honest text", says("„Fuß“ und »Maß«, «CAFÉ», “IRMÃ”, SÃO PAULO, Âge, and the sign \uFFFD alone.")),
		},
	}
}

const (
	businessAddress = `"address":{"@type":"PostalAddress","streetAddress":"12 Mill Street","addressLocality":"Bath","postalCode":"BA1 1AA"}`
	businessPhone   = `"telephone":"+44 1225 496000"`
	businessHours   = `"openingHours":"Mo-Fr 09:00-17:00"`
	businessInText  = "<p>12 Mill Street<br>Bath BA1 1AA<br>Tel. 01225 496000</p>"
)

func withExtractor(s *fixtureSite) {
	s.extractors = []sitewalk.Extractor{verify.BusinessExtractor()}
}

func business(properties ...string) pageEdit {
	return data(`{"@type":"LocalBusiness","name":"Mill Soap",` + strings.Join(properties, ",") + "}")
}

func dataFixtures() fixtures {
	const product = `{"@type":"Product","name":"Olive soap"`
	siteRead := together(crawledWith(sitewalk.Options{Profile: sitewalk.ProfileSiteRead}), withExtractor)
	stated := pages([]string{"/", "/b"}, business(businessAddress, businessPhone, businessHours))
	ogURL := func(url string) edit { return onA(head(`<meta property="og:url" content="` + url + `">`)) }
	return fixtures{
		"schema.parse": {
			trip("cut short", "block 1 on the page", onA(data(`{"@type":"WebPage","name":`))),
			trip("a trailing semicolon", "is not valid", onA(data(`{"@type":"WebPage"};`))),
			trip("the homepage's only block", "is not valid", page("/", data(`{"@type":`))).at("/"),
			miss("a graph with two types", onA(data(`{"@graph":[{"@type":["WebPage","AboutPage"]}]}`))),
		},
		"schema.required": {
			trip("a product without an offer", "the item named “Olive soap”", onA(data(product+"}"))),
			trip("an event without a date", "Its Event data has no startDate",
				onA(data(`{"@type":"Event","name":"Fair","location":{"@type":"Place","name":"Mill",`+businessAddress+"}}"))),
			miss("a product with an offer", onA(data(product+`,"offers":{"@type":"Offer","price":"4","priceCurrency":"GBP"}}`))),
			miss("a type without a rich result", onA(data(`{"@type":"Thing"}`))),
		},
		"schema.absent": {
			trip("only on an inner page", "homepage has no structured data",
				page("/", without(dataPart)), onA(data(`{"@type":"WebPage"}`))).at("/"),
			miss("microdata", page("/", without(dataPart),
				body(`<p itemscope itemtype="https://schema.org/Organization"><b itemprop="name">Mill</b></p>`))),
		},
		"social.tags": {
			trip("none", "Lacks og:title, og:image and twitter:card", onA(without(socialPart))),
			trip("no image", "Lacks og:image;", onA(set(socialPart, ogTitle+twitterCard))),
			miss("the image by its other name",
				onA(set(socialPart, ogTitle+twitterCard+`<meta property="og:image:url" content="{origin}/card.png">`))),
		},
		"social.url-mismatch": {
			trip("the homepage", "og:url is "+siteOrigin+"/", ogURL(siteOrigin+"/")),
			miss("spelt another way", ogURL("https://EXAMPLE.test:443/a")),
		},
		"business.missing": {
			trip("no hours", "states the business's opening hours", page("/", business(businessAddress, businessPhone))).at("/"),
			trip("only an address", "phone number", page("/", business(businessAddress))).at("/", "/").withCauses(2),
			miss("the rest on another page", page("/", business(businessAddress)),
				onA(linksTo("tel:+441225496000"), body("<p>Open Monday to Friday, 9am to 5pm</p>"))),
			miss("not a local business", page("/", data(`{"@type":"Organization","name":"Mill Soap"}`))),
			miss("a site read without the extractor, which keeps no text",
				crawledWith(sitewalk.Options{Profile: sitewalk.ProfileSiteRead})).unknownFor("did not keep the pages' text"),
			trip("a site read with the extractor", "opening hours", siteRead, onA(body(businessInText))).at("/"),
			miss("a site read that found all three", siteRead, onA(body(businessInText+"<p>Open Monday to Friday, 9am to 5pm</p>"))),
		},
		"business.conflict": {
			trip("in a site read", "disagree on the phone number", siteRead, stated,
				onA(business(businessAddress, `"telephone":"+44 1225 496999"`))),
			trip("the phone", "disagree on the phone number of “Mill Soap”", stated,
				onA(business(businessAddress, `"telephone":"+44 1225 496999"`))),
			trip("the hours", "Mo-Fr 10:00-17:00", stated, onA(business(businessAddress, `"openingHours":"Mo-Fr 10:00-17:00"`))),
			miss("written another way", stated, onA(business(`"address":"12 Mill St, Bath BA1 1AA"`, `"telephone":"01225 496000"`))),
			miss("another branch", stated, onA(business(`"address":"3 Quay Road, Bristol BS1 4DB"`, `"telephone":"+44 117 496 0000"`))),
		},
	}
}
