package browsertest

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestPagesKeepUp(t *testing.T) {
	browser := Launch(t)
	for name, test := range map[string]func(Tab, *changingSite){
		"the crawls tab, around the focus and a choice":  crawlsTabKeepsUp,
		"an idle overview, through a suspect crawl":      idleOverviewKeepsUp,
		"a form that is half filled in is never dropped": typedTextOutlivesItsForm,
	} {
		t.Run(name, func(t *testing.T) {
			site := newChangingSite(t)
			b, root := openDashboard(browser, t, site.service, desktop)
			site.root = root
			test(b, site)
		})
	}
}

// changingSite has been crawled twice, and can be replaced by a notice.
type changingSite struct {
	service *service.Service
	routes  testsite.Routes
	root    string
	closed  atomic.Bool
}

func newChangingSite(t *testing.T) *changingSite {
	site := &changingSite{}
	site.routes = testsite.Routes{"/robots.txt": http.NotFound, "/sitemap.xml": http.NotFound}
	for _, path := range append(testsite.Paths(8), "/") {
		site.routes[path] = func(w http.ResponseWriter, r *http.Request) {
			if site.closed.Load() {
				testsite.HTML("<title>Closed</title>Back soon.")(w, r)
			} else {
				testsite.Links(testsite.Paths(9)...)(w, r)
			}
		}
	}
	site.service = serveRoutes(t, site.routes)
	_, err := site.service.Add(t.Context(), shop, home, service.Settings{})
	must(t, err)
	work(t, site.service)
	crawlNow(t, site.service, shop)
	return site
}

func (s *changingSite) open(b Tab, route string) {
	b.Do(chromedp.Navigate(s.root + route + "?key=" + shop))
	b.Run(`window.loadedOnce = true`)
}

func crawlsTabKeepsUp(b Tab, site *changingSite) {
	site.open(b, "crawls")
	b.Counts(".trend > :first-child rect", 2)
	b.Press("#trend-table summary", kb.Enter)
	b.Press("[name=crawl]", kb.ArrowDown)
	b.Press("[name=baseline]", kb.End)
	b.Run(`(window.link = document.querySelector("#crawl-2 a")).focus()`)

	(&fixture{t: b.t, store: site.service.Store()}).recrawled(site.routes, sitewalk.Options{}).audited() // As the command does.
	b.Await(`document.querySelectorAll(".trend > :first-child rect").length === 3`)
	b.Shows("#crawl-3", "Complete")
	b.Expect(`[loadedOnce, document.activeElement === link, document.getElementById("trend-table").open]`, "true,true,true")
	activate(b, "#compare")
	b.Await(`location.search.endsWith("&crawl=2&baseline=1") && ` + shown(".kicker", "Crawl 2"))
}

func idleOverviewKeepsUp(b Tab, site *changingSite) {
	site.open(b, "site")
	b.Run(`document.getElementById("report").focus()`)
	site.closed.Store(true)
	crawlNow(b.t, site.service, shop)
	b.Await(shown("#doubt", "Crawl 3 cannot be believed") + ` && document.getElementById("accept")`)
	b.Shows("#doubt", "shows crawl 2 instead")
	b.Shows(".losses", "“Closed”")
	b.Expect(`[loadedOnce, document.activeElement.id]`, "true,report")
	activate(b, "#accept")
	b.Await(shown("main", "From crawl 3"))
	b.Counts("#doubt", 0)
}

func typedTextOutlivesItsForm(b Tab, site *changingSite) {
	site.open(b, "settings")
	b.Run(`window.field = document.querySelector("main form input:not([type=radio], [type=checkbox], [type=hidden])"); field.value = ""`)
	b.Run(`field.focus(); window.stamp = document.querySelector("main").dataset.stamp`)
	b.Press("", "12")
	crawlNow(b.t, site.service, shop)
	b.Await(`document.querySelector("main").dataset.stamp !== stamp`)
	b.Press("", "3")
	b.Expect(`[document.activeElement === field, field.value]`, "true,123")

	b.Run(`field.form.setAttribute("action", "a-form-that-the-fresh-page-lacks")`)
	crawlNow(b.t, site.service, shop)
	b.Await(`!document.getElementById("outdated").hidden`)
	b.Expect(`[document.activeElement === field, field.value]`, "true,123")
}
