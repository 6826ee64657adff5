package sitewalk_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestNearDuplicatesAreTheSameWhetherTextIsWholeOrCut(t *testing.T) {
	text := prose(1, 600)
	scenario(t, "as the limit comes and goes", func(w *world) {
		w.serve(Routes{
			"/": Links("/a", "/b", "/c", "/d"), "/a": HTML(text), "/b": HTML(text + " and more"), "/c": HTML(text + "!"),
			"/d": HTML(text[:200] + prose(2, 600)),
		})
		first := w.page(w.crawl(), "/a").Blobs
		for _, limit := range []int{0, 100, 0} {
			w.options.MaxTextBytes = limit
			crawl := w.crawl()
			blobs := w.page(crawl, "/a").Blobs
			equal(w.T, "pages in a group", crawl.Summary.DuplicatePages, 3)
			equal(w.T, "is brief", codec.IsBrief(blobs.Signature), limit == 0)
			equal(w.T, "same signature", codec.SameSignature(blobs, first), true)
		}
	})
}
