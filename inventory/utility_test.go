package inventory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// withLoginForms is the camping site with links from its homepage to login forms, whose URLs and text have a token.
func withLoginForms(token string) testsite.Routes {
	site := campingSite()
	routes := site.routes()
	var links string
	for i := range 20 {
		url := fmt.Sprintf("/gate.php?back=%s%d", token, i)
		links += `<a rel=nofollow href="` + url + `">Enter</a>`
		routes[url] = testsite.HTML(`<meta name=robots content=noindex><title>Enter</title><p>Your passphrase ` + token + `<a href="/">Home</a>`)
	}
	routes["/"] = testsite.HTML(`<title>Camp</title><a href="/tents">Tents</a><a href="/boots">Boots</a><a href="/stoves">Stoves</a>` + links)
	return routes
}

func TestUtilityPagesAreNoPartOfTheInventory(t *testing.T) {
	f := newFixture(t, memory.New())
	inv := inventory.New(f.store, inventory.Config{})
	first, second := f.crawl(withLoginForms("one")), f.crawl(withLoginForms("two"))
	if len(second.Summary.Families) == 0 {
		t.Fatal("the forms are no family")
	}
	var answers []any
	add := func(answer any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		answers = append(answers, answer)
	}
	add(inv.Search(t.Context(), second, inventory.Query{Text: "passphrase", Mode: inventory.SearchHybrid}))
	add(inv.Similar(t.Context(), second, "/", inventory.SimilarOptions{}))
	add(inv.Facts(t.Context(), second, inventory.FactOptions{}))
	add(inv.Anchors(t.Context(), second, inventory.AnchorOptions{}))
	add(inv.Orphans(t.Context(), second, inventory.OrphanOptions{}))
	for page, err := range inv.ContentSince(t.Context(), nil, second) {
		add(page.Content.URL, err)
	}
	for _, answer := range answers {
		if text := fmt.Sprintf("%+v", answer); strings.Contains(text, "gate.php") {
			t.Errorf("an answer names a utility page: %s", text)
		}
	}
	changes, err := inv.Changes(t.Context(), first, second)
	if err != nil {
		t.Fatal(err)
	}
	if len(changes.Entries) > 0 {
		t.Errorf("changes = %+v, want none", changes.Entries)
	}
}

func TestASubjectsArchiveIsAHubAndNoArchiveIsInATopic(t *testing.T) {
	routes, teasers := testsite.Routes{}, ""
	for i := range 8 {
		subject := []string{"tents canvas poles pegs", "boots leather laces soles"}[i%2]
		url, title := fmt.Sprintf("/2024/04/post-%c/", 'a'+i), fmt.Sprintf("Notes %c on %s", 'a'+i, subject)
		routes[url] = testsite.HTML("<title>" + title + "</title><h1>" + title + "</h1><p>" + strings.Repeat("We like "+subject+". ", 20+i))
		teasers += `<article><h2><a href="` + url + `">` + title + `</a></h2><p>We like ` + subject + `.</article>`
	}
	routes["/"] = testsite.Links("/2024/04/", "/category/gear/")
	routes["/2024/04/"] = testsite.HTML("<title>April 2024</title><h1>April 2024</h1>" + teasers)
	routes["/category/gear/"] = testsite.HTML("<title>Gear</title><h1>Gear</h1>" + teasers)
	f := newFixture(t, memory.New())
	crawl := f.crawl(routes)
	options := inventory.FactOptions{Kinds: []inventory.FactKind{inventory.FactHub}}
	sheet, err := inventory.New(f.store, inventory.Config{}).Facts(t.Context(), crawl, options)
	if err != nil {
		t.Fatal(err)
	}
	if len(sheet.Facts) != 1 || sheet.Facts[0].Label != "Gear" {
		t.Errorf("hubs = %+v, want only Gear", sheet.Facts)
	}
	topics := f.topics(crawl)
	hasArchive := func(topic inventory.Topic) bool {
		return slices.ContainsFunc(topic.Pages, func(page inventory.TopicPage) bool { return page.Archive })
	}
	if len(topics.Topics) == 0 || slices.ContainsFunc(topics.Topics, hasArchive) {
		t.Errorf("topics = %q, want some without archives", topicLines(topics))
	}
}
