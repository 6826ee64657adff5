package agent_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/blogtest"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestToolsFilterByTemplateAndSegment(t *testing.T) {
	const site = "kitchen.example"
	store := memory.New()
	must(t, tryCrawl(t, store, site, origin, sitewalk.Options{}, blogtest.Site()))
	_, err := segment.Add(t.Context(), store, site, segment.Segment{Name: "firsts", Patterns: []string{"/1$"}})
	must(t, err)
	session := connect(t, store, agent.Config{Scope: agent.Sites(site)})
	for _, row := range [][]string{
		{"get_site_inventory", `{}`, `"pages":17,*"utility_urls":12,"templates":[{"name":"post",*"segments":["firsts"]`, `"total":17`},
		{"get_site_inventory", `{"template":"product"}`, `"total":4,*"template":"product"`},
		{"search_site_content", `{"query":"saddles","segment":"firsts"}`, `"total":2,`},
		{"semantic_search", `{"query":"saddles","template":"post","segment":"firsts"}`, `"total":1,"hits":[{"url":"/blog/1"`},
		{"get_findings", `{"template":"product","severity":"error"}`, `{"rule":"link.broken","severity":"error","causes":1,"urls":2}`},
		{"get_findings", `{"template":"post","id":"link.broken"}`, `"total":1,*"url":"/blog/1","template":"post"`},
	} {
		call{Tool: row[0], Arguments: row[1], Want: row[2:]}.Check(t, session, origin, false)
	}
	for tool, arguments := range map[string]string{"get_site_inventory": `{}`, "get_findings": `{}`, "semantic_search": `{"query":"a"}`} {
		with(call{Tool: tool, Arguments: arguments}, `"template":"nope"`, `it has "post", "product" and "home".`).Check(t, session, origin, true)
	}
}
