package sitewalk_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// noindexArticle serves a page with 150 words that no other URL has.
func noindexArticle(title string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		word := fmt.Sprintf("%x", r.RequestURI)
		titled(noindex+"<title>"+title+"</title><p>"+strings.Join(numbered(word+"x%d", 150), " "), title)(w, r)
	}
}

func TestASectionThatIsNoindexByMistakeIsNoFamily(t *testing.T) {
	wantAllKept := func(w *world, routes Routes) {
		w.serve(routes).interruptAt(3)
		crawl := w.crawl()
		equal(w.T, "unread", w.where(crawl, isUnread), nil)
		equal(w.T, "utility", w.where(crawl, isUtility), nil)
		equal(w.T, "pages", crawl.Counts.OK, len(routes))
	}
	formats := []string{"/index.php?option=com_content&view=article&id=%d", "/topic.php?f=2&t=%d", "/view/%d", "/view/%d?a=b&c=d"}
	for _, format := range formats {
		links := numbered(format, 60)
		section := func(home http.HandlerFunc) Routes {
			routes := Routes{"/": home}
			for i, link := range links {
				routes[link] = noindexArticle(fmt.Sprint("Story ", i))
			}
			return routes
		}
		scenario(t, "the homepage links to "+format, func(w *world) { wantAllKept(w, section(titled("", "Home", links...))) })
		scenario(t, "a noindex homepage links to "+format, func(w *world) { wantAllKept(w, section(titled(noindex, "Home", links...))) })
		for _, size := range []int{2, 60} {
			scenario(t, fmt.Sprint("noindex lists of ", size, " link to ", format), func(w *world) {
				lists := numbered("/index.php?view=category&id=10%d", 60/size)
				routes := section(titled("", "Home", lists...))
				for i, list := range lists {
					routes[list] = titled(noindex, list, links[i*size:][:size]...)
				}
				wantAllKept(w, routes)
			})
		}
	}
}

func TestMuchTextAloneMakesNoSection(t *testing.T) {
	ownTitle := func(w http.ResponseWriter, r *http.Request) { noindexArticle(r.RequestURI)(w, r) }
	for format, other := range map[string]http.HandlerFunc{
		"/ask.php?do=ask&item=10%d":       noindexArticle("Ask us"),
		"/find.php?q=word%d&in=all":       ownTitle,
		"/events.php?view=day&day=10%d":   ownTitle,
		"/post/%d?colour=red&size=m":      ownTitle,
		"/x.php?title=%d&action=history":  ownTitle,
		"/x.php?title=Tool:Log&user=10%d": ownTitle,
		"!/x.php?view=item&id=10%d":       ownTitle,
		"/x.php?view=print&id=10%02d": func(w http.ResponseWriter, r *http.Request) {
			noindexArticle("/post/"+strings.TrimPrefix(r.FormValue("id")[2:], "0"))(w, r)
		},
	} {
		scenario(t, format, func(w *world) {
			crawl := w.serve(withLinks(other, format)).crawl()
			equal(w.T, "utility", len(w.where(crawl, isUtility)), 40)
			equal(w.T, "most are skipped", crawl.Counts.Skipped > 20, true)
		})
	}
}

func TestALonePageThatStandsOutIsRead(t *testing.T) {
	const usual = `<a href="/x.php?kind=share&n=%d">Share %[1]d</a>`
	for name, lone := range map[string]struct{ url, markup string }{
		"by a word among numbers":   {"/x.php?kind=share&n=guide", `<a href="%s">Share</a>`},
		"by a word that is its own": {"/x.php?kind=story&n=900", `<a href="%s">Share</a>`},
		"by its link's text":        {"/x.php?kind=share&n=900", `<a href="%s">Our guide to sharing</a>`},
		"by a link in a menu":       {"/x.php?kind=share&n=900", `<nav><a href="%s">Share</a></nav>`},
		"by a link in the content":  {"/x.php?kind=share&n=900", `<main><a href="%s">Share</a></main>`},
	} {
		scenario(t, name, func(w *world) {
			links := numbered(usual, 200)
			links[110] = fmt.Sprintf(lone.markup, lone.url)
			list := HTML(strings.Join(links, " "), `ETag: "1"`)
			routes := Routes{"/": Links("/list"), "/robots.txt": Status(404), "*": titled(noindex, "Share"), lone.url: titled("", "Guide")}
			routes["/list"] = func(rw http.ResponseWriter, r *http.Request) {
				if r.Header.Get("If-None-Match") != "" {
					rw.WriteHeader(http.StatusNotModified)
				} else {
					list(rw, r)
				}
			}
			w.serve(routes).interruptAt(2)
			equal(w.T, "indexable pages", w.where(w.crawl(), isIndexable), []string{"/", "/list", lone.url})
			again := w.crawl()
			equal(w.T, "the list is reused", w.page(again, "/list").NotModified, true)
			equal(w.T, "indexable pages of a recrawl", w.where(again, isIndexable), []string{"/", "/list", lone.url})
		})
	}
}

func TestASkippedURLClaimsOnlyWhatWasRead(t *testing.T) {
	scenario(t, "of some groups a sample is read, and of others none", func(w *world) {
		routes := withLinks(titled(noindex, "Tool", numbered("/t%dx.php?a=1&b=2", 30)...), "/x.php?title=%d&action=history")
		crawl := w.serve(routes).crawl()
		details := map[string]bool{}
		w.where(crawl, func(page storage.Page) bool {
			details[page.Detail] = true
			return false
		})
		equal(w.T, "details", details, map[string]bool{
			"": true, "not read: a sample of the URLs like it was no content": true,
			"not read: only pages that may be utility pages link to it": true,
		})
	})
}

func TestALinkToARandomPageIsNoLinkToTheOneItGave(t *testing.T) {
	for link, wanders := range map[string]bool{
		"/random": true, "/?random": true, "/comic/random/": true, "/go.php?to=RandomPage": true, "/zufallsartikel": true,
		"/docs": false, "/random-numbers-in-go": false,
	} {
		scenario(t, link, func(w *world) {
			routes := withLinks(Status(404), link+"#%d")
			routes[link] = Status(http.StatusFound, "Location: /post/7")
			crawl := w.serve(routes).crawl()
			equal(w.T, "only the homepage links to the page", w.page(crawl, "/post/7").Graph.Inbound == 1, wanders)
			equal(w.T, "it is a utility URL", isUtility(w.page(crawl, link)), wanders)
		})
	}
}
