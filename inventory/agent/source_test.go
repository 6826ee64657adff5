package agent_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestQuestionsAboutTheSource(t *testing.T) {
	store := kitchen(t)
	session := connect(t, store, agent.Config{Scope: agent.Sites("kitchen.example")})
	for _, row := range [][3]string{
		{"search_page_source", `{"pattern":"a("}`, "missing closing ) at `a(`"},
		{"search_page_source", `{"pattern":"a","segment":"none"}`, `no segment "none"`},
		{"extract_values", `{"expr":"h1["}`, `css 'h1['`},
		{"extract_values", `{"expr":"h1","template":"none"}`, `no template "none"`},
		{"extract_values", `{"expr":"h1","url":"/nowhere"}`, "did not meet"},
		{"extract_values", `{}`, "keeps no fields"},
		{"get_page_detail", `{"url":"/","part":"html","find":"shop"}`, "cannot go with"},
	} {
		call{Tool: row[0], Arguments: row[1], Want: row[2:]}.Check(t, session, origin, true)
	}
	must(t, extract.Keep(t.Context(), store, "kitchen.example", extract.Field{Name: "name", Kind: extract.CSS, Expr: "h1"}))
	for _, row := range [][3]string{
		{"search_page_source", `{"pattern":"(?i)<P>","missing":true}`, `"total":0,"searched":16,"pages":[]`},
		{"search_page_source", `{"pattern":"oven","missing":true,"limit":1}`, `"total":9,"next_offset":1,*"url":"/","verdict":"missing"`},
		{"extract_values", `{"expr":"//a/@href","kind":"xpath","all":true,"url":"/"}`, `"matches":["/","/baking/",*"count":5}]`},
		{"extract_values", `{"url":"/bread"}`, `"total":1,"values":[{"url":"/baking/rye-bread","field":"name"`},
		{"extract_values", `{"history":true}`, `"crawls":[1,2],*"before":{"matches":["Rye Bread"]*"after":{"matches":["Dark Rye Bread"]`},
		{"extract_values", `{"history":true,"crawl":1}`, `"complete":false,"shortfall":"only one crawl*"changes":[]`},
		{"get_page_detail", `{"url":"/bread","part":"html","limit":15}`, `"next_offset":15,*"text":"<!doctype html>"`},
	} {
		call{Tool: row[0], Arguments: row[1], Want: row[2:]}.Check(t, session, origin, false)
	}
}

func TestAnAgentIsToldOfHTMLThatWasNotKept(t *testing.T) {
	store := memory.New()
	routes := testsite.Routes{"/": testsite.Links("/large"), "/large": testsite.Links(testsite.Paths(100)...)}
	for _, options := range []sitewalk.Options{{MaxPageBytes: 500, Keep: sitewalk.KeepContent}, {MaxPageBytes: 500}} {
		must(t, tryCrawl(t, store, "kitchen.example", origin, options, routes))
	}
	session := connect(t, store, agent.Config{Scope: agent.Sites("kitchen.example")})
	for _, row := range [][3]string{
		{"search_page_source", `{"pattern":"href","missing":true}`, `"complete":false*no HTML was kept for 1 page*"total":0,*size limit`},
		{"extract_values", `{"expr":"a"}`, `{"url":"/large",*"unknown":"*size limit`},
		{"get_page_detail", `{"url":"/","part":"html"}`, `href`},
	} {
		c := call{Tool: row[0], Arguments: row[1], Want: row[2:]}
		c.Check(t, session, origin, false)
		with(c, `"crawl":1`, "was not kept*crawl again").Check(t, session, origin, true)
	}
}
