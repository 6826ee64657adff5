package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

// Why a slice stops fetching.
var (
	errSliceOver = errors.New("the slice is over")
	errCancelled = errors.New("the job was cancelled")
	errCutOff    = errors.New("its worker could not reach the store")
)

var errTimedOut = reasonedError{errors.New("it ran out of time"), ReasonTimedOut}

// slice is one worker's turn at a site's job.
type slice struct {
	*Service
	// site is the record as the slice began.
	site *Site

	mu sync.Mutex
	// job is the progress so far.
	job Job
	// nextRequestAt is when the site may next be sent a request. The next slice knows nothing else of this one's pace.
	nextRequestAt time.Time
}

// run does the work, and keeps the site's record up to date meanwhile.
func (s *slice) run(outer context.Context) (end sliceEnd) {
	defer s.locked(func() { end.nextRequestAt = s.nextRequestAt })
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	fetching, stopFetching := context.WithCancelCause(ctx)
	defer stopFetching(nil)
	defer s.startHeartbeat(ctx, stop, stopFetching)()

	end, err := s.attempt(ctx, fetching, stopFetching)
	switch {
	case err == nil:
		return end
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return sliceEnd{problem: errTimedOut} // A failure, or a job that hangs would be retried for ever.
	case ctx.Err() != nil || errors.Is(err, errSliceOver):
		return sliceEnd{}
	case s.progress().Failures+1 < maxFailures:
		return sliceEnd{problem: err}
	}
	// The job is given up. If the crawl cannot be ended either, the next job resumes it.
	_, endErr := s.endCrawl(ctx, s.site.Key, s.progress().Crawl)
	if alertErr := s.alertOfFailure(ctx, err); alertErr != nil {
		return sliceEnd{problem: errors.Join(err, alertErr)}
	}
	return sliceEnd{
		done:    true,
		problem: errors.Join(fmt.Errorf("given up after %d failures: %w", maxFailures, err), endErr),
		// A job that hangs or kills its workers would do so again, and one that reached its passes needs no new crawl.
		outage: reasonOf(err) == ReasonError && s.progress().Pass == "",
	}
}

// attempt returns how the job ended, or why it has not.
func (s *slice) attempt(ctx, fetching context.Context, stopFetching context.CancelCauseFunc) (_ sliceEnd, err error) {
	defer pool.Recover(&err) // One site's extractor or rule must not take every other site's crawl down with it.
	job := s.progress()
	if job.Failures >= maxFailures {
		return sliceEnd{}, reasonedError{errors.New(job.Problem), cmp.Or(job.Reason, ReasonError)}
	}
	crawl, err := s.crawl(ctx, s.site.Key, job.Crawl)
	if err != nil {
		return sliceEnd{}, err
	}
	var crawlErr error
	if !job.Cancelled && (crawl == nil || !crawl.State.Ended()) {
		crawl, err = s.fetch(fetching, stopFetching)
		switch {
		case crawl != nil && crawl.State.Ended(), isFinal(err):
			crawlErr = err
		case !errors.Is(context.Cause(fetching), errCancelled):
			return sliceEnd{}, cmp.Or(context.Cause(fetching), err)
		}
	}
	if crawl == nil || !crawl.State.Ended() {
		if crawl, err = s.endCrawl(ctx, s.site.Key, s.progress().Crawl); crawl == nil {
			if err == nil {
				err = s.alertOfFailure(ctx, crawlErr)
			}
			return sliceEnd{done: true, problem: crawlErr}, err
		}
	}
	return s.finish(ctx, crawl, crawlErr)
}

// fetch begins or resumes the crawl.
func (s *slice) fetch(ctx context.Context, stop context.CancelCauseFunc) (*archive.Crawl, error) {
	options := s.site.Job.Options
	options.UserAgent = s.config.UserAgent
	options.Proxy = s.config.Proxy
	options.AllowPrivate = s.config.AllowPrivate || s.site.Private && !s.site.Adopted
	wiring := s.wiring(ctx, stop)
	if options.Profile == sitewalk.ProfileSiteRead {
		config := s.config.Verify
		config.Options, config.Wiring = options, wiring
		verifier, err := verify.New(s.store, config)
		if err != nil {
			return nil, err
		}
		return verifier.Read(ctx, s.site.Key, s.site.start())
	}
	crawler, err := sitewalk.New(s.store, options)
	if err != nil {
		return nil, err
	}
	wiring.Extractors = append(slices.Clone(wiring.Extractors), verify.BusinessExtractor())
	return crawler.With(wiring).CrawlAs(ctx, s.site.Key, s.site.start())
}

// finish runs the passes on a crawl that has ended, raises its alert, and prunes the site.
func (s *slice) finish(ctx context.Context, crawl *archive.Crawl, crawlErr error) (sliceEnd, error) {
	s.locked(func() {
		s.job.Crawl = crawl.ID
		s.job.Counts = crawl.Counts
		s.job.UtilityPages = crawl.Counts.OK - listing.OwnPages(&crawl.Crawl)
		s.job.Checks = crawl.Checks
		s.job.Remaining = 0
		s.job.Phase = ""
		s.job.Pass = PassAudit
		s.job.Cancelled = wasCancelled(crawl) && crawlErr == nil
	})
	if _, err := s.save(ctx, func(*Site) {}); err != nil {
		return sliceEnd{}, err
	}
	if crawl.State == storage.CrawlFailed && crawlErr == nil {
		crawlErr = fmt.Errorf("%w %s", sitewalk.ErrStartFailed, crawl.Error)
	}
	outage, err := findOutage(ctx, crawl)
	if err != nil {
		return sliceEnd{}, err
	}
	placeholder, err := metPlaceholder(ctx, s.store, crawl)
	if err != nil {
		return sliceEnd{}, err
	}
	if outage != nil && crawlErr == nil { // A list of URLs has no start page to fail.
		crawlErr = &sitewalk.StartError{URL: outage.URL, Reason: outage.Reason, Status: outage.Status, Detail: outage.Detail}
	}
	catchUp, err := s.auditSinceExamined(ctx, crawl)
	if err != nil && s.hasPassAttemptsLeft(ctx) {
		return sliceEnd{}, reasonedError{err, ReasonPassFailed}
	}
	passes, err := s.pipeline.Run(ctx, crawl, PipelineOptions{Started: func(pass Pass) { s.locked(func() { s.job.Pass = pass }) }})
	passes.Audit = cmp.Or(catchUp, passes.Audit)
	if err := s.alertOfCrawl(ctx, crawl, crawlErr, passes); err != nil { // Pruning may delete the baseline.
		return sliceEnd{}, err
	}
	// Someone who is crawling the site by hand has its lease, and the next job prunes.
	_, pruneErr := archive.New(s.store).Prune(ctx, s.site.Key, *s.config.Retention)
	if pruneErr != nil && !errors.Is(pruneErr, storage.ErrLeased) {
		err = errors.Join(err, fmt.Errorf("pruning: %w", pruneErr))
	}
	if err != nil {
		err = reasonedError{err, ReasonPassFailed}
		if s.hasPassAttemptsLeft(ctx) {
			return sliceEnd{}, err
		}
	}
	return sliceEnd{done: true, problem: errors.Join(crawlErr, err), outage: (outage != nil || placeholder) && !isFinal(crawlErr)}, nil
}

// hasPassAttemptsLeft reports whether passes that have just failed will be run again.
func (s *slice) hasPassAttemptsLeft(ctx context.Context) bool {
	return ctx.Err() != nil || s.progress().Failures+1 < maxPassFailures
}

// wasCancelled reports whether a crawl was cancelled, among its pages or in its checks.
func wasCancelled(crawl *archive.Crawl) bool {
	return slices.Contains(crawl.Incomplete, storage.ReasonCancelled) ||
		slices.ContainsFunc(crawl.Checks, func(check storage.CheckSummary) bool { return check.Stopped == storage.ReasonCancelled })
}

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
	site, err := s.advance(ctx, s.site.Key, func(site *Site) error {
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

func (s *slice) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *slice) progress() (job Job) {
	s.locked(func() { job = s.job })
	return job
}
