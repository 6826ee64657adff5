package sitewalk_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const noindex = `<meta name=robots content=noindex>`

// titled serves a page with a title of its own. A link that starts with "!" is nofollow.
func titled(head, title string, links ...string) http.HandlerFunc {
	body := head + "<title>" + title + "</title><p>All about " + title + "</p>"
	for _, link := range links {
		href, nofollow := strings.CutPrefix(link, "!")
		rel := ""
		if nofollow {
			rel = " rel=nofollow"
		}
		body += `<a href="` + html.EscapeString(href) + `"` + rel + `></a>`
	}
	return HTML(body)
}

// numbered fills in a format with each number from 1 to n.
func numbered(format string, n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf(format, i+1))
	}
	return all
}

// wiki has n articles, each with the machinery of a wiki, and one more that only a utility list links to.
func wiki(n int) Routes {
	articles := numbered("/w/Topic_%d", n)
	routes := Routes{"/robots.txt": Status(404), "/sitemap.xml": Status(404), "/": titled("", "Home", articles...)}
	for i, path := range append(articles, "/w/Orphan") {
		name := strings.TrimPrefix(path, "/w/")
		links := []string{
			"/x.php?title=" + name + "&action=history", "/w/Tool:Backlinks/" + name, "/login?next=" + path, path + "/feed",
			"!" + path + "?reply=1", "!" + path + "?reply=2", "/w/Tool:Index", "/cart?add-to-cart=" + fmt.Sprint(i),
		}
		routes[path] = titled("", name, links...)
		routes[links[0]] = titled(noindex, "History of "+name, numbered("/x.php?title="+name+"&rev=%d", 5)...)
		routes[links[2]] = titled(noindex, "Log in", "/lost-it")
		routes[links[3]] = Respond(200, "<rss/>", "Content-Type", "application/rss+xml")
	}
	routes["/w/Tool:Index"] = titled(noindex, "Index", append(articles, "/w/Orphan")...)
	routes["*"] = func(w http.ResponseWriter, r *http.Request) {
		titled(noindex, r.RequestURI, numbered("/x.php?list=all&limit=%d&"+fmt.Sprint("filter", len(r.RequestURI), "=on"), 3)...)(w, r)
	}
	return routes
}

// where lists the URLs of the records that pass a test.
func (w *world) where(crawl *archive.Crawl, test func(storage.Page) bool) (urls []string) {
	w.Helper()
	for _, page := range collect(w.T, crawl.Pages(w.Context())) {
		if test(page) {
			urls = append(urls, short(page.URL))
		}
	}
	return urls
}

func isIndexable(page storage.Page) bool { return page.Indexable }

func isUtility(page storage.Page) bool { return page.Graph.Family != "" }

func isUnread(page storage.Page) bool { return page.Outcome == storage.OutcomeSkipped }

// wantExactExcludes checks that each family's expression matches its URLs, and no working URL that is not a utility URL.
func (w *world) wantExactExcludes(crawl *archive.Crawl) {
	w.Helper()
	for _, family := range crawl.Summary.Families {
		exclude := regexp.MustCompile(family.Exclude)
		members := w.where(crawl, func(page storage.Page) bool { return page.Graph.Family == family.Pattern })
		equal(w.T, "the size of "+family.Pattern, family.Read+family.Skipped, len(members))
		missed := slices.DeleteFunc(members, func(url string) bool { return exclude.MatchString(origin + url) })
		equal(w.T, "what "+family.Exclude+" misses", missed, nil)
		wrong := w.where(crawl, func(page storage.Page) bool {
			return !isUtility(page) && page.Outcome != storage.OutcomeBroken && exclude.MatchString(page.URL)
		})
		equal(w.T, "what "+family.Exclude+" wrongly matches", wrong, nil)
	}
}

func familyPatterns(crawl *archive.Crawl) (patterns []string) {
	for _, family := range crawl.Summary.Families {
		patterns = append(patterns, family.Pattern)
	}
	return patterns
}
