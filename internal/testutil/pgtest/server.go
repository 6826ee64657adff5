package pgtest

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

//go:embed supervise.sh
var supervise string

// ready is what that script prints, before its folder, each time that it has done its work.
const ready = "ready in "

// A Server is a throwaway PostgreSQL on loopback.
type Server struct {
	*supervisor
	url string
	dir string
}

// Start starts a server for this test alone, and removes it when the test ends. It needs the
// binaries, whatever SITEWALK_TEST_POSTGRES says.
func Start(t testing.TB) *Server {
	t.Helper()
	s, err := launch()
	check(t, err)
	t.Cleanup(func() { check(t, s.stop()) })
	return s
}

// URL returns the URL of the server's database, which starts empty.
func (s *Server) URL() string { return s.url }

// Restart shuts the server down at once, as a crash would, and returns when it has recovered and
// accepts connections on the same port. What was committed is still there.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.send(t, "restart")
}

// Stop shuts the server down at once. It stays down until [Server.Restart].
func (s *Server) Stop(t testing.TB) {
	t.Helper()
	s.send(t, "stop")
}

// send gives the supervisor a command, and waits until it has been carried out.
func (s *Server) send(t testing.TB, command string) {
	t.Helper()
	_, err := fmt.Fprintln(s.input, command)
	check(t, err)
	_, err = s.await(ready)
	check(t, err)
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
	s := &Server{url: "postgres://postgres:" + password + "@127.0.0.1:" + port + "/postgres?sslmode=disable"}
	if s.supervisor, err = startSupervisor(supervise, "PASSWORD="+password, bin, port); err != nil {
		return nil, err
	}
	if s.dir, err = s.await(ready); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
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
