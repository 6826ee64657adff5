package record

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/storage"
)

// body is what was read of a response.
type body struct {
	bytes.Buffer
	// readAs is the type of the reader that it is for, or is empty for HTML.
	readAs string
}

// maxKeptBuffer keeps a few large pages from leaving every worker with a buffer of their size.
const maxKeptBuffer = 1 << 20

var buffers = sync.Pool{New: func() any { return new(body) }}

func (b *body) empty() {
	b.Reset()
	b.readAs = ""
}

// readBody reads a body that is HTML or has a reader, and leaves any other unread.
func (v *Visitor) readBody(url string, resp *fetch.Response, r io.Reader, body *body) error {
	body.empty()
	declared, _ := fetch.ContentType(resp.Header)
	capped := &fetch.Capped{R: r, Max: v.MaxBytes}
	if declared == "" || len(v.Readers) > 0 && saysNothing(declared) {
		if _, err := io.CopyN(body, capped, sniffBytes); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	kind := declared
	if kind == "" {
		kind = sniff(body.Bytes())
	}
	if !IsHTML(kind) {
		if body.readAs = v.Readers.choose(url, resp.Header, body.Bytes()); body.readAs == "" {
			return fetch.Failf(storage.ReasonContentType, "not HTML but %s", kind)
		}
	}
	if v.MaxBytes >= 0 && resp.Length > v.MaxBytes {
		return fetch.TooLarge(v.MaxBytes)
	}
	body.Grow(int(min(max(resp.Length, 0), 16<<20)) + bytes.MinRead)
	_, err := body.ReadFrom(capped)
	return err
}
