package verify_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

// A customer is told which record to publish, and until it is found nothing is requested.
func Example() {
	ctx := context.Background()
	verifier, err := verify.New(memory.New(), verify.Config{
		Options: sitewalk.Options{UserAgent: sitewalk.UserAgent{Name: "AcmeBot", URL: "https://acme.example/bot"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	proof, err := verifier.Challenge(ctx, "customer-17", "www.shop.example")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(proof.State, proof.Record.Name)

	_, err = verifier.Check(ctx, "customer-17", "shop.example/prices", verify.Expectations{Text: []string{"$19 a month"}})
	fmt.Println(errors.Is(err, verify.ErrUnverified))
	// Output:
	// pending _acmebot-challenge.shop.example
	// true
}

func ExampleVerifier_PolicyHandler() {
	verifier, err := verify.New(memory.New(), verify.Config{OptOutContact: "mailto:bot@acme.example"})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle(verifier.PolicyPath(), verifier.PolicyHandler())

	fmt.Println(verifier.PolicyPath())
	for _, purpose := range verifier.Policy().UserAgents {
		fmt.Println(purpose.UserAgent, purpose.NeedsProof)
	}
	// Output:
	// /.well-known/sitewalkbot-crawler.json
	// SitewalkBot (site-read) true
	// SitewalkBot (change-verification) true
	// SitewalkBot (compatibility-probe) false
}

// A probe needs no proof. This site lets ClaudeBot in by robots.txt, and then turns it away.
func ExampleVerifier_Probe() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/robots.txt":
			fmt.Fprint(w, "User-agent: GPTBot\nDisallow: /\n")
		case strings.HasPrefix(r.UserAgent(), "ClaudeBot"):
			w.WriteHeader(http.StatusForbidden)
		default:
			fmt.Fprint(w, "<!doctype html><title>Shop</title><p>We sell bicycles.")
		}
	}))
	// Both options are for a site on loopback.
	verifier, err := verify.New(memory.New(), verify.Config{Options: sitewalk.Options{AllowPrivate: true, Gap: time.Millisecond}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := verifier.Probe(context.Background(), site.URL, "GPTBot", "ClaudeBot")
	site.Close()
	if err != nil {
		log.Fatal(err)
	}
	for _, crawler := range result.Crawlers {
		fmt.Println(crawler.Crawler, crawler.Robots.Allowed, crawler.Server.Reception)
	}
	// Output:
	// GPTBot no served
	// ClaudeBot yes blocked
}
