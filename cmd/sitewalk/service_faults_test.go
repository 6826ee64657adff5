package main

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cloudflaretest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify"
)

func alterDatabase(t *testing.T, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", database.Default)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
}

// awaitOutput repeats a command until it prints a text.
func awaitOutput(t *testing.T, line, text string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		output := strings.Join(strings.Fields(succeed(t, line)), " ")
		if strings.Contains(output, text) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("sitewalk %s does not say %q: %s", line, text, output)
		}
	}
}

func TestDamagedRecordsAreListedAndRemoved(t *testing.T) {
	url := serve(t, testsite.HTML("<title>Shop</title>"))
	succeed(t, "crawl --site bad "+url)
	succeed(t, "site add --site bad "+url)
	succeed(t, "site add --site good "+url)
	succeed(t, "domain challenge shop.test")
	succeed(t, "opt-out add other.test")
	alterDatabase(t, `UPDATE documents SET value = x'007b'
		WHERE site IN ('bad', 'shop.test') OR key LIKE 'sitewalk/opt-out/%'; UPDATE crawl_records SET record = '{'`)

	server := startDashboard(t, "")
	awaitOutput(t, "site list", "on request idle 1")
	wantText(t, server.request(http.MethodGet, "", "", testToken), "200 OK", ">Damaged<", ">Complete<")
	wantText(t, server.stop(), `"kind":"site","site":"bad"`, `"kind":"proof"`, `"kind":"opt-out"`)
	awaitOutput(t, "site list", "bad - damaged")
	wantText(t, succeed(t, "domain list"), "damaged")
	wantText(t, succeed(t, "opt-out list"), "other.test", "damaged")
	_, _, stderr := command(t, "", "site", "crawl", "bad")
	wantText(t, stderr, "site bad: its record is damaged", "site remove")
	wantText(t, succeed(t, "site remove bad --yes"), "Removed bad")
	if list := succeed(t, "site list"); strings.Contains(list, "bad") {
		t.Errorf("it is still listed: %s", list)
	}
}

func TestSiteListSaysWhenTheNextTryIs(t *testing.T) {
	succeed(t, "site add --site down --cadence 7 "+serve(t, testsite.Status(http.StatusRequestTimeout)))
	server := startDashboard(t, "")
	awaitOutput(t, "site list", "next try at")
	server.stop()
	succeed(t, "site cancel down")
	if list := succeed(t, "site list"); strings.Contains(list, "next try") {
		t.Errorf("after cancelling: %s", list)
	}
}

func TestServeConfirmsTheProofsOfItsCloudflareTokenAndLeavesTheRest(t *testing.T) {
	t.Chdir(t.TempDir())
	api := httptest.NewServer(cloudflaretest.Accounts{
		"our-t0ken":   {cloudflaretest.Active("ours.test")},
		"their-t0ken": {cloudflaretest.Active("theirs.test")},
	})
	defer api.Close()
	t.Setenv(cloudflareURLVariable, api.URL)
	for _, owner := range []string{"their", "our"} {
		domain := owner + "s.test"
		t.Setenv(cloudflareTokenVariable, owner+"-t0ken")
		succeed(t, "domain verify --cloudflare "+domain)
		// A site on loopback, which the proof does not cover, keeps the service from reading the domain.
		succeed(t, "site add http://127.0.0.1:1/ --site "+domain)
		succeed(t, "site cancel "+domain)
		err := withStore(t, func(store storage.Storage) error {
			return storeio.Update(t.Context(), store, domain, "sitewalk/proof/"+domain, func(p *verify.Proof) (*verify.Proof, error) {
				p.CheckedAt = time.Now().AddDate(0, 0, -20)
				p.ConfirmedAt = p.CheckedAt
				return p, nil
			})
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	server := startDashboard(t, "")
	awaitOutput(t, "domain list", "not known to be this site's")
	if log := server.stop(); strings.Contains(log, "t0ken") {
		t.Errorf("the log has a token: %s", log)
	}
	for _, proof := range decode[[]verify.Proof](t, succeed(t, "domain list --json"))[0] {
		confirmed := time.Since(proof.ConfirmedAt) < 24*time.Hour
		if proof.State != verify.ProofVerified || confirmed != (proof.Domain == "ours.test") {
			t.Errorf("got %+v", proof)
		}
	}
}
