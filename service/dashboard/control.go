package dashboard

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// stopTimeout is how long a request waits for a crawl to stop. The request is stored by then, and a worker carries it out.
const stopTimeout = 5 * time.Second

// leaseWait is how long a removal waits for the site, which the first click of two may have.
const leaseWait = time.Second

func startCrawl(v *visit, s *site) error {
	if s.Added == nil {
		return v.redirect(address("add", s.Key))
	}
	if v.field("ignore_robots") != "" {
		if err := v.ignoreRobots(s); err != nil {
			return err
		}
	}
	if _, err := v.service.Start(v.ctx, s.Key); err != nil {
		return err
	}
	return v.redirect(address("site", s.Key))
}

// ignoreRobots does what the settings form does when its box is unticked.
func (v *visit) ignoreRobots(s *site) error {
	_, err := v.service.Adjust(v.ctx, s.Key, func(settings *service.Settings) error {
		settings.Options.IgnoreRobots = true
		return nil
	})
	if errors.Is(err, sitewalk.ErrInvalid) {
		return userError{http.StatusConflict, "A site read always respects robots.txt. Choose another profile in the site's settings."}
	}
	return err
}

func cancelCrawl(v *visit, s *site) error {
	ctx, stop := context.WithTimeout(v.ctx, stopTimeout)
	defer stop()
	if _, err := v.service.Cancel(ctx, s.Key); err != nil && ctx.Err() == nil {
		return err
	}
	return v.redirect(address("site", s.Key))
}

func acceptCrawl(v *visit, s *site) error {
	ctx, stop := context.WithTimeout(v.ctx, stopTimeout)
	defer stop()
	crawl, err := sitewalk.Accept(ctx, v.store, s.Key, int64(v.count("crawl")))
	switch {
	case errors.Is(err, sitewalk.ErrInvalid):
		return userError{http.StatusConflict, "Only a crawl that ran to its end and read a page can be accepted."}
	case err != nil && ctx.Err() != nil:
		return userError{http.StatusConflict, "The site is being crawled. Try again when that has ended."}
	case err != nil:
		return err
	}
	if err := audit.Renew(v.ctx, v.store, crawl); err != nil {
		return err
	}
	return v.redirect(address("site", s.Key))
}

type removePage struct {
	frame
	Error string
}

func showRemove(v *visit, s *site) error { return v.askToRemove(s, http.StatusOK, "") }

func (v *visit) askToRemove(s *site, status int, problem string) error {
	return v.render(status, "remove", &removePage{s.frame("Remove", "settings"), problem})
}

func removeSite(v *visit, s *site) (err error) {
	if v.field("confirm") == "" {
		return v.askToRemove(s, http.StatusUnprocessableEntity, "Tick the box to remove the site.")
	}
	defer v.reports.Forget(func(q reportQuery) bool { return q.key == s.Key })
	if s.Added == nil && !s.Damaged {
		err = v.deleteCrawls(s)
	} else {
		ctx, stop := context.WithTimeout(v.ctx, stopTimeout)
		defer stop()
		err = v.service.Remove(ctx, s.Key)
	}
	if err == nil {
		return showRemoved(v)
	}
	if errors.Is(err, storage.ErrLeased) {
		return v.askToRemove(s, http.StatusConflict, "The site is being crawled outside this service. Try again when that has ended.")
	}
	if left, _ := v.service.Site(v.ctx, s.Key); left != nil && left.State() == service.StateRemoving {
		return v.redirect("./?done=" + string(removing))
	}
	return err
}

func showRemoved(v *visit) error { return v.redirect("./?done=" + string(removed)) }

// deleteCrawls deletes a site that the service does not have.
func (v *visit) deleteCrawls(s *site) error {
	for deadline := time.Now().Add(leaseWait); ; {
		err := archive.New(v.store).DeleteSite(v.ctx, s.Key)
		if !errors.Is(err, storage.ErrLeased) || time.Now().After(deadline) {
			return err
		}
		if err := fetch.Sleep(v.ctx, leaseWait/20); err != nil {
			return err
		}
	}
}

// isRepeat reports whether a form came from a page that showed its site. If the site is gone, an earlier click has seen to that.
func (v *visit) isRepeat() bool {
	return v.r.Method == http.MethodPost && v.query.Has("seen") && v.scope.has(v.query.Get("key"))
}
