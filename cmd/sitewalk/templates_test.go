package main

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/blogtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

// crawlBlog crawls the blog, and names a segment with one post and one product. It returns the site's URL, and a way to replace it.
func crawlBlog(t *testing.T) (url, summary string, routes *atomic.Pointer[testsite.Routes]) {
	routes = new(atomic.Pointer[testsite.Routes])
	routes.Store(new(blogtest.Site()))
	url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler := (*routes.Load())[r.URL.RequestURI()]
		if handler == nil {
			handler = http.NotFound
		}
		handler(w, r)
	}))
	summary = succeed(t, "crawl "+url)
	wantText(t, succeed(t, "segment add firsts /1$"), "It has 2 pages of crawl 1.")
	return url, summary, routes
}

// column returns the distinct values of one column of an export, in order, with URLs as paths.
func column(t *testing.T, url, line, name string) string {
	t.Helper()
	values := map[string]bool{}
	for _, row := range decode[map[string]any](t, succeed(t, "export "+line)) {
		values[strings.TrimPrefix(fmt.Sprint(row[name]), url)] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(values)), " ")
}

func TestTemplatesAgreeWithFilteredFindings(t *testing.T) {
	_, summary, _ := crawlBlog(t)
	wantText(t, summary, "17 pages and ", "Other URLs       1 broken\n", "12 that are not content, in 1 pattern", "post (12), product (4)")
	wantText(t, succeed(t, "templates"), "TEMPLATE", "SEGMENT", "product, such as /shop/", "--exclude '")

	breakdown := decode[audit.Breakdown](t, succeed(t, "templates --json"))[0]
	parts := map[string]audit.Health{"": breakdown.Whole, "--segment firsts": breakdown.Segments[0].Health}
	for _, template := range breakdown.Templates {
		parts["--template "+template.Name] = template.Health
	}
	for filter, want := range map[string]int{"": 17, "--template post": 12, "--template product": 4, "--segment firsts": 2} {
		health, faulty := parts[filter], map[string]bool{}
		rows := decode[audit.Finding](t, succeed(t, "export findings "+filter))
		for _, row := range rows {
			if row.Template != "" && row.Severity.AtLeast(audit.Warning) {
				faulty[row.URL] = true
			}
		}
		if health.Pages != want || health.Healthy != want-len(faulty) || len(faulty) == 0 {
			t.Errorf("%q has %d of %d pages healthy, want all but %d of %d", filter, health.Healthy, health.Pages, len(faulty), want)
		}
		causes := decode[[]audit.Cause](t, succeed(t, "findings --json "+filter))[0]
		pages := decode[inventory.PageList](t, succeed(t, "pages --json "+filter))[0]
		if len(causes) != health.Errors+health.Warnings+health.Notices || causes[0].ID != health.Worst[0].ID ||
			audit.CountFindings(causes) != health.Findings || len(rows) != health.Findings || pages.Total != health.Pages {
			t.Errorf("%q has %d causes, %d findings and %d pages, but the health %+v", filter, len(causes), len(rows), pages.Total, health)
		}
	}
}

func TestEveryTableAndListTakesAFilter(t *testing.T) {
	url, _, _ := crawlBlog(t)
	for table, name := range map[string]string{"pages": "url", "links": "source", "findings": "url", "content": "url", "passages": "url"} {
		for filter, want := range map[string]string{" --segment FIRSTS": "/blog/1 /shop/1", " --segment firsts --template post": "/blog/1"} {
			if got := column(t, url, table+filter, name); got != want {
				t.Errorf("%s has %s, want %s", table+filter, got, want)
			}
		}
	}
	for _, table := range []string{"pages", "findings"} {
		if got := column(t, url, table+" --segment firsts", "template"); got != "post product" {
			t.Errorf("%s has the templates %s", table, got)
		}
	}
	for _, mode := range []string{"", " --hybrid", " --passages"} {
		hits := decode[[]inventory.Page](t, succeed(t, "search saddles --json --template product --limit 3 --offset 2"+mode))[0]
		if len(hits) != 2 || hits[0].Template != "product" || hits[1].Template != "product" {
			t.Errorf("search%s found %+v", mode, hits)
		}
	}
	wantText(t, succeed(t, "findings link.broken --template home"), "link.broken: passed")
	wantText(t, succeed(t, "page /shop/1"), "Template", "product")
	wantText(t, succeed(t, "pages"), "--utility adds")
	wantText(t, succeed(t, "pages --utility --prefix /login"), "(utility)")
}

func TestAnUnknownNameListsTheKnownOnes(t *testing.T) {
	crawlBlog(t)
	for _, line := range []string{"findings", "pages", "search saddles", "export links", "export findings", "export content", "report r.html"} {
		for flag, want := range map[string]string{"--template": `it has "post", "product" and "home"`, "--segment": `it has "firsts"`} {
			code, stdout, stderr := command(t, "", append(strings.Fields(line), flag, "nope")...)
			if code != exitUsage || stdout != "" || !strings.Contains(stderr, want) {
				t.Errorf("%s %s: exit code %d, output %q and %s", line, flag, code, stdout, stderr)
			}
		}
	}
	if _, err := os.Stat("r.html"); err == nil {
		t.Error("a report was written")
	}
	succeed(t, "segment remove firsts")
	wantText(t, succeed(t, "segment list"), "There are no segments")
}

func TestChangesToATemplateFollowItsPages(t *testing.T) {
	url, _, routes := crawlBlog(t)
	later := blogtest.Site()
	later["/blog/5"] = blogtest.Page("/blog/5", "product", `<a rel=nofollow href="/login?back=5">Log in</a>`)
	later["/shop/3"] = blogtest.Page("/shop/3", "product", "Now in red and in green.")
	delete(later, "/shop/2")
	routes.Store(&later)
	succeed(t, "crawl "+url)
	for template, want := range map[string][]string{
		"post": {"removed /blog/5"}, "product": {"removed /shop/2", "changed /shop/3", "added /blog/5"},
	} {
		var got []string
		for _, row := range decode[struct{ Change, URL string }](t, succeed(t, "export content --since 1 --template "+template)) {
			got = append(got, row.Change+" "+strings.TrimPrefix(row.URL, url))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", template, got, want)
		}
	}
}
