package alert_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service/alert"
)

var (
	secret      = "whsec_" + strings.Repeat("c2Vj", 8)
	otherSecret = "whsec_" + strings.Repeat("b3Ro", 8)
)

func send(t *testing.T, config alert.WebhookConfig) error {
	t.Helper()
	webhook, err := alert.NewWebhook(config)
	if err != nil {
		t.Fatal(err)
	}
	return webhook.Send(t.Context(), alert.NewTest())
}

func receiver(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// The values are the example that the libraries of Standard Webhooks are tested with.
func TestVerifyAgreesWithTheStandard(t *testing.T) {
	const key, body = "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", `{"test": 2432232314}`
	for name, test := range map[string]struct {
		secret, body, id string
		late             time.Duration
		want             error
	}{
		"as it was signed":     {secret: key, body: body},
		"by one of two":        {secret: secret + " " + key, body: body},
		"with another body":    {secret: key, body: body + " ", want: alert.ErrUnverified},
		"with another ID":      {secret: key, body: body, id: "x", want: alert.ErrUnverified},
		"with another secret":  {secret: secret, body: body, want: alert.ErrUnverified},
		"six minutes late":     {secret: key, body: body, late: 6 * time.Minute, want: alert.ErrUnverified},
		"six minutes early":    {secret: key, body: body, late: -6 * time.Minute, want: alert.ErrUnverified},
		"with an empty secret": {body: body, want: sitewalk.ErrInvalid},
	} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(time.Unix(1614265330, 0).Add(test.late)))
			r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(test.body))
			r.Header.Set("webhook-id", "msg_p5jXN8AQM9LWM0D4loKWxJek"+test.id)
			r.Header.Set("webhook-timestamp", "1614265330")
			r.Header.Set("webhook-signature", "v2,other v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=")
			if _, err := alert.Verify(r, test.secret); !errors.Is(err, test.want) {
				t.Errorf("%s: got %v, want %v", name, err, test.want)
			}
		})
	}
}

func TestTwoSecretsBothSign(t *testing.T) {
	for _, known := range []string{secret, otherSecret} {
		url := receiver(t, func(_ http.ResponseWriter, r *http.Request) {
			if got, err := alert.Verify(r, known); err != nil || got.ID != r.Header.Get("webhook-id") {
				t.Errorf("got %+v, %v", got, err)
			}
		})
		if err := send(t, alert.WebhookConfig{URL: url, Secret: secret + " " + otherSecret, AllowPrivate: true}); err != nil {
			t.Error(err)
		}
	}
}

func TestNoRequestReachesAPrivateAddressOrARedirectsTarget(t *testing.T) {
	var requests atomic.Int64
	url := receiver(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	for _, url := range []string{url, strings.Replace(url, "127.0.0.1", "localhost", 1)} {
		if err := send(t, alert.WebhookConfig{URL: url, Secret: secret}); !strings.Contains(fmt.Sprint(err), "private address") {
			t.Errorf("%s: got %v", url, err)
		}
	}
	moved := receiver(t, testsite.Status(http.StatusTemporaryRedirect, "Location: "+url))
	err := send(t, alert.WebhookConfig{URL: moved, Secret: secret, AllowPrivate: true})
	if !strings.Contains(fmt.Sprint(err), "307") || requests.Load() > 0 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestNoErrorHasTheAddress(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"a refusal":          testsite.Respond(http.StatusForbidden, "no such hook: T0KEN"),
		"a hang-up":          testsite.HangUp,
		"an echo":            testsite.Raw("POST /T0KEN HTTP/1.1\r\n\r\n"),
		"a broken redirect":  testsite.Status(http.StatusFound, "Location: http://[T0KEN"),
		"a server's failure": testsite.Status(http.StatusBadGateway),
	} {
		err := send(t, alert.WebhookConfig{URL: receiver(t, handler) + "/T0KEN", Secret: secret, AllowPrivate: true})
		if err == nil || strings.Contains(err.Error(), "T0KEN") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, config := range []alert.WebhookConfig{
		{URL: "hooks.test/T0KEN", Secret: secret}, {URL: "https://hooks.test/%T0KEN", Secret: secret},
		{URL: "https://hooks.test/", Secret: "whsec_T0KEN"}, {URL: "https://hooks.test/", Secret: "whsec_"}, {URL: "https://hooks.test/"},
	} {
		if _, err := alert.NewWebhook(config); !errors.Is(err, sitewalk.ErrInvalid) || strings.Contains(err.Error(), "T0KEN") {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}

func TestAnEndlessAnswerIsNotRead(t *testing.T) {
	url := receiver(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 4096))
		}
	})
	if err := send(t, alert.WebhookConfig{URL: url, Secret: secret, AllowPrivate: true}); err != nil {
		t.Error(err)
	}
}
