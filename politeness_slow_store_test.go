package sitewalk_test

import (
	"context"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// overloaded is a store whose writes, from some time on, each take longer than a lease or a ticket at a host lasts.
type overloaded struct {
	storage.Storage
	from time.Time
}

func (o overloaded) wait() {
	if !time.Now().Before(o.from) {
		time.Sleep(25 * time.Second)
	}
}

func (o overloaded) PutDocuments(ctx context.Context, documents []storage.Document) error {
	o.wait()
	return o.Storage.PutDocuments(ctx, documents)
}

func (o overloaded) Commit(ctx context.Context, batch storage.Batch) error {
	o.wait()
	return o.Storage.Commit(ctx, batch)
}

func TestAnOverloadedStoreOnlySlowsACrawl(t *testing.T) {
	for _, profile := range []sitewalk.Profile{sitewalk.ProfileAudit, sitewalk.ProfileSiteRead} {
		for _, after := range []time.Duration{0, 5 * time.Second} {
			scenario(t, string(profile)+" after "+after.String(), func(w *world) {
				routes := Tree(12, 1)
				for path, handler := range routes {
					routes[path] = Slow(4*time.Second, handler)
				}
				w.store = overloaded{w.store, time.Now().Add(after)}
				w.options = sitewalk.Options{Profile: profile, MaxDepth: sitewalk.NoLimit}
				w.wiring.Authorize = func(context.Context, string, string) error { return nil }
				equal(w.T, "pages", w.serve(routes).crawl().Counts.OK, 12)
			})
		}
	}
}
