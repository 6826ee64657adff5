package sitewalk_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func canonicalTo(path string) string { return `<link rel=canonical href="` + path + `">` }

// withLinks has 40 posts, each with links made from its number, and answers any other URL with one handler.
func withLinks(other http.HandlerFunc, formats ...string) Routes {
	posts := numbered("/post/%d", 40)
	routes := Routes{"/robots.txt": Status(404), "/sitemap.xml": Status(404), "/": titled("", "Home", posts...), "*": other}
	for i, post := range posts {
		var links []string
		for _, format := range formats {
			links = append(links, fmt.Sprintf(format, i+1))
		}
		routes[post] = titled("", post, links...)
	}
	return routes
}

func TestIndexableFormsAreUtilityPages(t *testing.T) {
	for format, pattern := range map[string]string{
		"/user/login?destination=/post/%d":                "/user/login",
		"/panel.php?mode=login&back=topic.php%%3Ft%%3D%d": "*?mode=login",
		"/comment/reply/node/%d/comment":                  "/comment/reply/node/*",
		"!/posting.php?post=%d":                           "/posting.php",
	} {
		scenario(t, format, func(w *world) {
			crawl := w.serve(withLinks(titled("", "A form"), format)).crawl()
			equal(w.T, "utility", len(w.where(crawl, isUtility)), 40)
			equal(w.T, "most are skipped", crawl.Counts.Skipped > 30, true)
			equal(w.T, "families", familyPatterns(crawl), []string{pattern})
			equal(w.T, "reason", crawl.Summary.Families[0].Reason, storage.ReasonDuplicate)
			w.wantExactExcludes(crawl)
		})
	}
}

func TestExcludingFormsAndFeedsLeavesOrphansKnown(t *testing.T) {
	scenario(t, "without an earlier crawl", func(w *world) {
		routes := withLinks(titled("", "A form"), "/comment/reply/%d")
		routes["/post/1"] = HTML(`<a rel=alternate href="/index.rss">Feed</a>`)
		w.options.Exclude = []string{"/reply/", `\.rss$`}
		equal(w.T, "hidden", w.serve(routes).crawl().Hidden, nil)
	})
}

func TestPagesWithManyURLsAreKept(t *testing.T) {
	scenario(t, "each has copies, and the first few links are to one page", func(w *world) {
		routes, links := Routes{}, []string{}
		for _, item := range numbered("/index.php?view=item&id=%d", 20) {
			for _, link := range numbered(item+"&menu=%d", 4) {
				routes[link], links = titled("", item), append(links, link)
			}
		}
		routes["/"] = titled("", "Home", links...)
		crawl := w.serve(routes).crawl()
		equal(w.T, "unread", w.where(crawl, isUnread), nil)
		equal(w.T, "utility", w.where(crawl, isUtility), nil)
	})
	scenario(t, "noindex pages that are named like a login or a cart", func(w *world) {
		crawl := w.serve(Routes{
			"/": titled("", "Home", "/docs/remote-login", "/product/gift-basket", "/product/vase", "/login"), "/product/vase": titled("", "Vase"),
			"/docs/remote-login":   HTML(noindex + strings.Repeat("<p>Use a key to log in from afar.", 30)),
			"/product/gift-basket": titled(noindex, "Gift basket"), "/login": titled(noindex, "Log in"),
		}).crawl()
		equal(w.T, "utility", w.where(crawl, isUtility), []string{"/login"})
	})
}

func TestVariantsAreOneFamily(t *testing.T) {
	variant := func(w http.ResponseWriter, r *http.Request) { titled(canonicalTo(r.URL.Path), r.URL.Path)(w, r) }
	scenario(t, "though a copy of their page links to them too", func(w *world) {
		routes := withLinks(variant, "/post/%d?variant=1", "/post/%d-on-sale")
		for _, post := range numbered("/post/%d", 40) {
			routes[post+"-on-sale"] = titled(canonicalTo(post), post, post+"?variant=1")
		}
		crawl := w.serve(routes).crawl()
		equal(w.T, "families", familyPatterns(crawl), []string{"*?variant=*"})
		equal(w.T, "most are skipped", crawl.Counts.Skipped > 25, true)
	})
	for _, later := range []string{"?page=2", "/page/2"} {
		scenario(t, "though "+later+" of their list links to them too", func(w *world) {
			routes := withLinks(variant, "/post/%d?size=s", "/post/%d"+later)
			for _, post := range numbered("/post/%d", 40) {
				routes[post+later] = titled("", post+later, post+"?size=s")
			}
			crawl := w.serve(routes).crawl()
			equal(w.T, "families", familyPatterns(crawl), []string{"*?size=*"})
			equal(w.T, "utility", len(w.where(crawl, isUtility)), 40)
		})
	}
	scenario(t, "though one is of a page that only a sitemap lists", func(w *world) {
		routes := withLinks(variant, "/post/%d?size=s")
		routes["/sitemap.xml"], routes["/lonely"] = Sitemap(origin+"/lonely"), titled("", "Lonely", "?size=s")
		w.options.ReadFamilies = true
		equal(w.T, "utility", len(w.where(w.serve(routes).crawl(), isUtility)), 41)
	})
	scenario(t, "though one page has most of them", func(w *world) {
		routes := withLinks(variant, "/post/%d?sort=a")
		routes["/post/3"] = titled("", "Three", append(numbered("?sort=a%d", 20), numbered("?size=s%d", 9)...)...)
		routes["/post/4"] = titled("", "Four", numbered("?size=s%d", 9)...)
		equal(w.T, "families", familyPatterns(w.serve(routes).crawl()), []string{"*?sort=*", "*?size=*"})
	})
	scenario(t, "feeds, though the site's own has their name", func(w *world) {
		routes := withLinks(Respond(200, "<rss/>", "Content-Type", "application/rss+xml"), "/post/%d/index.rss")
		routes["/"] = titled("", "Home", append(numbered("/post/%d", 40), "/index.rss")...)
		equal(w.T, "families", familyPatterns(w.serve(routes).crawl()), []string{"*/index.rss"})
	})
}
