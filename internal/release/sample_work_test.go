package release

import (
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
)

// never is when a sample's waivers end.
var never = time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)

// fillWork stores what samples have from format 4.1 on: a closed fix, a waiver that was taken back, a brand, a segment and a field.
func fillWork(t *testing.T, store storage.Storage, result *audit.Result) {
	const closed, logo = "link.broken", `<svg xmlns="http://www.w3.org/2000/svg"/>`
	ctx := t.Context()
	must(audit.OpenFixWithReach(ctx, store, result, closed, "Ask the agency", audit.ReachShown))(t)
	must(0, audit.CloseFix(ctx, store, shop, closed))(t)
	must(audit.WaiveWithReach(ctx, store, result, closed, "Until the sale ends", never, audit.ReachShown))(t)
	must(0, audit.Unwaive(ctx, store, shop, closed))(t)
	must(0, report.SaveBrand(ctx, store, shop, report.Brand{Client: "The bicycle shop", Logo: []byte(logo)}))(t)
	must(segment.Add(ctx, store, shop, segment.Segment{Name: "guides", Patterns: []string{"/guides/"}}))(t)
	must(0, extract.Keep(ctx, store, shop, extract.Field{Name: "headings", Kind: extract.CSS, Expr: "h1", All: true}))(t)
}

// fillFailing stores a site whose start page is missing, with its alert, and then gives it another host.
func fillFailing(t *testing.T, svc *service.Service, work func()) {
	const key = "customer-18"
	must(svc.Add(t.Context(), key, home+"hoem", service.Settings{Alerts: []alert.Kind{alert.Failed}}))(t)
	work()
	must(svc.SetURL(t.Context(), key, "http://moved.example/", ""))(t)
	must(svc.Cancel(t.Context(), key))(t)
}

// addWork reads what those two store.
func (c contents) addWork(t *testing.T, svc *service.Service, site string) {
	ctx, store := t.Context(), svc.Store()
	note[[]audit.Fix](t, c, site+" closed fixes")(audit.ClosedFixes(ctx, store, site))
	note[[]audit.Waiver](t, c, site+" closed waivers")(audit.ClosedWaivers(ctx, store, site))
	for _, id := range []string{"title.missing", "graph.deep", "link.broken"} {
		note[*audit.Case](t, c, site+" case "+id)(audit.LoadCase(ctx, store, site, id, nil))
	}
	note[report.Brand](t, c, site+" brand")(report.LoadBrand(ctx, store, site))
	note[[]segment.Segment](t, c, site+" segments")(segment.List(ctx, store, site))
	note[[]extract.Field](t, c, site+" fields")(extract.Kept(ctx, store, site))
	note[[]alert.Delivery](t, c, site+" alerts")(svc.Alerts(ctx, site))
}
