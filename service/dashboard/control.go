package dashboard

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/service"
)

// stopTimeout is how long a request waits for a crawl to stop. The request is stored by then, and a worker carries it out.
const stopTimeout = 5 * time.Second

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
