package verify_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"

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
