package redirects_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func wantCaveat(t *testing.T, plan *redirects.Plan, words string) {
	t.Helper()
	if !strings.Contains(strings.Join(plan.Caveats, " "), words) {
		t.Errorf("the caveats %q lack %q", plan.Caveats, words)
	}
}

func TestAMigrationThatDropsMostPagesNeedsNoAcceptance(t *testing.T) {
	before, want := testsite.Routes{}, map[string]string{"/between": "/after"}
	for i := range 40 {
		before[fmt.Sprint("/old-", i)] = article(fmt.Sprint("Post ", i), prose(i+1, 100))
		want[fmt.Sprint("/old-", i)] = ""
	}
	want["/old-0"] = "/after"
	plan := planAfter(t, before, testsite.Routes{"/between": before["/old-0"]}, testsite.Routes{"/after": before["/old-0"]})
	wantTargets(t, plan, want)
	wantCaveat(t, plan, "Crawl 3 is suspect")
}

func TestAnOutageIsNoMigration(t *testing.T) {
	notice := testsite.HTML("<title>Back soon</title><p>We are down for maintenance.")
	for name, routes := range map[string]testsite.Routes{
		"a notice":        {"*": notice},
		"led to a notice": {"*": testsite.Redirect("/503.html"), "/503.html": notice},
		"a lone homepage": {"/": withHome(testsite.Routes{})["/"]},
	} {
		store := memory.New()
		crawlSite(t, store, shop, withHome(testsite.Routes{}), sitewalk.Options{})
		crawl := crawlSite(t, store, shop, routes, sitewalk.Options{})
		if plan, err := redirects.Suggest(t.Context(), store, crawl, redirects.SuggestOptions{}); err == nil {
			t.Errorf("%s gave %+v", name, plan)
		}
	}
}

func TestFilesAreMatchedByNameAndSize(t *testing.T) {
	pdf := func(size int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/pdf")
			w.Header().Set("Content-Length", fmt.Sprint(size))
			fmt.Fprint(w, strings.Repeat("x", size))
		}
	}
	plan := planAfter(t, testsite.Routes{
		"/a/manual.pdf": pdf(10), "/a/prices.pdf": pdf(20), "/a/terms.pdf": pdf(30), "/2023/report.pdf": pdf(40), "/2024/report.pdf": pdf(40),
		"/a/done.pdf": pdf(50),
	}, testsite.Routes{
		"/b/Manual.pdf": pdf(10), "/c/manual.pdf": pdf(11), "/b/prices.pdf": pdf(21), "/2024/report.pdf": pdf(40),
		"/a/done.pdf": moved("/b/done.pdf"), "/b/done.pdf": pdf(50),
	})
	wantTargets(t, plan, map[string]string{
		"/a/manual.pdf": "/b/Manual.pdf", "/a/prices.pdf": "?/b/prices.pdf", "/a/terms.pdf": "", "/2023/report.pdf": "",
	})
}

func TestRulesThatWorkAreCounted(t *testing.T) {
	post := article("Descaling", prose(1, 200))
	wantCaveat(t, planAfter(t, testsite.Routes{"/a": post}, testsite.Routes{"/a": moved("/b"), "/b": post}), "1 old URL that")
}

func TestAListInBetweenHidesNoMove(t *testing.T) {
	store, post := memory.New(), article("Descaling", prose(1, 200))
	before := withHome(testsite.Routes{"/a": post})
	before["/unlinked"] = article("Offer", prose(2, 200))
	crawlSite(t, store, shop, before, sitewalk.Options{})
	crawlSite(t, store, shop, before, sitewalk.Options{URLs: []string{shop + "/a", shop + "/unlinked"}})
	plan := planOf(t, store, crawlSite(t, store, shop, withHome(testsite.Routes{"/b": post}), sitewalk.Options{}), redirects.SuggestOptions{})
	wantTargets(t, plan, map[string]string{"/a": "/b"})
	if len(plan.Unknown) != 1 || plan.Unknown[0].URL != shop+"/unlinked" {
		t.Errorf("unknown: %v", plan.Unknown)
	}
}
