package agent_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/agenttest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

func TestEveryToolAnswersOverHTTP(t *testing.T) {
	database, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	must(t, err)
	defer database.Close()
	for name, store := range map[string]storage.Storage{"sqlite": database, "plain": struct{ storage.Storage }{memory.New()}} {
		t.Run(name, func(t *testing.T) {
			crawlTwice(t, store, origin)
			agenttest.Exercise(t, connect(t, store, agent.Config{}), origin)
		})
	}
}

func TestArgumentsNarrowAnAnswer(t *testing.T) {
	session := connect(t, kitchen(t), agent.Config{})
	for _, row := range [][]string{
		{
			"get_site_inventory", `{"prefix":"/garden/","order":"url","limit":1,"offset":1}`,
			`"complete":true,"total":7,"next_offset":2,"pages":[{"url":"/garden/apple-trees"`,
		},
		{"get_site_inventory", `{"language":"de"}`, `"total":0,"pages":[]`},
		{"get_site_inventory", `{"schema_type":"Product"}`, `"total":0,"pages":[]`},
		{"get_site_inventory", `{"site":"https://www.kitchen.example/x","crawl":1}`, `"site":"kitchen.example","crawl":1,`},
		{"search_site_content", `{"query":"c++ \"zeppelin"}`, `"total":0,"hits":[]`},
		{"search_site_content", `{"query":"bagels","offset":1}`, `"total":2,"hits":[{"url":"/baking/",`},
		{"search_site_content", `{"query":"bagels","offset":9007199254740991}`, `"complete":true,"hits":[]`},
		{"semantic_search", `{"query":"yeast and flour","mode":"semantic"}`, `"hits":[{"url":"/baking/`},
		{"get_page_detail", `{"url":"kitchen.example/contact","part":"headings"}`, `"total":1,*"headings":[{"level":1,"text":"Contact"}]`},
		{"semantic_search", `{"query":"flour","mode":"","site":null,"crawl":null,"limit":null}`, `"hits":[{"url":"/baking/`},
		{"get_changes", `{"kinds":null,"part":"","entry":""}`, `"entries":[{"entry":1,`},
		{"get_page_detail", `{"url":"/garden"}`, `"url":"/garden/"*"text_left_out":`},
		{"get_page_detail", `{"url":"/contact/","whole_text":true}`, `"url":"/contact"*"text":"Home`},
		{"get_page_detail", `{"url":"/old-shop"}`, `"outcome":"broken"*"status":404`},
		{"get_page_detail", `{"url":"/"}`, `"broken_link_count":1,"url"*"broken_links":["/old-shop"]`},
		{"get_inbound_links", `{"url":"/old-shop"}`, `"total":1,"links":[{"source":"/","anchor":"Shop"`},
		{"get_inbound_links", `{"url":"/","content_only":true}`, `"total":0,"links":[]`},
		{"get_outbound_links", `{"url":"/","broken_only":true}`, `"total":1,"links":[{"target":"/old-shop"`},
		{"get_outbound_links", `{"url":"/contact"}`, `"anchor":"A friend"*"external":true`},
		{"get_outbound_links", `{"url":"/contact","internal_only":true,"content_only":true}`, `"total":1,*"final_url":"/baking/rye-bread"`},
		{"find_orphan_pages", `{"kind":"unreachable"}`, `"orphans":1,*"total":0,"pages":[]`},
		{"audit_anchor_text", `{"url":"/bread"}`, `"url":"/baking/rye-bread"`, `"total":2,"anchors":[*"text":"Our bread"`},
		{"audit_anchor_text", `{"url":"/baking/sourdough-starter"}`, `"total":0,"anchors":[]`},
		{"audit_anchor_text", `{"part":"anchors"}`, `"targets":[{"url":"/",*"anchors":[{"text":"Home"`},
		{"audit_anchor_text", `{"kind":"bare_url"}`, `{"kind":"generic","count":1}*"total":0,"problems":[]`},
		{
			"suggest_internal_links", `{"url":"/baking/sourdough-starter","from":"/bread"}`,
			`"total":1,"suggestions":[{"source":"/baking/rye-bread"`,
		},
		{"suggest_internal_links", `{"from":"/contact"}`, `"total":0,"suggestions":[]`},
		{"get_topical_map", `{"url":"/garden/apple-trees"}`, `"topic":{*"hub":"/garden/"*"page":{"url":"/garden/apple-trees"*"total":7,`},
		{"get_topical_map", `{"url":"/bread","unlinked_only":true}`, `"total":1,"pages":[{"url":"/baking/sourdough-starter"`},
		{"get_topical_map", `{"unlinked_only":true}`, `"total":1,"topics":[*"hub":"/baking/"`},
		{"get_topical_map", `{"topic":2}`, `"topic":{"id":2,`},
		{"get_site_facts", `{"kind":"language"}`, `"total":1,"facts":[{"kind":"language","value":"en"`},
		{"get_site_facts", `{"limit":5}`, `"facts":[{"kind":"section"*{"kind":"email"`},
		{"get_changes", `{"kinds":["title"]}`, `"total":1,"entries":[{"entry":*"kind":"title"`},
		{"get_changes", `{"url":"/garden/apple-trees"}`, `"total":0,"entries":[]`},
		{"get_changes", `{"url":"kitchen.example/baking/rye-bread","kinds":["title"]}`, `"total":1,`},
		{"get_changes", `{"crawl":1,"before":2,"kinds":["title"]}`, `"before":"Dark Rye Bread","after":"Rye Bread"`},
		{"get_changes", `{"entry":1,"part":"links"}`, `"entry":{"entry":1,"kind":"orphaned"*"total":1,"links":[{"source":"/baking/"`},
		{"get_findings", `{"id":"link.broken"}`, `"rule":{"id":"link.broken"*"total":1,"findings":[*"target":"/old-shop"`},
		{"get_findings", `{"id":"redirect.loop"}`, `"status":"passed"*"findings":[]`},
		{"get_findings", `{"url":"/old-shop","severity":"error"}`, `"total":1,"findings":[*"rule":"link.broken"`},
		{"get_findings", `{"url":"/robots.txt","severity":"error"}`, `"findings":[]`},
		{"get_findings", `{"severity":"notice","limit":1}`, `"causes":[{*"severity":"notice"`},
	} {
		call{Tool: row[0], Arguments: row[1], Want: row[2:]}.Check(t, session, origin, false)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	session := connect(t, kitchen(t), agent.Config{Scope: agent.Sites("kitchen.example")})
	for _, row := range [][]string{
		{"get_site_inventory", `{"order":"size"}`, "link_score depth url"},
		{"get_site_inventory", `{"prefix":"mailto:x"}`, "neither a page's URL nor a path"},
		{"get_site_inventory", `{"limit":-1}`, "limit"},
		{"search_site_content", `{}`, "query"},
		{"search_site_content", `{"query":" "}`, "query is empty"},
		{"find_similar_pages", `{"url":"/old-shop"}`, "its outcome is broken"},
		{"get_page_detail", `{"url":""}`, "neither a page's URL nor a path"},
		{"get_page_detail", `{"url":"/nowhere"}`, `crawl 2 of kitchen.example did not meet "/nowhere"`},
		{"get_outbound_links", `{"url":"/old-shop"}`, "its outcome is broken"},
		{"audit_anchor_text", `{"part":"anchors","kind":"empty"}`, "cannot go with"},
		{"get_topical_map", `{"topic":99}`, "no topic 99"},
		{"get_topical_map", `{"topic":1,"url":"/"}`, "only one"},
		{"get_changes", `{"crawl":1}`, "nothing to compare crawl 1*sitewalk crawl URL"},
		{"get_changes", `{"before":2}`, "the very one"},
		{"get_changes", `{"entry":99}`, "no entry 99"},
		{"get_changes", `{"part":"links"}`, "needs entry"},
		{"get_findings", `{"id":"no.such"}`, `no rule, cause or finding "no.such"`},
		{"get_findings", `{"url":"/nowhere"}`, "did not meet"},
	} {
		call{Tool: row[0], Arguments: row[1], Want: row[2:]}.Check(t, session, origin, true)
	}
	for _, c := range agenttest.Calls {
		with(c, `"crawl":7`, "kitchen.example has no crawl 7").Check(t, session, origin, true)
	}
}

func TestGoCallersCanTellErrorsApart(t *testing.T) {
	tools, ctx := agent.New(kitchen(t), agent.Config{}), t.Context()
	for name, test := range map[string]struct{ got, want error }{
		"negative offset": {errorOf(tools.GetSiteFacts(ctx, agent.FactsInput{Window: agent.Window{Offset: -1}})), sitewalk.ErrInvalid},
		"negative crawl":  {errorOf(tools.GetSiteFacts(ctx, agent.FactsInput{Selection: agent.Selection{Crawl: -1}})), sitewalk.ErrInvalid},
		"wrong mode": {
			errorOf(tools.SemanticSearch(ctx, agent.SemanticInput{Query: "x", Mode: inventory.SearchText})), sitewalk.ErrInvalid,
		},
		"wrong severity": {errorOf(tools.GetFindings(ctx, agent.FindingsInput{Severity: "grave"})), sitewalk.ErrInvalid},
		"no such site": {
			errorOf(tools.FindOrphanPages(ctx, agent.OrphansInput{Selection: agent.Selection{Site: "x"}})), storage.ErrNotFound,
		},
		"no such page": {errorOf(tools.GetPageDetail(ctx, agent.DetailInput{URL: "/x"})), storage.ErrNotFound},
	} {
		if !errors.Is(test.got, test.want) {
			t.Errorf("%s: got %v, want %v", name, test.got, test.want)
		}
	}
}

func TestAListOfSitesHasNoProvenance(t *testing.T) {
	store := kitchen(t)
	crawlTwice(t, store, "http://other.example")
	result, err := agent.New(store, agent.Config{}).GetSiteInventory(t.Context(), agent.InventoryInput{})
	must(t, err)
	sent, err := json.Marshal(result)
	must(t, err)
	if result.Site != "" || !strings.HasPrefix(string(sent), `{"total":2,"sites":[`) {
		t.Errorf("got %s", sent)
	}
}

func TestAFailedSemanticSearchMatchesTheWords(t *testing.T) {
	server := httptest.NewServer(testsite.Status(http.StatusNotFound))
	defer server.Close()
	embedder, err := embed.New(embed.Config{BaseURL: server.URL, Model: "absent"})
	must(t, err)
	store := kitchen(t)
	session := connect(t, store, agent.Config{Inventory: inventory.New(store, inventory.Config{Embedder: embedder})})
	call{
		Tool: "semantic_search", Arguments: `{"query":"flour"}`, Want: []string{"only the words were matched*no model", `"snippet"`},
	}.Check(t, session, origin, false)
}

func errorOf[T any](_ T, err error) error { return err }

func TestAChangeKeepsItsNumberUnderAFilter(t *testing.T) {
	tools := agent.New(kitchen(t), agent.Config{})
	listed, err := tools.GetChanges(t.Context(), agent.ChangesInput{Kinds: []inventory.ChangeKind{inventory.ChangeTitle}})
	must(t, err)
	opened, err := tools.GetChanges(t.Context(), agent.ChangesInput{Entry: listed.Entries[0].Entry})
	must(t, err)
	if opened.Entry.Entry == 1 || opened.Pages[0].After != "Dark Rye Bread" {
		t.Errorf("entry %d has %+v", opened.Entry.Entry, opened.Pages)
	}
}

func TestOnlySearchesByMeaningNeedTheEmbedder(t *testing.T) {
	store, server := kitchen(t), &embedtest.Server{Dimensions: 64}
	tools := agent.New(store, agent.Config{Inventory: inventory.New(store, inventory.Config{Embedder: server.Client(t, embed.Config{})})})
	must(t, errorOf(tools.SearchSiteContent(t.Context(), agent.SearchInput{Query: "bagels"})))
	if inputs := server.Inputs(); len(inputs) > 0 {
		t.Errorf("a search by words embedded %q", inputs)
	}
	scores := map[inventory.SearchMode]float64{}
	for _, mode := range []inventory.SearchMode{"", inventory.SearchHybrid, inventory.SearchSemantic} {
		found, err := tools.SemanticSearch(t.Context(), agent.SemanticInput{Query: "bagels", Mode: mode})
		must(t, err)
		scores[mode] = found.Hits[0].Score
	}
	if len(server.Inputs()) == 0 || scores[""] != scores[inventory.SearchHybrid] || scores[""] == scores[inventory.SearchSemantic] {
		t.Errorf("the best scores are %v, after %d texts were embedded", scores, len(server.Inputs()))
	}
}

func TestResultsStateWhatACrawlLacks(t *testing.T) {
	for want, options := range map[string]sitewalk.Options{
		`"complete":false,"shortfall":"*page limit`: {MaxPages: 12},
		`"shortfall":"the crawl kept no titles`:     {Keep: sitewalk.KeepMinimal},
	} {
		store := memory.New()
		for range 2 {
			must(t, tryCrawl(t, store, "kitchen.example", origin, options, agenttest.Site(false)))
		}
		session := connect(t, store, agent.Config{})
		for _, c := range agenttest.Calls {
			c.Want = []string{want}
			if strings.Contains(c.Arguments, "url") {
				c.Arguments = `{"url":"/"}`
			}
			lacksHTML := options.Keep == sitewalk.KeepMinimal && (c.Tool == "search_page_source" || c.Tool == "extract_values")
			if lacksHTML {
				c.Want = []string{"was not kept: it is a site read"}
			}
			c.Check(t, session, origin, lacksHTML)
		}
	}
}

func TestNoLinkIsSuggestedToAPageKeptOutOfSearch(t *testing.T) {
	store := memory.New()
	routes := testsite.Routes{"/": testsite.Links("/hidden"), "/hidden": testsite.HTML("<p>Hidden", "X-Robots-Tag: noindex")}
	must(t, tryCrawl(t, store, "kitchen.example", origin, sitewalk.Options{}, routes))
	session := connect(t, store, agent.Config{})
	call{Tool: "suggest_internal_links", Arguments: `{"url":"/hidden"}`, Want: []string{"is not indexable (noindex)"}}.Check(t,
		session, origin, true)
	call{Tool: "get_topical_map", Arguments: `{"url":"/hidden"}`, Want: []string{"is in no topic"}}.Check(t, session, origin, true)
	call{Tool: "get_site_inventory", Arguments: `{"indexable_only":true}`, Want: []string{`"total":1,`}}.Check(t, session, origin, false)
}

func TestFirstCallsMayComeAtOnce(t *testing.T) {
	session := connect(t, kitchen(t), agent.Config{})
	var calls sync.WaitGroup
	for range 3 {
		for _, c := range agenttest.Calls {
			calls.Go(func() { c.Check(t, session, origin, false) })
		}
	}
	calls.Wait()
}
