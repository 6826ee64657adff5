package browsertest

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestTrackingAndWaivingByKeyboardOnAPhone(t *testing.T) {
	site := testsite.New(t, testsite.Routes{
		"/":  testsite.HTML(`<title>A shop</title><a href="/a">Apples</a> <a href="/b">Beans</a>`),
		"/a": testsite.HTML(`<title>Apples</title><a href="/gone">One</a> <a href="/gone">Two</a> <a href="/gone">Three</a>`),
		"/b": testsite.HTML(`<title>Beans</title><a href="/gone">Four</a>`),
	})
	svc, err := service.New(memory.New(), service.Config{Wiring: sitewalk.Wiring{Transport: site.Transport()}})
	must(t, err)
	_, err = svc.Add(t.Context(), shop, home, service.Settings{})
	must(t, err)
	work(t, svc)
	b, root := openDashboard(Launch(t), t, svc, narrowPhone)

	b.Do(chromedp.Navigate(root + "fix?key=" + shop + "&id=link.broken"))
	awaitFitting(b, "#waive", "Only these 2 findings on 2 pages")
	b.Shows("#findings", "the link “One”, and 2 more: the link “Two” and the link “Three”")
	activate(b, `#findings [id^="finding-"] .button`)
	awaitFitting(b, "#waive", "only this finding on this page")
	b.Press("#reason", "An example")
	activate(b, "#reason")
	awaitFitting(b, "#waiver", "Reason: An example")

	b.Do(chromedp.Navigate(root + "fix?key=" + shop + "&id=link.broken"))
	b.Counts("#findings a.tag", 1)
	b.Press("#track [name=future]", kb.ArrowDown)
	activate(b, "#open")
	awaitFitting(b, "#fix", "these 2 findings on 2 pages, and future ones too")
	b.Counts("#open", 0)

	activate(b, "#close")
	awaitFitting(b, "#closed", "At /b and /a")
	activate(b, "#waivers button")
	awaitFitting(b, "main", "The waiver is taken back")
	b.Counts("#waivers", 0)
	activate(b, "#taken-back button")
	awaitFitting(b, "#waiver-history", "Taken back")
	b.Do(chromedp.Navigate(root + "fixes?key=" + shop))
	activate(b, "#closed button")
	awaitFitting(b, "#fix-history", "Reopened")
	b.Shows("#fix-history", "Opened for 2 findings")

	b.Do(chromedp.Navigate(root + "report?key=" + shop))
	activate(b, `#tracking [aria-label="Fixes"] .id a`)
	awaitFitting(b, "#fix-history", "Reopened")
}

func TestAFixShowsAllItsFindings(t *testing.T) {
	svc := serveRoutes(t, testsite.Routes{"/": testsite.Links(testsite.Paths(25)...), "*": testsite.Status(http.StatusNotFound)})
	_, err := svc.Add(t.Context(), shop, home, service.Settings{})
	must(t, err)
	work(t, svc)
	b, root := openDashboard(Launch(t), t, svc, desktop)
	b.Do(chromedp.Navigate(root + "fix?key=" + shop + "&id=link.broken"))
	activate(b, "#open")
	b.Await(shown("#fix", "these 25 findings on 1 page"))
	b.Counts(`#findings [id^="finding-"]`, 20)
	activate(b, `#findings [rel=next]`)
	b.Await(`document.querySelectorAll('#findings [id^="finding-"]').length === 5`)
}
