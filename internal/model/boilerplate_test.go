package model_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestPrevalenceGrowsWithTheShareOfPages(t *testing.T) {
	for _, c := range []struct {
		count, pages int
		want         model.Prevalence
	}{
		{2, 2, model.Rare},
		{3, 3, model.Widespread},
		{4, 7, model.Dominant},
		{3, 7, model.Repeated},
		{9, 60, model.Repeated},
		{10, 60, model.Common},
		{20, 60, model.Widespread},
		{30, 60, model.Widespread},
		{31, 60, model.Dominant},
		{49, 1000, model.Rare},
		{50, 1000, model.Common},
	} {
		if got := model.PrevalenceOf(c.count, c.pages); got != c.want {
			t.Errorf("on %d of %d pages: got level %d, want %d", c.count, c.pages, got, c.want)
		}
	}
}

// crawlBakery crawls 60 pages in a chain. All have a footer, and 12 have a label and a warning.
func crawlBakery(t *testing.T) *model.Site {
	routes := testsite.Routes{"/": testsite.HTML(`<a href="/1">Cakes</a>`)}
	for i := 1; i < 60; i++ {
		page := fmt.Sprintf(`<title>Cake %d | Acme</title><p>Own%[1]d words%[1]d for%[1]d cake%[1]d.</p>`, i)
		if i <= 12 {
			page += "<p>Nut cakes</p><p>It has nuts.</p>"
		}
		page += fmt.Sprintf(`<p><a href="/%d">See cake %[1]d</a></p><p>Baked by <a href="/">Acme</a>.</p>`, i%59+1)
		routes[fmt.Sprint("/", i)] = testsite.HTML(page)
	}
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{MaxDepth: sitewalk.NoLimit})
	if err != nil {
		t.Fatal(err)
	}
	crawler = crawler.With(sitewalk.Wiring{Transport: testsite.New(t, routes).Transport()})
	crawl, err := crawler.Crawl(t.Context(), "https://example.com")
	if err != nil {
		t.Fatal(err)
	}
	site, err := model.Of(t.Context(), crawl)
	if err != nil {
		t.Fatal(err)
	}
	return site
}

func TestASectionsSentenceIsRepeatedButNoBoilerplate(t *testing.T) {
	site := crawlBakery(t)
	boilerplate, err := site.Boilerplate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if !boilerplate.IsRepeated("It has nuts.") || boilerplate.IsRepeated("See cake 2") {
		t.Error("want the warning to be repeated, and not the link")
	}
	for page, err := range site.ReadMain(t.Context(), []*model.Row{site.Row("https://example.com/1")}, model.Text) {
		if err != nil {
			t.Fatal(err)
		}
		got := boilerplate.OwnTitle(page.Row) + "\n" + boilerplate.OwnText(&page.Page)
		if want := "Cake 1\nOwn1 words1 for1 cake1.\nIt has nuts.\nSee cake 2"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALinkOnMostPagesIsNoContent(t *testing.T) {
	site := crawlBakery(t)
	links, err := site.LinkTable(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	page := site.Row("https://example.com/1")
	targets := links.ContentTargets(page)
	all := maps.Collect(links.On(page))
	if len(all) != 2 || len(targets) != 1 || targets[0].URL != "https://example.com/2" {
		t.Errorf("got the links %+v, of which %d are in content; want two, and only that to /2", all, len(targets))
	}
}
