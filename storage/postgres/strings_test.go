package postgres

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestACrawlOfDamagedPagesAndLongURLsIsStored(t *testing.T) {
	var noise strings.Builder
	for range 400 {
		noise.WriteString(rand.Text())
	}
	long, tooLong := "/"+noise.String()[:1900], "/"+noise.String()
	served := testsite.New(t, testsite.Routes{
		"/":     testsite.Links("/bad", "/bad%00%ff", long, tooLong, "https://other.test"+tooLong, "/away"),
		"/away": testsite.Redirect(tooLong),
		"*": testsite.HTML("<html lang='e\x00\xff'><title>a\x00b\xffc</title><link rel=canonical href='"+tooLong+"'><h1>\x00</h1>"+
			"<script type=application/ld+json>{\"@type\":\"A\\u0000\xff\"}</script>bell\x00 \xc3 "+noise.String(), "X-Odd: \xff"),
	})
	outcomes := func(store storage.Storage) (rows []string) {
		for page, err := range crawl(t, store, served).Pages(t.Context()) {
			check(t, err)
			rows = append(rows, fmt.Sprint(page.URL, page.FinalURL, page.Outcome, page.Title,
				page.Language, page.Canonical, page.SchemaTypes, page.Header["X-Odd"]))
		}
		return rows
	}
	equal(t, "pages", outcomes(open(t, pgtest.Pool(t))), outcomes(memory.New()))
}

func TestStringsThatPostgresCannotHold(t *testing.T) {
	const odd, stored = "a\x00\xff", "a\uFFFD\uFFFD"
	store, ctx := open(t, pgtest.Pool(t)), t.Context()
	commit(t, store, storage.Batch{Pages: []storage.Page{
		{
			URL: "a", Title: odd, Outcome: storage.OutcomeOK, Extracted: []storage.Extracted{{Value: []byte("\"\xff\"")}},
		}, {URL: "ab", H1: odd},
	}})
	pages, err := store.Pages(ctx, site, 1, everything)
	check(t, err)
	equal(t, "what is stored", []string{pages[0].Title, string(pages[0].Extracted[0].Value), pages[1].H1},
		[]string{stored, "\"\uFFFD\"", stored})

	for name, got := range map[string]result{
		"Sites":         resultOf(store.Sites(ctx, storage.Range{From: "\xff", Limit: 1})),
		"Crawls":        resultOf(store.Crawls(ctx, odd, 1, 1)),
		"Pages":         resultOf(store.Pages(ctx, site, 1, storage.Range{From: "ab\x00", Limit: 1})),
		"Queue":         resultOf(store.Queue(ctx, odd, 1, everything)),
		"LinkSources":   resultOf(store.LinkSources(ctx, site, 1, []string{odd})),
		"Documents":     resultOf(store.Documents(ctx, storage.DocumentQuery{Site: site, Prefix: odd, Limit: 1})),
		"all Documents": resultOf(store.Documents(ctx, storage.DocumentQuery{FromSite: odd, FromKey: odd, Limit: 1})),
	} {
		if got != (result{}) {
			t.Errorf("%s found %d, error %v", name, got.items, got.err)
		}
	}
}

type result struct {
	items int
	err   error
}

func resultOf[T any](items []T, err error) result { return result{len(items), err} }

func TestBoundsAreTheNextStorableStrings(t *testing.T) {
	const none = "none"
	for _, test := range []struct {
		bound func(string) *string
		cases map[string]string
	}{
		{lowerBound, map[string]string{
			"": "", "é\uFFFD": "é\uFFFD", "a\x00z": "a\x01", "a\x80": "a\u0080",
			"a\xc3": "aÀ", "a\xed\xa0\x80": "a\ue000", "a\xff": "b", "\xff": none,
		}},
		{pastPrefix, map[string]string{"a/": "a0", "\ud7ff": "\ue000", "a\U0010ffff": "b", "\U0010ffff": none, "": none}},
	} {
		for from, want := range test.cases {
			equal(t, fmt.Sprintf("the bound for %q", from), *cmp.Or(test.bound(from), new(none)), want)
		}
	}
}
