package export

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestReferencesAreListedCheckedOrNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := testsite.New(t, testsite.Routes{
			"/":         testsite.HTML(`<img src=/logo.png alt="=1+1"><a href=/a>A</a><a href=https://other.test/>Other</a>`),
			"/a":        testsite.HTML(`<img src=/logo.png alt=Logo><img src=/gone.png>`),
			"/logo.png": testsite.Respond(200, "\x89PNG\r\n\x1a\n", "Content-Type: image/png"),
		})
		crawler := must(sitewalk.New(memory.New(), sitewalk.Options{Check: []storage.Check{storage.CheckAssets}}))
		part := Part{Crawl: must(crawler.With(sitewalk.Wiring{Transport: site.Transport()}).Crawl(t.Context(), "https://example.test"))}
		exported := func(format Format, check storage.Check) string {
			return output(t, func(w io.Writer) error { return References(t.Context(), w, format, part, check) }).String()
		}

		equal(t, `{"url":"https://other.test/","roles":["link"],"verdict":"unchecked","status":null,"reason":"","detail":"","final_url":"",`+
			`"content_type":"","size":null,"failing_since":"","checked_at":"","texts":["Other"],"page_count":1,`+
			`"pages":["https://example.test/"]}`+"\n", exported(JSONLines, storage.CheckOutside))

		rows := must(csv.NewReader(strings.NewReader(exported(CSV, storage.CheckAssets))).ReadAll())
		equal(t, 3, len(rows))
		equal(t, []string{"https://example.test/gone.png", "image", "dead", "404", "http_4xx"}, rows[1][:5])
		equal(t, []string{"alive", "200", "", "", "", "image/png", "8", ""}, rows[2][2:10])
		equal(t, []string{"'=1+1 | Logo", "2", "https://example.test/ https://example.test/a"}, rows[2][11:])
		sheet := must(must(excelize.OpenReader(strings.NewReader(exported(XLSX, storage.CheckAssets)))).GetRows("assets"))
		equal(t, rows[1], sheet[1])

		part.Selection = must(segment.Segment{Name: "home", Patterns: []string{"/$"}}.Selection())
		rows = must(csv.NewReader(strings.NewReader(exported(CSV, storage.CheckAssets))).ReadAll())
		equal(t, 2, len(rows))
		equal(t, []string{"1", "https://example.test/"}, rows[1][12:])
	})
}

func TestACellHasTheWholePagesThatFit(t *testing.T) {
	const page = "https://example.test/page"
	cell := pageList(slices.Repeat([]string{page}, 10_000)).String()
	if len(cell) > maxCellLength || len(cell) < maxCellLength-2*len(page) || !strings.HasSuffix(cell, page+cutMark) {
		t.Errorf("the cell has %d bytes, and ends in %q", len(cell), cell[len(cell)-40:])
	}
}

func TestAMinimalCrawlHasNoReferencesToList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := testsite.New(t, testsite.Routes{"/": testsite.HTML(`<img src=/a.png>`)})
		crawler := must(sitewalk.New(memory.New(), sitewalk.Options{Keep: sitewalk.KeepMinimal}))
		crawl := must(crawler.With(sitewalk.Wiring{Transport: site.Transport()}).Crawl(t.Context(), "https://example.test"))
		err := References(t.Context(), io.Discard, CSV, Part{Crawl: crawl}, storage.CheckAssets)
		if err == nil || !strings.Contains(err.Error(), "minimal retention") {
			t.Errorf("got %v", err)
		}
	})
}
