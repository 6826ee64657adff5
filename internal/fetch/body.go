package fetch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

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
