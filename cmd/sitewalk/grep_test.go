package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

func TestGrepAndAPagesHTML(t *testing.T) {
	const tagged = "<title>Caf\xe9</title>\r\n<script>gtag('G-AB12')\x1b[2J</script>"
	routes := http.NewServeMux()
	routes.Handle("/{$}", testsite.Links("/tagged", "/large"))
	routes.Handle("/tagged", testsite.Respond(200, tagged, "Content-Type: text/html; charset=iso-8859-1"))
	routes.Handle("/large", testsite.HTML(strings.Repeat("gtag ", 3<<20)))
	site := serve(t, routes)
	succeed(t, "crawl "+site)

	for _, test := range []struct {
		args      string
		code      int
		out, note string
	}{
		{args: "grep G-[A-Z0-9]+", out: "/tagged  1        2     <script>gtag('G-AB12') [2J</script>\n\nFound on 1 of 2 pages searched."},
		{args: "grep gtag --missing", out: "/\n\nMissing from 1 of 2 pages searched.\nNo HTML was kept for 1 page"},
		{args: "grep -iF GTAG(", out: "Found on 1 of"},
		{args: "grep < --limit 1", out: "and 1 more; --limit"},
		{args: "grep absent", out: "Found on 0 of 2"},
		{args: "grep absent --json", out: "[]\n", note: "/large  it is over the size limit"},
		{args: "grep gtag(", code: exitUsage, note: "at `gtag(`; -F looks for plain text"},
		{args: "grep --brand", code: exitUsage, note: "put -- before a pattern"},
		{args: "grep gtag --segment none", code: exitUsage, note: "no segment"},
		{args: "page /tagged --html", out: tagged},
		{args: "page /tagged --html --json", out: `"html": "<title>Café`},
		{args: "page /large --html", code: exitFailed, note: "over the size limit"},
		{args: "page /tagged --html --full", code: exitUsage, note: "--html"},
	} {
		code, out, note := command(t, "", strings.Fields(test.args)...)
		if code != test.code || !strings.Contains(out, test.out) || !strings.Contains(note, test.note) {
			t.Errorf("%s: exit code %d, %q, %q", test.args, code, out, note)
		}
	}
	pages := decode[[]inventory.GrepPage](t, succeed(t, "grep absent --missing --json"))[0]
	if len(pages) != 2 || pages[0].URL != site+"/" || pages[1].URL != site+"/tagged" {
		t.Errorf("got %+v", pages)
	}

	succeed(t, "crawl "+site)
	succeed(t, "prune --keep-html 1")
	for _, args := range []string{"grep gtag --missing --json", "page / --html"} {
		code, out, note := command(t, "", strings.Fields(args+" --crawl 1")...)
		if code != exitFailed || out != "" || !strings.Contains(note, "not kept: it has been pruned") {
			t.Errorf("%s: exit code %d, %q, %q", args, code, out, note)
		}
	}
}
