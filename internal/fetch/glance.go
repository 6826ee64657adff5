package fetch

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// glanceBytes is how much of a body shows its type.
	glanceBytes = 512
	// maxGlanceDrain is the longest body that a glance reads to its end, to keep the connection.
	maxGlanceDrain = 1 << 10
	// glanceWait is how long after the header a glance waits for those bytes.
	glanceWait = 500 * time.Millisecond
)

// Glance has a request read only the first bytes of a body. It does not fail if they never come.
type Glance struct {
	// Whole leaves the Range header out.
	Whole bool
	// NoPage says that HTML is not what was asked for, so that enough of any is read to know a challenge.
	NoPage bool
}

func (g *Glance) setHeader(header http.Header) {
	header.Set("Accept-Encoding", "gzip") // The other decoders need megabytes for the first bytes.
	if !g.Whole {
		header.Set("Range", "bytes=0-"+strconv.Itoa(glanceBytes-1))
	}
}

// read sets what the start of a body says of a response, and hangs up unless that was all of it.
func (g *Glance) read(ctx context.Context, resp *Response, body io.Reader, hangUp func()) {
	defer time.AfterFunc(glanceWait, hangUp).Stop()
	var wire bytes.Buffer
	ended := false
	readTo := func(limit int64) []byte {
		if !ended {
			_, err := io.CopyN(&wire, body, limit-int64(wire.Len())) // What came before a failure is used.
			ended = err != nil
		}
		return decodeHead(ctx, wire.Bytes(), resp.Header, limit)
	}
	limit := int64(glanceBytes)
	if 0 <= resp.Length && resp.Length <= maxGlanceDrain || resp.Status == http.StatusPartialContent && resp.Length < 0 {
		limit = maxGlanceDrain + 1
	}
	head := readTo(limit)
	resp.Sniffed = sniff(head)
	if g.mayBeChallenge(resp) {
		head = readTo(maxInterstitial)
	}
	resp.Challenged = resp.Challenged || challengeBody(resp.Status, head) || isBlockPage(resp.Status, head)
	resp.Transferred = int64(wire.Len())
	if !ended {
		hangUp()
	}
}

// mayBeChallenge reports whether a page would count against its URL, unless the rest shows it to be a firewall's.
func (g *Glance) mayBeChallenge(resp *Response) bool {
	if resp.Challenged || resp.Sniffed != "text/html" {
		return false
	}
	return resp.Status == http.StatusServiceUnavailable && !resp.Throttled() || resp.Succeeded() && g.NoPage
}

// decodeHead returns up to limit bytes of what the start of a body decodes to.
func decodeHead(ctx context.Context, wire []byte, header http.Header, limit int64) []byte {
	switch coding := strings.ToLower(header.Get("Content-Encoding")); coding {
	case "br", "zstd":
		return nil
	case "":
		return wire
	default:
		decoded := &decodedBody{ctx: ctx, wire: bytes.NewReader(wire), codings: []string{coding}}
		defer decoded.close()
		head, _ := io.ReadAll(io.LimitReader(decoded, limit)) // It has been cut short.
		return head
	}
}

// WholeLength returns the declared length of the body as sent, of all of it if this is a part, or 0.
func (r *Response) WholeLength() int64 {
	if r.Status != http.StatusPartialContent {
		return max(r.Length, 0)
	}
	_, total, _ := strings.Cut(r.Header.Get("Content-Range"), "/")
	length, err := strconv.ParseInt(strings.TrimSpace(total), 10, 64)
	if err != nil {
		return 0
	}
	return max(length, 0)
}
