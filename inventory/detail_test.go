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
