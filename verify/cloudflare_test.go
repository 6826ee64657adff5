package verify_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cloudflaretest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/verify"
)

func zones(zones ...cloudflaretest.Zone) http.Handler {
	return cloudflaretest.Accounts{apiToken: zones}
}

func TestOnlyAnActiveZoneIsProof(t *testing.T) {
	const shop = "shop.example.test"
	active := cloudflaretest.Active
	in := func(status, kind string) cloudflaretest.Zone {
		return cloudflaretest.Zone{Name: shop, Status: status, Type: kind}
	}
	for name, test := range map[string]struct {
		api     http.Handler
		problem string
	}{
		"its own zone":  {zones(active(shop)), ""},
		"its parent's":  {zones(in("pending", "full"), active(domain)), ""},
		"a partial one": {zones(in("active", "partial")), "is partial (a CNAME setup)"},
		"partial under a pending": {
			zones(in("active", "partial"), cloudflaretest.Zone{Name: domain, Status: "pending"}), "verify by DNS instead",
		},
		"partial under a full one": {zones(in("active", "partial"), active(domain)), ""},
		"a secondary one":          {zones(in("active", "secondary")), ""},
		"a type that is not known": {zones(in("active", "novel")), "is novel"},
		"a 200 without a list":     {testsite.Text(`{"success":true,"result":null}`), "gave no answer"},
		"one on the second page":   {zones(append(slices.Repeat([]cloudflaretest.Zone{in("pending", "full")}, 50), active(shop))...), ""},
		"a pending one":            {zones(in("pending", "full")), "is pending, and only an active one is proof"},
		"a moved one":              {zones(in("moved", "full")), "is moved"},
		"an internal one":          {zones(in("active", "internal")), "is internal"},
		"the suffix, a subdomain":  {zones(active("test"), active("a."+shop)), "sees no zone"},
		"a loose match": {
			testsite.Text(`{"success":true,"result":[{"name":"myshop.example.test","status":"active","type":"full"}]}`), "sees no zone",
		},
		"an unknown token":     {cloudflaretest.Accounts{}, "the API token was refused: HTTP 403, Invalid access token (9109)"},
		"a malformed token":    {cloudflaretest.Failure(400, 6003, "Invalid request headers"), "the API token was refused"},
		"an echo of the token": {cloudflaretest.Failure(401, 10000, "bad "+apiToken), "bad ***"},
		"a 200 without success": {
			testsite.Text(`{"success":false,"result":[{"name":"` + shop + `","status":"active"}]}`), "gave no answer",
		},
		"the rate limit":       {cloudflaretest.Failure(429, 971, "Please wait"), "gave no answer: HTTP 429"},
		"a proxy's page":       {testsite.Respond(403, "<h1>Denied</h1>"), "gave no answer: HTTP 403"},
		"a redirect":           {testsite.Redirect("/elsewhere/zones"), "gave no answer: HTTP 301"},
		"a dropped connection": {http.HandlerFunc(testsite.HangUp), "gave no answer"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(test.api)
			defer server.Close()
			w := newWorld(t)
			w.config.CloudflareURL = server.URL + "/client/v4/"
			w.config.CloudflareTransport = server.Client().Transport
			proof, err := w.verifier().VerifyCloudflare(t.Context(), customer, shop, apiToken)
			if test.problem == "" {
				w.must(err)
				equal(t, "proof", fmt.Sprint(proof.Domain, " ", proof.State, " ", proof.Method), shop+" verified cloudflare")
			} else {
				wantError(t, err, verify.ErrUnverified, test.problem)
			}
			equal(t, "authorised", w.authorize(shop) == nil, test.problem == "")
			wantError(t, w.authorize(domain), verify.ErrUnverified, "no proof")
		})
	}
}

func TestAProofIsRecheckedAsItAges(t *testing.T) {
	scenario(t, "once a day, when it is used", func(w *world) {
		w.keepToken()
		for range 3 * 24 {
			time.Sleep(time.Hour)
			w.must(w.authorize(origin))
		}
		equal(w.T, "calls", w.apiCalls, 1+3)
	})
	for name, api := range map[string]http.Handler{"the zone is gone": zones(), "the token is withdrawn": cloudflaretest.Accounts{}} {
		scenario(t, "it lapses when "+name, func(w *world) {
			w.keepToken()
			time.Sleep(day)
			w.api = api
			wantError(w.T, w.authorize(origin), verify.ErrUnverified, "has lapsed")
		})
	}
	scenario(t, "an outage is borne for thirty days, and not asked about at each request", func(w *world) {
		w.keepToken()
		sound := w.api
		w.api = testsite.Status(502)
		time.Sleep(29 * day)
		w.must(errors.Join(w.authorize(origin), w.authorize(origin)))
		equal(w.T, "calls", w.apiCalls, 2)
		time.Sleep(2 * day)
		wantError(w.T, w.authorize(origin), verify.ErrUnverified, "has lapsed: Cloudflare gave no answer")
		w.api = sound
		time.Sleep(10 * time.Minute)
		w.must(w.authorize(origin))
	})
	scenario(t, "without a token it lasts thirty days", func(w *world) {
		time.Sleep(29 * day)
		w.must(w.authorize(origin))
		time.Sleep(2 * day)
		equal(w.T, "state", collect(w.T, w.verifier().Proofs(w.Context(), customer))[0].State, verify.ProofLapsed)
		wantError(w.T, w.authorize(origin), verify.ErrUnverified, "no Cloudflare API token")
	})
	scenario(t, "all sites' at once, if they are due", func(w *world) {
		w.keepToken()
		for i := range 600 {
			w.prove(fmt.Sprint("site-", i))
		}
		time.Sleep(day)
		w.prove(customer)
		w.api = zones()
		equal(w.T, "rechecked", len(collect(w.T, w.verifier().RecheckProofs(w.Context()))), 600)
		for _, proof := range collect(w.T, w.verifier().AllProofs(w.Context())) {
			equal(w.T, proof.Site+" holds", proof.State == verify.ProofVerified, proof.Site == customer)
		}
	})
	scenario(t, "an interrupted recheck changes nothing", func(w *world) {
		ctx, cancel := context.WithCancel(w.Context())
		w.config.CloudflareToken = func(context.Context, string) (string, error) { cancel(); return "", ctx.Err() }
		before := collect(w.T, w.verifier().Proofs(ctx, customer))
		time.Sleep(day)
		wantError(w.T, w.verifier().Authorize(ctx, customer, origin), context.Canceled, "")
		equal(w.T, "proofs", collect(w.T, w.verifier().Proofs(w.Context(), customer)), before)
	})
}

func TestAnAnswerThatComesAfterARevocationDoesNotUndoIt(t *testing.T) {
	for name, ask := range map[string]func(w *world) error{
		"a recheck": func(w *world) error { return w.authorize(origin) },
		"a verification": func(w *world) error {
			_, err := w.verifier().VerifyCloudflare(w.Context(), customer, domain, apiToken)
			return err
		},
	} {
		scenario(t, name, func(w *world) {
			w.keepToken()
			time.Sleep(day)
			sound := w.api
			w.api = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				_, err := w.verifier().Revoke(w.Context(), customer, domain)
				w.must(err)
				sound.ServeHTTP(out, r)
			})
			wantError(w.T, ask(w), verify.ErrUnverified, "revoked")
			wantError(w.T, w.authorize(origin), verify.ErrUnverified, "revoked")
		})
	}
}

func TestWrongSettingsAreNamed(t *testing.T) {
	w := newWorld(t)
	for want, config := range map[string]verify.Config{
		"Profile: verified":    {Options: sitewalk.AuditOptions()},
		"IgnoreRobots":         {Options: sitewalk.Options{IgnoreRobots: true}},
		"MaxPerHost 1":         {Options: sitewalk.Options{MaxPerHost: 2}},
		"RecheckAfter: -1s":    {RecheckAfter: -time.Second},
		"MaxProofAge: 1h0m0s":  {MaxProofAge: time.Hour},
		"CloudflareURL: it mu": {CloudflareURL: "http://api.example.test"},
	} {
		_, err := verify.New(w.store, config)
		wantError(t, err, sitewalk.ErrInvalid, want)
	}
	_, err := w.verifier().VerifyCloudflare(t.Context(), customer, domain, "two words")
	wantError(t, err, sitewalk.ErrInvalid, "API token")
	if strings.Contains(err.Error(), "two words") {
		t.Errorf("the error repeats the token: %v", err)
	}
}
