package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestASampleIsSpreadOverPagesAndRepeats(t *testing.T) {
	var found []finding
	for i := range 100 {
		found = append(found, finding{page: fmt.Sprint(min(i, 9)), rule: "r", message: fmt.Sprint(i)})
	}
	drawn := sample(found, 1, 12)
	if len(drawn) != 12 || countPages(drawn[:10]) != 10 {
		t.Errorf("drew %v; want each of the 10 pages before any comes twice", drawn)
	}
	slices.Reverse(found)
	if !slices.Equal(drawn, sample(found, 1, 12)) || slices.Equal(drawn, sample(found, 2, 12)) {
		t.Error("the sample must depend on the seed, and not on the order of the findings")
	}
}

func TestAPageIsAuditedAtItsOwnURL(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{
		"ground-truth/7.json": `{"url": "https://shop.invalid/hats"}`,
		"html/7.html":         `<title>Hats</title><p>Hats for all <img src="hat.png">`,
	} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var counts strings.Builder
	o := options{wcxb: folder, output: filepath.Join(folder, "out.tsv"), rules: "image.alt-*", pages: "*", size: 30}
	if err := run(t.Context(), o, &counts); err != nil {
		t.Fatal(err)
	}
	found, err := readFindings(o.output)
	if err != nil || len(found) != 1 || found[0].page != "7" || found[0].url != "https://shop.invalid/hats" {
		t.Errorf("wrote %v, %v; want the one image of page 7", found, err)
	}
	if want := "rule\tfindings\tpages\nimage.alt-missing\t1\t1\n"; counts.String() != want {
		t.Errorf("counted %q, want %q", &counts, want)
	}
}
