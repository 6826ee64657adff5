package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// One tab goes through the pages by keyboard, at a phone's width.
func TestSettingsPages(t *testing.T) {
	dns := dnstest.Start(t)
	hat := testsite.HTML(`<title>Hat</title><p class=price>£19</p>`)
	site := testsite.New(t, testsite.Routes{"/": testsite.Links("/hats/1", "/hats/2"), "/hats/1": hat, "/hats/2": hat})
	svc, err := service.New(memory.New(), service.Config{Wiring: sitewalk.Wiring{Transport: site.Transport(), Resolver: dns.Resolver()}})
	must(t, err)
	_, err = svc.Add(t.Context(), shop, home, service.Settings{})
	must(t, err)
	work(t, svc)
	b, _ := openDashboard(Launch(t), t, svc, narrowPhone)
	press := func(control, where, text string) {
		t.Helper()
		activate(b, control)
		b.Await(shown(where, text))
		b.Expect(`document.documentElement.scrollWidth > document.documentElement.clientWidth && location.href`, "false")
	}
	open := func(route, title string) {
		t.Helper()
		press(`.submenu a[href^="`+route+`?"]`, ".submenu [aria-current]", title)
	}
	press(`main a[href^="site?"]`, "h1", shop)
	press(`.contents a[href^="settings?"]`, "h2", "Crawling")

	open("exclusions", "Exclusions")
	b.Press("#exclude", kb.Enter+"hats/"+kb.Enter+"*")
	press("#save", "#exclude-error", "Line 3: it matches the start page")
	b.Await(`document.activeElement.id === "exclude"`)
	b.Expect(`document.activeElement.value`, "\nhats/\n*")
	b.Run(`document.activeElement.setSelectionRange(99, 99)`)
	b.Press("", ".pdf")
	press("#preview", "#matches", "keep 1 of the 3 pages")
	press("#save", "[role=status]", "saved")
	b.Expect(`document.getElementById("exclude").value`, "/hats/\n/*.pdf")

	open("segments", "Segments")
	b.Press("#name", "Hats")
	b.Press("#patterns", home+"hats/")
	press("#save", ".entry", "2 pages")
	press("#remove", "main", "no segments yet")

	open("fields", "Fields")
	b.Press("#expr", ".price")
	press("#preview", "#values", "£19")
	b.Press("#name", "price")
	press("#name", ".entry", "price")

	open("alerts", "Alerts")
	b.Shows("main", "This server sends no alerts")
	b.Press("[name=lost_pages]", " ")
	press("#save", "[role=status]", "saved")
	b.Counts(".ticks :checked", 4)

	open("ownership", "Ownership")
	press("#challenge", "#proof", "Waiting for the record")
	press("#check", "form [role=alert]", "There is no TXT record")
	dns.Publish(b.Value(`document.getElementById("record-name").innerText`), b.Value(`document.getElementById("record-value").innerText`))
	press("#check", "#proof", "Proved")
	b.Press("[name=confirm]", " ")
	press("[value=revoke]", "#proof", "Taken back")
}
