package service

import (
	"errors"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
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
	case errors.Is(problem, sitewalk.ErrHalt):
		return ReasonError
	case errors.Is(problem, verify.ErrOptedOut):
		return ReasonOptedOut
	case errors.Is(problem, verify.ErrUnverified):
		return ReasonUnverified
	case forbidden:
		return ReasonForbidden
	case errors.Is(problem, sitewalk.ErrStartFailed):
		return ReasonStartFailed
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
