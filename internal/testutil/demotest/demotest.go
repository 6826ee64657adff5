// Package demotest makes the crawls that examples start from. It panics, as an example has no testing.T.
package demotest

import (
	"context"
	"net/http"
	"net/http/httptest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Crawl crawls the demo's bicycle shop into a store, as the site shop.example.
func Crawl(ctx context.Context, store storage.Storage) *archive.Crawl {
	return CrawlHandler(ctx, store, demo.Handler())
}

// CrawlHandler is [Crawl] for any other site.
func CrawlHandler(ctx context.Context, store storage.Storage, handler http.Handler) *archive.Crawl {
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawl, err := crawler.With(sitewalk.Wiring{Transport: direct{handler}}).CrawlAs(ctx, "shop.example", "http://localhost/")
	if err != nil {
		panic(err)
	}
	return crawl
}

// direct hands requests to a handler, so that the site has the same URLs in every crawl.
type direct struct{ handler http.Handler }

func (d direct) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	served := request.Clone(request.Context())
	served.Host = request.URL.Host
	served.RequestURI = request.URL.RequestURI()
	d.handler.ServeHTTP(recorder, served)
	return recorder.Result(), nil
}
