package postgres

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// documentedSQL returns the example in the PostgreSQL section of the docs that has a word, for the tests' site.
func documentedSQL(t *testing.T, word string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/reference/storage.md")
	check(t, err)
	_, section, _ := strings.Cut(string(page), "## PostgreSQL")
	for _, rest := range strings.Split(section, "```sql")[1:] {
		if example, _, _ := strings.Cut(rest, "```"); strings.Contains(example, word) {
			return strings.ReplaceAll(example, "example.com", site)
		}
	}
	t.Fatalf("docs/reference/storage.md has no example with %s", word)
	return ""
}

func TestViewsAnswerPlainSQL(t *testing.T) {
	pool := pgtest.Pool(t)
	crawl(t, open(t, pool), testsite.New(t, testsite.Routes{
		"/":      testsite.HTML(`<title>Start</title><a href=/old>1</a><a href=/lost>2</a><a rel=ugc href=//other.test/>3</a>`),
		"/old":   testsite.Redirect("/about"),
		"/about": testsite.HTML(`<title>About</title><a href=/>home</a>`),
	}))
	for statement, want := range map[string][]string{
		`SELECT concat_ws(' ', site, crawl, state, complete, pages, ` +
			`record ->> 'home') FROM sitewalk.crawls WHERE finished_at >= started_at`: {
			"example.test 1 finished t 2 https://example.test/",
		},
		`SELECT concat_ws('|', substr(final_url, 21), outcome, redirects, title, depth, broken_links) FROM sitewalk.pages ORDER BY url`: {
			`/|ok|0|Start|0|["https://example.test/lost"]`, "/about|ok|0|About|1|[]", "/lost|broken|0||[]", "/about|redirect|1||[]",
		},
		`SELECT target FROM sitewalk.links WHERE nofollow`: {"https://other.test/"},
		`SELECT count(*) FROM sitewalk.links`:              {"4"},
		documentedSQL(t, "sitewalk.links"):                 {"https://example.test/"},
	} {
		equal(t, statement, query(t, pool, statement), want)
	}
}

func TestARecrawlAddsNoContentAndDeletingLeavesNoRow(t *testing.T) {
	pool := pgtest.Pool(t)
	store, served := open(t, pool), testsite.New(t, testsite.Tree(100, 5))
	rows := func(tables ...string) map[string]string {
		counts := map[string]string{}
		for _, table := range tables {
			if n := query(t, pool, "SELECT count(*) FROM sitewalk."+table)[0]; n != "0" {
				counts[table] = n
			}
		}
		return counts
	}
	crawl(t, store, served)
	check(t, store.PutVectors(t.Context(), site, 1, "m", []storage.Vector{{Hash: "a", Values: []float32{1}}}))
	shared := []string{"blobs", "urls"}
	before := rows(shared...)
	crawl(t, store, served)
	equal(t, "rows after a recrawl", rows(shared...), before)
	check(t, archive.New(store).DeleteCrawl(t.Context(), site, 1))
	equal(t, "rows after deleting the first", rows(shared...), before)
	check(t, archive.New(store).DeleteSite(t.Context(), site))
	execute(t, pool, `DELETE FROM sitewalk.documents WHERE site LIKE 'sitewalk/%'`) // What is known of hosts belongs to no site.
	equal(t, "rows after deleting the site", rows(query(t, pool, `SELECT tablename FROM pg_tables WHERE schemaname = 'sitewalk'`)...),
		map[string]string{"sitewalk_format": "1"})
}

func TestEmbeddingsMoveToPgvectorOnceItIsThere(t *testing.T) {
	pool := pgtest.Pool(t)
	early, want := open(t, pool), map[storage.Hash][]float32{}
	commit(t, early, storage.Batch{})
	put := func(hash storage.Hash, values ...float32) {
		t.Helper()
		want[hash] = values
		check(t, early.PutVectors(t.Context(), site, 1, "my-model", []storage.Vector{{Hash: hash, Values: values}}))
		got, err := early.Vectors(t.Context(), site, "my-model", slices.Collect(maps.Keys(want)))
		check(t, err)
		equal(t, "vectors", got, want)
	}
	wantType := func(want string) {
		t.Helper()
		open(t, pool)
		equal(t, "type", query(t, pool, `SELECT DISTINCT pg_typeof(embedding)::text FROM sitewalk.page_embeddings`), []string{want})
	}
	put("a", 1, 0.1)
	put("oversized", slices.Repeat([]float32{0.3}, maxDimensions+1)...)
	wantType("real[]")

	installPgvector(t, pool)
	execute(t, pool, `CREATE VIEW mine AS SELECT embedding FROM sitewalk.page_embeddings`)
	wantType("real[]")
	execute(t, pool, `DROP VIEW mine`)
	wantType(`"Extensions".vector`)
	put("b", 0.1, 1)
	equal(t, "the nearest", query(t, connect(t, pool.Config().ConnString(), func(config *pgxpool.Config) {
		config.ConnConfig.RuntimeParams["search_path"] = `"Extensions"`
	}), documentedSQL(t, "<=>")), []string{"b", "a"})
	put("largest", slices.Repeat([]float32{0.7}, maxDimensions)...)
	put("also oversized", slices.Repeat([]float32{0.9}, maxDimensions+1)...)
}
