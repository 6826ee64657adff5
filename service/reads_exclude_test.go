package service_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestTheWeeklyReadKeepsToTheSitesExclusions(t *testing.T) {
	routes := testsite.Routes{"/": testsite.Links("/open", "/private"), "/open": testsite.HTML("Open"), "/private": testsite.HTML("Ours")}
	scenario(t, routes, func(w *world) {
		w.add(shop, service.Settings{Options: sitewalk.Options{Exclude: []string{"/private"}}})
		w.runDaily(1)
		w.prove(shop)
		w.runDaily(2)
		w.wantReads(2)
		equal(w.T, "requests for the open page", len(w.web.Requests(shop+"/open")), 2)
		equal(w.T, "requests for the excluded page", len(w.web.Requests(shop+"/private")), 0)
	})
}
