package main

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/urllist"
	"github.com/sitewalk-go/sitewalk/internal/demo"
)

func TestAnExportedWorkbookStillReadsAsATableOfFindings(t *testing.T) {
	succeed(t, "crawl "+serve(t, demo.Handler()))
	table := succeed(t, "export findings --format csv")
	file := succeed(t, "export findings --format xlsx --client Acme")
	book, err := excelize.OpenReader(strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if sheets := book.GetSheetList(); !slices.Equal(sheets, []string{"findings", "summary", "causes"}) || book.GetActiveSheetIndex() != 0 {
		t.Errorf("the sheets are %q, and number %d is active", sheets, book.GetActiveSheetIndex())
	}
	want, _ := csv.NewReader(strings.NewReader(table)).ReadAll()
	if got, err := book.GetRows("findings"); err != nil || len(got) != len(want) || !slices.Equal(got[0], want[0]) {
		t.Errorf("the sheet has %d rows against the CSV's %d; error %v", len(got), len(want), err)
	}
	if cells, err := book.SearchSheet("summary", "Acme"); len(cells) != 1 {
		t.Errorf("the client's name is in the cells %q; error %v", cells, err)
	}

	fromTable, _ := urllist.Read([]byte(table))
	fromBook, err := urllist.Read([]byte(file))
	if diff := cmp.Diff(fromTable.URLs, fromBook.URLs); diff != "" || err != nil || len(fromBook.URLs) == 0 {
		t.Errorf("as a list of URLs, error %v (-csv +xlsx):\n%s", err, diff)
	}
	if code, _, stderr := command(t, "", "export", "pages", "--client", "Acme"); code != 2 {
		t.Errorf("--client for pages gave exit code %d: %s", code, stderr)
	}
}
