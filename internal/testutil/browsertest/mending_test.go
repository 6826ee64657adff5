package browsertest

import (
	"archive/zip"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestFromAMistypedAddressToAMendedSite(t *testing.T) {
	var mended atomic.Bool
	svc := serveRoutes(t, testsite.Routes{
		"/":  testsite.HTML(`<title>A shop</title><meta name=description content="A shop"><a href="/a">Apples</a> <a href="/b">Beans</a>`),
		"/b": testsite.HTML(`<title>Beans</title><p>Beans by the sack.`),
		"/a": func(w http.ResponseWriter, r *http.Request) {
			head := "<title>Apples</title>"
			if mended.Load() {
				head += `<meta name=description content="Apples by the crate">`
			}
			testsite.HTML(head+"<p>Apples by the crate.")(w, r)
		},
	})
	_, err := svc.Add(t.Context(), shop, home+"hoem", service.Settings{})
	must(t, err)
	work(t, svc)
	b, root := openDashboard(Launch(t), t, svc, narrowPhone)

	typeNewSite(b, home)
	activate(b, "#url")
	b.Await(shown("main", "added already, with the address "+home+"hoem"))
	activate(b, `[form="correction"]`)
	b.Await(shown("main", "The address is saved"))
	work(t, svc)

	b.Do(chromedp.Navigate(root + "fix?key=" + shop + "&id=description.missing"))
	activate(b, `#findings [aria-label^="Track or waive the finding at /a"]`)
	b.Await(shown("#waive", "only this finding on this page"))
	b.Press("#reason", "Soon")
	activate(b, "#reason")
	b.Await(shown("#waiver", "At /a"))
	mended.Store(true)
	crawlNow(t, svc, shop)

	b.Do(chromedp.Navigate(root + "report?key=" + shop))
	b.Shows("main", "None resolved")
	b.Shows("main", "Not counted: 1 waived finding that is gone")
	_, header, _ := download(t, b.Value(`document.querySelector('.way-back [href*="download"]').href`))
	if disposition := header.Get("Content-Disposition"); !strings.HasPrefix(disposition, "attachment") {
		t.Errorf("the report's download is sent as %q", disposition)
	}
	_, _, workbook := download(t, b.Value(`document.querySelector('.way-back [href^="workbook"]').href`))
	book, err := zip.NewReader(strings.NewReader(workbook), int64(len(workbook)))
	must(t, err)
	_, err = book.Open("xl/workbook.xml")
	must(t, err)
}
