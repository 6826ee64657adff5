package diagnosis

import (
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Cause is the kind of failure. Later releases may add causes.
type Cause string

// No connection was made, or it gave no answer.
const (
	NoSuchHost   Cause = "no_such_host"
	LookupFailed Cause = "lookup_failed"
	ClosedPort   Cause = "closed_port"
	Timeout      Cause = "timeout"
	NoAnswer     Cause = "no_answer" // the connection broke, or the answer was not HTTP
	ProxyFailed  Cause = "proxy_failed"
)

// The scheme or the certificate is wrong.
const (
	PlainHTTP            Cause = "plain_http"  // https was asked of a port without TLS
	ExpectsTLS           Cause = "expects_tls" // http was asked of a port with it
	CertificateExpired   Cause = "certificate_expired"
	CertificateWrongName Cause = "certificate_wrong_name"
	CertificateUntrusted Cause = "certificate_untrusted"
	CertificateChain     Cause = "certificate_chain"
	HandshakeFailed      Cause = "handshake_failed"
)

// The server answered, but with no page.
const (
	NotFound      Cause = "not_found"
	NeedsLogin    Cause = "needs_login"
	SignedOut     Cause = "signed_out" // it did not accept the credentials that were sent
	Forbidden     Cause = "forbidden"
	Challenged    Cause = "challenged"
	Throttled     Cause = "throttled"
	Rejected      Cause = "rejected" // any other 4xx
	ServerError   Cause = "server_error"
	NotHTML       Cause = "not_html"
	TooLarge      Cause = "too_large"
	RedirectsAway Cause = "redirects_away"
	BadRedirect   Cause = "bad_redirect"
)

// The page was not requested.
const (
	RobotsDisallow   Cause = "robots_disallow"
	RobotsUnreadable Cause = "robots_unreadable"
	CrawlDelay       Cause = "crawl_delay"
	PrivateAddress   Cause = "private_address"
	OptedOut         Cause = "opted_out"
	Unverified       Cause = "unverified"
	NotAllowed       Cause = "not_allowed" // by [sitewalk.Wiring.Authorize]
)

// Other is any cause that has no name.
const Other Cause = "other"

// CauseOf returns why a URL that does not redirect gave no page, as far as its own record shows.
func CauseOf(page *storage.Page) Cause {
	switch page.Reason {
	case storage.ReasonDNS, storage.ReasonConnection, storage.ReasonBadResponse, storage.ReasonBadHeader:
		return byDetail(page, NoAnswer)
	case storage.ReasonTLS:
		return byDetail(page, HandshakeFailed)
	case storage.ReasonClientError, storage.ReasonServerError, storage.ReasonHostGivenUp:
		return byStatus(page.Status)
	case storage.ReasonOutOfScope:
		if urls.IsWall(page.URL) {
			return NeedsLogin
		}
		return RedirectsAway
	case storage.ReasonTimeout:
		return Timeout
	case storage.ReasonProxy:
		return ProxyFailed
	case storage.ReasonTLSChain:
		return CertificateChain
	case storage.ReasonChallenge:
		return Challenged
	case storage.ReasonThrottled:
		return Throttled
	case storage.ReasonSignedOut:
		return SignedOut
	case storage.ReasonContentType, storage.ReasonAsset, storage.ReasonReaderFailed:
		return NotHTML
	case storage.ReasonMaxBytes:
		return TooLarge
	case storage.ReasonBadRedirect, storage.ReasonRedirectLoop, storage.ReasonTooManyRedirects:
		return BadRedirect
	case storage.ReasonRobots:
		return RobotsDisallow
	case storage.ReasonRobotsUnreadable:
		return RobotsUnreadable
	case storage.ReasonCrawlDelay:
		return CrawlDelay
	case storage.ReasonPrivateAddress:
		return PrivateAddress
	case storage.ReasonUnauthorized:
		return NotAllowed
	default:
		return Other
	}
}

// byDetail tells apart the failures that share a reason. Only their words are stored, most of them the standard library's.
func byDetail(page *storage.Page, otherwise Cause) Cause {
	has := func(words string) bool { return strings.Contains(page.Detail, words) }
	switch {
	case has("there is no host named"):
		return NoSuchHost
	case page.Reason == storage.ReasonDNS:
		return LookupFailed
	case has("certificate has expired"):
		return CertificateExpired
	case has("certificate is valid for"), has("not valid for any names"), has("any IP SANs"), has("legacy Common Name"):
		return CertificateWrongName
	case has("bad TLS certificate"):
		return CertificateUntrusted
	case has("does not look like a TLS handshake"), has("HTTP response to HTTPS client"):
		return PlainHTTP
	case has(`malformed HTTP response "\x15\x03`): // That is how a TLS alert starts.
		return ExpectsTLS
	case has("connection refused"), has("actively refused"):
		return ClosedPort
	}
	return otherwise
}

func byStatus(status int) Cause {
	switch {
	case status == 0:
		return NoAnswer
	case fetch.MeansGone(status):
		return NotFound
	case status == http.StatusUnauthorized:
		return NeedsLogin
	case status == http.StatusForbidden:
		return Forbidden
	case status == http.StatusRequestTimeout:
		return Timeout
	case status == http.StatusTooManyRequests:
		return Throttled
	case status >= http.StatusInternalServerError:
		return ServerError
	}
	return Rejected
}

// wantsTLS reports whether an answer is what most servers give to plain HTTP on a port with TLS. One alone proves little.
func wantsTLS(page *storage.Page) bool {
	if urls.IsHTTPS(page.URL) || port(page.URL) == "80" {
		return false
	}
	return page.Status == http.StatusBadRequest || CauseOf(page) == NoAnswer && strings.HasSuffix(port(page.URL), "443")
}

// isAboutHost reports whether a robots.txt that fails in this way shows that the pages would too. A site that redirects every
// URL to a broken host meets that first in its robots.txt.
func (c Cause) isAboutHost() bool {
	switch c {
	case NoSuchHost, LookupFailed, ClosedPort, Timeout, NoAnswer, ProxyFailed, Challenged, Throttled, PrivateAddress, NotAllowed,
		PlainHTTP, ExpectsTLS, CertificateExpired, CertificateWrongName, CertificateUntrusted, CertificateChain, HandshakeFailed:
		return true
	default:
		return false
	}
}
