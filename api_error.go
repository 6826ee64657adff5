package sitewalk

import (
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// APIError is the refusal or the silence of a web service, after any retries: of the CrUX API in package audit/vitals, or of
// an embedding server in package inventory/embed. Nothing in it prints the API key.
//
// After a timeout it matches context.DeadlineExceeded. To learn whether your own context has ended, ask that.
type APIError struct {
	// Problem says what went wrong in sitewalk's words, which may change.
	Problem string
	// Status is the HTTP status, or 0 if no response arrived.
	Status int
	// Message is the server's own, as one short line. It may be empty.
	Message string
	// Err is the error of the network or the transport, or nil if the whole response arrived.
	Err error
}

func (e *APIError) Error() string {
	switch {
	case e.Err != nil:
		return e.Problem + ": " + secret.Quote(e.Err.Error(), "")
	case e.Message == "":
		return fmt.Sprintf("%s (HTTP %d)", e.Problem, e.Status)
	}
	return fmt.Sprintf("%s (HTTP %d: %s)", e.Problem, e.Status, e.Message)
}

// Unwrap returns the cause.
func (e *APIError) Unwrap() error { return e.Err }
