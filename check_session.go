package sitewalk

import (
	"context"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/session"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/storage"
)

// checkWatch keeps a check from blaming assets for a session that has ended. It is safe for concurrent use. Nil is none.
type checkWatch struct {
	watch *session.Watch
	// ended has a value once the session has. Its lock is the watch's too.
	ended pool.Lazy[fetch.Failure]
}

// newCheckWatch returns a watch whose witnesses are a crawl's pages, or nil if the client does not sign in.
func (c *siteClient) newCheckWatch(site *model.Site) *checkWatch {
	if !c.secrets.HasSession() {
		return nil
	}
	watch := c.newWatch(nil, func(_, url string) bool { return !site.Row(url).LeftOut() })
	for _, row := range site.Pages {
		if !row.WithSession { // The watch lacks the start page's cookies.
			watch.Restore(row.Page)
		}
	}
	return &checkWatch{watch: watch}
}

// excuse returns a failure if one of the site's hosts gave a response for want of a session, and otherwise nil.
func (w *checkWatch) excuse(ctx context.Context, url string, resp *fetch.Response) (*fetch.Failure, error) {
	if w == nil || !mayBeForStranger(resp) {
		return nil, nil
	}
	answered := time.Now()
	return w.ended.Update(ctx, func(failure *fetch.Failure) (*fetch.Failure, error) {
		if failure != nil {
			return failure, nil
		}
		if ended, err := w.watch.EndedBy(ctx, url, resp.Status, answered); !ended {
			return nil, err
		}
		return fetch.Failf(storage.ReasonSignedOut, "the site ended its session or did not accept its sign-in"), nil
	})
}

// mayBeForStranger leaves a redirect to be judged by its end, as many sites redirect every download.
func mayBeForStranger(resp *fetch.Response) bool {
	kind, _ := fetch.ContentType(resp.Header)
	isWithheld := fetch.MayTurnAway(resp.Status) && !resp.Redirected() || resp.Status == http.StatusNotFound
	return isWithheld || resp.Succeeded() && kind == "text/html"
}
