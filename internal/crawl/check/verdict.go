package check

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// lasting is how long an outage takes to mean dead.
	lasting = 72 * time.Hour
	// maxFailureGap is how far apart two failures may be and still be taken for one outage. It allows for monthly checks.
	maxFailureGap = 45 * 24 * time.Hour
)

// InDoubt reports whether a chain that has ended must wait for [Network.Settle] before it is judged.
func (c *Chain) InDoubt() bool { return c.answer.Doubt != nil }

// Result judges a chain that has ended, given the URL's last result from an earlier check, or nil.
func (c *Chain) Result(previous *storage.CheckResult, now time.Time) storage.CheckResult {
	answer := c.answer
	result := storage.CheckResult{URL: c.url, Verdict: storage.VerdictUnknown, Status: answer.Status, CheckedAt: now}
	result.Redirects, result.FinalURL = c.path()
	excuse := c.excuse()
	failure := cmp.Or(excuse, answer.Failure)
	if failure == nil {
		result.Verdict = storage.VerdictAlive
		result.ContentType = answer.contentType
		result.SniffedType = answer.sniffedType
		result.Size = answer.size
		return result
	}
	result.Reason, result.Detail = failure.Reason, failure.Detail
	switch {
	case excuse == nil && answer.Failed():
		judgeFailure(&result, previous, answer.isOutage())
	case excuse == nil && answer.HostDown:
		return presumeFailure(result, previous)
	case previous != nil && (answer.saysNothing() || failure.Reason == storage.ReasonOffline):
		result.FailingSince, result.FailedAt = previous.FailingSince, lastFailure(previous)
	}
	if answer.reason() == storage.ReasonHostGivenUp {
		result.CheckedAt = lastAsked(previous)
	}
	return result
}

// saysNothing reports whether the host has shown neither that it is up nor that it is down.
func (a *Answer) saysNothing() bool {
	return a.Status == 0 && !a.Blocked() && a.reason() != storage.ReasonRobotsUnreadable
}

func lastAsked(result *storage.CheckResult) time.Time {
	if result == nil {
		return time.Time{}
	}
	return result.CheckedAt
}

// isFailing reports whether a failure now would extend a result's run of them.
func isFailing(result *storage.CheckResult, now time.Time) bool {
	last := lastFailure(result)
	return !last.IsZero() && now.Sub(last) <= maxFailureGap
}

func isOverdue(result *storage.CheckResult, now time.Time) bool {
	return isFailing(result, now) && (result.Verdict == storage.VerdictDead || now.Sub(result.FailingSince) >= lasting)
}

// presumeFailure starts or extends the run of failures of a URL that was not asked because its host is down.
// That never makes it dead, but one that was dead stays so.
func presumeFailure(result storage.CheckResult, previous *storage.CheckResult) storage.CheckResult {
	now := result.CheckedAt
	result.CheckedAt, result.FailingSince = lastAsked(previous), now
	if isFailing(previous, now) {
		result.FailingSince = previous.FailingSince
		if previous.Verdict == storage.VerdictDead {
			result = *previous
		}
	}
	result.FailedAt = now
	return result
}

func lastFailure(result *storage.CheckResult) time.Time {
	if result == nil || result.FailingSince.IsZero() {
		return time.Time{}
	}
	return cmp.Or(result.FailedAt, result.CheckedAt)
}

// judgeFailure starts or extends a run of failures. An outage is dead only once that has lasted.
func judgeFailure(result, previous *storage.CheckResult, isOutage bool) {
	now := result.CheckedAt
	result.FailingSince, result.FailedAt = now, now
	if isFailing(previous, now) || !isOutage && !lastFailure(previous).IsZero() && previous.Reason == result.Reason {
		result.FailingSince = previous.FailingSince
	}
	if !isOutage || now.Sub(result.FailingSince) >= lasting {
		result.Verdict = storage.VerdictDead
	}
	if isOutage && result.FailingSince.Before(now) {
		result.Detail += "; it has failed in every check since " + result.FailingSince.UTC().Format(time.DateOnly)
	}
}

// excuse returns why the last answer says nothing of what a visitor would get, or nil.
func (c *Chain) excuse() *fetch.Failure {
	answer, last := c.answer, c.hop.URL
	switch {
	case answer.hasNoName() && isUnlisted(last):
		return fetch.Failf(storage.ReasonDNS, "the name %s is not known here, but may be on its visitors' network", urls.Hostname(last))
	case answer.Doubt != nil && !answer.Doubt.cleared.Load():
		return fetch.Failf(storage.ReasonOffline, "%s, but nothing shows that the crawler's own network was up", answer.Failure.Detail)
	case c.endsAtWall():
		return fetch.Failf(storage.ReasonLoginWall, "it redirects to a page for signing in or consenting")
	case answer.isGone() && isSigned(c.url):
		return fetch.Failf(storage.ReasonSignedURL, "%s, but its signature may only have expired", answer.Failure.Detail)
	}
	return nil
}

var (
	// unlistedName matches what only a private or special resolver knows, and a label that browsers take and Go does not.
	unlistedName = regexp.MustCompile(`\.(?:corp|home|intranet|intra|private|localdomain|onion|i2p)\.?$|(?:^|\.)-|-\.`)
	expiry       = regexp.MustCompile(`(?i)[?&](?:[\w-]*expires?|expiry|exp|se|oe)=`)
)

func isUnlisted(url string) bool {
	return urls.IsLocal(url) || unlistedName.MatchString(urls.Hostname(url))
}

// isSigned reports whether a URL is good only for a time, so that each visitor's page may have a new one.
func isSigned(url string) bool { return expiry.MatchString(url) && secret.HasToken(url) }

// endsAtWall reports whether the chain was sent to sign in or consent, unless that is what the URL is for.
func (c *Chain) endsAtWall() bool {
	if !urls.IsWall(c.hop.URL) || urls.IsWall(c.url) {
		return false
	}
	// A page about signing in that has moved keeps its name.
	name := strings.Trim(urls.Path(c.hop.URL), "/")
	return name == "" || !strings.Contains(c.url, name[strings.LastIndexByte(name, '/')+1:])
}
