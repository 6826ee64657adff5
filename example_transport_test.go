package sitewalk_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

type tracer struct{ next http.RoundTripper }

func (t tracer) RoundTrip(req *http.Request) (*http.Response, error) {
	fmt.Println(req.Method, req.URL.Path)
	return t.next.RoundTrip(req)
}

func ExampleWiring_wrapTransport() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>Hello") }))
	defer site.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true, Order: sitewalk.OrderLinksOnly})
	if err != nil {
		log.Panic(err)
	}
	crawler = crawler.With(sitewalk.Wiring{
		WrapTransport: func(guarded http.RoundTripper) http.RoundTripper { return tracer{guarded} },
	})
	if _, err := crawler.Crawl(context.Background(), site.URL); err != nil {
		log.Panic(err)
	}
	// Output:
	// GET /robots.txt
	// GET /
}

func ExampleOptions_proxy() {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("the proxy is asked for", r.URL)
		fmt.Fprint(w, "<p>Hello")
	}))
	defer proxy.Close()

	// AllowPrivate is here only because the name is known to nobody but the proxy.
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{Proxy: proxy.URL, AllowPrivate: true, Order: sitewalk.OrderLinksOnly})
	if err != nil {
		log.Panic(err)
	}
	if _, err := crawler.Crawl(context.Background(), "http://intranet.test"); err != nil {
		log.Panic(err)
	}
	// Output:
	// the proxy is asked for http://intranet.test/robots.txt
	// the proxy is asked for http://intranet.test/
}
