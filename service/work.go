package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// busyWait is how long a site that is to be removed waits while a crawl has its lease.
	busyWait = 5 * time.Second
	// A job that fails waits firstBackoff, and twice as long each time. After maxFailures, about half an hour
	// later, it ends. A pass has fewer tries, since it can be run again at any time.
	firstBackoff    = 2 * time.Second
	maxFailures     = 11
	maxPassFailures = 3
	// releaseTimeout bounds the last write of a slice, which outlives the caller's context.
	releaseTimeout = 10 * time.Second
)

// errStale means that the site is no longer the ticket's, or the worker's.
var errStale = errors.New("the site has been taken by another worker, or removed")

// Work does one slice of the work that a ticket is for: it begins or resumes the site's crawl, and runs the passes
// if that ends. The slice ends with the first page or checked URL after [Config.Slice], or with ctx; either way the
// crawl is saved, though a deadline that passes counts as one of the job's failures. If there is more to do at once, it
// returns the ticket for that.
//
// A job that fails is put off and comes back through [Service.Due], so a queue need not retry. An error means that
// ctx ended or that the store could not be written. Calls that crawl one host take turns at it, in any process.
func (s *Service) Work(ctx context.Context, ticket Ticket) (next *Ticket, err error) {
	site, err := s.Site(ctx, ticket.Site)
	switch {
	case err != nil:
	case !site.accepts(ticket):
		return nil, nil
	case site.Removing:
		err = s.delete(ctx, site)
	default:
		next, err = s.work(ctx, site, ticket)
	}
	if errors.Is(err, storage.ErrLeased) {
		_, err = s.update(ctx, ticket.Site, func(site *Site) error {
			if !site.accepts(ticket) {
				return storeio.ErrUnchanged
			}
			site.NotBefore = journal.Now().Add(busyWait)
			return nil
		})
	}
	if errors.Is(err, errStale) || errors.Is(err, storage.ErrNotFound) {
		return nil, nil
	}
	return next, err
}

func (s *Site) accepts(ticket Ticket) bool {
	return s.Turn == ticket.Turn && reached(s.readyAt(), time.Now())
}

func (s *Service) work(ctx context.Context, seen *Site, ticket Ticket) (*Ticket, error) {
	pageCap := sitewalk.NoLimit
	if seen.Job == nil {
		var err error
		if pageCap, err = s.PageCap(ctx, seen.Key); err != nil {
			return nil, cmp.Or(s.postpone(ctx, ticket, err), ctx.Err())
		}
	}
	var waited time.Duration
	site, err := s.advance(ctx, ticket.Site, func(site *Site) error {
		// The cap is for the site as it was seen.
		if !site.accepts(ticket) || site.Removing || site.URL != seen.URL || (site.Job == nil) != (seen.Job == nil) {
			return errStale
		}
		waited = time.Since(site.readyAt())
		s.claim(site, pageCap)
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.metrics.wait.Record(ctx, waited.Seconds())
	slice := &slice{Service: s, site: site, job: *site.Job}
	end := slice.run(ctx)

	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	if site, err = slice.save(saving, end.apply); err != nil {
		return nil, err
	}
	s.logEnd(ctx, site, end)
	if ctx.Err() != nil || !reached(site.readyAt(), time.Now()) {
		return nil, context.Cause(ctx)
	}
	return &Ticket{Site: site.Key, Turn: site.Turn}, nil
}

// postpone leaves a site due, and has it tried again in a minute. No crawl begins without its cap.
func (s *Service) postpone(ctx context.Context, ticket Ticket, cause error) error {
	s.logFailure(ctx, "job put off", cause, slog.String("site", ticket.Site))
	_, err := s.update(ctx, ticket.Site, func(site *Site) error {
		site.NotBefore = journal.Now().Add(time.Minute)
		return nil
	})
	return err
}

// claim gives a site to this worker. A due time moves on in the same write that makes the job, so neither
// can be stored without the other.
func (s *Service) claim(site *Site, pageCap int) {
	now := journal.Now()
	if site.Job == nil {
		kind, options := site.firstDue(), site.Settings.Options
		if kind == JobRead && options.Profile != sitewalk.ProfileSiteRead {
			options = s.config.Verify.Options
			options.UserAgent = sitewalk.UserAgent{}
			options.AllowPrivate = false
			options.Proxy = ""
			options.Exclude = slices.Concat(options.Exclude, site.Settings.Options.Exclude)
		}
		resolved, _ := options.Resolve() // They were checked, and the crawler would say what is wrong.
		if pageCap != sitewalk.NoLimit && (resolved.MaxPages == sitewalk.NoLimit || resolved.MaxPages > pageCap) {
			options.MaxPages = pageCap
		}
		site.begin(&Job{Kind: kind, StartedAt: now, Options: options})
	} else if !site.HeldUntil.IsZero() {
		site.Job.Failures++
		site.Job.Reason, site.Job.Problem = ReasonWorkerLost, "its worker stopped without a word"
	}
	site.Turn++
	site.HeldUntil = now.Add(holdTime)
	site.NotBefore = time.Time{}
}

// sliceEnd is how a slice ended.
type sliceEnd struct {
	// done is true if the job is over, and problem is then what its result says.
	done    bool
	problem error
	// outage is true if that problem is likely to pass, so that the job is worth repeating.
	outage bool
	// nextRequestAt is when the site may next be sent a request.
	nextRequestAt time.Time
}

// apply releases a site. A problem that does not end the job counts as a failure.
func (e sliceEnd) apply(site *Site) {
	now, job := journal.Now(), site.Job
	job.Reason, job.Problem = "", ""
	if e.problem != nil {
		job.Reason, job.Problem = reasonOf(e.problem), describe(e.problem)
	}
	var pause time.Duration
	if e.nextRequestAt.After(time.Now()) {
		pause = e.nextRequestAt.Sub(now)
	}
	site.HeldUntil = time.Time{}
	site.NotBefore = now.Add(pause)
	if e.done {
		site.Job, site.Last = nil, &JobResult{
			Kind: job.Kind, Crawl: job.Crawl, StartedAt: job.StartedAt, FinishedAt: now, Counts: job.Counts, Cancelled: job.Cancelled,
			UtilityPages: job.UtilityPages, Reason: job.Reason, Problem: job.Problem,
		}
		if e.outage {
			site.planRetry(job, now)
		}
	} else if e.problem != nil {
		site.NotBefore = now.Add(max(pause, firstBackoff<<min(job.Failures, maxFailures)))
		job.Failures++
	}
}

func (s *Service) logEnd(ctx context.Context, site *Site, end sliceEnd) {
	if end.done {
		s.metrics.countJob(ctx, site.Last)
	}
	logger := s.config.Logger.With("site", site.Key)
	switch job, last := site.Job, site.Last; {
	case end.done && end.problem != nil:
		if retry := site.times(last.Kind).retry; !retry.At.IsZero() {
			logger = logger.With("retry_at", retry.At)
		}
		logger.WarnContext(ctx, "job ended", "kind", last.Kind, "crawl", last.Crawl,
			"pages", last.Counts.OK, "reason", last.Reason, "error", end.problem)
	case end.done:
		logger.InfoContext(ctx, "job ended", "kind", last.Kind, "crawl", last.Crawl, "pages", last.Counts.OK, "cancelled", last.Cancelled)
	case end.problem != nil:
		logger.ErrorContext(ctx, "slice failed", "crawl", job.Crawl, "failures", job.Failures,
			"retry_at", site.NotBefore, "error", end.problem)
	default:
		logger.InfoContext(ctx, "slice ended", "crawl", job.Crawl, "pages", job.Counts.OK, "remaining", job.Remaining,
			"checked", countVerdicts(job.Checks))
	}
}
