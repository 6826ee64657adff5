package agent_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/agenttest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

var kneading = strings.Repeat("Fold the dough over and press it down. ", 30)

// manual stores a site of one page, which has sections.
func manual(t *testing.T, options sitewalk.Options) storage.Storage {
	store := memory.New()
	must(t, tryCrawl(t, store, "kitchen.example", origin, options, testsite.Routes{"/": testsite.HTML(
		`<title>Bread</title><meta name="author" content="Ann Lee"><meta name="date" content="2026-03-04"><nav><h2>Menu</h2></nav>
		<main><h1>Bread</h1><p>All that a beginner has to know about a <b>plain</b> loaf.
		<h2 id="mixing">Mixing</h2><p>Stir the flour into the water.<h3 id="kneading">Kneading</h3><p>` + kneading + `Then rest it.
		<h2 id="baking">Baking</h2><p>Give it an hour in a hot oven.</main>`)}))
	return store
}

func TestAPageIsReadAsMarkdownBySectionOrByWords(t *testing.T) {
	session := connect(t, manual(t, sitewalk.Options{}), agent.Config{})
	for arguments, want := range map[string]string{
		`{"url":"/"}`:                         `"author":"Ann Lee","published":"2026-03-04T00:00:00Z","text":"# Bread\n*a **plain** loaf`,
		`{"url":"/","part":"headings"}`:       `"total":5,"heading_count":5,*"Menu"},{"level":1,*"text":"Mixing","anchor":"mixing"}`,
		`{"url":"/","section":"mixing"}`:      `"section":"Mixing","text":"## Mixing\n*### Kneading*Then rest it."`,
		`{"url":"/#baking"}`:                  `"section":"Baking","text":"## Baking\n`,
		`{"url":"/#bakin"}`:                   `"text":"# Bread\n*"unknown":"the text starts at the top*(#baking)`,
		`{"url":"/#baking","find":"resting"}`: `"total":1,*"found":[{"link":"/#kneading","headings":["Bread",*rest it.`,
		`{"url":"/","find":"zeppelin"}`:       `"complete":true,"total":0,*"found":[]`,
		`{"url":"/","whole_text":true}`:       `"text":"Menu\nBread\n*a plain loaf`,
	} {
		call{Tool: "get_page_detail", Arguments: arguments, Want: []string{want}}.Check(t, session, origin, false)
		if text, _ := agenttest.Ask(t, session, "get_page_detail", arguments); strings.Count(text, "Then rest it") > 1 {
			t.Errorf("%s sends its text twice: %s", arguments, text)
		}
	}
}

func TestAMissingSectionIsExplainedEvenUnderAScope(t *testing.T) {
	tools := agent.New(manual(t, sitewalk.Options{}), agent.Config{Scope: agent.Sites("kitchen.example")})
	_, err := tools.GetPageDetail(t.Context(), agent.DetailInput{URL: "/", Section: "knead"})
	if !errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), `the nearest: "Kneading" (#kneading)`) {
		t.Errorf("got %v", err)
	}
}

func TestAReadingOfCutTextSaysSo(t *testing.T) {
	session := connect(t, manual(t, sitewalk.Options{MaxTextBytes: 1024}), agent.Config{})
	call{
		Tool: "get_page_detail", Arguments: `{"url":"/","find":"oven"}`, Want: []string{`"complete":false,*goes on beyond*"found":[]`},
	}.Check(t, session, origin, false)
	call{
		Tool: "get_page_detail", Arguments: `{"url":"/","part":"headings"}`, Want: []string{`{"level":2,"text":"Baking"}`},
	}.Check(t, session, origin, false)
	call{
		Tool: "get_page_detail", Arguments: `{"url":"/","section":"baking"}`, Want: []string{"in the part of its text that the crawl kept"},
	}.Check(t, session, origin, true)
}

func TestASearchGivesWholePassagesWithTheirLinks(t *testing.T) {
	session := connect(t, manual(t, sitewalk.Options{}), agent.Config{})
	for _, tool := range []string{"search_site_content", "semantic_search"} {
		call{Tool: tool, Arguments: `{"query":"fold the dough"}`, Want: []string{
			`"hits":[{"url":"/","title":"Bread","depth":0,*"link":"/#kneading","headings":["Bread","Mixing","Kneading"]`,
			kneading + "Then rest it.",
		}}.Check(t, session, origin, false)
	}
}

func TestASearchSaysWhenItFallsBackOnOtherWords(t *testing.T) {
	session := connect(t, manual(t, sitewalk.Options{}), agent.Config{})
	for _, typed := range []string{"begi", "beginmer"} {
		call{
			Tool: "search_site_content", Arguments: `{"query":"` + typed + `"}`,
			Want: []string{`"shortfall":"no page has \"` + typed + `\"*beginner*"hits":[{"url":"/"`},
		}.Check(t, session, origin, false)
	}
}
