package pgtest

import (
	"bufio"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

//go:embed supervise.sh
var supervise string

// A Server is a throwaway PostgreSQL on loopback.
type Server struct {
	url        string
	dir        string
	supervisor *exec.Cmd
	orders     io.WriteCloser
	answers    *bufio.Reader
}

// Start starts a server for this test alone, and removes it when the test ends. It needs the
// binaries, whatever SITEWALK_TEST_POSTGRES says.
func Start(t testing.TB) *Server {
	t.Helper()
	s, err := launch()
	check(t, err)
	t.Cleanup(func() {
		if err := s.stop(); err != nil {
			t.Errorf("stopping PostgreSQL: %v", err)
		}
	})
	return s
}

// URL returns the URL of the server's database, which starts empty.
func (s *Server) URL() string { return s.url }

// Restart shuts the server down at once, as a crash would, and returns when it has recovered and
// accepts connections on the same port. What was committed is still there.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.order(t, "restart")
}

// Stop shuts the server down at once. It stays down until [Server.Restart].
func (s *Server) Stop(t testing.TB) {
	t.Helper()
	s.order(t, "stop")
}

func (s *Server) order(t testing.TB, order string) {
	t.Helper()
	_, err := io.WriteString(s.orders, order+"\n")
	check(t, err)
	check(t, s.await())
}

func launch() (*Server, error) {
	bin, err := binaries()
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	s := &Server{
		url:        "postgres://postgres:" + password + "@127.0.0.1:" + port + "/postgres?sslmode=disable",
		supervisor: exec.CommandContext(context.Background(), "/bin/sh", "-c", supervise, "pgtest", bin, port), // It ends with its input.
	}
	s.supervisor.Dir = "/"
	s.supervisor.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TMPDIR=" + os.TempDir(), "PASSWORD=" + password}
	if err := detach(s.supervisor); err != nil {
		return nil, err
	}
	if s.orders, err = s.supervisor.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := s.supervisor.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.answers = bufio.NewReader(answers)
	if err := s.supervisor.Start(); err != nil {
		return nil, err
	}
	if err := s.await(); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

// await returns when the supervisor says that it has done as it was told, or has given up.
func (s *Server) await() error {
	var log strings.Builder
	for {
		line, err := s.answers.ReadString('\n')
		if dir, ok := strings.CutPrefix(line, "ready in "); ok {
			s.dir = strings.TrimSpace(dir)
			return nil
		}
		log.WriteString(line)
		if err != nil {
			return fmt.Errorf("PostgreSQL did not start:\n%s", &log)
		}
	}
}

func (s *Server) stop() error {
	return errors.Join(s.orders.Close(), s.supervisor.Wait())
}

// binaries returns the folder of PostgreSQL's programs. Debian keeps it off PATH.
func binaries() (string, error) {
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres") // the pattern is valid
	if onPath, err := exec.LookPath("postgres"); err == nil {
		candidates = append(candidates, onPath)
	}
	for _, candidate := range slices.Backward(candidates) {
		if program, err := filepath.EvalSymlinks(candidate); err == nil {
			return filepath.Dir(program), nil
		}
	}
	return "", errNotInstalled
}

// freePort picks below the ports that the system hands out, so that no outgoing connection takes
// this one while the server is starting or down.
func freePort() (string, error) {
	var err error
	for range 100 {
		port := strconv.Itoa(20000 + mathrand.IntN(12000))
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", fmt.Errorf("no free port for PostgreSQL: %w", err)
}
