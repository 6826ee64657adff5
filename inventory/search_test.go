package inventory_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

var searchModes = []inventory.SearchMode{inventory.SearchText, inventory.SearchSemantic, inventory.SearchHybrid}

// listed maps paths to HTML. Its site has a homepage without words that links to them all.
type listed map[string]string

func (l listed) routes() testsite.Routes {
	routes, home := testsite.Routes{}, ""
	for _, path := range slices.Sorted(maps.Keys(l)) {
		routes[path] = testsite.HTML(l[path])
		home = home + `<a href="` + path + `"></a>`
	}
	routes["/"] = testsite.HTML(home)
	return routes
}

func bookshelf() listed {
	return listed{
		"/title":   "<title>Saddles</title><p>Sit down in comfort for a long day on the road.",
		"/h1":      "<title>Page two</title><h1>Saddles</h1><p>Sit down in comfort for a long day in the hills.",
		"/body":    "<title>Page three</title><p>Saddles, saddles and more saddles: we have a saddle for every rider.",
		"/cpp":     "<title>Compilers</title><p>We write C++ for embedded systems.",
		"/c":       "<title>Vitamins</title><p>Oranges have vitamin C, which is good for you.",
		"/ab":      "<title>Testing</title><p>An A/B test compares two versions.",
		"/ja":      "<title>天気予報</title><p>今日の東京は晴れです。",
		"/kyoto":   "<title>旅行</title><p>京都の東にある寺。",
		"/phrase":  "<title>Winter</title><p>Studded winter tyres grip on ice. The price is fair.",
		"/reverse": "<title>Storage</title><p>Tyres winter well in a dry cellar.",
		"/fr":      "<title>Carte</title><p>Un café crème.",
	}
}

func hitPaths(hits []inventory.Hit) (paths []string) {
	for _, hit := range hits {
		paths = append(paths, strings.TrimPrefix(hit.URL, origin))
	}
	return paths
}

func (f *fixture) search(crawl *archive.Crawl, mode inventory.SearchMode, text string) []inventory.Hit {
	f.Helper()
	hits, err := f.Search(f.Context(), crawl, inventory.Query{Text: text, Mode: mode})
	f.must(err)
	return hits
}

func (f *fixture) wantHits(crawl *archive.Crawl, mode inventory.SearchMode, text string, want ...string) {
	f.Helper()
	if got := hitPaths(f.search(crawl, mode, text)); !slices.Equal(got, want) {
		f.Errorf("%s search for %s: got %q, want %q", mode, text, got, want)
	}
}

func TestTextSearch(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		crawl := f.crawl(bookshelf().routes())
		for query, want := range map[string][]string{
			"saddle":                 {"/title", "/h1", "/body"},
			"c++":                    {"/cpp"},
			"C":                      {"/c"},
			"a-b":                    {"/ab"},
			"東京":                     {"/ja"},
			"東京の天気はどうですか":            {"/ja"},
			`"winter tyres"`:         {"/phrase"},
			`"tyres winter" ice`:     {"/reverse"},
			`"winter tyres" "never"`: nil,
			"CAFE":                   {"/fr"},
			"where is the cellar?":   {"/reverse"},
			"cellar-dry":             {"/reverse"},
			"cellar-dry 東京の天気":       {"/ja", "/reverse"},
			"drycellar":              {"/reverse"},
			"unheard":                nil,
		} {
			f.wantHits(crawl, inventory.SearchText, query, want...)
		}
		hit := f.search(crawl, inventory.SearchText, "grips")[0]
		want := inventory.Hit{
			Page: inventory.Page{
				URL: origin + "/phrase", Title: "Winter", Depth: new(1), Inbound: 1, LinkScore: 100, Indexable: true, Template: "page",
			},
			Score:      hit.Score,
			Snippet:    "Studded winter tyres grip on ice. The price is fair.",
			Highlights: []storage.Span{{Start: 21, End: 25}},
		}
		if diff := cmp.Diff(want, hit); diff != "" {
			f.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestWhateverIsTypedIsAQuery(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		crawl := f.crawl(bookshelf().routes())
		for _, mode := range searchModes {
			for _, junk := range []string{
				`"`, `'`, `""`, "*", "-", "(", "^", ":", "\\", "\x00", "\xff", "😀", "%", "{x y}:", "NEAR(", "AND", "NOT", "OR OR",
			} {
				if hits := f.search(crawl, mode, junk+" cellar "+junk); len(hits) == 0 || hits[0].URL != origin+"/reverse" {
					f.Errorf("%s search with %q found %q", mode, junk, hitPaths(hits))
				}
			}
			for _, empty := range []string{"", "  ", `"`, "?!", strings.Repeat("x1 y2-", 100_000)} {
				if hits := f.search(crawl, mode, empty); hits == nil || len(hits) > 0 {
					f.Errorf("%s search for %.20q gave %#v", mode, empty, hits)
				}
			}
		}
	})
}

func TestEveryStoreRanksAlike(t *testing.T) {
	indexed, plain := newFixture(t, openSQLite(t)), newFixture(t, memory.New())
	first, second := indexed.crawl(bookshelf().routes()), plain.crawl(bookshelf().routes())
	for _, mode := range searchModes {
		for _, query := range []string{"saddle comfort road", `winter "tyres" dry ice`, "東 京都", "the"} {
			want, got := indexed.search(first, mode, query), plain.search(second, mode, query)
			if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-6, 0)); diff != "" || len(want) == 0 && query != "the" {
				t.Errorf("%s search for %s has %d hits (-sqlite +memory):\n%s", mode, query, len(want), diff)
			}
		}
	}
}

func TestSearchFollowsRecrawls(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		site := bookshelf()
		first := f.crawl(site.routes())
		site["/fr"] = "<title>Carte</title><p>Un chocolat chaud."
		delete(site, "/cpp")
		second := f.crawl(site.routes())
		for _, mode := range searchModes {
			f.wantHits(first, mode, "crème", "/fr")
			f.wantHits(first, mode, "chocolat")
			f.wantHits(second, mode, "crème c++")
			f.wantHits(second, mode, "chocolat", "/fr")
		}
		f.must(archive.New(f.store).DeleteCrawl(f.Context(), first.Site, first.ID))
		newFixture(f.T, f.store).wantHits(second, inventory.SearchHybrid, "oranges", "/c")

		f.must(archive.New(f.store).DeleteSite(f.Context(), first.Site))
		f.wantHits(f.crawl(listed{"/new": "Oranges"}.routes()), inventory.SearchHybrid, "oranges crème", "/new")
	})
}

func TestOtherCrawlsDoNotMakeAWordCommon(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		shop := func(banner string) *archive.Crawl {
			site := listed{"/sale": strings.Repeat("word ", 200) + "clearance"}
			for i := range 20 {
				site[fmt.Sprint("/p", i)] = fmt.Sprintf("item%d %s%s", i, strings.Repeat("word ", 200), banner)
				if i < 8 {
					site[fmt.Sprint("/p", i)] += " bikes"
				}
			}
			return f.crawl(site.routes())
		}
		shop("clearance now")
		shop("clearance soon")
		if got := hitPaths(f.search(shop(""), inventory.SearchText, "clearance bikes")); len(got) != 9 || got[0] != "/sale" {
			f.Errorf("got %q, want /sale and then the 8 others", got)
		}
	})
}

func TestAFooterCountsLeastAndIsQuotedLast(t *testing.T) {
	f := newFixture(t, memory.New())
	site := listed{
		"/policy": "<title>Privacy</title><p>We keep nothing.",
		"/terms":  "<p>" + strings.Repeat("word ", 50) + "and your privacy.",
		"/a":      "<p>This bell rings loud and clear.", "/b": "<p>This lamp shines all night long.",
	}
	for path := range site {
		site[path] += "<div>Returns and privacy</div>"
	}
	var got []string
	for _, hit := range f.search(f.crawl(site.routes()), inventory.SearchText, "privacy") {
		got = append(got, strings.TrimPrefix(hit.URL, origin)+": "+hit.Snippet[max(len(hit.Snippet)-16, 0):])
	}
	if want := []string{
		"/policy: We keep nothing.", "/terms: nd your privacy.", "/a: urns and privacy", "/b: urns and privacy",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheSitesNameFindsThePageAboutIt(t *testing.T) {
	f, site := newFixture(t, memory.New()), listed{}
	for _, name := range []string{"Bells", "Lamps", "Locks", "Pumps", "Tyres", "About"} {
		site["/"+name] = "<title>" + name + " | Harbour Cycles</title>" + name
	}
	site["/About"] += "<p>Harbour Cycles opened in 1990. " + strings.Repeat("word ", 200)
	if got := hitPaths(f.search(f.crawl(site.routes()), inventory.SearchText, "harbour cycles")); len(got) != 6 || got[0] != "/About" {
		t.Errorf("got %q", got)
	}
}

func TestCopiesAreOneHitAndWindowsJoinUp(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		site := listed{
			"/a-copy":   `<meta name="robots" content="noindex"><title>Bell</title>Ring`,
			"/original": "<title>Bell</title>Ring",
			"/other":    "Lamp",
		}
		for i := range 70 {
			site[fmt.Sprint("/p", i)] = fmt.Sprintf("<title>Page %d</title>%s bell", i, strings.Repeat("word ", 3*i))
		}
		crawl := f.crawl(site.routes())
		for _, mode := range searchModes {
			window := func(offset, limit int) []inventory.Hit {
				hits, err := f.Search(f.Context(), crawl,
					inventory.Query{Text: "bell", Mode: mode, Window: inventory.Window{Offset: offset, Limit: limit}})
				f.must(err)
				return hits
			}
			all := window(0, sitewalk.NoLimit)
			copied := slices.DeleteFunc(slices.Clone(all), func(hit inventory.Hit) bool { return hit.Copies == 0 })
			if len(all) != 71 || !slices.Equal(hitPaths(copied), []string{"/original"}) || copied[0].Copies != 1 {
				f.Errorf("%s search has %d hits, and with copies %+v", mode, len(all), copied)
			}
			if diff := cmp.Diff(all, slices.Concat(window(0, 0), window(10, 45), window(55, 1<<31-1), window(500, 1))); diff != "" {
				f.Errorf("%s search in parts (-whole +parts):\n%s", mode, diff)
			}
		}
	})
}

// trades is a site on which pages about one trade share some of their words.
func trades() listed {
	site := listed{}
	for trade := range 18 {
		for page := range 3 {
			site[fmt.Sprintf("/t%d/%d", trade, page)] = fmt.Sprintf("<title>name%d%c</title>tool%[1]d craft%[1]d guild%[1]d",
				trade, 'a'+page)
		}
	}
	return site
}

func TestSemanticSearchFindsPagesWithoutTheWords(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		crawl := f.crawl(trades().routes())
		f.wantHits(crawl, inventory.SearchText, "name7b", "/t7/1")
		semantic := hitPaths(f.search(crawl, inventory.SearchSemantic, "name7b"))
		hybrid := hitPaths(f.search(crawl, inventory.SearchHybrid, "name7b"))
		if len(semantic) < 3 || !slices.Equal(slices.Sorted(slices.Values(semantic[:3])), []string{"/t7/0", "/t7/1", "/t7/2"}) ||
			len(hybrid) < 3 || hybrid[0] != "/t7/1" {
			f.Errorf("semantic search found %q, and hybrid %q", semantic, hybrid)
		}
		f.wantHits(crawl, inventory.SearchSemantic, `"name7b"`, "/t7/1")

		similar, err := f.Similar(f.Context(), crawl, "/t7/1", inventory.SimilarOptions{Window: inventory.Window{Limit: 2}})
		f.must(err)
		if got := slices.Sorted(slices.Values(hitPaths(similar))); !slices.Equal(got, []string{"/t7/0", "/t7/2"}) {
			f.Errorf("the similar pages are %q", got)
		}
		f.wantHits(f.crawl(bookshelf().routes()), inventory.SearchSemantic, "cost", "/phrase")
	})
}

func TestBadQuestionsNameTheirFault(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(bookshelf().routes())
	running := *crawl
	running.State = storage.CrawlRunning
	failure := func(_ []inventory.Hit, err error) error { return err }
	for _, c := range []struct {
		got, want error
		words     string
	}{
		{failure(f.Search(t.Context(), crawl, inventory.Query{Mode: "fuzzy"})), sitewalk.ErrInvalid, `"fuzzy"`},
		{failure(f.Search(t.Context(), crawl, inventory.Query{Window: inventory.Window{Offset: -1}})), sitewalk.ErrInvalid, "offset -1"},
		{failure(f.Search(t.Context(), &running, inventory.Query{})), storage.ErrNotFound, "is running"},
		{failure(f.Similar(t.Context(), crawl, "/absent", inventory.SimilarOptions{})), storage.ErrNotFound, origin + "/absent"},
		{failure(f.Similar(t.Context(), crawl, "ftp://example.com/", inventory.SimilarOptions{})), sitewalk.ErrInvalid, "ftp://"},
	} {
		if !errors.Is(c.got, c.want) || !strings.Contains(c.got.Error(), c.words) {
			t.Errorf("got %v, want %q with %s", c.got, c.want, c.words)
		}
	}
}
