package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func TestExtractInEveryFormatAndOverTime(t *testing.T) {
	var price atomic.Int64
	home := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, `<!doctype html><h1>=1+1</h1><p class=price></p><a href="/hat" rel="a,b">Hat</a>`)
		case "/hat":
			fmt.Fprintf(w, `<!doctype html><h1>Hat</h1><h2>Felt</h2><p class=price>00%d</p>`, price.Add(1))
		default:
			http.NotFound(w, r)
		}
	}))
	succeed(t, "crawl "+home)
	const extract = `extract --css price=.price --regex rel=rel="(a,b)" --css heads[]=h1,h2 `
	for format, want := range map[string]string{
		"jsonl": `{"url":"/","price":"","rel":"a,b","heads":["=1+1"]}` + "\n" +
			`{"url":"/hat","price":"001","rel":null,"heads":["Hat","Felt"]}` + "\n",
		"csv": "url,price,rel,heads\n/,,\"a,b\",'=1+1\n/hat,001,,\"Hat\nFelt\"\n",
	} {
		if diff := cmp.Diff(want, strings.ReplaceAll(succeed(t, extract+"--format "+format), home, "")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
	if rows := decode[[]map[string]any](t, succeed(t, extract+"--json"))[0]; len(rows) != 2 || rows[1]["price"] != "001" {
		t.Errorf("--json gave %v", rows)
	}
	book, err := excelize.OpenReader(strings.NewReader(succeed(t, extract+"--format xlsx")))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := book.GetRows("extract")
	wantText(t, fmt.Sprint(rows, err), "[url price rel heads]", " a,b =1+1]", "/hat 001  Hat\nFelt]")

	wantText(t, succeed(t, "field add --css price=.price --xpath heads[]=//h1"), "heads[]  xpath  //h1")
	succeed(t, "field remove heads")
	succeed(t, "crawl "+home)
	wantText(t, succeed(t, "extract"), `/hat","price":"002"}`)
	wantText(t, succeed(t, "extract --history"), `/hat","field":"price","before":"001","after":"002","before_crawl":1,"crawl":2,`)
	wantText(t, succeed(t, "extract --history --format csv"), "/hat,price,001,002,1,2,")
	wantText(t, succeed(t, "changes --kind field"), "/hat changed price: “001” became “002”")
}

func TestExtractNamesAWrongFieldBeforeItOpensADatabase(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"extract --css .price":                "needs a name first",
		"extract --css a[rel=next]":           "needs a name first",
		"extract --css price=p[":              `field "price", css 'p['`,
		"extract --css a=p --xpath a=//p":     "two fields",
		"extract --css url=p":                 `name "url"`,
		"extract --css a=p --format xls":      "--format takes",
		"field add --jsonld price=Product..a": `field "price"`,
		"field add":                           "needs a field",
	} {
		code, _, stderr := command(t, "", strings.Fields(line)...)
		if code != exitUsage || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit code %d: %s", line, code, stderr)
		}
	}
}
