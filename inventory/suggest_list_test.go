package inventory_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// fittings is a site of n pages that each name two others, with a chain, dead ends, nofollow links and an orphan.
func fittings(n int) tradeSite {
	site := tradeSite{}
	for i := range n {
		body := fmt.Sprintf("<p>The valve_%d is used with valve_%d on line %d.</p>", i, (i*7+3)%n, i) +
			fmt.Sprintf("<p>Spare %d can be had as valve_%d.</p>", i, (i+n-1)%n)
		if i%5 != 4 && i+2 < n {
			body += fmt.Sprintf(`<a href="/v%d">Next</a> <a href="/v%d" rel="nofollow">Compare</a> <a href="/v0">First</a>`, i+1, i/2)
		}
		site[fmt.Sprintf("/v%d", i)] = tradePage{title: fmt.Sprintf("valve_%d", i), body: body, unlisted: i%10 != 0}
	}
	return site
}

func TestThePredictedGainIsWhatARecrawlFinds(t *testing.T) {
	f := newFixture(t, memory.New())
	report := f.suggest(f.crawl(fittings(20).routes()), inventory.SuggestOptions{Window: inventory.Window{Limit: sitewalk.NoLimit}})
	needs := map[inventory.Need]bool{}
	for _, s := range report.Suggestions {
		needs[s.Need] = true
		site := fittings(20).with(strings.TrimPrefix(s.Source.URL, origin), func(p *tradePage) {
			linked := fmt.Sprintf("%s<a href=%q>%s</a>%s", s.Sentence[:s.AnchorAt.Start],
				s.Target.URL, s.Anchor, s.Sentence[s.AnchorAt.End:])
			p.body = strings.Replace(p.body, s.Sentence, linked, 1)
		})
		page, err := newFixture(t, memory.New()).crawl(site.routes()).Page(t.Context(), s.Target.URL)
		f.must(err)
		if page.Graph.Inbound != s.Target.Inbound+1 || !cmp.Equal(page.Graph.Depth, s.DepthAfter) ||
			math.Abs(page.Graph.LinkScore/s.LinkScoreAfter-1) > 3e-4 {
			t.Errorf("%s to %s: predicted %v, found %+v; depth: %s", s.Source.URL, s.Target.URL,
				s.LinkScoreAfter, page.Graph, cmp.Diff(s.DepthAfter, page.Graph.Depth))
		}
	}
	if !needs[inventory.NeedOrphan] || !needs[inventory.NeedUnreachable] || !needs[inventory.NeedDeep] || !needs[inventory.NeedFewInbound] {
		t.Errorf("only %v were tried", needs)
	}
}

func TestSuggestionsComeInOrderOfNeedAndInPages(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(fittings(20).routes())
	all := f.suggest(crawl, inventory.SuggestOptions{Window: inventory.Window{Limit: sitewalk.NoLimit}})
	order := []inventory.Need{
		inventory.NeedOrphan, inventory.NeedUnreachable, inventory.NeedDeep, inventory.NeedBuried, inventory.NeedFewInbound,
	}
	if !slices.IsSortedFunc(all.Suggestions, func(a, b inventory.Suggestion) int {
		return slices.Index(order, a.Need) - slices.Index(order, b.Need)
	}) {
		t.Errorf("out of order: %v", suggested(all))
	}
	var paged []string
	for offset := 0; offset < all.Total+10; offset += 10 {
		// A new inventory each time, as separate runs of the command would have.
		paged = append(paged,
			suggested(newFixture(t, f.store).suggest(crawl, inventory.SuggestOptions{Window: inventory.Window{Offset: offset}}))...)
	}
	if diff := cmp.Diff(suggested(all), paged); diff != "" || all.Total <= 10 {
		t.Errorf("of %d: %s", all.Total, diff)
	}
}

func TestNoPageOrSentenceFloodsTheSuggestions(t *testing.T) {
	for name, test := range map[string]struct {
		sentence       func(i int) string
		general, asked int
	}{
		"one target":   {func(i int) string { return fmt.Sprintf("<p>Book boiler servicing for burner number %d.</p>", i) }, 3, 5},
		"one sentence": {func(int) string { return "<p>Book boiler servicing for the burner and flue.</p>" }, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f, site := newFixture(t, memory.New()), plumber("")
			for i := range 5 {
				site.and(fmt.Sprintf("/post%d", i),
					tradePage{title: fmt.Sprintf("Post %c", 'A'+i), body: test.sentence(i) + strings.Repeat(fmt.Sprintf("topic%d ", i), 3)})
			}
			crawl := f.crawl(site.routes())
			general, asked := f.suggest(crawl, inventory.SuggestOptions{}), f.suggest(crawl, inventory.SuggestOptions{Target: "/boilers"})
			if general.Total != test.general || asked.Total != test.asked {
				t.Errorf("got %v, and for the page %v", suggested(general), suggested(asked))
			}
		})
	}
}

func TestSuggestionsForOnePage(t *testing.T) {
	f := newFixture(t, memory.New())
	site := plumber(winterHint).with("/boilers", func(p *tradePage) { p.unlisted = false }).
		and("/draft", tradePage{title: "Draft", head: `<meta name="robots" content="noindex">`})
	for _, path := range []string{"/team", "/prices"} {
		site.with(path, func(p *tradePage) { p.body += `<a href="/old">Book</a>` })
	}
	crawl := f.crawl(site.routes())
	for name, test := range map[string]struct {
		options inventory.SuggestOptions
		want    []string
		err     error
	}{
		"a well-linked page is left out": {},
		"unless it is asked for":         {options: inventory.SuggestOptions{Target: origin + "/old"}, want: []string{winterWants}},
		"or its source is":               {options: inventory.SuggestOptions{Source: "/winter"}, want: []string{winterWants}},
		"both ends must fit":             {options: inventory.SuggestOptions{Source: "/winter", Target: "/drains"}},
		"a noindex target":               {options: inventory.SuggestOptions{Target: "/draft"}, err: sitewalk.ErrInvalid},
		"a noindex source":               {options: inventory.SuggestOptions{Source: "/draft"}, err: sitewalk.ErrInvalid},
		"no such page":                   {options: inventory.SuggestOptions{Target: "/nowhere"}, err: storage.ErrNotFound},
		"a negative offset": {
			options: inventory.SuggestOptions{Window: inventory.Window{Offset: -1}}, err: sitewalk.ErrInvalid,
		},
	} {
		report, err := f.SuggestLinks(t.Context(), crawl, test.options)
		if !errors.Is(err, test.err) {
			t.Errorf("%s: got %v, want %v", name, err, test.err)
		} else if err == nil && !slices.Equal(suggested(report), test.want) {
			t.Errorf("%s: got %v, want %v", name, suggested(report), test.want)
		}
	}
}

func TestAnOrphanThatNoSentenceNamesIsListedApart(t *testing.T) {
	f := newFixture(t, memory.New())
	report := f.suggest(f.crawl(plumber("").routes()), inventory.SuggestOptions{})
	if report.Total != 0 || report.UnmatchedTotal != 1 || report.Unmatched[0].URL != origin+"/boilers" {
		t.Errorf("got %+v", report)
	}
}

func TestAPageWhoseLinksWereNotAllKeptIsNoSource(t *testing.T) {
	for links, want := range map[int]int{2: 1, 20: 0} {
		f, site := newFixture(t, memory.New()), plumber(winterHint+strings.Repeat(`<a href="/team">Us</a> `, links))
		if report := f.suggest(f.crawlWith(sitewalk.Options{MaxLinks: 10}, site.routes()),
			inventory.SuggestOptions{}); report.Total != want {
			t.Errorf("with %d links, got %v", links, suggested(report))
		}
	}
}

func TestSuggestionsDiscloseAnIncompleteCrawl(t *testing.T) {
	f := newFixture(t, memory.New())
	report := f.suggest(f.crawlWith(sitewalk.Options{MaxPages: 3}, plumber(winterHint).routes()), inventory.SuggestOptions{})
	if !strings.Contains(report.Unknown, "page limit") {
		t.Errorf("got %q", report.Unknown)
	}
}
