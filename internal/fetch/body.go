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

	"github.com/sitewalk-go/sitewalk/storage"
)

// maxDrain is the longest unwanted body that is read to keep the connection.
const maxDrain = 16 << 10

func readBody(ctx context.Context, req Request, resp *Response, raw io.Reader) error {
	// wireErr is why the bytes stopped, which a decompressor or parser further up would disguise.
	var wireErr error
	wire := readerFunc(func(p []byte) (int, error) {
		n, err := raw.Read(p)
		resp.Transferred += int64(n)
		wireErr = cmp.Or(ignoreEOF(err), wireErr)
		return n, err
	})
	decoded := &decodedBody{ctx: ctx, wire: wire, codings: resp.Header["Content-Encoding"]}
	defer decoded.close()

	buffer := heads.Get().(*[maxInterstitial]byte)
	defer heads.Put(buffer)
	head := buffer[:0]
	body := readerFunc(func(p []byte) (int, error) {
		n, err := decoded.Read(p)
		head = append(head, p[:min(n, cap(head)-len(head))]...)
		return n, err
	})
	fillHead := func() { _, _ = io.CopyN(io.Discard, body, int64(cap(head)-len(head))) } // What came before a failure is used.

	var err error
	switch {
	case resp.Succeeded() && req.Read != nil:
		err = req.Read(resp, body)
		if failure, ok := errors.AsType[*Failure](err); ok && failure.Reason == storage.ReasonNotSitemap {
			fillHead() // Parsing stopped at the first tag, and the body may be a challenge.
		}
	case mayHideChallenge(resp.Status, resp.Header) && !resp.Challenged:
		fillHead()
	case 0 < resp.Length && resp.Length <= maxDrain:
		_, _ = io.CopyN(io.Discard, wire, resp.Length) // A failure here does not change the result.
	}
	resp.Challenged = resp.Challenged || challengeBody(resp.Status, head)
	if !resp.Challenged && isBlockPage(resp.Status, head) {
		resp.Challenged = true
		return Failf(storage.ReasonChallenge, BlockedDetail)
	}
	if resp.Challenged || err == nil {
		return nil
	}
	if wireErr != nil {
		return wireErr
	}
	if _, ok := errors.AsType[*Failure](err); ok {
		return err
	}
	return Failf(storage.ReasonBadResponse, "the body cannot be decoded: %v", err)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

var heads = sync.Pool{New: func() any { return new([maxInterstitial]byte) }}

// Capped reads from R, and fails past Max bytes unless that is negative.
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
	c.N += int64(n)
	if c.Max >= 0 && c.N > c.Max {
		c.N--
		return n - 1, TooLarge(c.Max)
	}
	return n, err
}

// TooLarge is the failure of a body over the limit.
func TooLarge(limit int64) *Failure {
	return Failf(storage.ReasonMaxBytes, "larger than the limit of %d bytes", limit)
}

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
		body = untilDone(b.ctx, body)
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
		return readBrotli(buffered), nil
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

// readBrotli ignores what follows the compressed data, for which the package has no error value.
func readBrotli(compressed io.Reader) readerFunc {
	r := brotli.NewReader(compressed)
	return func(p []byte) (int, error) {
		n, err := r.Read(p)
		if err != nil && strings.HasSuffix(err.Error(), "excessive input") {
			err = io.EOF
		}
		return n, err
	}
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
