package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service"
)

func within(scope Scope) Config {
	return Config{Scope: func(*http.Request) (Scope, error) { return scope, nil }}
}

func TestNoRouteReachesAnotherCustomersSite(t *testing.T) {
	const theirs, byHand = "acme2/" + shop, "ab/by-hand"
	for name, scope := range map[string]Scope{
		"by prefix":   {Prefix: "acme/"},
		"by function": {Allows: func(key string) bool { return key == "acme/"+shop }},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, demoSite(), Config{}).crawled(theirs).crawled("acme/"+shop).crawlByHand(byHand, sitewalk.Options{})
			f.post(address("fix", theirs)+anyQuery, "").follow()
			f.post(address("start", theirs), "").follow()
			f.handler = New(f.service, within(scope))
			defer f.watch(theirs)()
			eachRoute(func(method, name string) {
				if name == "" {
					return
				}
				missing := f.request(method, address(name, "acme/missing")+anyQuery, anyForm).is(http.StatusNotFound)
				for _, key := range []string{theirs, byHand, "acme/../" + theirs, ""} {
					if got := f.request(method, address(name, key)+anyQuery, anyForm).
						is(http.StatusNotFound); got.Body.String() != missing.Body.String() {
						t.Errorf("%s %s tells that the site exists: %s", method, got.from, got.text())
					}
				}
			})
			for _, list := range []string{"", "?from=a", "?from=acme2", "?q=acme2", "?q=hand"} {
				page := f.page(list)
				for _, link := range page.all("a") {
					if href := attribute(link, "href"); strings.HasPrefix(href, "site?") && href != "site?key=acme%2fshop.example" {
						t.Errorf("%s links to %s", page.from, href)
					}
				}
			}
			f.page("").click(shop).says("Complete")
		})
	}
}

func TestTwoCustomersNamingOneHostShareNothing(t *testing.T) {
	f := newFixture(t, demoSite(), Config{Scope: func(r *http.Request) (Scope, error) {
		return Scope{Prefix: r.Header.Get("Customer") + "/"}, nil
	}})
	f.header.Set("Customer", "ann")
	f.post("add", "url=http://www.shop.example&profile=audit&robots=on").follow()
	f.work().page("").click(shop).click("Open the report").says("Site audit of shop.example").lacks("ann/")

	f.header.Set("Customer", "bob")
	f.page("").says("No sites yet")
	site := f.post("add", "url=shop.example&profile=audit&robots=on").follow().says("Queued").lacks("Crawl 1", "bob/")
	site.click("Settings").click("Remove").submit("Remove the site", "confirm=on").follow().says("No sites yet")

	f.header.Set("Customer", "ann")
	f.page("").click(shop).says("Crawl 1 read")
}

func TestTheHostChoosesTheKeyOrRefuses(t *testing.T) {
	f := newFixture(t, nil, within(Scope{Prefix: "acme/", NewKey: func(host string) (string, error) {
		switch host {
		case shop:
			return "acme/17", nil
		case "stray.example":
			return "other/1", nil
		}
		return "", errors.New("your plan has one site")
	}}))
	f.post("add", "profile=audit&url=second.example").is(http.StatusUnprocessableEntity).says("Your plan has one site.")
	f.post("add", "profile=audit&url=stray.example").is(http.StatusUnprocessableEntity).says("You cannot add this site.")
	f.post("add", "profile=audit&url=shop.example").follow()
	for site, err := range f.service.Sites(t.Context(), "") {
		must(t, err)
		if site.Key != "acme/17" {
			t.Errorf("%s was added", site.Key)
		}
	}
}

func TestOnlyTheOperatorReadsTheServersErrors(t *testing.T) {
	const key, secret = "acme/" + shop, "db.internal"
	told := map[string]string{"Paused": "has logged why", "Failed": "not allowed to request"}
	for label, cause := range map[string]error{
		"Paused": fmt.Errorf("%w: %s is down", sitewalk.ErrHalt, secret),
		"Failed": errors.New("no plan at " + secret),
	} {
		wiring := sitewalk.Wiring{Authorize: func(context.Context, string, string) error { return cause }}
		f := newFixtureWith(t, demoSite(), service.Config{Wiring: wiring}, Config{}).crawled(key)
		f.page(address("site", key)).says(label, secret)
		f.handler = New(f.service, within(Scope{Prefix: "acme/"}))
		for _, route := range []string{"site", "progress"} {
			f.page(address(route, key)).says(label, told[label]).lacks(secret)
		}
	}
}

func TestACustomerIsToldWhatIsAboutTheirSite(t *testing.T) {
	const key = "acme/" + shop
	f := newFixture(t, demoSite(), within(Scope{Prefix: "acme/"}))
	f.add(key, service.Settings{Options: sitewalk.Options{Profile: sitewalk.ProfileSiteRead}})
	f.work().page(address("site", key)).says("Failed", "needs the domain to be verified")
	_, err := f.service.Verifier().OptOut(t.Context(), shop, "")
	must(t, err)
	f.post(address("start", key), "").follow()
	f.work().page(address("site", key)).says("Failed", "has opted out")
}

func TestAScopeThatFailsShowsNothing(t *testing.T) {
	for status, config := range map[int]Config{
		http.StatusForbidden:           {Scope: func(*http.Request) (Scope, error) { return Scope{}, errors.New("no session") }},
		http.StatusInternalServerError: within(Scope{Prefix: "shop"}),
	} {
		f := newFixture(t, nil, config).add(shop, service.Settings{})
		eachRoute(func(method, name string) {
			f.request(method, address(name, shop), anyForm).is(status).lacks(shop, "no session")
		})
	}
}
