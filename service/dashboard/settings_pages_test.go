package dashboard

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
)

// hatShop has a homepage, /about, and so many pages under /hats/, each with its price.
func hatShop(hats int) testsite.Routes {
	routes, links := testsite.Routes{"/about": testsite.HTML("<title>About</title>About us")}, []string{"/about"}
	for i := range hats {
		path := fmt.Sprintf("/hats/%03d", i)
		links = append(links, path)
		routes[path] = testsite.HTML(fmt.Sprintf(`<title>Hat %d</title><p class=price>£%d</p><i>a</i><i>b</i>`, i, i+10))
	}
	routes["/"] = testsite.Links(links...)
	return routes
}

// sendWith submits a form as it stands, but for some changes. Those are pairs of a name and a value, and "" unticks a box.
func (a answer) sendWith(changes ...string) answer {
	a.f.t.Helper()
	values := a.fields()
	for _, area := range a.all("textarea") {
		values.Set(attribute(area, "name"), a.area(attribute(area, "name")))
	}
	for pair := range slices.Chunk(changes, 2) {
		values.Set(pair[0], pair[1])
	}
	return a.submit("Save", values.Encode())
}

// area returns the text of a textarea.
func (a answer) area(name string) string {
	for _, area := range a.all("textarea") {
		if attribute(area, "name") == name && area.FirstChild != nil {
			return area.FirstChild.Data
		}
	}
	return ""
}

func (a answer) refused(phrases ...string) answer {
	a.f.t.Helper()
	return a.is(http.StatusUnprocessableEntity).says(phrases...)
}

func TestExclusionsAreCountedBeforeAndAfterTheyAreSaved(t *testing.T) {
	f := newFixture(t, hatShop(12), Config{}).crawled(shop)
	form := f.page(address("settings", shop)).click("Exclusions")
	const typed = "\r\n hats/00 \r\n\r\nhttps://www.shop.example/about#team\r\n/none"
	counts := []string{"/hats/000 . 10 pages", "/about . 1 page", "0 pages", "keep 3 of the 14 pages in crawl 1"}
	form.sendWith("exclude", typed, "action", "preview").is(http.StatusOK).says(counts...).says("Not saved yet")
	f.wantSettings(shop, service.Settings{})

	form.sendWith("exclude", typed).follow()
	saved := form.sendWith("exclude", typed).follow().says(counts...).lacks("Not saved yet")
	if got := saved.area("exclude"); got != "/hats/00\nhttp://shop.example/about\n/none" {
		t.Errorf("the lines are %q", got)
	}
	saved.sendWith("include", "/elsewhere/").follow().says("Nothing but the start page would be left", "matches nothing under")
}

func TestAWrongExclusionIsNamedByItsLineAndKept(t *testing.T) {
	f := newFixture(t, nil, Config{}).add(shop, service.Settings{})
	defer f.watch(shop)()
	form := f.page(address("exclusions", shop))
	for _, line := range []string{"/", "*", "shop.example", "https://shop.example/", "regex: shop"} {
		form.sendWith("exclude", "/a\n"+line).refused("Line 2: it matches the start page")
	}
	const typed = "\n/a\n(b\n"
	if got := form.sendWith("include", typed).refused("Line 3:", "missing closing )").area("include"); got != typed {
		t.Errorf("the lines are %q", got)
	}
}

func TestTheCrawlAfterAnExclusionHasLostNoPages(t *testing.T) {
	f := newFixtureWith(t, hatShop(30), service.Config{OnAlert: (&receiver{}).receive}, Config{}).crawled(shop)
	for i, change := range [][]string{{"exclude", "/hats/"}, {"exclude", "", "include", "/hats/001"}, {"include", ""}} {
		f.page(address("exclusions", shop)).sendWith(change...).follow()
		f.post(address("start", shop), "").follow()
		crawl, err := (&visit{dashboard: f.handler.(*dashboard), ctx: t.Context()}).current(&site{Key: shop, Added: f.work().site(shop)})
		must(t, err)
		if crawl.ID != int64(i+2) || crawl.Assessment.Standing != storage.StandingSound || crawl.Counts.OK != []int{2, 2, 32}[i] {
			t.Errorf("after %q the current crawl is %d, with %+v and %+v", change, crawl.ID, crawl.Counts, crawl.Assessment)
		}
		if i == 0 {
			f.page(address("exclusions", shop)).says("Crawl 2 already left these out")
		}
	}
	f.page(address("alerts", shop)).says("There are none")
}

func TestNoFormDropsWhatSomebodyElseChanged(t *testing.T) {
	f := newFixture(t, nil, Config{}).add(shop, service.Settings{Options: sitewalk.Options{Exclude: []string{"a?b ", "gone", "old"}}})
	general, exclusions := f.page(address("settings", shop)), f.page(address("exclusions", shop))
	alerts := f.page(address("alerts", shop))
	want := service.Settings{
		Options:     sitewalk.Options{MaxPages: 50, MaxDepth: 3, Exclude: []string{"a?b ", "old", "new"}, Include: []string{"in"}},
		CadenceDays: 7, Alerts: []alert.Kind{alert.Failed, alert.LostPages},
	}
	_, err := f.service.Configure(t.Context(), shop, want)
	must(t, err)

	general.sendWith("profile", "inventory").follow()
	exclusions.sendWith("exclude", "?mine=\nregex: gone\nregex: a?b").follow()
	alerts.sendWith("failed", "").follow()
	want.Options.Profile = sitewalk.ProfileInventory
	want.Options.Exclude = []string{"a?b ", "new", "[?&]mine="}
	want.Alerts = []alert.Kind{alert.LostPages}
	f.wantSettings(shop, want)

	clash := general.sendWith("max_pages", "1,000").refused("Somebody else has changed this to “50”")
	f.wantSettings(shop, want)
	clash.sendWith().follow()
	clash.sendWith().follow()
	want.Options.MaxPages = 1000
	f.wantSettings(shop, want)
}

func TestSegmentsAreAddedChangedAndRemoved(t *testing.T) {
	f := newFixture(t, hatShop(3), Config{}).crawled(shop)
	empty := f.page(address("segments", shop)).says("no segments yet")
	empty.sendWith("name", "Hats").refused("at least one line")
	empty.sendWith("patterns", "hats/").refused("1 to 60 characters")
	empty.sendWith("patterns", "hats/*", "action", "preview").is(http.StatusOK).says("3 pages", "no segments yet")
	empty.sendWith("name", "Hats & caps", "patterns", "hats/*").follow()
	form := empty.sendWith("name", "Hats & caps", "patterns", "hats/*").follow().says("Hats & caps /hats/ 3 pages")
	empty.sendWith("name", "HATS & caps", "patterns", "/about").refused("Another segment has this name")

	_, err := segment.Add(t.Context(), f.service.Store(), shop, segment.Segment{Name: "Hats & caps", Patterns: []string{"/caps/"}})
	must(t, err)
	clash := form.sendWith("name", "Wares", "patterns", "/hats/001").refused("Somebody else has changed", "/caps/")
	clash.sendWith().follow()
	form = clash.sendWith().follow().says("Wares /hats/001 1 page").lacks("Hats & caps")
	form.sendWith("action", "remove").follow()
	form.sendWith("action", "remove").follow().says("no segments yet")
	f.page(form.from.String()).says("no such segment")
}

func TestFieldsAreTriedAddedChangedAndRemoved(t *testing.T) {
	f := newFixture(t, hatShop(3), Config{}).crawled(shop)
	empty := f.page(address("fields", shop)).says("no fields yet")
	for kind, expr := range map[string]string{"css": ".price", "xpath": "//p", "regex": `price>(.*?)<`} {
		empty.sendWith("kind", kind, "expr", expr, "action", "preview").
			says("Found in 3 of 5 pages", "/hats/002 £12", "no fields yet")
	}
	empty.sendWith("kind", "jsonld", "expr", "Product.sku", "action", "preview").says("Nothing matches")
	empty.sendWith("name", "price", "expr", "p[class").refused("The '[' at character 2 is not closed.")
	empty.sendWith("name", "url", "expr", "p").refused("That is the name of the page's own URL.")
	empty.sendWith("name", "a", "expr", "p", "kind", "sql").refused("Choose one of these kinds")

	empty.sendWith("name", "price", "expr", ".price").follow()
	form := empty.sendWith("name", "price", "expr", ".price").follow().says("Change price", "£10")
	empty.sendWith("name", "Price", "expr", "b").refused("Another field has this name")
	must(t, extract.Keep(t.Context(), f.service.Store(), shop, extract.Field{Name: "price", Kind: extract.CSS, Expr: ".cost"}))
	clash := form.sendWith("name", "letters", "expr", "i", "all", "on").refused("Somebody else has changed", ".cost")
	form = clash.sendWith().follow().says("/hats/000 a b").lacks(".cost")
	form.sendWith("action", "remove").follow()
	form.sendWith("action", "remove").follow().says("no fields yet")
}

func TestAPreviewReadsASampleFromAllOverTheSite(t *testing.T) {
	f := newFixture(t, hatShop(2*samplePages-2), Config{}).crawled(shop)
	form := f.page(address("fields", shop))
	form.sendWith("expr", ".price", "action", "preview").says("199 of 200 pages tried, out of the 400", "The first 20 follow")
	form.sendWith("kind", "regex", "expr", "Hat 39[0-9]", "action", "preview").says("Found in 4 of")
}

func TestAPreviewSaysWhyItHasNoValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, hatShop(1), Config{}).add(shop, service.Settings{Options: sitewalk.Options{Keep: sitewalk.KeepContent}})
		try := func() answer {
			return f.page(address("fields", shop)).sendWith("expr", "p", "action", "preview")
		}
		try().says("once a crawl has read the site")
		f.work()
		try().says("Crawl 1 has no HTML")
		for range maxPreviews {
			f.handler.(*dashboard).previewing <- struct{}{}
		}
		try().says("ran out of time")
		f.page(address("exclusions", shop)).sendWith("exclude", "/a").follow().says("are saved", "took too long")
	})
}

func TestTypedSettingsStayText(t *testing.T) {
	const markup = `</textarea><img/src=x>`
	f := newFixture(t, testsite.Routes{"/": testsite.HTML("<p>" + markup)}, Config{}).crawled(shop)
	for route, changes := range map[string][]string{
		"exclusions": {"exclude", "regex: " + markup}, "segments": {"name", markup, "patterns", "regex: " + markup},
		"fields": {"name", "a", "kind", "regex", "expr", markup},
	} {
		page := f.page(address(route, shop) + "&name=" + url.QueryEscape(markup)).sendWith(changes...).follow()
		if len(page.all("img")) > 0 || !strings.Contains(page.text(), markup) {
			t.Errorf("%s shows %s", route, page.text())
		}
	}
}
