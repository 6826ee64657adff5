package dashboard

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const bakeryPosts = 30

// bakery has posts that share a logo and a dead link, a long guide, a page of each outcome, and an empty shell.
func bakery() testsite.Routes {
	guide := `<html lang="en"><title>The guide &lt;b&gt;</title><meta name="description" content="All about loaves.">
		<meta name="author" content="Ann Baker"><meta property="article:published_time" content="2020-03-04T10:00:00Z">
		<link rel="canonical" href="/caf%C3%A9"><nav>Menu words</nav><main><h1>Loaves</h1><p class="price">&lt;img src=x&gt; costs 4 pounds.`
	var steps strings.Builder
	for i := range 2 * passagesShown {
		fmt.Fprintf(&steps, `<h2 id="step-%d">Step %[1]d</h2><p>Now fold the dough with the tool%[1]dx, and let it rest for a while.`, i)
	}
	links := []string{"/caf%C3%A9", "/old", "/gone", "/app", "/private/a", "/hidden", "/away"}
	routes := testsite.Routes{
		"/robots.txt":     testsite.Text("User-agent: *\nDisallow: /private\n\nUser-agent: OAI-SearchBot\nDisallow: /caf\n"),
		"/caf%C3%A9":      testsite.HTML(guide + steps.String() + "</main>"),
		"/old":            testsite.Redirect("/caf%C3%A9"),
		"/away":           testsite.Redirect("http://other.test/fine"),
		"/app":            testsite.HTML(`<title>App</title><div id="root"></div><script src="/app.js"></script>`),
		"/hidden":         testsite.HTML(`<title>Hidden</title><meta name="robots" content="noindex"><p>Not for engines.`),
		"/app.js":         testsite.Respond(http.StatusOK, "start()", "Content-Type", "text/javascript"),
		"other.test/fine": testsite.HTML("Fine"),
		"other.test/shy":  testsite.Status(http.StatusForbidden),
	}
	for i := range bakeryPosts {
		path := fmt.Sprintf("/posts/post-%d", i)
		links = append(links, path)
		routes[path] = testsite.HTML(fmt.Sprintf(`<title>Post %d</title><article><h1>Post %[1]d</h1><img src="/logo.png" alt="Logo">
			<p>News number %[1]d. <a href="/gone">Old news</a> <a href="http://other.test/shy">A friend</a></article>`, i))
	}
	routes[shop+"/"] = testsite.Links(links...)
	return routes
}

func pageAt(key, typed string) string { return address("page", key, "url", typed) }

func TestFindingsCountAsTheCommandDoes(t *testing.T) {
	f := newFixture(t, bakery(), Config{}).crawled(shop)
	ctx, store := t.Context(), f.service.Store()
	_, err := segment.Add(ctx, store, shop, segment.Segment{Name: "News & views", Patterns: []string{"/posts/post-1"}})
	must(t, err)
	crawl, err := archive.New(store).Crawl(ctx, shop, 1)
	must(t, err)
	result, err := audit.Load(ctx, store, crawl)
	must(t, err)
	breakdown, err := result.Breakdown(ctx, store, crawl)
	must(t, err)

	whole := f.page(address("site", shop)).click("Findings")
	agrees := func(page answer, health audit.Health) {
		t.Helper()
		page.says(
			fmt.Sprint("Errors ", health.Errors), fmt.Sprint("Warnings ", health.Warnings), fmt.Sprint("Notices ", health.Notices),
			fmt.Sprint("Pages read ", health.Pages), textutil.Plural(health.Errors+health.Warnings+health.Notices, "cause"),
		)
	}
	agrees(whole, breakdown.Whole)
	for _, template := range breakdown.Templates {
		whole.says(fmt.Sprintf("%s %d %d", template.Pattern, template.Pages, template.Indexable))
		agrees(f.page(address("findings", shop)+"&template="+url.QueryEscape(template.Name)), template.Health)
	}
	part := whole.click("News & views").says(`The segment "News & views"`, "11 pages").lacks("Post 2")
	agrees(part, breakdown.Segments[0].Health)
	for _, next := range []answer{part.click("Report on this part"), part.click(result.Rule("link.broken").Title)} {
		if got := next.from.Query().Get("segment"); got != "News & views" {
			t.Errorf("%s is not about the segment", next.from)
		}
	}
	part.click("Post 12").says("News number 12")
}

func TestFindingsComeInPartsAndLeadOn(t *testing.T) {
	f := newFixture(t, bakery(), Config{}).add(shop, service.Settings{})
	for _, route := range []string{"findings", "page", "checks"} {
		f.page(address(route, shop)).says("Nothing to show yet").click("Go to the overview")
	}
	findings := address("findings", shop)
	f.work().page(findings).says("34 pages", "Name the first")
	f.page(findings+"&pages=9999").says("Previous", "/posts/post-9").lacks("The guide")
	f.get(findings+"&template=absent").is(http.StatusNotFound).says("has no template or segment “absent”", "Templates")
	f.get(findings + "&crawl=9").is(http.StatusNotFound)
}
