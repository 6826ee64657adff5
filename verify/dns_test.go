package verify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify"
)

// dnsWorld is on the real clock, with a real DNS server.
type dnsWorld struct {
	*world
	dns *dnstest.Server
}

func newDNSWorld(t *testing.T) dnsWorld {
	w := dnsWorld{newWorld(t), dnstest.Start(t)}
	w.config.Wiring.Resolver = w.dns.Resolver()
	return w
}

func (w dnsWorld) challenge(site, domain string) verify.TXTRecord {
	w.Helper()
	proof, err := w.verifier().Challenge(w.Context(), site, domain)
	w.must(err)
	return proof.Record
}

func (w dnsWorld) verify(site, domain string) error {
	_, err := w.verifier().VerifyDNS(w.Context(), site, domain)
	return err
}

func (w dnsWorld) publish(domain string) verify.TXTRecord {
	w.Helper()
	record := w.challenge(customer, domain)
	w.dns.Publish(record.Name, record.Value)
	w.must(w.verify(customer, domain))
	return record
}

func TestATXTRecordVerifiesADomainForOneSiteKey(t *testing.T) {
	w := newDNSWorld(t)
	wantError(t, w.verify(customer, domain), verify.ErrUnverified, "until one is issued")
	record := w.challenge(customer, "https://WWW.Example.test./page")
	equal(t, "name", record.Name, "_sitewalkbot-challenge.example.test")
	equal(t, "a second challenge", w.challenge(customer, domain), record)
	wantError(t, w.authorize(origin), verify.ErrUnverified, "has yet to be published")
	equal(t, "questions before anyone asks to verify", w.dns.Asked(), nil)

	wantError(t, w.verify(customer, domain), verify.ErrUnverified, "there is no TXT record at "+record.Name)
	w.dns.Publish(record.Name, record.Value+"x")
	w.dns.Publish(domain, record.Value)
	wantError(t, w.verify(customer, domain), verify.ErrUnverified, "has the value that was issued")
	w.dns.Publish(record.Name, record.Value)
	w.must(w.verify(customer, domain))
	w.must(w.authorize(origin))

	wantError(t, w.verifier().Authorize(t.Context(), "customer-2", origin), verify.ErrUnverified, "no proof")
	w.challenge("customer-2", domain)
	wantError(t, w.verify("customer-2", domain), verify.ErrUnverified, "has the value that was issued")
	for _, question := range w.dns.Asked() {
		equal(t, "question", question, "TXT "+record.Name)
	}
}

func TestTheRecordIsFoundAsProvidersPublishIt(t *testing.T) {
	for name, publish := range map[string]func(*dnstest.Server, verify.TXTRecord){
		"in parts":    func(s *dnstest.Server, r verify.TXTRecord) { s.Publish(r.Name, r.Value[:9], r.Value[9:]) },
		"with quotes": func(s *dnstest.Server, r verify.TXTRecord) { s.Publish(r.Name, `"`+r.Value+`"`) },
		"in capitals": func(s *dnstest.Server, r verify.TXTRecord) { s.Publish(r.Name, strings.ToUpper(r.Value)) },
		"among more than UDP carries": func(s *dnstest.Server, r verify.TXTRecord) {
			for i := range 30 {
				s.Publish(r.Name, fmt.Sprint(strings.Repeat("other", 20), i))
			}
			s.Publish(r.Name, r.Value)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newDNSWorld(t)
			publish(w.dns, w.challenge(customer, domain))
			w.must(w.verify(customer, domain))
		})
	}
}

func TestWhatAProofCovers(t *testing.T) {
	for proven, hosts := range map[string]map[string]bool{
		"example.test": {
			"example.test": true, "www.example.test:8443": true, "a.b.example.test.": true,
			"notexample.test": false, "example.test.evil.test": false,
		},
		"shop.example.test": {"www.shop.example.test": true, "example.test": false, "blog.example.test": false},
		"bücher.test":       {"xn--bcher-kva.test": true, "bucher.test": false},
		"www.gov.uk":        {"www.gov.uk": true, "gov.uk": false, "other.gov.uk": false},
		"amazonaws.com":     {"docs.amazonaws.com": true, "bucket.s3.amazonaws.com": false},
	} {
		w := newDNSWorld(t)
		w.publish(proven)
		for host, want := range hosts {
			equal(t, proven+" covers "+host, w.authorize("https://"+host+"/") == nil, want)
		}
	}
}

func TestWhatCannotBeVerified(t *testing.T) {
	w := newDNSWorld(t)
	for domain, why := range map[string]string{
		"com": "public suffix", "co.uk": "public suffix", "github.io": "public suffix",
		"CO.UK.": "public suffix", "localhost": "public suffix",
		"192.0.2.1": "IP address", "http://[2001:db8::1]/": "IP address",
		"*.example.test": "did you mean example.test?", "a..test": "did you mean a.test?",
		"": "domain or URL", "ftp://example.test": "domain or URL",
		strings.Repeat("a.", 100) + "test": "no domain name",
	} {
		_, err := w.verifier().Challenge(t.Context(), customer, domain)
		wantError(t, err, sitewalk.ErrInvalid, why)
		_, err = w.verifier().VerifyCloudflare(t.Context(), customer, domain, apiToken)
		wantError(t, err, sitewalk.ErrInvalid, why)
	}
	for _, site := range []string{"", "sitewalk/everyone"} {
		_, err := w.verifier().Challenge(t.Context(), site, domain)
		wantError(t, err, sitewalk.ErrInvalid, "site key")
	}
	equal(t, "proofs", collect(t, w.verifier().AllProofs(t.Context())), nil)
	equal(t, "calls to Cloudflare", w.apiCalls, 0)
}

func TestAnAgedProofIsLookedUpAgain(t *testing.T) {
	w := newDNSWorld(t)
	record := w.publish(domain)
	w.dns.Remove(record.Name)
	w.must(w.authorize(origin))
	equal(t, "lookups while it is fresh", len(w.dns.Asked()), 1)

	w.config.RecheckAfter = time.Nanosecond
	w.dns.Fail(true)
	w.must(w.authorize(origin))
	w.dns.Fail(false)
	wantError(t, w.authorize(origin), verify.ErrUnverified, "has lapsed: there is no TXT record")
	w.dns.Fail(true)
	wantError(t, w.authorize(origin), verify.ErrUnverified, "has lapsed")
	w.dns.Fail(false)
	w.dns.Publish(record.Name, record.Value)
	w.must(w.authorize(origin))
}

func TestARevokedProofNeedsANewRecord(t *testing.T) {
	w := newDNSWorld(t)
	w.config.RecheckAfter = time.Nanosecond
	old := w.publish(domain)
	_, err := w.verifier().Revoke(t.Context(), customer, domain)
	w.must(err)
	wantError(t, w.authorize(origin), verify.ErrUnverified, "was revoked")
	wantError(t, w.verify(customer, domain), verify.ErrUnverified, "until one is issued")
	if w.challenge(customer, domain) == old {
		t.Error("the revoked record was issued again")
	}
	wantError(t, w.verify(customer, domain), verify.ErrUnverified, "has the value that was issued")
	w.publish(domain)

	_, err = w.verifier().Revoke(t.Context(), customer, "other.test")
	wantError(t, err, storage.ErrNotFound, "a proof of other.test")
}

func TestAFailureByOneMethodLeavesTheOthersProof(t *testing.T) {
	w := newDNSWorld(t)
	w.prove(customer)
	w.challenge(customer, domain)
	wantError(t, w.verify(customer, domain), verify.ErrUnverified, "no TXT record")
	w.must(w.authorize(origin))

	w.publish(domain)
	_, err := w.verifier().VerifyCloudflare(t.Context(), customer, domain, "mistyped")
	wantError(t, err, verify.ErrUnverified, "refused")
	w.must(w.authorize(origin))
}
