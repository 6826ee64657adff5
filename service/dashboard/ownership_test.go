package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/verify"
)

// newOwnershipFixture has a DNS server, and a Cloudflare at which the token "good" sees the shop's zone. Both are on loopback.
func newOwnershipFixture(t *testing.T, config Config) (*fixture, *dnstest.Server) {
	t.Helper()
	dns := dnstest.Start(t)
	cloudflare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Header.Get("Authorization") {
		case "Bearer good":
			fmt.Fprintf(w, `{"success":true,"result":[{"id":"1","name":%q,"status":"active"}]}`, shop)
		case "Bearer outage":
			w.WriteHeader(http.StatusBadGateway)
		default:
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `{"success":false}`)
		}
	}))
	t.Cleanup(cloudflare.Close)
	svc := service.Config{Wiring: sitewalk.Wiring{Resolver: dns.Resolver()}, Verify: verify.Config{CloudflareURL: cloudflare.URL}}
	return newFixtureWith(t, hatShop(0), svc, config), dns
}

func (f *fixture) txtRecord(key string) verify.TXTRecord {
	f.t.Helper()
	proof, err := f.service.Verifier().ProofFor(f.t.Context(), key, shop)
	must(f.t, err)
	return proof.Record
}

func (f *fixture) wantProved(key string, want bool) {
	f.t.Helper()
	if err := f.service.Verifier().Authorize(f.t.Context(), key, shop); errors.Is(err, verify.ErrUnverified) == want {
		f.t.Errorf("reading %s gives %v", key, err)
	}
}

func TestOwnershipIsProvedByDNSAndTakenBack(t *testing.T) {
	f, dns := newOwnershipFixture(t, Config{})
	f.add(shop, service.Settings{Options: sitewalk.Options{Profile: sitewalk.ProfileSiteRead}})
	start := f.page(address("settings", shop)).click("prove that the domain is yours").says("Not proved", "unlocks")
	start.submit("Get the record", "action=challenge").follow()
	record := f.txtRecord(shop)
	page := start.submit("Get the record", "action=challenge").follow().says("Waiting", record.Name, record.Value)
	check := func() answer { return page.submit("Check the record", "action=dns") }

	check().refused("There is no TXT record at "+record.Name, "check again later")
	dns.Publish(record.Name, record.Value[:30])
	dns.Publish(record.Name, "an internal note")
	check().refused(`it has "` + record.Value[:30] + `" and 1 other value`).lacks("internal note")
	dns.Fail(true)
	check().refused("DNS gave no answer").lacks("127.0.0.1")
	dns.Fail(false)
	dns.Publish(record.Name, record.Value)
	check().follow().says("Proved", "by its DNS record").click("Crawling").lacks("No site read can run")
	f.wantProved(shop, true)

	dns.Remove(record.Name)
	check().refused("Lapsed")
	dns.Publish(record.Name, record.Value)
	page = check().follow()
	page.submit("Take it back", "action=revoke&domain="+shop).refused("Tick the box")
	for range 2 {
		page.submit("Take it back", "action=revoke&confirm=on&domain="+shop).follow().says("Taken back").lacks(record.Value)
	}
	check().follow().says("Waiting").lacks(record.Value)
	f.wantProved(shop, false)
}

func TestOneCustomersProofIsNotAnothers(t *testing.T) {
	const ann, bob = "ann/" + shop, "bob/" + shop
	f, dns := newOwnershipFixture(t, within(Scope{Prefix: "ann/"}))
	f.add(ann, service.Settings{}).add(bob, service.Settings{})
	f.post(address("ownership", ann), "action=challenge&domain=other.example").follow().lacks("other.example")
	record := f.txtRecord(ann)
	dns.Publish(record.Name, record.Value)
	f.post(address("ownership", ann), "action=dns").follow().says("Proved").lacks("ann/")

	f.handler = New(f.service, within(Scope{Prefix: "bob/"}))
	f.page(address("ownership", bob)).says("Not proved").lacks(record.Value)
	f.post(address("ownership", bob), "action=challenge").follow()
	f.post(address("ownership", bob), "action=dns").refused("has the value that was issued")
	f.post(address("ownership", bob), "action=revoke&confirm=on&domain="+shop).follow()
	f.post(address("ownership", ann), "action=revoke&confirm=on&domain="+shop).is(http.StatusNotFound)
	f.wantProved(ann, true)
	f.wantProved(bob, false)
}

func TestOwnershipIsProvedByCloudflare(t *testing.T) {
	const key = "acme/" + shop
	f, _ := newOwnershipFixture(t, within(Scope{Prefix: "acme/"}))
	page := f.add(key, service.Settings{}).page(address("ownership", key)).says("lapses after 30 days")
	try := func(token string) answer {
		return page.submit("Check with Cloudflare", "action=cloudflare&token="+token)
	}
	try("two+words").refused("Paste the whole token")
	try("outage").refused("Cloudflare gave no answer.").lacks("502")
	if got := try("wrong").refused("the API token was refused").fields().Get("token"); got != "" {
		t.Errorf("the page has the token %q", got)
	}
	f.wantProved(key, false)
	try("good").follow().says("Proved", "by Cloudflare")
	f.wantProved(key, true)
}

func TestAParentDomainsProofCounts(t *testing.T) {
	f, _ := newOwnershipFixture(t, Config{})
	_, err := f.service.Add(t.Context(), "blog", "http://blog."+shop, service.Settings{})
	must(t, err)
	f.page(address("ownership", "blog")).says("Show that blog.shop.example is yours")
	_, err = f.service.Verifier().VerifyCloudflare(t.Context(), "blog", shop, "good")
	must(t, err)
	f.page(address("ownership", "blog")).says("Proved", "Take back the proof of shop.example")
}

func TestWhatCannotBeProvedSaysWhyAndAsksNobody(t *testing.T) {
	f, dns := newOwnershipFixture(t, Config{})
	_, err := f.service.Verifier().OptOut(t.Context(), shop, "")
	must(t, err)
	for host, why := range map[string]string{shop: "has opted out", "127.0.0.1": "is an IP address", "localhost": "a local name"} {
		_, err := f.service.Add(t.Context(), host, host, service.Settings{})
		must(t, err)
		f.page(address("ownership", host)).says(why, "Change the address").lacks("Get the record")
		f.post(address("ownership", host), "action=dns").refused(why)
	}
	if asked := dns.Asked(); asked != nil {
		t.Errorf("DNS was asked for %q", asked)
	}
}

func TestASubdomainsRecordIsNamedWithinItsRegisteredDomain(t *testing.T) {
	const key = "shop.example.co.uk"
	f, _ := newOwnershipFixture(t, Config{})
	_, err := f.service.Add(t.Context(), key, key, service.Settings{})
	must(t, err)
	page := f.page(address("ownership", key)).submit("Get the record", "action=challenge").follow()
	page.says("adds example.co.uk itself, enter only _sitewalkbot-challenge.shop")
}
