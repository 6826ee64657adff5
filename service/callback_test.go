package service_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestRemoveFromACallback(t *testing.T) {
	scenario(t, slowChain(10), func(w *world) {
		var err error
		w.config.Wiring.Requested = func(request sitewalk.Request) {
			if strings.HasSuffix(request.URL, "/p2") {
				ctx, cancel := context.WithTimeout(w.Context(), time.Hour)
				defer cancel()
				err = w.service().Remove(ctx, shop)
			}
		}
		w.prove(shop)
		w.add(shop, service.Settings{})
		w.runFor(time.Minute)
		equal(w.T, "leased", errors.Is(err, storage.ErrLeased), true)
		_, err = w.service().Site(w.Context(), shop)
		equal(w.T, "removed", errors.Is(err, storage.ErrNotFound), true)
	})
}
