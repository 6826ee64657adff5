package inventory_test

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// labelledQuery is a line of testdata/postgres-queries.tsv.
type labelledQuery struct {
	set, kind, text string
	answers         []string
}

func (f *fixture) readTable(name string) (rows [][]string) {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	f.must(err)
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(line, "#") {
			rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
		}
	}
	return rows
}

func readQueries(f *fixture) (queries []labelledQuery) {
	for _, row := range f.readTable("postgres-queries.tsv") {
		queries = append(queries, labelledQuery{row[0], row[1], row[2], strings.Fields(row[3])})
	}
	return queries
}

func (f *fixture) crawlManual(variable string) *archive.Crawl {
	manual := testsite.RealSite(f.T, variable)
	crawler, err := sitewalk.New(f.store, sitewalk.Options{AllowPrivate: true})
	f.must(err)
	crawl, err := crawler.Crawl(f.Context(), manual)
	f.must(err)
	return crawl
}

func TestRecallOnThePostgreSQLManual(t *testing.T) {
	f := newFixture(t, openSQLite(t))
	crawl := f.crawlManual("SITEWALK_POSTGRES_MANUAL")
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

// It prints only totals, so that the blind set stays so.
func TestTheFirstFivePassagesHaveTheAnswer(t *testing.T) {
	python, postgres := newFixture(t, openSQLite(t)), newFixture(t, openSQLite(t))
	fixtures := map[string]*fixture{"python": python, "postgres": postgres}
	crawls := map[string]*archive.Crawl{
		"python": python.crawlManual("SITEWALK_PYTHON_MANUAL"), "postgres": postgres.crawlManual("SITEWALK_POSTGRES_MANUAL"),
	}
	for _, set := range []string{"tuning", "blind"} {
		questions, answered := python.readTable("questions-"+set+".tsv"), map[string]int{}
		for _, row := range questions {
			site, depth, question, answer := row[0], row[1], row[2], row[4]
			if fixtures[site].answers(crawls[site], question, answer) {
				answered[depth]++
			}
		}
		total := answered["deep"] + answered["shallow"]
		t.Logf("%s set: %d of %d answered, of which %d deep in their pages", set, total, len(questions), answered["deep"])
		if set == "blind" && 5*total < 4*len(questions) {
			t.Errorf("less than 80%% of the %s set is answered", set)
		}
	}
	hits := python.searchPassages(crawls["python"], inventory.SearchText, `"os.makedirs"`)
	if len(hits) == 0 || !strings.HasSuffix(hits[0].Link, "/library/os.html#os.makedirs") {
		t.Errorf(`"os.makedirs" finds %q`, passageLinks(hits))
	}
}

func (f *fixture) answers(crawl *archive.Crawl, question, answer string) bool {
	hits, err := f.SearchPassages(f.Context(), crawl, inventory.Query{Text: question, Window: inventory.Window{Limit: 5}})
	f.must(err)
	return slices.ContainsFunc(hits, func(hit inventory.PassageHit) bool {
		return strings.Contains(strings.Join(strings.Fields(hit.Text), " "), answer)
	})
}
