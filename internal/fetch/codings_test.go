package fetch

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

func compressed(t *testing.T, coding, text string) []byte {
	t.Helper()
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "br":
		w = brotli.NewWriter(&out)
	default:
		w, _ = zstd.NewWriter(&out)
	}
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatalf("%s cannot be written: %v", coding, err)
	}
	return out.Bytes()
}

func TestADecompressorKeepsNothingOfTheBodyBefore(t *testing.T) {
	const want = "<p>The second page</p>"
	layer := decompressors.Get().(*decompressor)
	for _, coding := range []string{"gzip", "br", "zstd"} {
		first, second := compressed(t, coding, strings.Repeat("The first page. ", 9000)), compressed(t, coding, want)
		garbage := bytes.Repeat([]byte{0xff}, 50)
		for name, before := range map[string]struct {
			wire []byte
			read int64
		}{
			"whole":    {first, 1 << 20},
			"left":     {first, 10},
			"cut":      {first[:len(first)/2], 1 << 20},
			"damaged":  {append(bytes.Clone(first[:12]), garbage...), 1 << 20},
			"followed": {append(bytes.Clone(first), garbage...), 1 << 20},
		} {
			if body, err := layer.open(coding, bytes.NewReader(before.wire)); err == nil {
				_, _ = io.CopyN(io.Discard, body, before.read) // Some of these fail.
			}
			body, err := layer.open(coding, bytes.NewReader(second))
			if err != nil {
				t.Fatalf("%s after a body that was %s: %v", coding, name, err)
			}
			if got, err := io.ReadAll(body); string(got) != want || err != nil {
				t.Errorf("%s after a body that was %s: got %.40q, %v", coding, name, got, err)
			}
		}
	}
}

func TestAMarkerIsFoundWhereverItIs(t *testing.T) {
	for _, marker := range []string{imunifyField, fastlyAssets, akamaiContainer, "Access denied", "_cf_chl_opt"} {
		for cut := range len(marker) {
			start, end := marker[:cut], marker[cut:]
			for _, body := range []string{start, end, start + "." + end, end + marker, start + marker + end} {
				if want := strings.Contains(body, marker); hasMarker([]byte(body), marker) != want {
					t.Errorf("%q in %q: got %v", marker, body, !want)
				}
			}
		}
	}
}
