package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/testutil/agenttest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// serveKitchen serves the agents' test site, and returns its URL and a function that crawls both versions of it.
func serveKitchen(t *testing.T) (string, func(flags string)) {
	var later atomic.Bool
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page := agenttest.Site(later.Load())[r.URL.Path]; page != nil {
			page(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	return url, func(flags string) {
		succeed(t, "crawl "+url+" "+flags)
		later.Store(true)
		succeed(t, "crawl "+url+" "+flags)
	}
}

// mcpProcess runs the server as a process of its own, as a client does.
func mcpProcess(t *testing.T, args ...string) *mcp.ClientSession {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(context.WithoutCancel(t.Context()), self, append([]string{"mcp"}, args...)...)
	server.Env = append(os.Environ(), "SITEWALK_TEST_AS_COMMAND=1")
	return agenttest.Connect(t, &mcp.CommandTransport{Command: server})
}

func TestMCPAwaitsItsDatabaseAndThenAnswersEveryTool(t *testing.T) {
	url, crawl := serveKitchen(t)
	session := mcpProcess(t, "--db", "later.db")
	for _, call := range agenttest.Calls {
		call.Want = []string{"There is no crawl yet*sitewalk crawl URL --db *" + string(filepath.Separator) + "later.db"}
		call.Check(t, session, url, true)
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it made %v", files)
	}
	crawl("--db later.db")
	agenttest.Exercise(t, session, url)

	if os.Remove("later.db") == nil { // Windows does not allow it.
		agenttest.Call{Tool: "get_site_facts", Arguments: `{}`, Want: []string{"deleted or replaced"}}.Check(t, session, url, true)
	}
	if err := session.Close(); err != nil {
		t.Errorf("when its stdin closed, it ended with %v", err)
	}
}

func TestMCPRevealsOnlyItsSites(t *testing.T) {
	other, _ := serveKitchen(t)
	url, crawl := serveKitchen(t)
	session := mcpProcess(t, "--site", url, "--site", "uncrawled.example")
	succeed(t, "crawl "+other)
	for _, call := range agenttest.Calls {
		call.Want = []string{"There is no crawl yet"}
		call.Check(t, session, url, true)
	}
	crawl("")
	agenttest.Exercise(t, session, url)
}

func TestMCPTakesASiteAsItsKeyOrItsAddress(t *testing.T) {
	store := memory.New()
	crawler, err := sitewalk.New(store, sitewalk.Options{})
	if err == nil {
		site := testsite.New(t, testsite.Routes{"/": testsite.Links()})
		_, err = crawler.With(sitewalk.Wiring{Transport: site.Transport()}).CrawlAs(t.Context(), "Acme", "https://example.com")
	}
	if err != nil {
		t.Fatal(err)
	}
	got, err := typedScope(store, []string{"Acme", "acme/shop", "www.a.example/", "https://www.b.example/x"})(t.Context())
	if diff := cmp.Diff([]string{"Acme", "acme/shop", "a.example", "b.example"}, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestMCPAnswersAPipeAndWritesNothingElse(t *testing.T) {
	_, crawl := serveKitchen(t)
	crawl("")
	code, stdout, stderr := command(t,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",`+
			`"capabilities":{},"clientInfo":{"name":"sh"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"semantic_search","arguments":{"query":"bagels"}}}`, "mcp", "--json")
	type message struct{ ID int }
	if diff := cmp.Diff([]message{{1}, {2}}, decode[message](t, stdout)); diff != "" || code != 0 || stderr != "" {
		t.Errorf("exit code %d, %q (-want +got):\n%s", code, stderr, diff)
	}
	wantText(t, stdout, "/baking/seeded-bagels")
}

func TestMCPServesHTTPUntilInterrupted(t *testing.T) {
	url, crawl := serveKitchen(t)
	crawl("")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	said, stderr := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer stderr.Close()
		code <- run(ctx, []string{"mcp", "--http", "localhost:0"}, strings.NewReader(""), io.Discard, stderr)
	}()
	line, _ := bufio.NewReader(said).ReadString('\n')
	_ = said.Close() // Nothing reads the rest.
	endpoint := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(line)
	if endpoint == "" {
		t.Fatalf("it said %q", line)
	}
	agenttest.Exercise(t, agenttest.Connect(t, &mcp.StreamableClientTransport{Endpoint: endpoint}), url)
	interrupt()
	if got := <-code; got != 0 {
		t.Errorf("exit code %d", got)
	}
}

// The addresses go to check alone, so that none is listened on even if it fails.
func TestMCPListensOnLoopbackAlone(t *testing.T) {
	for address, want := range map[string]bool{
		"localhost:8750": true, "127.0.0.1:0": true, "[::1]:8750": true,
		":8750": false, "0.0.0.0:8750": false, "[::]:8750": false,
		"192.0.2.1:8750": false, "localhost.example:8750": false, "localhost": false,
	} {
		if _, err := (mcpFlags{db: database.Default, address: address}).check(); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestMCPRefusesWrongFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("notes.txt", []byte("This is no database."), 0o600); err != nil {
		t.Fatal(err)
	}
	for flag, want := range map[string]int{
		"--site=": exitUsage, "--http=": exitUsage, "--http=8750": exitUsage,
		"--db=:memory:": exitUsage, "--embedder=other": exitUsage, "--db=notes.txt": exitFailed,
	} {
		if code, stdout, stderr := command(t, "", "mcp", flag); code != want || stdout != "" || stderr == "" {
			t.Errorf("%s: exit code %d, %q, %q", flag, code, stdout, stderr)
		}
	}
}

func TestShellWordQuotesOnlyWhereItMust(t *testing.T) {
	for path, want := range map[string]string{"/srv/a.db": "/srv/a.db", "/Jo's files/a.db": `'/Jo'\''s files/a.db'`} {
		if got := shellWord(path); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
