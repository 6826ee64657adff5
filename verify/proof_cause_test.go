package verify_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/sitewalk-go/sitewalk/verify"
)

type refusingTransport struct{}

func (refusingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	return nil, fmt.Errorf("with %s: %w", r.Header.Get("Authorization"), syscall.ECONNREFUSED)
}

func TestAnUnansweredProofKeepsItsCause(t *testing.T) {
	w := newWorld(t)
	w.config.CloudflareTransport = refusingTransport{}
	_, err := w.verifier().VerifyCloudflare(t.Context(), customer, domain, apiToken)
	wantError(t, err, verify.ErrUnverified, "Cloudflare gave no answer: with Bearer ***")
	equal(t, "the cause matches", errors.Is(err, syscall.ECONNREFUSED), true)
	equal(t, "the token shows", strings.Contains(fmt.Sprintf("%+v %#[1]v", err), apiToken), false)
}
