package inventory_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const noindexTag = `<meta name="robots" content="noindex">`

func TestPagesAreFilteredAndOrdered(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(Routes{
		"/sitemap.xml": Sitemap(origin + "/alone"), "/alone": HTML(`<html lang="eng">`),
		"/":       HTML(`<html lang="en">` + hrefs("/blog", "/z", "/gone")),
		"/blog":   HTML(`<html lang="en-GB">` + hrefs("/blog/a", "/z")),
		"/blog/a": HTML(noindexTag + hrefs("/z")),
		"/z":      HTML(jsonLD(`{"@type":"Product"}`)),
	})
	for options, want := range map[inventory.PageOptions]string{
		{}:                              "/z /blog/a /blog / /alone",
		{Order: inventory.OrderByDepth}: "/ /blog /z /blog/a /alone",
		{Order: inventory.OrderByURL}:   "/ /alone /blog /blog/a /z",
		{Prefix: "/blog/"}:              "/blog/a /blog",
		{Prefix: origin + "/a*"}:        "/alone",
		{Prefix: "example.com/blog", IndexableOnly: true}: "/blog",
		{Language: "EN"}:                                "/blog /",
		{Language: "en_gb"}:                             "/blog",
		{SchemaType: "product"}:                         "/z",
		{Window: inventory.Window{Offset: 1, Limit: 2}}: "/blog/a /blog",
	} {
		list, err := f.Pages(t.Context(), crawl, options)
		f.must(err)
		var got []string
		for _, page := range list.Pages {
			got = append(got, page.URL)
		}
		wantLines(t, got, strings.Fields(want)...)
	}
	if _, err := f.Pages(t.Context(), crawl, inventory.PageOptions{Order: "size"}); !errors.Is(err, sitewalk.ErrInvalid) {
		t.Errorf("an unknown order gave %v", err)
	}
}

func TestDetailTellsWhatBecameOfAnyURL(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		crawl := f.crawl(Routes{
			"/robots.txt": Text("User-agent: *\nDisallow: /private"),
			"/":           Links("/old", "/gone", "/private", "/away", "/list"),
			"/old":        Redirect("/new"), "/away": Redirect("https://elsewhere.test/"),
			"/new":  HTML("<title>New</title><footer>Foot</footer><main><h1>Head</h1><p>Body</main>"),
			"/list": HTML("<article>One</article><article>Two and a good deal more</article>"),
		})
		for typed, want := range map[string]string{
			"/old#top":       `/new from "/old": ok 200 "New" [{1 Head }] "Head\nBody"`,
			"list":           `/list from "": ok 200 "" [] "One\nTwo and a good deal more"`,
			"/gone":          `/gone from "": broken 404 "" [] ""`,
			"/private":       `/private from "": disallowed 0 "" [] ""`,
			origin + "/away": `/away from "": redirect 301 "" [] "" https://elsewhere.test/`,
		} {
			d, err := f.Detail(f.Context(), crawl, typed, inventory.DetailOptions{})
			f.must(err)
			wantLines(f.T, []string{
				fmt.Sprintf("%s from %q: %s %d %q %v %q %s", d.URL, d.RedirectedFrom,
					d.Outcome, d.Status, d.Title, d.Headings, d.Text, d.FinalURL),
			}, want)
		}
		for typed, want := range map[string]error{
			"/never": storage.ErrNotFound, "": sitewalk.ErrInvalid, "mailto:a@example.com": sitewalk.ErrInvalid,
		} {
			if _, err := f.Detail(f.Context(), crawl, typed, inventory.DetailOptions{}); !errors.Is(err, want) {
				f.Errorf("%q gave %v, want %v", typed, err, want)
			}
		}
	})
}

func TestLinksTellContentFromTemplate(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		menu := `<div><a href="/b">Menu</a></div>`
		crawl := f.crawl(Routes{
			"/": HTML(menu + hrefs("/a", "/c", "/d")), "/b": HTML(menu), "/d": HTML(menu), "/old": Redirect("/b"),
			"/c": HTML(menu + `<footer><a href="/gone">Foot</a></footer>`),
			"/a": HTML(menu +
				`<a href="/old" rel="nofollow">Bees</a> <a href="/gone">Lost</a> <a href="/gone#x">Lost</a> <a href="#top">Top</a>
				<a href="/c">Next »</a> <a href="https://elsewhere.test/">Out</a>`),
		})
		lines := func(found *inventory.PageLinks, err error) (lines []string) {
			f.must(err)
			for _, l := range found.Links {
				lines = append(lines,
					strings.Join(strings.Fields(
						fmt.Sprintln(l.Source, l.Target, l.Anchor, l.Content, l.Count, l.Region, l.Rel, l.Outcome, l.FinalURL)), " "))
			}
			return lines
		}
		ctx, all := f.Context(), inventory.LinkOptions{}
		bees, lost := "/a /old Bees true 1 nofollow redirect /b", "/a /gone Lost true 2 broken"
		wantLines(f.T, lines(f.OutboundLinks(ctx, crawl, "/a", all)), "/a /b Menu false 1 ok",
			bees, lost, "/a /c Next » false 1 ok", "/a https://elsewhere.test/ Out true 1")
		wantLines(f.T, lines(f.OutboundLinks(ctx, crawl, "/a", inventory.LinkOptions{ContentOnly: true, InternalOnly: true})), bees, lost)
		wantLines(f.T, lines(f.InboundLinks(ctx, crawl, "/old", inventory.LinkOptions{ContentOnly: true})), bees)
		wantLines(f.T, lines(f.InboundLinks(ctx, crawl, "/gone", all)), lost, "/c /gone Foot false 1 footer broken")
		if got := lines(f.InboundLinks(ctx, crawl, "/b", all)); len(got) != 5 {
			f.Errorf("the links to /b are %q, want one in content and four menus", got)
		}
		if found, err := f.OutboundLinks(ctx, crawl, "/gone", all); err != nil || found.Unknown == "" {
			f.Errorf("the links on a broken URL are %+v, %v", found, err)
		}
	})
}

func TestAMenuOfOneFolderOrLanguageIsNoContent(t *testing.T) {
	docs, german := series("/docs/", 4), []string{"/a/de", "/b/de", "/c/de", "/d/de"}
	routes := Routes{"*": HTML("<p>Text"), "/": Links(slices.Concat(docs, german, Paths(12))...), "/p1": HTML(hrefs("/p2"))}
	for i := range docs {
		routes[docs[i]], routes[german[i]] = HTML(hrefs("/p2")), HTML(`<html lang="de">`+hrefs("/p2"))
	}
	f := newFixture(t, memory.New())
	found, err := f.InboundLinks(t.Context(), f.crawl(routes), "/p2", inventory.LinkOptions{ContentOnly: true})
	f.must(err)
	var sources []string
	for _, link := range found.Links {
		sources = append(sources, link.Source)
	}
	wantLines(t, slices.Sorted(slices.Values(sources)), "/", "/p1")
}
