package alert_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/sitewalk-go/sitewalk/service/alert"
)

// A service sends its alerts to this receiver if its Config has OnAlert: webhook.Send.
func Example() {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got, err := alert.Verify(r, secret)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		fmt.Println(got.Text)
	}))
	defer receiver.Close()

	webhook, err := alert.NewWebhook(alert.WebhookConfig{URL: receiver.URL, Secret: secret, AllowPrivate: true})
	if err == nil {
		err = webhook.Send(context.Background(), alert.NewTest())
	}
	if err != nil {
		log.Print(err)
	}
	// Output: This is a test of sitewalk's alerts.
}
