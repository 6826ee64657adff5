package report

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
)

// spreadsheet is a workbook as another implementation reads it.
type spreadsheet struct {
	t *testing.T
	*excelize.File
}

func (f *fixture) workbook(options Options) spreadsheet {
	f.t.Helper()
	var out bytes.Buffer
	must(f.t, WriteWorkbook(f.t.Context(), &out, f.store, f.crawl, options))
	file, err := excelize.OpenReader(&out)
	must(f.t, err)
	return spreadsheet{f.t, file}
}

func (s spreadsheet) column(sheet, title string) []string {
	s.t.Helper()
	columns, err := s.GetCols(sheet)
	must(s.t, err)
	i := slices.IndexFunc(columns, func(cells []string) bool { return cells[0] == title })
	if i < 0 {
		s.t.Fatalf("%s has no column %q", sheet, title)
	}
	return columns[i][1:]
}

// sums checks the values of the summary's labels. An empty one stands for no such row.
func (s spreadsheet) sums(want map[string]string) {
	s.t.Helper()
	rows, err := s.GetRows("summary")
	must(s.t, err)
	got := map[string]string{}
	for _, row := range rows {
		if len(row) > 1 {
			got[row[0]] = row[1]
		}
	}
	for label, value := range want {
		if got[label] != value {
			s.t.Errorf("the summary's %q is %q, want %q", label, got[label], value)
		}
	}
}

func (s spreadsheet) same(want, got []string) {
	s.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("(-want +got):\n%s", diff)
	}
}

func workbookSite() Routes {
	return Routes{
		"/": Links("/blog/a", "/shop/b"), "/blog/a": HTML("<title>=1+1</title>"), "/shop/b": HTML("<title>B</title>"),
		"*": Status(http.StatusNotFound),
	}
}

func TestTheWorkbookSumsUpAndRanksAsTheReportDoes(t *testing.T) {
	f := crawled(t, workbookSite(), sitewalk.Options{}).
		auditedBy(onEveryPage("test.minor", audit.Notice, 1), perPage("test.major", audit.Error),
			onEveryPage("test.known", audit.Warning, 1))
	_, err := audit.Waive(t.Context(), f.store, f.result, "test.known", "known", time.Now().Add(time.Hour))
	must(t, err)

	book := f.workbook(Options{Client: "=Acme & Co"})
	book.same([]string{"summary", "causes", "findings"}, book.GetSheetList())
	book.sums(map[string]string{
		"Prepared for": "=Acme & Co", "Site": home, "Crawl": "1",
		"Crawled on": f.crawl.StartedAt.UTC().Format("2006-01-02 15:04 UTC"),
		"Errors":     "3", "Warnings": "0", "Notices": "1", "Findings that they cover": "6", "Waived findings": "3", "Pages read": "3",
		"Complete":    "The crawl read every page that it found and was allowed to read.",
		"Not checked": "Assets and outside links.", "Limited to": "", "Compared with": "",
	})
	book.same([]string{"test.major", "test.major", "test.major", "test.minor", "test.known"}, book.column("causes", "Rule"))
	book.same([]string{"1", "1", "1", "2"}, book.column("causes", "Rank"))
	book.same([]string{"FALSE", "TRUE"}, book.column("causes", "Waived")[3:])
	book.same([]string{"Why test.minor matters.", "How to fix test.minor."},
		[]string{book.column("causes", "Why it matters")[3], book.column("causes", "How to fix it")[3]})
	book.same(slices.Sorted(slices.Values(book.column("causes", "Cause ID"))),
		slices.Compact(slices.Sorted(slices.Values(book.column("findings", "cause")))))
	if evidence := book.column("findings", "evidence"); len(evidence) != 9 || !slices.Contains(evidence, "=1+1") {
		t.Errorf("the findings' evidence is %q", evidence)
	}
}

func TestTheWorkbookOfASegmentHasOnlyThatOnEverySheet(t *testing.T) {
	f := crawled(t, workbookSite(), sitewalk.Options{}).auditedBy(perPage("test.major", audit.Error))
	_, err := segment.Add(t.Context(), f.store, f.crawl.Site, segment.Segment{Name: "blog", Patterns: []string{"/blog/"}})
	must(t, err)
	filter := segment.Filter{Segment: "blog"}

	book := f.workbook(Options{Filter: filter})
	book.sums(map[string]string{"Limited to": filter.Describe(), "Errors": "1", "Pages read": "1", "Prepared for": ""})
	book.same([]string{home + "blog/a"}, book.column("causes", "Example"))
	book.same([]string{home + "blog/a"}, book.column("findings", "url"))

	var out bytes.Buffer
	err = WriteWorkbook(t.Context(), &out, f.store, f.crawl, Options{Filter: segment.Filter{Segment: "absent"}})
	if _, isUnknown := errors.AsType[*segment.UnknownError](err); !isUnknown || out.Len() > 0 {
		t.Errorf("an unknown segment gave %d bytes and the error %v", out.Len(), err)
	}
}

func TestTheWorkbookSaysWhatACrawlMissedAndWhatIsNew(t *testing.T) {
	f := crawled(t, workbookSite(), sitewalk.Options{MaxPages: 2})
	if err := WriteWorkbook(t.Context(), new(bytes.Buffer), f.store, f.crawl, Options{}); !errors.Is(err, storage.ErrNotFound) {
		t.Errorf("a crawl without an audit gave %v", err)
	}
	book := f.audited().workbook(Options{})
	book.sums(map[string]string{"Complete": "", "Pages read": "2"})
	labels := strings.Join(book.column("summary", "Site audit of "+f.crawl.Site), "|")
	if !strings.Contains(labels, "|Incomplete|") || !strings.Contains(labels, " unknown") {
		t.Errorf("the summary has only %s", labels)
	}

	f = crawled(t, workbookSite(), sitewalk.Options{}).audited()
	later := workbookSite()
	later["/"] = Links("/blog/a", "/shop/b", "/gone")
	book = f.recrawled(later, sitewalk.Options{}).audited().workbook(Options{})
	book.sums(map[string]string{"Compared with": "crawl 1", "New findings": "2"})
	if !slices.Contains(book.column("causes", "New"), "1") {
		t.Error("no cause is new")
	}
}
