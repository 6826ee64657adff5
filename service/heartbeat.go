package service

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// heartbeat is how often a worker stores its progress and looks for a cancellation or removal.
	heartbeat = time.Second
	// holdTime is how long a worker may be silent before its site is due again. The leases on the host and the
	// site keep a second worker out while the first is alive, and keep the first from writing afterwards.
	holdTime = 15 * time.Second
	// holdMargin is how long before its hold ends a worker that cannot renew it stops making requests.
	holdMargin = 2 * time.Second
)

// startHeartbeat stores the slice's progress until the function that it returns is called. It stops the slice if the site is
// lost or being removed, and its fetching if the job is cancelled or the site is about to go to another worker.
func (s *slice) startHeartbeat(ctx context.Context, stop, stopFetching context.CancelCauseFunc) (end func()) {
	ended := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		ticks := time.Tick(heartbeat)
		// A store that does not answer reports no lost lease, so this goes by the clock alone.
		cutOff := time.AfterFunc(time.Until(s.site.HeldUntil)-holdMargin, func() {
			if s.progress().Phase != sitewalk.PhaseAnalyzing {
				stopFetching(errCutOff)
			}
		})
		defer cutOff.Stop()
		for {
			select {
			case <-ended:
				return
			case <-ticks:
			}
			saving, cancel := context.WithTimeout(ctx, holdTime)
			site, err := s.save(saving, func(*Site) {})
			cancel()
			if err == nil {
				cutOff.Reset(time.Until(site.HeldUntil) - holdMargin)
			}
			switch {
			case errors.Is(err, errStale), err == nil && site.Removing:
				stop(errStale)
			case err != nil:
				s.logFailure(ctx, "storing progress failed", err, slog.String("site", s.site.Key))
			case site.Job.Cancelled && site.Job.Crawl == 0:
				stopFetching(errCancelled)
			case site.Job.Cancelled && site.Job.Pass == "":
				err := journal.RequestCancel(ctx, s.store, site.Key, site.Job.Crawl)
				s.logFailure(ctx, "cancelling failed", err, slog.String("site", s.site.Key))
			}
		}
	})
	return func() {
		close(ended)
		beating.Wait()
	}
}

// save writes the progress so far to the site's record, together with a change, if the site is still the slice's.
func (s *slice) save(ctx context.Context, change func(*Site)) (*Site, error) {
	site, err := s.update(ctx, s.site.Key, func(site *Site) error {
		if site.Turn != s.site.Turn || site.Job == nil || !site.AddedAt.Equal(s.site.AddedAt) {
			return errStale
		}
		job := s.progress()
		if job.Pass == "" { // Once the passes begin, the crawl's record says whether it was cancelled.
			job.Cancelled = site.Job.Cancelled
		}
		if job.isRead() && job.Crawl != site.Job.Crawl {
			site.LastReadAt = job.StartedAt
			if job.Retry == 0 {
				site.scheduleNext(JobRead, job.StartedAt)
			}
		}
		site.Job = &job
		site.HeldUntil = journal.Now().Add(holdTime)
		change(site)
		return nil
	})
	if errors.Is(err, storage.ErrNotFound) || errors.Is(err, ErrDamaged) {
		return nil, errStale
	}
	return site, err
}

// observe notes a crawl's progress. Its ID is stored before it can end, or a worker that died just then would have
// the site crawled twice.
func (s *slice) observe(ctx context.Context, progress sitewalk.Progress) (err error) {
	began := false
	s.locked(func() {
		job := &s.job
		job.Phase = progress.Phase
		if progress.Crawl == 0 {
			return
		}
		began = job.Crawl != progress.Crawl
		if progress.Counts.Total() > s.site.Job.Counts.Total() {
			job.Failures = 0
			job.Reason = ""
			job.Problem = ""
		}
		job.Crawl = progress.Crawl
		job.Counts = progress.Counts
		job.Remaining = progress.Remaining
	})
	if began {
		_, err = s.save(ctx, func(*Site) {})
	}
	return err
}

func (s *slice) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *slice) progress() (job Job) {
	s.locked(func() { job = s.job })
	return job
}
