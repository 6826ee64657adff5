package fetch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

const maxDetail = 300

// ErrPanicked is returned to the goroutines that wait for another's request, if that panics.
var ErrPanicked = errors.New("a request panicked")

// Failure is why a URL was not, or could not be, read.
type Failure struct {
	Reason storage.Reason
	Detail string
	// Unreachable is true if the fault is the whole origin's: it has no address,
	// takes no connections, or has a certificate that cannot be trusted.
	Unreachable bool
}

func unreachable(reason storage.Reason, format string, args ...any) *Failure {
	failure := Failf(reason, format, args...)
	failure.Unreachable = true
	return failure
}

// Failf returns a failure whose detail, which may quote the server, is safe to store.
func Failf(reason storage.Reason, format string, args ...any) *Failure {
	return &Failure{Reason: reason, Detail: textutil.Truncate(textutil.Storable(fmt.Sprintf(format, args...)), maxDetail)}
}

func (f *Failure) Error() string { return f.Detail }

// MinimalDetail returns a detail that minimal retention may store: the reason in words, if the detail may quote a response.
func MinimalDetail(reason storage.Reason, detail string) string {
	switch reason {
	case storage.ReasonBadResponse, storage.ReasonBadHeader, storage.ReasonBadRedirect, storage.ReasonContentType, storage.ReasonNotSitemap:
		return strings.ReplaceAll(string(reason), "_", " ")
	default:
		return detail
	}
}

// Outcome returns the outcome of a page that failed in this way.
func (f *Failure) Outcome() storage.Outcome {
	switch f.Reason {
	case storage.ReasonRobots, storage.ReasonRobotsUnreadable, storage.ReasonUnauthorized, storage.ReasonPrivateAddress:
		return storage.OutcomeDisallowed
	case storage.ReasonThrottled, storage.ReasonChallenge, storage.ReasonHostGivenUp:
		return storage.OutcomeRefused
	case storage.ReasonMaxBytes:
		return storage.OutcomeTooLarge
	case storage.ReasonContentType:
		return storage.OutcomeNotHTML
	case storage.ReasonCrawlDelay, storage.ReasonTrap, storage.ReasonURLTooLong, storage.ReasonMaxQueryVariants, storage.ReasonMaxHosts,
		storage.ReasonSecretInURL, storage.ReasonOutOfScope, storage.ReasonExcluded, storage.ReasonAsset:
		return storage.OutcomeSkipped
	default:
		return storage.OutcomeBroken
	}
}
