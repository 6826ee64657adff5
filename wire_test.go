package sitewalk_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/leaktest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// trickle sends a start, and then a piece each second until the crawler hangs up.
func trickle(start, piece string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		var hungUp sync.WaitGroup
		done := make(chan struct{})
		defer hungUp.Wait()
		hungUp.Go(func() {
			_, _ = io.Copy(io.Discard, conn)
			close(done)
		})
		for _, err = io.WriteString(conn, start); err == nil; _, err = io.WriteString(conn, piece) {
			select {
			case <-time.After(time.Second):
			case <-done:
				return
			}
		}
	}
}

func TestBrokenResponses(t *testing.T) {
	const ok, html = "HTTP/1.1 200 OK\r\n", "Content-Type: text/html\r\n"
	const chunked = ok + html + "Transfer-Encoding: chunked\r\n\r\n"
	for name, test := range map[string]struct {
		page           http.HandlerFunc
		reason, detail string
		requests       int
	}{
		"a short body":  {Raw(ok + html + "Content-Length: 99\r\n\r\n<p>"), "connection", "closed the connection early", 2},
		"no last chunk": {Raw(chunked + "3\r\n<p>\r\n"), "connection", "closed the connection early", 2},
		"half a header": {Raw(ok + "Content-Type: te"), "connection", "closed the connection early", 2},
		"a bad chunk":   {Raw(chunked + "<p>\r\n"), "bad_response", "chunk length", 1},
		"no HTTP":       {Raw("<html>\r\n\r\n"), "bad_response", "malformed HTTP response", 1},
		"a header without a colon": {
			Raw(ok + "Cached by nginx\r\n" + html + "\r\n<p>"), "bad_header", `line that starts "Cached" is malformed`, 1,
		},
		"two lengths": {
			Raw(ok + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab"), "bad_header", "multiple Content-Length", 1,
		},
		"a strange transfer":     {Raw(ok + "Transfer-Encoding: gzip\r\n\r\n"), "bad_header", "unsupported transfer encoding", 1},
		"silence":                {trickle("", ""), "timeout", "within 20s", 1},
		"an endless header":      {trickle(ok, "X: y\r\n"), "timeout", "within 20s", 1},
		"endless early hints":    {trickle("", "HTTP/1.1 103 Early Hints\r\n\r\n"), "timeout", "within 20s", 1},
		"an endless body":        {trickle(chunked, "3\r\n<p>\r\n"), "timeout", "within 20s", 1},
		"an endless gzip stream": {trickle(ok+html+"Content-Encoding: gzip\r\n\r\n", zipped("")), "timeout", "within 20s", 1},
		"an endless error page":  {trickle("HTTP/1.1 403 No\r\n\r\n", "<p>"), "http_4xx", "403", 1},
	} {
		scenario(t, name, func(w *world) {
			// The page beside it shows that the host is up, so that no extra attempt is made.
			crawl := w.serve(Routes{"/": Links("/x", "/fine"), "/fine": Slow(ms, HTML("")), "/x": test.page}).crawl()
			w.wantOutcomes(crawl, "/ ok", "/fine ok", "/x broken "+test.reason)
			page := w.page(crawl, "/x")
			if n := len(w.Requests("/x")); !strings.Contains(page.Detail, test.detail) ||
				page.Elapsed > 20*time.Second || n < test.requests || n > test.requests+1 {
				w.Errorf("got %q after %s and %d requests", page.Detail, page.Elapsed, n)
			}
		})
	}
	scenario(t, "robots.txt and sitemaps get no longer than pages", func(w *world) {
		crawl := w.serve(Routes{
			"/":                            Links("//blog.example.test/"),
			"blog.example.test/robots.txt": trickle(ok+"\r\n", "#\n"),
			"/sitemap.xml":                 trickle(ok+"\r\n", "\n"),
		}).crawl()
		equal(w.T, "why they were not read", []storage.Reason{crawl.Robots[0].Reason, crawl.Sitemaps[0].Reason},
			[]storage.Reason{"timeout", "timeout"})
		w.wantIncomplete(crawl, storage.ReasonRobotsUnreadable, storage.ReasonSitemapUnreadable)
	})
	for name, response := range map[string]string{
		"bare line feeds":       "HTTP/1.0 200\nContent-Type: text/html\n\n<title>x</title>",
		"a folded header":       ok + "Content-Type:\r\n text/html\r\n\r\n<title>x</title>",
		"early hints":           "HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + ok + html + "\r\n<title>x</title>",
		"one length said twice": ok + html + "Content-Length: 16\r\nContent-Length: 16\r\n\r\n<title>x</title>",
	} {
		scenario(t, "a page with "+name+" is read", func(w *world) {
			equal(w.T, "title", w.page(w.serve(Routes{"/": Raw(response)}).crawl(), "/").Title, "x")
		})
	}
}

// The tests from here on use the crawler's own transport, on loopback.

func crawlLoopback(ctx context.Context, url string, options sitewalk.Options) (*archive.Crawl, error) {
	crawler, err := sitewalk.New(memory.New(), options)
	if err != nil {
		return nil, err
	}
	return crawler.Crawl(ctx, url)
}

// readTarget reads a request that net/http's server might reject, and returns its target.
func readTarget(conn net.Conn) string {
	request := textproto.NewReader(bufio.NewReader(conn))
	line, _ := request.ReadLine()
	_, _ = request.ReadMIMEHeader()
	return strings.TrimSuffix(strings.TrimPrefix(line, "GET "), " HTTP/1.1")
}

func TestStrayPercentSignsResetsAndHugeHeaders(t *testing.T) {
	const page = "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n"
	address := Listen(t, func(conn net.Conn) {
		response, known := map[string]string{
			"/":             page + `<a href="/sale-50%-off"></a><a href="/go"></a><a href="/reset"></a><a href="/huge"></a>`,
			"/huge":         "HTTP/1.0 200 OK\r\nX: " + strings.Repeat("x", 300<<10) + "\r\n\r\n",
			"/go":           "HTTP/1.0 302 Found\r\nLocation: /100%?5%\r\n\r\n",
			"/sale-50%-off": page, "/100%?5%": page, "/reset": page + "<p>half",
		}[readTarget(conn)]
		if !known {
			response = "HTTP/1.0 404 Not Found\r\n\r\n"
		}
		_, _ = io.WriteString(conn, response)
		if strings.HasSuffix(response, "half") {
			_ = conn.(*net.TCPConn).SetLinger(0)
		}
	})
	crawl, err := crawlLoopback(t.Context(), "http://"+address, sitewalk.Options{AllowPrivate: true, Backoff: ms})
	if err != nil {
		t.Fatal(err)
	}
	got := strings.ReplaceAll(strings.Join((&world{T: t}).outcomes(crawl), ", "), "http://"+address, "")
	equal(t, "outcomes", got, "/ ok, /100%?5% ok, /go redirect, /huge broken bad_header, /reset broken connection, /sale-50%-off ok")
}

func TestNoGoroutineOutlivesACrawl(t *testing.T) {
	for name, test := range map[string]struct{ scheme, response string }{
		"a TLS handshake": {"https", ""},
		"a header":        {"http", ""},
		"a body":          {"http", "HTTP/1.1 200 OK\r\n\r\nUser-"},
	} {
		t.Run("that is interrupted during "+name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			address := Listen(t, func(conn net.Conn) {
				_, _ = conn.Read(make([]byte, 1))
				_, _ = io.WriteString(conn, test.response)
				cancel()
				_, _ = io.Copy(io.Discard, conn) // This goroutine too lasts until the crawler hangs up.
			})
			defer leaktest.Watch(t)()
			_, err := crawlLoopback(ctx, test.scheme+"://"+address, sitewalk.Options{AllowPrivate: true})
			equal(t, "it was interrupted", errors.Is(err, context.Canceled), true)
		})
	}
	t.Run("that finishes with idle connections", func(t *testing.T) {
		server := httptest.NewServer(Links(Paths(20)...))
		defer server.Close()
		defer leaktest.Watch(t)()
		if _, err := crawlLoopback(t.Context(), server.URL, sitewalk.Options{AllowPrivate: true}); err != nil {
			t.Error(err)
		}
	})
}

func TestPrivateAddresses(t *testing.T) {
	var connections atomic.Int32
	address := Listen(t, func(conn net.Conn) {
		connections.Add(1)
		readTarget(conn)
		_, _ = io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\n<p>")
	})
	// Each of these is the test's own listener, under a name or another spelling.
	for _, host := range []string{"127.0.0.1", "localhost", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"} {
		_, err := crawlLoopback(t.Context(), "http://"+strings.Replace(address, "127.0.0.1", host, 1), sitewalk.Options{})
		wantError(t, err, "is a private address")
	}
	equal(t, "connections", connections.Load(), 0)
	if _, err := crawlLoopback(t.Context(), "http://"+address, sitewalk.Options{AllowPrivate: true}); err != nil ||
		connections.Load() == 0 {
		t.Errorf("with AllowPrivate: %d connections, error %v", connections.Load(), err)
	}
}
