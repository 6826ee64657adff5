package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/service/alert"
)

var webhookSecret = "whsec_" + strings.Repeat("c2Vj", 8)

// alertReceiver returns the address of a webhook with a token in it, and the alerts that it has verified.
func alertReceiver(t *testing.T) (string, chan alert.Alert) {
	got := make(chan alert.Alert, 10)
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if raised, err := alert.Verify(r, webhookSecret); err != nil {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			got <- raised
		}
	})) + "/T0KEN", got
}

func TestServePostsAnAlertAndListsIt(t *testing.T) {
	site := serve(t, http.NotFoundHandler())
	hook, got := alertReceiver(t)
	t.Setenv(webhookVariable, hook)
	t.Setenv(webhookSecretVariable, webhookSecret)
	wantText(t, succeed(t, "site add --alerts failed,lost-pages "+site), "alerts only of failed and lost_pages")
	wantText(t, succeed(t, "alerts list"), "There are no alerts")
	startDashboard(t, "--webhook-allow-private")
	raised := <-got
	for decode[[]alert.Delivery](t, succeed(t, "alerts list --json"))[0][0].State == alert.StatePending {
		time.Sleep(20 * time.Millisecond)
	}
	wantText(t, succeed(t, "alerts list "+site), raised.ID, "delivered", "the start page did not load")
	wantText(t, succeed(t, "alerts retry "+site), "has no alert that failed")
	wantText(t, succeed(t, "site set --alerts none "+site), "with no alerts")
	wantText(t, succeed(t, "site set --cadence 7 "+site), "with no alerts")
	wantText(t, succeed(t, "site set --alerts all "+site), "every 7 days.")
}

func TestATestAlertSaysWhatIsWrongButNoSecret(t *testing.T) {
	hook, got := alertReceiver(t)
	file := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(file, []byte(webhookSecret+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(webhookVariable, "")
	t.Setenv(webhookSecretVariable, "")
	for flags, want := range map[string]string{
		"":                  "needs --webhook",
		"--webhook=":        "is empty",
		"--webhook " + hook: "needs a secret",
		"--webhook " + hook + " --webhook-secret-file T0KEN":   "cannot be read",
		"--webhook " + hook + " --webhook-secret-file " + file: "--webhook-allow-private allows",
		"--webhook ftp://T0KEN --webhook-secret-file " + file:  "https://",
	} {
		code, _, stderr := command(t, "", strings.Fields("alerts test "+flags)...)
		if code == 0 || !strings.Contains(stderr, want) || strings.Contains(stderr, "T0KEN") || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: exit code %d: %s", flags, code, stderr)
		}
	}
	output := succeed(t, "alerts test --webhook-allow-private --webhook "+hook+" --webhook-secret-file "+file)
	wantText(t, output, (<-got).ID)
}
