package fetch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/storage"
)

const acceptedCodings = "gzip, deflate, br, zstd"

// guarded is the transport that a wrapper is given. Like net/http's, it decodes a body unless the request names its own codings.
type guarded struct {
	transport http.RoundTripper
	guard     *Guard
}

func (g guarded) RoundTrip(req *http.Request) (*http.Response, error) {
	through, _ := req.Context().Value(passageKey{}).(*passage)
	if through != nil {
		g = through.guarded
	}
	origin := strings.ToLower(req.URL.Scheme+"://"+req.URL.Host) + "/"
	if failure := g.guard.Check(req.Context(), origin); failure != nil {
		return nil, unsent(req, failure)
	}
	ctx, stop := context.WithCancelCause(req.Context())
	sent := req.Clone(g.guard.watch(ctx, origin, stop))
	sent.URL = originForm(req.URL)
	decodes := req.Method != http.MethodHead && req.Header != nil && req.Header.Get("Accept-Encoding")+req.Header.Get("Range") == ""
	if decodes {
		sent.Header.Set("Accept-Encoding", acceptedCodings)
	}
	resp, err := g.transport.RoundTrip(sent)
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
		stop(nil)
		return nil, err
	}
	resp = completed(resp)
	resp.Request = req
	body := &servedBody{wire: resp.Body, length: resp.ContentLength, stop: stop}
	body.start(readerFunc(body.readWire))
	if decodes && resp.Header.Get("Content-Encoding") != "" {
		body.decode(ctx, resp)
	}
	resp.Body = body
	if through != nil {
		through.mu.Lock()
		defer through.mu.Unlock()
		through.served = append(through.served, body)
	}
	return resp, nil
}

// servedBody is a body that the guarded transport gave to a wrapper.
type servedBody struct {
	tally
	wire        io.ReadCloser
	wireErr     error
	transferred atomic.Int64
	// length is the declared one. removed are the headers that were taken out because it is decoded.
	length  int64
	removed http.Header
	stop    context.CancelCauseFunc
}

func (b *servedBody) readWire(p []byte) (int, error) {
	n, err := b.wire.Read(p)
	b.transferred.Add(int64(n))
	b.wireErr = cmp.Or(ignoreEOF(err), b.wireErr)
	return n, err
}

// decode has the body undo a response's codings. No decoder starts a goroutine, so none needs closing.
func (b *servedBody) decode(ctx context.Context, resp *http.Response) {
	decoded := &decodedBody{ctx: ctx, wire: b.source, codings: resp.Header["Content-Encoding"]}
	b.source = readerFunc(func(p []byte) (int, error) {
		n, err := decoded.Read(p)
		if ignoreEOF(err) != nil {
			err = cmp.Or(b.wireErr, ctx.Err(), error(Failf(storage.ReasonBadResponse, "the body cannot be decoded: %v", err)))
		}
		return n, err
	})
	b.removed = http.Header{}
	for _, name := range []string{"Content-Encoding", "Content-Length"} {
		if values := resp.Header[name]; values != nil {
			b.removed[name] = values
			delete(resp.Header, name)
		}
	}
	resp.ContentLength = -1
	resp.Uncompressed = true
}

// describe has a response say how the body came over the wire.
func (b *servedBody) describe(resp *Response) {
	maps.Copy(resp.Header, b.removed)
	resp.Length = b.length
	resp.Transferred = b.transferred.Load()
}

func (b *servedBody) Close() error {
	defer b.stop(nil)
	return b.wire.Close()
}

// tally sums up what is read through it. The sum may be taken on another goroutine.
type tally struct {
	source io.Reader
	mu     sync.Mutex
	digest xxhash.Digest
	total  bodySum
}

type bodySum struct {
	size  int64
	hash  uint64
	ended bool
}

func (t *tally) start(source io.Reader) {
	t.source = source
	t.digest.Reset()
}

func (t *tally) Read(p []byte) (int, error) {
	n, err := t.source.Read(p)
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = t.digest.Write(p[:n]) // It never fails.
	t.total.size += int64(n)
	t.total.ended = t.total.ended || errors.Is(err, io.EOF)
	return n, err
}

func (t *tally) sum() bodySum {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total.hash = t.digest.Sum64()
	return t.total
}
