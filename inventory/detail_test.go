package inventory_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestDetailHasAPagesOwnTextOrAllOfIt(t *testing.T) {
	for layout, own := range map[string]string{
		"<div>Menu</div><p>Page %d<p>In stock":                  "Page 0",
		"<aside>Menu</aside><main><p>Page %d<p>In stock</main>": "Page 0\nIn stock",
	} {
		f, routes := newFixture(t, memory.New()), Routes{"/": Links(Paths(5)...)}
		for i, path := range Paths(5) {
			routes[path] = HTML(fmt.Sprintf(layout, i))
		}
		crawl, whole := f.crawl(routes), "Menu\nPage 0\nIn stock"
		for options, want := range map[inventory.DetailOptions]string{{}: own, {WholeText: true}: whole} {
			page, err := f.Detail(t.Context(), crawl, "/p1", options)
			f.must(err)
			if page.Text != want || page.TextLeftOut != len(whole)-len(want) || page.TextCut {
				t.Errorf("%s with %+v: got %+v", layout, options, page)
			}
		}
	}
}

func TestDetailKeepsThePriceThatManyProductsShare(t *testing.T) {
	f, routes := newFixture(t, memory.New()), Routes{"/": Links(Paths(12)...)}
	for i, path := range Paths(12) {
		routes[path] = HTML(fmt.Sprintf(`<title>Hat %d</title><div class="menu"><a href="/">Home</a> <a href="/p1">Offers</a></div>
			<div class="product"><h1>Hat %[1]d</h1><p class="price">$19.99
			<p>Hat %[1]d is made of felt, and keeps the rain off all day.</div>`, i))
	}
	page, err := f.Detail(t.Context(), f.crawl(routes), "/p2", inventory.DetailOptions{})
	f.must(err)
	if !strings.Contains(page.Text, "$19.99") || strings.Contains(page.Text, "Offers") {
		t.Errorf("the text is %q", page.Text)
	}
}

const manual = `<main><h1>Manual</h1><p>Read this before you ride.
	<h2 id="größe">1. Sizes</h2><p id="reach">Measure your reach.<h3 id="kids">Children</h3><p>Leave room for a saddle to rise.
	<h2>Saddles</h2><dl><dt id="tilt">TILT_ANGLE<dd>Keep it level.<dt id="rise">rise_by(steps)<dd>Raise it by steps.</dl></main>
	<footer><h2>Contact</h2><p>Ring the workshop.</footer>`

func TestDetailGivesOneSection(t *testing.T) {
	const sizes = "1. Sizes\nMeasure your reach.\nChildren\nLeave room for a saddle to rise."
	f := newFixture(t, memory.New())
	crawl := f.crawl(Routes{"/": HTML(`<meta charset="utf-8">` + manual)})
	for section, want := range map[string]string{
		"größe": sizes, origin + "/#gr%C3%B6%C3%9Fe": sizes, "1. SIZES": sizes, "sizes": sizes, "#reach": sizes,
		"KIDS": "Children\nLeave room for a saddle to rise.", "tilt_angle": "TILT_ANGLE\nKeep it level.",
		"Saddles": "Saddles\nTILT_ANGLE\nKeep it level.\nrise_by(steps)\nRaise it by steps.",
		"rise_by": "rise_by(steps)\nRaise it by steps.",
	} {
		page, err := f.Detail(t.Context(), crawl, "/", inventory.DetailOptions{Section: section})
		f.must(err)
		if page.Text != want {
			t.Errorf("%s gave %q", section, page.Text)
		}
	}
	_, err := f.Detail(t.Context(), crawl, "/", inventory.DetailOptions{Section: "child"})
	if !errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), `the nearest: "Children" (#kids), `) {
		t.Errorf("a section that is not there gave %v", err)
	}
}

func TestDetailFindsThePassagesThatHaveSomeWords(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(Routes{"/": HTML(manual)})
	for options, want := range map[inventory.DetailOptions]string{
		{Find: "saddle"}:                    "Saddles, Children",
		{Find: "room for the saddles"}:      "Children",
		{Find: "saddle", Section: "sizes"}:  "Children",
		{Find: "room zeppelin"}:             "Children, no passage has all of the words, so these are those with the most",
		{Find: `room "zeppelin"`}:           "",
		{Find: "workshop"}:                  "only text outside the main content matches, so ask for the whole text",
		{Find: "workshop", WholeText: true}: "Contact",
	} {
		page, err := f.Detail(t.Context(), crawl, "/", options)
		f.must(err)
		var got []string
		for _, passage := range page.Passages {
			title, _, _ := strings.Cut(passage.Text, "\n")
			got = append(got, title)
		}
		if got := strings.TrimSuffix(strings.Join(append(got, page.Unknown), ", "), ", "); got != want {
			t.Errorf("%+v gave %q, want %q", options, got, want)
		}
	}
}

func TestDetailFindsWordsAsTheirReadersTypeThem(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(listed{
		"/de": `<html lang="de"><p>Müller und Schroeder liefern an Häuser.`,
		"/es": `<html lang="es"><p>Pida una reparación.`,
		"/fr": `<html lang="fr"><p>Elles sont fatiguées.`,
	}.routes())
	for path, queries := range map[string][]string{
		"/de": {"Haus", "muller", "mueller", "Schröder", "Müller mueller", `"Mueller und Schröder"`},
		"/es": {"reparacion", "reparaciones"},
		"/fr": {"fatiguees", "fatigué"},
	} {
		for _, query := range queries {
			page, err := f.Detail(t.Context(), crawl, path, inventory.DetailOptions{Find: query})
			f.must(err)
			if len(page.Passages) != 1 || page.Unknown != "" {
				t.Errorf("%s finds %+v, and says %q", query, page.Passages, page.Unknown)
			}
		}
	}
}

func TestATrailingSlashIsForgivenIfOnlyTheOtherFormWasMet(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(Routes{"*": HTML("<p>Text"), "/": Links("/a", "/b/", "/b/?q=1", "/c", "/c/")})
	for typed, want := range map[string]string{"/a/": "/a", "b": "/b/", "example.com/b?q=1": "/b/?q=1", "/c": "/c", "/c/": "/c/"} {
		page, err := f.Detail(t.Context(), crawl, typed, inventory.DetailOptions{})
		f.must(err)
		anchors, _ := f.anchorProblems(crawl, typed)
		wantLines(t, []string{page.URL, anchors.Targets[0].URL}, want, want)
	}
}

func TestAURLThatIsNoPageSaysWhatItIs(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawlWith(sitewalk.Options{MaxDepth: 1}, Routes{"/": Links("/a", "/gone"), "/a": Links("/deep")})
	for typed, want := range map[string]string{"/gone": "broken (HTTP 404)", "/deep": "skipped (max_depth)", "/never": "but it may exist"} {
		_, err := f.Similar(t.Context(), crawl, typed, inventory.SimilarOptions{})
		if !errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", typed, err, want)
		}
	}
}

func TestWhatACrawlDidNotKeepOrLeftOutIsUnknown(t *testing.T) {
	f, ctx := newFixture(t, memory.New()), t.Context()
	crawl := f.crawlWith(sitewalk.Options{Keep: sitewalk.KeepMinimal, Exclude: []string{"private"}},
		Routes{"/": Links("/a", "/private"), "/a": HTML(`<html lang="en"><p>Text` + jsonLD(`{"@type":"Product"}`))})
	links, err := f.InboundLinks(ctx, crawl, "/a", inventory.LinkOptions{})
	f.must(err)
	pages, err := f.Pages(ctx, crawl, inventory.PageOptions{Language: "en"})
	f.must(err)
	page, err := f.Detail(ctx, crawl, "/a", inventory.DetailOptions{})
	f.must(err)
	facts, err := f.Facts(ctx, crawl, inventory.FactOptions{})
	f.must(err)
	for want, got := range map[string]string{
		"not their text": links.Unknown, "languages": pages.Unknown, "no titles": page.Unknown, "patterns": facts.Unknown,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q does not say %q", got, want)
		}
	}
	if products, err := f.Pages(ctx, crawl, inventory.PageOptions{SchemaType: "Product"}); err != nil || products.Total != 1 {
		t.Errorf("structured data is kept, but the products are %+v, %v", products, err)
	}
}
