package report

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestAFailedCrawlsReportAndWorkbookGiveTheNextStep(t *testing.T) {
	f := crawled(t, Routes{"/robots.txt": Text("User-agent: *\nDisallow: /")}, sitewalk.Options{}).audited()
	failure, err := diagnosis.Of(t.Context(), f.store, &f.crawl.Crawl)
	must(t, err)
	d := f.report()
	d.says("header", "The crawl failed", "robots.txt", failure.Advice)
	d.says("coverage", "Failed", failure.Advice)
	rows, err := f.workbook(Options{}).GetRows("summary")
	must(t, err)
	if summary := fmt.Sprint(rows); !strings.Contains(summary, failure.Advice) {
		t.Errorf("the workbook's summary is %s", summary)
	}
}

func TestAHostThatWentDownIsNotSaidToHaveRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down atomic.Bool
		d := crawled(t, Routes{"/robots.txt": http.NotFound, "*": func(w http.ResponseWriter, r *http.Request) {
			if down.Swap(true) {
				HangUp(w, r)
			} else {
				Links(Paths(40)...)(w, r)
			}
		}}, sitewalk.Options{}).auditedBy().report()
		d.says("coverage", "Not read, as the host went down")
		d.says("charts", "Host down")
		d.neverSays("main", "Refused")
	})
}
