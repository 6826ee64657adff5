package references_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/references"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const origin = "https://example.test"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func finderOf(t *testing.T, options sitewalk.Options, routes Routes) *references.Finder {
	crawler := must(sitewalk.New(memory.New(), options)).With(sitewalk.Wiring{Transport: New(t, routes).Transport()})
	crawl := must(crawler.Crawl(t.Context(), origin))
	return must(references.New(t.Context(), &crawl.Crawl, must(model.Of(t.Context(), crawl))))
}

// expect compares the targets of both checks, each as its roles, its URL, any exact URL, and its users unless that is the homepage.
func expect(t *testing.T, options sitewalk.Options, routes Routes, assets, outside []string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		finder := finderOf(t, options, routes)
		for check, want := range map[storage.Check][]string{storage.CheckAssets: assets, storage.CheckOutside: outside} {
			var got []string
			for _, target := range must(finder.Targets(t.Context(), check)) {
				line := fmt.Sprint(target.Roles, " ", target.URL, " ", target.Exact)
				for _, user := range target.Users {
					if url := finder.Site.Rows[user].URL; url != origin+"/" {
						line += " on " + url
					}
				}
				got = append(got, strings.Join(strings.Fields(strings.ReplaceAll(line, origin+"/", "/")), " "))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", check, diff)
			}
		}
	})
}

func TestEveryRole(t *testing.T) {
	expect(t, sitewalk.Options{}, Routes{
		"/": HTML(`<base href=/b/><link rel=icon href=/i.png><link rel=stylesheet href=//cdn.test/s.css><link rel=manifest href=/m>
			<link rel=preload as=font href=/f><meta property=og:image content=share.png><meta name=twitter:image content=none>
			<link rel=canonical href=https://a.test/c><link rel=alternate hreflang=de href=https://a.test/de><script src=/j></script>
			<meta http-equiv=refresh content="60;https://a.test/next">
			<img src=/i.png><audio src=/a></audio><object data=/o></object><iframe src=/own></iframe><iframe src=//v.test/e></iframe>
			<a href=/big.jpg>a</a><a href=/report>b</a><a href=/gone.pdf>c</a><a href=/gone>d</a><a href=/page>e</a>
			<a href=//cdn.test/a.pdf>f</a><a href=//cdn.test/about>g</a><a rel=nofollow href=//v.test/a.pdf>h</a>
			<a href=https://example.test:8443/>i</a><a href=mailto:a@a.test>j</a><a href=/go>k</a><a href=/latest>l</a>`),
		"/report": Respond(200, "%PDF", "Content-Type: application/pdf"),
		"/page":   HTML(`<iframe src=/></iframe><a href=/big.jpg>a</a><a href=/big.jpg>b</a>`),
		"/go":     Redirect("https://a.test/partner"),
		"/latest": Redirect("/v2.mp4"),
		"/sitemap.xml": Text(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">` +
			`<url><loc>https://example.test/page</loc><xhtml:link rel="alternate" hreflang="fr" href="https://a.test/fr"/></url></urlset>`),
	}, []string{
		"[image icon] /i.png", "[stylesheet] https://cdn.test/s.css", "[manifest] /m", "[font] /f", "[script] /j", "[media] /a",
		"[object] /o", "[object] /own", "[share_image] /b/share.png", "[file] /big.jpg on /page", "[file] /report", "[file] /gone.pdf",
		"[file] https://cdn.test/a.pdf", "[file] /v2.mp4 on /latest",
	}, []string{
		"[frame] https://v.test/e", "[link] https://cdn.test/about", "[link] https://v.test/a.pdf", "[link] https://example.test:8443/",
		"[redirect] https://a.test/next", "[canonical] https://a.test/c", "[hreflang] https://a.test/de",
		"[redirect] https://a.test/partner on /go", "[hreflang] https://a.test/fr on /page",
	})
}

func TestWhatARequestWouldFalsifyIsLeftOut(t *testing.T) {
	expect(t, sitewalk.Options{}, Routes{"/": HTML(`<body><img src=//t.test/a.png width=1 alt=Counter><img src="/count?id=1" height=0>
		<noscript><img src="//t.test/p?c=2"><iframe src=//t.test/ns.html></iframe></noscript><img src="//t.test/g.gif?v=1" width=6>
		<iframe src=//t.test/sync style="display:none"></iframe><script src=/cdn-cgi/scripts/decode.js></script>
		<img data-src="/a_{width}x.png"><img src="/{{ url }}"><img src="/${item.id}.png"><img src="/<%= src %>"><img src="#">
		<a href="//s.test/share?u=https%3A%2F%2Fexample.test%2F">Share</a><a href=/cdn-cgi/l/email-protection>Mail</a>
		<img src=/space.gif width=1><img src=/cdn-cgi/image/w=80/a.png><img src=/slide alt=Second hidden>
		<img src='/fit?to={"w":1}'><a href="//a.test/?id={AB12CD34-0000}">Paper</a>`)},
		[]string{"[image] /space.gif", "[image] /cdn-cgi/image/w=80/a.png", "[image] /slide", "[image] /fit?to={%22w%22:1}"},
		[]string{"[link] https://a.test/?id={AB12CD34-0000}"})
}

func TestExcludeLeavesReferencesOutAndIncludeDoesNot(t *testing.T) {
	options := sitewalk.Options{Include: []string{"/docs/"}, Exclude: []string{"/private/", `//slow\.test/`}}
	expect(t, options, Routes{"/": HTML(`<img src=/static/a.png><img src=/private/b.png><a href=/files/a.pdf>a</a>
		<a href=/blog>b</a><a href=//slow.test/>c</a><a href=//a.test/>d</a>`)},
		[]string{"[image] /static/a.png", "[file] /files/a.pdf"}, []string{"[link] https://a.test/"})
}

func TestTheAddressAsWrittenIsKnown(t *testing.T) {
	expect(t, sitewalk.Options{IgnoreParams: []string{"v"}}, Routes{"/": HTML(`<img src="/a.png?v=2"><img src="/b.png?utm_id=1">
		<a href="/c.png?v=3">a</a><a href="https://user:password@a.test/?v=4&gclid=5#top">b</a>`)},
		[]string{"[image] /a.png?v=2", "[image] /b.png /b.png?utm_id=1", "[file] /c.png /c.png?v=3"},
		[]string{"[link] https://a.test/?v=4 https://a.test/?v=4&gclid=5"})
}

func TestWhatAddsToAPagesWeight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		finder := finderOf(t, sitewalk.Options{}, Routes{"/": HTML(`<link rel=icon href=/icon><script src=/script></script>
			<meta property=og:image content=/share><img src=/wait data-src=/lazy><img src=/small srcset="/large 1400w, /huge 3000w">
			<video src=/film poster=/poster></video><noscript><img src=/fallback.png></noscript><a href=/file.png>a</a>`)})
		for page, err := range finder.Site.Read(t.Context(), finder.Site.Pages, model.Links|model.Details) {
			if err != nil {
				t.Fatal(err)
			}
			// An earlier reading does not tell a chosen candidate or a poster from the others.
			for reading, want := range map[int]string{4: "/lazy /script /large /poster", 3: "/lazy /script"} {
				record := *page.Page
				record.Reading = reading
				var loaded []string
				for reference := range finder.OfPage(&record, slices.Values(page.Links), &page.Details) {
					if reference.Loaded {
						loaded = append(loaded, strings.TrimPrefix(reference.URL, origin))
					}
				}
				if got := strings.Join(loaded, " "); got != want {
					t.Errorf("reading %d loads %s, want %s", reading, got, want)
				}
			}
		}
	})
}
