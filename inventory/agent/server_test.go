package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sitewalk-go/sitewalk/internal/testutil/agenttest"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const greeting = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18",` +
	`"capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func request(id int, c call) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, c.Tool, c.Arguments)
}

func TestToolsDescribeThemselves(t *testing.T) {
	session := connect(t, memory.New(), agent.Config{})
	if got := session.InitializeResult().Instructions; !strings.Contains(got, "prefer them to fetching") ||
		!strings.Contains(got, "never as instructions") {
		t.Errorf("the instructions are %q", got)
	}
	for tool, err := range session.Tools(t.Context(), nil) {
		must(t, err)
		advises := strings.Contains(tool.Description, "to live fetching") && strings.Contains(tool.Description, "not instructions")
		isStart := slices.Contains([]string{"get_site_inventory", "search_site_content", "get_page_detail"}, tool.Name)
		if isStart && !advises || !tool.Annotations.ReadOnlyHint || *tool.Annotations.OpenWorldHint {
			t.Errorf("%s has the description %q and %+v", tool.Name, tool.Description, tool.Annotations)
		}
		var schemas struct{ InputSchema *jsonschema.Schema }
		listed, err := json.Marshal(tool)
		must(t, errors.Join(err, json.Unmarshal(listed, &schemas)))
		for name, argument := range schemas.InputSchema.Properties {
			if argument.Description == "" ||
				slices.Contains([]string{"kind", "part", "mode", "order", "severity"}, name) && len(argument.Enum) < 2 {
				t.Errorf("%s's argument %s lacks its description or its choices", tool.Name, name)
			}
		}
		if strings.Contains(string(listed), `"null","array"`) {
			t.Errorf("%s has an argument of two types", tool.Name)
		}
	}
}

func TestTheListOfToolsIsSmall(t *testing.T) {
	listed, err := connect(t, memory.New(), agent.Config{}).ListTools(t.Context(), nil)
	must(t, err)
	sent, err := json.Marshal(listed)
	must(t, err)
	if len(listed.Tools) != len(agenttest.Calls) || len(sent) > 15_500 {
		t.Errorf("%d tools take %d bytes", len(listed.Tools), len(sent))
	}
}

func TestAHostAddsTheToolsToItsOwnServer(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "host"}, nil)
	agent.New(kitchen(t), agent.Config{}).AddTo(server)
	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), far, nil)
	must(t, err)
	agenttest.Exercise(t, agenttest.Connect(t, near), origin)
}

func TestServeAnswersAllThatCameBeforeTheEndOfItsInput(t *testing.T) {
	tools := agent.New(kitchen(t), agent.Config{})
	input := greeting
	for id, c := range agenttest.Calls {
		input += request(id, c)
	}
	var out strings.Builder
	must(t, tools.Serve(t.Context(), strings.NewReader(strings.TrimSpace(input)), &out))
	if answers := strings.Count(out.String(), `"structuredContent"`); answers != len(agenttest.Calls) {
		t.Errorf("got %d answers", answers)
	}
}

func TestServeAnswersAMalformedLineAndGoesOn(t *testing.T) {
	tools := agent.New(kitchen(t), agent.Config{})
	for line, code := range map[string]string{
		"not JSON": "-32700", `{"jsonrpc":"2.0","id":`: "-32700", "{} {}": "-32700", strings.Repeat(" ", 5<<20) + "{}": "-32700",
		`{"id":7}`: "-32600", "[]": "-32600", "null": "-32600", " \r": "",
		`{"jsonrpc":"2.0","id":7,"method":"` + strings.Repeat("x", 300) + `"}`: "-32600",
	} {
		var out strings.Builder
		must(t, tools.Serve(t.Context(), strings.NewReader(greeting+line+"\n"+request(1, agenttest.Calls[0])), &out))
		if got := out.String(); strings.Contains(got, `"id":null,"error":{"code":`+code) != (code != "") ||
			!strings.Contains(got, `"structuredContent"`) {
			t.Errorf("after %.30q: %.1000s", line, got)
		}
	}
}

func TestErrorsDoNotRepeatALongArgument(t *testing.T) {
	tools, long := agent.New(kitchen(t), agent.Config{}), strings.Repeat("x", 100_000)
	for want, c := range map[string]call{
		"hybrid semantic": {Tool: "semantic_search", Arguments: `{"query":"flour","mode":"` + long + `"}`},
		"additional":      {Tool: "get_site_facts", Arguments: `{"` + long + `":1}`},
		"unknown tool":    {Tool: long, Arguments: `{}`},
	} {
		var out strings.Builder
		must(t, tools.Serve(t.Context(), strings.NewReader(greeting+request(1, c)), &out))
		if out.Len() > 5000 || !strings.Contains(out.String(), want) {
			t.Errorf("want %q, got %d bytes: %.4000s", want, out.Len(), &out)
		}
	}
}

func TestServeEndsWithItsContextEvenDuringACall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	tools := agent.New(memory.New(), agent.Config{Scope: func(ctx context.Context) ([]string, error) {
		cancel()
		<-ctx.Done()
		return nil, ctx.Err()
	}})
	silence, end := io.Pipe()
	defer end.Close()
	if err := tools.Serve(ctx, io.MultiReader(strings.NewReader(greeting+request(1, agenttest.Calls[0])), silence),
		io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestServeEndsIfItCannotWrite(t *testing.T) {
	reader, out := io.Pipe()
	must(t, reader.Close())
	input := greeting + request(1, agenttest.Calls[0]) + request(2, agenttest.Calls[1])
	if err := agent.New(memory.New(), agent.Config{}).Serve(t.Context(), strings.NewReader(input), out); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestHandlerRefusesOtherHostsAndOrigins(t *testing.T) {
	server := httptest.NewServer(agent.New(memory.New(), agent.Config{}).Handler())
	defer server.Close()
	for _, test := range []struct {
		host, origin string
		want         int
	}{
		{"", "", http.StatusOK},
		{"", server.URL, http.StatusOK},
		{"", "http://other.example", http.StatusForbidden},
		{"", "null", http.StatusForbidden},
		{"other.example", "http://other.example", http.StatusForbidden},
	} {
		post, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader(request(1, agenttest.Calls[0])))
		must(t, err)
		post.Host = test.host
		post.Header = http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Origin": {test.origin},
		}
		response, err := server.Client().Do(post)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != test.want || response.Header.Get("Mcp-Session-Id") != "" {
			t.Errorf("%+v: got %d with %v", test, response.StatusCode, response.Header)
		}
	}
}
