package sitewalk_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// overhear collects all that the store is handed, unpacked, and all that is logged.
func (w *world) overhear() (heard func() string) {
	var written, logged bytes.Buffer
	w.wiring.Logger = slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
	sound := w.store
	w.store = faulty{sound, func(ctx context.Context, batch storage.Batch) error {
		records, err := json.Marshal(batch)
		written.Write(records)
		for _, blob := range batch.Blobs {
			if blob.Data == nil {
				continue // The store has it already.
			}
			content, contentErr := codec.Content(blob.Data)
			written.Write(bytes.ReplaceAll(content, []byte{0}, nil)) // UTF-16 hides nothing.
			err = errors.Join(err, contentErr)
		}
		return errors.Join(err, sound.Commit(ctx, batch))
	}}
	return func() string { return written.String() + logged.String() }
}

func (w *world) sendSecret(name, value string) {
	w.wiring.SecretHeaders = func(context.Context, string) (http.Header, error) { return http.Header{name: {value}}, nil }
}

func TestWhereSecretsAreSent(t *testing.T) {
	own := []string{origin, "https://www.example.test"}
	for subdomains, want := range map[bool][]string{false: own, true: append(own, "https://blog.example.test")} {
		scenario(t, fmt.Sprint("with SecretsToSubdomains ", subdomains), func(w *world) {
			w.start, w.wiring.SecretsToSubdomains = "https://user:hunter2@example.test/", subdomains
			w.sendSecret("x-key", "opensesame")
			w.serve(Routes{
				origin + "/robots.txt": Redirect("https://cdn.test/rules"), "/go": Redirect("//blog.example.test/b"), "/a": HTML(""),
				"/": Links("//blog.example.test/a", "http://example.test/a", "//www.example.test/a", "/go"),
			}).crawl()
			equal(w.T, "requests off the site", len(w.Requests("cdn.test/rules")), 1)
			for _, request := range w.Log() {
				secrets := []string{"", ""}
				if slices.ContainsFunc(want, func(origin string) bool { return strings.HasPrefix(request.URL, origin+"/") }) {
					secrets = []string{"opensesame", "Basic dXNlcjpodW50ZXIy"}
				}
				equal(w.T, "the secrets sent to "+request.URL,
					[]string{request.Header.Get("X-Key"), request.Header.Get("Authorization")}, secrets)
			}
		})
	}
}

func TestMaskingMisleadsNoOne(t *testing.T) {
	scenario(t, "robots.txt keeps its meaning, and a masked URL is not called broken", func(w *world) {
		w.sendSecret("X-Key", "preview-staging")
		crawl := w.serve(Routes{
			"/robots.txt": Text("User-agent: *\nDisallow: /private\nAllow: /preview-staging"),
			"/":           Links("/private/x", "/preview-staging/a"),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/private/x disallowed robots", "/***************/a skipped secret_in_url")
		w.wantIncomplete(crawl, storage.ReasonSecretInURL)
		kept, err := crawl.RobotsText(w.Context(), crawl.Robots[0])
		w.must(err)
		equal(w.T, "the file kept", string(kept), "User-agent: *\nDisallow: /private\nAllow: /xxxxxxxxxxxxxxx")
	})
	scenario(t, "nor is one with another's password in its query", func(w *world) {
		w.wantOutcomes(w.serve(Routes{"/": Links("/go?to=https://a:b@other.test")}).crawl(),
			"/ ok", "/go?to=https://***@other.test skipped secret_in_url")
	})
	scenario(t, "a header that shares a secret one's name is kept", func(w *world) {
		w.sendSecret("Cache-Control", "no-cache")
		equal(w.T, "it", w.page(w.serve(Routes{"/": HTML("", "Cache-Control: max-age=60")}).crawl(), "/").Header.Get("Cache-Control"),
			"max-age=60")
	})
	scenario(t, "a crawl that let subdomains in is not like one that did not", func(w *world) {
		w.serve(Routes{"/": HTML("")}).sendSecret("X-Key", "1")
		first := w.crawl()
		w.wiring.SecretsToSubdomains = true
		equal(w.T, "the same fingerprint", w.crawl().Fingerprint == first.Fingerprint, false)
	})
}

func TestCredentialsAreNeitherStoredNorLogged(t *testing.T) {
	wantUnheard := func(w *world, heard string, secrets ...string) {
		w.Helper()
		for _, secret := range secrets {
			if i := strings.Index(heard, secret); i >= 0 {
				w.Errorf("%s was kept: %q", secret, heard[max(i-80, 0):i+len(secret)])
			}
		}
		if !strings.Contains(heard, "msg=request") || !strings.Contains(heard, "<p>") {
			w.Errorf("no log or no HTML was overheard:\n%s", heard)
		}
	}
	scenario(t, "though the site echoes ours", func(w *world) {
		heard := w.overhear()
		w.start = "https://user:hunter2-hunter2@example.test/"
		w.sendSecret("X-Key", "Bearer opensesame-123")
		w.serve(Routes{"*": func(rw http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			echo := fmt.Sprint(r.Header["Authorization"], r.Header["X-Key"], password)
			HTML("<title>"+echo+"</title><p><a href=/a?key=opensesame-123></a><a href=/bad>"+
				"</a><a href=/worse></a>\nSitemap: /s?opensesame-123\nSitemap: /s",
				"X-Key: "+r.Header.Get("X-Key"), "X-Debug: "+echo, "Authorization: short", "Set-Cookie: s=short")(rw, r)
		}, "/bad": Raw("HTTP/1.1 200 OK\r\nSet-Cookie: s=short\x01\r\n\r\n"), "/worse": Raw("HTTP/1.1 200 OK\r\nopensesame-123\r\n\r\n"),
			"/s": Sitemap("/b?opensesame-123")}).crawl()
		wantUnheard(w, heard(), "hunter2", "dXNlcj", "opensesame", "short")
	})
	scenario(t, "nor those in its own URLs, which are not sent either", func(w *world) {
		heard := w.overhear()
		const url = "https://admin:hunter2@example.test"
		page := strings.ReplaceAll(
			`<p>URL/text<base href=URL/><link rel=canonical href="URL/c"><meta property=og:image content=URL/i><a href='URL/a'>URL</a>
			<a href="//admin:hunter2@example.test/go?utm_source=x"></a><a href="ftp://admin:hunter2@files.test/"></a>
			<a href="URL:port/"></a><a href=/wide></a><a href=/ftp></a>
			<img src=URL/i><form action="URL:port"></form>
			<script type=application/ld+json>{"url":"https:\/\/admin:hunter2@example.test"}</script>`, "URL", url)
		crawl := w.serve(Routes{
			"/": HTML(page, "Link: <"+url+"/n>; rel=next", "Refresh: 9; "+url+"/r"), "/wide": HTML(inUTF16(page)),
			"/go": Redirect(url + "/b"), "/ftp": Redirect("ftp://admin:hunter2@files.test"),
			"/robots.txt": Text("Sitemap: " + url + "/map"), "/map": Sitemap(url + "/m"), "*": HTML(""),
		}).crawl()
		wantUnheard(w, heard(), "hunter2", "admin")
		for _, path := range []string{"/a", "/b", "/c", "/m", "/n", "/r", "/wide"} {
			equal(w.T, path, w.page(crawl, path).Outcome, storage.OutcomeOK)
		}
		for _, request := range w.Log() {
			equal(w.T, "the credentials sent to "+request.URL, request.Header.Get("Authorization"), "")
		}
	})
}
