package fetch

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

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

// decodedBody undoes a body's content codings. It touches the wire only once it is read.
type decodedBody struct {
	ctx     context.Context
	wire    io.Reader
	codings []string // the Content-Encoding headers
	decoded io.Reader
	err     error // from opening decoded
	layers  []*decompressor
}

// decompressor undoes one coding. Its windows and tables are larger than most pages, so one response hands them to the next.
type decompressor struct {
	source *bufio.Reader
	gzip   gzipMembers
	brotli brotli.Reader
	zstd   *zstd.Decoder
}

var decompressors = sync.Pool{New: func() any { return &decompressor{source: bufio.NewReader(nil)} }}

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
	if len(b.codings) == 0 {
		return untilDone(b.ctx, b.wire), nil
	}
	codings := strings.Split(strings.ToLower(strings.Join(b.codings, ",")), ",")
	if len(codings) > maxCodings {
		return nil, errors.New("too many content codings")
	}
	body = b.wire
	for _, coding := range slices.Backward(codings) {
		if body, err = b.decode(strings.TrimSpace(coding), body); err != nil {
			return nil, err
		}
		body = untilDone(b.ctx, body)
	}
	return body, nil
}

func (b *decodedBody) decode(coding string, body io.Reader) (io.Reader, error) {
	if !slices.Contains([]string{"gzip", "x-gzip", "deflate", "br", "zstd"}, coding) {
		return body, nil // Browsers ignore a coding that they do not know.
	}
	layer := decompressors.Get().(*decompressor)
	b.layers = append(b.layers, layer)
	return layer.open(coding, body)
}

// close ends all reading.
func (b *decodedBody) close() {
	for _, layer := range b.layers {
		layer.source.Reset(nil)
		decompressors.Put(layer)
	}
	b.layers, b.err = nil, io.ErrClosedPipe
}

func (d *decompressor) open(coding string, body io.Reader) (io.Reader, error) {
	d.source.Reset(body)
	head, err := d.source.Peek(2)
	switch {
	case len(head) == 0:
		return d.source, ignoreEOF(err)
	case coding == "br":
		return readerFunc(d.readBrotli), d.brotli.Reset(d.source)
	case coding == "zstd":
		return d.openZstd()
	case string(head) == gzipMagic:
		d.gzip.source = d.source
		return &d.gzip, d.gzip.next()
	case coding == "deflate":
		// The standard means zlib, but some servers leave out its header, or its checksum.
		if len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			_, _ = d.source.Discard(2) // These bytes are buffered.
		}
		return flate.NewReader(d.source), nil
	default:
		return d.source, ignoreEOF(err)
	}
}

// openZstd starts no goroutine, so the decoder needs no closing.
func (d *decompressor) openZstd() (_ io.Reader, err error) {
	if d.zstd != nil {
		return d.zstd, d.zstd.Reset(d.source)
	}
	d.zstd, err = zstd.NewReader(d.source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	return d.zstd, err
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

// readBrotli ignores what follows the compressed data, for which the package has no error value.
func (d *decompressor) readBrotli(p []byte) (int, error) {
	n, err := d.brotli.Read(p)
	if err != nil && strings.HasSuffix(err.Error(), "excessive input") {
		err = io.EOF
	}
	return n, err
}

// untilDone fails once the context has ended. One layer of compression can keep the next
// busy for hours without another byte from the wire.
func untilDone(ctx context.Context, r io.Reader) readerFunc {
	return func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return r.Read(p)
	}
}
