package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
)

func addForm(typed string) string { return "profile=audit&robots=on&url=" + url.QueryEscape(typed) }

// mainAction returns the label of the first primary button.
func (a answer) mainAction() string {
	for node := range a.root.Descendants() {
		if attribute(node, "class") == "button primary" {
			return textOf(node)
		}
	}
	return ""
}

// press sends a button's own field to its form.
func (a answer) press(label string) answer {
	a.f.t.Helper()
	for _, button := range a.all("button") {
		if textOf(button) != label {
			continue
		}
		for _, form := range a.all("form") {
			if id := attribute(button, "form"); form == button.Parent || id != "" && id == attribute(form, "id") {
				field := url.Values{attribute(button, "name"): {attribute(button, "value")}}
				return a.f.post(a.resolve(attribute(form, "action")), field.Encode())
			}
		}
	}
	a.f.t.Fatalf("%s has no button %q: %s", a.from, label, a.text())
	return a
}

func (f *fixture) keys() (keys []string) {
	f.t.Helper()
	for site, err := range f.service.Sites(f.t.Context(), "") {
		must(f.t, err)
		keys = append(keys, site.Key)
	}
	return keys
}

func TestOneButtonMendsASiteThatFails(t *testing.T) {
	page := testsite.Links()
	for button, test := range map[string]struct {
		typed, problem, key string
		routes              testsite.Routes
	}{
		"Use the homepage": {shop + "/hoem", "no such page", shop, testsite.Routes{"/": page}},
		"Crawl that site instead": {
			shop, "redirects to https://new.example/", "new.example",
			testsite.Routes{shop + "/": testsite.Redirect("https://new.example/"), "/": page},
		},
		"It is mine: ignore robots.txt": {
			shop, "line 2", shop, testsite.Routes{"/": page, "/robots.txt": testsite.Text("User-agent: *\nDisallow: /")},
		},
	} {
		f := newFixture(t, test.routes, within(Scope{Prefix: "acme/"}))
		f.post("add", addForm(test.typed)).follow()
		failed := f.work().page("").says("Failed", test.problem).click("What to do").says(test.problem)
		if got := failed.mainAction(); got != button {
			t.Errorf("the main action is %q, want %q", got, button)
		}
		for range 2 {
			failed.press(button).follow().says("Queued")
		}
		f.work().page(address("site", "acme/"+test.key)).says("Complete").lacks("Edit the address")
		if keys := f.keys(); len(keys) != 1 {
			t.Errorf("%s: the sites are %v", button, keys)
		}
	}
}

func TestCrawlNowLeadsOnlyWhereItCanHelp(t *testing.T) {
	for status, want := range map[int]string{404: "Edit the address", 401: "Edit the address", 403: "", 410: "Edit the address"} {
		f := newFixture(t, testsite.Routes{"/": testsite.Status(status)}, Config{}).crawled(shop)
		if got := f.page(address("site", shop)).says(fmt.Sprint("HTTP ", status), "Crawl now").mainAction(); got != want {
			t.Errorf("after a %d the main action is %q, want %q", status, got, want)
		}
	}
	f := newFixture(t, nil, Config{}).add(shop, service.Settings{Options: sitewalk.Options{Profile: sitewalk.ProfileSiteRead}}).work()
	if got := f.page(address("site", shop)).mainAction(); got != "Prove ownership" {
		t.Errorf("the main action of an unverified site read is %q", got)
	}
	f.post(address("start", shop), "ignore_robots=on").is(http.StatusConflict).says("always respects")
}

func TestAddingASiteAgainOffersToCorrectItsAddress(t *testing.T) {
	f := newFixture(t, testsite.Tree(1, 1), Config{})
	f.post("add", addForm(shop+"/hoem")).follow()
	again := f.work().post("add", addForm(shop)).is(http.StatusUnprocessableEntity).says("with the address https://shop.example/hoem")
	again.press("Change it to this address").follow().says("The address is saved")
	f.work().page(address("site", shop)).says("Complete", "Crawl 1", "no such page")
}

func TestTheAddressForm(t *testing.T) {
	f := newFixture(t, testsite.Tree(1, 1), Config{}).crawled(shop).add("taken.example", service.Settings{})
	form := f.page(address("settings", shop)).click("Address")
	unchanged := f.watch(shop)
	form.submit("Save", form.fields().Encode()).follow().says("Complete")
	for typed, message := range map[string]string{
		"": "Enter a web address", "ftp://shop.example": "Enter a web address", "https://me:pw@shop.example": "never stored",
		"taken.example/x": "added already",
	} {
		refused := form.submit("Save", "url="+typed).is(http.StatusUnprocessableEntity).says(message)
		if got := refused.fields().Get("url"); got != typed {
			t.Errorf("%q became %q", typed, got)
		}
	}
	unchanged()

	form.submit("Save", "url=new.example").follow().says("Crawl 1").lacks(shop)
	f.post("add", addForm("www.new.example")).is(http.StatusUnprocessableEntity).says("added already")
	f.page("?q=new.example").says("Queued")
}

func TestTheScopeHasItsSayOnANewHost(t *testing.T) {
	f := newFixture(t, nil, within(Scope{Prefix: "acme/", NewKey: func(host string) (string, error) {
		if !strings.HasSuffix(host, ".acme.example") {
			return "", errors.New("it is not one of your domains")
		}
		return "acme/2", nil
	}})).add("acme/1", service.Settings{})
	f.post(address("address", "acme/1"), "url=other.example").is(http.StatusUnprocessableEntity).says("not one of your domains")
	f.post(address("address", "acme/1"), "url="+shop+"/shop").follow()
	f.post(address("address", "acme/1"), "url=blog.acme.example").follow()
	if got := f.site("acme/1").URL; got != "https://blog.acme.example/" {
		t.Errorf("its address is %s", got)
	}
}

func TestADoubleClickEndsWhereASingleOneDoes(t *testing.T) {
	f := newFixture(t, testsite.Tree(1, 1), Config{}).crawlByHand("by-hand", sitewalk.Options{})
	// Two clicks at once, and one after both have been answered.
	clicks := func(want string, click func() answer) {
		t.Helper()
		var answers [3]answer
		var both sync.WaitGroup
		both.Go(func() { answers[0] = click() })
		answers[1] = click()
		both.Wait()
		answers[2] = click()
		for _, answer := range answers {
			if got := answer.is(http.StatusSeeOther).Header().Get("Location"); got != want {
				t.Errorf("%s leads to %s, want %s", answer.from, got, want)
			}
		}
	}
	clicks(address("site", "shpo.example"), func() answer { return f.post("add", addForm("shpo.example")) })
	form := f.page(address("address", "shpo.example"))
	clicks(address("site", shop)+"&done=readdressed", func() answer { return form.submit("Save", "url="+shop) })
	for _, route := range []string{"cancel", "start"} {
		clicks(address("site", shop), func() answer { return f.post(address(route, shop), "") })
	}
	for _, key := range []string{shop, "by-hand"} {
		question := f.page(address("remove", key))
		clicks("./?done=removed", func() answer { return question.submit("Remove the site", "confirm=on") })
	}
	f.page("").says("No sites yet")
}

func TestASecondClickOnAddTakesNoSecondKey(t *testing.T) {
	keys := 0
	f := newFixture(t, nil, within(Scope{NewKey: func(string) (string, error) {
		keys++
		return fmt.Sprint("site-", keys), nil
	}}))
	for range 2 {
		f.post("add", addForm(shop)).follow().says("site-1")
	}
}

func TestTheFilterFindsPastedAddresses(t *testing.T) {
	f := newFixture(t, testsite.Tree(1, 1), Config{}).crawlByHand("by-hand", sitewalk.Options{})
	for key, site := range map[string]string{"books": "https://www.bücher.example/", "local": "localhost:8080", "cafe": "cafe.example"} {
		_, err := f.service.Add(t.Context(), key, site, service.Settings{})
		must(t, err)
	}
	for want, pasted := range map[string][]string{
		"cafe": {
			"cafe.example/caf%C3%A9.html", "WWW.Cafe.Example/Menu#top", "http://cafe.example?a=100%", "//cafe.example/", "cafe.example./",
			"<https://cafe.example/a b>", "https%3A%2F%2Fcafe.example%2Fmenu", "https://blog.cafe.example/post", "cafe.example#top",
		},
		"books":   {"bücher", "BÜCHER.example/neu", "https://xn--bcher-kva.example/", "https://b%C3%BCcher.example/"},
		"local":   {"localhost:8080/admin", "http://localhost:8080"},
		"by-hand": {"https://shop.example/1", "shop"},
	} {
		for _, typed := range pasted {
			if got, _ := listed(f.page("?q="+url.QueryEscape(typed)), "Next →"); len(got) != 1 || got[0] != want {
				t.Errorf("%s finds %v, want %s", typed, got, want)
			}
		}
	}
}

func TestTheOperatorsCorrectionLeavesASiteWithItsCustomer(t *testing.T) {
	f := newFixture(t, nil, Config{}).add("acme/"+shop, service.Settings{})
	f.post(address("address", "acme/"+shop), "url=new.example").follow().says("acme/new.example")
	f.post("add", addForm("new.example")).follow()
	if got, want := f.keys(), []string{"acme/" + shop, "new.example"}; !slices.Equal(got, want) {
		t.Errorf("the sites are %v, want %v", got, want)
	}
}
