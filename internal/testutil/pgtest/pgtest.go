// Package pgtest gives tests PostgreSQL databases of their own.
//
// The server is the one at the URL in SITEWALK_TEST_POSTGRES, or else a throwaway one, started
// from the installed binaries. With neither, a test skips, unless SITEWALK_REQUIRE_POSTGRES is
// set: then it fails.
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
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

var errNotInstalled = errors.New("no PostgreSQL: put postgres on PATH, or a server's URL in SITEWALK_TEST_POSTGRES")

// shared is the server of all the tests in a binary. Its supervisor stops it when they exit.
var shared = sync.OnceValues(launch)

// URL returns the URL of a new, empty database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	admin := os.Getenv("SITEWALK_TEST_POSTGRES")
	if admin == "" {
		server, err := shared()
		check(t, err)
		admin = server.URL()
	}
	u, err := url.Parse(admin)
	if err != nil || u.Scheme == "" {
		t.Fatal("SITEWALK_TEST_POSTGRES is not a postgres:// URL")
	}
	name := "sitewalk_test_" + strings.ToLower(rand.Text())
	check(t, execute(admin, "CREATE DATABASE "+name+" TEMPLATE template0"))
	t.Cleanup(func() { check(t, execute(admin, "DROP DATABASE "+name+" WITH (FORCE)")) })
	u.Path = "/" + name
	return u.String()
}

// Pool returns a pool on a new, empty database. It is closed when the test ends.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(context.Background(), URL(t))
	check(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// SkipOrFail ends a test that the server cannot run: it skips, or fails if
// SITEWALK_REQUIRE_POSTGRES is set.
func SkipOrFail(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("SITEWALK_REQUIRE_POSTGRES") != "" {
		t.Fatalf("SITEWALK_REQUIRE_POSTGRES is set, but: %s", why)
	}
	t.Skip(why)
}

func check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errNotInstalled) {
		SkipOrFail(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func execute(server, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		return fmt.Errorf("%s: %w", statement, err)
	}
	return nil
}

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

// supervisor is a shell script that runs a server until its input ends, which happens however the test binary ends.
type supervisor struct {
	script *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

// startSupervisor runs a script with one more variable in its environment.
func startSupervisor(script, variable string, args ...string) (*supervisor, error) {
	cmd := exec.CommandContext(context.Background(), "/bin/sh", append([]string{"-c", script, "pgtest"}, args...)...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TMPDIR=" + os.TempDir(), variable}
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(detach(cmd), inputErr, outputErr); err != nil {
		return nil, err
	}
	return &supervisor{cmd, input, bufio.NewReader(output)}, cmd.Start()
}

// await reads the output up to a mark, and returns the rest of that line.
func (s *supervisor) await(mark string) (string, error) {
	var log strings.Builder
	for {
		line, err := s.output.ReadString('\n')
		if _, rest, found := strings.Cut(line, mark); found {
			return strings.TrimSpace(rest), nil
		}
		log.WriteString(line)
		if err != nil || line == "it has ended\n" {
			return "", fmt.Errorf("the server did not start:\n%s", &log)
		}
	}
}

func (s *supervisor) stop() error { return errors.Join(s.input.Close(), s.script.Wait()) }

// superviseBouncer runs the program $1.
const superviseBouncer = `
	exec 2>&1
	dir=$(mktemp -d "${TMPDIR%/}/sitewalk-pgtest.XXXXXX") && cd "$dir" || exit
	trap 'kill $bouncer; rm -rf "$dir"' EXIT
	printf %s "$SETTINGS" >pgbouncer.ini
	{ "$1" pgbouncer.ini </dev/null & echo $! >pid; wait; echo "it has ended"; } &
	read -r _
	bouncer=$(cat pid)`

// bouncerSettings hand a client another connection for each transaction, whenever there is one.
const bouncerSettings = `
[databases]
%s = host=%s port=%d user=%s password='%s'
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
log_connections = 0
log_disconnections = 0
`

// Bouncer returns the URL of a new, empty database behind a PgBouncer in transaction mode.
// Both are removed when the test ends.
func Bouncer(t testing.TB) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer") // Debian's, which only root has on PATH
	}
	if err != nil {
		SkipOrFail(t, "no pgbouncer on PATH")
	}
	server, err := pgx.ParseConfig(URL(t))
	check(t, err)
	port, err := freePort()
	check(t, err)
	settings := fmt.Sprintf(bouncerSettings, server.Database, server.Host, server.Port, server.User, server.Password, port)

	bouncer, err := startSupervisor(superviseBouncer, "SETTINGS="+settings, program)
	check(t, err)
	t.Cleanup(func() { check(t, bouncer.stop()) })
	_, err = bouncer.await("process up")
	check(t, err)
	go io.Copy(io.Discard, bouncer.output) //nolint:errcheck // It ends with the pipe.
	return fmt.Sprintf("postgres://%s@127.0.0.1:%s/%s?sslmode=disable", url.User(server.User), port, server.Database)
}
