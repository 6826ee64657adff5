package dashboard

import (
	"net/http"
	"slices"
	"testing"

	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/alert"
)

func TestSavingSettingsKeepsTheChoiceOfAlerts(t *testing.T) {
	kinds := []alert.Kind{alert.Failed}
	f := newFixture(t, nil, Config{}).add("shop.example", service.Settings{Alerts: kinds})
	f.post("settings?key=shop.example", "profile=audit&cadence=2&robots=on").is(http.StatusSeeOther)
	if got := f.site("shop.example").Settings; got.CadenceDays != 2 || !slices.Equal(got.Alerts, kinds) {
		t.Errorf("the settings are %+v", got)
	}
}
