package agent_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/agenttest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const origin = "http://kitchen.example"

type call = agenttest.Call

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tryCrawl(t *testing.T, store storage.Storage, key, url string, options sitewalk.Options, routes testsite.Routes) error {
	t.Helper()
	crawler, err := sitewalk.New(store, options)
	must(t, err)
	_, err = crawler.With(sitewalk.Wiring{Transport: testsite.New(t, routes).Transport()}).CrawlAs(t.Context(), key, url)
	return err
}

// crawlTwice stores both versions of the test site at an origin, under its host.
func crawlTwice(t *testing.T, store storage.Storage, origin string) {
	t.Helper()
	for _, later := range []bool{false, true} {
		must(t, tryCrawl(t, store, strings.TrimPrefix(origin, "http://"), origin, sitewalk.Options{}, agenttest.Site(later)))
	}
}

func kitchen(t *testing.T) storage.Storage {
	store := memory.New()
	crawlTwice(t, store, origin)
	return store
}

func connect(t *testing.T, store storage.Storage, config agent.Config) *mcp.ClientSession {
	return connectTo(t, agent.New(store, config).Handler())
}

func connectTo(t *testing.T, handler http.Handler) *mcp.ClientSession {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return agenttest.Connect(t, &mcp.StreamableClientTransport{Endpoint: server.URL})
}

// with adds arguments to those of a call.
func with(c call, arguments string, want ...string) call {
	return call{Tool: c.Tool, Arguments: strings.Replace("{"+arguments+","+c.Arguments[1:], ",}", "}", 1), Want: want}
}

// everyToolRefuses checks that each tool fails with some words.
func everyToolRefuses(t *testing.T, session *mcp.ClientSession, want ...string) {
	t.Helper()
	for _, c := range agenttest.Calls {
		c.Want = want
		c.Check(t, session, origin, true)
	}
}
