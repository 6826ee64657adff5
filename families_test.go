package sitewalk_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestFamiliesAreSampledAndNamed(t *testing.T) {
	scenario(t, "a wiki's pages are all read, and little of its machinery", func(w *world) {
		crawl := w.serve(wiki(60)).crawl()
		equal(w.T, "indexable pages", len(w.where(crawl, isIndexable)), 62)
		equal(w.T, "neither content nor utility", w.where(crawl, func(p storage.Page) bool { return !p.Indexable && !isUtility(p) }), nil)
		if requests := len(w.Log()); requests > 62+60 {
			w.Errorf("%d requests", requests)
		}
		equal(w.T, "families", familyPatterns(crawl),
			[]string{"/x.php", "*?reply=*", "/w/Tool:*", "/login", "/cart", "*/feed", "/lost-it"}, anyOrder)
		equal(w.T, "hidden", crawl.Hidden, nil)
		w.wantIncomplete(crawl)
		w.wantExactExcludes(crawl)

		before := w.lasting(crawl)
		equal(w.T, "a recrawl", w.lasting(w.crawl()), before)
	})
	scenario(t, "their expressions leave the pages in", func(w *world) {
		for _, family := range w.serve(wiki(20)).crawl().Summary.Families {
			w.options.Exclude = append(w.options.Exclude, family.Exclude)
		}
		equal(w.T, "records", w.crawl().Counts.Total(), 21)
	})
	scenario(t, "an option reads them all, but for actions", func(w *world) {
		usual := w.serve(wiki(8)).crawl()
		w.options.ReadFamilies = true
		crawl := w.crawl()
		equal(w.T, "unread", w.where(crawl, isUnread), append(numbered("/cart?add-to-cart=%d", 8), "/cart?add-to-cart=0"), anyOrder)
		equal(w.T, "families", familyPatterns(crawl), familyPatterns(usual), anyOrder)
		equal(w.T, "the same fingerprint", crawl.Fingerprint == usual.Fingerprint, false)
	})
	scenario(t, "they use up no limit", func(w *world) {
		w.options = sitewalk.Options{MaxURLs: 180, MaxQueryVariants: 50}
		crawl := w.serve(wiki(100)).crawl()
		equal(w.T, "indexable pages", len(w.where(crawl, isIndexable)), 102)
		w.wantIncomplete(crawl)
	})
	scenario(t, "and their records are bounded", func(w *world) {
		w.options.MaxURLs = 100
		crawl := w.serve(Routes{"/": titled("", "Home", numbered("!/?sort=1&reply=%d", 3000)...), "*": titled(noindex, "Reply")}).crawl()
		equal(w.T, "records", crawl.Counts.Total(), 1001)
		w.wantIncomplete(crawl)
	})
	scenario(t, "pages come before nofollow links", func(w *world) {
		w.options.MaxPages = 4
		crawl := w.serve(Routes{
			"/": titled("", "Home", "!/x", "!/y", "/a"), "/a": titled("", "A", "/b"), "/sitemap.xml": Sitemap(origin + "/c"), "*": HTML(""),
		}).crawl()
		equal(w.T, "read", w.where(crawl, isIndexable), []string{"/", "/a", "/b", "/c"})
		w.wantIncomplete(crawl, storage.ReasonMaxPages)
	})
	scenario(t, "an indexable view of a page is a utility page, unless the site's content links to it", func(w *world) {
		crawl := w.serve(Routes{
			"/": titled("", "Home", "/w/Old_name", "/w/New", "/x.php?title=New&print=yes"), "/w/New": titled("", "New"),
			"/w/Old_name":                       titled(`<link rel=canonical href=/w/New>`, "New", "/x.php?title=Old_name&redirect=no"),
			"/x.php?title=Old_name&redirect=no": HTML("<h1>Old name</h1>"), "/x.php?title=New&print=yes": HTML("<h1>New</h1>"),
		}).crawl()
		equal(w.T, "utility", w.where(crawl, isUtility), []string{"/x.php?title=Old_name&redirect=no"})
	})
	scenario(t, "copies of a page are skipped too", func(w *world) {
		list := titled("", "Shop", numbered("/shop?order=%d", 50)...)
		crawl := w.serve(Routes{"/": titled("", "Home", "/shop"), "/robots.txt": Status(404), "*": list}).crawl()
		equal(w.T, "most are skipped", crawl.Counts.Skipped > 25, true)
		w.wantIncomplete(crawl)
	})
}

func TestNoPageIsLostToAFamily(t *testing.T) {
	everyPageIsKept := func(name string, routes Routes) {
		scenario(t, name, func(w *world) {
			crawl := w.serve(routes).crawl()
			equal(w.T, "unread", w.where(crawl, isUnread), nil)
			equal(w.T, "utility", w.where(crawl, isUtility), nil)
			equal(w.T, "records", crawl.Counts.Total(), len(routes))
		})
	}
	for _, format := range []string{"/product/%d", "/product.php?id=%d", "/?p=%d", "/index.php?view=item&id=%d", "!/product/%d"} {
		routes := Routes{"/": titled("", "Home", numbered(format, 60)...)}
		for i, link := range numbered(strings.TrimPrefix(format, "!"), 60) {
			routes[link] = titled(strings.Repeat(noindex, 1-min(1, i/12)), link)
		}
		if format[0] == '!' { // A noindex page that nothing follows a link to is no content.
			scenario(t, "nofollow pages of which the first are noindex", func(w *world) {
				equal(w.T, "unread", w.where(w.serve(routes).crawl(), isUnread), nil)
			})
		} else {
			everyPageIsKept("the first are noindex in "+format, routes)
		}
	}
	for _, format := range []string{"/docs/%d", "/doc.php?id=%d"} {
		for name, head := range map[string]string{"a section": "", "a whole site": noindex} {
			routes := Routes{"/": titled(head, "Home", "/docs/"), "/docs/": titled(noindex, "Docs", numbered(format, 60)...)}
			for _, link := range numbered(format, 60) {
				routes[link] = titled(noindex, link)
			}
			everyPageIsKept(name+" is noindex in "+format, routes)
		}
	}
	for _, format := range []string{"/tag/%d", "/?tag=%d", "/list?kind=post&tag=%d"} {
		routes := Routes{"/": titled("", "Home", numbered(format, 60)...)}
		for i, link := range numbered(format, 60) {
			post := fmt.Sprint("/post/", i/4)
			routes[link], routes[post] = titled(noindex, link, post), titled("", post)
		}
		everyPageIsKept("noindex archives lead to the posts in "+format, routes)
	}
	chain := Routes{"/": titled("", "Home", "/list?tag=a&page=1"), "/list?tag=a&page=9": titled(noindex, "The end")}
	for i, link := range numbered("/list?tag=a&page=%d", 8) {
		post := fmt.Sprint("/post/", i)
		chain[link], chain[post] = titled(noindex, link, post, fmt.Sprint("/list?tag=a&page=", i+2)), titled("", post)
	}
	everyPageIsKept("a noindex list goes on", chain)

	broken := Routes{"/": titled("", "Home", numbered("/post/%d/", 20)...)}
	for _, post := range numbered("/post/%d/", 20) {
		broken[post], broken[post+"contact"] = titled("", post, "contact"), Status(404)
	}
	everyPageIsKept("a broken link on every page is a fault", broken)

	scenario(t, "one of many tools is the index of a page that nothing else links to", func(w *world) {
		routes := wiki(5)
		routes["/w/Tool:Index"] = titled(noindex, "Tools", slices.Insert(numbered("/w/Tool:T%d", 90), 3, "/w/Tool:AllPages")...)
		routes["/w/Tool:AllPages"] = titled(noindex, "All pages", "/w/Orphan")
		crawl := w.serve(routes).crawl()
		equal(w.T, "it is read, and its index is a utility page",
			[]bool{w.page(crawl, "/w/Orphan").Indexable, isUtility(w.page(crawl, "/w/Tool:AllPages"))}, []bool{true, true})
	})
	scenario(t, "a sitemap lists one of a family", func(w *world) {
		routes := wiki(30)
		routes["/sitemap.xml"] = Sitemap(origin + "/w/Topic_17?reply=2")
		page := w.page(w.serve(routes).crawl(), "/w/Topic_17?reply=2")
		equal(w.T, "its outcome and family", []string{string(page.Outcome), page.Graph.Family}, []string{"ok", ""})
	})
	scenario(t, "one value of a parameter gives pages", func(w *world) {
		var links []string
		for _, kind := range []string{"print", "share", "story", "mail"} {
			links = append(links, numbered("/x.php?kind="+kind+"&n=%d", 2+98*min(1, len(strings.TrimPrefix(kind, "story"))))...)
		}
		crawl := w.serve(Routes{"/": titled("", "Home", links...), "*": titled(noindex, "Tool"),
			"/x.php?kind=story&n=1": titled("", "One"), "/x.php?kind=story&n=2": titled("", "Two")}).crawl()
		equal(w.T, "indexable pages", len(w.where(crawl, isIndexable)), 3)
	})
}

func TestAnActionIsNeverRequested(t *testing.T) {
	scenario(t, "however it is named", func(w *world) {
		crawl := w.serve(Routes{
			"/":   titled(`<link rel=canonical href="/?add-to-cart=1">`, "Home", "/?add-to-cart=2", "/go"),
			"/go": Redirect("/?add-to-cart=3"), "/sitemap.xml": Sitemap(origin + "/?add-to-cart=4"),
		}).crawl()
		w.wantRequests("/robots.txt", "/", "/go", "/sitemap.xml")
		w.wantOutcomes(crawl, "/ ok", "/go redirect action",
			"/?add-to-cart=1 skipped action", "/?add-to-cart=2 skipped action", "/?add-to-cart=4 skipped action")
		w.wantIncomplete(crawl)
	})
}

// mixedSite links at random to URLs of many patterns, and answers each in a way that depends on it alone.
func mixedSite(seed uint64, delay func() time.Duration) Routes {
	formats := []string{
		"/a/%d", "/a/%d/print", "/s.php?id=%d", "/s.php?id=%d&do=show", "/s.php?id=%d&do=rate", "/w/Tool:N%d", "?sort=%d",
		"/list?tag=x&page=%d", "/login?next=/a/%d", "/f%d/Node.js", "/?add-to-cart=%d",
	}
	return Routes{"/robots.txt": Status(404), "/sitemap.xml": Sitemap(origin+"/a/3/print", origin+"/w/Tool:N5"),
		"*": func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(delay())
			sum := uint64(0)
			for _, c := range r.RequestURI {
				sum = sum*131 + uint64(c)
			}
			random := rand.New(rand.NewPCG(seed, sum))
			links := make([]string, 9)
			for i := range links {
				links[i] = strings.Repeat("!", random.IntN(4)/3) + fmt.Sprintf(formats[random.IntN(len(formats))], random.IntN(30))
			}
			isPlain := r.URL.RawQuery == "" && !strings.Contains(r.URL.Path, ":") && !strings.HasSuffix(r.URL.Path, "print")
			switch kind := random.IntN(40); {
			case r.RequestURI == "/", isPlain && kind > 8, kind == 0:
				titled("", r.RequestURI, links...)(w, r)
			case kind < 3:
				Redirect(strings.TrimPrefix(links[0], "!"))(w, r)
			case kind < 5:
				Status(404)(w, r)
			case kind == 5:
				titled("", "A copy")(w, r)
			default:
				titled(noindex, r.RequestURI, links...)(w, r)
			}
		}}
}

func TestWhichFamiliesAreReadDependsOnTheSiteAlone(t *testing.T) {
	for seed := range uint64(12) {
		scenario(t, fmt.Sprint("seed ", seed), func(w *world) {
			w.options = []sitewalk.Options{{}, {MaxPages: 90}, {Order: sitewalk.OrderSitemapsFirst, MaxDepth: 4}}[seed%3]
			w.options.MaxInFlight = 1
			want := w.serve(mixedSite(seed, func() time.Duration { return 0 })).undisturbed()
			read := len(slices.DeleteFunc(slices.Clone(want), func(p storage.Page) bool { return p.Outcome != storage.OutcomeOK }))

			w.options.MaxInFlight = 16
			w.serve(mixedSite(seed, func() time.Duration { return rand.N(900 * ms) }))
			for pages := 1 + int(seed); pages < read-20; pages += 17 {
				w.interruptAt(pages)
			}
			crawl := w.crawl()
			equal(w.T, "pages", w.lasting(crawl), want)
			w.wantExactExcludes(crawl)
		})
	}
}
