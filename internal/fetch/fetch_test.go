package fetch

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/net/http/httpguts"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestURLsAreSentUnchanged(t *testing.T) {
	for _, target := range []string{"/", "/sale-50%-off", "/a|b%2Fc", "/%7e[x]^", "/a?", "/a?%=;&", "//a//b", "/*"} {
		if got := verbatimURL("https://example.test" + target).RequestURI(); got != target {
			t.Errorf("%s is sent as %s", target, got)
		}
	}
}

func encoded(text string, encode func(io.Writer) io.WriteCloser) string {
	var out bytes.Buffer
	w := encode(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func zip(text string) string {
	return encoded(text, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func decode(ctx context.Context, coding, body string) ([]byte, error) {
	decoded := &decodedBody{ctx: ctx, wire: strings.NewReader(body), codings: []string{coding}}
	defer decoded.close()
	return io.ReadAll(&Capped{R: decoded, Max: 1 << 20})
}

func TestAnEmptyBodyIsEmptyInAnyCoding(t *testing.T) {
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		if got, err := decode(t.Context(), coding, ""); len(got) > 0 || err != nil {
			t.Errorf("%s: got %q, %v", coding, got, err)
		}
	}
}

// countdown is a context that ends once it has been asked so often.
type countdown struct {
	context.Context
	left *int
}

func (c countdown) Err() error {
	*c.left--
	if *c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestTheTimeoutEndsABodyThatUnpacksToNothingForEver(t *testing.T) {
	_, err := decode(countdown{t.Context(), new(5)}, "gzip, gzip", zip(strings.Repeat(zip(""), 10_000)))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got error %v", err)
	}
}

// No body makes a decoder panic, and any text survives gzip with anything after it.
func FuzzCodings(f *testing.F) {
	f.Add("text", "\n")
	f.Add(zip("text")[:15], "\x1f")
	f.Add("\x78\x9c\x03", "\x28\xb5\x2f\xfd")
	f.Fuzz(func(t *testing.T, text, junk string) {
		for _, coding := range []string{"gzip", "deflate", "br", "zstd", "br, deflate"} {
			_, _ = decode(t.Context(), coding, junk+text)
		}
		if got, err := decode(t.Context(), "gzip", zip(text)+junk); !strings.HasPrefix(junk, gzipMagic) &&
			(string(got) != text || err != nil) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

// Whatever a header holds, what is read from it can be stored or sent back.
func FuzzHeaders(f *testing.F) {
	for _, value := range []string{
		"text/html; charset=a, */*,", "a=\"b; Domain=.; Max-Age=1", "//a:b@[::1]/\xff#",
		"Sat, 01 Jan 9999 00:00:30 GMT", "18446744073709551616",
	} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if !httpguts.ValidHeaderFieldValue(value) {
			return // net/http lets no other through.
		}
		const url = "https://example.test/"
		resp := &Response{Header: http.Header{"Content-Type": {value}, "Location": {value}, "Retry-After": {value}}}
		kind, _ := ContentType(resp.Header)
		next, failure := resp.Location(url)
		if failure == nil && verbatimURL(next.URL).RequestURI() != urls.RequestURI(next.URL) &&
			!strings.HasPrefix(urls.Path(next.URL), "//") {
			t.Errorf("%s is sent as %s", next.URL, verbatimURL(next.URL).RequestURI())
		}
		cookie := (*Cookies)(nil).with(url, []string{value}).For(url)
		if kind != textutil.Storable(kind) || !httpguts.ValidHeaderFieldValue(cookie) || resp.RetryAfter() < 0 {
			t.Errorf("got the type %q, the cookie %q and a wait of %s", kind, cookie, resp.RetryAfter())
		}
	})
}

func TestContentCodings(t *testing.T) {
	page := strings.Repeat("<p>text</p>", 500)
	gzipped, zlibbed := zip(page), encoded(page, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })
	brotlied := func(text string) string {
		return encoded(text, func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) })
	}
	for name, test := range map[string]struct {
		coding, body, length string
		want                 storage.Reason
	}{
		"gzip": {coding: "GZIP", body: gzipped},
		"zlib": {coding: "deflate", body: zlibbed},
		"raw deflate": {
			coding: "deflate", body: encoded(page, func(w io.Writer) io.WriteCloser { e, _ := flate.NewWriter(w, 5); return e }),
		},
		"brotli": {coding: "br", body: brotlied(page)},
		"zstd": {
			coding: "zstd", body: encoded(page, func(w io.Writer) io.WriteCloser { e, _ := zstd.NewWriter(w); return e }),
		},
		"two":                        {coding: "gzip, br", body: brotlied(gzipped)},
		"a bogus one":                {coding: "UTF-8", body: page},
		"gzip that is not":           {coding: "gzip", body: page},
		"gzip and a newline":         {coding: "gzip", body: gzipped + "\n<!-- cached in 0.1 s -->"},
		"brotli and a newline":       {coding: "br", body: brotlied(page) + "\n"},
		"gzip without its checksum":  {coding: "gzip", body: gzipped[:len(gzipped)-8]},
		"gzip in two parts":          {coding: "gzip", body: zip(page[:100]) + zip("") + zip(page[100:])},
		"gzip called deflate":        {coding: "deflate", body: gzipped},
		"zlib without its checksum":  {coding: "deflate", body: zlibbed[:len(zlibbed)-4]},
		"none":                       {coding: "none", body: page},
		"cut off before it was sent": {coding: "gzip", body: gzipped[:30], want: storage.ReasonBadResponse},
		"too many":                   {coding: "gzip, gzip, gzip, gzip, gzip", body: gzipped, want: storage.ReasonBadResponse},
		"damaged":                    {coding: "gzip", body: gzipped[:20] + "xxxx" + gzipped[24:], want: storage.ReasonBadResponse},
		"cut off on the wire":        {coding: "gzip", body: gzipped[:30], length: "500", want: storage.ReasonConnection},
		"too large unzipped":         {coding: "br", body: brotlied(page + page), want: storage.ReasonMaxBytes},
	} {
		t.Run(name, func(t *testing.T) {
			headers := []string{"Content-Encoding: " + test.coding}
			if test.length != "" {
				headers = append(headers, "Content-Length: "+test.length)
			}
			site := testsite.New(t, testsite.Routes{"/": testsite.Respond(http.StatusOK, test.body, headers...)})
			var got []byte
			resp, err := NewClient(site.Transport(), "Bot", 0, secret.Set{}).
				Get(t.Context(), Request{URL: "http://example.test/", Read: func(_ *Response, body io.Reader) (err error) {
					got, err = io.ReadAll(&Capped{R: body, Max: int64(len(page))})
					return err
				}})
			switch {
			case err != nil:
				t.Fatal(err)
			case test.want != "" && (resp.Failure == nil || resp.Failure.Reason != test.want):
				t.Errorf("got the failure %+v, want %s", resp.Failure, test.want)
			case test.want == "" && (resp.Failure != nil || string(got) != page || resp.Transferred != int64(len(test.body))):
				t.Errorf("got %d bytes from %d, and the failure %+v", len(got), resp.Transferred, resp.Failure)
			}
		})
	}
}

// Nothing is dialled here: the ranges are a pure function.
func TestIsPrivate(t *testing.T) {
	for want, list := range map[bool]string{
		true: "127.0.0.1 127.255.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 " +
			"172.31.255.255 192.168.1.1 169.254.0.1 100.64.0.1 198.18.0.1 224.0.0.1 " +
			"255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fd00::1 fec0::1 ff02::1 " +
			"::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:c0a8:101::",
		false: "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.128.0.0 " +
			"203.0.113.1 2001:db8::1 ::ffff:203.0.113.1 64:ff9b::203.0.113.1",
	} {
		for addr := range strings.FieldsSeq(list) {
			if IsPrivate(netip.MustParseAddr(addr)) != want {
				t.Errorf("IsPrivate(%s) is not %t", addr, want)
			}
		}
	}
}
