package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/pool"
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
	// quietAt is when the site may next be sent a request. The next slice knows nothing else of this one's pace.
	quietAt time.Time
}

func newSlice(s *Service, site *Site) *slice { return &slice{Service: s, site: site, job: *site.Job} }

// run does the work, and keeps the site's record up to date meanwhile.
func (s *slice) run(outer context.Context) (end ending) {
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		end.quietAt = s.quietAt
	}()
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	fetching, stopFetching := context.WithCancelCause(ctx)
	defer stopFetching(nil)
	defer s.beat(ctx, stop, stopFetching)()

	end, err := s.attempt(ctx, fetching, stopFetching)
	switch {
	case err == nil:
		return end
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return ending{problem: errTimedOut} // Or a job that always hangs would be tried for ever.
	case ctx.Err() != nil || errors.Is(err, errSliceOver):
		return ending{}
	case s.progress().Failures+1 < maxFailures:
		return ending{problem: err}
	}
	// The job is given up. If the crawl cannot be ended either, the next job resumes it.
	_, endErr := s.endCrawl(ctx, s.site.Key, s.progress().Crawl)
	return ending{
		done:    true,
		problem: errors.Join(fmt.Errorf("given up after %d failures: %w", maxFailures, err), endErr),
		// One that hangs or kills its workers would do so again, and one that got to its passes has its crawl.
		outage: reasonOf(err) == ReasonError && s.progress().Pass == "",
	}
}

// attempt returns how the job ended, or why it has not.
func (s *slice) attempt(ctx, fetching context.Context, stopFetching context.CancelCauseFunc) (_ ending, err error) {
	defer pool.Recover(&err) // One site's extractor or rule must not take every other site's crawl down with it.
	job := s.progress()
	if job.Failures >= maxFailures {
		return ending{}, reasonedError{errors.New(job.Problem), cmp.Or(job.Reason, ReasonError)}
	}
	crawl, err := s.crawl(ctx, s.site.Key, job.Crawl)
	if err != nil {
		return ending{}, err
	}
	var refusal error
	if !job.Cancelled && (crawl == nil || !crawl.State.Ended()) {
		crawl, err = s.fetch(fetching, stopFetching)
		switch {
		case crawl != nil && crawl.State.Ended(), isFinal(err):
			refusal = err
		case !errors.Is(context.Cause(fetching), errCancelled):
			return ending{}, cmp.Or(context.Cause(fetching), err)
		}
	}
	if crawl == nil || !crawl.State.Ended() {
		if crawl, err = s.endCrawl(ctx, s.site.Key, s.progress().Crawl); crawl == nil {
			return ending{done: true, problem: refusal}, err
		}
	}
	return s.finish(ctx, crawl, refusal)
}

// fetch begins or resumes the crawl.
func (s *slice) fetch(ctx context.Context, stop context.CancelCauseFunc) (*archive.Crawl, error) {
	options := s.site.Job.Options
	options.UserAgent = s.config.UserAgent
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

// wiring returns the host's, with the slice listening in.
func (s *slice) wiring(ctx context.Context, stop context.CancelCauseFunc) sitewalk.Wiring {
	host, wiring := s.config.Wiring, s.config.Wiring
	optOuts, deadline := verify.HonorOptOuts(s.store), time.Now().Add(s.config.Slice)
	wiring.Authorize = func(ctx context.Context, site, url string) error {
		if err := optOuts(ctx, site, url); err != nil || host.Authorize == nil {
			return err
		}
		if err := host.Authorize(ctx, site, url); err != nil {
			return forbiddenError{err}
		}
		return nil
	}
	wiring.Requested = func(request sitewalk.Request) {
		s.metrics.requested(ctx, request)
		s.pause(request.Pause)
		if host.Requested != nil {
			host.Requested(request)
		}
	}
	wiring.Progress = func(progress sitewalk.Progress) {
		if err := s.observe(ctx, progress); err != nil {
			stop(err)
		}
		if progress.Page != nil {
			s.metrics.read(ctx, progress.Page)
			// So every slice gets further, and none ends while a host is being waited for or given up on.
			if progress.Page.Outcome == storage.OutcomeOK && progress.Remaining > 0 && time.Now().After(deadline) {
				stop(errSliceOver)
			}
		}
		if host.Progress != nil {
			host.Progress(progress)
		}
	}
	return wiring
}

func (s *slice) pause(pause time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if until := time.Now().Add(pause); until.After(s.quietAt) {
		s.quietAt = until
	}
}

// finish runs the passes on a crawl that has ended, and prunes the site.
func (s *slice) finish(ctx context.Context, crawl *archive.Crawl, refusal error) (ending, error) {
	s.note(func(job *Job) {
		job.Crawl, job.Counts, job.Remaining, job.Phase, job.Pass = crawl.ID, crawl.Counts, 0, "", PassAudit
		job.Cancelled = slices.Contains(crawl.Incomplete, storage.ReasonCancelled) && refusal == nil
	})
	if _, err := s.save(ctx, func(*Site) {}); err != nil {
		return ending{}, err
	}
	if crawl.State == storage.CrawlFailed && refusal == nil {
		refusal = fmt.Errorf("%w %s", sitewalk.ErrStartFailed, crawl.Error)
	}
	outage, err := findOutage(ctx, crawl)
	if err != nil {
		return ending{}, err
	}
	closed, err := metNotice(ctx, s.store, crawl)
	if err != nil {
		return ending{}, err
	}
	if outage != nil && refusal == nil { // A list of URLs has no start page to fail.
		refusal = fmt.Errorf("%w %s: %s", sitewalk.ErrStartFailed, outage.URL, outage.Detail)
	}
	_, err = s.pipeline.Run(ctx, crawl, PipelineOptions{Started: func(pass Pass) { s.note(func(job *Job) { job.Pass = pass }) }})
	// Someone who is crawling the site by hand has its lease, and the next job prunes.
	if _, pruneErr := archive.New(s.store).Prune(ctx, s.site.Key, *s.config.Retention); pruneErr != nil && !errors.Is(pruneErr, storage.ErrLeased) {
		err = errors.Join(err, fmt.Errorf("pruning: %w", pruneErr))
	}
	if err != nil {
		err = reasonedError{err, ReasonPassFailed}
		if ctx.Err() != nil || s.progress().Failures+1 < maxPassFailures {
			return ending{}, err
		}
	}
	return ending{done: true, problem: errors.Join(refusal, err), outage: (outage != nil || closed) && !isFinal(refusal)}, nil
}
