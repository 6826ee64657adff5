package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestACustomerSeesOnlyTheirOwnCrawl(t *testing.T) {
	site := httptest.NewServer(demo.Handler())
	defer site.Close()
	customers := map[string]string{"one": site.URL, "two": site.URL}
	service, err := newService(t.Context(), memory.New(), customers, sitewalk.Options{AllowPrivate: true}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer service.stop()
	want := func(method, path string, status int, text string) {
		t.Helper()
		w := httptest.NewRecorder()
		service.handler().ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, path, nil))
		if w.Code != status || !strings.Contains(w.Body.String(), text) {
			t.Errorf("%s %s: got %d %q, want %d with %q", method, path, w.Code, w.Body, status, text)
		}
	}
	want("POST", "/customers/one/crawl", http.StatusAccepted, "")
	service.crawls.Wait()
	want("GET", "/customers/one/crawl", http.StatusOK, `"state":"finished"`)
	want("GET", "/customers/one/pages", http.StatusOK, `"h1":"The touring bike"`)
	want("GET", "/customers/two/crawl", http.StatusNotFound, "no crawl yet")
	want("GET", "/customers/two/pages", http.StatusNotFound, "no crawl yet")
	want("POST", "/customers/three/crawl", http.StatusNotFound, "no such customer")
}
