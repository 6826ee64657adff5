package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sitewalk-go/sitewalk/internal/release/build"
)

func (t *Tools) server() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sitewalk", Version: build.Version()}, &mcp.ServerOptions{
		Instructions: instructions,
		// The tools never change. If they might, a client would keep a request open to hear of it.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	t.AddTo(server)
	server.AddReceivingMiddleware(abridgeErrors)
	return server
}

// Handler serves the tools over streamable HTTP, at any path. It keeps no sessions, so each request is scoped by
// its own context. It has no login: put yours in front.
//
// It refuses a browser's request from another origin, and one that arrives on a loopback address with a Host that
// is not loopback. Behind a proxy on the same machine, have the proxy set Host, or use [Tools.AddTo].
func (t *Tools) Handler() http.Handler {
	server := t.server()
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, PropagateRequestCancellation: true}
	return http.NewCrossOriginProtection().Handler(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
}

// Serve serves the tools to one client, as over stdin and stdout. A line that is not one JSON-RPC message is
// answered with an error. When in ends, it answers what it was asked and returns nil. It closes neither stream,
// so if ctx ends first, a read of in may still be waiting.
func (t *Tools) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	replies := &sharedWriter{out: out}
	lines := &messageLines{in: bufio.NewReader(in), replies: replies}
	err := t.server().Run(ctx, drainingTransport{&mcp.IOTransport{Reader: io.NopCloser(lines), Writer: replies, MaxLineLength: -1}})
	return cmp.Or(ctx.Err(), err)
}

// drainingTransport holds the end of its input back until every call has been answered. The SDK would drop them.
type drainingTransport struct{ mcp.Transport }

func (t drainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	draining := &drainingConnection{Connection: connection, asked: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1)}
	draining.open, draining.end = context.WithCancel(ctx)
	return draining, nil
}

type drainingConnection struct {
	mcp.Connection
	// open ends with the connection or with Serve's context. The one that the SDK gives Read never ends.
	open context.Context
	end  context.CancelFunc

	mu       sync.Mutex
	asked    map[jsonrpc.ID]bool
	answered chan struct{}
}

func (c *drainingConnection) Read(context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(c.open)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.mu.Lock()
		c.asked[request.ID] = true
		c.mu.Unlock()
	}
	for err != nil && c.busy() {
		select {
		case <-c.answered:
		case <-c.open.Done():
			return nil, io.EOF
		}
	}
	if c.open.Err() != nil {
		return nil, io.EOF // Any other error would hide the reason for closing.
	}
	return message, err
}

func (c *drainingConnection) busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.asked) > 0
}

// Write forgets a call before it answers, since the client may then use the ID again. The SDK lets a write
// that has begun finish.
func (c *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		c.mu.Lock()
		delete(c.asked, response.ID)
		c.mu.Unlock()
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return c.Connection.Write(ctx, message)
}

func (c *drainingConnection) Close() error {
	c.end()
	return c.Connection.Close()
}

const maxLineBytes = 4 << 20

// messageLines passes on the lines that are JSON-RPC messages, and answers the others itself. The SDK would
// end the session at the first.
type messageLines struct {
	in      *bufio.Reader
	replies io.Writer
	pending []byte
	err     error
}

func (m *messageLines) Read(buffer []byte) (int, error) {
	for len(m.pending) == 0 {
		if m.err != nil {
			return 0, m.err
		}
		line, err := m.next()
		m.err = err
		if code, fault := checkLine(line); fault != "" {
			const reply = `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}` + "\n"
			if _, err := fmt.Fprintf(m.replies, reply, code, fault); err != nil {
				return 0, err
			}
		} else if message := bytes.TrimSpace(line); len(message) > 0 {
			m.pending = slices.Concat(message, []byte("\n"))
		}
	}
	n := copy(buffer, m.pending)
	m.pending = m.pending[n:]
	return n, nil
}

// next reads a line, and discards most of what is beyond maxLineBytes.
func (m *messageLines) next() (line []byte, err error) {
	for {
		part, err := m.in.ReadSlice('\n')
		if len(line) <= maxLineBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// checkLine says what is wrong with a line, if it is neither blank nor a message.
func checkLine(line []byte) (code int, fault string) {
	switch {
	case len(line) > maxLineBytes:
		return jsonrpc.CodeParseError, "the line is too long"
	case len(bytes.TrimSpace(line)) == 0:
		return 0, ""
	case !json.Valid(line):
		return jsonrpc.CodeParseError, "the line is not JSON"
	}
	const longestMethod = 200 // The SDK would repeat a longer one whole in its refusal.
	message, err := jsonrpc.DecodeMessage(line)
	if request, _ := message.(*jsonrpc.Request); err != nil || request != nil && len(request.Method) > longestMethod {
		return jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message of MCP"
	}
	return 0, ""
}

// sharedWriter keeps whole the lines of several goroutines. Closing it stops them, and leaves out open.
type sharedWriter struct {
	mu     sync.Mutex
	out    io.Writer
	closed atomic.Bool
}

func (w *sharedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed.Load() {
		return 0, io.ErrClosedPipe
	}
	return w.out.Write(line)
}

func (w *sharedWriter) Close() error {
	w.closed.Store(true)
	return nil
}
