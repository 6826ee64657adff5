package fetch

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	maxCodings = 4
	// maxZstdWindow is the limit that RFC 9659 sets for HTTP.
	maxZstdWindow = 8 << 20
)

// decodedBody undoes a body's content codings. It touches the wire only once it
// is itself read.
type decodedBody struct {
	ctx     context.Context
	wire    io.Reader
	codings []string // the Content-Encoding headers
	decoded io.Reader
	err     error // from opening decoded
	zstd    []*zstd.Decoder
}

func (b *decodedBody) Read(p []byte) (int, error) {
	if b.decoded == nil && b.err == nil {
		b.decoded, b.err = b.open()
	}
	if b.err != nil {
		return 0, b.err
	}
	return b.decoded.Read(p)
}

func (b *decodedBody) open() (body io.Reader, err error) {
	codings := strings.Split(strings.ToLower(strings.Join(b.codings, ",")), ",")
	if len(codings) > maxCodings {
		return nil, errors.New("too many content codings")
	}
	body = b.wire
	for _, coding := range slices.Backward(codings) {
		if body, err = b.decode(strings.TrimSpace(coding), body); err != nil {
			return nil, err
		}
		body = contextReader{b.ctx, body}
	}
	return body, nil
}

func (b *decodedBody) decode(coding string, body io.Reader) (io.Reader, error) {
	if !slices.Contains([]string{"gzip", "x-gzip", "deflate", "br", "zstd"}, coding) {
		return body, nil // Browsers ignore a coding that they do not know.
	}
	buffered := bufio.NewReader(body)
	head, err := buffered.Peek(2)
	switch {
	case len(head) == 0:
		return buffered, ignoreEOF(err)
	case coding == "br":
		return brotliStream{brotli.NewReader(buffered)}, nil
	case coding == "zstd":
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err == nil {
			b.zstd = append(b.zstd, decoder)
		}
		return decoder, err
	case coding == "deflate" && string(head) != gzipMagic:
		// The standard means zlib, but some servers leave out its header, or its checksum.
		if len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			_, _ = buffered.Discard(2) // These bytes are buffered.
		}
		return flate.NewReader(buffered), nil
	default:
		unzipped, _, err := Gunzip(buffered)
		return unzipped, err
	}
}

func (b *decodedBody) close() {
	for _, decoder := range b.zstd {
		decoder.Close()
	}
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

const gzipMagic = "\x1f\x8b"

// Gunzip decompresses what starts like gzip, and returns anything else as it is.
func Gunzip(r io.Reader) (body io.Reader, zipped bool, err error) {
	source := bufio.NewReader(r)
	if magic, err := source.Peek(2); string(magic) != gzipMagic {
		return source, false, ignoreEOF(err)
	}
	members := &gzipMembers{source: source}
	return members, true, members.next()
}

// gzipMembers reads gzip members for as long as one follows another. Like a browser it
// ignores what comes after the compressed data, be that a wrong checksum, none, or a
// newline that a script printed.
type gzipMembers struct {
	source *bufio.Reader
	header gzip.Reader // It only parses each member's header.
	data   io.Reader
}

func (g *gzipMembers) next() error {
	if g.data == nil {
		g.data = flate.NewReader(g.source)
	} else if err := g.data.(flate.Resetter).Reset(g.source, nil); err != nil {
		return err
	}
	return g.header.Reset(g.source)
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	const trailer = 8
	for {
		n, err := g.data.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		if rest, err := g.source.Peek(trailer + len(gzipMagic)); err != nil || string(rest[trailer:]) != gzipMagic {
			return n, cmp.Or(err, io.EOF)
		}
		_, _ = g.source.Discard(trailer) // These bytes are buffered.
		if err := g.next(); n > 0 || err != nil {
			return n, err
		}
	}
}

// brotliStream ignores what follows the compressed data, for which the package has no error value.
type brotliStream struct{ r io.Reader }

func (b brotliStream) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if err != nil && strings.HasSuffix(err.Error(), "excessive input") {
		err = io.EOF
	}
	return n, err
}

// contextReader fails once its context has ended. One layer of compression can keep the next
// busy for hours without another byte from the wire.
type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
