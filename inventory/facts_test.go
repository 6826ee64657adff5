package inventory_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// hrefs writes a link to each path, with the path as its text.
func hrefs(paths ...string) (html string) {
	for _, path := range paths {
		html += fmt.Sprintf(`<a href="%s">%[1]s</a> `, path)
	}
	return html
}

// series returns a prefix with each number from 1 to n.
func series(prefix string, n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprint(prefix, i+1))
	}
	return paths
}

func jsonLD(data string) string { return `<script type="application/ld+json">` + data + `</script>` }

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	for i := range got {
		got[i] = strings.TrimSpace(strings.ReplaceAll(got[i], origin, ""))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func (f *fixture) factLines(crawl *archive.Crawl, kinds ...inventory.FactKind) (lines []string) {
	f.Helper()
	sheet, err := f.Facts(f.Context(), crawl, inventory.FactOptions{Kinds: kinds})
	f.must(err)
	for _, fact := range sheet.Facts {
		lines = append(lines, fmt.Sprintf("%s %d %s", fact.Value, fact.Pages, fact.Label))
	}
	return lines
}

func TestSectionsFitTheShapeOfTheSite(t *testing.T) {
	for name, test := range map[string]struct {
		paths [][]string
		want  []string
	}{
		"folders, with a front page that has no slash": {
			[][]string{series("/blog/", 3), series("/shop/", 3), {"/blog", "/about", "/lone/page"}}, []string{"/blog/ 4 Blog", "/shop/ 3"},
		},
		"under one folder": {
			[][]string{series("/docs/api/", 3), series("/docs/guide/", 2)}, []string{"/docs/ 5", "/docs/api/ 3", "/docs/guide/ 2"},
		},
		"language folders, of which the homepage's is divided": {
			[][]string{
				series("/en/news/", 2), series("/de/news/", 3), series("/fr/news/", 2),
			}, []string{"/de/ 3", "/en/ 2", "/en/news/ 2", "/fr/ 2"},
		},
		"flat, with names in common": {
			[][]string{series("/sql-", 6), series("/app_", 5), series("/the-", 5), series("/few-", 2)}, []string{"/sql-* 6", "/app_* 5"},
		},
		"flat, without": {[][]string{Paths(6)}, []string{"/ 7"}},
		"two hosts":     {[][]string{Paths(2), series("https://help.example.com/", 2)}, []string{"/ 3", "https://help.example.com/ 2"}},
	} {
		t.Run(name, func(t *testing.T) {
			f, routes, all := newFixture(t, memory.New()), Routes{}, ""
			for _, paths := range test.paths {
				for _, path := range paths {
					routes[path], all = HTML("<p>Text"), all+hrefs(path)
					if strings.Contains(path, "/news/") {
						routes[path] = HTML(`<html lang="` + path[1:3] + `">`)
					}
				}
			}
			routes["/"], routes["/blog"] = HTML(`<html lang="en">`+all), HTML("<title>Blog</title>")
			wantLines(t, f.factLines(f.crawl(routes), inventory.FactSection), test.want...)
		})
	}
}

func TestHubsLeadByTheirOwnLinks(t *testing.T) {
	posts, wares := series("/blog/", 6), series("/shop/", 6)
	menu := "<div>" + hrefs("/blog/", "/shop/", "/essay", "/all") + hrefs(wares...) + "</div>"
	f := newFixture(t, memory.New())
	routes := Routes{
		"/blog/": HTML("<title>Blog</title>" + menu + hrefs(posts...) + strings.Repeat("teaser ", 600)),
		"/essay": HTML(menu + hrefs(posts...) + strings.Repeat("word ", 600)),
		"/all":   HTML(menu + "<main>" + hrefs(posts[:3]...) + hrefs(series("/news/", 3)...)),
	}
	for _, path := range slices.Concat(posts, wares, series("/news/", 3), []string{"/", "/shop/"}) {
		routes[path] = HTML(menu)
	}
	wantLines(t, f.factLines(f.crawl(routes), inventory.FactHub), "/blog/ 6 Blog")
}

func TestPageTypesNeedPlainEvidence(t *testing.T) {
	for _, test := range []struct{ path, html, want string }{
		{"/de/", `<html lang="de">`, "home"},
		{"/it/", `<html lang="en">`, ""},
		{"/pages/contact-us.html", "", "contact"},
		{"/docs/contact", "", ""},
		{"/privacy/", jsonLD(`{"@type":"Article","headline":"Privacy"}`), "legal"},
		{"/a", jsonLD(`{"@type":"BlogPosting","headline":"A"}`), "article"},
		{"/a", jsonLD(`[{"@type":"BlogPosting","headline":"A"},{"@type":"BlogPosting","headline":"B"}]`), "listing"},
		{"/a", jsonLD(`{"@type":"Product","name":"A"}`), "product"},
		{"/a", jsonLD(`{"@type":"Review","itemReviewed":{"@type":"Product","name":"A"}}`), ""},
		{"/a", `<meta property="og:type" content="article">`, ""},
		{"/a", `<meta property="og:type" content="article"><meta property="article:published_time" content="2026-01-01">`, "article"},
		{"/a", hrefs(Paths(10)...), "listing"},
		{"/a", hrefs(Paths(10)...) + strings.Repeat("word ", 300), ""},
	} {
		f := newFixture(t, memory.New())
		crawl := f.crawl(Routes{"*": HTML("<p>Text"), "/": Links(test.path), test.path: HTML(test.html + "<p>Text")})
		sheet, err := f.Facts(t.Context(), crawl, inventory.FactOptions{Kinds: []inventory.FactKind{inventory.FactPageType}})
		f.must(err)
		got := ""
		for _, fact := range sheet.Facts {
			if slices.Contains(fact.Sources, origin+test.path) {
				got = fact.Value
			}
		}
		if got != test.want {
			t.Errorf("%s with %.80s is of type %q, want %q", test.path, test.html, got, test.want)
		}
	}
}

func TestADetailWrittenTwoWaysIsOneFact(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		crawl := f.crawl(Routes{
			"/": HTML(`<html lang="en_gb">` + hrefs("/a",
				"/b") + jsonLD(`{"@type":"Bakery","name":"Crumb","telephone":"+44 20 7946 0000","email":"mailto:Hi@Example.com",
				"address":"1 High Street, London, N1 1AA","openingHours":"Mo-Fr 09:00-17:00"}`)),
			"/a": HTML(`<html lang="EN-GB">` + hrefs("tel:020%207946%200000",
				"mailto:hi@example.com?subject=Hello", "mailto:?subject=Share", "tel:") +
				jsonLD(`{"@type":"Bakery","name":"Crumb","address":"1 High St, London","openingHours":"Monday to Friday 9am-5pm"}`)),
			"/b": HTML(hrefs("tel:02079460001") +
				jsonLD(`{"@type":"Event","name":"Fair","location":{"@type":"Place","address":"9 Park Road, Leeds"}}`)),
		})
		wantLines(f.T, f.factLines(crawl, inventory.FactPhone, inventory.FactEmail, inventory.FactAddress, inventory.FactHours),
			"+44 20 7946 0000 2 Crumb", "02079460001 1", "hi@example.com 2 Crumb",
			"1 High Street, London, N1 1AA 2 Crumb", "Mo-Fr 09:00-17:00 2 Crumb")
		wantLines(f.T, f.factLines(crawl, inventory.FactLanguage, inventory.FactSchemaType), "Bakery 2", "Event 1", "Place 1", "en-GB 2")
	})
}

func TestFactsAreBounded(t *testing.T) {
	f, routes := newFixture(t, memory.New()), Routes{"*": HTML(`<html lang="en">` + hrefs("/p7"))}
	routes["/"] = HTML(hrefs(Paths(7)...) + hrefs(series("/staff", 29)...))
	for i, path := range series("/staff", 29) { // One page gives only a few facts of a kind.
		routes[path] = HTML(hrefs(series(fmt.Sprintf("mailto:a%d@example.org", i), 7)...))
	}
	crawl := f.crawl(routes)
	sheet, err := f.Facts(t.Context(), crawl, inventory.FactOptions{Kinds: []inventory.FactKind{inventory.FactLanguage}})
	f.must(err)
	wantLines(t, sheet.Facts[0].Sources, "/p7", "/p1", "/p2", "/p3", "/p4")
	all, err := f.Facts(t.Context(), crawl, inventory.FactOptions{Kinds: []inventory.FactKind{inventory.FactEmail}})
	f.must(err)
	if len(sheet.Omitted) != 0 || len(all.Facts) != 200 || all.Omitted[inventory.FactEmail] != 3 || all.Facts[0].Crawl != crawl.ID {
		t.Errorf("got %d facts, with %v and %v omitted", len(all.Facts), sheet.Omitted, all.Omitted)
	}
}

// factsOnly serves documents, but neither pages nor writes.
type factsOnly struct{ storage.Storage }

func (factsOnly) Pages(context.Context, string, int64, storage.Range) ([]storage.Page, error) {
	return nil, errors.New("the pages were read")
}

type unwritableFacts struct{ storage.Storage }

func (unwritableFacts) PutDocuments(context.Context, []storage.Document) error {
	return errors.New("read-only")
}

func TestFactsAreStoredUntilTheCrawlIsDeleted(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		crawl := f.crawlWith(sitewalk.Options{MaxPages: 3}, Tree(9, 2))
		gathered, err := f.GatherFacts(f.Context(), crawl)
		f.must(err)
		loaded, err := inventory.New(factsOnly{f.store}, inventory.Config{}).Facts(f.Context(), crawl, inventory.FactOptions{})
		f.must(err)
		if diff := cmp.Diff(gathered, loaded); diff != "" || loaded.Complete || !strings.Contains(loaded.Unknown, "page limit") {
			f.Errorf("got %+v (-gathered +loaded):\n%s", loaded, diff)
		}
		f.must(archive.New(f.store).DeleteCrawl(f.Context(), crawl.Site, crawl.ID))
		if left, err := f.store.Documents(f.Context(),
			storage.DocumentQuery{Site: crawl.Site, Prefix: "sitewalk/facts", Limit: 1}); err != nil || len(left) > 0 {
			f.Errorf("after the crawl was deleted: %v, %v", left, err)
		}
	})
}

func TestFactsAnswerThoughTheyCannotBeStored(t *testing.T) {
	f, log := newFixture(t, memory.New()), new(bytes.Buffer)
	crawl := f.crawl(Tree(3, 2))
	f.Inventory = inventory.New(unwritableFacts{f.store}, inventory.Config{Logger: slog.New(slog.NewTextHandler(log, nil))})
	wantLines(t, f.factLines(crawl, inventory.FactPageType), "home 1")
	wantLines(t, f.factLines(crawl, inventory.FactSection), "/ 3 Page 0")
	if _, err := f.GatherFacts(t.Context(), crawl); err == nil || !strings.Contains(log.String(), "read-only") {
		t.Errorf("the pass gave %v, and the log has %q", err, log)
	}
	if _, err := f.Facts(t.Context(), crawl,
		inventory.FactOptions{Kinds: []inventory.FactKind{"fax"}}); !errors.Is(err, sitewalk.ErrInvalid) {
		t.Errorf("an unknown kind gave %v", err)
	}
}
