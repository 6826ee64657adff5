package export

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestAnAuditTooLongForItsSheetsGoesOnAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memory.New()
		result := must(must(audit.New(store, audit.Options{})).Audit(t.Context(), crawlOf(t, store, testsite.Routes{
			"/": testsite.Links("/gone", "/lost"),
		})))
		findings := audit.CountFindings(result.Causes)
		for sheetRows, goesOn := range map[int]bool{findings: true, findings + 1: false} {
			file := must(excelize.OpenReader(output(t, func(w io.Writer) error {
				return writeWorkbook(w, sheetRows, AuditWorkbook{Result: result}.fill)
			})))
			equal(t, goesOn, slices.Contains(file.GetSheetList(), "findings 2"))
			summary := strings.Join(slices.Concat(must(file.GetRows("summary"))...), " ")
			equal(t, goesOn, strings.Contains(summary, `go on in "findings 2"`))
		}
	})
}

func TestXLSXFiltersCoverEachSheet(t *testing.T) {
	out := output(t, func(w io.Writer) error { return writeXLSX(w, "s", 3, sampleColumns, each(make([]sample, 3)...)) })
	parts := must(zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len())))
	for part, want := range map[string]string{
		"xl/worksheets/sheet1.xml": `<autoFilter ref="$A$1:$E$3">`,
		"xl/worksheets/sheet2.xml": `<autoFilter ref="$A$1:$E$2">`,
		"xl/workbook.xml":          `localSheetId="1" name="_xlnm._FilterDatabase">&#39;s 2&#39;!$A$1:$E$2<`,
	} {
		if got := string(must(fs.ReadFile(parts, part))); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s:\n%s", part, want, got)
		}
	}
}

func TestXLSXThatFailsMidwayLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	var out bytes.Buffer
	rows := func(yield func(sample, error) bool) {
		for range 2 * excelize.StreamChunkSize / maxCellLength { // These go to a temporary file.
			yield(sample{Text: strings.Repeat("a", maxCellLength)}, nil)
		}
		yield(sample{}, io.ErrUnexpectedEOF)
	}
	if err := writeXLSX(&out, "s", maxSheetRows, sampleColumns, rows); err == nil || out.Len() > 0 {
		t.Errorf("wrote %d bytes, with the error %v", out.Len(), err)
	}
	equal(t, 0, len(must(os.ReadDir(folder))))
}

func TestXLSXRowsAreAsHighAsTheirWrappedText(t *testing.T) {
	type note struct {
		Text string `json:"text" width:"20" wrap:"true"`
	}
	for text, want := range map[string]float64{
		"short": lineHeight, "two\nlines": 2 * lineHeight, strings.Repeat("word ", 10): 3 * lineHeight,
		strings.Repeat("字", 10): 2 * lineHeight, strings.Repeat("word ", 1000): excelize.MaxRowHeight,
	} {
		rows := func(yield func(note, error) bool) { yield(note{text}, nil) }
		file := must(excelize.OpenReader(output(t, func(w io.Writer) error { return writeXLSX(w, "s", 9, columnsOf[note](), rows) })))
		equal(t, want, must(file.GetRowHeight("s", 2)))
	}
}
