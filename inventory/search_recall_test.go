package inventory_test

import (
	"encoding/csv"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

// labelledQuery is a line of testdata/postgres-queries.tsv.
type labelledQuery struct {
	set, kind, text string
	answers         []string
}

func readQueries(f *fixture) (queries []labelledQuery) {
	file, err := os.Open("testdata/postgres-queries.tsv")
	f.must(err)
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma, reader.Comment = '\t', '#'
	rows, err := reader.ReadAll()
	f.must(err)
	for _, row := range rows {
		queries = append(queries, labelledQuery{row[0], row[1], row[2], strings.Fields(row[3])})
	}
	return queries
}

func TestRecallOnThePostgreSQLManual(t *testing.T) {
	manual := testsite.RealSite(t, "SITEWALK_POSTGRES_MANUAL")
	f := newFixture(t, openSQLite(t))
	crawler, err := sitewalk.New(f.store, sitewalk.Options{AllowPrivate: true})
	f.must(err)
	crawl, err := crawler.Crawl(t.Context(), manual)
	f.must(err)
	queries, sets := readQueries(f), []string{"test"}
	if testing.Verbose() { // They take ten times as long.
		sets = append(sets, "tuning", "blind")
	}
	for _, set := range sets {
		for _, mode := range []inventory.SearchMode{inventory.SearchText, inventory.SearchSemantic, inventory.SearchHybrid} {
			asked, found := map[string]int{}, map[string]int{}
			for _, query := range queries {
				if query.set != set {
					continue
				}
				hits, err := f.Search(t.Context(), crawl, inventory.Query{Text: query.text, Mode: mode, Window: inventory.Window{Limit: 5}})
				f.must(err)
				asked[query.kind]++
				if slices.ContainsFunc(hits, func(hit inventory.Hit) bool {
					return slices.Contains(query.answers, strings.TrimSuffix(path.Base(hit.URL), ".html"))
				}) {
					found[query.kind]++
				}
			}
			recall := float64(found["direct"]+found["paraphrase"]) / float64(asked["direct"]+asked["paraphrase"])
			t.Logf("%s set, %s: recall at 5 is %.2f; %d of %d direct queries and %d of %d paraphrases",
				set, mode, recall, found["direct"], asked["direct"], found["paraphrase"], asked["paraphrase"])
			if mode != inventory.SearchSemantic && 10*found["direct"] < 9*asked["direct"] {
				t.Errorf("%s search answers only %d of the %s set's %d direct queries", mode, found["direct"], set, asked["direct"])
			}
			if set == "test" && mode == inventory.SearchHybrid && !(recall >= 0.85) {
				t.Errorf("hybrid recall at 5 is %.2f, want 0.85 or more", recall)
			}
		}
	}
}
