package service_test

import (
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestARegressedFixIsJudgedByWhatItCovers(t *testing.T) {
	watch(t, func(w *watched) {
		w.crawlWith(untitled())
		faulty := w.lastAudit()
		must(audit.OpenFixWithReach(w.Context(), w.store, faulty, "title.missing", "", audit.ReachShown))(w.T)
		w.crawlWith(nil)
		three := testsite.Routes{"/p0": shopPage("p0", ""), "/p1": shopPage("p1", ""), "/p2": shopPage("p2", "")}
		got := w.crawlWith(three)
		w.wantTold("its return among others", got, "3 new errors and 1 regressed fix")
		equal(w.T, "the example", got[0].Reasons[1].Examples[0].URL, "https://shop.test/p1")

		must(audit.WaiveWithReach(w.Context(), w.store, faulty, "title.missing", "by design", time.Now().Add(day), audit.ReachShown))(w.T)
		w.crawlWith(nil)
		w.wantTold("its waived return among others", w.crawlWith(three), "2 new errors")
	})
}
