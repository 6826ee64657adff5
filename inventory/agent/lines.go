package agent

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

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
