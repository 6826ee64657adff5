package audit_test

func softNotFoundFixtures() fixtures {
	missing := func(name, says string, edits ...pageEdit) fixture {
		return trip(name, says, onA(edits...)).also("link.soft-404", "/", "/b").withCauses(2)
	}
	gone := page("/gone", offMenu, noindexed, h1("Page not found"))
	return fixtures{
		"http.soft-404": {
			missing("in the heading", "“Page not found”", h1("Page not found"), text("Try the search."), without(descriptionPart)),
			missing("in the title", "404", title("404 | Example"), text("Try the search.")),
			missing("in German", "Seite nicht gefunden", h1("Seite nicht gefunden"), text("Schade.")),
			missing("in the text", "looking for does not exist", text("Sorry, the page you are looking for does not exist.")),
			missing("noindex in the body", "“404: This page could not be found.”",
				unlisted, title("404: This page could not be found."), body(metaTag("robots", "noindex"))),
			missing("in a second h1", "does not exist yet", body("<h1>This topic does not exist yet</h1>")),
			missing("in a second title", "“404: Not found”", body("<title>404: Not found</title>")),
			missing("with the homepage as its canonical", "Page not found", h1("Page not found"), defersTo("/")),
			missing("long, but noindex", "Page not found", h1("Page not found"), text(prose("", 400)), noindexed),
			missing("beside an empty mount point", "Page not found",
				h1("Page not found"), text(""), body(`<div id="root"></div><script>start()</script>`)),
			miss("a guide to the error", onA(title("How to fix a 404"), h1("How to fix Page not found"))),
			miss("a long article", onA(h1("404 Not Found"), text(prose("", 260)))),
			miss("a noindex search without results", onA(h1("Nothing found"), noindexed)).also("index.noindex", "/a"),
		},
		"link.soft-404": {
			trip("from pages before and after it", "Links to /gone, which says that it was not found; it answers 200 with “Page not found”",
				gone, pages([]string{"/a", "/z"}, linksTo("/gone", "/gone#top"))).
				at("/a", "/z").also("http.soft-404", "/gone").withCauses(2),
			trip("by way of a redirect", "Links to /old, which redirects to /gone, which says", gone, moved("/old", "/gone"),
				onA(linksTo("/old"))).also("http.soft-404", "/gone").also("redirect.linked", "/a"),
			miss("a short page", onA(wordCount(100))),
		},
	}
}
