package redirects_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleCheck() {
	site := http.NewServeMux()
	site.Handle("/about.html", http.RedirectHandler("/about", http.StatusMovedPermanently))
	site.Handle("/team.html", http.RedirectHandler("/about", http.StatusFound))
	site.HandleFunc("/about", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>About us") })
	server := httptest.NewServer(site)

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		log.Fatal(err)
	}
	pairs := []redirects.Pair{{From: server.URL + "/about.html", To: "/about"}, {From: server.URL + "/team.html", To: "/team"}}
	for result, err := range redirects.Check(context.Background(), crawler, pairs) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.OK, result.Problems)
	}
	server.Close()
	// Output:
	// true []
	// false [wrong_target temporary]
}
