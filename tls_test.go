package sitewalk_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/testutil/leaktest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// issue makes a certificate for 127.0.0.1 that can sign others. Without a parent it signs itself.
func issue(t *testing.T, name string, life time.Duration, parent *tls.Certificate) *tls.Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(life),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	if parent == nil {
		parent = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent.Leaf, key.Public(), parent.PrivateKey)
	leaf, parseErr := x509.ParseCertificate(der)
	if err := errors.Join(err, parseErr); err != nil {
		t.Fatal(err)
	}
	return &tls.Certificate{Certificate: [][]byte{der}, Leaf: leaf, PrivateKey: key}
}

// crawlTrusting crawls with the crawler's own kind of transport, and one more root.
func crawlTrusting(t *testing.T, root *x509.Certificate, url string, timeout time.Duration) (*archive.Crawl, error) {
	t.Helper()
	transport := fetch.NewTransport(nil, true, 1, timeout)
	defer transport.Close()
	transport.TLSClientConfig.RootCAs = x509.NewCertPool()
	transport.TLSClientConfig.RootCAs.AddCert(root)
	crawler, err := sitewalk.New(memory.New(),
		sitewalk.Options{AllowPrivate: true, Order: sitewalk.OrderLinksOnly, MaxInFlight: 1, Backoff: ms, Timeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	return crawler.With(sitewalk.Wiring{Transport: transport}).Crawl(t.Context(), url)
}

func serveTLS(t *testing.T, config *tls.Config) *httptest.Server {
	server := httptest.NewUnstartedServer(HTML("<title>x</title>"))
	server.TLS = config
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestCertificates(t *testing.T) {
	root := issue(t, "Root", time.Hour, nil)
	middle := issue(t, "Middle", time.Hour, root)
	whole := issue(t, "Site", time.Hour, middle)
	whole.Certificate = append(whole.Certificate, middle.Certificate...)
	for name, test := range map[string]struct {
		certificate *tls.Certificate
		reason      storage.Reason
		detail      string
	}{
		"a whole chain":   {whole, "", ""},
		"no intermediate": {issue(t, "Site", time.Hour, middle), storage.ReasonTLSChain, `the certificate of "Middle" was not sent`},
		"self-signed":     {issue(t, "Site", time.Hour, nil), storage.ReasonTLS, "unknown authority"},
		"expired":         {issue(t, "Site", -time.Minute, root), storage.ReasonTLS, "has expired"},
	} {
		t.Run(name, func(t *testing.T) {
			server := serveTLS(t, &tls.Config{Certificates: []tls.Certificate{*test.certificate}})
			crawl, err := crawlTrusting(t, root.Leaf, server.URL, time.Minute)
			page := collect(t, crawl.Pages(t.Context()))[0]
			equal(t, "reason", page.Reason, test.reason)
			if test.reason != "" {
				wantError(t, err, test.detail)
			} else {
				equal(t, "TLS", page.TLS, &storage.TLS{Version: "TLS 1.3", Expires: whole.Leaf.NotAfter})
			}
		})
	}
	t.Run("are verified by default", func(t *testing.T) {
		_, err := crawlLoopback(t.Context(), serveTLS(t, nil).URL, sitewalk.Options{AllowPrivate: true})
		wantError(t, err, "bad TLS certificate")
	})
	t.Run("on an old server that browsers still reach", func(t *testing.T) {
		server := serveTLS(t, &tls.Config{
			MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA},
		})
		if _, err := crawlTrusting(t, server.Certificate(), server.URL, time.Minute); err != nil {
			t.Error(err)
		}
	})
}

// stream is a request on an HTTP/2 connection.
type stream struct {
	*http2.Framer
	conn net.Conn
	id   uint32
}

func (s stream) answer(status, body string) {
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	_ = encoder.WriteField(hpack.HeaderField{Name: ":status", Value: status})
	_ = s.WriteHeaders(http2.HeadersFrameParam{StreamID: s.id, BlockFragment: block.Bytes(), EndHeaders: true})
	_ = s.WriteData(s.id, true, []byte(body))
}

// serveHTTP2 speaks just enough of the protocol to break it.
func serveHTTP2(t *testing.T, certificate *tls.Certificate, serve func(s stream, path string)) string {
	return "https://" + Listen(t, func(plain net.Conn) {
		conn := tls.Server(plain, &tls.Config{Certificates: []tls.Certificate{*certificate}, NextProtos: []string{"h2"}})
		_, err := io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		framer.ReadMetaHeaders = hpack.NewDecoder(4096, nil)
		for err = errors.Join(err, framer.WriteSettings()); err == nil; {
			var frame http2.Frame
			if frame, err = framer.ReadFrame(); err == nil {
				if request, ok := frame.(*http2.MetaHeadersFrame); ok {
					serve(stream{framer, conn, request.StreamID}, request.PseudoValue("path"))
				}
			}
		}
	})
}

func TestHTTP2Faults(t *testing.T) {
	certificate := issue(t, "Site", time.Hour, nil)
	goAway := func(s stream) {
		_ = s.WriteGoAway(s.id, http2.ErrCodeNo, nil)
		_ = s.conn.Close()
	}
	for name, test := range map[string]struct {
		fault   func(stream)
		times   int
		timeout time.Duration
		want    string
	}{
		"GOAWAY with a request in flight": {goAway, 1, time.Minute, "ok"},
		"GOAWAY every time":               {goAway, 10, time.Minute, "broken connection"},
		"a reset stream":                  {func(s stream) { _ = s.WriteRSTStream(s.id, http2.ErrCodeInternal) }, 1, time.Minute, "ok"},
		"a connection that goes dead":     {func(s stream) { _, _ = io.Copy(io.Discard, s.conn) }, 1, 6 * time.Second, "ok"},
	} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			faults := 0
			url := serveHTTP2(t, certificate, func(s stream, path string) {
				mu.Lock()
				faulty := path == "/x" && faults < test.times
				if faulty {
					faults++
				}
				mu.Unlock()
				switch {
				case faulty:
					test.fault(s)
				case slices.Contains([]string{"/", "/x", "/50%-off", "//a|b"}, path):
					s.answer("200", `<a href=/x></a><a href="/50%-off"></a><a href="/.//a|b"></a>`)
				default:
					s.answer("404", "")
				}
			})
			defer leaktest.Watch(t)()
			crawl, err := crawlTrusting(t, certificate.Leaf, url, test.timeout)
			if err != nil {
				t.Fatal(err)
			}
			got := strings.ReplaceAll(strings.Join((&world{T: t}).outcomes(crawl), ", "), url, "")
			equal(t, "outcomes", got, "/ ok, //a|b ok, /50%-off ok, /x "+test.want)
			mu.Lock()
			defer mu.Unlock()
			if faults == 0 || faults > 3 {
				t.Errorf("the fault was met %d times", faults)
			}
		})
	}
}

func TestClosingTheTransportEndsAConnectionInUse(t *testing.T) {
	transport := fetch.NewTransport(nil, true, 1, time.Minute)
	conn, err := transport.DialContext(t.Context(), "tcp", Listen(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }))
	if err == nil {
		err = conn.SetDeadline(time.Now().Add(time.Minute))
	}
	transport.Close()
	if err == nil {
		_, err = conn.Read(make([]byte, 1))
	}
	if !errors.Is(err, net.ErrClosed) {
		t.Errorf("got error %v", err)
	}
}
