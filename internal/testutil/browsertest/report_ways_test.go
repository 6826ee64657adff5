package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/report"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestWaysThroughAReport(t *testing.T) {
	browser := Launch(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"a pasted address finds its page":            pastedAddressFindsItsPage,
		"a phone reverses a sort":                    phoneReversesASort,
		"the history closes and opens the dialog":    historyMovesTheDialog,
		"a logo lies on white, and runs nothing":     logoLiesOnWhite,
		"a logo is uploaded, and the report has it":  uploadedLogoIsInTheReport,
		"the dialog leads to the dashboard and back": dialogLeadsToTheDashboard,
		"a fix keeps to the part that is chosen":     fixKeepsToTheChosenPart,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func oddlyNamedPages(t *testing.T) *fixture {
	t.Helper()
	routes := Routes{
		"/": Links(
			"/caf%C3%A9.html", "/blog/", "/blog/post", "/blog-roll", "/price%20list.html", "/price%20tag", "/item?id=7", "/sharp",
		),
		"/sharp":      HTML("<title>Learn C# today</title>"),
		"/robots.txt": Text(""),
		"*":           HTML("<title>A page</title>"),
	}
	return crawled(t, routes, sitewalk.Options{}).auditedBy(perPage())
}

const (
	firstRow   = `document.querySelector(".pages tbody button")?.textContent`
	dialogOpen = `document.querySelector("dialog").open`
)

// enter gives a field a value, as pasting or choosing does.
func enter(b Tab, selector, value string) {
	b.Run(fmt.Sprintf(`{
		const field = Object.assign(document.querySelector(%q), { value: %q });
		for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind));
	}`, selector, value))
}

func pastedAddressFindsItsPage(browser context.Context, t *testing.T) {
	b := openReport(browser, oddlyNamedPages(t), desktop)
	for want, queries := range map[string][]string{
		"1 /café.html": {
			"/caf%C3%A9.html", "/caf%c3%a9.html", "CAFE\u0301", "café.html#menu", "shop.example/café.html", "//shop.example/caf%C3%A9.html",
			" https://WWW.shop.example:443/caf%C3%A9.html#top ",
			"<" + home + "café.html>,", home + "café.html?utm_source=mail", "/café.html/",
		},
		"1 /price list.html": {"/price list.html", "/price%20list.html", home + "price list.html"},
		"1 /price tag":       {"shop.example/price tag#top"},
		"1 /item?id=7":       {"shop.example/item?id=7#reviews"},
		"2 /blog/":           {home + "blog/", "/blog/#latest"},
		"3 /blog/":           {"shop.example/blog"},
		"9 / (homepage)":     {"shop.example", home + "#top"},
		"1 /sharp":           {"c#"},
		"0 undefined":        {"other.example/café.html", "/nothing?id=7", "50%", "shop", "http://["},
	} {
		for _, query := range queries {
			enter(b, "#page-search", query)
			got := b.Value(`document.querySelectorAll(".pages tbody tr").length + " " + decodeURI(` + firstRow + `)`)
			if got != want {
				t.Errorf("%q finds %s, want %s", query, got, want)
			}
		}
	}
}

func phoneReversesASort(browser context.Context, t *testing.T) {
	b := openReport(browser, oddlyNamedPages(t), narrowPhone)
	b.Expect(`document.querySelector("#page-order").checkVisibility()`, "true")
	enter(b, "#page-sort", "0")
	b.Expect(firstRow, "/ (homepage)")
	b.Press("#page-order", kb.ArrowDown)
	b.Expect(firstRow, "/sharp")
	b.Expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
}

func historyMovesTheDialog(browser context.Context, t *testing.T) {
	b := openReport(browser, oddlyNamedPages(t), desktop)
	b.Press(`.contents a[href="#pages"]`, kb.Enter)
	enter(b, "#page-search", "/sharp")
	b.Run(`scrollBy(0, -100)`)
	b.Press(".pages tbody button", kb.Enter)
	asItWas := `document.activeElement.matches(".opener") && scrollY === ` + b.Value("scrollY")
	b.Run(`history.back()`)
	b.Await("!" + dialogOpen + " && " + asItWas)
	b.Run(`history.forward()`)
	b.Await(dialogOpen)
	b.Shows("dialog h2", "Learn C#")

	// Closing it leaves no step behind, so that the next one back is to the top of the report.
	b.Press("", kb.Escape)
	b.Await(`history.state === null && ` + asItWas)
	b.Run(`history.back()`)
	b.Await(`scrollY === 0 && !` + dialogOpen)
}

// wordmark is a logo with a script, which must not run, and a picture, which must not be requested.
const wordmark = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 10"><script>console.log("run")</script>` +
	`<image href="logo-part.png" width="1" height="1"/><path d="M0 3h40v4H0z"/></svg>`

func logoLiesOnWhite(browser context.Context, t *testing.T) {
	f := crawled(t, Tree(1, 1), sitewalk.Options{}).auditedBy()
	must(t, report.SaveBrand(t.Context(), f.store, shop, report.Brand{Client: "Ann", Logo: []byte(wordmark)}))
	b := openReport(browser, f, narrowPhone)
	b.Await(`getComputedStyle(document.querySelector(".logo")).backgroundColor === "rgb(255, 255, 255)"`)
	b.Await(`document.querySelector(".logo").width > 100 && document.documentElement.scrollWidth <= innerWidth`)
}

// dashboardAt shows a route of the fixture's site.
func dashboardAt(browser context.Context, f *fixture, route string) Tab {
	f.t.Helper()
	svc, err := service.New(f.store, service.Config{})
	must(f.t, err)
	b, root := openDashboard(browser, f.t, svc, narrowPhone)
	b.Do(chromedp.Navigate(root + route + "?key=" + url.QueryEscape(shop)))
	return b
}

func uploadedLogoIsInTheReport(browser context.Context, t *testing.T) {
	path := filepath.Join(t.TempDir(), "logo.svg")
	must(t, os.WriteFile(path, []byte(wordmark), 0o600))
	b := dashboardAt(browser, oddlyNamedPages(t), "brand")
	b.Do(chromedp.SetUploadFiles("#logo", []string{path}))
	b.Press("#client", "Ann & Co")
	activate(b, "#client")
	b.Await(`document.querySelector(".logo")?.naturalWidth`)
	b.Expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
	activate(b, `.lede a[href^="report"]`)
	b.Await(`document.querySelector(".client .logo")?.naturalWidth`)
	b.Shows(".client", "Ann & Co")
	b.Shows(".way-back", "Download the report")
	b.Expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
}

func dialogLeadsToTheDashboard(browser context.Context, t *testing.T) {
	b := dashboardAt(browser, oddlyNamedPages(t), "report")
	enter(b, "#page-search", "café")
	b.Press(".pages tbody button", kb.Enter)
	activate(b, `dialog a[href^="page?"]`)
	b.Await(`location.pathname.endsWith("/page")`)
	b.Shows("main", "/café.html")
	b.Do(chromedp.Evaluate[chromedp.Void](`setTimeout(() => history.back())`))
	b.Await(`document.querySelector("dialog")?.open`)
	b.Shows("dialog", "/café.html")
}

func fixKeepsToTheChosenPart(browser context.Context, t *testing.T) {
	f := oddlyNamedPages(t)
	_, err := segment.Add(t.Context(), f.store, shop, segment.Segment{Name: "News & views", Patterns: []string{"/blog/"}})
	must(t, err)
	narrow := func(b Tab) Tab {
		enter(b, "#fix [data-parts]", b.Value(`document.querySelector("optgroup[label=Segments] option").value`))
		unfoldAll(b)
		return b
	}
	narrow(openReport(browser, f, desktop)).Shows("#fix .command", " --segment 'News & views' --reach shown --site shop.example --crawl 1")
	b := narrow(dashboardAt(browser, f, "report"))
	activate(b, "#fix .command a")
	b.Await(`location.pathname.endsWith("/fix")`)
	b.Shows("main", `only the findings in the segment "News & views"`)
}
