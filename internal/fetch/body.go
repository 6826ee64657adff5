package fetch

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/sitewalk-go/sitewalk/storage"
)

// maxDrain is the longest unwanted body that is read to keep the connection.
const maxDrain = 16 << 10

// readBody gives a body to the request's reader, or disposes of it.
func readBody(ctx context.Context, req Request, resp *Response, raw io.Reader) error {
	wire := &wireReader{r: raw, count: &resp.Transferred}
	decoded := &decodedBody{ctx: ctx, wire: wire, codings: resp.Header["Content-Encoding"]}
	defer decoded.close()
	body := &headKeeper{r: decoded, buffer: heads.Get().(*[maxInterstitial]byte)}
	defer heads.Put(body.buffer)

	var err error
	switch {
	case resp.Succeeded() && req.Read != nil:
		err = req.Read(resp, body)
		if failure, ok := errors.AsType[*Failure](err); ok && failure.Reason == storage.ReasonNotSitemap {
			body.fill() // Parsing stopped at the first tag, and the body may be a challenge.
		}
	case mayHideChallenge(resp.Status, resp.Header) && !resp.Challenged:
		body.fill()
	case 0 < resp.Length && resp.Length <= maxDrain:
		_, _ = io.CopyN(io.Discard, wire, resp.Length) // A failure here does not change the result.
	}
	head := body.buffer[:body.n]
	resp.Challenged = resp.Challenged || challengeBody(resp.Status, head)
	if !resp.Challenged && isBlockPage(resp.Status, head) {
		resp.Challenged = true
		return Failf(storage.ReasonChallenge, BlockedDetail)
	}
	if resp.Challenged || err == nil {
		return nil
	}
	if wire.err != nil {
		return wire.err
	}
	if _, ok := errors.AsType[*Failure](err); ok {
		return err
	}
	return Failf(storage.ReasonBadResponse, "the body cannot be decoded: %v", err)
}

// wireReader counts the bytes that arrive and remembers why they stopped, which
// a decompressor or parser further up would disguise.
type wireReader struct {
	r     io.Reader
	count *int64
	err   error
}

func (w *wireReader) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	*w.count += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

var heads = sync.Pool{New: func() any { return new([maxInterstitial]byte) }}

// headKeeper keeps the first bytes that are read through it.
type headKeeper struct {
	r      io.Reader
	buffer *[maxInterstitial]byte
	n      int
}

func (h *headKeeper) Read(p []byte) (int, error) {
	n, err := h.r.Read(p)
	h.n += copy(h.buffer[h.n:], p[:n])
	return n, err
}

// fill reads on until the buffer is full or the body ends. If that fails, what was read so far is used.
func (h *headKeeper) fill() {
	_, _ = io.CopyN(io.Discard, h, int64(len(h.buffer)-h.n))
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
