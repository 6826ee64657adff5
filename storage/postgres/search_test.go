package postgres

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The index in memory has none of a tsvector's limits.
func TestSearchRanksAsInMemoryBeyondTheLimitsOfATsvector(t *testing.T) {
	var distinct, bulky strings.Builder
	for i := range 2 * maxPosition {
		fmt.Fprintf(&distinct, "w%d ", i)
		fmt.Fprintf(&bulky, "%060d ", i)
	}
	var batch storage.Batch
	var inMemory fulltext.Index
	for i, content := range [][3]string{
		{"Bell", "", strings.Repeat("the bell ", 1000) + "the end"},
		{"", "the", "end " + distinct.String() + "bell lamp"},
		{"", "", bulky.String() + "the lamp"},
		{"Red", "lamp", "bell"}, {"Red", "lamp", "bell"}, {"C++", "東京", "red lamp"}, {"", "", ""},
	} {
		text := storage.Blob{Hash: codec.Name([]byte(content[2])), Kind: storage.BlobText, Data: []byte("opaque"), Text: content[2]}
		page := storage.Page{
			URL: fmt.Sprint(i), Outcome: storage.OutcomeOK, Title: content[0], H1: content[1], Blobs: storage.PageBlobs{Text: text.Hash},
		}
		batch.Blobs = append(batch.Blobs, text)
		batch.Pages = append(batch.Pages, page)
		inMemory.Add(&page, content[2])
	}
	store := open(t, pgtest.Pool(t))
	commit(t, store, batch)
	for _, typed := range []string{
		`bell`, `"the end"`, `"bell the"`, `"bell lamp"`, `"red lamp"`, `"the lamp" bell`, `c++ 東京 red`, `w32000`,
		`"w16378 w16379 w16380 w16381 w16382 w16383 w16384 w16385"`, fmt.Sprintf("%060d", 30_000),
	} {
		query := storage.TextQuery{Phrases: fulltext.Parse(typed).Phrases(), Limit: 10}
		got, err := store.SearchText(t.Context(), site, 1, query)
		check(t, err)
		equal(t, typed, got, inMemory.Search(query))
		if len(got) == 0 {
			t.Errorf("%s finds nothing", typed)
		}
	}
}

func TestATextOfAnEarlierBatchIsIndexedUnderANewTitle(t *testing.T) {
	store := open(t, pgtest.Pool(t))

	crawl(t, store, testsite.New(t, testsite.Routes{"/": testsite.HTML("<title>Old</title><p>handlebar")}))
	pages, err := store.Pages(t.Context(), site, 1, everything)
	check(t, err)
	commit(t, store, storage.Batch{
		Pages: []storage.Page{{URL: "later", Outcome: storage.OutcomeOK, Title: "Later", Blobs: pages[0].Blobs}},
	})
	found, err := store.SearchText(t.Context(), site, 1,
		storage.TextQuery{Phrases: fulltext.Parse(`"later" "handlebars"`).Phrases(), Limit: 9})
	if err != nil || len(found) != 1 || found[0].URL != "later" {
		t.Errorf("found %v, error %v", found, err)
	}
}
