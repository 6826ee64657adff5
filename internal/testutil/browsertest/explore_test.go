package browsertest

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestExploringACrawl(t *testing.T) {
	browser := Launch(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"from a segment to a page and its dead image": segmentToPageToChecks,
		"search without its embedder, to a passage":   searchToPassage,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

// openRecipes shows the dashboard of a checked site on a narrow phone. Its long page has markup and a long word in its text.
func openRecipes(browser context.Context, t *testing.T, embedder embed.Embedder) (_ Tab, root string) {
	t.Helper()
	var page strings.Builder
	fmt.Fprintf(&page, `<title>Rye bread</title><main><h1>Rye</h1><img src="/rye.png" alt="A loaf"><p>&lt;img src=x&gt; %s`,
		strings.Repeat("long", 40))
	for i := range 30 {
		fmt.Fprintf(&page, `<h2 id="step-%d">Step %[1]d</h2><p>Fold the dough with the tool%[1]dx, and let it rest for a while.`, i)
	}
	store := crawled(t, Routes{
		"/": Links("/recipes/caf%C3%A9", "/about"), "/recipes/caf%C3%A9": HTML(page.String()), "/about": HTML("<title>About</title>Us"),
		"*": Status(http.StatusNotFound),
	}, sitewalk.Options{Check: []storage.Check{storage.CheckAssets}, Gap: time.Millisecond}).store
	_, err := segment.Add(t.Context(), store, shop, segment.Segment{Name: "Recipes", Patterns: []string{"/recipes/"}})
	must(t, err)
	inv := inventory.New(store, inventory.Config{Embedder: embedder})
	svc, err := service.New(store, service.Config{Pipeline: service.PipelineConfig{Inventory: inv}})
	must(t, err)
	return openDashboard(browser, t, svc, narrowPhone)
}

// awaitFitting waits for a page with some words, and checks that it is no wider than the window.
func awaitFitting(b Tab, selector, words string) {
	b.t.Helper()
	b.Await(shown(selector, words))
	b.Expect(`document.documentElement.scrollWidth > document.documentElement.clientWidth && location.href`, "false")
}

func segmentToPageToChecks(browser context.Context, t *testing.T) {
	b, root := openRecipes(browser, t, nil)
	b.Do(chromedp.Navigate(root + "findings?key=" + shop))
	awaitFitting(b, "#templates", "notices")
	b.Shows(`.contents [aria-current]`, "Findings")
	activate(b, "#segments tbody a")
	awaitFitting(b, "h2", `The segment "Recipes"`)
	b.Counts("#pages tbody tr", 1)
	b.Expect(`new URL(document.querySelector("#causes .rows a").href).searchParams.get("segment")`, "Recipes")

	activate(b, "#pages tbody a")
	awaitFitting(b, "#passages", "<img src=x>")
	b.Counts("main img", 0)
	b.Press("#bots summary", kb.Enter)
	awaitFitting(b, "#bots", "OAI-SearchBot")

	activate(b, `#facts a[href^="checks"]`)
	awaitFitting(b, "#urls .rows", "/rye.png")
	b.Shows("#urls .rows", "HTTP 404")
	b.Shows("#unchecked", "did not check outside links")
}

func searchToPassage(browser context.Context, t *testing.T) {
	api := &embedtest.Server{}
	api.FailAll(embedtest.NoQuota)
	b, root := openRecipes(browser, t, api.Client(t, embed.Config{}))
	b.Do(chromedp.Navigate(root + "search?key=" + shop + "&mode=semantic"))
	b.Await(`document.activeElement.name === "q"`)
	b.Press("[name=q]", "tool27x")
	activate(b, "[name=q]")
	awaitFitting(b, "#fallback", "match by words alone")
	b.Shows(".hit", "Step 27")
	activate(b, ".hit > a")
	b.Await(shown("#sought", "tool27x"))
	b.Await(`document.getElementById("sought").getBoundingClientRect().bottom <= innerHeight`)

	b.Do(chromedp.Navigate(root + "search?key=" + shop))
	b.Await(`document.activeElement.name === "q"`)
	b.Press("[name=q]", shop+"/recipes/caf%c3%a9#step-2")
	activate(b, "[name=q]")
	b.Await(shown("#facts", "Rye bread"))
}
