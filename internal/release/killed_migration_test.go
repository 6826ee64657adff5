package release

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	driver "modernc.org/sqlite"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

const (
	oldestSample = "testdata/format1"
	// toMigrate is the variable that names a database to the process that is to be killed.
	toMigrate = "SITEWALK_TEST_MIGRATE"
)

// killMigration runs the test again in a process that migrates a database, and kills it once halfway has returned.
func killMigration(t *testing.T, database string, halfway func(output *bufio.Scanner)) {
	child := exec.CommandContext(t.Context(), must(os.Executable())(t), "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), toMigrate+"="+database)
	output := must(child.StdoutPipe())(t)
	must(0, child.Start())(t)
	halfway(bufio.NewScanner(output))
	must(0, child.Process.Kill())(t)
	if child.Wait() == nil {
		t.Fatal("the migration ended by itself")
	}
}

// stopBeforeCommit has a connection write its changes to the log as it makes them, and never commit them.
func stopBeforeCommit(conn driver.ExecQuerierContext, _ string) error {
	conn.(driver.HookRegisterer).RegisterCommitHook(func() int32 {
		fmt.Println("halfway")
		time.Sleep(time.Hour)
		return 1
	})
	_, err := conn.ExecContext(context.Background(), "PRAGMA cache_size = 1", nil)
	return err
}

func TestASQLiteFileOpensWholeAfterItsMigrationWasKilled(t *testing.T) {
	if path := os.Getenv(toMigrate); path != "" {
		driver.RegisterConnectionHook(stopBeforeCommit)
		must(sqlite.Open(t.Context(), path))(t)
		return
	}
	path := filepath.Join(t.TempDir(), "sample.db")
	must(0, os.WriteFile(path, unzip(t, oldestSample+"/sqlite.db.gz"), 0o600))(t)
	killMigration(t, path, func(output *bufio.Scanner) {
		if output.Scan(); output.Text() != "halfway" {
			t.Errorf("the process said %q", output.Text())
		}
	})
	if must(os.Stat(path+"-wal"))(t).Size() == 0 {
		t.Fatal("the migration had written nothing")
	}
	for _, mode := range []os.FileMode{0o400, 0o600} {
		must(0, os.Chmod(path, mode))(t)
		store := must(sqlite.Open(t.Context(), path))(t)
		wantWhole(t, store, oldestSample+"/sqlite.json.gz")
		must(0, store.Close())(t)
	}
	db := must(sql.Open("sqlite", path))(t)
	defer db.Close()
	var verdict string
	if err := db.QueryRowContext(t.Context(), "PRAGMA integrity_check").Scan(&verdict); verdict != "ok" {
		t.Errorf("SQLite finds %q, with error %v", verdict, err)
	}
}

func TestAPostgreSQLSchemaOpensWholeAfterItsMigrationWasKilled(t *testing.T) {
	ctx := t.Context()
	open := func(url string) *postgres.Store {
		pool := must(pgxpool.New(ctx, url))(t)
		t.Cleanup(pool.Close)
		return must(postgres.Open(ctx, pool, postgres.Config{MustExist: true}))(t)
	}
	if url := os.Getenv(toMigrate); url != "" {
		open(url)
		return
	}
	url := pgtest.URL(t)
	conn := must(pgx.Connect(ctx, url))(t)
	defer conn.Close(ctx)
	must(conn.Exec(ctx, string(unzip(t, oldestSample+"/postgres.sql.gz"))))(t)
	// The second migration goes through, and the third waits for this table.
	must(conn.Exec(ctx, `BEGIN; LOCK sitewalk.text_parts IN ACCESS SHARE MODE`))(t)
	killMigration(t, url, func(*bufio.Scanner) {
		const awaited = `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`
		limited, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		for waiting := false; !waiting; time.Sleep(10 * time.Millisecond) {
			must(0, conn.QueryRow(limited, awaited).Scan(&waiting))(t)
		}
	})
	must(conn.Exec(ctx, `ROLLBACK`))(t)
	wantWhole(t, open(url), oldestSample+"/postgres.json.gz")
}
