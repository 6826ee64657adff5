package pgtest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// superviseBouncer runs the program $1 until its input ends, which comes however the test binary ends.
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
		Lacking(t, "no pgbouncer on PATH")
	}
	server, err := pgx.ParseConfig(URL(t))
	check(t, err)
	port, err := freePort()
	check(t, err)
	settings := fmt.Sprintf(bouncerSettings, server.Database, server.Host, server.Port, server.User, server.Password, port)

	supervisor := exec.CommandContext(context.Background(), "/bin/sh", "-c", superviseBouncer, "pgtest", program)
	supervisor.Dir = "/"
	supervisor.Env = []string{"PATH=/usr/bin:/bin", "TMPDIR=" + os.TempDir(), "SETTINGS=" + settings}
	check(t, detach(supervisor))
	input, err := supervisor.StdinPipe()
	check(t, err)
	log, err := supervisor.StdoutPipe()
	check(t, err)
	check(t, supervisor.Start())
	t.Cleanup(func() {
		if err := errors.Join(input.Close(), supervisor.Wait()); err != nil {
			t.Errorf("stopping PgBouncer: %v", err)
		}
	})
	check(t, awaitBouncer(log))
	address := url.URL{
		Scheme:   "postgres",
		User:     url.User(server.User),
		Host:     "127.0.0.1:" + port,
		Path:     server.Database,
		RawQuery: "sslmode=disable",
	}
	return address.String()
}

// awaitBouncer reads the log until PgBouncer is up, and then has the rest discarded.
func awaitBouncer(log io.Reader) error {
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan() && lines.Text() != "it has ended"; {
		if strings.Contains(lines.Text(), "process up") {
			go io.Copy(io.Discard, log) //nolint:errcheck // It ends with the pipe.
			return nil
		}
		fmt.Fprintln(&said, lines.Text())
	}
	return fmt.Errorf("PgBouncer did not start:\n%s", &said)
}
