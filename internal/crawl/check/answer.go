package check

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Hop is one request of a chain. Two that are equal get the same answer, so only one is made.
type Hop struct {
	URL string
	// Exact, if set, is sent in its place: the URL before it was normalised.
	Exact string
	// Role stands for all the roles that a browser asks for alike.
	Role storage.Role
	// Cookies are those of the chain's earlier hops, if any are meant for this one.
	Cookies *fetch.Cookies
	// Whole leaves the Range out, and Again marks a second try.
	Whole, Again bool
	// Insist has it requested though its host seems to be down, as only its own answer can make it dead.
	Insist bool
	// PublicOnly is true once a public host outside the site has had a say in where the chain leads.
	PublicOnly bool
}

func requestRole(role storage.Role) storage.Role {
	switch {
	case role.Check() == storage.CheckOutside, role == storage.RoleObject:
		return storage.RoleLink
	case role == storage.RoleShareImage, role == storage.RoleIcon:
		return storage.RoleImage
	}
	return role
}

// IsLink reports whether a visitor has to choose to request it.
func (h Hop) IsLink() bool { return h.Role == storage.RoleLink || h.Role == storage.RoleFile }

// isRanged reports whether it asks for the first bytes alone. A page is asked for as a browser asks, as some hosts fail a Range.
func (h Hop) isRanged() bool { return !h.Whole && (h.Role != storage.RoleLink || urls.IsFile(h.URL)) }

// Request returns the request, without its cookies.
func (h Hop) Request() fetch.Request {
	// Some hosts answer 404 to a client that does not accept what a browser does.
	accept := "*/*"
	switch {
	case h.IsLink():
		accept = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
	case h.Role == storage.RoleImage:
		accept = "image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8"
	case h.Role == storage.RoleStylesheet:
		accept = "text/css,*/*;q=0.1"
	}
	glance := &fetch.Glance{Whole: !h.isRanged(), NoPage: h.Role != storage.RoleLink}
	return fetch.Request{URL: h.URL, Exact: h.Exact, Accept: accept, Glance: glance}
}

// Answer is the little that a check keeps of one request, or of why that could not be made.
type Answer struct {
	Status int
	// Failure is nil for a success and for a redirect that can be followed.
	Failure *fetch.Failure
	// HostDown is true if the request was not made because others to its host had met an outage.
	HostDown bool
	// Public is true if a public host outside the site gave it, in a crawl that allows private addresses.
	Public bool
	// outside is true if any host outside the site gave it.
	outside bool
	// Doubt is set if the crawler's own network may be to blame for the failure.
	Doubt *Doubt
	// Final is true if the request has had all the tries that it is worth.
	Final bool

	location                 *urls.Target
	cookies                  *fetch.Cookies // those that it set
	contentType, sniffedType string
	size                     int64
	retryAfter               time.Duration
}

// statusBotDenied is what LinkedIn answers to any crawler.
const statusBotDenied = 999

// NewAnswer reads the response to a request.
func NewAnswer(req fetch.Request, resp *fetch.Response) *Answer {
	a := &Answer{Status: resp.Status, Failure: resp.Problem(), cookies: resp.Cookies.Since(req.Cookies), retryAfter: resp.RetryAfter()}
	a.outside = req.Anonymous
	switch {
	case resp.Failure != nil:
	case resp.Redirected():
		location, failure := resp.Location(req.URL)
		a.Failure = failure
		if location.URL != "" {
			a.location = &location
		}
	case resp.Status == statusBotDenied:
		a.Failure = fetch.Failf(storage.ReasonChallenge, "the host turns crawlers away (HTTP %d)", resp.Status)
	case resp.Status == http.StatusProxyAuthRequired, resp.Status == http.StatusNetworkAuthenticationRequired:
		a.Failure = fetch.Failf(storage.ReasonOffline, "the crawler's own network wants it to sign in (HTTP %d)", resp.Status)
	case a.Failure == nil:
		a.contentType, _ = fetch.ContentType(resp.Header)
		a.sniffedType = resp.Sniffed
		a.size = resp.WholeLength()
		if a.Status == http.StatusPartialContent {
			a.Status = http.StatusOK
		}
	}
	return a
}

// Unasked returns the answer for a request that is not made because of its host's last answer.
func Unasked(why *fetch.Failure, last *Answer) *Answer {
	if !last.Failed() {
		return &Answer{Failure: why}
	}
	return &Answer{Failure: why, HostDown: true, Doubt: last.Doubt}
}

// Recorded returns the answer that a crawl's own record of a hop's URL gives, or nil if the record is not enough.
func Recorded(hop Hop, page *storage.Page) *Answer {
	if hop != (Hop{URL: hop.URL, Role: hop.Role}) || !hop.IsLink() { // The crawl asked as for a link.
		return nil
	}
	answer := &Answer{Status: page.Status, Failure: &fetch.Failure{Reason: page.Reason, Detail: page.Detail}}
	switch {
	case len(page.Redirects) > 1:
		return &Answer{Status: page.Redirects[0].Status, location: &urls.Target{URL: page.Redirects[1].URL}}
	case len(page.Redirects) == 1 && urls.IsWeb(page.FinalURL):
		return &Answer{Status: page.Redirects[0].Status, location: &urls.Target{URL: page.FinalURL}}
	case answer.isGone():
		return answer
	case page.Outcome == storage.OutcomeOK, page.Outcome == storage.OutcomeNotHTML, page.Outcome == storage.OutcomeTooLarge:
		return &Answer{Status: page.Status, contentType: page.ContentType, sniffedType: page.SniffedType, size: page.Size}
	}
	return nil
}

func (a *Answer) reason() storage.Reason { return cmp.Or(a.Failure, &fetch.Failure{}).Reason }

// Succeeded reports whether the URL itself was served.
func (a *Answer) Succeeded() bool { return a.Failure == nil && a.location == nil }

func (a *Answer) isGone() bool {
	return a.reason() == storage.ReasonClientError && fetch.MeansGone(a.Status)
}

func (a *Answer) hasNoName() bool { return a.reason() == storage.ReasonDNS && a.Failure.Unreachable }

// isOutage reports whether it is a failure that means dead if it lasts. A connection that is reset is none, as firewalls do that
// to crawlers, and nor is a network without a route to the host.
func (a *Answer) isOutage() bool {
	switch a.reason() {
	case storage.ReasonServerError:
		return a.Status/100 == 5
	case storage.ReasonConnection:
		return strings.Contains(a.Failure.Detail, "connection refused") || strings.Contains(a.Failure.Detail, "actively refused")
	default:
		return a.reason() == storage.ReasonTimeout
	}
}

// Failed reports whether the answer counts against the URL.
func (a *Answer) Failed() bool { return a.isGone() || a.hasNoName() || a.isOutage() }

// Blocked reports whether the host is up, and turned the crawler away.
func (a *Answer) Blocked() bool {
	return a.reason() == storage.ReasonChallenge || a.reason() == storage.ReasonThrottled
}

// HostFailed reports whether the answer is one that the host is likely to give for its other URLs too.
func (a *Answer) HostFailed() bool {
	switch a.reason() {
	case storage.ReasonChallenge, storage.ReasonTimeout, storage.ReasonConnection:
		return true
	default:
		return a.reason() == storage.ReasonServerError && a.Status != http.StatusInternalServerError
	}
}

// maxRetryAfter is the longest that a second try is worth waiting for.
const maxRetryAfter = 10 * time.Second

// WorthRetrying reports whether the same request may well succeed in a moment.
func (a *Answer) WorthRetrying() bool {
	if a.reason() == storage.ReasonThrottled {
		return 0 < a.retryAfter && a.retryAfter <= maxRetryAfter
	}
	return a.reason() == storage.ReasonConnection && !a.Failure.Unreachable
}

// mayDislikeRange reports whether a server may answer so only because it was asked for a part.
func (a *Answer) mayDislikeRange() bool {
	switch a.Status {
	case http.StatusBadRequest, http.StatusNotAcceptable, http.StatusPreconditionFailed, http.StatusRequestedRangeNotSatisfiable,
		http.StatusInternalServerError, http.StatusNotImplemented:
		return a.reason() != storage.ReasonChallenge
	}
	return a.outside && a.isGone()
}
