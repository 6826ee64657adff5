package sitewalk_test

import (
	"fmt"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestALostSessionChangesNothing(t *testing.T) {
	for _, left := range []int{0, 5} {
		scenario(t, fmt.Sprint("after ", left, " pages"), func(w *world) {
			site := newMembers(20, 20+left)
			site.turnAway = testsite.Status(301, "Location: /login")
			w.options.MaxInFlight = 1 // So that the first pages are the ones served.
			w.fillJar("sid=" + firstSession)
			before := w.serve(site.routes()).crawl()
			changes, err := inventory.New(w.store, inventory.Config{}).Changes(w.Context(), before, w.crawl())
			w.must(err)
			equal(w.T, "has entries", len(changes.Entries) > 0, true)
			for _, change := range changes.Entries {
				equal(w.T, change.Summary, change.Kind, inventory.ChangeUnknown)
			}
		})
	}
}

func TestAPermanentRedirectToTheLoginIsNoMove(t *testing.T) {
	scenario(t, "for a crawl that signs in", func(w *world) {
		w.fillJar("sid=" + firstSession)
		routes := newMembers(5, -1).routes("/report")
		routes["/report"] = testsite.InTurn(testsite.HTML("The report"), testsite.Status(301, "Location: /login"))
		w.serve(routes).crawl()
		crawl := w.crawl()
		equal(w.T, "outcome", w.page(crawl, "/report").Outcome, storage.OutcomeRedirect)
		equal(w.T, "missed", crawl.Assessment.Missed, "/report redirected to other content")
	})
}
