package main

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

const carePage = `<title>Hats</title><nav><a href="/">Home</a></nav><main><h1>Hats</h1>
<p>Each of our hats is pressed from one piece of wool, and shaped by hand over steam.</p>
<h2 id="care">Care</h2><p>Let a wet hat dry away from any heat, and then <a href="brush">brush it</a> gently.</p></main>
<footer>© 2025</footer>`

func TestMarkdownOfAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range []struct {
		stdin, args string
		code        int
		out, note   string
	}{
		{stdin: carePage, args: "- --url https://a.test/", out: "# Hats\n\nEach of"},
		{stdin: carePage, args: "- --url https://a.test/", out: "[brush it](https://a.test/brush) gently.\n"},
		{stdin: carePage, args: "-", out: "then brush it gently.\n", note: "--url keeps them"},
		{stdin: carePage, args: "- --plain", out: "steam.\nCare\nLet"},
		{stdin: strings.Replace(carePage, "wool", "wo&#27;[2Jol\u202e", 1), args: "- --plain", out: "[2Jol"},
		{stdin: "<script>draw()</script>", args: "-", note: "no main content"},
		{stdin: " \n", args: "-", code: exitFailed, note: "standard input is empty"},
		{stdin: "%PDF-1.7\n", args: "-", code: exitFailed, note: "looks like application/pdf"},
		{stdin: strings.Repeat(" ", maxPageFile+1), args: "-", code: exitFailed, note: "over 64 MiB"},
		{args: "missing.html", code: exitFailed, note: "missing.html"},
		{args: "https://a.test/", code: exitUsage, note: "fetches nothing"},
		{stdin: carePage, args: "- --url /hats", code: exitUsage, note: "not a web address"},
	} {
		code, out, note := command(t, test.stdin, strings.Fields("markdown "+test.args)...)
		if code != test.code || !strings.Contains(out, test.out) || !strings.Contains(note, test.note) ||
			strings.ContainsAny(out, "\x1b\u202e") {
			t.Errorf("markdown %s of %.30q: exit code %d, %q, %q", test.args, test.stdin, code, out, note)
		}
	}
	_, out, _ := command(t, carePage, "markdown", "-", "--json")
	if got := decode[storage.MainContent](t, out)[0]; got.Title != "Hats" || len(got.Passages) != 2 {
		t.Errorf("--json gave %+v", got)
	}
}

func TestExportOfContentAndPassages(t *testing.T) {
	var page atomic.Value
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		testsite.HTML(page.Load().(string))(w, r)
	}))
	for _, edition := range []string{carePage, strings.Replace(carePage, "2025", "2026", 1), strings.Replace(carePage, "wet", "damp", 1)} {
		page.Store(edition)
		succeed(t, "crawl "+url)
	}
	for args, want := range map[string][]string{
		"content":                     {"<nil> Hats <nil> 3"},
		"content --since 1 --crawl 2": nil,
		"content --since 3":           nil,
		"content --since 1":           {"changed Hats <nil> 3"},
		"passages --crawl 1":          {"<nil> <nil> [Hats] 1", "<nil> <nil> [Hats Care] 1"},
		"passages --since 2":          {"changed <nil> [Hats Care] 3"},
	} {
		var got []string
		for _, row := range decode[map[string]any](t, succeed(t, "export "+args)) {
			got = append(got, fmt.Sprintf("%v %v %v %v", row["change"], row["title"], row["headings"], row["crawl"]))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("export %s (-want +got):\n%s", args, diff)
		}
	}
	table, err := csv.NewReader(strings.NewReader(succeed(t, "export passages --since 2 --format csv"))).ReadAll()
	if err != nil || len(table) != 2 || strings.Join(table[1][3:5], "|") != "care|Hats > Care" {
		t.Fatalf("CSV has %q, error %v", table, err)
	}
	book, err := excelize.OpenReader(strings.NewReader(succeed(t, "export passages --since 2 --format xlsx")))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	if rows, err := book.GetRows("passages"); err != nil || len(rows) != 2 || !cmp.Equal(rows[1][:8], table[1][:8]) {
		t.Errorf("the workbook has %q, error %v", rows, err)
	}

	succeed(t, "crawl --max-text-bytes 60 "+url)
	if _, out, note := command(t, "", "export", "content"); !strings.Contains(out, `"cut":true`) ||
		!strings.Contains(note, "only the start") {
		t.Errorf("cut text gave %s%s", out, note)
	}
	for args, want := range map[string]string{
		"pages --since 1": "is for content and passages", "content --since 9": "crawl 9 of", "content --since 2 --crawl 1": "is newer",
	} {
		code, out, note := command(t, "", strings.Fields("export --format csv "+args)...)
		if code == 0 || out != "" || !strings.Contains(note, want) {
			t.Errorf("export %s: exit code %d, %s%s", args, code, out, note)
		}
	}
}
