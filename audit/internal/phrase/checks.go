package phrase

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Answer gives the status with which a URL fails, or else says how it does.
func Answer(result *storage.CheckResult) string {
	if result.Status < http.StatusBadRequest {
		return Failure(result)
	}
	return fetch.StatusLine(result.Status)
}

// Failure says in a few words why a URL is not alive. The words are the same for all that fail alike.
func Failure(result *storage.CheckResult) string {
	words := map[storage.Reason]string{
		storage.ReasonClientError:      "the server turned the request away",
		storage.ReasonServerError:      "the server failed",
		storage.ReasonTimeout:          "no answer came in time",
		storage.ReasonDNS:              "the host's name could not be looked up",
		storage.ReasonTLS:              "the certificate or the TLS handshake failed",
		storage.ReasonTLSChain:         "an intermediate certificate is missing",
		storage.ReasonConnection:       "the connection failed",
		storage.ReasonRobots:           "robots.txt disallows the request",
		storage.ReasonRobotsUnreadable: "robots.txt could not be read",
		storage.ReasonUnauthorized:     "the request was not authorised",
		storage.ReasonPrivateAddress:   "the address is private",
		storage.ReasonThrottled:        "the server limits requests",
		storage.ReasonChallenge:        "a firewall challenged the request",
		storage.ReasonProxy:            "the proxy gave no answer from the host",
		storage.ReasonHostGivenUp:      "the host was given up on, as it kept failing or refusing",
		storage.ReasonLoginWall:        "it redirects to a page for signing in or consenting",
		storage.ReasonSignedOut:        "the crawler's session had ended",
		storage.ReasonSignedURL:        "it was not found, but its signature may have expired",
		storage.ReasonAction:           "the request might change something",
		storage.ReasonCrawlDelay:       "robots.txt asks for too long a delay",
		storage.ReasonOffline:          "the crawler's own network may have been down",
	}
	return cmp.Or(words[result.Reason], strings.ReplaceAll(string(result.Reason), "_", " "), "the answer was unclear")
}

// Untold completes "unknown, because" for a URL that is neither alive nor dead. The result is nil if it was not asked.
func Untold(result *storage.CheckResult) string {
	if result == nil {
		return "the check did not ask about every URL concerned"
	}
	return "the check could not tell: " + Failure(result)
}
