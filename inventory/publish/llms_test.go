package publish_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/publish"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestLLMsTxtSharesItsLimitAmongSections(t *testing.T) {
	routes := testsite.Routes{
		"/guides/":   page("How-to guides", `<meta name="description" content="Step by step.">`, prose("guides")),
		"/guides/a":  page("Glue", "", "<p>By Ann</p>"+prose("glue")),
		"/2024/one":  page("One", "", prose("ones")),
		"/2024/two":  page("Two", "", prose("twos")),
		"/2025/six":  page("Six", "", prose("sixes")),
		"/2025/ten":  page("Ten", "", prose("tens")),
		"/hidden":    page("Hidden", `<meta name="robots" content="noindex">`, prose("secrets")),
		"/bienvenue": testsite.HTML(`<html lang="fr"><title>Bienvenue | Acme</title><p>Bonjour à tous.</p>`),
	}
	for i := range 12 {
		routes[fmt.Sprintf("/spare-parts/%c", 'a'+i)] = page(fmt.Sprint("Cog ", i), "", prose(fmt.Sprint("cog ", i)))
	}
	routes["/"] = page("Home", `<meta name="description" content="We make things.">`, menu(slices.Sorted(maps.Keys(routes))...))
	store := memory.New()
	file, err := publish.NewLLMsTxt(t.Context(), store, crawl(t, store, sitewalk.Options{}, routes), publish.LLMsOptions{MaxLinks: 13})
	must(t, err)
	sizes := map[string]int{}
	var guides []publish.Link
	for _, section := range file.Sections {
		sizes[section.Name] = len(section.Links)
		if section.Name == "How-to guides" {
			guides = section.Links
		}
	}
	want := map[string]int{"Pages": 1, "Posts": 4, "How-to guides": 2, "Spare parts": 5, "Optional": 1}
	if !maps.Equal(sizes, want) || file.Name != "Acme" || file.Description != "We make things." || file.Unlisted != 7 {
		t.Errorf("%d are unlisted from\n%s", file.Unlisted, file.Markdown())
	}
	const glue = "This is all that we know about glue, and it took us many years to learn so much of glue."
	wantGuides := []publish.Link{
		{URL: origin + "/guides/", Title: "How-to guides", Note: "Step by step."},
		{URL: origin + "/guides/a", Title: "Glue", Note: glue},
	}
	if !slices.Equal(guides, wantGuides) {
		t.Errorf("the guides are %+v", guides)
	}
}

func TestLLMsTxtFindsANameInBrackets(t *testing.T) {
	routes := testsite.Routes{}
	for _, path := range []string{"/", "/a", "/b"} {
		routes[path] = testsite.HTML("<title>Page " + path + " (Acme 17)</title>" + menu("/a", "/b") + prose(path))
	}
	store := memory.New()
	file, err := publish.NewLLMsTxt(t.Context(), store, crawl(t, store, sitewalk.Options{}, routes), publish.LLMsOptions{})
	must(t, err)
	if file.Name != "Acme 17" {
		t.Errorf("the name is %q", file.Name)
	}
}

func TestLLMsTxtKeepsTextAsText(t *testing.T) {
	file := &publish.LLMsTxt{Name: "C #", Description: "1. a\n\n## b", Sections: []publish.Section{{Name: "<b>", Links: []publish.Link{
		{URL: origin + "/a_(b)?c&copy;", Title: "x](y) \\", Note: "![i](j) *k* _l_ snake_case &amp; R&D `m`"},
	}}}}
	want := "# C \\#\n\n> 1\\. a ## b\n\n## \\<b>\n\n" +
		"- [x&#93;(y) \\\\](https://example.com/a_%28b%29?c&amp;copy;): " +
		"!&#91;i&#93;(j) \\*k\\* \\_l\\_ snake_case \\&amp; R&D \\`m\\`\n"
	if got := file.Markdown(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
