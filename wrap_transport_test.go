package sitewalk_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/andybalholm/brotli"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func wrapWith(send func(next http.RoundTripper, r *http.Request) (*http.Response, error)) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) { return send(next, r) })
	}
}

// rewriting reads each body, and leaves the header as it is.
func rewriting(rewrite func(path, body string) string) func(http.RoundTripper) http.RoundTripper {
	return wrapWith(func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
		resp, err := next.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		resp.Body = io.NopCloser(strings.NewReader(rewrite(r.URL.Path, string(body))))
		return resp, err
	})
}

// shells is a site of fifty pages in Brotli, whose ETags never change.
func shells(shell string) Routes {
	serve := func(html string) http.HandlerFunc {
		var packed bytes.Buffer
		writer := brotli.NewWriter(&packed)
		_, _ = io.WriteString(writer, html)
		_ = writer.Close()
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("If-None-Match") == `"shell"` {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			Respond(http.StatusOK, packed.String(), "Content-Type: text/html", "Content-Encoding: br", `Etag: "shell"`)(w, r)
		}
	}
	routes, links := Routes{}, ""
	for _, path := range Paths(50) {
		routes[path] = serve(shell)
		links += `<a href="` + path + `">page</a>`
	}
	routes["/"] = serve(links)
	return routes
}

func TestA304KeepsNoRenderedContent(t *testing.T) {
	scenario(t, "wrapper", func(w *world) {
		w.serve(shells("<title>Shell</title>")).crawl()
		// One page changes at a time, and no sample can have all three.
		for _, changed := range Paths(50)[20:23] {
			w.wiring.WrapTransport = rewriting(func(path, body string) string {
				return strings.Replace(body, "Shell", map[bool]string{true: "New", false: "Old"}[path == changed], 1)
			})
			crawl := w.crawl()
			equal(w.T, "title", w.page(crawl, changed).Title, "New")
			equal(w.T, "coding", w.page(crawl, changed).Header.Get("Content-Encoding"), "br")
			equal(w.T, "pages reused", crawl.Counts.NotModified, 0)
		}
		w.wiring.WrapTransport = nil
		equal(w.T, "title without a renderer", w.page(w.crawl(), Paths(50)[22]).Title, "Shell")
	})
	scenario(t, "transport", func(w *world) {
		w.serve(shells(`<title>Shell</title><div id="app"></div>`))
		crawler, err := sitewalk.New(w.store, sitewalk.Options{})
		w.must(err)
		for _, changed := range Paths(50)[20:23] {
			render := rewriting(func(path, body string) string {
				if body == "" || !slices.Contains(Paths(50), path) {
					return body
				}
				return "<title>" + map[bool]string{true: "New", false: "Old"}[path == changed] + `</title><div id="app">Text</div>`
			})
			plain := wrapWith(func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
				resp, err := next.RoundTrip(r)
				if err == nil && r.URL.Path != "/" {
					resp.Header.Del("Content-Encoding")
				}
				return resp, err
			})
			crawl, err := crawler.With(sitewalk.Wiring{Transport: render(plain(w.Transport()))}).Crawl(w.Context(), origin)
			w.must(err)
			equal(w.T, "title", w.page(crawl, changed).Title, "New")
		}
	})
	scenario(t, "a tracer keeps its 304s, and changes no record", func(w *world) {
		want := w.lasting(w.serve(shells("<title>Shell</title>")).crawl())
		w.wiring.WrapTransport = rewriting(func(_, body string) string { return body })
		equal(w.T, "pages", w.lasting(w.crawl()), want)
		equal(w.T, "pages reused", w.crawl().Counts.NotModified, 47)
	})
}

func TestAWrapperIsMadeOnceAndSeesEveryRequest(t *testing.T) {
	scenario(t, "with checks", func(w *world) {
		w.serve(Routes{"/": Links("/a|b", "https://one.test/", "https://two.test/")})
		w.options.Check = []storage.Check{storage.CheckOutside}
		var mu sync.Mutex
		var seen []string
		made := 0
		w.wiring.WrapTransport = func(next http.RoundTripper) http.RoundTripper {
			made++
			return roundTripper(func(r *http.Request) (*http.Response, error) {
				mu.Lock()
				seen = append(seen, short(r.URL.String()))
				mu.Unlock()
				return next.RoundTrip(r)
			})
		}
		w.crawl()
		equal(w.T, "wrappers", made, 1)
		w.wantRequests(seen...)
		equal(w.T, "an odd URL was printed", slices.Contains(seen, "/a|b"), true)
	})
}

func TestAWrapperIsGuarded(t *testing.T) {
	private, requests := countingServer(t, (*httptest.Server).Start)
	divert := wrapWith(func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
		other, _ := http.NewRequestWithContext(t.Context(), r.Method, private.URL, nil)
		return next.RoundTrip(other)
	})
	for _, transport := range []http.RoundTripper{nil, private.Client().Transport} {
		_, err := crawlWired(t, origin, sitewalk.Options{}, sitewalk.Wiring{Transport: transport, WrapTransport: divert, Resolver: nameless()})
		wantError(t, err, "is a private address")
	}
	answer := wrapWith(func(http.RoundTripper, *http.Request) (*http.Response, error) {
		requests.Add(1)
		return &http.Response{StatusCode: http.StatusOK}, nil
	})
	_, err := crawlWired(t, private.URL, sitewalk.Options{}, sitewalk.Wiring{WrapTransport: answer})
	wantError(t, err, "is a private address")
	equal(t, "requests", requests.Load(), 0)
}

func TestAWrapperThatMisbehaves(t *testing.T) {
	ok := func(body io.ReadCloser, header http.Header) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Header: header, Body: body, ContentLength: 1 << 40}, nil
	}
	for name, test := range map[string]struct {
		answer roundTripper
		// want is the page's outcome, or halt in the crawl's error.
		want, halt string
	}{
		"panic":     {answer: func(*http.Request) (*http.Response, error) { panic("oops") }, halt: "panicked: oops"},
		"nothing":   {answer: func(*http.Request) (*http.Response, error) { return nil, nil }, halt: "neither a response nor an error"},
		"halt":      {answer: func(*http.Request) (*http.Response, error) { return nil, sitewalk.ErrHalt }, halt: "halted"},
		"error":     {answer: func(*http.Request) (*http.Response, error) { return nil, errors.New("no") }, want: "broken connection"},
		"no fields": {answer: func(*http.Request) (*http.Response, error) { return ok(nil, nil) }, want: "not_html content_type"},
		"block": {want: "broken timeout", answer: func(r *http.Request) (*http.Response, error) {
			<-r.Context().Done()
			return nil, r.Context().Err()
		}},
		"a body that blocks": {want: "broken timeout", answer: func(*http.Request) (*http.Response, error) {
			body, _ := io.Pipe()
			return ok(body, nil)
		}},
		"an old coding": {want: "ok", answer: func(*http.Request) (*http.Response, error) {
			return ok(io.NopCloser(strings.NewReader("<p>Plain")), http.Header{"Content-Encoding": {"br"}})
		}},
	} {
		scenario(t, name, func(w *world) {
			var mended atomic.Bool
			w.serve(Routes{"/": Links("/a"), "/a": HTML("<p>")})
			w.wiring.WrapTransport = wrapWith(func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
				if r.URL.Path != "/a" || mended.Load() {
					return next.RoundTrip(r)
				}
				return test.answer(r)
			})
			if test.halt == "" {
				w.wantOutcomes(w.crawl(), "/ ok", "/a "+test.want)
				return
			}
			interrupted, err := w.try()
			wantError(w.T, err, test.halt)
			mended.Store(true)
			crawl := w.crawl()
			equal(w.T, "crawl", crawl.ID, interrupted.ID)
			w.wantOutcomes(crawl, "/ ok", "/a ok")
		})
	}
}
