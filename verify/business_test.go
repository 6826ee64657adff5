package verify_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

// businessRecord crawls a site of one page with the extractor, keeping the minimum, and returns the page's record.
func businessRecord(t *testing.T, url, html string) *storage.Page {
	t.Helper()
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{Keep: sitewalk.KeepMinimal})
	if err != nil {
		t.Fatal(err)
	}
	crawl, err := crawler.With(sitewalk.Wiring{
		Transport:  testsite.New(t, testsite.Routes{"/": testsite.HTML(html)}).Transport(),
		Extractors: []sitewalk.Extractor{verify.BusinessExtractor()},
	}).Crawl(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	for page, err := range crawl.Pages(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		if page.URL == url {
			return &page
		}
	}
	t.Fatal("the page has no record")
	return nil
}

// businessLines returns each contact as "kind source: value", and " = " with its number if it has one.
func businessLines(t *testing.T, url, html string) (lines []string) {
	t.Helper()
	details, ok := business.Extracted(businessRecord(t, url, html))
	if !ok {
		t.Fatal("the record has no details")
	}
	for _, c := range details.Contacts {
		lines = append(lines, strings.TrimSuffix(string(c.Kind)+" "+string(c.Source)+": "+c.Value+" = "+c.Number, " = "))
	}
	return lines
}

func TestBusinessDetailsOfWholePages(t *testing.T) {
	files, _ := filepath.Glob("testdata/business/*.html")
	if len(files) != len(businessPages) {
		t.Errorf("%d pages, and labels for %d", len(files), len(businessPages))
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".html")
		t.Run(name, func(t *testing.T) {
			html, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(businessPages[name], businessLines(t, "https://example.com/", string(html))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBusinessNumbersTakeTheirCountryFromThePage(t *testing.T) {
	const london = "<p>Tel. 020 7946 0000</p>"
	for _, test := range []struct{ name, host, html, want string }{
		{"no clue", "example.com", london, "020 7946 0000"},
		{"the domain", "example.co.uk", london, "020 7946 0000 = +442079460000"},
		{"the language", "example.com", `<html lang="en-GB">` + london, "020 7946 0000 = +442079460000"},
		{"the domain before the language", "example.co.uk", `<html lang="de">` + london, "020 7946 0000 = +442079460000"},
		{"a domain that is sold to everyone", "example.io", london, "020 7946 0000"},
		{"another number", "example.com", `<a href="tel:+441134960000">Leeds</a>` + london, "020 7946 0000 = +442079460000"},
		{
			"addressCountry", "example.com",
			`<script type="application/ld+json">{"@type":"Store","address":{"addressLocality":"London","addressCountry":"GB"}}</script>` +
				london, "020 7946 0000 = +442079460000",
		},
		{"a North American number on a British site", "example.co.uk", "<p>Tel. (207) 946-0000</p>", "(207) 946-0000 = +12079460000"},
		{"a number that is set aside for drama", "example.co.uk", "<p>Tel. 01632 960000</p>", "01632 960000"},
		{"an unknown country", "example.com", "<p>Tel. +999 123 456 789</p>", "+999 123 456 789"},
	} {
		t.Run(test.name, func(t *testing.T) {
			lines := businessLines(t, "https://"+test.host+"/", test.html)
			if len(lines) == 0 || lines[len(lines)-1] != "phone text: "+test.want {
				t.Errorf("got %q, want %q last", lines, test.want)
			}
		})
	}
}

func TestBusinessFaxLinkIsNoPhone(t *testing.T) {
	got := businessLines(t, "https://example.com/",
		`<p>Tel: <a href="tel:+442079460000">020 7946 0000</a> Fax: <a href="tel:+442079460001">020 7946 0001</a></p>`)
	if diff := cmp.Diff([]string{"phone link: +442079460000 = +442079460000"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestBusinessResultIsEmptyRatherThanAbsent(t *testing.T) {
	extracted := businessRecord(t, "https://example.com/", "<p>Hello</p>").Extracted
	if len(extracted) != 1 || string(extracted[0].Value) != "{}" {
		t.Errorf("got %+v", extracted)
	}
}

func TestAnOlderReadingOfAnUnchangedPageIsReplaced(t *testing.T) {
	type details struct{ Misread bool }
	older := sitewalk.NewExtractor(business.ExtractorName, func(context.Context, *sitewalk.PageContent) (*details, error) {
		return &details{Misread: true}, nil
	})
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{})
	if err != nil {
		t.Fatal(err)
	}
	site := testsite.New(t, testsite.Routes{"/": testsite.HTML(`<p>Tel. <a href="tel:+442079460123">020 7946 0123</a>`)})
	var page storage.Page
	for _, extractor := range []sitewalk.Extractor{older, verify.BusinessExtractor()} {
		wiring := sitewalk.Wiring{Transport: site.Transport(), Extractors: []sitewalk.Extractor{extractor}}
		crawl, err := crawler.With(wiring).Crawl(t.Context(), "https://shop.example/")
		if err != nil {
			t.Fatal(err)
		}
		if page, err = crawl.Page(t.Context(), "/"); err != nil {
			t.Fatal(err)
		}
	}
	if len(page.Extracted) != 1 || !strings.Contains(string(page.Extracted[0].Value), "7946") {
		t.Errorf("the recrawl has %s, want the phone number", page.Extracted)
	}
}
