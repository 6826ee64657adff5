package service

import (
	"context"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify"
)

// maxOutsidePause is the longest that another site's host puts the next slice off. It covers the gap between two requests.
const maxOutsidePause = 5 * time.Second

// wiring returns the service's wiring, with hooks for the opt-outs, the metrics and the slice's progress.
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
		s.metrics.countRequest(ctx, request)
		s.notePause(request)
		if host.Requested != nil {
			host.Requested(request)
		}
	}
	wiring.Paused = func(pause sitewalk.Pause) {
		s.locked(func() {
			if pause.Until.After(s.job.Pause.Until) {
				s.job.Pause = pause
			}
		})
		if host.Paused != nil {
			host.Paused(pause)
		}
	}
	wiring.Progress = func(progress sitewalk.Progress) {
		if err := s.observe(ctx, progress); err != nil {
			stop(err)
		}
		if progress.Page != nil {
			s.metrics.countPage(ctx, progress.Page)
		}
		if time.Now().After(deadline) && s.mayEndAt(progress) {
			stop(errSliceOver)
		}
		if host.Progress != nil {
			host.Progress(progress)
		}
	}
	return wiring
}

func (s *slice) notePause(request sitewalk.Request) {
	pause := request.Pause
	if request.Outside {
		pause = min(pause, maxOutsidePause)
	}
	s.locked(func() { s.nextRequestAt = latest(s.nextRequestAt, time.Now().Add(pause)) })
}

// mayEndAt reports whether the slice has got somewhere, and there is more to do. Ending only after an ok page
// never cuts a backoff short.
func (s *slice) mayEndAt(progress sitewalk.Progress) bool {
	if progress.Phase != sitewalk.PhaseChecking {
		return progress.Page != nil && progress.Page.Outcome == storage.OutcomeOK && progress.Remaining > 0
	}
	hasMore := func(check storage.CheckSummary) bool { return check.FinishedAt.IsZero() && check.Unasked > 0 }
	return s.hasAdvanced(progress) && slices.ContainsFunc(progress.Checks(), hasMore)
}

// hasAdvanced reports whether a crawl has more page records or verdicts than when the slice began.
func (s *slice) hasAdvanced(progress sitewalk.Progress) bool {
	before := s.site.Job
	return progress.Counts.Total() > before.Counts.Total() || countVerdicts(progress.Checks()) > countVerdicts(before.Checks)
}

func countVerdicts(checks []storage.CheckSummary) (n int) {
	for _, check := range checks {
		n += check.Alive + check.Dead + check.Unknown
	}
	return n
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
		if s.hasAdvanced(progress) {
			job.Failures = 0
			job.Reason = ""
			job.Problem = ""
		}
		job.Crawl = progress.Crawl
		job.Counts = progress.Counts
		job.Remaining = progress.Remaining
		if began || progress.Checks() != nil { // A crawl that resumes its checks passes through the earlier phases first.
			job.Checks = progress.Checks()
		}
	})
	if began {
		_, err = s.save(ctx, func(*Site) {})
	}
	return err
}
