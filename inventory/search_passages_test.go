package inventory_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func (f *fixture) searchPassages(crawl *archive.Crawl, mode inventory.SearchMode, text string) []inventory.PassageHit {
	f.Helper()
	hits, err := f.SearchPassages(f.Context(), crawl, inventory.Query{Text: text, Mode: mode})
	f.must(err)
	return hits
}

func passageLinks(hits []inventory.PassageHit) (links []string) {
	for _, hit := range hits {
		links = append(links, strings.TrimPrefix(hit.Link, origin))
	}
	return links
}

func workshop() listed {
	return listed{
		"/manual": `<title>Manual</title><main><h1>Manual</h1><p>All that a rider needs to know, in one place.</p>
			<h2 id="chains">Chains</h2><p>Oil the chain once a month, and wipe it after rain.</p>
			<h2 id="tyres">Tyres</h2><p>Pump them up once a week, as they lose air.</p>
			<h3 id="flat tyre">Punctures</h3><p>Patch the inner tube, and wait for the glue to dry.</p></main>
			<footer><p>Ring us on 555 0134.</p><p>Closed on Sundays.</p></footer>`,
		"/tips": `<title>Tips</title><main><p>On a long tour you will want to read about
			<a href="/manual#chains">lubrication</a>, and about <a href="/glue">adhesives</a> as well.</p></main>`,
		"/glue": `<title>Glue</title><main><p>It comes in a small tube, and keeps for a year.</p></main>`,
	}
}

func TestAHitNamesItsPassage(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(workshop().routes())
	for _, mode := range searchModes {
		got := f.searchPassages(crawl, mode, "patch an inner tube")[0]
		want := inventory.PassageHit{
			Page: got.Page, Anchor: "flat tyre", Link: origin + "/manual#flat%20tyre",
			Headings: []string{"Manual", "Tyres", "Punctures"}, Text: got.Text, Score: got.Score,
			Snippet:    "Patch the inner tube, and wait for the glue to dry.",
			Highlights: []storage.Span{{End: 5}, {Start: 10, End: 15}, {Start: 16, End: 20}},
		}
		if diff := cmp.Diff(want, got); diff != "" || !strings.HasSuffix(got.Text, "wait for the glue to dry.") ||
			got.Score <= 0 || got.URL != origin+"/manual" || got.Title != "Manual" {
			t.Errorf("%s search gave %+v (-want +got):\n%s", mode, got, diff)
		}
		page := f.search(crawl, mode, "patch an inner tube")[0]
		if page.Anchor != want.Anchor || !slices.Equal(page.Headings, want.Headings) {
			t.Errorf("%s search for pages gave %+v", mode, page)
		}
	}
}

func TestPassageSearch(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(workshop().routes())
	for name, c := range map[string]struct {
		query string
		want  []string
	}{
		"a page may have several":                {"once", []string{"/manual#tyres", "/manual#chains"}},
		"each has the quoted phrase":             {`"once a week" chain`, []string{"/manual#tyres"}},
		"a heading speaks for those under it":    {"tyres", []string{"/manual#tyres", "/manual#flat%20tyre"}},
		"a link speaks for its passage":          {"lubrication", []string{"/manual#chains", "/tips"}},
		"a link speaks for its page":             {"adhesives", []string{"/glue", "/tips"}},
		"a link's text is not its target's text": {`"lubrication"`, []string{"/tips"}},
		"a phrase does not span two passages":    {`"rain tyres"`, nil},
	} {
		got := passageLinks(f.searchPassages(crawl, inventory.SearchText, c.query))
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(c.want))) {
			t.Errorf("%s: %s finds %q, want %q", name, c.query, got, c.want)
		}
	}
}

func TestTextOutsideTheMainContentFindsItsPages(t *testing.T) {
	f, site := newFixture(t, memory.New()), workshop()
	site["/glue"] += "<footer><p>Ring us on 555 0134.</p></footer>"
	site["/manual"] += "<footer><p>Ring us on 555 0134.</p></footer>"
	site["/hours"] = "<title>Hours</title><main><p>" + strings.Repeat("We open early. ", 40) + "Sundays too.</p></main>"
	crawl := f.crawl(site.routes())
	f.wantHits(crawl, inventory.SearchText, `"555 0134"`, "/glue", "/manual")
	f.wantHits(crawl, inventory.SearchText, "sundays", "/hours", "/manual")
	hits := f.searchPassages(crawl, inventory.SearchText, `"555 0134" chain`)
	if len(hits) != 2 || hits[0].Link != origin+"/manual" || hits[0].Text != "Ring us on 555 0134." || hits[0].Headings == nil {
		t.Errorf("got %+v", hits)
	}
}

func TestTheEndOfALongPageIsFoundInAShortPassage(t *testing.T) {
	f := newFixture(t, memory.New())
	long := strings.Repeat("Wörter über Wörter. ", 5000)
	site := listed{"/long": "<main><p>" + long + "Zeppelin.</p></main><footer><p>" + long + "Airship.</p></footer>"}
	crawl := f.crawlWith(sitewalk.Options{MaxTextBytes: sitewalk.NoLimit}, site.routes())
	for _, word := range []string{"Zeppelin", "Airship"} {
		hits := f.searchPassages(crawl, inventory.SearchText, word)
		if len(hits) != 1 || !strings.Contains(hits[0].Text, word) || utf8.RuneCountInString(hits[0].Text) > storage.MaxPassageLength {
			t.Errorf("%s finds %.200v", word, hits)
		}
	}
}

func TestWindowsOfPassagesJoinUp(t *testing.T) {
	f, site := newFixture(t, memory.New()), listed{}
	for i := range 8 {
		site[fmt.Sprint("/p", i)] = fmt.Sprintf("<h2>Bell %d</h2><p>Ring.<h2>Lamp</h2><p>%s bell", i, strings.Repeat("word ", i))
	}
	crawl := f.crawl(site.routes())
	for _, mode := range searchModes {
		window := func(offset, limit int) []inventory.PassageHit {
			query := inventory.Query{Text: "bell", Mode: mode, Window: inventory.Window{Offset: offset, Limit: limit}}
			hits, err := f.SearchPassages(t.Context(), crawl, query)
			f.must(err)
			return hits
		}
		all := window(0, sitewalk.NoLimit)
		if diff := cmp.Diff(all, slices.Concat(window(0, 0), window(10, 3), window(13, 99), window(99, 1))); diff != "" || len(all) != 16 {
			t.Errorf("%s search has %d hits (-whole +parts):\n%s", mode, len(all), diff)
		}
	}
}

func TestAPostOutranksTheArchivesThatQuoteIt(t *testing.T) {
	const (
		opening = "<p>Quinces ripen late, and keep for months in a cool shed.</p>"
		rest    = "<h2>Jelly</h2><p>Boil the fruit with sugar until it wrinkles on a saucer.</p>"
		teaser  = `<h2><a href="/post">Autumn fruit</a></h2>` + opening
	)
	f := newFixture(t, memory.New())
	crawl := f.crawl(listed{
		"/post":    "<title>Autumn fruit</title><main><h1>Autumn fruit</h1>" + opening + strings.Repeat("More. ", 90) + rest + "</main>",
		"/2024":    "<title>2024</title><main><h1>Archive</h1>" + teaser + rest + "</main>",
		"/a-tag":   "<title>Orchard</title><main>" + teaser + "</main>",
		"/landing": "<title>Welcome</title><main><p>" + strings.Repeat("Hello. ", 90) + teaser + "<h2>Visit</h2><p>Come by.</main>",
	}.routes())
	for _, query := range []string{"autumn fruit", "quinces", `"cool shed"`, "jelly saucer"} {
		pages, passages := f.search(crawl, inventory.SearchText, query), f.searchPassages(crawl, inventory.SearchText, query)
		if len(pages) < 2 || pages[0].URL != origin+"/post" || passages[0].URL != origin+"/post" {
			t.Errorf("%s finds %q, and the passages %q", query, hitPaths(pages), passageLinks(passages))
		}
	}
}

func TestAPassageIsListedOnceThoughItsPageHasVariants(t *testing.T) {
	const post = "<title>Fruit</title><main><h1>Fruit</h1><p>Quinces ripen late, and keep for months in a cool shed.</p></main>"
	f := newFixture(t, memory.New())
	crawl := f.crawl(listed{
		"/post":    post + "<footer>Leave a reply</footer>",
		"/a-reply": `<meta name="robots" content="noindex">` + post + "<footer>Reply to Ann</footer>",
	}.routes())
	if got := passageLinks(f.searchPassages(crawl, inventory.SearchText, "quinces")); !slices.Equal(got, []string{"/post"}) {
		t.Errorf("got %q", got)
	}
}

func TestWordsAreReadAsTheirReadersDo(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(listed{
		"/pl": `<html lang="pl">Łódź`, "/de": `<html lang="de-AT">Müller verkauft Häuser an der Straße`,
		"/da": `<html lang="da">Smørrebrød på Århus`, "/tr": `<html lang="tr">İstanbul ışık kitapları`,
		"/el": `<html lang="el">ΟΔΌΣ Αθήνα`, "/ru": `<html lang="ru">Ёлка и красные книги`,
		"/es": `<html lang="es">Operación`, "/fr": `<html lang="fr">Les chevaux`,
		"/en": `<html lang="en">A rat, and Mr Schroeder`, "/x-exact": "running", "/a-other": "runs",
	}.routes())
	for want, queries := range map[string][]string{
		"/pl": {"lodz", "ŁÓDŹ"}, "/de": {"strasse", "mueller", "muller", "Haus", "Straßen", `"Mueller verkauft Haus"`},
		"/da": {"smorrebrod", "smoerrebroed", "aarhus", "arhus"}, "/tr": {"istanbul", "ISIK", "IŞIK", "kitap"},
		"/el": {"οδος", "ΑΘΗΝΑ"}, "/ru": {"елка", "ёлки", "красный", "книга"},
		"/es": {"operacion", "operaciones"}, "/fr": {"cheval"}, "/en": {"rats", "Schröder"},
	} {
		for _, query := range queries {
			f.wantHits(crawl, inventory.SearchText, `"`+strings.Trim(query, `"`)+`"`, want)
		}
	}
	f.wantHits(crawl, inventory.SearchText, `"rates"`) // Only in German is its stem "rat".
	f.wantHits(crawl, inventory.SearchText, "running", "/x-exact", "/a-other")
}

func TestAWordThatFindsNothingIsRespelledAndTheSearchSaysSo(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(bookshelf().routes())
	for query, want := range map[string]struct{ first, searched string }{
		"embedding": {"/cpp", ""},
		"compil":    {"/cpp", ""},
		"vitam":     {"/c", `"vitamins"`},
		"cel":       {"/reverse", `"cellar"`},
		"celar":     {"/reverse", `"cellar"`},
		"roanges":   {"/c", `"oranges"`},
		"embbeded":  {"/cpp", `"embedded"`},
		"drycellar": {"/reverse", `"dry cellar"`},
		`"celar"`:   {},
		"ce":        {},
		"dri3":      {},
		"fare":      {}, // It is a word, and no slip for "fair" or "are".
	} {
		said, err := f.Unsearched(t.Context(), crawl, inventory.Query{Text: query})
		f.must(err)
		if want.searched != "" {
			want.searched = fmt.Sprintf("no page has %q, so the search is for %s", query, want.searched)
		}
		if got := append(hitPaths(f.search(crawl, inventory.SearchText, query)), ""); got[0] != want.first || said != want.searched {
			t.Errorf("%s finds %q and says %q, want %+v", query, got, said, want)
		}
	}
}

func TestAnEverydayWordFindsItsOtherSpelling(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(listed{"/us": "Pick a color", "/uk": "Our organisation", "/other": "A shade of flour"}.routes())
	f.wantHits(crawl, inventory.SearchText, "colour", "/us")
	f.wantHits(crawl, inventory.SearchText, "organization", "/uk")
	f.wantHits(crawl, inventory.SearchText, "flavour")
}

func TestASlipIsNotTakenForTwoWords(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(listed{"/directive": "RewriteRule", "/guide": "Write rewrite rules"}.routes())
	f.wantHits(crawl, inventory.SearchText, "rewritrule", "/directive")
}

func TestASectionOutranksTheTableOfContents(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(listed{"/faq": `<title>Help</title><main><h1>Help</h1><p>These are the things that riders ask us most often.
		<ul><li><a href="#oil">When should I oil the chain?</a><li><a href="#oil">Which oil suits a chain?</a>
		<li><a href="#air">How much air goes in a tyre?</a></ul>
		<h2 id="oil">Upkeep</h2><p>Once a month, wipe the chain. ` + strings.Repeat("Take your time. ", 9) + `Then add a light oil.
		<h2 id="air">Pressure</h2><p>It is printed on the side.</main>`}.routes())
	wantLines(t, passageLinks(f.searchPassages(crawl, inventory.SearchText, "oil the chain")), "/faq#oil", "/faq")
}

func TestASiteReadIsSearchedByItsOpenings(t *testing.T) {
	f := newFixture(t, memory.New())
	routes := testsite.Routes{"/": testsite.HTML("<title>Shop</title><p>We sell quinces. " + strings.Repeat("word ", 99) + "medlars")}
	crawl := f.crawlWith(sitewalk.Options{Keep: sitewalk.KeepMinimal}, routes)
	f.wantHits(crawl, inventory.SearchText, "quince", "/")
	f.wantHits(crawl, inventory.SearchText, "medlars")
}

// engine is a store with a search engine of its own, which always gives the same answer.
type engine struct {
	storage.Storage
	matches []storage.TextMatch
}

func (e engine) SearchText(context.Context, string, int64, storage.TextQuery) ([]storage.TextMatch, error) {
	return e.matches, nil
}

func TestAStoresOwnIndexChoosesThePages(t *testing.T) {
	f := newFixture(t, engine{memory.New(), []storage.TextMatch{{URL: origin + "/tips", Score: 9}, {URL: origin + "/manual", Score: 1}}})
	hits := f.search(f.crawl(workshop().routes()), inventory.SearchText, "glue")
	if got := slices.Sorted(slices.Values(hitPaths(hits))); !slices.Equal(got, []string{"/manual", "/tips"}) {
		t.Errorf("got %q", got)
	}
}
