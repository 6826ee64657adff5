package browsertest

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/report"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// One browser serves them all, since starting it takes longer than any of them.
func TestReport(t *testing.T) {
	browser := Launch(t)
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

// openReport shows the report of the latest crawl, from a file.
func openReport(browser context.Context, f *fixture, width int64) Tab {
	f.t.Helper()
	var page bytes.Buffer
	must(f.t, report.Write(f.t.Context(), &page, f.store, f.crawl, report.Options{Audit: f.result}))
	path := filepath.Join(f.t.TempDir(), "report.html")
	must(f.t, os.WriteFile(path, page.Bytes(), 0o600))
	return Open(browser, f.t, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String(), width)
}

// unfoldAll opens everything, which draws each list's first step.
func unfoldAll(b Tab) {
	b.Run(`document.querySelectorAll("details").forEach((details) => { details.open = true })`)
}

func demoCrawl(t *testing.T) *fixture {
	t.Helper()
	return crawled(t, demoSite(), sitewalk.Options{}).audited()
}

func hostileTextStaysText(browser context.Context, t *testing.T) {
	b := openReport(browser, hostileCrawl(t), desktop)
	unfoldAll(b)
	b.Press(".pages tbody button", kb.Enter)
	b.Shows("dialog h2", `</script><img src=x onerror=`)
	b.Shows(".pages", "/%E2%80%AE/café")
	b.Counts("img", 0)
	b.Counts("script", 2)
	b.Counts(`a:not([href^="#"], [href^="http"][rel=noreferrer])`, 0)
	b.Expect(`document.title.startsWith("Site audit")`, "true")
	b.Expect(`/[\u202e\u2069]/.test(document.querySelector(".pages").innerText)`, "false")
}

func skipLinkComesFirst(browser context.Context, t *testing.T) {
	b := openReport(browser, demoCrawl(t), desktop)
	b.Press("", kb.Tab)
	b.Expect(`document.activeElement.className + (document.activeElement.getBoundingClientRect().top >= 0)`, "skiptrue")
	b.Press("", kb.Enter)
	b.Expect(`document.activeElement.id`, "fix")
}

func causeOpensByKeyboard(browser context.Context, t *testing.T) {
	b := openReport(browser, crawled(t, Tree(30, 6), sitewalk.Options{}).auditedBy(onEveryPage(8, briefEvidence)).unjoined(), desktop)
	b.Counts("#fix .findings li", 0)
	b.Press(".group > summary", kb.Tab+kb.Enter)
	b.Counts("#fix .findings li", 5)
	b.Shows(".cause[open]", "Evidence of Fault 0")
	b.Shows(".cause[open]", "sitewalk fix open test.many:")
	b.Press(".cause[open] .more button", kb.Enter)
	b.Counts("#fix .findings li", 30)
	b.Expect(`document.activeElement.closest("li") === document.querySelectorAll("#fix .findings li")[5]`, "true")
	b.Press(".causes > .more button", " ")
	b.Counts(".cause", 8)
}

func tableWorksByKeyboard(browser context.Context, t *testing.T) {
	b := openReport(browser, demoCrawl(t), desktop)
	b.Press("#page-search", "SHOP bike")
	b.Shows("#page-count", "3 of ")
	b.Press(".pages thead button", kb.Enter)
	b.Expect(`[...document.querySelectorAll("[aria-sort]")].map((head) => head.textContent + " " + head.ariaSort)`, "Page ascending")
	b.Press("", kb.Enter)
	b.Shows(".pages tbody button", "/shop/touring-bike")
	b.Press(".pages tbody button", kb.Enter)
	b.Shows("dialog[open]", "/delivery-and-returns")
	b.Press("", kb.Escape)
	b.Counts("dialog[open]", 0)
	b.Expect(`document.activeElement.textContent`, "/shop/touring-bike")
	b.Press("#page-search", "zzz")
	b.Shows("#page-count", "No URL matches")
}

func brokenURLShowsItsLinks(browser context.Context, t *testing.T) {
	b := openReport(browser, demoCrawl(t), desktop)
	b.Press("#page-search", "choosing-tyres")
	b.Press(".pages tbody button", kb.Enter)
	b.Shows("dialog[open]", "404")
	b.Press("dialog .opener", kb.Enter)
	b.Shows("dialog[open] h2", "How to fix a puncture")
	b.Expect(`document.activeElement.textContent`, "Close")
}

func folderOpensByKeyboard(browser context.Context, t *testing.T) {
	b := openReport(browser, demoCrawl(t), desktop)
	b.Press(".cell.folder", kb.Enter)
	b.Expect(`document.activeElement.textContent`, "journal/")
	b.Counts(".cell", 5)
	b.Press(".structure-foot button", kb.Enter)
	b.Counts(".pages tbody tr", 5)
}

func flatSiteIsDividedByName(browser context.Context, t *testing.T) {
	routes := Routes{"*": HTML("<p>A page")}
	var paths []string
	for i := range 20 {
		paths = append(paths, fmt.Sprintf("/sql-%d.html", i), fmt.Sprintf("/api-%d.html", i), fmt.Sprintf("/odd%d.html", i))
	}
	routes["/"] = Links(paths...)
	b := openReport(browser, crawled(t, routes, sitewalk.Options{}).auditedBy(), phone)
	b.Expect(`[...document.querySelectorAll(".cell .url")].map((name) => name.textContent)`, "api-*,sql-*,The rest")
}

func darkDiffersFromLight(browser context.Context, t *testing.T) {
	b := openReport(browser, demoCrawl(t), desktop)
	colours := func(scheme string) (ink, paper string) {
		_, err := chromedp.Call(b.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		must(t, err)
		return b.Value(`getComputedStyle(document.body).color`), b.Value(`getComputedStyle(document.body).backgroundColor`)
	}
	lightInk, lightPaper := colours("light")
	if darkInk, darkPaper := colours("dark"); darkInk == lightInk || darkPaper == lightPaper {
		t.Errorf("dark has %s on %s, and light %s on %s", darkInk, darkPaper, lightInk, lightPaper)
	}
}

func everyCrawlFitsAPhone(browser context.Context, t *testing.T) {
	for name, crawl := range map[string]func(*testing.T) *fixture{
		"demo":    demoCrawl,
		"hostile": hostileCrawl,
		"failed":  func(t *testing.T) *fixture { return crawled(t, Routes{}, sitewalk.Options{}).audited() },
		"healthy": func(t *testing.T) *fixture { return crawled(t, Tree(1, 1), sitewalk.Options{}).auditedBy() },
		"minimal": func(t *testing.T) *fixture {
			return crawled(t, demoSite(), sitewalk.Options{Keep: sitewalk.KeepMinimal}).audited()
		},
		"list": func(t *testing.T) *fixture {
			return crawled(t, demoSite(), sitewalk.Options{URLs: []string{"/about", "/hire"}}).audited()
		},
		"recrawl with vitals": func(t *testing.T) *fixture {
			return crawled(t, Tree(4, 3), sitewalk.Options{}).audited().recrawled(demoSite(), sitewalk.Options{}).measured().audited()
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := openReport(browser, crawl(t), phone)
			unfoldAll(b)
			b.Expect(`Math.max(0, document.documentElement.scrollWidth - document.documentElement.clientWidth)`, "0")
		})
	}
}

func largeSiteHasSmallDOM(browser context.Context, t *testing.T) {
	f := crawled(t, Tree(2000, 50), sitewalk.Options{}).auditedBy(onEveryPage(10, briefEvidence), perPage()).unjoined()
	b := openReport(browser, f, desktop)
	unfoldAll(b)
	b.Shows("#page-count", "2,000 URLs")
	b.Shows(".legend", "2,000 pages with warnings")
	b.Expect(`document.querySelectorAll("*").length < 3000 || document.querySelectorAll("*").length`, "true")
	b.Expect(`[...document.querySelectorAll(".cell")].every((cell) => cell.offsetHeight >= 24)`, "true")
}

func cutListSaysSo(browser context.Context, t *testing.T) {
	// This is more text than a report embeds.
	wordy := onEveryPage(50, func(url, cause string) string { return url + cause + strings.Repeat("<", 400) })
	b := openReport(browser, crawled(t, Tree(100, 10), sitewalk.Options{}).auditedBy(wordy).unjoined(), desktop)
	unfoldAll(b)
	b.Run(`for (const more = document.querySelector(".cause[open] .more button"); !more.hidden;) more.click()`)
	b.Shows(".cause[open]", "of 100 findings. The rest are not in this file. sitewalk export findings --site shop.example")
}

func printingOpensErrors(browser context.Context, t *testing.T) {
	b := openReport(browser, demoCrawl(t), desktop)
	b.Run(`dispatchEvent(new Event("beforeprint"))`)
	b.Counts(".group:not(.notice, [open])", 0)
	b.Run(`dispatchEvent(new Event("afterprint"))`)
	b.Counts(".group[open]", 1)
}
