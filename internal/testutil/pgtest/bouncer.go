package pgtest

import (
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"testing"

	"github.com/jackc/pgx/v5"
)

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
