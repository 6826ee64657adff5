package dashboard

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/service"
)

var priceField = extract.Field{Name: "price", Kind: extract.CSS, Expr: ".price"}

func TestAPageIsFoundFromAnyPastedAddress(t *testing.T) {
	f := newFixture(t, bakery(), Config{}).crawled(shop)
	for _, typed := range []string{
		"/café", "/caf%C3%A9", "/caf%c3%a9/", " http://shop.example/café#step-1 ", "shop.example/café?utm_source=mail",
		"https://www.shop.example/café", "HTTP://SHOP.EXAMPLE/café", "/old",
	} {
		f.page(pageAt(shop, typed)).says("All about loaves.")
		f.get(address("search", shop) + "&q=" + url.QueryEscape(typed)).follow().says("All about loaves.")
	}
	f.page(address("search", shop) + "&q=old").says("Search")
	f.page(address("search", shop)+"&q=/dough").says("did not meet that address", "fold the dough")
	for typed, status := range map[string]int{
		"/absent": http.StatusNotFound, "http://rival.example/café": http.StatusNotFound, "javascript:alert(1)": http.StatusUnprocessableEntity,
	} {
		if got := f.get(pageAt(shop, typed)).is(status).says("Search by words").fields().Get("url"); got != typed {
			t.Errorf("the form has %q, want %q", got, typed)
		}
	}
}

func TestAPageShowsWhatAnAnswerEngineReads(t *testing.T) {
	f := newFixture(t, bakery(), Config{}).crawled(shop)
	must(t, extract.Keep(t.Context(), f.service.Store(), shop, priceField, extract.Field{Name: "sku", Kind: extract.CSS, Expr: "#sku"}))
	page := f.page(pageAt(shop, "/old")).says(
		"/old (301) → /café", "HTTP 200 OK", "Indexable Yes", "Title The guide <b>", "Canonical This page", "Author Ann Baker",
		"Published 4 March 2020", "Search and answers: 10 of 11 let in", "Kept out OAI-SearchBot OpenAI Line 5: Disallow: /caf",
		"41 passages", "Loaves › Step 0 Now fold the dough", "price <img src=x> costs 4 pounds.", "sku No match", "by way of /old",
	).lacks("Menu words", "Step 30", "empty shell")
	if len(page.all("img"))+len(page.all("b")) > 0 {
		t.Error("the page's text became markup")
	}
	page.click("Next →").says("Step 30").lacks("Step 0 ")
	f.page(pageAt(shop, "/café#step-30")).says("Step 30")

	for path, want := range map[string][]string{
		"/app":       {"empty shell that JavaScript fills in"},
		"/hidden":    {"No: it says noindex", "Description None", "11 of 11 let in"},
		"/gone":      {"Broken", "404", "31 findings about it elsewhere", "31 links", "Old news"},
		"/private/a": {"Disallowed", "robots.txt"},
		"/away":      {"Redirects", "http://other.test/fine"},
	} {
		f.page(pageAt(shop, path)).says(want...)
	}
	f.page(pageAt(shop, "/posts/post-3")).click("Track or waive").says("/posts/post-3")
}

func TestAPageSaysWhatItsCrawlDidNotKeep(t *testing.T) {
	f := newFixture(t, bakery(), Config{})
	for key, test := range map[string]struct {
		options sitewalk.Options
		want    []string
	}{
		"minimal": {sitewalk.Options{Keep: sitewalk.KeepMinimal}, []string{"Its text was not kept", "Title Not kept", "HTML was not kept"}},
		"cut":     {sitewalk.Options{MaxTextBytes: 100}, []string{"the rest of its text was not kept"}},
	} {
		f.crawlByHand(key, test.options)
		must(t, extract.Keep(t.Context(), f.service.Store(), key, priceField))
		f.page(pageAt(key, "/café")).says(test.want...)
	}
}

func TestOnlyTheOperatorReadsWhyAPageWasNotAuthorised(t *testing.T) {
	const key = "acme/" + shop
	wiring := sitewalk.Wiring{Authorize: func(_ context.Context, _, url string) error {
		if strings.HasSuffix(url, "/hidden") {
			return errors.New("db.internal says no")
		}
		return nil
	}}
	f := newFixtureWith(t, bakery(), service.Config{Wiring: wiring}, Config{}).crawlByHand(key, sitewalk.Options{})
	f.page(pageAt(key, "/hidden")).says("db.internal")
	f.handler = New(f.service, within(Scope{Prefix: "acme/"}))
	f.page(pageAt(key, "/hidden")).says("was not authorised").lacks("db.internal")
	f.get(pageAt(key, "/absent")).is(http.StatusNotFound).lacks("acme/")
}

func TestACrawlThatDidNotFinishCanBeLookedInto(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		routes := bakery()
		routes["/posts/post-9"] = testsite.Slow(10*time.Second, testsite.HTML("Late"))
		f := newFixture(t, routes, Config{}).add(shop, service.Settings{})
		go f.work()
		time.Sleep(8 * time.Second)
		f.page(pageAt(shop, "/café")+"&crawl=1").says("All about loaves.", "audited when it has ended", "Look in the current one")
		f.page(address("checks", shop) + "&crawl=1").says("for a crawl that has finished")
		time.Sleep(time.Hour)

		f = newFixture(t, testsite.Routes{"*": testsite.Status(http.StatusNotFound)}, Config{}).crawled(shop)
		f.page(address("findings", shop)+"&crawl=1").says("No page could be read", "0 pages")
		f.page(pageAt(shop, "/")+"&crawl=1").says("Broken", "404")
	})
}
