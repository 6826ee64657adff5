package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
)

const maxDetail = 300

// ErrPanicked is what those who wait for another goroutine's request get if it panics.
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

// Failf returns a failure whose detail, which may quote the server, is fit to store.
func Failf(reason storage.Reason, format string, args ...any) *Failure {
	return &Failure{Reason: reason, Detail: words.Truncate(words.Storable(fmt.Sprintf(format, args...)), maxDetail)}
}

func (f *Failure) Error() string { return f.Detail }

// OwnWords returns a detail, unless for that reason it may quote a response.
func OwnWords(reason storage.Reason, detail string) string {
	switch reason {
	case storage.ReasonBadResponse, storage.ReasonBadRedirect, storage.ReasonContentType, storage.ReasonNotSitemap:
		return strings.ReplaceAll(string(reason), "_", " ")
	default:
		return detail
	}
}

// Outcome returns the outcome of a page that failed so.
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
	case storage.ReasonCrawlDelay, storage.ReasonTrap, storage.ReasonURLTooLong, storage.ReasonMaxQueryVariants,
		storage.ReasonOutOfScope, storage.ReasonExcluded, storage.ReasonAsset:
		return storage.OutcomeSkipped
	default:
		return storage.OutcomeBroken
	}
}

func classify(err error, timeout time.Duration) *Failure {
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
		return unreachable(storage.ReasonTLS, "bad TLS certificate: %s", strings.TrimPrefix(certificate.Err.Error(), "x509: "))
	}
	network, isNetwork := errors.AsType[net.Error](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	// net/http has no error types for the last two kinds.
	switch message := err.Error(); {
	case errors.Is(err, context.DeadlineExceeded) && timeout > 0:
		return Failf(storage.ReasonTimeout, "no complete answer within %s", timeout)
	case isNetwork && network.Timeout():
		return Failf(storage.ReasonTimeout, "the connection timed out")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return Failf(storage.ReasonConnection, "the server closed the connection early")
	case strings.Contains(message, "tls: "):
		return unreachable(storage.ReasonTLS, "%s", message)
	case strings.Contains(message, "malformed"), strings.Contains(message, "headers exceeded"):
		return Failf(storage.ReasonBadResponse, "%s", message)
	case isOperation && operation.Op == "dial":
		return unreachable(storage.ReasonConnection, "%s", strings.TrimPrefix(operation.Err.Error(), "connect: "))
	case isOperation:
		// Leave out the local port, which differs from one attempt to the next.
		return Failf(storage.ReasonConnection, "%s", operation.Err)
	default:
		return Failf(storage.ReasonConnection, "%s", message)
	}
}
