package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

const feltPage = `<nav><a href="/">Home</a></nav><main><h1>Felt</h1>` +
	`<p>Our felt is pressed from wool in the workshop, and keeps its shape in <a href="rain">the rain</a> for many years.</p></main>`

func ExampleMainContent() {
	page := `<title>Felt hats</title><nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>
		<main><h1>Felt hats</h1><p>Each is pressed from <em>one</em> piece of wool, and shaped by hand over steam.
		<h2 id="care">Care</h2><p>Let a wet hat dry away from any heat, and then <a href="brushes">brush it</a> gently.</main>
		<footer>© Acme</footer>`
	content, err := sitewalk.MainContent("https://example.com/hats/felt", []byte(page))
	if err != nil {
		panic(err)
	}
	fmt.Println(content.Markdown)
	fmt.Println(content.Passages[1].Headings, content.Passages[1].Anchor)
	// Output:
	// # Felt hats
	//
	// Each is pressed from *one* piece of wool, and shaped by hand over steam.
	//
	// ## Care
	//
	// Let a wet hat dry away from any heat, and then [brush it](https://example.com/hats/brushes) gently.
	// [Felt hats Care] care
}

func TestMainContentOfAPageAlone(t *testing.T) {
	const canonical = `<link rel="canonical" href="https://a.test/hats/felt">`
	for name, test := range map[string]struct{ url, head, wantURL, wantTitle, wantLink string }{
		"a URL":            {"HTTPS://b.test/x/#top", canonical, "https://b.test/x/", "Felt", "[the rain](https://b.test/x/rain)"},
		"a canonical":      {"", canonical, "https://a.test/hats/felt", "Felt", "[the rain](https://a.test/hats/rain)"},
		"a base":           {"", `<base href="https://a.test/b/">`, "https://a.test/b/", "Felt", "[the rain](https://a.test/b/rain)"},
		"no absolute URL":  {"", `<base href="/b/"><link rel="canonical" href="felt">`, "", "Felt", "in the rain for"},
		"another charset":  {"", "<meta charset=iso-8859-2><title>\xa3\xf3d\xbc</title>", "", "Łódź", ""},
		"an empty title":   {"", "<title> </title>", "", "Felt", ""},
		"a banner's title": {"", "<header><nav><h2>Acme</h2></nav></header>", "", "Felt", ""},
	} {
		got, err := sitewalk.MainContent(test.url, []byte(test.head+feltPage))
		if err != nil || got.URL != test.wantURL || got.Title != test.wantTitle || !strings.Contains(got.Markdown, test.wantLink) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if _, err := sitewalk.MainContent("/felt", []byte(feltPage)); !errors.Is(err, sitewalk.ErrInvalid) {
		t.Errorf("a relative URL gave %v", err)
	}
}

func TestEveryWayToMainContentAgrees(t *testing.T) {
	scenario(t, "one page", func(w *world) {
		want, err := sitewalk.MainContent(origin, []byte(feltPage))
		w.must(err)
		byHand, err := (&sitewalk.PageContent{Page: storage.Page{URL: origin + "/"}, HTML: []byte(feltPage)}).MainContent()
		w.must(err)
		equal(w.T, "made by hand", byHand, want)

		extractor := func(name string, inputs sitewalk.Inputs, wantErr error) sitewalk.Extractor {
			return sitewalk.NewExtractor(name, func(_ context.Context, page *sitewalk.PageContent) (*bool, error) {
				got, err := page.MainContent()
				if !errors.Is(err, wantErr) || err == nil && got.Markdown != want.Markdown {
					w.Errorf("the extractor of %s got %q, %v", name, got.Markdown, err)
				}
				return new(true), nil
			}).WithInputs(inputs)
		}
		w.wiring.Extractors = []sitewalk.Extractor{
			extractor("HTML", sitewalk.Inputs{HTML: true}, nil), extractor("text", sitewalk.Inputs{Text: true}, sitewalk.ErrInvalid),
		}
		crawl := w.serve(testsite.Routes{"/": testsite.HTML(feltPage)}).crawl()
		equal(w.T, "extractors that ran", len(w.page(crawl, "/").Extracted), 2)
		stored, err := crawl.MainContent(w.Context(), w.page(crawl, "/"))
		w.must(err)
		equal(w.T, "stored", stored, want)
		equal(w.T, "all", collect(w.T, crawl.AllMainContent(w.Context())), []storage.MainContent{want})
		if _, err := crawl.MainContent(w.Context(), w.page(crawl, "/rain")); !errors.Is(err, storage.ErrNotFound) {
			w.Errorf("a broken URL gave %v", err)
		}
	})
	scenario(t, "a site read", func(w *world) {
		w.options.Keep = sitewalk.KeepMinimal
		crawl := w.serve(testsite.Routes{"/": testsite.HTML(feltPage)}).crawl()
		_, err := crawl.MainContent(w.Context(), w.page(crawl, "/"))
		wantError(w.T, err, "keeps no content")
	})
}
