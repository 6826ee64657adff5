package report

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// measured surveys the crawl, with a stand-in for the Chrome UX Report that has the metrics
// for requests that hold some text.
func (f *fixture) measured(metricsFor map[string]string) *fixture {
	f.t.Helper()
	api := New(f.t, Routes{"*": func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body) // An unread query matches nothing.
		for text, metrics := range metricsFor {
			if strings.Contains(string(query), text) {
				Respond(http.StatusOK, `{"record":{"metrics":{`+metrics+`}}}`)(w, r)
				return
			}
		}
		Respond(http.StatusNotFound, `{"error":{"code":404,"message":"chrome ux report data not found","status":"NOT_FOUND"}}`)(w, r)
	}})
	client, err := vitals.New(vitals.Config{
		Key: "test-key", BaseURL: "https://crux.example", Transport: api.Transport(), Options: vitals.Options{PerMinute: sitewalk.NoLimit},
	})
	must(f.t, err)
	_, err = client.Measure(f.t.Context(), f.store, f.crawl)
	must(f.t, err)
	return f
}

func someVitals() map[string]string {
	return map[string]string{
		`"` + home + `"`: `"largest_contentful_paint":{"percentiles":{"p75":2501}},"interaction_to_next_paint":{"percentiles":{"p75":501}}`,
		`"origin"`:       `"cumulative_layout_shift":{"percentiles":{"p75":"0.10"}}`,
	}
}

func TestVitalsAreRatedAndAnOriginsAreLabelled(t *testing.T) {
	d := crawled(t, Tree(4, 3), sitewalk.Options{}).measured(someVitals()).auditedBy().report()
	d.says("vitals", "/ 2.501 s Needs work 501 ms Poor – Unknown",
		"Whole site: https://site.example", "standing in for 3 pages", "0.1 Good")
}

func TestVitalsWithoutDataAreNeverAPass(t *testing.T) {
	f := crawled(t, Tree(2, 1), sitewalk.Options{}).auditedBy()
	f.report().says("vitals", "Unknown, because they were not measured")
	d := f.measured(nil).report()
	d.says("vitals", "Unknown, because")
	d.neverSays("vitals", "Good", "not measured")
}
