package pgtest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func TestEachDatabaseIsNewAndIsDropped(t *testing.T) {
	var first string
	other := URL(t)
	t.Run("first", func(t *testing.T) {
		first = URL(t)
		check(t, execute(first, "CREATE TABLE t ()"))
		check(t, execute(other, "CREATE TABLE t ()"))
	})
	if execute(first, "SELECT") == nil {
		t.Error("the database outlived its test")
	}
}

func TestRestartDropsConnectionsAndKeepsCommits(t *testing.T) {
	server := Start(t)
	conn, err := pgx.Connect(t.Context(), server.URL())
	check(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "CREATE TABLE t ()")
	check(t, err)
	server.Restart(t)
	if conn.Ping(t.Context()) == nil {
		t.Error("a connection survived")
	}
	check(t, execute(server.URL(), "SELECT FROM t"))
}

func TestServerEndsWithAKilledTestBinary(t *testing.T) {
	if os.Getenv("PGTEST_CHILD") != "" {
		server := Start(t)
		fmt.Printf("%q %q\n", server.dir, server.URL())
		_, err := io.Copy(io.Discard, os.Stdin)
		check(t, err)
		return
	}
	_, err := shared()
	check(t, err)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "PGTEST_CHILD=1")
	_, err = child.StdinPipe()
	check(t, err)
	out, err := child.StdoutPipe()
	check(t, err)
	check(t, child.Start())
	var dir, url string
	_, err = fmt.Fscanf(bufio.NewReader(out), "%q %q", &dir, &url)
	check(t, errors.Join(err, execute(url, "SELECT"), child.Process.Kill()))
	if child.Wait() == nil {
		t.Fatal("the child ended before it was killed")
	}
	for range 1200 {
		if _, err = os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	if err == nil {
		t.Errorf("%s is still there", dir)
	}
	if execute(url, "SELECT") == nil {
		t.Error("the server still answers")
	}
}
