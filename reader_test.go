package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

type readFunc = func(context.Context, string, []byte) (sitewalk.Document, error)

func readVerbatim(_ context.Context, _ string, body []byte) (sitewalk.Document, error) {
	return sitewalk.Document{Text: string(body)}, nil
}

func (w *world) readWith(read readFunc, version int, kinds ...string) {
	w.wiring.Readers = map[string]sitewalk.Reader{}
	for _, kind := range kinds {
		w.wiring.Readers[kind] = sitewalk.Reader{Read: read, Version: version}
	}
}

func (w *world) storedText(crawl *archive.Crawl, url string) string {
	w.Helper()
	text, err := crawl.Text(w.Context(), w.page(crawl, url))
	w.must(err)
	return text
}

// typedFile answers with an ETag, or with 304 if the request has that too.
func typedFile(kind, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		tag := fmt.Sprintf(`"%d"`, len(body))
		status := http.StatusOK
		if r.Header.Get("If-None-Match") == tag {
			status = http.StatusNotModified
		}
		testsite.Respond(status, body, append([]string{"Content-Type: " + kind, "Etag: " + tag}, headers...)...)(w, r)
	}
}

func TestAReadFileIsAPageOfPlainText(t *testing.T) {
	scenario(t, "markup stays text", func(w *world) {
		const first = `<meta charset="koi8-r"><a href="/trap">*café*</a> &amp;`
		w.serve(testsite.Routes{
			"/":      testsite.Links("/a.txt", "/b.txt"),
			"/a.txt": typedFile("text/plain", first+"\r\n# second\r\n\r\nCookie policy\fPrivacy"),
			"/b.txt": typedFile("Text/Plain; charset=iso-8859-1", "cr\xe8me fra\xeeche", "X-Robots-Tag: noindex"),
		})
		w.readWith(readVerbatim, 0, "TEXT/plain; charset=utf-8")
		w.options.Keep = sitewalk.KeepHTML
		crawl := w.crawl()
		w.wantOutcomes(crawl, "/ ok", "/a.txt ok", "/b.txt ok")
		equal(w.T, "text", w.storedText(crawl, "/a.txt"), first+"\n# second\nCookie policy\nPrivacy")
		equal(w.T, "converted text", w.storedText(crawl, "/b.txt"), "crème fraîche")
		equal(w.T, "directive", w.page(crawl, "/b.txt").NotIndexable, storage.ReasonNoindex)

		page := w.page(crawl, "/a.txt")
		equal(w.T, "record", []any{page.ReadAs, page.Graph.Inbound, page.Graph.Template}, []any{"text/plain", 1, ""})
		if _, err := crawl.HTML(w.Context(), page); !errors.Is(err, storage.ErrNotFound) {
			w.Errorf("its HTML: got %v, want none", err)
		}
		content, err := crawl.MainContent(w.Context(), page)
		w.must(err)
		for _, want := range []string{`\<a href`, `\*café\*`, `\# second`, "\n\nCookie policy\n\nPrivacy"} {
			if !strings.Contains(content.Markdown, want) {
				w.Errorf("the Markdown lacks %q: %q", want, content.Markdown)
			}
		}
		hits, err := inventory.New(w.store, inventory.Config{}).SearchPassages(w.Context(), crawl, inventory.Query{Text: "privacy"})
		w.must(err)
		equal(w.T, "passages", len(hits), 1)
	})
	scenario(t, "secrets are masked and bad bytes replaced", func(w *world) {
		const token = "s3cret-staging-token"
		w.serve(testsite.Routes{"/": testsite.Links("/a.pdf"), "/a.pdf": typedFile("application/pdf", "%PDF-")})
		w.wiring.SecretHeaders = func(context.Context, string) (http.Header, error) { return http.Header{"X-Token": {token}}, nil }
		w.readWith(func(context.Context, string, []byte) (sitewalk.Document, error) {
			return sitewalk.Document{Title: "</title>" + token, Text: "\xff " + token}, nil
		}, 0, "application/pdf")
		crawl := w.crawl()
		stars := strings.Repeat("*", len(token))
		equal(w.T, "title", w.page(crawl, "/a.pdf").Title, "</title>"+stars)
		equal(w.T, "text", w.storedText(crawl, "/a.pdf"), "\uFFFD "+stars)
	})
	scenario(t, "which files a reader gets", func(w *world) {
		w.serve(testsite.Routes{
			"/":            testsite.Links("/bytes", "/zip", "/plan.svg", "/photo.png", "/robots.txt", "/sitemap.txt"),
			"/bytes":       typedFile("application/octet-stream", "%PDF-1.7"),
			"/zip":         typedFile("application/octet-stream", "PK\x03\x04"),
			"/plan.svg":    typedFile("image/svg+xml", "<svg/>"),
			"/photo.png":   typedFile("image/png", "png"),
			"/robots.txt":  testsite.Text("User-agent: *\nAllow: /"),
			"/sitemap.txt": testsite.Text(origin + "/"),
		})
		w.readWith(readVerbatim, 0, "application/pdf", "image/svg+xml", "text/plain")
		w.wantOutcomes(w.crawl(), "/ ok", "/bytes ok", "/plan.svg ok",
			"/zip not_html content_type", "/robots.txt not_html content_type", "/sitemap.txt not_html content_type")
	})
	scenario(t, "minimal retention quotes no error", func(w *world) {
		w.serve(testsite.Routes{"/": testsite.Links("/a.txt"), "/a.txt": testsite.Text("private words")})
		w.options.Keep = sitewalk.KeepMinimal
		w.readWith(func(_ context.Context, _ string, body []byte) (sitewalk.Document, error) {
			return sitewalk.Document{}, errors.New(string(body))
		}, 0, "text/plain")
		equal(w.T, "detail", w.page(w.crawl(), "/a.txt").Detail, "reader failed")
	})
}

func TestWrongReadersAreInvalid(t *testing.T) {
	good := sitewalk.Reader{Read: readVerbatim}
	for name, readers := range map[string]map[string]sitewalk.Reader{
		"HTML": {"Text/HTML": good}, "XHTML": {"application/xhtml+xml": good}, "an extension": {"pdf": good}, "empty": {"": good},
		"a wildcard": {"text/*": good}, "nil": {"text/plain": {}}, "twice": {"text/plain": good, "TEXT/PLAIN": good},
	} {
		scenario(t, name, func(w *world) {
			w.serve(nil).wiring.Readers = readers
			if _, err := w.try(); !errors.Is(err, sitewalk.ErrInvalid) {
				w.Errorf("got %v, want ErrInvalid", err)
			}
		})
	}
}

func TestAReaderThatFails(t *testing.T) {
	routes := testsite.Routes{"/": testsite.Links("/a.txt"), "/a.txt": typedFile("text/plain", "words")}
	for detail, read := range map[string]readFunc{
		"the reader failed: damaged": func(context.Context, string, []byte) (sitewalk.Document, error) {
			return sitewalk.Document{}, errors.New("damaged")
		},
		"the reader panicked: oops": func(context.Context, string, []byte) (sitewalk.Document, error) { panic("oops") },
		"its text is larger than the limit of 1000 bytes": func(context.Context, string, []byte) (sitewalk.Document, error) {
			return sitewalk.Document{Text: strings.Repeat("a", 1001)}, nil
		},
	} {
		scenario(t, detail, func(w *world) {
			w.serve(routes).readWith(read, 0, "text/plain")
			w.options.MaxPageBytes = 1000
			crawl := w.crawl()
			w.wantOutcomes(crawl, "/ ok", "/a.txt not_html reader_failed")
			w.wantIncomplete(crawl)
			equal(w.T, "detail", w.page(crawl, "/a.txt").Detail, "not HTML but text/plain, and "+detail)
			w.readWith(readVerbatim, 0, "text/plain")
			w.wantOutcomes(w.crawl(), "/ ok", "/a.txt ok")
		})
	}
	scenario(t, "a file over the limit", func(w *world) {
		w.serve(testsite.Routes{"/": testsite.Links("/a.txt"), "/a.txt": testsite.Text(strings.Repeat("a", 1001))})
		w.readWith(readVerbatim, 0, "text/plain")
		w.options.MaxPageBytes = 1000
		w.wantOutcomes(w.crawl(), "/ ok", "/a.txt not_html reader_failed")
	})
	for cause, read := range map[error]readFunc{
		sitewalk.ErrHalt: func(context.Context, string, []byte) (sitewalk.Document, error) {
			return sitewalk.Document{}, fmt.Errorf("the converter is down: %w", sitewalk.ErrHalt)
		},
		context.DeadlineExceeded: func(ctx context.Context, _ string, _ []byte) (sitewalk.Document, error) {
			<-ctx.Done()
			return sitewalk.Document{}, errors.New("killed")
		},
	} {
		scenario(t, "resumed after "+cause.Error(), func(w *world) {
			w.serve(routes).readWith(read, 0, "text/plain")
			ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
			defer cancel()
			stopped, err := w.crawler().Crawl(ctx, origin)
			if !errors.Is(err, cause) {
				w.Fatalf("got %v, want %v", err, cause)
			}
			w.readWith(readVerbatim, 0, "text/plain")
			crawl := w.crawl()
			equal(w.T, "crawl", crawl.ID, stopped.ID)
			w.wantOutcomes(crawl, "/ ok", "/a.txt ok")
		})
	}
	scenario(t, "a crawl that began without it is not resumed", func(w *world) {
		w.serve(testsite.Routes{
			"/": testsite.Links("/a.txt", "/slow"), "/a.txt": testsite.Text("words"),
			"/slow": testsite.Slow(10*time.Second, testsite.Links()),
		})
		ctx, cancel := context.WithTimeout(w.Context(), 8*time.Second)
		defer cancel()
		_, err := w.crawler().Crawl(ctx, origin)
		wantError(w.T, err, "deadline")
		w.readWith(readVerbatim, 0, "text/plain")
		w.wantOutcomes(w.crawl(), "/ ok", "/a.txt ok", "/slow ok")
	})
}
