package service

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

// Reason is the kind of problem that a job had. Later releases may add reasons.
type Reason string

// The reasons. Show a customer words of your own for these: a problem's text may name a database, a server or a file.
const (
	ReasonOptedOut    Reason = "opted_out"    // the domain is on the opt-out list
	ReasonUnverified  Reason = "unverified"   // a site read has no proof of ownership
	ReasonForbidden   Reason = "forbidden"    // the Authorize of [Config.Wiring] returned an error
	ReasonStartFailed Reason = "start_failed" // the start page did not load
	ReasonInvalid     Reason = "invalid"      // the crawler does not accept the URL or the settings
	ReasonPassFailed  Reason = "pass_failed"  // the crawl is kept, but a pass or the pruning failed
	ReasonTimedOut    Reason = "timed_out"    // the deadline of the context of [Service.Work] passed
	ReasonWorkerLost  Reason = "worker_lost"  // its worker stopped without reporting
	ReasonError       Reason = "error"        // anything else, such as a store that cannot be reached
)

// reasonedError gives a reason to an error that no sentinel tells apart.
type reasonedError struct {
	error
	reason Reason
}

func (e reasonedError) Unwrap() error { return e.error }

// forbiddenError is a refusal by the Authorize of [Config.Wiring].
type forbiddenError struct{ error }

func (e forbiddenError) Unwrap() error { return e.error }

// reasonOf returns the reason for a problem. Of several, one that kept the site from being read comes first.
func reasonOf(problem error) Reason {
	_, forbidden := errors.AsType[forbiddenError](problem)
	reasoned, hasReason := errors.AsType[reasonedError](problem)
	switch {
	case errors.Is(problem, sitewalk.ErrStartFailed): // Its cause may match any of the rest, and is not there in a shared crawl.
		return ReasonStartFailed
	case errors.Is(problem, sitewalk.ErrHalt):
		return ReasonError
	case errors.Is(problem, verify.ErrOptedOut):
		return ReasonOptedOut
	case errors.Is(problem, verify.ErrUnverified):
		return ReasonUnverified
	case forbidden:
		return ReasonForbidden
	case hasReason:
		return reasoned.reason
	case errors.Is(problem, sitewalk.ErrInvalid):
		return ReasonInvalid
	}
	return ReasonError
}

// isFinal reports whether a crawl's error would only come again.
func isFinal(err error) bool {
	return slices.Contains([]Reason{ReasonOptedOut, ReasonUnverified, ReasonForbidden, ReasonInvalid}, reasonOf(err))
}

// describe returns a problem as a site's owner is shown it. Only the log has a panic's stack.
func describe(problem error) string {
	if reasoned, ok := problem.(reasonedError); ok { //nolint:errorlint // Only the outermost is to be taken off.
		return describe(reasoned.error)
	}
	if joined, ok := problem.(interface{ Unwrap() []error }); ok && strings.Contains(problem.Error(), "\n") {
		var parts []string
		for _, part := range joined.Unwrap() {
			parts = append(parts, describe(part))
		}
		return strings.Join(parts, "; ")
	}
	line, _, _ := strings.Cut(problem.Error(), "\n")
	return textutil.Storable(line)
}

// A job that an outage ended is repeated after firstRetry, and after retryFactor times as long each time. The
// waits come to just under a day.
const (
	firstRetry  = 15 * time.Second
	retryFactor = 4
	maxRetries  = 7
)

// Retry is a further try at a crawl or site read that an outage ended. It does not move the schedule. The zero
// value is none.
type Retry struct {
	At time.Time `json:"at"`
	// Number counts the retries from 1.
	Number int `json:"number"`
}

// planRetry gives a job that an outage ended another try, unless it has had them all or the schedule comes first.
func (s *Site) planRetry(job *Job, now time.Time) {
	wait := firstRetry
	for range min(job.Retry, maxRetries) {
		wait *= retryFactor
	}
	retry := Retry{At: latest(now.Add(wait), s.NotBefore), Number: job.Retry + 1}
	scheduled := *s.times(job.Kind).next
	readsStopped := job.Kind == JobRead && scheduled.IsZero()
	if retry.Number <= maxRetries && !job.Cancelled && !readsStopped && !reached(scheduled, retry.At) {
		*s.times(job.Kind).retry = retry
	}
}

// NextTry returns when work that failed is tried again, or zero if none waits for that.
func (s *Site) NextTry() time.Time {
	switch {
	case s.Removing:
		return time.Time{}
	case s.Job == nil:
		return earliest(s.CrawlRetry.At, s.ReadRetry.At)
	case s.Job.Problem != "":
		return s.NotBefore
	}
	return time.Time{}
}

// findOutage returns a URL that shows why a crawl read nothing, if the cause is likely to pass, or else nil.
func findOutage(ctx context.Context, crawl *archive.Crawl) (*model.Row, error) {
	if crawl.Counts.OK > 0 || slices.Contains(crawl.Incomplete, storage.ReasonCancelled) {
		return nil, nil
	}
	robotsDown := slices.ContainsFunc(crawl.Robots, func(file storage.RobotsFile) bool {
		return isOutage(file.Reason, file.Status)
	})
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return nil, err
	}
	for _, row := range site.Rows {
		if cause := diagnosis.CauseOf(row.Page); cause == diagnosis.PlainHTTP || cause == diagnosis.ExpectsTLS {
			continue // The address has the wrong scheme.
		}
		if isOutage(row.Reason, row.Status) || row.Reason == storage.ReasonRobotsUnreadable && robotsDown {
			return row, nil
		}
	}
	return nil, nil
}

// metPlaceholder reports whether a crawl is suspect because a maintenance page or the like replaced its start page.
func metPlaceholder(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (bool, error) {
	if !assess.IsSuspect(&crawl.Crawl) {
		return false, nil
	}
	gaps, err := assess.LoadGaps(ctx, store, &crawl.Crawl)
	return gaps.Missing[crawl.StartURL].WasPage || gaps.IsStandIn(crawl.Home), err
}

// isOutage tells a server that is down or busy from one that has given its answer, such as a 404 or a challenge.
func isOutage(reason storage.Reason, status int) bool {
	switch reason {
	case storage.ReasonDNS, storage.ReasonConnection, storage.ReasonTLS, storage.ReasonTimeout, storage.ReasonBadResponse,
		storage.ReasonServerError, storage.ReasonThrottled, storage.ReasonHostGivenUp, storage.ReasonProxy:
		return true
	default:
		return status == http.StatusRequestTimeout
	}
}
