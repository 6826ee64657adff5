package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

func (w *world) summarize(crawl *archive.Crawl) *verify.Summary {
	w.Helper()
	summary, err := verify.Summarize(w.Context(), crawl)
	w.must(err)
	return summary
}

func answers(summary *verify.Summary) map[string]string {
	byPath := map[string]string{}
	for _, page := range summary.Pages {
		byPath[strings.TrimPrefix(page.URL, origin)] = strings.TrimSuffix(fmt.Sprintf("%s: %s", page.Found, page.Why), ": ")
	}
	return byPath
}

func TestWhetherPagesCanBeFound(t *testing.T) {
	site := func(robots string) Routes {
		return Routes{
			"/robots.txt":  Text("User-agent: *\nDisallow: /cart\n" + robots),
			"/sitemap.xml": Sitemap(origin+"/", origin+"/listed", origin+"/gone"),
			"/":            Links("/linked", "/hidden", "/copy", "/cart", "/moved", "/menu.pdf"),
			"/linked":      HTML(""), "/listed": HTML(""), "/original": HTML(""), "/moved": Redirect("/linked"), "/menu.pdf": Text(""),
			"/hidden": HTML("", "X-Robots-Tag: noindex"), "/copy": HTML("<link rel=canonical href=/original>"),
		}
	}
	scenario(t, "on a site that was read whole", func(w *world) {
		summary := w.summarize(w.serve(site("")).read())
		equal(w.T, "answers", answers(summary), map[string]string{
			"/": "yes", "/linked": "yes", "/listed": "yes",
			"/original": "no: no sitemap lists it, and no links that search engines can follow lead to it",
			"/copy":     "no: its canonical is " + origin + "/original",
			"/hidden":   "no: it is marked noindex",
			"/gone":     "no: it is broken: HTTP 404 Not Found",
			"/cart":     "no: robots.txt keeps search engines from it at line 2 (Disallow: /cart)",
		})
		equal(w.T, "pages", summary.Pages[5:7], []verify.Findability{
			{
				URL: origin + "/linked", Found: verify.AnswerYes, Inbound: 1, Depth: new(1),
			}, {URL: origin + "/listed", Found: verify.AnswerYes, InSitemap: true},
		})
		equal(w.T, "sitemap", summary.Sitemap, verify.AnswerYes)
		for _, request := range w.site.Log() {
			equal(w.T, "User-Agent", request.Header.Get("User-Agent"), "SitewalkBot (site-read)")
		}
	})
	scenario(t, "by any way that a search engine can go, and no other", func(w *world) {
		routes := Routes{
			"/robots.txt": Text("User-agent: Googlebot\nDisallow: /closed"), "/sitemap.xml": Sitemap(origin + "/old"),
			"/": Links("/closed"), "/closed": Links("/behind"), "/old": Redirect("/new"),
			"/new": Links("/beyond"), "/behind": HTML(""), "/beyond": HTML(""),
		}
		got := answers(w.summarize(w.serve(routes).read()))
		equal(w.T, "answers", []string{got["/new"], got["/beyond"], got["/behind"][:3]}, []string{"yes", "yes", "no:"})
		routes["/beyond"] = Status(500)
		equal(w.T, "after a failure", answers(w.summarize(w.serve(routes).read()))["/behind"],
			"unknown: no sitemap or links that were read lead to it, but /beyond failed to load")
	})
	scenario(t, "where robots.txt treats Google and us differently", func(w *world) {
		got := answers(w.summarize(w.serve(site("User-agent: Googlebot\nDisallow: /linked")).read()))
		for path, want := range map[string]string{
			"/linked":   "no: robots.txt keeps search engines from it at line 4",
			"/cart":     "unknown: it was not read: robots.txt forbids it",
			"/original": "unknown: ",
		} {
			if !strings.HasPrefix(got[path], want) {
				w.Errorf("%s is %q, want %q", path, got[path], want)
			}
		}
	})
}

func TestWhetherDetailsAreStated(t *testing.T) {
	const call = `<a href="tel:+442079460958">Call us</a>`
	site := func() Routes {
		return Routes{"/": HTML(call + "<a href=/contact>Contact</a>"), "/contact": HTML(call + `<script type=application/ld+json>
			{"@type":"Bakery","name":"Bun","telephone":"+44 20 7946 0958","address":"1 High Street, Leeds LS1 4AB"}</script>`)}
	}
	scenario(t, "each with its page", func(w *world) {
		summary := w.summarize(w.serve(site()).read())
		equal(w.T, "details", []verify.BusinessDetail{summary.Address, summary.Phone, summary.Hours}, []verify.BusinessDetail{
			{
				Stated: verify.AnswerYes,
				Values: []verify.BusinessValue{
					{Value: "1 High Street, Leeds LS1 4AB", URL: origin + "/contact", Source: "json-ld", Pages: 1},
				},
			},
			{
				Stated: verify.AnswerYes,
				Values: []verify.BusinessValue{
					{Value: "+44 20 7946 0958", Number: "+442079460958", URL: origin + "/contact", Source: "json-ld", Pages: 2},
				},
			},
			{Stated: verify.AnswerNo},
		})
		equal(w.T, "sitemap", summary.Sitemap, verify.AnswerNo)
	})
	for why, hide := range map[string]func(*world, Routes){
		"the crawl is incomplete: it reached the page limit": func(w *world, _ Routes) { w.config.Options.MaxPages = 1 },
		"/contact failed to load":                            func(_ *world, r Routes) { r["/contact"] = Status(500) },
		"robots.txt keeps this crawler": func(_ *world, r Routes) {
			r["/robots.txt"] = Text("User-agent: SitewalkBot\nDisallow: /contact")
		},
	} {
		scenario(t, "unknown as "+why, func(w *world) {
			routes := site()
			hide(w, routes)
			summary := w.summarize(w.serve(routes).read())
			if summary.Phone.Stated != verify.AnswerYes || summary.Address.Stated != verify.AnswerUnknown ||
				!strings.HasPrefix(summary.Address.Why, why) {
				w.Errorf("got the phone %+v and the address %+v", summary.Phone, summary.Address)
			}
		})
	}
	scenario(t, "unknown in a crawl without the extractor", func(w *world) {
		crawler, err := sitewalk.New(w.store, sitewalk.Options{})
		w.must(err)
		crawl, err := crawler.With(w.serve(site()).config.Wiring).Crawl(w.Context(), origin)
		w.must(err)
		equal(w.T, "address", w.summarize(crawl).Address,
			verify.BusinessDetail{Stated: verify.AnswerUnknown, Why: "the crawl did not read business details"})
	})
}
