package service

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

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
		storage.ReasonServerError, storage.ReasonThrottled, storage.ReasonHostGivenUp:
		return true
	default:
		return status == http.StatusRequestTimeout
	}
}
