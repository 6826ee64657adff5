// Package agenttest has a site to crawl twice, and a client's session that asks every agent tool about it, so
// that each transport is put to the same test.
package agenttest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

var subjects = map[string]struct {
	words string
	pages []string
}{
	"baking": {"Knead the dough with flour, yeast and butter, let it rise, and bake the loaf in a hot oven until the crust is brown.",
		[]string{"Sourdough Starter", "Rye Bread", "Butter Croissants", "Seeded Bagels", "Olive Focaccia", "Cinnamon Buns"}},
	"garden": {"Sow the seeds in damp soil with compost, water the roots, pull the weeds, and prune the shoots before the harvest.",
		[]string{"Climbing Beans", "Cherry Tomatoes", "Winter Cabbage", "Apple Trees", "Wild Strawberries", "Sweet Peppers"}},
}

// Site returns the site as it is at first or, if later, once its page on sourdough starter has lost its only link
// and its page on rye bread has a new title. It answers for any host.
func Site(later bool) testsite.Routes {
	routes := testsite.Routes{
		"/": page("Green Kitchen", `<a href="/baking/">Baking</a> <a href="/garden/">Garden</a> <a href="/old-shop">Shop</a>
			<p>To reach us, <a href="/contact">click here</a>.</p>`),
		"/contact": page("Contact", `<p>Write to <a href="mailto:hello@kitchen.example">hello@kitchen.example</a>.</p>
			<a href="/bread">Our bread</a> <a href="https://elsewhere.example/">A friend</a>`),
		"/bread": testsite.Redirect("/baking/rye-bread"),
		"/sitemap.xml": func(w http.ResponseWriter, r *http.Request) {
			testsite.Sitemap("http://"+r.Host+"/baking/sourdough-starter")(w, r)
		},
	}
	for name, subject := range subjects {
		list := []string{"<p>" + subject.words + "</p>"}
		for _, title := range subject.pages {
			path := "/" + name + "/" + strings.ToLower(strings.ReplaceAll(title, " ", "-"))
			text := fmt.Sprintf("<p>This is how we come by our %s.</p><p>%s That makes good %[1]s.</p>",
				strings.ToLower(title), subject.words)
			if !later || title != "Sourdough Starter" {
				list = append(list, fmt.Sprintf(`<li><a href="%s">%s</a></li>`, path, title))
			}
			if title == "Rye Bread" {
				text += "<p>This heavy loaf needs a lively sourdough starter and a whole night to rise.</p>"
				if later {
					title = "Dark Rye Bread"
				}
			}
			routes[path] = page(title, text)
		}
		routes["/"+name+"/"] = page("All our "+name, strings.Join(list, ""))
	}
	return routes
}

func page(title, body string) http.HandlerFunc {
	return testsite.HTML(fmt.Sprintf(
		`<!doctype html><html lang="en"><title>%s</title><nav><a href="/">Home</a></nav><main><h1>%[1]s</h1>%s</main>`, title, body))
}

// Call is a tool's name, its arguments as JSON, and what its text must have. A "*" there stands for any text.
type Call struct {
	Tool, Arguments string
	Want            []string
}

// Calls has one for each tool, about the second crawl of [Site]. URLs in Want are paths.
var Calls = []Call{
	{"get_site_inventory", `{}`, []string{
		`"home":"/","pages":16,`, `{"kind":"broken","count":1}`,
		`"crawls":[{"crawl":2,*{"crawl":1,`, `"pages":[{"url":"/","title":"Green Kitchen"`,
	}},
	{"search_site_content", `{"query":"bagels"}`, []string{`"total":2,"hits":[{"url":"/baking/seeded-bagels"`, `seeded bagels`}},
	{"semantic_search", `{"query":"compost for the soil","limit":1}`, []string{`"next_offset":1,"hits":[{"url":"/garden/`}},
	{"find_similar_pages", `{"url":"/garden/apple-trees","limit":1}`, []string{`"hits":[{"url":"/garden/`}},
	{"get_page_detail", `{"url":"/bread"}`, []string{
		`"url":"/baking/rye-bread","title":"Dark Rye Bread"`, `"redirected_from":"/bread"`,
		`"text":"# Dark Rye Bread\n*a whole night to rise.`,
	}},
	{"get_inbound_links", `{"url":"/baking/rye-bread"}`, []string{
		`"total":2,`, `{"source":"/baking/","anchor":"Rye Bread","content":true`,
		`{"source":"/contact","target":"/bread","anchor":"Our bread"`,
	}},
	{"get_outbound_links", `{"url":"/"}`, []string{
		`"links":[{"target":"/*{"target":"/old-shop","anchor":"Shop"*"outcome":"broken","status":404}`,
	}},
	{"find_orphan_pages", `{}`, []string{
		`"certain":true,"orphans":1,`, `"pages":[{"url":"/baking/sourdough-starter"*"found_by":"sitemap","kind":"orphan"}]`,
	}},
	{"audit_anchor_text", `{}`, []string{`{"kind":"generic","anchor":"click here","target":"/contact"`}},
	{"suggest_internal_links", `{}`, []string{
		`"suggestions":[{"source":"/baking/rye-bread","sentence":"This heavy loaf*"anchor":"sourdough starter",` +
			`"target":{"url":"/baking/sourdough-starter"*"need":"orphan","depth_after":3`,
	}},
	{"get_topical_map", `{}`, []string{`"hub":"/baking/"`, `"hub":"/garden/"`}},
	{"get_site_facts", `{}`, []string{`{"kind":"section","value":"/baking/"*"pages":7`, `{"kind":"email","value":"hello@kitchen.example"`}},
	{"get_changes", `{}`, []string{
		`"before":{*"crawl":1,`, `"kind":"orphaned"*"url":"/baking/sourdough-starter"`, `"before":"Rye Bread","after":"Dark Rye Bread"`,
	}},
	{"get_findings", `{}`, []string{`"causes":[*"rule":"link.broken"*/old-shop*"example":"/","fix":"Correct or remove`}},
	{"search_page_source", `{"pattern":"mailto:"}`, []string{
		`"total":1,"searched":16,"pages":[{"url":"/contact","verdict":"found","matches":1,"line":1,"excerpt":"*mailto:hello@`,
	}},
	{"extract_values", `{"expr":"h1"}`, []string{`"total":16,"values":[{"url":"/","field":"value","matches":["Green Kitchen"],"count":1}`}},
}

// Connect opens a client's session until the test ends.
func Connect(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// Ask calls a tool and returns its text, having checked that any structured content is the same.
func Ask(t *testing.T, session *mcp.ClientSession, tool, arguments string) (string, *mcp.CallToolResult) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatalf("%s %s: %v", tool, arguments, err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	var parsed any
	if !result.IsError && (json.Unmarshal([]byte(text), &parsed) != nil || !cmp.Equal(parsed, result.StructuredContent)) {
		t.Errorf("%s %s: the text %s differs from the structured content %v", tool, arguments, text, result.StructuredContent)
	}
	return text, result
}

// Check makes a call about the site at an origin, and fails the test unless it has its outcome and all that is wanted.
func (c Call) Check(t *testing.T, session *mcp.ClientSession, origin string, wantError bool) {
	t.Helper()
	text, result := Ask(t, session, c.Tool, c.Arguments)
	if result.IsError != wantError {
		t.Errorf("%s %s: IsError is %t: %s", c.Tool, c.Arguments, result.IsError, text)
		return
	}
	text = strings.ReplaceAll(text, origin+"/", "/")
	for _, want := range c.Want {
		if !regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(want), `\*`, ".*")).MatchString(text) {
			t.Errorf("%s %s lacks %s:\n%s", c.Tool, c.Arguments, want, text)
		}
	}
}

// Exercise makes each of [Calls], and fails the test unless that is every tool that the server lists.
func Exercise(t *testing.T, session *mcp.ClientSession, origin string) {
	t.Helper()
	called := map[string]bool{}
	provenance := `{"site":"` + strings.TrimPrefix(origin, "http://") + `","crawl":2,"crawled_at":"2*Z","complete":true,`
	for _, call := range Calls {
		call.Want = append([]string{provenance}, call.Want...)
		call.Check(t, session, origin, false)
		called[call.Tool] = true
	}
	var listed []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		listed = append(listed, tool.Name)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(listed)), slices.Sorted(maps.Keys(called))); diff != "" {
		t.Errorf("the tools (-listed +called):\n%s", diff)
	}
}
