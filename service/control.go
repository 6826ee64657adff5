package service

import (
	"context"
	"errors"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/service/internal/outbox"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Start has a site crawled as soon as a worker is free, and its cadence counts from then. If a crawl is queued
// or still fetching, that one is the answer.
func (s *Service) Start(ctx context.Context, key string) (*Site, error) {
	return s.requestWork(ctx, key, func(site *Site) error {
		now, job := journal.Now(), site.Job
		fetching := job != nil && job.Kind == JobCrawl && !job.Cancelled && job.Pass == ""
		if fetching || reached(site.Next(JobCrawl), now) {
			return storeio.ErrUnchanged
		}
		site.NextCrawlAt = now
		site.CrawlRetry = Retry{}
		return nil
	})
}

// Cancel ends the crawl or site read that is running, in whichever process, and drops those that are queued or
// wait to be retried. A crawl keeps what it read, ends as incomplete and is audited. The site's schedule goes on.
func (s *Service) Cancel(ctx context.Context, key string) (*Site, error) {
	defer s.wake()
	site, err := s.update(ctx, key, func(site *Site) error {
		now := journal.Now()
		for _, kind := range []JobKind{JobCrawl, JobRead} {
			*site.times(kind).retry = Retry{}
			if reached(*site.times(kind).next, now) {
				*site.times(kind).last = now
				site.scheduleNext(kind, now)
				site.Last = &JobResult{Kind: kind, StartedAt: now, FinishedAt: now, Cancelled: true}
			}
		}
		if job := site.Job; job != nil && job.Pass == "" {
			job.Cancelled = true
			site.NotBefore = time.Time{}
		}
		return nil
	})
	if err != nil || site.Job == nil || !site.Job.Cancelled {
		return site, err
	}
	// The worker would notice the cancellation by itself, but the site may be between two slices in a long queue.
	if _, err := s.endCrawl(ctx, key, site.Job.Crawl); err != nil {
		return nil, err
	}
	return s.Site(ctx, key)
}

// endCrawl cancels a crawl unless it has ended, and returns it, or nil if there is none.
func (s *Service) endCrawl(ctx context.Context, key string, id int64) (*archive.Crawl, error) {
	crawl, err := s.crawl(ctx, key, id)
	if crawl == nil || crawl.State.Ended() {
		return crawl, err
	}
	return sitewalk.CancelCrawl(ctx, s.store, key, id)
}

// crawl returns a job's crawl, or nil if it has none yet or that was deleted.
func (s *Service) crawl(ctx context.Context, key string, id int64) (*archive.Crawl, error) {
	if id == 0 {
		return nil, nil
	}
	crawl, err := archive.New(s.store).Crawl(ctx, key, id)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, nil
	}
	return crawl, err
}

// Remove stops work on a site and deletes all that is stored under its key: crawls, audits, fixes, alerts and proofs. It
// waits for whoever is crawling the site. If it is interrupted, the site stays in [StateRemoving] until a worker or
// another call finishes the job. So it does if a crawl's callback is the caller, who gets [storage.ErrLeased] and no wait.
func (s *Service) Remove(ctx context.Context, key string) error {
	site, err := overwrite(ctx, s.logged(), key, func(site *Site) error {
		if site.Damage != "" {
			*site = Site{Key: key, AddedAt: journal.Now()}
		}
		site.Removing = true
		return nil
	})
	for err == nil {
		if err = s.delete(ctx, site); !errors.Is(err, storage.ErrLeased) || journal.InCallback() {
			return err
		}
		if err = fetch.Sleep(ctx, heartbeat/4); err != nil {
			return err
		}
		if site, err = s.Site(ctx, key); errors.Is(err, storage.ErrNotFound) || err == nil && !site.Removing {
			return nil // Someone else has finished it.
		}
	}
	return err
}

// delete deletes a site, or returns [storage.ErrLeased] while a worker or a crawl has it.
func (s *Service) delete(ctx context.Context, site *Site) error {
	if site.HeldUntil.After(time.Now()) {
		return storage.ErrLeased
	}
	return journal.Try(ctx, s.store, site.Key, func(j *journal.Journal) error {
		// The key may have been deleted and added again since it was read.
		if site, err := siteRecords().Get(ctx, s.store, site.Key, ""); err != nil || site != nil && !site.Removing {
			return err
		}
		err := j.DeleteSite()
		if err == nil {
			s.config.Logger.InfoContext(ctx, "site removed", "site", site.Key)
			// If this fails, the next round of deliveries does it.
			s.logFailure(ctx, "dropping a removed site's alerts failed", outbox.Tidy(ctx, s.store, site.Key))
		}
		return err
	})
}
