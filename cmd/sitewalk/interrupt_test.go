//go:build unix

package main

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testsite"
)

func TestCtrlCStopsCleanlyAndTheSameCommandResumes(t *testing.T) {
	routes, reached := testsite.Tree(12, 1), make(chan struct{})
	routes["/p5"] = testsite.InTurn(func(_ http.ResponseWriter, r *http.Request) {
		close(reached)
		<-r.Context().Done()
	}, routes["/p5"])
	var pages atomic.Int32
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page := routes[r.URL.Path]; page != nil {
			pages.Add(1)
			page(w, r)
		}
	}))
	args := []string{"crawl", url, "--max-depth", "unlimited"}

	var output bytes.Buffer
	child := exec.CommandContext(t.Context(), self, args...)
	child.Env, child.Stderr = append(os.Environ(), "SITEWALK_TEST_AS_COMMAND=1"), &output
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- child.Wait() }()
	select {
	case <-reached:
	case err := <-exited:
		t.Fatalf("the command ended early: %v: %s", err, &output)
	}
	if err := child.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := <-exited; child.ProcessState.ExitCode() != exitFailed {
		t.Errorf("the command ended with %v", err)
	}
	wantText(t, output.String(), "sitewalk: interrupted with 5 pages saved in sitewalk.db; the same command resumes the crawl\n")

	code, stdout, stderr := command(t, "", args...)
	wantText(t, stderr+stdout, "Resuming crawl 1 of", "which has 5 pages", ": 12 pages in")
	if code != 0 || pages.Load() != 13 {
		t.Errorf("exit code %d after %d requests for pages, want only the interrupted one twice", code, pages.Load())
	}
}
