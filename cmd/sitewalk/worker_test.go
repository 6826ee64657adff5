//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// awaitLog reads the process's log up to a line that has some text, and returns that line.
func (p *process) awaitLog(text string) string {
	p.t.Helper()
	for log := ""; ; {
		line, err := p.stderr.ReadString('\n')
		if strings.Contains(line, text) {
			return line
		}
		log += line
		if err != nil {
			p.t.Fatalf("the log ended without %s: %v: %s", text, err, log)
		}
	}
}

func (p *process) terminate() string {
	p.t.Helper()
	if err := p.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
	return p.end(0)
}

func TestWorkerSendsASQLiteUserToServe(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, line := range []string{"worker", "worker --db sites.db", "worker --db :memory:"} {
		code, _, stderr := command(t, "", strings.Fields(line)...)
		wantText(t, stderr, "--db postgres://", `"sitewalk serve" crawls`)
		if code != exitUsage {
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

	first := start(t, "", "worker"+db)
	site.await(first)
	wantText(t, first.terminate(), "worker started", "concurrency=8", `msg="slice ended"`, "pages=3", "worker stopped")

	second := start(t, "", "worker --json"+db)
	second.awaitLog(`"msg":"job ended"`)
	wantText(t, second.terminate(), `"msg":"worker stopped"`)
	wantText(t, succeed(t, "crawls --json"+db), `"complete": true`)
	if got := site.pages.Load(); got != 5 {
		t.Errorf("the 4 pages took %d requests, want 5", got)
	}
}
