package redirects_test

import (
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestASiteInAFolderHasAHomepage(t *testing.T) {
	const host = "https://old.test"
	for _, c := range []struct{ from, to, base, lands, want string }{
		{"/blog/a", "/blog/b", "", "/blog/", "[homepage]"},
		{"/blog/a", "/blog/b", "", "/blog/index.html", "[homepage]"},
		{"/blog/a", "/blog/b", "", "/blog/?p=7", "[wrong_target]"},
		{"/blog/a", "/blog/", "", "/blog/", "[]"},
		{"/blog/a", "/blog/", "", "/blog", "[wrong_target]"},
		{"/a", "/blog/b", "", "/blog/", "[wrong_target]"},
		{"/a", "/blog/b", "/blog", "/blog", "[homepage]"},
		{"/blog/a", "", "", "/blog/", "[]"},
		{"/blog/a", "", "/blog", "/blog/", "[homepage]"},
		{"/blog/a", "", "/blog", "/blog/news/", "[]"},
	} {
		site := testsite.New(t, testsite.Routes{c.from: moved(c.lands), "*": testsite.HTML("A page")})
		pair, err := redirects.Pair{From: c.from, To: c.to}.Resolve(host+c.base, "")
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(checkAll(t, checkerOf(t, site, sitewalk.Wiring{}), pair)[0].Problems); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestARepeatedPairIsRequestedOnce(t *testing.T) {
	site := testsite.New(t, testsite.Routes{"/a": moved("/b"), "/b": testsite.HTML("A page")})
	pair := redirects.Pair{From: "old.test/a", To: "/b"}
	results := checkAll(t, checkerOf(t, site, sitewalk.Wiring{}), pair, pair)
	if n := len(site.Requests("/a")); n != 1 || !results[0].OK || !results[1].OK {
		t.Errorf("%d requests gave %+v", n, results)
	}
}

func TestOnePrivateSiteOpensNoOther(t *testing.T) {
	allowed, other := httptest.NewServer(testsite.HTML("A page")), httptest.NewServer(testsite.HTML("A page"))
	defer allowed.Close()
	defer other.Close()
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{})
	if err != nil {
		t.Fatal(err)
	}
	crawler = crawler.With(sitewalk.Wiring{TracePrivate: func(site string) bool { return "http://"+site == allowed.URL }})
	results := checkAll(t, crawler, redirects.Pair{From: allowed.URL + "/a"}, redirects.Pair{From: other.URL + "/a"})
	if !results[0].OK || results[1].Unknown != storage.ReasonPrivateAddress {
		t.Errorf("got %+v", results)
	}
}
