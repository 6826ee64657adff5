package export

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

type sample struct {
	Text   string   `json:"text" width:"60"`
	Number int      `json:"number"`
	Score  *float64 `json:"score"`
	Flag   bool     `json:"flag"`
	List   []string `json:"list"`
}

var sampleColumns = columnsOf[sample]()

func each(samples ...sample) iter.Seq2[sample, error] {
	return func(yield func(sample, error) bool) {
		for i := 0; i < len(samples) && yield(samples[i], nil); {
			i++
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func output(t *testing.T, write func(io.Writer) error) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return &out
}

func book(t *testing.T, sheetRows int, samples ...sample) *excelize.File {
	out := output(t, func(w io.Writer) error { return writeXLSX(w, "s", sheetRows, sampleColumns, each(samples...)) })
	return must(excelize.OpenReader(out))
}

func crawlOf(t *testing.T, store storage.Storage, site testsite.Routes) *archive.Crawl {
	crawler := must(sitewalk.New(store, sitewalk.Options{})).With(sitewalk.Wiring{Transport: testsite.New(t, site).Transport()})
	return must(crawler.Crawl(t.Context(), "https://example.test"))
}

func TestCSVDisarmsFormulas(t *testing.T) {
	for prefix, texts := range map[string][]string{
		"'": {"=1+1", "+1", "-1", "@A1", "\tx", "\nx", " =1", "\n\n=1", "\u00a0\u3000+1", "\ufeff\u200b@A1", "＝1", "＋1", "－1", "＠A1"},
		"":  {"", " ", "a=1", " a", "1-1", "é"},
	} {
		for _, text := range texts {
			out := output(t, func(w io.Writer) error {
				return writeCSV(w, sampleColumns, each(sample{text, -1, new(-0.5), true, []string{text}}))
			})
			equal(t, []string{prefix + text, "-1", "-0.5", "true", prefix + text}, must(csv.NewReader(out).ReadAll())[1])
		}
	}
}

func TestCSVCannotSteerATerminal(t *testing.T) {
	out := output(t, func(w io.Writer) error {
		return writeCSV(w, sampleColumns, each(sample{"\x00=1\x1b[2J\u009b", 0, nil, true, nil}))
	})
	equal(t, "\uFFFD=1\uFFFD[2J\uFFFD", must(csv.NewReader(out).ReadAll())[1][0])
}

func TestNoFormatPassesControlsOn(t *testing.T) {
	const persian, family, marked = "می\u200cخواهم", "👩\u200d👧", "שלום!\u200f"
	for text, want := range map[string]string{
		"a\u009b2J\u007f":          "a\ufffd2J\ufffd",
		"invoice\u202efdp.exe":     "invoice\ufffdfdp.exe",
		"\u2067שלום\u2069 \u202bx": "שלום x",
		"\u202a=1":                 "=1",
		"a\rb\r\nc\u2028d":         "a\nb\nc\nd",
		persian + family + marked:  persian + family + marked,
	} {
		row := sample{Text: text}
		table := output(t, func(w io.Writer) error { return writeCSV(w, sampleColumns, each(row)) })
		equal(t, strings.Replace(want, "=", "'=", 1), must(csv.NewReader(table).ReadAll())[1][0])
		equal(t, want, must(book(t, 9, row).GetCellValue("s", "A2")))

		line := output(t, func(w io.Writer) error { return writeLines(w, each(row)) })
		equal(t, text == want, strings.Contains(line.String(), text))
		equal(t, false, strings.ContainsAny(line.String(), "\u009b\u007f\u202e\u2067\u2069\u202a\u202b"))
		var read sample
		equal(t, nil, json.Unmarshal(line.Bytes(), &read))
		equal(t, text, read.Text)
	}
}

func TestXLSXCellsHaveTypes(t *testing.T) {
	file := book(t, 9, sample{"007", -3, new(0.25), true, []string{"a", "b"}}, sample{})
	equal(t, [][]string{{"text", "number", "score", "flag", "list"}, {"007", "-3", "0.25", "TRUE", "a b"}, {"", "0", "", "FALSE"}},
		must(file.GetRows("s")))
	const number = excelize.CellTypeUnset // A cell without a type is a number.
	for cell, want := range map[string]excelize.CellType{
		"A2": excelize.CellTypeInlineString, "B2": number, "C2": number, "D2": excelize.CellTypeBool,
	} {
		equal(t, want, must(file.GetCellType("s", cell)))
	}
}

func TestXLSXTextStaysText(t *testing.T) {
	const textFormat = 49
	longest := strings.Repeat("é", maxCellLength)
	for name, test := range map[string]struct{ text, want string }{
		"formula":             {text: `=SUM(1,"2")`},
		"markup and spaces":   {text: " <b>&amp;]]>\n\t"},
		"escapes":             {text: "_x0041_ _x005F_ _x000D_"},
		"forbidden in XML":    {"a\x00\x1b\uffff\xffb", "a\ufffd\ufffd\ufffd\ufffdb"},
		"longest":             {text: longest},
		"too long":            {longest + "é", strings.Repeat("é", maxCellLength-len(cutMark)) + cutMark},
		"two units each":      {strings.Repeat("😀", 20_000), strings.Repeat("😀", 16_380) + cutMark},
		"long before escapes": {text: strings.Repeat("&", maxCellLength)},
	} {
		t.Run(name, func(t *testing.T) {
			if test.want == "" {
				test.want = test.text
			}
			file := book(t, 9, sample{Text: test.text})
			equal(t, test.want, must(file.GetCellValue("s", "A2")))
			equal(t, "", must(file.GetCellFormula("s", "A2")))
			equal(t, name == "formula", must(file.GetStyle(must(file.GetCellStyle("s", "A2")))).NumFmt == textFormat)
		})
	}
}

// Excelize's reader joins a cell's runs before it unescapes them, so this looks at the runs.
func TestXLSXKeepsChainedEscapesApart(t *testing.T) {
	var got []string
	for _, run := range must(book(t, 9, sample{Text: "_x0041_x0042_"}).GetCellRichText("s", "A2")) {
		got = append(got, run.Text)
	}
	equal(t, []string{"_x", "0041_x", "0042_"}, got)
}

func TestXLSXListsWidthsFromLeftToRight(t *testing.T) {
	out := output(t, func(w io.Writer) error { return writeXLSX(w, "s", 9, sampleColumns, each()) })
	sheet := must(fs.ReadFile(must(zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))), "xl/worksheets/sheet1.xml"))
	equal(t, []string{`min="1"`, `min="2"`, `min="3"`, `min="4"`, `min="5"`},
		regexp.MustCompile(`min="\d+"`).FindAllString(string(sheet), -1))
}

func TestXLSXContinuesOnFurtherSheets(t *testing.T) {
	samples := []sample{{Text: "a"}, {Text: "b"}, {Text: "c"}, {Text: "d"}, {Text: "e"}}
	for count, want := range map[int][]string{
		0: {"s: text"},
		2: {"s: text a b"},
		5: {"s: text a b", "s 2: text c d", "s 3: text e"},
	} {
		file := book(t, 3, samples[:count]...)
		var got []string
		for _, sheet := range file.GetSheetList() {
			got = append(got, sheet+": "+strings.Join(must(file.GetCols(sheet))[0], " "))
			panes := must(file.GetPanes(sheet))
			if !panes.Freeze || panes.YSplit != 1 || !must(file.GetStyle(must(file.GetCellStyle(sheet, "E1")))).Font.Bold {
				t.Errorf("the header of %s is not bold and frozen", sheet)
			}
			equal(t, []float64{60, 10}, []float64{must(file.GetColWidth(sheet, "A")), must(file.GetColWidth(sheet, "B"))})
		}
		equal(t, want, got)
	}
}

func TestXLSXHasTheCellsOfTheCSV(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crawl := crawlOf(t, memory.New(), testsite.Routes{
			"/": testsite.Links("/old", "/gone"), "/old": testsite.Redirect("/new"), "/new": testsite.HTML("<title>New</title>"),
		})
		for name, export := range map[string]func(io.Writer, Format) error{
			"pages": func(w io.Writer, format Format) error { return Pages(t.Context(), w, format, Part{Crawl: crawl}) },
			"links": func(w io.Writer, format Format) error { return Links(t.Context(), w, format, Part{Crawl: crawl}) },
		} {
			want := must(csv.NewReader(output(t, func(w io.Writer) error { return export(w, CSV) })).ReadAll())
			file := must(excelize.OpenReader(output(t, func(w io.Writer) error { return export(w, XLSX) })))
			// Excelize leaves out a row's last cells if they are empty, and spells booleans in capitals.
			alike := cmp.Comparer(func(a, b []string) bool {
				return strings.EqualFold(strings.TrimRight(strings.Join(a, "|"), "|"), strings.TrimRight(strings.Join(b, "|"), "|"))
			})
			if diff := cmp.Diff(want, must(file.GetRows(name)), alike); diff != "" {
				t.Errorf("%s (-csv +xlsx):\n%s", name, diff)
			}
		}
	})
}

func TestFailuresAreReturned(t *testing.T) {
	same := func(row *sample) sample { return *row }
	unreadable := func(yield func(sample, error) bool) { yield(sample{}, io.ErrUnexpectedEOF) }
	reader, closed := io.Pipe()
	defer closed.Close()
	reader.CloseWithError(io.ErrShortWrite)
	for _, format := range []Format{JSONLines, CSV, XLSX} {
		equal(t, true, format.Valid())
		equal(t, true, errors.Is(write(io.Discard, format, "s", unreadable, same), io.ErrUnexpectedEOF))
		equal(t, true, errors.Is(write(closed, format, "s", each(sample{}), same), io.ErrShortWrite))
	}
	if format := Format("xls"); format.Valid() || write(io.Discard, format, "s", each(), same) == nil {
		t.Error("an unknown format was accepted")
	}
}
