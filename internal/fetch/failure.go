package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

const maxDetail = 300

// ErrPanicked is returned to the goroutines that wait for another's request, if that panics.
var ErrPanicked = errors.New("a request panicked")

// Failure is why a URL was not, or could not be, read.
type Failure struct {
	Reason storage.Reason
	Detail string
	// Unreachable blames the whole origin: it has no address, takes no connections, or has an untrusted certificate.
	Unreachable bool
	// Cause is the error behind it, if any, with its secrets masked. It is never stored.
	Cause error
	// quotes is true if the detail has the words of an error that is not known, and may be anybody's.
	quotes bool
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

// After gives a new failure the cause of the one that led to it, which may be nil, and returns it.
func (f *Failure) After(earlier *Failure) *Failure {
	if earlier != nil {
		f.Cause = earlier.Cause
	}
	return f
}

// MinimalDetail returns a detail that minimal retention may store: the reason in words, if the detail may quote a response.
func MinimalDetail(reason storage.Reason, detail string) string {
	switch reason {
	case storage.ReasonBadResponse, storage.ReasonBadHeader, storage.ReasonBadRedirect, storage.ReasonContentType, storage.ReasonNotSitemap,
		storage.ReasonReaderFailed:
		return strings.ReplaceAll(string(reason), "_", " ")
	default:
		return detail
	}
}

// PublicDetail returns a detail that anyone may be shown: fixed words, if it may quote the crawler's program or its proxy.
func PublicDetail(reason storage.Reason, detail string) string {
	switch reason {
	case storage.ReasonUnauthorized:
		return "the request was not authorised"
	case storage.ReasonProxy:
		return "the proxy gave no answer from the host"
	case storage.ReasonReaderFailed:
		return "the file could not be read"
	default:
		return detail
	}
}

// Outcome returns the outcome of a page that failed in this way.
func (f *Failure) Outcome() storage.Outcome {
	switch f.Reason {
	case storage.ReasonRobots, storage.ReasonRobotsUnreadable, storage.ReasonUnauthorized, storage.ReasonPrivateAddress:
		return storage.OutcomeDisallowed
	case storage.ReasonThrottled, storage.ReasonChallenge, storage.ReasonHostGivenUp, storage.ReasonProxy:
		return storage.OutcomeRefused
	case storage.ReasonMaxBytes:
		return storage.OutcomeTooLarge
	case storage.ReasonContentType, storage.ReasonReaderFailed:
		return storage.OutcomeNotHTML
	case storage.ReasonCrawlDelay, storage.ReasonTrap, storage.ReasonURLTooLong, storage.ReasonMaxQueryVariants, storage.ReasonMaxHosts,
		storage.ReasonSecretInURL, storage.ReasonOutOfScope, storage.ReasonExcluded, storage.ReasonAsset,
		storage.ReasonMaxURLs, storage.ReasonFamily, storage.ReasonAction, storage.ReasonSignedOut:
		return storage.OutcomeSkipped
	default:
		return storage.OutcomeBroken
	}
}

// net/http has no error types for these faults, so they are known by their messages.
var (
	// A header line is quoted only as far as its name: the rest may be a cookie.
	badHeaderLine = regexp.MustCompile(`malformed MIME header[^"]*"([\w-]{0,40})|invalid header field (?:name|value for) "([\w-]{0,40})`)
	badFraming    = regexp.MustCompile(`(?:unsupported|too many) transfer encoding.*|(?:bad|empty|multiple) Content-Length.*`)
	badResponse   = regexp.MustCompile(`malformed.*|chunk.*`)
	hugeHeader    = regexp.MustCompile(`headers exceeded|header list larger`)
	// networkWords say what went wrong on the way to a site, and nothing of who asked.
	networkWords = regexp.MustCompile(`connection refused|actively refused|connection reset|no route to host|network is unreachable|` +
		`tls: (?:first record does not look like a TLS handshake|handshake failure|protocol version not supported)|` +
		`server gave HTTP response to HTTPS client|malformed HTTP response(?: "\\x15\\x03)?`)
)

func (f *Failure) quoting() *Failure {
	f.quotes = true
	return f
}

// withhold takes the words of a transport's error out of the detail, and reports whether there were any. An error on the way to
// a proxy names the proxy.
func (f *Failure) withhold() bool {
	operation, isOperation := errors.AsType[*net.OpError](f.Cause)
	if !f.quotes && (!isOperation || operation.Op != "proxyconnect") {
		return false
	}
	f.Detail = cmp.Or(networkWords.FindString(f.Detail), "the request failed")
	return true
}

// failure returns a request's error as a failure that has none of its secrets.
func (c *Client) failure(err error, secrets secret.Set) *Failure {
	failure := *c.classify(err)
	failure.Detail = secrets.Masked(failure.Detail)
	if _, own := errors.AsType[*Failure](err); own {
		err = failure.Cause
	}
	failure.Cause = secrets.MaskedError(err)
	return &failure
}

func (c *Client) classify(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		if dns.IsNotFound {
			return unreachable(storage.ReasonDNS, "there is no host named %s", dns.Name)
		}
		return Failf(storage.ReasonDNS, "the name %s could not be looked up", dns.Name)
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return badCertificate(certificate)
	}
	network, isNetwork := errors.AsType[net.Error](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	switch message := c.secrets.Masked(err.Error()); {
	case errors.Is(err, context.DeadlineExceeded) && c.timeout > 0:
		return Failf(storage.ReasonTimeout, "no complete answer within %s", c.timeout)
	case isNetwork && network.Timeout():
		return Failf(storage.ReasonTimeout, "the connection timed out")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		strings.Contains(message, "GOAWAY"), strings.Contains(message, "server closed"):
		return Failf(storage.ReasonConnection, "the server closed the connection early")
	case badHeaderLine.MatchString(message):
		name := badHeaderLine.FindStringSubmatch(message)
		return Failf(storage.ReasonBadHeader,
			"the header line that starts %q is malformed, though a browser may show the page", name[1]+name[2])
	case badFraming.MatchString(message):
		return Failf(storage.ReasonBadHeader, "the header does not say where the body ends: %s", badFraming.FindString(message))
	case hugeHeader.MatchString(message):
		return Failf(storage.ReasonBadHeader, "the header is larger than the limit of %d bytes", maxHeaderBytes)
	case strings.Contains(message, "tls: "):
		return unreachable(storage.ReasonTLS, "%s", message).quoting()
	case isOperation && operation.Op == "dial":
		return unreachable(storage.ReasonConnection, "%s", strings.TrimPrefix(operation.Err.Error(), "connect: ")).quoting()
	case isOperation:
		// Leave out the local port, which differs from one attempt to the next.
		return Failf(storage.ReasonConnection, "%s", operation.Err).quoting()
	case badResponse.MatchString(message):
		message = strings.TrimPrefix(message, "net/http: HTTP/1.x transport connection broken: ")
		return Failf(storage.ReasonBadResponse, "%s", message).quoting()
	case strings.HasPrefix(message, "stream error"):
		return Failf(storage.ReasonConnection, "the server reset the stream") // Leave out the stream number too.
	default:
		return Failf(storage.ReasonConnection, "%s", message).quoting()
	}
}

// badCertificate tells an incomplete chain from an invalid one. Browsers fetch a
// missing intermediate from the address in the certificate; a crawler must not visit such an address.
func badCertificate(err *tls.CertificateVerificationError) *Failure {
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err.Err); unknown && len(err.UnverifiedCertificates) > 0 {
		last := err.UnverifiedCertificates[len(err.UnverifiedCertificates)-1]
		if !bytes.Equal(last.RawIssuer, last.RawSubject) {
			return unreachable(storage.ReasonTLSChain,
				"incomplete TLS chain: the certificate of %q was not sent and is not a trusted root, though a browser may fetch it",
				last.Issuer.CommonName)
		}
	}
	return unreachable(storage.ReasonTLS, "bad TLS certificate: %s", strings.TrimPrefix(err.Err.Error(), "x509: "))
}
