package sitewalk_test

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/dnstest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// mockProxy answers for every host by itself, and so dials nothing.
type mockProxy struct {
	site http.HandlerFunc
	// credentials, if set, are required.
	credentials string

	mu    sync.Mutex
	asked []string
}

func (p *mockProxy) note(target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked = append(p.asked, target)
}

func (p *mockProxy) log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.asked, " ")
}

// startHTTP returns the address of a proxy that grants no tunnel.
func (p *mockProxy) startHTTP(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.note(r.RequestURI)
		switch {
		case p.credentials != "" && r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(p.credentials)):
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			w.WriteHeader(http.StatusBadGateway)
		default:
			p.site(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// startSOCKS returns the address of a proxy whose tunnels serve one request each.
func (p *mockProxy) startSOCKS(t *testing.T) string {
	return Listen(t, func(conn net.Conn) {
		read := func(n byte) []byte {
			data := make([]byte, n)
			_, _ = io.ReadFull(conn, data)
			return data
		}
		read(read(2)[1])
		_, _ = conn.Write([]byte{5, 2})
		if user := read(read(2)[1]); string(user)+":"+string(read(read(1)[0])) != p.credentials {
			_, _ = conn.Write([]byte{1, 1})
			return
		}
		_, _ = conn.Write([]byte{1, 0})
		var host string
		if read(4)[3] == 1 {
			host = net.IP(read(4)).String()
		} else {
			host = string(read(read(1)[0]))
		}
		p.note(fmt.Sprint(host, ":", binary.BigEndian.Uint16(read(2))))
		_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			answer := httptest.NewRecorder()
			answer.Header().Set("Connection", "close")
			p.site(answer, request)
			_ = answer.Result().Write(conn)
		}
	})
}

func byPath(routes Routes) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if handler := routes[r.URL.Path]; handler != nil {
			handler(w, r)
		} else {
			http.NotFound(w, r)
		}
	}
}

// publicOrigin is not private, and belongs to nobody. Only a mock proxy is asked for it.
const publicOrigin = "http://203.0.113.9"

func TestAProxyTakesEveryRequestAndTargetsAreStillGuarded(t *testing.T) {
	private, requests := countingServer(t, (*httptest.Server).Start)
	for _, scheme := range []string{"", "http://", "socks5://", "socks5h://"} {
		t.Run(scheme, func(t *testing.T) {
			proxy := &mockProxy{credentials: "key:p@ss", site: byPath(Routes{"/": Links("/a|b"), "/a|b": HTML("<p>odd")})}
			start := proxy.startHTTP
			if strings.HasPrefix(scheme, "socks") {
				start = proxy.startSOCKS
			}
			options := sitewalk.Options{Proxy: scheme + "key:p%40ss@" + start(t)}
			wiring := sitewalk.Wiring{Resolver: dnstest.Start(t).Resolver()} // It gives every name 127.0.0.1.
			crawl, err := crawlWired(t, publicOrigin, options, wiring)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "pages", crawl.Counts.OK, 2)
			if stored := string(crawl.Options); strings.Contains(stored, "key") || !strings.Contains(stored, "://***@127.0.0.1") {
				t.Errorf("stored %s", stored)
			}
			before := proxy.log()
			for _, host := range []string{"127.0.0.1", "localhost", "intranet.test"} {
				_, err := crawlWired(t, strings.Replace(private.URL, "127.0.0.1", host, 1), options, wiring)
				wantError(t, err, "is a private address")
			}
			_, err = crawlWired(t, "http://unknown.test", options, sitewalk.Wiring{Resolver: nameless()})
			wantError(t, err, "unknown.test")
			equal(t, "what the proxy was asked", proxy.log(), before)

			proxy = &mockProxy{site: Redirect(private.URL + "/robots.txt")}
			_, err = crawlWired(t, publicOrigin, sitewalk.Options{Proxy: proxy.startHTTP(t)}, wiring)
			wantError(t, err, "is a private address")
			equal(t, "what the proxy was asked", proxy.log(), publicOrigin+"/robots.txt")
		})
	}
	equal(t, "requests", requests.Load(), 0)
}

func TestWhoResolvesANameForSOCKS(t *testing.T) {
	for scheme, want := range map[string]string{"socks5": "127.0.0.1:80", "socks5h": "site.test:80"} {
		proxy := &mockProxy{credentials: "u:p", site: byPath(Routes{"/": HTML("<p>")})}
		options := sitewalk.Options{Proxy: scheme + "://u:p@" + proxy.startSOCKS(t), AllowPrivate: true}
		if _, err := crawlWired(t, "http://site.test", options, sitewalk.Wiring{Resolver: dnstest.Start(t).Resolver()}); err != nil {
			t.Fatal(err)
		}
		equal(t, scheme, strings.Fields(proxy.log())[0], want)
	}
}

func TestTLSGoesThroughATunnel(t *testing.T) {
	site, _ := countingServer(t, (*httptest.Server).StartTLS)
	proxy := Listen(t, func(conn net.Conn) {
		_, _ = http.ReadRequest(bufio.NewReader(conn))
		far, err := new(net.Dialer).DialContext(context.Background(), "tcp", site.Listener.Addr().String())
		if err != nil {
			return
		}
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		var copying sync.WaitGroup
		copying.Go(func() { _, _ = io.Copy(conn, far) })
		_, _ = io.Copy(far, conn)
		_ = far.Close()
		copying.Wait()
	})
	options := sitewalk.Options{Proxy: proxy, AllowPrivate: true}
	_, err := crawlWired(t, "https://site.test", options, sitewalk.Wiring{Resolver: nameless()})
	wantError(t, err, "bad TLS certificate")
}

func TestAProxyThatCannotBeUsedInterruptsTheCrawl(t *testing.T) {
	proxy := &mockProxy{credentials: "u:right"}
	dead := httptest.NewServer(nil)
	dead.Close()
	untrusted, _ := countingServer(t, (*httptest.Server).StartTLS)
	for _, test := range []struct{ proxy, start, want string }{
		{"u:hunter2@" + dead.Listener.Addr().String(), "http", "cannot be reached"},
		{untrusted.URL, "http", "certificate"},
		{"u:hunter2@" + proxy.startHTTP(t), "http", "does not accept the credentials"},
		{proxy.startHTTP(t), "https", "needs credentials"},
		{"socks5://u:hunter2@" + proxy.startSOCKS(t), "http", "does not accept"},
	} {
		crawl, err := crawlWired(t, test.start+"://203.0.113.9", sitewalk.Options{Proxy: test.proxy}, sitewalk.Wiring{})
		wantError(t, err, test.want)
		if !errors.Is(err, sitewalk.ErrHalt) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
		equal(t, "state", crawl.State, storage.CrawlInterrupted)
		equal(t, "records", crawl.Counts.Total(), 0)
	}
}

func TestAProxysBadGatewayIsNoBrokenLink(t *testing.T) {
	const outside = "https://203.0.113.10/"
	proxy := &mockProxy{site: byPath(Routes{"/": Links("/far", outside), "/far": Status(http.StatusBadGateway)})}
	options := sitewalk.Options{Proxy: proxy.startHTTP(t), Backoff: time.Millisecond, Check: []storage.Check{storage.CheckOutside}}
	crawl, err := crawlWired(t, publicOrigin, options, sitewalk.Wiring{Resolver: nameless()})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "broken", crawl.Counts.Broken, 0)
	equal(t, "incomplete", crawl.Incomplete, []storage.Reason{storage.ReasonProxy})
	var results []string
	for _, link := range collect(t, crawl.References(t.Context(), storage.CheckOutside)) {
		results = append(results, fmt.Sprint(link.URL, " ", link.Result.Verdict, " ", link.Result.Reason))
	}
	equal(t, "results", results, []string{outside + " unknown proxy"})
}

func TestAStoredCrawlsProxyIsAskedForAgain(t *testing.T) {
	proxy := &mockProxy{credentials: "u:p", site: byPath(Routes{"/": Links("/gone")})}
	w := &world{T: t, store: memory.New()}
	url := "u:p@" + proxy.startHTTP(t)
	crawler, err := sitewalk.New(w.store, sitewalk.Options{Proxy: url})
	w.must(err)
	crawl, err := crawler.Crawl(t.Context(), publicOrigin)
	w.must(err)

	checker, err := sitewalk.New(w.store, sitewalk.Options{Check: []storage.Check{storage.CheckAssets}})
	w.must(err)
	_, err = checker.Check(t.Context(), crawl.Site, crawl.ID)
	wantError(t, err, "give the proxy again")

	auditor, err := audit.New(w.store, audit.Options{})
	w.must(err)
	result, err := auditor.Audit(t.Context(), crawl)
	w.must(err)
	_, err = audit.OpenFix(t.Context(), w.store, result, "link.broken", "")
	w.must(err)
	_, err = auditor.Recheck(t.Context(), crawl, audit.RecheckOptions{})
	wantError(t, err, "give the proxy again")
	before := proxy.log()
	_, err = auditor.Recheck(t.Context(), crawl, audit.RecheckOptions{Proxy: url})
	w.must(err)
	if proxy.log() == before {
		t.Error("the recheck did not use the proxy")
	}
}

func TestAWrongProxyIsRefusedWithoutBeingQuoted(t *testing.T) {
	for _, proxy := range []string{"ftp://u:hunter2@h:1", "u:hunter2", "http://u:hunter2#x@h:1", "hunter2", "h:0", "http://u:1/hunter2@h"} {
		_, err := sitewalk.Options{Proxy: proxy}.Resolve()
		if !errors.Is(err, sitewalk.ErrInvalid) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", proxy, err)
		}
	}
	_, err := crawlWired(t, origin, sitewalk.Options{Proxy: "proxy.test:1"}, sitewalk.Wiring{Transport: New(t, nil).Transport()})
	wantError(t, err, "use WrapTransport")
}

func TestACrawlIsResumedThroughAnotherProxy(t *testing.T) {
	w := &world{T: t, store: memory.New()}
	proxy := &mockProxy{credentials: "u:p", site: byPath(Routes{"/": HTML("<p>")})}
	crawlThrough := func(url string) (*archive.Crawl, error) {
		crawler, err := sitewalk.New(w.store, sitewalk.Options{Proxy: url})
		w.must(err)
		return crawler.Crawl(t.Context(), publicOrigin)
	}
	interrupted, err := crawlThrough(proxy.startHTTP(t))
	wantError(t, err, "needs credentials")
	other := proxy.startHTTP(t)
	crawl, err := crawlThrough("u:p@" + other)
	w.must(err)
	equal(t, "crawl", crawl.ID, interrupted.ID)
	equal(t, "it stores the second", strings.Contains(string(crawl.Options), "***@"+other), true)
}
