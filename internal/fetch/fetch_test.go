package fetch

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/sitewalk-go/sitewalk/internal/testsite"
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

func TestContentCodings(t *testing.T) {
	page := strings.Repeat("<p>text</p>", 500)
	gzipped := encoded(page, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
	brotlied := func(text string) string {
		return encoded(text, func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) })
	}
	for name, test := range map[string]struct {
		coding, body, length string
		want                 storage.Reason
	}{
		"gzip":                {coding: "GZIP", body: gzipped},
		"zlib":                {coding: "deflate", body: encoded(page, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })},
		"raw deflate":         {coding: "deflate", body: encoded(page, func(w io.Writer) io.WriteCloser { e, _ := flate.NewWriter(w, 5); return e })},
		"brotli":              {coding: "br", body: brotlied(page)},
		"zstd":                {coding: "zstd", body: encoded(page, func(w io.Writer) io.WriteCloser { e, _ := zstd.NewWriter(w); return e })},
		"two":                 {coding: "gzip, br", body: brotlied(gzipped)},
		"a bogus one":         {coding: "UTF-8", body: page},
		"gzip that is not":    {coding: "gzip", body: page},
		"damaged":             {coding: "gzip", body: gzipped[:20] + "xxxx" + gzipped[24:], want: storage.ReasonBadResponse},
		"cut off on the wire": {coding: "gzip", body: gzipped[:30], length: "500", want: storage.ReasonConnection},
		"too large unzipped":  {coding: "br", body: brotlied(page + page), want: storage.ReasonMaxBytes},
	} {
		t.Run(name, func(t *testing.T) {
			headers := []string{"Content-Encoding: " + test.coding}
			if test.length != "" {
				headers = append(headers, "Content-Length: "+test.length)
			}
			site := testsite.New(t, testsite.Routes{"/": testsite.Respond(http.StatusOK, test.body, headers...)})
			var got []byte
			resp, err := NewClient(site.Transport(), "Bot", 0).Get(t.Context(), Request{URL: "http://example.test/", Read: func(_ *Response, body io.Reader) (err error) {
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
		true: "127.0.0.1 127.255.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.1 100.64.0.1 198.18.0.1 224.0.0.1 " +
			"255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fd00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:c0a8:101::",
		false: "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.128.0.0 203.0.113.1 2001:db8::1 ::ffff:203.0.113.1 64:ff9b::203.0.113.1",
	} {
		for addr := range strings.FieldsSeq(list) {
			if IsPrivate(netip.MustParseAddr(addr)) != want {
				t.Errorf("IsPrivate(%s) is not %t", addr, want)
			}
		}
	}
}
