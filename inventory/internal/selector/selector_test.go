package selector

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

const shop = `<!doctype html><html lang=en><title>Hats &amp; caps</title><meta name=description content=" Warm ">
<script>var id = "GTM-AB12", less = 1 < 2</script>
<script type="application/ld+json">{"@context": "https://schema.org", "@graph": [
  {"@type": "BlogPosting", "headline": "On felt", "author": {"@id": "#ann"}, "wordCount": 1e3, "free": true, "about": ""},
  {"@type": "Person", "@id": "#ann", "name": "Ann", "knows": [{"@id": "#ann"}, {"@id": "#ann"}]},
  {"@type": ["Thing", "https://schema.org/Product"], "name": {"@value": "Felt"}, "sku": null,
   "isRelatedTo": {"@type": "Product", "name": "Straw"}, "brand": {"name": "A&B"},
   "offers": [{"@type": "Offer", "price": 19.90}, {"@type": "Offer", "price": "25"},]}]}</script>
<script type="application/ld+json">{broken</script>
<h1>Felt
  <b>h</b>at<span hidden>secret</span><style>b{}</style></h1>
<p class=price>£<b>19</b>&nbsp;each<br>today</p><p class=empty></p><p class="md:wide" title="a, b=c > d@e">Wide</p>
<div><p>outer 1</p><div><p>inner</p></div><p>outer 2</p></div>
<ul> <li><a name=top>Top</a> <li><a href=" /a ">A</a> <li><a href="/b" rel="">B</a> </ul><img src=/i.png><!-- built 7 -->`

var compilers = map[string]func(string) (Selector, error){"css": CSS, "xpath": XPath, "regex": Regex, "jsonld": JSONLD}

// compileLine takes a kind and an expression, with a space between them.
func compileLine(line string) (Selector, error) {
	kind, expr, _ := strings.Cut(line, " ")
	return compilers[kind](expr)
}

func find(ctx context.Context, t *testing.T, line, page string, all bool) ([]string, error) {
	t.Helper()
	selector, err := compileLine(line)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return selector.Find(ctx, NewPage([]byte(page)), all)
}

func TestMatches(t *testing.T) {
	for line, want := range map[string][]string{
		"css h1":                             {"Felt hat"},
		"css title":                          {"Hats & caps"},
		"css .price":                         {"£19 each today"},
		"css .price::text":                   {"£", "each", "today"},
		"css .price ::text":                  {"£19 each today"},
		"css li::text":                       {"Top", "A", "B"},
		"css .empty":                         {""},
		"css .none":                          nil,
		"css ul":                             {"Top A B"},
		"css meta[name=description]":         {"Warm"},
		"css a::attr(href)":                  {"/a", "/b"},
		"css ul ::attr('HREF')":              {"/a", "/b"},
		"css a @href":                        {"/a", "/b"},
		"css a/@rel":                         {""},
		"css img@src, li>a::attr(href)":      {"/a", "/b", "/i.png"},
		`css [title="a, b=c > d@e"]`:         {"Wide"},
		`css .md\:wide, .\65 mpty`:           {"", "Wide"},
		"css div > div p":                    {"inner"},
		"css .price + p":                     {""},
		"css div ~ p":                        {"outer 2"},
		"css li:nth-child(2n + 1) a":         {"Top", "B"},
		"css li:has(a[href]):not(:has(b i))": {"A", "B"},
		"css li:last-child::html":            {`<a href="/b" rel="">B</a>`},
		"css img::outer-html":                {`<img src="/i.png"/>`},
		"css script:not([type])::html":       {`var id = "GTM-AB12", less = 1 < 2`},

		"xpath //h1":                            {"Felt hat"},
		"xpath //div/p":                         {"outer 1", "inner", "outer 2"},
		"xpath //a/../..":                       {"Top A B"},
		"xpath //img/@src | //a/@href":          {"/a", "/b", "/i.png"},
		"xpath //ul//text()":                    {"Top", "A", "B"},
		"xpath (//a)[last()]":                   {"B"},
		"xpath //comment()":                     {"built 7"},
		"xpath //a/@rel[/html/@lang = 'en']":    {""},
		"xpath //none":                          nil,
		"xpath count(//a) div 2":                {"1.5"},
		"xpath number(//none)":                  nil,
		"xpath boolean(//none)":                 {"false"},
		"xpath contains(., 'inner')":            {"true"},
		"xpath substring-after(//title, '& ')":  {"caps"},
		"xpath string-join(//a, ') replace(x')": {"Top) replace(xA) replace(xB"},

		`regex GTM-\w+`:             {"GTM-AB12"},
		`regex outer (\d)|(inn)er`:  {"1", "inn", "2"},
		`regex rel="([^"]*)"`:       {""},
		`regex (?i)<TITLE>(.*?)</t`: {"Hats &amp; caps"},
		`regex UA-\d`:               nil,

		"jsonld Product.offers.price": {"19.90", "25"},
		"jsonld Offer.price":          {"19.90", "25"},
		"jsonld price":                {"19.90", "25"},
		"jsonld Product.name":         {"Felt", "Straw"},
		"jsonld Product.brand":        {`{"name":"A&B"}`},
		"jsonld Product.sku":          nil,
		"jsonld Article.author.name":  {"Ann"},
		"jsonld Article.author":       {"#ann"},
		"jsonld Article.@type":        {"BlogPosting"},
		"jsonld Article.wordcount":    {"1e3"},
		"jsonld Article.free":         {"true"},
		"jsonld Article.about":        {""},
		"jsonld name":                 {"Ann", "Felt", "A&B", "Straw"},
		"jsonld Event.name":           nil,
	} {
		if got, err := find(t.Context(), t, line, shop, true); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v, want %q", line, got, err, want)
		}
		if got, err := find(t.Context(), t, line, shop, false); err != nil || !slices.Equal(got, want[:min(len(want), 1)]) {
			t.Errorf("the first of %s: got %q, %v, want that of %q", line, got, err, want)
		}
	}
}

func TestStreamedPartsAreInTheirPlaces(t *testing.T) {
	const page = `<main><!--$?--><template id="B:0"></template>Loading<!--/$--></main><div hidden id="S:0"><p>12</p></div>`
	if got, err := find(t.Context(), t, "css main p", page, true); err != nil || !slices.Equal(got, []string{"12"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for line, want := range map[string]string{
		"css a[href":                     "'[' at character 2 is not closed",
		"css a)":                         "closes nothing",
		`css a\`:                         `at 'a\'`,
		"css a,":                         "a selector is missing",
		"css a > ":                       "a selector is missing",
		"css > a":                        "a selector is missing",
		"css p a:nope":                   "at 'a:nope'",
		"css a::before":                  "::before is not one of",
		"css a::attr()":                  "::attr() is not one of",
		"css //a":                        "looks like XPath",
		"css :not(x ~ * ~ * ~ * ~ *)":    "too costly",
		"xpath //a[":                     "is not closed",
		"xpath //a b":                    "something follows",
		"xpath nope(1)":                  "nope",
		"xpath sum('x')":                 "sum()",
		"xpath $price":                   "variable",
		"xpath replace(., '', .)":        "replace() is not supported",
		"xpath string-join(//*, /html)":  "text in quotes",
		"regex (?<=a)b":                  "lookaround is not supported",
		"regex a(?!b)":                   "lookaround is not supported",
		"regex (a":                       "missing closing )",
		"jsonld Product.offers[0].price": "names with dots",
		"jsonld Product.":                "names with dots",
	} {
		if _, err := compileLine(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestRunawayExpressionsAreStopped(t *testing.T) {
	page := shop + strings.Repeat("<div><i>x</i>", 60)
	for _, line := range []string{
		"xpath //*[count(//*[count(//*[count(//*[count(//*) > 0]) > 0]) > 0]) > 0]",
		"jsonld Person" + strings.Repeat(".knows", 50),
	} {
		if _, err := find(t.Context(), t, line, page, true); !errors.Is(err, ErrTooCostly) {
			t.Errorf("%s: got %v", line, err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := find(cancelled, t, "xpath //i", page, true); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %q, %v", got, err)
	}
}

func TestSoundExpressionsHaveValuesInLongAndDeepPages(t *testing.T) {
	const rows = 2000
	page := "<main>" + strings.Repeat("<p><a href=/>x</a></p>\n", rows) + strings.Repeat("<div>", 60)
	for line, want := range map[string]int{
		"xpath //p | //a | //a/@href":           3 * rows,
		"xpath //p/a[1]":                        rows,
		"css h2 ~ p":                            0,
		"css p:first-child ~ p a":               rows - 1,
		"css none" + strings.Repeat(" div", 20): 0,
		"css main" + strings.Repeat(" div", 20): 41,
	} {
		if got, err := find(t.Context(), t, line, page, true); err != nil || len(got) != want {
			t.Errorf("%s: got %d matches, %v, want %d", line, len(got), err, want)
		}
	}
}
