package service_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestWhatFirstShowsInACrawlOfSomeoneElsesIsStillTold(t *testing.T) {
	watch(t, func(w *watched) {
		edits := testsite.Routes{"/p1": shopPage("p1", ""), "/p2": http.NotFound}
		receiver := w.config.OnAlert
		w.config.OnAlert = nil
		w.crawlWith(edits)
		w.config.OnAlert = receiver
		w.wantTold("the next crawl", w.crawlWith(edits), "3 new errors and 1 lost page")
		equal(w.T, "the stored audit's baseline", w.lastAudit().Baseline, 2)
		w.wantTold("the one after", w.crawlWith(edits))
	})
}

func TestAnErrorThatOnlyMayBeNewIsToldOnceItIsConfirmed(t *testing.T) {
	watch(t, func(w *watched) {
		w.crawlWith(testsite.Routes{"/p1": testsite.Status(http.StatusUnauthorized)})
		w.wantTold("its first sight", w.crawlWith(untitled()))
		w.wantTold("its second", w.crawlWith(untitled()), "1 new error")
		w.wantTold("its third", w.crawlWith(untitled()))
	})
}

func TestAnArchiveThatGoesWithItsPostIsNoLostPage(t *testing.T) {
	watch(t, func(w *watched) {
		var links strings.Builder
		for i := range shopPages {
			fmt.Fprintf(&links, `<a href="/p%d">Product %d</a> `, i, i)
		}
		w.crawlWith(testsite.Routes{
			"/p1":   testsite.HTML(`<title>Product 1</title><h1>p1</h1><a href="/tag/hats/">Hats</a> <a href="/post">A post</a>` + links.String()),
			"/post": shopPage("post", "A post"),
			"/tag/hats/": testsite.HTML(`<title>Hats</title><body class="archive tag"><main><h1>Tag: hats</h1>` +
				`<article><h2><a href="/post">A post on hats</a></h2><p>What it begins with.</p></article></main>`),
		})
		got := w.crawlWith(nil)
		w.wantTold("the post's removal", got, "1 lost page")
		equal(w.T, "the example", got[0].Reasons[0].Examples[0].Message, "Nothing leads there any more")
	})
}
