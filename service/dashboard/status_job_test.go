package dashboard

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestAPauseOnAnotherOfTheSitesHostsNamesIt(t *testing.T) {
	for host, want := range map[string]string{"www." + shop: "Paused The site", "blog." + shop: "Paused On blog." + shop + ", the"} {
		label, detail := pauseWords(sitewalk.Pause{Host: host, Cause: sitewalk.PauseAsked}, "https://"+shop+"/")
		if got := label + " " + detail; !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheOverviewDoesNotRepeatItsStatusInTheCardBelow(t *testing.T) {
	routes := testsite.Routes{"*": testsite.Links(), "/": testsite.InTurn(testsite.Links(testsite.Paths(20)...), testsite.Links())}
	f := newFixture(t, routes, Config{}).crawled(shop)
	f.post(address("start", shop), "")
	f.work().page(address("site", shop)).says("cannot be believed", "as it found").lacks("It found")
	f.page(address("accept", shop) + "&crawl=2").says("It found")
}
