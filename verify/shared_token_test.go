package verify_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cloudflaretest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/verify"
)

const otherToken = "cf-t0ken-of-someone-else"

func (w *world) proof() verify.Proof {
	w.Helper()
	return collect(w.T, w.verifier().Proofs(w.Context(), customer))[0]
}

// forgetZone makes the customer's proof one that was stored without its zone.
func (w *world) forgetZone() {
	w.Helper()
	proof := w.proof()
	proof.Zone = verify.CloudflareZone{}
	w.must(storeio.Put(w.Context(), w.store, customer, "sitewalk/proof/"+domain, 0, &proof))
}

// recheckDaily rechecks for 40 days, and returns the first on which the proof did not hold, or 0.
func (w *world) recheckDaily() (lapsedOn int) {
	w.Helper()
	for n := 1; n <= 40; n++ {
		time.Sleep(day)
		collect(w.T, w.verifier().RecheckProofs(w.Context()))
		if lapsedOn == 0 && w.proof().State != verify.ProofVerified {
			lapsedOn = n
		}
	}
	return lapsedOn
}

func TestASharedTokenDecidesOnlyItsOwnAccountsProofs(t *testing.T) {
	own := cloudflaretest.Active(domain)
	zone := func(id, status, kind string) cloudflaretest.Zone {
		return cloudflaretest.Zone{ID: id, Name: domain, Status: status, Type: kind}
	}
	other := func(zones ...cloudflaretest.Zone) http.Handler { return cloudflaretest.Accounts{otherToken: zones} }
	// A proof that nothing confirms or refutes lapses on day 31.
	for name, test := range map[string]struct {
		token    string
		api      http.Handler
		unnamed  bool
		lapsedOn int
		problem  string
	}{
		"its own token":                 {token: apiToken, api: zones(own)},
		"a new token for its zone":      {token: otherToken, api: other(own)},
		"its zone is deleted":           {token: apiToken, api: zones(), lapsedOn: 1, problem: "sees no zone"},
		"its token is withdrawn":        {token: apiToken, api: other(), lapsedOn: 1, problem: "was refused"},
		"a new token, and it has moved": {token: otherToken, api: other(zone(own.ID, "moved", "full")), lapsedOn: 1, problem: "is moved"},
		"its zone is partial":           {token: apiToken, api: zones(zone(own.ID, "active", "partial")), lapsedOn: 1, problem: "by DNS"},
		"an outage":                     {token: apiToken, api: testsite.Status(503), lapsedOn: 31, problem: "no answer"},
		"the rate limit":                {token: apiToken, api: cloudflaretest.Failure(429, 971, "Wait"), lapsedOn: 31, problem: "429"},

		"another account":             {token: otherToken, api: other(), lapsedOn: 31, problem: "not known to be this site's"},
		"another's refused token":     {token: otherToken, api: zones(own), lapsedOn: 31},
		"another's pending zone":      {token: otherToken, api: other(zone("2", "pending", "full")), lapsedOn: 31},
		"the new owner's active zone": {token: otherToken, api: other(zone("2", "active", "full")), lapsedOn: 31},

		"no zone named":                  {unnamed: true, token: apiToken, api: zones(own)},
		"no zone named, another account": {unnamed: true, token: otherToken, api: other(zone("2", "moved", "full")), lapsedOn: 31},
		"no zone named, and it is partial": {
			unnamed: true, token: apiToken, api: zones(zone(own.ID, "active", "partial")), lapsedOn: 1, problem: "by DNS",
		},
	} {
		scenario(t, name, func(w *world) {
			if test.unnamed {
				w.forgetZone()
			}
			w.config.SharedCloudflareToken = test.token
			w.api = test.api
			equal(w.T, "the day on which it lapsed", w.recheckDaily(), test.lapsedOn)
			if proof := w.proof(); !strings.Contains(proof.Problem, test.problem) || strings.Contains(fmt.Sprint(proof), "t0ken") {
				w.Errorf("got %+v, want the problem %q and no token", proof, test.problem)
			}
		})
	}
	scenario(t, "a site's own token goes first", func(w *world) {
		w.keepToken()
		w.config.SharedCloudflareToken = otherToken
		equal(w.T, "the day on which it lapsed", w.recheckDaily(), 0)
	})
	scenario(t, "it restores a proof that lapsed for want of it", func(w *world) {
		time.Sleep(40 * day)
		w.config.CloudflareToken = func(context.Context, string) (string, error) { return "", nil }
		w.config.SharedCloudflareToken = apiToken
		w.must(w.authorize(origin))
	})
	_, err := verify.New(newWorld(t).store, verify.Config{SharedCloudflareToken: "two words"})
	wantError(t, err, sitewalk.ErrInvalid, "API token")
}

func TestAProofThatRestsOnAPartialZoneEndsAtItsNextCheck(t *testing.T) {
	partial := cloudflaretest.Active(domain)
	partial.Type = "partial"
	for name, check := range map[string]func(*world) error{
		"a use": func(w *world) error {
			w.keepToken()
			time.Sleep(day)
			return w.authorize(origin)
		},
		"a verification": func(w *world) error {
			_, err := w.verifier().VerifyCloudflare(w.Context(), customer, domain, apiToken)
			return err
		},
	} {
		scenario(t, name, func(w *world) {
			w.forgetZone()
			w.api = zones(partial)
			wantError(w.T, check(w), verify.ErrUnverified, "verify by DNS instead")
			equal(w.T, "state", w.proof().State, verify.ProofLapsed)
		})
	}
}
