// Package pgtest gives tests PostgreSQL databases of their own.
//
// The server is the one at the URL in SITEWALK_TEST_POSTGRES, or else a throwaway one, started
// from the installed binaries. With neither, a test skips, unless SITEWALK_REQUIRE_POSTGRES is
// set: then it fails.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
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
