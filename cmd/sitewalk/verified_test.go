package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cloudflaretest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify"
)

// shop is a site named shop.test on loopback, with the DNS server that says so.
type shop struct {
	*testing.T
	dns *dnstest.Server
	// url is its homepage, and at the same followed by the flag that finds it.
	url, at string

	mu     sync.Mutex
	visits []visit
}

type visit struct {
	agent      string
	start, end time.Time
}

func newShop(t *testing.T) *shop {
	s := &shop{T: t, dns: dnstest.Start(t)}
	s.url = strings.Replace(serve(t, s), "127.0.0.1", "shop.test", 1) + "/"
	s.at = s.url + " --resolver " + s.dns.Addr
	return s
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.visits = append(s.visits, visit{r.UserAgent(), start, time.Now()})
	}()
	switch {
	case r.URL.Path == "/robots.txt":
		_, _ = w.Write([]byte("User-agent: GPTBot\nDisallow: /"))
	case strings.HasPrefix(r.UserAgent(), "ClaudeBot"):
		w.WriteHeader(http.StatusForbidden)
	case r.URL.Path == "/":
		_, _ = w.Write([]byte(`<html lang=en-GB><title>Shop</title><p>Mugs cost £12. Phone 020 7946 0958.</p><a href=/gone>Old</a>`))
	default:
		http.NotFound(w, r)
	}
}

// log returns the visits since it was last called.
func (s *shop) log() (visits []visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	visits, s.visits = s.visits, nil
	return visits
}

func (s *shop) verify() {
	record := decode[verify.Proof](s.T, succeed(s.T, "domain challenge --json "+s.url))[0].Record
	s.dns.Publish(record.Name, record.Value)
	wantText(s.T, succeed(s.T, "domain verify "+s.at), "shop.test is verified for site shop.test:")
}

// wantExit runs a command line, and looks for texts in all that it prints.
func (s *shop) wantExit(want int, line string, texts ...string) {
	s.Helper()
	code, stdout, stderr := command(s.T, "", strings.Fields(line)...)
	wantText(s.T, stdout+stderr, texts...)
	if code != want {
		s.Errorf("sitewalk %s: got the exit code %d, want %d: %s", line, code, want, stderr)
	}
}

func (s *shop) wantNoRequest() {
	s.Helper()
	if visits := s.log(); len(visits) > 0 {
		s.Errorf("the server saw %v", visits)
	}
}

func TestNoCommandReadsWithoutAProof(t *testing.T) {
	s := newShop(t)
	refused := func(why string) {
		t.Helper()
		for _, name := range []string{"read", "check", "crawl --profile site-read"} {
			s.wantExit(1, name+" "+s.at, "nothing was requested, as shop.test", why)
		}
		s.wantNoRequest()
	}
	refused("no proof of ownership")
	if files, _ := os.ReadDir("."); len(files)+len(s.dns.Asked()) > 0 {
		t.Errorf("it left %v, and asked DNS %v", files, s.dns.Asked())
	}
	s.wantExit(0, "domain challenge "+s.url, "Name   _sitewalkbot-challenge.shop.test", "Value  sitewalkbot-verification=")
	s.wantExit(1, "domain verify "+s.at, "there is no TXT record")
	refused("has yet to be published")
	s.verify()
	s.wantExit(1, "check --site other "+s.at, "--site shop.test:")
	s.wantExit(0, "read --quiet --max-pages 1 "+s.at)
	s.wantExit(0, "export pages", `"word_count":null`)
	s.wantExit(0, "search bicycles", "only 200 characters")
	s.wantExit(0, "fix open schema.absent")
	s.log()

	s.wantExit(0, "domain revoke "+s.url, "is revoked")
	s.wantExit(0, "domain list", "shop.test  revoked")
	s.wantExit(1, "recheck --resolver "+s.dns.Addr, "was revoked")
	refused("was revoked")
}

func TestTheOptOutListStopsEveryCommand(t *testing.T) {
	s := newShop(t)
	s.verify()
	s.wantExit(0, "opt-out add www.shop.test --note asked")
	s.wantExit(0, "opt-out list", "shop.test", "asked")
	for _, name := range []string{"read", "check", "probe", "crawl", "domain verify"} {
		s.wantExit(1, name+" "+s.at, "shop.test has opted out")
	}
	s.wantExit(1, "probe --db mistyped.db "+s.at, "there is no database mistyped.db")
	s.wantNoRequest()
	s.wantExit(0, "opt-out remove shop.test")
	s.wantExit(1, "opt-out remove shop.test", "not found")
	s.wantExit(0, "crawl "+s.at)
	s.wantExit(0, "summary", "020 7946 0958")
}

func TestCheckSaysHowItWentInItsExitCode(t *testing.T) {
	s := newShop(t)
	api := httptest.NewServer(cloudflaretest.Accounts{"t0ken": {cloudflaretest.Active("shop.test")}})
	defer api.Close()
	t.Setenv(cloudflareURLVariable, api.URL)
	t.Setenv(cloudflareTokenVariable, "")
	s.wantExit(2, "domain verify --cloudflare "+s.url, cloudflareTokenVariable)
	t.Setenv(cloudflareTokenVariable, "t0ken")
	s.wantExit(0, "domain verify --cloudflare "+s.url, "by cloudflare")
	s.wantExit(0, "domain recheck", "No proof is due")

	s.wantExit(2, "check --status 7 "+s.at, "7 is not from 200 to 599")
	s.wantExit(1, "check --changed "+s.at, "unknown  changed")
	s.wantExit(0, "check --text £12 --title Shop --status 200 "+s.at, "passed: "+s.url)
	s.wantExit(3, "check --no-text £12 --schema Product "+s.at, "failed  no_text", "“Mugs cost £12.", "no item of that type")
	if checks := decode[[]verify.Check](t, succeed(t, "checks --json "+s.url))[0]; len(checks) != 3 ||
		checks[0].Verdict != verify.VerdictFailed {
		t.Errorf("the stored checks are %+v", checks)
	}
}

func TestASiteReadDoesNotHideTheCrawlThatKeptText(t *testing.T) {
	s := newShop(t)
	s.verify()
	succeed(t, "crawl "+s.at)
	succeed(t, "read --max-pages 1 "+s.at)
	s.wantExit(0, "search shop", "This is crawl 1. Crawl 2 is newer", "Shop")
	s.wantExit(0, "export pages", `"title":""`)
}

func TestProbeAndPolicyNeedNoDatabase(t *testing.T) {
	s := newShop(t)
	s.wantExit(0, "probe --crawler GPTBot,ClaudeBot,Google-Extended "+s.at,
		"disallowed by line 2  served", "allowed               blocked: HTTP 403", "not probed", "IP addresses")
	s.wantExit(2, "probe --crawler Nobody "+s.at, "the names are")
	policy := decode[verify.Policy](t, succeed(t, "policy --agent Acme --max-pages 7"))[0]
	if files, _ := os.ReadDir("."); len(files) > 0 || policy.UserAgents[0].UserAgent != "Acme (site-read)" || *policy.Limits.MaxPages != 7 {
		t.Errorf("it left %v, and the policy is %+v", files, policy)
	}
}

func TestProcessesTakeTurnsAtAHost(t *testing.T) {
	s := newShop(t)
	s.verify()
	read, check := start(t, "", "read "+s.at), start(t, "", "check "+s.at)
	wantText(t, check.end(0), "passed")
	wantText(t, read.end(0), "Phone            020 7946 0958  (text of /)", "Address          not stated", "/gone: it is broken")
	// A slow machine only widens the gaps, so this is no test of speed.
	visits := s.log()
	for i := 1; i < len(visits); i++ {
		if gap := visits[i].start.Sub(visits[i-1].start); gap < time.Second || visits[i].start.Before(visits[i-1].end) {
			t.Errorf("%s came %v after %s", visits[i].agent, gap, visits[i-1].agent)
		}
	}
	if len(visits) != 4+2 {
		t.Errorf("the server saw %v", visits)
	}
}

func TestRobotsHonoursTheOptOutList(t *testing.T) {
	s := newShop(t)
	url := strings.Replace(s.url, "shop.test", "127.0.0.1", 1)
	s.wantExit(0, "robots "+url, "allowed")
	if files, _ := os.ReadDir("."); len(files) > 0 || len(s.log()) != 1 {
		t.Errorf("without a database it should make one request and no file, and left %v", files)
	}
	s.wantExit(0, "opt-out add 127.0.0.1")
	s.wantExit(1, "robots "+url, "nothing was requested, as 127.0.0.1 has opted out")
	s.wantExit(1, "robots --db mistyped.db "+url, "there is no database mistyped.db")
	s.wantNoRequest()
}

func TestARecheckUsesTheCloudflareTokenUnasked(t *testing.T) {
	t.Chdir(t.TempDir())
	api := httptest.NewServer(cloudflaretest.Accounts{"t0ken": {cloudflaretest.Active("shop.test")}})
	defer api.Close()
	t.Setenv(cloudflareURLVariable, api.URL)
	t.Setenv(cloudflareTokenVariable, "t0ken")
	succeed(t, "domain verify --cloudflare shop.test")
	err := withStore(t, func(store storage.Storage) error {
		age := func(p *verify.Proof) (*verify.Proof, error) {
			p.CheckedAt = time.Now().AddDate(0, 0, -20)
			p.ConfirmedAt = p.CheckedAt
			return p, nil
		}
		return storeio.Update(t.Context(), store, "shop.test", "sitewalk/proof/shop.test", age)
	})
	if err != nil {
		t.Fatal(err)
	}
	succeed(t, "domain recheck")
	if proof := decode[[]verify.Proof](t, succeed(t, "domain list --json"))[0][0]; time.Since(proof.ConfirmedAt) > 24*time.Hour {
		t.Errorf("it was not confirmed: %+v", proof)
	}
}
