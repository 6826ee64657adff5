package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

type fixture struct {
	*testing.T
	service *service
}

// start returns a service with two customers who name the same site.
func start(t *testing.T, handler http.Handler) fixture {
	t.Helper()
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	customers := map[string]string{"one": site.URL, "two": site.URL}
	service, err := newService(t.Context(), memory.New(), customers, sitewalk.Options{AllowPrivate: true}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(service.stop)
	return fixture{t, service}
}

func (f fixture) want(method, path string, status int, text string) {
	f.Helper()
	w := httptest.NewRecorder()
	f.service.handler().ServeHTTP(w, httptest.NewRequestWithContext(f.Context(), method, path, nil))
	if w.Code != status || !strings.Contains(w.Body.String(), text) {
		f.Errorf("%s %s: got %d %q, want %d with %q", method, path, w.Code, w.Body, status, text)
	}
}

func TestACustomerSeesOnlyTheirOwnCrawl(t *testing.T) {
	f := start(t, demosite.Handler())
	f.want("POST", "/customers/one/crawl", http.StatusAccepted, "")
	f.service.crawls.Wait()
	f.want("GET", "/customers/one/crawl", http.StatusOK, `"state":"finished"`)
	f.want("GET", "/customers/one/pages", http.StatusOK, `"h1":"The touring bike"`)
	f.want("GET", "/customers/one/findings", http.StatusOK, `"rule":"link.broken"`)
	for _, list := range []string{"crawl", "pages", "findings"} {
		f.want("GET", "/customers/two/"+list, http.StatusNotFound, "not found")
	}
	f.want("POST", "/customers/three/crawl", http.StatusNotFound, "no such customer")
}

func TestACancelledCrawlKeepsWhatItRead(t *testing.T) {
	site, stalled := demosite.Handler(), make(chan struct{})
	f := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/about" {
			site.ServeHTTP(w, r)
			return
		}
		close(stalled)
		<-r.Context().Done()
	}))
	f.want("POST", "/customers/one/crawl", http.StatusAccepted, "")
	<-stalled
	f.want("GET", "/customers/one/crawl", http.StatusOK, `"state":"running"`)
	f.want("DELETE", "/customers/two/crawl", http.StatusNotFound, "not found")
	f.want("DELETE", "/customers/one/crawl", http.StatusOK, `"incomplete":["cancelled"]`)
	f.want("GET", "/customers/one/pages", http.StatusOK, `"outcome":"ok"`)
}
