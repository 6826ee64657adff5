package dashboard

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// forum has a homepage, a post, and a form to reply to that. The last two link to a dead URL.
func forum() testsite.Routes {
	return testsite.Routes{
		"/": testsite.Links("/talk/a"),
		"/talk/a": testsite.HTML(`<title>Bells | Forum</title><main><h1>Bells</h1><h2>Ringing</h2><p>Pull the rope.
			<a href="/gone">Old</a> <a href="/talk/reply/7" rel="nofollow">Reply</a></main>`),
		"/talk/reply/7": testsite.HTML(`<title>Reply</title><meta name="robots" content="noindex"><form></form><a href="/gone">Old</a>`),
	}
}

func TestUtilityPagesAreCountedApartOnEveryScreen(t *testing.T) {
	f := newFixture(t, forum(), Config{}).crawled(shop)
	f.page(address("segments", shop)).sendWith("name", "Talk", "patterns", "/talk/").follow().
		says("Talk /talk/ 1 page", "Of the 2 pages", "1 page and 1 utility page")
	f.page(address("findings", shop) + "&segment=Talk").says("Pages read 1")
	f.page(address("exclusions", shop)).sendWith("exclude", "/talk/reply/", "action", "preview").
		says("keep 2 of the 2 pages", "0 pages and 1 utility page")
	f.page(address("fields", shop)).sendWith("expr", "title", "action", "preview").says("of 2 pages")
	f.page(pageAt(shop, "/gone")).says("2 links, with 1 on utility pages", "/talk/reply/7 Utility page")
}

func TestAPageIsNamedOnceByItsTitle(t *testing.T) {
	f := newFixture(t, forum(), Config{}).crawled(shop)
	page := f.page(address("search", shop) + "&q=rope").says("Bells | Forum Ringing").click("Bells | Forum")
	if heading := textOf(page.says("On the site http://" + shop + "/talk/a").all("h2")[0]); heading != "Bells | Forum" {
		t.Errorf("the heading is %q", heading)
	}
}

func TestARespellingIsToldBeforeItsResults(t *testing.T) {
	f := newFixture(t, forum(), Config{}).crawled(shop)
	f.page(address("search", shop) + "&q=rimging").says(`so the search is for "ringing". Bells | Forum`)
}

func TestFindingsListTheCausesInTheOverviewsOrder(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	crawl, err := archive.New(f.service.Store()).Crawl(t.Context(), shop, 1)
	must(t, err)
	result, err := audit.Load(t.Context(), f.service.Store(), crawl)
	must(t, err)
	var got, want []string
	for _, group := range result.Groups() {
		for _, cause := range group.Causes {
			want = append(want, cause.ID)
		}
	}
	for offset := 0; offset < len(want); offset += findingsRows {
		for _, row := range f.page(fmt.Sprint(address("findings", shop), "&causes=", offset)).all("li") {
			if id, isCause := strings.CutPrefix(attribute(row, "id"), "cause-"); isCause {
				got = append(got, id)
			}
		}
	}
	if len(got) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
