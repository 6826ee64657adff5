package dashboard

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// leaseWait is how long a removal waits for the site, which the first click of two may have.
const leaseWait = time.Second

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
