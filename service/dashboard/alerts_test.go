package dashboard

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/alert"
)

// receiver answers every alert with its error.
type receiver struct{ err error }

func (r *receiver) receive(context.Context, alert.Alert) error { return r.err }

func TestAllAlertsAndNoneAreToldApart(t *testing.T) {
	f := newFixture(t, nil, Config{}).add(shop, service.Settings{CadenceDays: 2})
	page := f.page(address("alerts", shop))
	for _, kind := range alert.Kinds() {
		if alertCheckbox(kind, true).Label == "" {
			t.Errorf("%s has no words", kind)
		}
	}
	page.submit("Save", "").follow()
	f.wantSettings(shop, service.Settings{CadenceDays: 2, Alerts: []alert.Kind{}})
	page.submit("Save", "failed=on&suspect=on&new_errors=on&lost_pages=on&regressed_fixes=on").follow()
	f.wantSettings(shop, service.Settings{CadenceDays: 2})
}

func TestAServerWithoutAReceiverSaysWhatToDo(t *testing.T) {
	const key = "acme/" + shop
	f := newFixture(t, nil, Config{}).add(key, service.Settings{})
	f.page(address("alerts", key)).says("sends no alerts", "SITEWALK_WEBHOOK")
	f.handler = New(f.service, within(Scope{Prefix: "acme/"}))
	f.page(address("alerts", key)).says("sends no alerts", "Ask whoever runs it").lacks("SITEWALK_WEBHOOK")
}

func TestAnAlertShowsItsDeliveryAndLeadsToItsCrawl(t *testing.T) {
	const key = "acme/" + shop
	hook := &receiver{errors.New("hooks.internal is down")}
	f := newFixtureWith(t, testsite.Routes{"*": testsite.Status(http.StatusNotFound)}, service.Config{OnAlert: hook.receive}, Config{})
	page := address("alerts", key)
	f.crawled(key).page(page).says("Waiting", "The start page did not load").lacks("sends no alerts")
	must(t, f.service.DeliverAlerts(t.Context()))
	f.page(page).says("Retrying", "1 attempt failed (hooks.internal is down)")

	f.handler = New(f.service, within(Scope{Prefix: "acme/"}))
	retrying := f.page(page).says("Retrying").lacks("hooks.internal", "acme/")
	hook.err = nil
	retrying.submit("Try 1 alert again", "action=retry").follow()
	must(t, f.service.DeliverAlerts(t.Context()))
	f.page(page).says("Delivered").lacks("again now").click("Crawl 1").says("Failed")
}

func TestAnAlertOfLostPagesNamesThemAndLeadsToTheReport(t *testing.T) {
	routes := hatShop(3)
	routes["/hats/001"] = testsite.InTurn(routes["/hats/001"], testsite.Status(http.StatusNotFound))
	f := newFixtureWith(t, routes, service.Config{OnAlert: (&receiver{}).receive}, Config{}).crawled(shop)
	f.post(address("start", shop), "").follow()
	f.work().page(address("alerts", shop)).says("1 lost page", "/hats/001 was removed").click("Report of crawl 2").says("Site audit")
}
