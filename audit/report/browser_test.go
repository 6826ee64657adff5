package report

import (
	"context"
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	. "github.com/sitewalk-go/sitewalk/internal/testsite"
)

const (
	desktop = 1200
	phone   = 360
)

// One browser serves them all, since starting it takes longer than any of them.
func TestInABrowser(t *testing.T) {
	browser := launch(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"text from the site stays text":        hostileTextStaysText,
		"the skip link comes first":            skipLinkComesFirst,
		"a cause opens by keyboard":            causeOpensByKeyboard,
		"the table works by keyboard":          tableWorksByKeyboard,
		"a broken URL shows what links to it":  brokenURLShowsItsLinks,
		"a folder opens by keyboard":           folderOpensByKeyboard,
		"a flat site is divided by name":       flatSiteIsDividedByName,
		"dark differs from light":              darkDiffersFromLight,
		"every kind of crawl fits a phone":     everyCrawlFitsAPhone,
		"a large site has a small DOM":         largeSiteHasSmallDOM,
		"a list that was cut says so":          cutListSaysSo,
		"printing opens the errors and closes": printingOpensErrors,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func demoReport(t *testing.T) document {
	t.Helper()
	return crawled(t, demoSite(), sitewalk.Options{}).audited().report()
}

func hostileReport(t *testing.T) document {
	t.Helper()
	return crawled(t, hostileSite(), sitewalk.Options{}).auditedWith(audit.Options{}, hostileRule(), perPage("test.title", audit.Warning)).report()
}

func hostileTextStaysText(browser context.Context, t *testing.T) {
	b := open(browser, hostileReport(t), desktop)
	b.unfoldAll()
	b.press(".pages tbody button", kb.Enter)
	b.shows("dialog h2", `</script><img src=x onerror=`)
	b.shows(".pages", "/%E2%80%AE/café")
	b.counts("img", 0)
	b.counts("script", 2)
	b.counts(`a:not([href^="#"], [href^="http"][rel=noreferrer])`, 0)
	b.expect(`document.title.startsWith("Site audit")`, "true")
	b.expect(`/[\u202e\u2069]/.test(document.querySelector(".pages").innerText)`, "false")
}

func skipLinkComesFirst(browser context.Context, t *testing.T) {
	b := open(browser, demoReport(t), desktop)
	b.press("", kb.Tab)
	b.expect(`document.activeElement.className + (document.activeElement.getBoundingClientRect().top >= 0)`, "skiptrue")
	b.press("", kb.Enter)
	b.expect(`document.activeElement.id`, "fix")
}

func causeOpensByKeyboard(browser context.Context, t *testing.T) {
	b := open(browser, crawled(t, Tree(30, 6), sitewalk.Options{}).auditedBy(onEveryPage("test.many", audit.Error, 8)).report(), desktop)
	b.counts(".findings li", 0)
	b.press(".group > summary", kb.Tab+kb.Enter)
	b.counts(".findings li", 5)
	b.shows(".cause[open]", "Evidence of Fault 0")
	b.shows(".cause[open]", "sitewalk fix open test.many:")
	b.press(".cause[open] .more button", kb.Enter)
	b.counts(".findings li", 30)
	b.expect(`document.activeElement.closest("li") === document.querySelectorAll(".findings li")[5]`, "true")
	b.press(".causes > .more button", " ")
	b.counts(".cause", 8)
}

func tableWorksByKeyboard(browser context.Context, t *testing.T) {
	b := open(browser, demoReport(t), desktop)
	b.press("#page-search", "SHOP bike")
	b.shows("#page-count", "3 of ")
	b.press(".pages thead button", kb.Enter)
	b.expect(`[...document.querySelectorAll("[aria-sort]")].map((head) => head.textContent + " " + head.ariaSort)`, "Page ascending")
	b.press("", kb.Enter)
	b.shows(".pages tbody button", "/shop/touring-bike")
	b.press(".pages tbody button", kb.Enter)
	b.shows("dialog[open]", "/delivery-and-returns")
	b.press("", kb.Escape)
	b.counts("dialog[open]", 0)
	b.expect(`document.activeElement.textContent`, "/shop/touring-bike")
	b.press("#page-search", "zzz")
	b.shows("#page-count", "No URL matches")
}

func brokenURLShowsItsLinks(browser context.Context, t *testing.T) {
	b := open(browser, demoReport(t), desktop)
	b.press("#page-search", "choosing-tyres")
	b.press(".pages tbody button", kb.Enter)
	b.shows("dialog[open]", "404")
	b.press("dialog .opener", kb.Enter)
	b.shows("dialog[open] h2", "How to fix a puncture")
	b.expect(`document.activeElement.textContent`, "Close")
}

func folderOpensByKeyboard(browser context.Context, t *testing.T) {
	b := open(browser, demoReport(t), desktop)
	b.press(".cell.folder", kb.Enter)
	b.expect(`document.activeElement.textContent`, "journal/")
	b.counts(".cell", 5)
	b.press(".structure-foot button", kb.Enter)
	b.counts(".pages tbody tr", 5)
}

func flatSiteIsDividedByName(browser context.Context, t *testing.T) {
	routes := Routes{"*": HTML("<p>A page")}
	var paths []string
	for i := range 20 {
		paths = append(paths, fmt.Sprintf("/sql-%d.html", i), fmt.Sprintf("/api-%d.html", i), fmt.Sprintf("/odd%d.html", i))
	}
	routes["/"] = Links(paths...)
	b := open(browser, crawled(t, routes, sitewalk.Options{}).auditedBy().report(), phone)
	b.expect(`[...document.querySelectorAll(".cell .url")].map((name) => name.textContent)`, "api-*,sql-*,The rest")
}

func darkDiffersFromLight(browser context.Context, t *testing.T) {
	b := open(browser, demoReport(t), desktop)
	colours := func(scheme string) (ink, paper string) {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		must(t, err)
		return b.value(`getComputedStyle(document.body).color`), b.value(`getComputedStyle(document.body).backgroundColor`)
	}
	lightInk, lightPaper := colours("light")
	if darkInk, darkPaper := colours("dark"); darkInk == lightInk || darkPaper == lightPaper {
		t.Errorf("dark has %s on %s, and light %s on %s", darkInk, darkPaper, lightInk, lightPaper)
	}
}

func everyCrawlFitsAPhone(browser context.Context, t *testing.T) {
	for name, report := range map[string]func(*testing.T) document{
		"demo":    demoReport,
		"hostile": hostileReport,
		"failed":  func(t *testing.T) document { return crawled(t, Routes{}, sitewalk.Options{}).audited().report() },
		"healthy": func(t *testing.T) document { return crawled(t, Tree(1, 1), sitewalk.Options{}).auditedBy().report() },
		"minimal": func(t *testing.T) document {
			return crawled(t, demoSite(), sitewalk.Options{Keep: sitewalk.KeepMinimal}).audited().report()
		},
		"list": func(t *testing.T) document {
			return crawled(t, demoSite(), sitewalk.Options{URLs: []string{"/about", "/hire"}}).audited().report()
		},
		"recrawl with vitals": func(t *testing.T) document {
			return crawled(t, Tree(4, 3), sitewalk.Options{}).audited().recrawled(demoSite(), sitewalk.Options{}).measured(someVitals()).audited().report()
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := open(browser, report(t), phone)
			b.unfoldAll()
			b.expect(`Math.max(0, document.documentElement.scrollWidth - document.documentElement.clientWidth)`, "0")
		})
	}
}

func largeSiteHasSmallDOM(browser context.Context, t *testing.T) {
	f := crawled(t, Tree(2000, 50), sitewalk.Options{}).auditedBy(onEveryPage("test.wide", audit.Error, 10), perPage("test.own", audit.Warning))
	b := open(browser, f.report(), desktop)
	b.unfoldAll()
	b.shows("#page-count", "2,000 URLs")
	b.shows(".legend", "2,000 pages with warnings")
	b.expect(`document.querySelectorAll("*").length < 3000 || document.querySelectorAll("*").length`, "true")
	b.expect(`[...document.querySelectorAll(".cell")].every((cell) => cell.offsetHeight >= 24)`, "true")
}

func cutListSaysSo(browser context.Context, t *testing.T) {
	limits := defaultLimits()
	limits.findings = 5
	b := open(browser, crawled(t, Tree(30, 6), sitewalk.Options{}).auditedBy(onEveryPage("test.wide", audit.Error, 1)).reportWithin(limits), desktop)
	b.shows(".cause[open]", "Showing 5 of 30 findings. The rest are not in this file: sitewalk export findings")
}

func printingOpensErrors(browser context.Context, t *testing.T) {
	b := open(browser, demoReport(t), desktop)
	b.run(`dispatchEvent(new Event("beforeprint"))`)
	b.counts(".group:not(.notice, [open])", 0)
	b.run(`dispatchEvent(new Event("afterprint"))`)
	b.counts(".group[open]", 1)
}
