package verify

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/storage"
)

// eachManualPage visits every nth page in the folders that SITEWALK_HTML_FOLDERS lists.
func eachManualPage(tb testing.TB, nth int, visit func(path string, in parse.Input)) {
	folders := filepath.SplitList(os.Getenv("SITEWALK_HTML_FOLDERS"))
	n := 0
	if len(folders) == 0 {
		tb.Skip("SITEWALK_HTML_FOLDERS is not set")
	}
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(path, ".html") {
				return err
			}
			n++
			if n%nth != 0 {
				return nil
			}
			body, err := os.ReadFile(path)
			decoded := parse.Decode(body, "")
			visit(path, parse.Input{URL: "https://example.com/" + entry.Name(), HTML: decoded.HTML, Charset: decoded.Charset, MaxLinks: -1})
			return err
		})
		if err != nil {
			tb.Fatal(err)
		}
	}
}

func manualContent(in parse.Input) *sitewalk.PageContent {
	read := parse.Read(in)
	for i := range read.Links {
		read.Links[i].Internal = strings.HasPrefix(read.Links[i].URL, "https://example.com/")
	}
	page := storage.Page{URL: in.URL, Language: read.Details.Lang}
	return &sitewalk.PageContent{Page: page, HTML: in.HTML, Text: read.Text, Links: read.Links, Details: read.Details}
}

// findInManuals logs what every nth page states, and counts the pages and the distinct values of each kind.
func findInManuals(tb testing.TB, nth int) (pages int, values map[business.Kind]int) {
	values, seen := map[business.Kind]int{}, map[string]bool{}
	eachManualPage(tb, nth, func(path string, in parse.Input) {
		pages++
		details, _ := readBusiness(tb.Context(), manualContent(in))
		for _, contact := range details.Contacts {
			if contact.Kind != business.Email && !seen[contact.Value] {
				seen[contact.Value] = true
				values[contact.Kind]++
				tb.Logf("%s: %s %q", path, contact.Kind, contact.Value)
			}
		}
	})
	return pages, values
}

// Manuals are full of numbers, dates and times, and state next to no details.
func TestBusinessDetailsOfManuals(t *testing.T) {
	if pages, values := findInManuals(t, 10); pages == 0 || values[business.Hours] > 0 ||
		values[business.Address] > 3 || values[business.Phone] > 6 {
		t.Errorf("found %v in %d pages", values, pages)
	}
}

func BenchmarkBusinessFinds(b *testing.B) {
	for b.Loop() {
		b.Log(findInManuals(b, 1))
	}
}

// BenchmarkBusiness compares the extractor with the reading of the HTML, which every crawl does.
func BenchmarkBusiness(b *testing.B) {
	var inputs []parse.Input
	var pages []*sitewalk.PageContent
	eachManualPage(b, 10, func(_ string, in parse.Input) { inputs, pages = append(inputs, in), append(pages, manualContent(in)) })
	b.Run("html", func(b *testing.B) {
		for b.Loop() {
			for _, in := range inputs {
				parse.Read(in)
			}
		}
	})
	b.Run("extractor", func(b *testing.B) {
		for b.Loop() {
			for _, page := range pages {
				_, _ = readBusiness(b.Context(), page)
			}
		}
	})
}
