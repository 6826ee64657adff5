package worker

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
)

func (*script) AlertsDue(context.Context) (bool, error) { return false, nil }

func (*script) DeliverAlerts(context.Context) error { return nil }

func TestWorkersDeliverAnAlertThatAStoppedOneCouldNot(t *testing.T) {
	t.Parallel()
	pool, site := hostDatabase(t), testsite.New(t, testsite.Routes{"*": http.NotFound})
	store := must(postgres.Open(t.Context(), pool, postgres.Config{}))(t)
	newService := func(onAlert func(context.Context, alert.Alert) error) *service.Service {
		return must(service.New(store, service.Config{OnAlert: onAlert, Wiring: sitewalk.Wiring{Transport: site.Transport()}}))(t)
	}
	var attempted, delivered atomic.Int64
	first := newService(func(ctx context.Context, _ alert.Alert) error {
		attempted.Add(1)
		<-ctx.Done()
		return errors.New("no answer")
	})
	must(first.Add(t.Context(), "", shop.Site, service.Settings{}))(t)
	client := startOn(t, pool, first, asItIs)
	await(t, "the first attempt", func() bool { return attempted.Load() > 0 })
	check(t, client.StopAndCancel(t.Context()))

	for range 2 {
		startOn(t, pool, newService(func(context.Context, alert.Alert) error {
			delivered.Add(1)
			return nil
		}), asItIs)
	}
	await(t, "the delivery", func() bool { return must(first.Alerts(t.Context(), shop.Site))(t)[0].State == alert.StateDelivered })
	await(t, "the jobs to be swept", func() bool {
		return query[int](t, pool, "SELECT count(*) FROM river_job WHERE kind = 'sitewalk_alerts'") == 0
	})
	if delivered.Load() != 1 {
		t.Errorf("it was delivered %d times", delivered.Load())
	}
}
