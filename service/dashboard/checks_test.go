package dashboard

import (
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

func checking(checks ...storage.Check) service.Settings {
	return service.Settings{Options: sitewalk.Options{Check: checks}}
}

func TestTheSettingsSwitchChecksOnAndOff(t *testing.T) {
	f := newFixture(t, testsite.Tree(1, 1), Config{}).add(shop, checking(storage.CheckAssets))
	settings := address("settings", shop)
	want := func(checks ...storage.Check) {
		t.Helper()
		if got := f.site(shop).Settings.Options.Check; !slices.Equal(got, checks) {
			t.Errorf("the checks are %v, want %v", got, checks)
		}
	}
	form := f.page(settings).lacks("These other options").fields()
	form.Del("was") // Each request then sets every field.
	form.Set("cadence", "7")
	f.post(settings, form.Encode()).follow()
	want(storage.CheckAssets)

	form.Set("check_outside", "on")
	f.post(settings, form.Encode()).follow()
	want(storage.CheckAssets, storage.CheckOutside)

	form.Set("profile", "site-read")
	f.post(settings, form.Encode()).is(http.StatusUnprocessableEntity).says("A site read requests only the site's own pages.")
	want(storage.CheckAssets, storage.CheckOutside)

	form.Del("check_assets")
	form.Del("check_outside")
	f.post(settings, form.Encode()).follow()
	want()
}

func TestTheOverviewSaysWhatWasChecked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		routes := testsite.Routes{
			shop + "/":    testsite.Links("http://other.test/", "http://other.test/gone", "http://slow.test/"),
			"other.test/": testsite.HTML(""), "slow.test/": testsite.Slow(15*time.Second, testsite.Status(http.StatusForbidden)),
		}
		f := newFixture(t, routes, Config{}).crawled(shop)
		f.page(address("site", shop)).says("Assets and outside links were not checked")

		f.add("checked", checking(storage.CheckOutside))
		go f.work()
		time.Sleep(10 * time.Second)
		f.page(address("progress", "checked")).says("Checking outside links.", "Alive 1 To go 1 Dead 1")
		time.Sleep(time.Minute)
		f.page(address("site", "checked")).says("Outside links: 1 alive, 1 dead, 1 could not tell. Assets were not checked")
	})
}

func TestCrawlingAgainMarksTheFixOfAnAsset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		png := testsite.Respond(http.StatusOK, "\x89PNG\r\n\x1a\n", "Content-Type: image/png")
		routes := testsite.Routes{
			"/":      testsite.HTML(`<img src="/a.png" alt="A pot">`),
			"/a.png": testsite.InTurn(testsite.Status(http.StatusNotFound), png),
		}
		f := newFixture(t, routes, Config{}).add(shop, checking(storage.CheckAssets)).work()
		f.post(address("fix", shop)+"&crawl=1&id=asset.broken", "").follow()
		time.Sleep(time.Minute)
		f.post(address("start", shop), "").follow()
		fixes, err := audit.Fixes(t.Context(), f.work().service.Store(), shop)
		must(t, err)
		if len(fixes) != 1 || fixes[0].State != audit.FixFixed {
			t.Errorf("got %+v", fixes)
		}
	})
}

func TestListsCountNeitherUtilityPagesNorLoginsAsTheSites(t *testing.T) {
	routes := testsite.Routes{
		"/":      testsite.Links("/about", "/login", "/members", "/gone"),
		"/about": testsite.HTML("About us"), "/members": testsite.Status(http.StatusUnauthorized),
		"/login": testsite.HTML(`<meta name=robots content=noindex><title>Log in</title><form><input type=password></form>`),
	}
	f := newFixture(t, routes, Config{}).crawled(shop)
	f.page("/").says("Complete 2 1 ")
	f.page(address("crawls", shop)).says("Complete 2 1 ")
	f.page(address("site", shop)).says("read 2 pages and 1 utility page.")
	if last := f.site(shop).Last; last.UtilityPages != 1 || last.Counts.NeedLogin != 1 {
		t.Errorf("the job's result is %+v", last)
	}
}
