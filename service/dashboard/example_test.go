package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/dashboard"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// customerKey is where your login leaves the customer's ID in a request's context.
type customerKey struct{}

// Each customer sees their own sites under /seo/.
func Example() {
	svc, err := service.New(memory.New(), service.Config{})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/seo/", dashboard.New(svc, dashboard.Config{
		Scope: func(r *http.Request) (dashboard.Scope, error) {
			customer, ok := r.Context().Value(customerKey{}).(int)
			if !ok {
				return dashboard.Scope{}, errors.New("not logged in")
			}
			return dashboard.Scope{Prefix: fmt.Sprintf("customer-%d/", customer)}, nil
		},
	}))
	// A real service now serves mux and calls svc.Run. Here, customer 17 sends the form that adds a site.
	ctx := context.WithValue(context.Background(), customerKey{}, 17)
	form := httptest.NewRequestWithContext(ctx, http.MethodPost, "/seo/add", strings.NewReader("url=example.com&profile=audit&robots=on"))
	form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	mux.ServeHTTP(httptest.NewRecorder(), form)

	for site, err := range svc.Sites(ctx, "") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(site.Key, site.State())
	}
	// Output: customer-17/example.com queued
}
