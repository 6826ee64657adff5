package fetch

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// Wrapper is a user's transport around a guarded one. Many clients can share it, each with connections of its own.
type Wrapper struct{ outer http.RoundTripper }

// NewWrapper calls wrap. A request that has lost its context on the way through is sent by the client's transport and guard.
func (c *Client) NewWrapper(wrap func(http.RoundTripper) http.RoundTripper) (wrapper *Wrapper, err error) {
	defer pool.Recover(&err)
	outer := wrap(guarded{c.transport, c.Guard})
	if outer == nil {
		return nil, errors.New("it returned nil")
	}
	return &Wrapper{outer}, nil
}

// passage is one request's way through a wrapper.
type passage struct {
	guarded
	mu sync.Mutex
	// served are the bodies that the guarded transport gave meanwhile.
	served []*servedBody
}

type passageKey struct{}

// send makes a request through the client's wrapper, if it has one.
func (c *Client) send(req *http.Request, guard *Guard, secrets secret.Set) (answer *http.Response, err error) {
	if c.Wrapper == nil {
		return c.transport.RoundTrip(req)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = haltf("the transport's wrapper panicked: %s\n%s", secrets.Masked(fmt.Sprint(cause)), debug.Stack())
		}
	}()
	through := &passage{guarded: guarded{c.transport, guard}}
	req = req.WithContext(context.WithValue(req.Context(), passageKey{}, through))
	if req.URL.Opaque != "" {
		req.URL = absoluteForm(req.URL)
	}
	inFull := req.Method == http.MethodGet && req.Header.Get("Accept-Encoding") == acceptedCodings
	if inFull { // The guarded transport asks for them, and undoes them.
		req.Header.Del("Accept-Encoding")
	}
	given, err := c.Wrapper.outer.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if given == nil {
		return nil, haltf("the transport's wrapper returned neither a response nor an error")
	}
	answer = completed(given)
	if answer.StatusCode == 0 {
		_ = answer.Body.Close()
		return nil, haltf("the transport's wrapper returned a response without a StatusCode")
	}
	if inFull {
		answer.Body = through.receive(req.Context(), answer)
	}
	return answer, nil
}

// completed returns a copy of a response, which a cache may hand out again, that has a header and a body.
func completed(resp *http.Response) *http.Response {
	whole := *resp
	whole.Header = make(http.Header, len(resp.Header))
	for name, values := range resp.Header {
		for _, value := range values {
			whole.Header.Add(name, value)
		}
	}
	if whole.Body == nil {
		whole.Body = http.NoBody
	}
	return &whole
}

// wrappedBody is the body that a wrapper returned.
type wrappedBody struct {
	tally
	through *passage
	// length is the one that it declared.
	length int64
	close  func() error
}

// receive takes a wrapper's body, and takes from its response what may describe another.
func (p *passage) receive(ctx context.Context, answer *http.Response) *wrappedBody {
	body := &wrappedBody{through: p, length: answer.ContentLength}
	closeOnce := sync.OnceValue(answer.Body.Close)
	stop := context.AfterFunc(ctx, func() { _ = closeOnce() }) // Its Read may not heed the context.
	body.close = func() error {
		stop()
		return closeOnce()
	}
	source := io.Reader(answer.Body)
	if answer.Header.Get("Content-Encoding") != "" {
		buffered := bufio.NewReader(source)
		if head, _ := buffered.Peek(glanceBytes); isText(head) { // An error comes again when it is read.
			answer.Header.Del("Content-Encoding")
		}
		source = buffered
	}
	body.start(source)
	answer.ContentLength = -1
	return body
}

// isText reports whether the start of a body is markup or plain text, and so not compressed.
func isText(head []byte) bool {
	kind := http.DetectContentType(head)
	return strings.HasPrefix(kind, "text/") && (len(head) == glanceBytes || utf8.Valid(head)) // A few bytes look like text by chance.
}

func (b *wrappedBody) Close() error { return b.close() }

// settle completes a response whose body has been read. One that is not what the server sent loses its validators, which
// would vouch for it when only the shell that it was rendered from is unchanged.
func (b *wrappedBody) settle(resp *Response) {
	b.through.mu.Lock()
	defer b.through.mu.Unlock()
	read := b.sum()
	var same *servedBody
	for _, served := range b.through.served {
		if sum := served.sum(); sum.size == read.size && sum.hash == read.hash {
			same = served
		}
	}
	resp.Length = b.length
	if len(b.through.served) > 0 {
		cmp.Or(same, b.through.served[0]).describe(resp)
	}
	if same == nil && read.ended {
		resp.Length = -1
		resp.Header.Del("Content-Length")
		DropValidators(resp.Header)
	}
}

// DropValidators makes sure that the next crawl reads a page in full.
func DropValidators(header http.Header) {
	header.Del("Etag")
	header.Del("Last-Modified")
}

// IsOpaque reports whether a transport may give other bodies than the server sent.
func IsOpaque(transport http.RoundTripper) bool {
	switch transport.(type) {
	case nil, *Transport, *http.Transport, interface{ InMemory() }:
		return false
	}
	return true
}
