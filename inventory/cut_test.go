package inventory_test

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// longMenu is past 32 KiB of text, and adds nothing to a page's count of words.
var longMenu = "<nav>" + strings.Repeat("<p>felt and straw</p>", 3000) + "</nav>"

func TestAnAnswerFromCutTextSaysSo(t *testing.T) {
	const cut = "the crawl kept only the first 32,768 bytes of the text of 1 page, such as " + origin + "/long"
	routes := testsite.Routes{
		"/":      testsite.HTML(pageOn("Shop", "/long", "/heavy")),
		"/long":  testsite.HTML("<title>Long</title>" + longMenu + "<p>zeppelin"),
		"/heavy": testsite.HTML(pageOn("Heavy") + "<script>" + longMenu + "</script>"),
	}
	for limit, want := range map[int]string{32 << 10: cut, 0: ""} {
		f := newFixture(t, memory.New())
		crawl := f.crawlWith(sitewalk.Options{MaxTextBytes: limit}, routes)
		unsearched, err := f.Unsearched(t.Context(), crawl, inventory.Query{Text: "zeppelin"})
		f.must(err)
		links, err := f.SuggestLinks(t.Context(), crawl, inventory.SuggestOptions{})
		f.must(err)
		facts, err := f.Facts(t.Context(), crawl, inventory.FactOptions{})
		f.must(err)
		if unsearched != want || links.CutText != want || facts.Unknown != want {
			t.Errorf("search says %q, suggestions %q and facts %q; want %q", unsearched, links.CutText, facts.Unknown, want)
		}
		page, err := f.Detail(t.Context(), crawl, "/long", inventory.DetailOptions{})
		f.must(err)
		if page.TextCut != (want != "") {
			t.Errorf("with the limit %d, TextCut is %t", limit, page.TextCut)
		}
	}
}

func TestAQueryThatIsCutSaysSo(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(hatShop().routes())
	for query, isCut := range map[string]bool{
		strings.Repeat("hat ", 32): false, strings.Repeat("hat ", 33): true, strings.Repeat("h", 2001): true,
	} {
		unsearched, err := f.Unsearched(t.Context(), crawl, inventory.Query{Text: query})
		f.must(err)
		if strings.Contains(unsearched, "so long a query") != isCut {
			t.Errorf("a query of %d bytes: %q", len(query), unsearched)
		}
	}
}

func TestAComparisonOfCutTextSaysSo(t *testing.T) {
	long := hatShop().with(edition{"/caps": pageOn("Caps") + longMenu + "<p>Ten pounds"})
	for _, test := range []struct {
		after edition
		want  string
	}{
		{long, ""},
		{long.replacing("Helpaa", "Aid"), ""},
		{
			long.replacing("Capsaa", "Berets", "Ten", "Nine"),
			"Only the start of the text was kept of 1 page whose HTML changed, such as /caps. " +
				"An edit further down may not be listed.",
		},
	} {
		capped := sitewalk.Options{MaxTextBytes: 32 << 10}
		changes := newFixture(t, memory.New()).changesOf(changeCase{before: long, after: test.after, earlier: capped, later: capped})
		if got := strings.Join(changes.Caveats, " "); got != test.want {
			t.Errorf("got the caveats %q, want %q", got, test.want)
		}
	}
}
