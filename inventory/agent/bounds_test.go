package agent_test

import (
	"encoding/json"
	"fmt"
	"html"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/agenttest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const bloatedPages = 120

// bloatedPath is nearly as long as a URL can be, and three times that in JSON.
func bloatedPath(i int) string { return fmt.Sprintf("/p%d-%s", i, strings.Repeat("a&", 950)+"z") }

// bloated is a site on which all is long, and made of what JSON escapes. A quarter of its pages are orphans, and
// its homepage has 10,000 links. Each version has other titles and another footer.
func bloated(version int) testsite.Routes {
	noise := html.EscapeString(strings.Repeat(`<"&\é>`, 300))
	routes, home, listed := testsite.Routes{}, "", []string{}
	for i := range bloatedPages {
		subject := []string{"flour yeast dough oven", "soil seeds compost weeds"}[i%2]
		path := bloatedPath(i)
		routes[path] = testsite.HTML(fmt.Sprintf(`<title>%s %d %d %s</title><meta name="description" content="%[4]s"><main><h1>%[4]s</h1>
			<p>%[1]s item%[2]d</p>%[5]s<a href="mailto:a%[2]d@kitchen.example">Write</a>`+
			` <a href="%[6]s">here</a> <a href="%[7]s">%[4]s</a></main>
			<footer><a href="/gone%[3]d">%[4]s</a></footer>`,
			subject, i, version, noise, strings.Repeat("<h2>"+noise[:600]+"</h2>", 30), bloatedPath(i%30), bloatedPath(i%7)))
		listed = append(listed, origin+path)
		if i < bloatedPages*3/4 {
			home += fmt.Sprintf(`<a href="%s">%d %s</a><a href="/gone%s">x</a>`, path, i, noise, path)
		}
	}
	var outside strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&outside, `<a href="http://elsewhere.example/%d">%[1]d</a> `, i)
	}
	routes["/"] = testsite.HTML(home + outside.String())
	routes["/sitemap.xml"] = testsite.Sitemap(listed...)
	return routes
}

func crawlBloated(t *testing.T) storage.Storage {
	store := memory.New()
	for version := range 2 {
		must(t, tryCrawl(t, store, "kitchen.example", origin, sitewalk.Options{}, bloated(version)))
	}
	return store
}

func TestNoResultIsLargeWhateverTheSite(t *testing.T) {
	session := connect(t, crawlBloated(t), agent.Config{})
	page := `{"url":"` + bloatedPath(1) + `"}`
	covered := map[string]bool{}
	for _, row := range [][2]string{
		{"get_site_inventory", `{}`}, {"search_site_content", `{"query":"flour"}`}, {"semantic_search", `{"query":"flour"}`},
		{"find_similar_pages", page}, {"get_page_detail", page}, {"get_page_detail", `{"url":"/"}`},
		{"get_page_detail", `{"part":"headings",` + page[1:]}, {"get_inbound_links", page}, {"get_outbound_links", `{"url":"/"}`},
		{"find_orphan_pages", `{}`}, {"audit_anchor_text", `{}`}, {"audit_anchor_text", `{"part":"anchors"}`}, {"audit_anchor_text", page},
		{"suggest_internal_links", `{}`}, {"get_topical_map", `{}`}, {"get_topical_map", `{"topic":1}`}, {"get_site_facts", `{}`},
		{"get_site_facts", `{"kind":"email"}`}, {"get_changes", `{}`},
		{"get_changes", `{"entry":1}`}, {"get_changes", `{"entry":1,"part":"links"}`},
		{"get_findings", `{}`}, {"get_findings", `{"id":"link.broken"}`}, {"get_findings", page},
		{"search_page_source", `{"pattern":"<h1>.*"}`}, {"get_page_detail", `{"url":"/","part":"html"}`},
		{"extract_values", `{"expr":"a::outer-html","all":true}`}, {"extract_values", `{"expr":"title","history":true}`},
	} {
		c := call{Tool: row[0], Arguments: row[1]}
		for _, c := range []call{c, with(c, `"limit":1000000`), with(c, `"limit":1000000,"offset":1`)} {
			text, result := agenttest.Ask(t, session, c.Tool, c.Arguments)
			sent, err := json.Marshal(result)
			must(t, err)
			if result.IsError || len(sent) > 50_000 {
				t.Errorf("%s %.60s: %d bytes: %.300s", c.Tool, c.Arguments, len(sent), text)
			}
		}
		covered[c.Tool] = true
	}
	if len(covered) != len(agenttest.Calls) {
		t.Errorf("only these tools were tried: %v", covered)
	}
	if text, _ := agenttest.Ask(t, session, "get_site_inventory", `{}`); len(text) > 8000 {
		t.Errorf("a call without a limit gives %d bytes", len(text))
	}
	text, _ := agenttest.Ask(t, session, "get_page_detail", `{"url":"/`+strings.Repeat("x", 100_000)+`"}`)
	if len(text) > 1000 {
		t.Errorf("an error repeats %d bytes of its argument", len(text))
	}
}

func TestAChangeOrATopicOfThousandsOfPagesIsPaged(t *testing.T) {
	const pages = 2000
	store := memory.New()
	for _, brand := range []string{"Old Mill", "New Mill"} {
		routes := testsite.Routes{"/": testsite.Links(testsite.Paths(pages)...)}
		for i, path := range testsite.Paths(pages) {
			subject := []string{"flour yeast dough oven", "soil seeds compost weeds"}[min(i%4, 1)]
			routes[path] = testsite.HTML(fmt.Sprintf(`<title>%s item%d | %s</title><main><p>%[1]s item%[2]d</main>`, subject, i, brand))
		}
		must(t, tryCrawl(t, store, "kitchen.example", origin, sitewalk.Options{MaxPages: sitewalk.NoLimit}, routes))
	}
	session := connect(t, store, agent.Config{})
	for _, row := range []struct {
		call
		least float64
	}{
		{call{Tool: "get_changes", Arguments: `{}`}, 1}, {call{Tool: "get_changes", Arguments: `{"entry":1}`}, pages},
		{call{Tool: "get_topical_map", Arguments: `{}`}, 1}, {call{Tool: "get_topical_map", Arguments: `{"topic":1}`}, pages / 2},
	} {
		for limit, most := range map[int]int{0: 17_000, 1_000_000: 50_000} {
			c := with(row.call, fmt.Sprintf(`"limit":%d`, limit))
			text, result := agenttest.Ask(t, session, c.Tool, c.Arguments)
			sent, err := json.Marshal(result)
			must(t, err)
			fields, _ := result.StructuredContent.(map[string]any)
			if total, _ := fields["total"].(float64); len(sent) > most ||
				total < row.least || (fields["next_offset"] != nil) != (row.least > 1) {
				t.Errorf("%s %s: %d bytes, of a total of %v: %.300s", c.Tool, c.Arguments, len(sent), total, text)
			}
		}
	}
}

func TestPagesThatEndEarlyLoseNothing(t *testing.T) {
	tools := agent.New(crawlBloated(t), agent.Config{})
	seen := map[string]int{}
	in := agent.InventoryInput{Window: agent.Window{Limit: 100}}
	for range bloatedPages {
		result, err := tools.GetSiteInventory(t.Context(), in)
		must(t, err)
		for _, page := range result.Pages {
			seen[page.URL]++
			if len(page.Title) > 500 || page.URL != origin+"/" && !strings.HasSuffix(page.Title, "…") {
				t.Errorf("a title is not cut: %s", page.Title)
			}
		}
		in.Offset = result.NextOffset
		if in.Offset == 0 {
			break
		}
	}
	want := map[string]int{origin + "/": 1}
	for i := range bloatedPages {
		want[origin+bloatedPath(i)] = 1
	}
	if !cmp.Equal(want, seen) {
		t.Errorf("paging gave %d URLs, or not each of the %d once and whole", len(seen), len(want))
	}
}

func TestPagingGivesEachToolsWholeList(t *testing.T) {
	session := connect(t, kitchen(t), agent.Config{})
	for _, row := range [][3]string{
		{"get_site_inventory", `{}`, "pages"}, {"search_site_content", `{"query":"flour"}`, "hits"},
		{"semantic_search", `{"query":"flour"}`, "hits"},
		{"find_similar_pages", `{"url":"/bread"}`, "hits"}, {"get_inbound_links", `{"url":"/"}`, "links"},
		{"get_outbound_links", `{"url":"/"}`, "links"},
		{"find_orphan_pages", `{}`, "pages"}, {"audit_anchor_text", `{}`, "problems"}, {"suggest_internal_links", `{}`, "suggestions"},
		{"get_topical_map", `{}`, "topics"}, {"get_site_facts", `{}`, "facts"},
		{"get_changes", `{}`, "entries"}, {"get_findings", `{}`, "causes"},
		{"search_page_source", `{"pattern":"flour"}`, "pages"}, {"extract_values", `{"expr":"h1"}`, "values"},
	} {
		list := func(limit int) (items []any) {
			for offset := 0.0; len(items) < 100; {
				c := with(call{Tool: row[0], Arguments: row[1]}, fmt.Sprintf(`"limit":%d,"offset":%v`, limit, offset))
				_, result := agenttest.Ask(t, session, c.Tool, c.Arguments)
				fields := result.StructuredContent.(map[string]any)
				items = append(items, fields[row[2]].([]any)...)
				offset, _ = fields["next_offset"].(float64)
				if offset == 0 {
					if fields["total"] != float64(len(items)) || items == nil {
						t.Errorf("%s: the total is %v, after %d items", c.Tool, fields["total"], len(items))
					}
					break
				}
			}
			return items
		}
		if diff := cmp.Diff(list(100), list(1)); diff != "" {
			t.Errorf("%s (-at once +one at a time):\n%s", row[0], diff)
		}
	}
}

func TestTextIsPagedBetweenCharacters(t *testing.T) {
	whole := strings.Repeat("自転車の修理 & repairs ", 800) + "end"
	store := memory.New()
	routes := testsite.Routes{
		"/":     testsite.HTML(`<meta charset="utf-8"><link rel="next" href="/long"><p>` + whole),
		"/long": testsite.HTML(strings.Repeat("word ", 9000)),
	}
	must(t, tryCrawl(t, store, "kitchen.example", origin, sitewalk.Options{MaxTextBytes: 32 << 10}, routes))
	tools := agent.New(store, agent.Config{})
	for _, limit := range []int{0, 101, 1 << 30} {
		in, read := agent.DetailInput{URL: "/", Limit: limit}, ""
		for range 1000 {
			result, err := tools.GetPageDetail(t.Context(), in)
			must(t, err)
			read += result.Text
			if !utf8.ValidString(result.Text) || *result.Total != len(whole) || result.TextCut {
				t.Fatalf("at %d: %+v", in.Offset, result)
			}
			in.Offset = result.NextOffset
			if in.Offset == 0 {
				break
			}
		}
		if read != whole {
			t.Errorf("with a limit of %d, %d bytes of %d were read", limit, len(read), len(whole))
		}
	}
	within, err := tools.GetPageDetail(t.Context(), agent.DetailInput{URL: "/", Offset: 4, Limit: 1})
	must(t, err)
	if within.Text != "転" || within.NextOffset != 6 {
		t.Errorf("from within a character: %q, and then %d", within.Text, within.NextOffset)
	}
	long, err := tools.GetPageDetail(t.Context(), agent.DetailInput{URL: "/long"})
	must(t, err)
	if !long.TextCut || len(long.Text) > 4000 {
		t.Errorf("a page that is longer than what was kept: cut is %t, with %d bytes", long.TextCut, len(long.Text))
	}
}
