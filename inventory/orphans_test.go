package inventory_test

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func orphanage(robots string) Routes {
	return Routes{
		"/robots.txt": Text(robots), "/sitemap.xml": Sitemap(origin+"/orphan", origin+"/thanks", origin+"/moved"),
		"/": Links("/a", "/private"), "/a": HTML(`<link rel="alternate" hreflang="de" href="/de"><p>A`), "/private": HTML("<p>Private"),
		"/orphan": Links("/cut-off"), "/cut-off": HTML("<p>Cut off"), "/thanks": HTML(noindexTag), "/de": HTML("<p>Deutsch"),
		"/moved": Redirect("/landed"), "/landed": HTML("<p>Landed"),
	}
}

func TestOrphansAreSortedWithHowTheyWereFound(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		report, err := f.Orphans(f.Context(), f.crawl(orphanage("")), inventory.OrphanOptions{})
		f.must(err)
		lines := func(pages []inventory.Orphan) (lines []string) {
			for _, page := range pages {
				lines = append(lines, page.URL+" "+string(page.FoundBy))
			}
			return lines
		}
		wantLines(f.T, lines(report.Orphans), "/de reference", "/landed redirect", "/orphan sitemap")
		wantLines(f.T, lines(report.Unreachable), "/cut-off link")
		wantLines(f.T, lines(report.NotIndexable), "/thanks sitemap")
	})
}

func TestAPageThatFailsForNowMayHaveTheMissingLinks(t *testing.T) {
	for status, want := range map[int]string{
		503: "/list failed to load, and any links there are not known",
		408: "/list failed to load, and any links there are not known",
		404: "",
	} {
		f := newFixture(t, memory.New())
		crawl := f.crawl(Routes{
			"/sitemap.xml": Sitemap(origin + "/post"), "/": Links("/list"), "/list": Status(status), "/post": Links("/"),
		})
		report, err := f.Orphans(t.Context(), crawl, inventory.OrphanOptions{})
		f.must(err)
		links, err := f.InboundLinks(t.Context(), crawl, "/post", inventory.LinkOptions{})
		f.must(err)
		if len(report.Orphans) != 1 || report.Certain != (want == "") || report.Unknown != want || links.Unknown != want {
			t.Errorf("with %d: %+v and %+v", status, report, links)
		}
	}
}

func TestOrphansAreCertainOnlyIfEveryLinkWasSeen(t *testing.T) {
	for name, test := range map[string]struct {
		options         sitewalk.Options
		robots, unknown string
		caveat          bool
	}{
		"complete":             {},
		"disallowed for all":   {robots: "User-agent: *\nDisallow: /private", caveat: true},
		"disallowed for us":    {robots: "User-agent: SitewalkBot\nDisallow: /private", unknown: "robots.txt keeps this crawler"},
		"capped":               {options: sitewalk.Options{MaxPages: 4}, unknown: "page limit"},
		"with a part left out": {options: sitewalk.Options{Exclude: []string{"private"}}, unknown: "patterns left URLs out"},
		"without sitemaps":     {options: sitewalk.Options{Order: sitewalk.OrderLinksOnly}, unknown: "did not look for sitemaps"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, memory.New())
			report, err := f.Orphans(t.Context(), f.crawlWith(test.options, orphanage(test.robots)), inventory.OrphanOptions{})
			f.must(err)
			if report.Certain != (test.unknown == "") || !strings.Contains(report.Unknown, test.unknown) ||
				(report.Caveat != "") != test.caveat {
				t.Errorf("got %+v", report)
			}
		})
	}
}
