package sitewalk

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// StartError is the error of a crawl whose start page did not load. It matches [ErrStartFailed] and its cause.
// Nothing in it prints a secret of the crawl's.
//
// After a timeout it matches [context.DeadlineExceeded]. To learn whether your own context has ended, ask that.
type StartError struct {
	// URL is the start URL, with placeholders for any tokens.
	URL string
	// RedirectsTo is where its redirects led, or empty if there were none. With [storage.ReasonOutOfScope], crawl that instead.
	RedirectsTo string
	// Reason is why there was no page at the end of them.
	Reason storage.Reason
	// Status is that of the URL that failed, of a redirect that was not followed, or with [storage.ReasonRobotsUnreadable] of
	// the robots.txt. It is 0 if there was no response, or robots.txt forbids the start URL.
	Status int
	// Detail is all this in words.
	Detail string
	// Err is the error of the network, the transport or [Wiring.Authorize], for the page or for its robots.txt. It is nil
	// if there was none, as with a 404, and for a caller that shared another's crawl, since it is not stored.
	Err error
}

func (e *StartError) Error() string {
	return ErrStartFailed.Error() + " " + strings.TrimPrefix(e.URL+": "+e.Detail, ": ")
}

// Is reports whether the target is [ErrStartFailed].
func (e *StartError) Is(target error) bool { return target == ErrStartFailed }

// Unwrap returns the cause.
func (e *StartError) Unwrap() error { return e.Err }

// startError reads a failed crawl's error from its records, so that all who share the crawl get the same.
func startError(ctx context.Context, crawl *archive.Crawl, cause error) error {
	failure := &StartError{URL: crawl.StartURL, Detail: strings.TrimPrefix(crawl.Error, crawl.StartURL+": "), Err: cause}
	page, err := crawl.Page(ctx, crawl.StartURL)
	failure.Reason = page.Reason
	failure.Status = page.Status
	if len(page.Redirects) > 0 {
		failure.RedirectsTo = page.FinalURL
		failure.Status = page.Redirects[len(page.Redirects)-1].Status
	}
	if page.Outcome == storage.OutcomeRedirect {
		page, err = crawl.Page(ctx, page.FinalURL)
		if err == nil && page.Outcome != storage.OutcomeSkipped {
			failure.Status = page.Status
		}
	}
	if failure.Reason == storage.ReasonRobotsUnreadable {
		failure.Status = robotsStatus(crawl.Robots, cmp.Or(failure.RedirectsTo, failure.URL))
	}
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return errors.Join(failure, err)
	}
	return failure
}

// robotsStatus returns what the robots.txt that governs a URL answered, or 0.
func robotsStatus(files []storage.RobotsFile, url string) int {
	for _, file := range files {
		if urls.Origin(file.URL) == urls.Origin(url) {
			return file.Status
		}
	}
	return 0
}

// causedError has a cause that its message has already put in words.
type causedError struct {
	message string
	cause   error
}

func (e causedError) Error() string { return e.message }

func (e causedError) Unwrap() error { return e.cause }
