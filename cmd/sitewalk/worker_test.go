//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testsite"
)

func TestWorkerSendsASQLiteUserToServe(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, line := range []string{"worker", "worker --db sites.db", "worker --db :memory:"} {
		code, _, stderr := command(t, "", strings.Fields(line)...)
		if wantText(t, stderr, "--db postgres://", `"sitewalk serve" crawls`); code != exitUsage {
			t.Errorf("%s: exit code %d, want %d", line, code, exitUsage)
		}
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
}

func TestWorkerSavesItsCrawlOnSIGTERMForTheNext(t *testing.T) {
	db := " --db " + pgtest.URL(t)
	site := serveHeld(t, testsite.Tree(4, 1), "/p3")
	defer close(site.release)
	succeed(t, "site add "+site.url+db)
	terminate := func(p *process) string {
		if err := p.Process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		return p.end(0)
	}

	first := start(t, "", "worker"+db)
	<-site.reached
	wantText(t, terminate(first), "worker started", "concurrency=8", `msg="slice ended"`, "pages=3", "worker stopped")

	second := start(t, "", "worker --json"+db)
	for line := ""; !strings.Contains(line, `"msg":"job ended"`); {
		var err error
		if line, err = second.stderr.ReadString('\n'); err != nil {
			t.Fatalf("the second worker ended no job: %v: %s", err, line)
		}
	}
	wantText(t, terminate(second), `"msg":"worker stopped"`)
	wantText(t, succeed(t, "crawls --json"+db), `"complete": true`)
	if got := site.pages.Load(); got != 5 {
		t.Errorf("the 4 pages took %d requests, want 5", got)
	}
}
