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
	case previous != nil && (answer.Status == 0 && !answer.Blocked() || failure.Reason == storage.ReasonOffline):
		// The host has said nothing.
		result.FailingSince, result.FailedAt = previous.FailingSince, lastFailure(previous)
	}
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
	if last := lastFailure(previous); !last.IsZero() && (now.Sub(last) <= maxFailureGap || !isOutage && previous.Reason == result.Reason) {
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

	wallHost = regexp.MustCompile(`^(?:login|signin|accounts?|auth|sso|idp|consent|guce)\.[^.]+\.`)
	wallPath = regexp.MustCompile(`(?i)/(?:\w+[-_:])?` +
		`(?:(?:user|service)?log[-_]?[io]n|sign[-_]?in|authwall|(?:collect)?consent|sso)(?:\.\w+)?/?$` +
		`|/oauth2?/(?:[\w.]+/)?authorize|/cdn-cgi/access/login/|/i/flow/login`)
)

func isUnlisted(url string) bool {
	return urls.IsLocal(url) || unlistedName.MatchString(urls.Hostname(url))
}

// isSigned reports whether a URL is good only for a time, so that each visitor's page may have a new one.
func isSigned(url string) bool { return expiry.MatchString(url) && secret.HasToken(url) }

func isWall(url string) bool {
	return wallHost.MatchString(urls.Hostname(url)) || wallPath.MatchString(urls.Path(url))
}

// endsAtWall reports whether the chain was sent to sign in or consent, unless that is what the URL is for.
func (c *Chain) endsAtWall() bool {
	if !isWall(c.hop.URL) || isWall(c.url) {
		return false
	}
	// A page about signing in that has moved keeps its name.
	name := strings.Trim(urls.Path(c.hop.URL), "/")
	return name == "" || !strings.Contains(c.url, name[strings.LastIndexByte(name, '/')+1:])
}
