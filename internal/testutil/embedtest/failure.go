package embedtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
)

// Failure is an error in OpenAI's form, and an [http.Handler] that answers with it.
type Failure struct {
	Status  int
	Message string
	// Type defaults to "invalid_request_error".
	Type string
	// Code is JSON, since servers send a string, a number or null. The default is null.
	Code       string
	RetryAfter string
}

// The usual failures. Those that a client retries have "Retry-After: 0", so that a test on the real clock does not wait.
var (
	Outage    = Failure{Status: http.StatusServiceUnavailable, Type: "server_error", Message: "The server is overloaded.", RetryAfter: "0"}
	Throttled = Failure{
		Status: http.StatusTooManyRequests, Type: "tokens", Code: `"rate_limit_exceeded"`, Message: "Rate limit reached.", RetryAfter: "0",
	}
	NoQuota = Failure{Status: http.StatusTooManyRequests, Type: "insufficient_quota", Message: "You exceeded your current quota."}
)

func invalid(message string) Failure { return Failure{Status: http.StatusBadRequest, Message: message} }

func (f Failure) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	message, _ := json.Marshal(f.Message) // A string always marshals.
	if f.RetryAfter != "" {
		w.Header().Set("Retry-After", f.RetryAfter)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.Status)
	fmt.Fprintf(w, `{"error":{"message":%s,"type":%q,"param":null,"code":%s}}`,
		message, cmp.Or(f.Type, "invalid_request_error"), cmp.Or(f.Code, "null"))
}
