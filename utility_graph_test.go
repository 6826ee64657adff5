package sitewalk_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// wordyPage has a text that no other page has, and then some markup.
func wordyPage(name, markup string) http.HandlerFunc {
	var text strings.Builder
	for i := range 150 {
		fmt.Fprintf(&text, "%s%d ", name, i)
	}
	return testsite.HTML("<title>" + name + "</title>" + markup + "<p>" + text.String())
}

const (
	noindexFollow   = `<meta name=robots content="noindex">`
	noindexNofollow = `<meta name=robots content="noindex, nofollow">`
)

// wikiRoutes is a site of twelve articles and an orphan. Each article has a history that links to the orphan, under some robots tag.
func wikiRoutes(historyRel, historyTag string) testsite.Routes {
	routes := testsite.Routes{"/sitemap.xml": testsite.Sitemap(origin + "/orphan"), "/orphan": wordyPage("orphan", "")}
	var menu string
	for i := range 12 {
		name := fmt.Sprintf("article%c", 'a'+i)
		menu += fmt.Sprintf(`<a href="/%s">%[1]s</a>`, name)
		history := "/index.php?title=" + name + "&view=history"
		routes["/"+name] = wordyPage(name, fmt.Sprintf(`<a href="/">Home</a><a rel="%s" href="%s">History</a>`, historyRel, history))
		routes[history] = testsite.HTML(historyTag + `<title>History</title><a href="/orphan">Orphan</a><a href="/">Home</a>`)
	}
	routes["/"] = wordyPage("home", menu)
	return routes
}

func TestUtilityPagesAreOutsideTheLinkGraph(t *testing.T) {
	for name, routes := range map[string]testsite.Routes{
		"the page says nofollow":       wikiRoutes("", noindexNofollow),
		"only nofollow links reach it": wikiRoutes("nofollow", noindexFollow),
	} {
		scenario(t, name, func(w *world) {
			crawl := w.serve(routes).crawl()
			history := *w.page(crawl, "/index.php?title=articlea&view=history").Graph
			equal(w.T, "the graph of a history", history, storage.Graph{Family: history.Family})
			equal(w.T, "orphans", crawl.Summary.Orphans, new(1))
			equal(w.T, "pages by depth", crawl.Summary.PagesByDepth, []int{1, 12})
			equal(w.T, "duplicates", crawl.Summary.DuplicatePages, 0)
			equal(w.T, "links to the homepage", w.page(crawl, "/").Graph.Inbound, 12)
		})
	}
	scenario(t, "the followed way to a page keeps it from being an orphan", func(w *world) {
		crawl := w.serve(wikiRoutes("", noindexFollow)).crawl()
		equal(w.T, "orphans", crawl.Summary.Orphans, new(0))
		equal(w.T, "depth", w.page(crawl, "/orphan").Graph.Depth, new(3))
	})
	scenario(t, "a tool that leads to a page at random is no link to it", func(w *world) {
		routes := wikiRoutes("nofollow", noindexNofollow)
		routes["/Special:Random"] = testsite.Respond(http.StatusFound, "", "Location: /orphan")
		for i := range 12 {
			name := fmt.Sprintf("article%c", 'a'+i)
			routes["/"+name] = wordyPage(name, `<a href="/Special:Random">Random page</a> <a href="/Special:Links/`+name+`">Links</a>`)
			routes["/Special:Links/"+name] = testsite.HTML(noindexNofollow + "<title>Links to " + name + "</title>")
		}
		crawl := w.serve(routes).crawl()
		equal(w.T, "links to the orphan", w.page(crawl, "/orphan").Graph.Inbound, 0)
	})
	scenario(t, "a link to a copy counts for its original", func(w *world) {
		routes, menu, listed := testsite.Routes{}, `<a href="/all">All</a>`, []string{}
		for i := range 12 {
			name := fmt.Sprintf("item%c", 'a'+i)
			page := wordyPage(name, `<link rel=canonical href="/`+name+`">`)
			routes["/"+name], routes["/offers/sale/"+name] = page, page
			menu += `<a rel=nofollow href="/offers/sale/` + name + `">Item</a>`
			listed = append(listed, origin+"/"+name)
		}
		routes["/"], routes["/all"] = wordyPage("home", menu), testsite.Links(listed...)
		summary := w.serve(routes).crawl().Summary
		equal(w.T, "orphans", summary.Orphans, new(0))
		equal(w.T, "pages by depth", summary.PagesByDepth, []int{1, 13})
	})
}

func TestExcludingUtilityURLsLeavesOrphansKnown(t *testing.T) {
	for link, isKnown := range map[string]bool{
		`<a rel=nofollow href="/articlea?skip=7">Reply</a>`:                true,
		`<a href="/articlea?skip=print">Print</a>`:                         true,
		`<a href="/skip.php?back=https://example.test/articlea">Enter</a>`: true,
		`<a href="/wiki/skip:LinksHere/articlea">What links here</a>`:      true,
		`<a href="/skip/login">Log in</a>`:                                 true,
		`<a href="/skip.pdf">Brochure</a>`:                                 true,
		`<a href="/skip/">Blog</a>`:                                        false,
		`<a href="/skip.php?id=7">A product</a>`:                           false,
		`<a href="/articlea?skip=20">More</a>`:                             false,
		`<a href="/articlea?skip=abc">Next page</a>`:                       false,
		`<a href="/?skip=news">News</a>`:                                   false,
	} {
		scenario(t, link, func(w *world) {
			w.options.Exclude = []string{"skip"}
			crawl := w.serve(testsite.Routes{
				"/": testsite.Links("/articlea"), "/articlea": wordyPage("articlea", link),
				"/sitemap.xml": testsite.Sitemap(origin + "/orphan"), "/orphan": wordyPage("orphan", ""),
			}).crawl()
			equal(w.T, "links are known", crawl.Assessment.HiddenLinks == "", isKnown)
			equal(w.T, "orphans are known", crawl.Summary.Orphans != nil, isKnown)
		})
	}
	scenario(t, "a sitemap lists what was left out", func(w *world) {
		w.options.Exclude = []string{"skip"}
		crawl := w.serve(testsite.Routes{
			"/": wordyPage("home", `<a rel=nofollow href="/skip">Hidden</a>`), "/sitemap.xml": testsite.Sitemap(origin + "/skip"),
		}).crawl()
		equal(w.T, "hidden", crawl.Hidden, []storage.Reason{storage.ReasonExcluded})
	})
}

func TestTheAssessmentIgnoresUtilityPagesButNotTheLossOfContent(t *testing.T) {
	second := func(w *world, change func(testsite.Routes)) storage.Assessment {
		routes := wikiRoutes("", noindexNofollow)
		w.serve(routes).crawl()
		routes = maps.Clone(routes)
		change(routes)
		return w.serve(routes).crawl().Assessment
	}
	scenario(t, "utility pages fail", func(w *world) {
		assessment := second(w, func(routes testsite.Routes) {
			for url := range routes {
				if strings.HasSuffix(url, "articlea&view=history") {
					routes[url] = testsite.Status(http.StatusInternalServerError)
				}
			}
		})
		equal(w.T, "missed", assessment.Missed, "")
	})
	scenario(t, "every article turns into one login form", func(w *world) {
		assessment := second(w, func(routes testsite.Routes) {
			for url := range routes {
				if strings.HasPrefix(url, "/article") {
					routes[url] = testsite.HTML(noindexNofollow + "<title>Log in</title><p>Please log in")
				}
			}
		})
		equal(w.T, "standing", assessment.Standing, storage.StandingSuspect)
	})
}
