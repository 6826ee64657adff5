package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestTheSiteTellsItsTemplateFromWhatPagesShare(t *testing.T) {
	const (
		products = 60
		welcome  = "We have been growing old kinds of fruit on the same hillside for three generations, and we post to the whole country."
		thanks   = "Everything that we sell is picked by hand, and is cooked in small pans on the day on which it was picked."
	)
	for name, frame := range map[string]string{
		"bare":       `<p>` + welcome + `</p>%s<p>` + thanks + `</p>`,
		"in divs":    `<div><p>` + welcome + `</p></div><div>%s</div><div><p>` + thanks + `</p></div>`,
		"a landmark": `<div>` + welcome + `</div><main>%s</main><div>` + thanks + `</div>`,
	} {
		t.Run(name, func(t *testing.T) {
			routes := testsite.Routes{}
			var links strings.Builder
			product := func(i int) (title, about string) {
				about = fmt.Sprintf("Batch %d was made from the quinces of row %d, which ripen late.", i, 7*i)
				return fmt.Sprint("Jelly number ", i), about
			}
			for i := range products {
				title, about := product(i)
				main := "<h1>" + title + "</h1><p>Contains sugar.</p><p>" + about + "</p><p>$19.99</p>"
				routes[fmt.Sprint("/", i)] = testsite.HTML(fmt.Sprintf(frame, main))
				fmt.Fprintf(&links, `<li><a href="/%d">%s</a>`, i, title)
			}
			routes["/"] = testsite.HTML(fmt.Sprintf(frame, "<div><h1>Shop</h1><p>All our jars</p></div><ul>"+links.String()+"</ul>"))
			crawler, err := sitewalk.New(memory.New(), sitewalk.Options{})
			if err != nil {
				t.Fatal(err)
			}
			wiring := sitewalk.Wiring{Transport: testsite.New(t, routes).Transport()}
			crawl, err := crawler.With(wiring).Crawl(t.Context(), "https://example.com")
			if err != nil {
				t.Fatal(err)
			}
			texts := map[string]string{}
			for page, err := range crawl.AllMainContent(t.Context()) {
				if err != nil {
					t.Fatal(err)
				}
				texts[strings.TrimPrefix(page.URL, "https://example.com")] = page.Text
			}
			title, about := product(3)
			if want := title + "\nContains sugar.\n" + about + "\n$19.99"; texts["/3"] != want {
				t.Errorf("got %q, want %q", texts["/3"], want)
			}
			home := texts["/"]
			if strings.Count(home, "Jelly") != products || strings.Contains(home, welcome) || strings.Contains(home, thanks) {
				t.Errorf("the listing is %q", home)
			}
		})
	}
}
