package fetch

import (
	"bufio"
	"compress/flate"
	"compress/zlib"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	maxCodings = 4
	// maxZstdWindow is the limit that RFC 9659 sets for HTTP.
	maxZstdWindow = 8 << 20
)

// decodedBody undoes a body's content codings. It touches the wire only once it
// is itself read.
type decodedBody struct {
	wire    io.Reader
	codings []string // the Content-Encoding headers
	decoded io.Reader
	zstd    []*zstd.Decoder
}

func (b *decodedBody) Read(p []byte) (int, error) {
	if b.decoded == nil {
		codings := strings.Split(strings.ToLower(strings.Join(b.codings, ",")), ",")
		if len(codings) > maxCodings {
			return 0, errors.New("too many content codings")
		}
		body := b.wire
		for _, coding := range slices.Backward(codings) {
			var err error
			if body, err = b.undo(strings.TrimSpace(coding), body); err != nil {
				return 0, err
			}
		}
		b.decoded = body
	}
	return b.decoded.Read(p)
}

func (b *decodedBody) undo(coding string, body io.Reader) (io.Reader, error) {
	switch coding {
	case "gzip", "x-gzip":
		unzipped, _, err := Gunzip(body)
		return unzipped, err
	case "deflate":
		// The standard means zlib, but some servers leave its header out.
		buffered := bufio.NewReader(body)
		if head, _ := buffered.Peek(2); len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			return zlib.NewReader(buffered)
		}
		return flate.NewReader(buffered), nil
	case "br":
		return brotli.NewReader(body), nil
	case "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err == nil {
			b.zstd = append(b.zstd, decoder)
		}
		return decoder, err
	}
	return body, nil // Browsers ignore a coding that they do not know.
}

func (b *decodedBody) close() {
	for _, decoder := range b.zstd {
		decoder.Close()
	}
}

// Gunzip decompresses what starts like gzip, and returns anything else as it is.
func Gunzip(r io.Reader) (body io.Reader, zipped bool, err error) {
	buffered := bufio.NewReader(r)
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	if string(magic) != "\x1f\x8b" {
		return buffered, false, nil
	}
	body, err = gzip.NewReader(buffered)
	return body, true, err
}

// Capped reads from R, and fails once more than Max bytes have come. A negative
// Max is no limit.
type Capped struct {
	R   io.Reader
	Max int64
	// N is the bytes read so far.
	N int64
}

func (c *Capped) Read(p []byte) (int, error) {
	if c.Max >= 0 && int64(len(p)) > c.Max-c.N {
		p = p[:c.Max-c.N+1]
	}
	n, err := c.R.Read(p)
	if c.N += int64(n); c.Max >= 0 && c.N > c.Max {
		c.N--
		return n - 1, TooLarge(c.Max)
	}
	return n, err
}

// TooLarge is the failure of a body over the limit.
func TooLarge(limit int64) *Failure {
	return Failf(storage.ReasonMaxBytes, "larger than the limit of %d bytes", limit)
}
