package sitewalk_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// Follow keeps this crawl to the manual, and has it read the reference first.
func ExampleWiring_follow() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<html><a href="/blog/">Blog</a> <a href="/docs/intro">Intro</a> <a href="/docs/api">Reference</a>`)
	}))
	defer site.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawl, err := crawler.With(sitewalk.Wiring{
		Follow: func(c sitewalk.Candidate) sitewalk.Decision {
			if c.Anchor == "Reference" {
				return sitewalk.Decision{Priority: 1}
			}
			return sitewalk.Decision{Skip: !strings.Contains(c.URL, "/docs/")}
		},
		Progress: func(p sitewalk.Progress) {
			if p.Page != nil && p.Page.Outcome == storage.OutcomeOK {
				fmt.Println(strings.TrimPrefix(p.Page.URL, site.URL))
			}
		},
	}).Crawl(context.Background(), site.URL)
	if err != nil {
		panic(err)
	}
	fmt.Println("complete:", crawl.Complete)
	// Output:
	// /
	// /docs/api
	// /docs/intro
	// complete: true
}

// A further host is crawled even if nothing links to it.
func ExampleOptions_hosts() {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><h1>Welcome</h1>") })
	shop, help := httptest.NewServer(page), httptest.NewServer(page)
	defer shop.Close()
	defer help.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{Hosts: []string{help.URL}, AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawl, err := crawler.Crawl(context.Background(), shop.URL)
	if err != nil {
		panic(err)
	}
	fmt.Println(crawl.Counts.OK, "pages")
	// Output: 2 pages
}
