package audit_test

import (
	"maps"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// Edits of the site.

func together(edits ...edit) edit {
	return func(s *fixtureSite) {
		for _, apply := range edits {
			apply(s)
		}
	}
}

// page edits a page. One that is new starts healthy, in the menu and in the sitemap.
func page(url string, edits ...pageEdit) edit {
	return func(s *fixtureSite) {
		if s.pages[url] == nil {
			s.pages[url] = &fixturePage{inMenu: true, isListed: true, parts: map[part]string{
				doctypePart:  "<!doctype html>",
				charsetPart:  `<meta charset="utf-8">`,
				viewportPart: `<meta name="viewport" content="width=device-width">`,
				socialPart:   ogTitle + ogImage + twitterCard, menuPart: "<nav>{menu}</nav>", mainPart: "<main>",
			}}
			page(url, lang("en"), title("The page at "+url), description("All about "+url),
				canonical(url), h1("About "+url), text(prose(url, 150)))(s)
		}
		for _, apply := range edits {
			apply(s.pages[url])
		}
	}
}

const (
	ogTitle     = `<meta property="og:title" content="Example">`
	ogImage     = `<meta property="og:image" content="{origin}/card.png">`
	twitterCard = `<meta name="twitter:card" content="summary">`
)

// pages is [page] for several.
func pages(urls []string, edits ...pageEdit) edit {
	return func(s *fixtureSite) {
		for _, url := range urls {
			page(url, edits...)(s)
		}
	}
}

// onA edits /a, where most faults are put.
func onA(edits ...pageEdit) edit { return page("/a", edits...) }

// copyOf serves the very bytes of a page under another URL, which is in the menu but not the sitemap.
func copyOf(original, url string) edit {
	return func(s *fixtureSite) {
		s.pages[url] = &fixturePage{parts: maps.Clone(s.pages[original].parts), inMenu: true}
	}
}

func route(url string, handler http.HandlerFunc) edit {
	return func(s *fixtureSite) { s.routes[url] = handler }
}

func moved(from, to string) edit { return route(from, testsite.Redirect(to)) }

func answers(url string, status int, headers ...string) edit {
	return route(url, testsite.Status(status, headers...))
}

func listed(urls ...string) edit {
	return func(s *fixtureSite) { s.entries = append(s.entries, urls...) }
}

const (
	sitemapLine = "Sitemap: {origin}/sitemap.xml\n"
	openRobots  = "User-agent: *\nDisallow:\n" + sitemapLine
)

// robots replaces robots.txt with some lines and one that names the sitemap.
func robots(lines ...string) edit {
	return func(s *fixtureSite) { s.robots = strings.Join(lines, "\n") + "\n" + sitemapLine }
}

func disallow(path string) edit { return robots("User-agent: *", "Disallow: "+path) }

// keptOut disallows a path for this crawler, and for no other.
func keptOut(path string) edit { return robots("User-agent: SitewalkBot", "Disallow: "+path) }

func servedAt(origin string) edit { return func(s *fixtureSite) { s.origin = origin } }

func crawledWith(options sitewalk.Options) edit { return func(s *fixtureSite) { s.options = options } }

// later has the site crawled twice, with some changes in between. The second audit is the one that counts.
func later(changes ...edit) edit {
	return func(s *fixtureSite) { s.recrawl, s.changes = true, changes }
}

// Edits of a page.

func set(name part, markup string) pageEdit { return func(p *fixturePage) { p.parts[name] = markup } }

func without(name part) pageEdit { return set(name, "") }

func head(markup string) pageEdit { return func(p *fixturePage) { p.parts[headPart] += markup } }

func body(markup string) pageEdit { return func(p *fixturePage) { p.parts[bodyPart] += markup } }

func header(line string) pageEdit {
	return func(p *fixturePage) { p.headers = append(p.headers, line) }
}

func lang(code string) pageEdit { return set(htmlPart, `<html lang="`+code+`">`) }

func title(words string) pageEdit { return set(titlePart, "<title>"+words+"</title>") }

func description(words string) pageEdit { return set(descriptionPart, metaTag("description", words)) }

func h1(words string) pageEdit { return set(h1Part, "<h1>"+words+"</h1>") }

func text(words string) pageEdit { return set(textPart, "<p>"+words+"</p>") }

// wordCount gives the page exactly n words outside its menu.
func wordCount(n int) pageEdit {
	return func(p *fixturePage) {
		p.parts[h1Part], p.parts[textPart] = "<h1>Soap</h1>", "<p>"+prose("", n-1)+"</p>"
	}
}

func canonical(url string) pageEdit { return set(canonicalPart, linkTag("canonical", absolute(url))) }

// data sets the page's JSON-LD to an object, to which it adds the context.
func data(object string) pageEdit {
	return set(dataPart, `<script type="application/ld+json">{"@context":"https://schema.org",`+object[1:]+"</script>")
}

func directives(content string) pageEdit { return head(metaTag("robots", content)) }

func linksTo(urls ...string) pageEdit {
	return func(p *fixturePage) {
		for _, url := range urls {
			p.parts[bodyPart] += anchor(url)
		}
	}
}

func lastmod(date string) pageEdit { return func(p *fixturePage) { p.lastmod = date } }

func offMenu(p *fixturePage) { p.inMenu = false }

func unlisted(p *fixturePage) { p.isListed = false }

// noindexed marks the page noindex and, as is then right, takes it out of the sitemap.
func noindexed(p *fixturePage) { directives("noindex")(p); unlisted(p) }

// defersTo names another URL as the canonical and, as is then right, takes the page out of the sitemap.
func defersTo(url string) pageEdit { return func(p *fixturePage) { canonical(url)(p); unlisted(p) } }

func metaTag(name, content string) string {
	return `<meta name="` + name + `" content="` + content + `">`
}

func linkTag(rel, href string) string { return `<link rel="` + rel + `" href="` + href + `">` }
