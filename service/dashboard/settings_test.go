package dashboard

import (
	"context"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service"
)

func (f *fixture) wantSettings(key string, want service.Settings) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.site(key).Settings); diff != "" {
		f.t.Error(diff)
	}
}

func TestBadInputIsExplainedBesideItsFieldAndKept(t *testing.T) {
	f := newFixture(t, nil, Config{}).add("taken.example", service.Settings{})
	for _, test := range []struct{ change, field, message string }{
		{"url=", "url", "Enter a web address"},
		{"url=ftp://shop.example", "url", "Enter a web address"},
		{"url=https://me:pw@shop.example", "url", "never stored"},
		{"url=www.taken.example", "url", "added already"},
		{"max_pages=0", "max_pages", "from 1 up"},
		{"max_pages=-1", "max_pages", "from 1 up"},
		{"max_pages=1,5", "max_pages", "from 1 up"},
		{"max_pages=99999999999999999999", "max_pages", "from 1 up"},
		{"cadence=weekly", "cadence", "from 0 to 3,650"},
		{"cadence=3651", "cadence", "from 0 to 3,650"},
		{"profile=site-read", "robots", "always respects"},
	} {
		typed, err := url.ParseQuery(test.change + "&url=shop.example&profile=inventory&max_pages=50&cadence=2")
		must(t, err)
		for name := range typed {
			typed[name] = typed[name][:1]
		}
		page := f.post("add", typed.Encode()).is(http.StatusUnprocessableEntity).says(test.message)
		if diff := cmp.Diff(typed, page.fields()); diff != "" {
			t.Errorf("%s: the form has changed:\n%s", test.change, diff)
		}
		for _, input := range page.all("input") {
			if name := attribute(input, "name"); (attribute(input, "aria-invalid") == "true") != (name == test.field) {
				t.Errorf("%s: %s is marked wrongly", test.change, name)
			}
		}
	}
	f.post("add", "url=shop.example&profile=thorough").is(http.StatusUnprocessableEntity).says("Choose one of these profiles")
	f.post("add", "url=taken.example&profile=audit").click("Go to the site").says("Queued")
	f.get(address("site", shop)).is(http.StatusNotFound)
}

func TestSettingsKeepWhatTheFormDoesNotShow(t *testing.T) {
	want := service.Settings{Options: sitewalk.Options{Exclude: []string{"/basket"}, Keep: sitewalk.KeepContent}}
	f := newFixture(t, nil, Config{}).add(shop, want)
	form := f.page(address("settings", shop)).says(`{"keep":"content"}`).lacks("Your plan")
	form = form.submit("Save", "profile=inventory&max_pages=Unlimited&cadence=1,000").follow()
	want.Options.Profile = sitewalk.ProfileInventory
	want.Options.MaxPages = sitewalk.NoLimit
	want.Options.IgnoreRobots = true
	want.CadenceDays = 1000
	f.wantSettings(shop, want)
	form.submit("Save", form.fields().Encode()).follow()
	f.wantSettings(shop, want)
	form.submit("Save", "profile=site-read&robots=on").is(http.StatusUnprocessableEntity).says("a site read has Keep")
	f.wantSettings(shop, want)
}

func TestThePlansCapIsShown(t *testing.T) {
	plan := service.Config{PageCap: func(context.Context, string) (int, error) { return 1500, nil }}
	f := newFixtureWith(t, nil, plan, Config{}).add(shop, service.Settings{})
	form := f.page(address("site", shop)).says("up to the plan's 1,500 pages, on request").
		click("Settings").says("Your plan allows 1,500 pages")
	form.submit("Save", "profile=audit&max_pages=20&cadence=1").follow().click("Overview").says("up to 20 pages, every day")
}

func TestASiteThatTheCommandCrawledCanBeAdded(t *testing.T) {
	options := sitewalk.Options{Profile: sitewalk.ProfileInventory, MaxPages: 5000, Exclude: []string{"/journal"}, Gap: time.Microsecond}
	asked := options
	asked.AllowPrivate, asked.UserAgent.Name = true, "Mine"
	f := newFixture(t, demoSite(), Config{}).crawlByHand("staging", asked)
	site := f.page("").says("Not added").click("staging").says("crawled outside this service", "errors to fix first")
	form := site.click("Add this site")
	form.submit("Add and crawl", "profile=audit&url=other.example").
		is(http.StatusUnprocessableEntity).says("Enter an address on shop.example")
	form.submit("Add and crawl", form.fields().Encode()).follow().says("Queued", "Crawl 1")
	f.wantSettings("staging", service.Settings{Options: options})
}
