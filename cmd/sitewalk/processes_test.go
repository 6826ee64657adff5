//go:build unix

package main

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// process is the command, running as a process of its own.
type process struct {
	*exec.Cmd
	t      *testing.T
	stdout strings.Builder
	stderr *bufio.Reader
}

// start runs a command line, after a line of shell that may set limits.
func start(t *testing.T, limits, line string) *process {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	p := &process{
		t: t,
		Cmd: exec.CommandContext(t.Context(), "sh",
			append([]string{"-c", limits + "\nexec \"$0\" \"$@\"", self}, strings.Fields(line)...)...),
	}
	p.Env = append(os.Environ(), "SITEWALK_TEST_AS_COMMAND=1")
	p.Stdout = &p.stdout
	stderr, err := p.StderrPipe()
	if err == nil {
		p.stderr, err = bufio.NewReader(stderr), p.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// end waits for the process to end with an exit code, and returns all that it wrote.
func (p *process) end(want int) string {
	p.t.Helper()
	stderr, _ := p.stderr.ReadString(0)
	if err := p.Wait(); p.ProcessState.ExitCode() != want {
		p.t.Errorf("the command ended with %v, want the code %d: %s", err, want, stderr)
	}
	return stderr + p.stdout.String()
}

// heldSite is a tree of pages that holds back its first answer for one of them.
type heldSite struct {
	url              string
	pages            atomic.Int32 // requests for them
	reached, release chan struct{}
}

func serveHeld(t *testing.T, routes testsite.Routes, path string) *heldSite {
	site := &heldSite{reached: make(chan struct{}), release: make(chan struct{})}
	var once sync.Once
	site.url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, first := routes[r.URL.Path], false
		if page == nil {
			http.NotFound(w, r)
			return
		}
		site.pages.Add(1)
		if r.URL.Path == path {
			once.Do(func() { first = true })
		}
		if first {
			close(site.reached)
			select {
			case <-site.release:
			case <-r.Context().Done():
			}
		}
		page(w, r)
	}))
	return site
}

// await waits for the held request, and fails if the process ends without making it.
func (s *heldSite) await(p *process) {
	p.t.Helper()
	select {
	case <-s.reached:
	case <-time.After(2 * time.Minute):
		p.t.Fatalf("the page was never requested: %s", p.end(0))
	}
}

var responseTime = regexp.MustCompile(`"response_ms":[\d.]+`)

// wantAsUndisturbed compares what was stored with a new crawl of the site.
func wantAsUndisturbed(t *testing.T, url string) {
	t.Helper()
	succeed(t, "crawl --db undisturbed.db "+url)
	for _, table := range []string{"pages", "links"} {
		export := func(db string) []string {
			return strings.Split(responseTime.ReplaceAllString(succeed(t, "export "+table+" --db "+db), ""), "\n")
		}
		if diff := cmp.Diff(export("undisturbed.db"), export(database.Default)); diff != "" {
			t.Errorf("%s (-undisturbed +resumed):\n%s", table, diff)
		}
	}
}

func TestCtrlCStopsCleanlyAndTheSameCommandResumes(t *testing.T) {
	site := serveHeld(t, testsite.Tree(12, 1), "/p5")
	line := "crawl --max-depth unlimited " + site.url
	crawl := start(t, "", line)
	site.await(crawl)
	if err := crawl.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	wantText(t, crawl.end(exitFailed), "sitewalk: interrupted with 5 pages saved in sitewalk.db; the same command resumes the crawl\n")
	wantText(t, start(t, "", line).end(0), "Resuming crawl 1 of", "which has 5 pages", ": 12 pages in")
	if site.pages.Load() != 13 {
		t.Errorf("%d requests for pages, want only the interrupted one twice", site.pages.Load())
	}
}

// This one waits for a real lease to run out. How long that takes is tested on a fake clock.
func TestAKilledCrawlResumes(t *testing.T) {
	const pages = 700
	site := serveHeld(t, testsite.Tree(pages, 5), "/p400")
	crawl := start(t, "", "crawl "+site.url)
	site.await(crawl)
	if err := crawl.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	crawl.end(-1)
	wantText(t, start(t, "", "crawl "+site.url).end(0), "Resuming crawl 1 of", ": 700 pages in")
	if again := site.pages.Load() - pages; again < 1 || again > 200 {
		t.Errorf("%d pages were requested again, want 1 to 200", again)
	}
	wantAsUndisturbed(t, site.url)
}

func TestADatabaseThatCannotGrowStopsTheCrawlUntilItCan(t *testing.T) {
	site := serveHeld(t, testsite.Tree(700, 5), "")
	// The limit is in blocks of 512 bytes, or of 1,024 in some shells.
	wantText(t, start(t, "ulimit -f 900", "crawl "+site.url).end(exitFailed),
		"cannot write to database sitewalk.db", "the same command resumes")
	wantText(t, start(t, "", "crawl "+site.url).end(0), "Resuming crawl 1 of", ": 700 pages in")
	wantAsUndisturbed(t, site.url)
}

func TestASecondProcessWaitsAndSharesTheCrawl(t *testing.T) {
	site := serveHeld(t, testsite.Tree(30, 3), "/p10")
	line := "crawl --timeout 0 " + site.url
	first := start(t, "", line)
	site.await(first)
	second := start(t, "", line)
	said, _ := second.stderr.ReadString('\n')
	wantText(t, said, "Waiting for another crawl of")
	close(site.release)
	for _, crawl := range []*process{first, second} {
		wantText(t, crawl.end(0), "Crawl 1 of", ": 30 pages in")
	}
	if site.pages.Load() != 30 {
		t.Errorf("%d requests for 30 pages", site.pages.Load())
	}
}

func TestAnotherProcessCanCancel(t *testing.T) {
	site := serveHeld(t, testsite.Tree(12, 1), "/p5")
	crawl := start(t, "", "crawl --timeout 0 "+site.url)
	site.await(crawl)
	cancelled := decode[storage.Crawl](t, succeed(t, "cancel --json"))[0]
	wantText(t, crawl.end(0), ": 5 pages in", "Incomplete: it was cancelled")
	if cancelled.State != storage.CrawlFinished ||
		cancelled.Counts != (storage.Counts{OK: 5, Skipped: 1, Transferred: cancelled.Counts.Transferred}) {
		t.Errorf("got %+v", cancelled)
	}
}
