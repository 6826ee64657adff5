package verify_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify"
)

type expect = verify.Expectations

const mugPage = `<title> Blue mug –  Pot’s </title><meta name=description content="A mug."><link rel=canonical href=/mugs/blue>
<script type=application/ld+json>{"@context":"https://schema.org","@graph":[{"@type":"Product","name":"Blue mug",
"sku":"007","model":"2.1","isFamilyFriendly":false,"color":"Blue &amp; white",
"itemCondition":{"@id":"schema:NewCondition"},"brand":{"@id":"#b"},
"offers":[{"@type":"Offer","price":19.9,"availability":"https://schema.org/InStock"}]},
{"@type":"Bakery","@id":"#b","name":"Pot’s"}]}</script>
<nav><a href=/sale>Summer sale</a></nav><main><h1>Blue mug</h1><p>Now&nbsp;only <b>$19.90</b>,<br>wholesale too.
<p hidden>Sold out</p><!-- discontinued --><script>var s = "coming soon"</script>
<div itemscope itemtype=https://schema.org/Review><span itemprop=author>A buyer</span></div></main>`

func item(text string) expect {
	return expect{StructuredData: []verify.StructuredItem{verify.ParseStructuredItem(text)}}
}

// judged returns a check's only result as "verdict: why [context]".
func (w *world) judged(url string, expected expect) string {
	w.Helper()
	check := w.check(origin+url, expected)
	if len(check.Results) != 1 || check.Results[0].Verdict != check.Verdict {
		w.Fatalf("got %+v", check)
	}
	r := check.Results[0]
	return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%s: %s [%s]", r.Verdict, r.Why, r.Context), " []"), ": ")
}

func TestExpectations(t *testing.T) {
	const around = "[… Now only $19.90, wholesale too. A buyer]"
	for _, test := range []struct {
		url      string
		expected expect
		want     string
	}{
		{"/mug", expect{Text: []string{"now only $19.90, Wholesale"}}, "passed"},
		{"/mug", expect{Text: []string{"Now only $19"}}, "failed: the page has only the start of it " + around},
		{"/mug", expect{Text: []string{"coming soon"}}, "failed: the page does not have it"},
		{"/mug", expect{NoText: []string{"Sold out"}}, "passed"},
		{"/mug", expect{NoText: []string{"discontinued"}}, "passed"},
		{"/mug", expect{NoText: []string{"$19.90"}}, "failed: the page has it " + around},
		{"/mug", expect{NoText: []string{"sale"}}, "failed: the page has it, in a link, a heading or the words of its title " + around},
		{"/mug", expect{Title: "Blue mug - Pot's"}, "passed"},
		{"/mug", expect{Title: "Blue Mug - Pot's"}, "failed: the page has another title [Blue mug - Pot's]"},
		{"/mug", expect{Description: "A mug."}, "passed"},
		{"/mug", expect{Description: "A mug"}, "failed: the page has another description [A mug.]"},
		{"/app", expect{Description: "A mug."}, "failed: the page has no description"},
		{"/mug", expect{Canonical: "mugs/blue"}, "passed"},
		{"/mug", expect{Canonical: "http://example.test/mugs/blue"}, "failed: the page has another canonical [" + origin + "/mugs/blue]"},

		{"/mug", item("https://schema.org/Offer"), "passed"},
		{"/mug", item("LocalBusiness.name=Pot's"), "passed"},
		{"/mug", item("Product.brand.name=Pot's"), "passed"},
		{"/mug", item("Product.offers.price=19.90"), "passed"},
		{"/mug", item("Offer.availability=InStock"), "passed"},
		{"/mug", item("Review.author=A buyer"), "passed"},
		{"/mug", item("organization.name=Pot's"), "passed"},
		{"/mug", item("Product.isFamilyFriendly=false"), "passed"},
		{"/mug", item("Product.color=Blue & white"), "passed"},
		{"/mug", item("Product.itemCondition=NewCondition"), "passed"},
		{"/mug", item("Product.model=2.10"), "failed: the property has another value [2.1]"},
		{"/mug", item("Product.sku=7"), "failed: the property has another value [007]"},
		{"/mug", item("Product.gtin"), "failed: no item of that type has the property"},
		{"/mug", item("Product.name.name"), "failed: no item of that type has the property"},
		{"/mug", item("Product.brand=Pot's"), "failed: the property holds an item, so the path has to go on to one of its properties"},
		{"/mug", item("Event"), "failed: the page has no item of that type [Bakery, Offer, Product, Review]"},

		{"/old", expect{Status: 301}, "passed"},
		{"/old", expect{Status: 200}, "passed"},
		{"/old", expect{Text: []string{"wholesale"}}, "passed"},
		{"/old", expect{Status: 410}, "failed: it answers 200"},
		{"/gone", expect{Status: 404}, "passed"},
		{"/away", expect{Status: 301}, "passed"},
		{"/away", expect{Status: 200}, "unknown: it redirects to https://other.test/: outside the site"},
		{"/list.pdf", expect{Status: 200}, "passed"},

		{"/gone", expect{NoText: []string{"mug"}}, "unknown: there was no page to read: HTTP 404 Not Found"},
		{"/away", expect{Title: "x"}, "unknown: there was no page to read: it redirects to https://other.test/: outside the site"},
		{"/list.pdf", expect{Changed: true}, "unknown: there was no page to read: it is not HTML"},
		{"/huge", expect{NoText: []string{"mug"}}, "unknown: there was no page to read: larger than the limit of 1572864 bytes"},
		{"/private", expect{Status: 200}, "unknown: robots.txt forbids it at line 2 (Disallow: /private)"},
		{"/guarded", expect{Status: 403}, "unknown: a firewall answered with a bot challenge (HTTP 403 Forbidden)"},
		{"/app", expect{NoText: []string{"mug"}}, "unknown: the page has almost no text until JavaScript runs"},
		{"/loading", expect{NoText: []string{"mug"}}, "unknown: the page has almost no text until JavaScript runs"},
		{"/blank", expect{NoText: []string{"mug"}}, "unknown: the page has no text"},
		{"/stub", expect{NoText: []string{"mug"}}, "unknown: the page only sends visitors on"},
		{"/soft", expect{NoText: []string{"mug"}}, "unknown: the page says that it was not found"},
		{"/app", expect{Text: []string{"mug"}}, "unknown: the page has almost no text until JavaScript runs"},
	} {
		scenario(t, test.url, func(w *world) {
			w.serve(Routes{
				"/robots.txt": Text("User-agent: *\nDisallow: /private"), "/mug": HTML(mugPage),
				"/old": Redirect("/mug"), "/away": Redirect("https://other.test/"),
				"/list.pdf": Respond(200, "%PDF", "Content-Type: application/pdf"), "/huge": HTML(strings.Repeat("x ", 1<<20)),
				"/loading": HTML(`<div id=site>Loading…</div><script src=/app.js></script>`), "/blank": HTML("<title>Mug</title>"),
				"/stub":    HTML(`<meta http-equiv=refresh content="0;/mug">Moved`),
				"/soft":    HTML("<title>Page not found</title><h1>Page not found</h1>"),
				"/guarded": Status(403, "Cf-Mitigated: challenge"), "/app": HTML(`<div id=root></div><script src=/app.js></script>`),
			})
			equal(w.T, fmt.Sprintf("%+v", test.expected), w.judged(test.url, test.expected), test.want)
		})
	}
}

func TestACheckSeesTheWholePageAndQuotesLittle(t *testing.T) {
	scenario(t, "past the text that any crawl keeps", func(w *world) {
		filler := strings.Repeat("é word ", 20_000)
		w.serve(Routes{"/": HTML(`<meta name=description content="` + filler[:1000] + `">` + filler + "needle " + filler)})
		check := w.check(origin, expect{Text: []string{"needle"}, NoText: []string{"needle"}, Description: "other", Status: 200})
		var verdicts []verify.Verdict
		for _, result := range check.Results {
			verdicts = append(verdicts, result.Verdict)
			if n := utf8.RuneCountInString(result.Context); result.Verdict == verify.VerdictFailed && (n < 150 || n > 200) ||
				result.Verdict == verify.VerdictPassed && n > 0 {
				w.Errorf("%s has %d characters of context", result.Kind, n)
			}
		}
		equal(w.T, "verdicts", verdicts,
			[]verify.Verdict{verify.VerdictPassed, verify.VerdictFailed, verify.VerdictFailed, verify.VerdictPassed})
		equal(w.T, "the context has the words", strings.Contains(check.Results[1].Context, "word needle é"), true)
		equal(w.T, "verdict", check.Verdict, verify.VerdictFailed)
	})
}

func TestChangedComparesWithTheLatestSighting(t *testing.T) {
	scenario(t, "of a check or a crawl", func(w *world) {
		page, changed := HTML("one"), expect{Changed: true}
		w.serve(Routes{"/": func(out http.ResponseWriter, r *http.Request) { page(out, r) }})
		equal(w.T, "at first", w.judged("/", changed), "unknown: no earlier check, nor the latest crawl, has the page to compare with")
		equal(w.T, "again", w.judged("/", changed), "failed: the content hash is the same as at the check of 2000-01-01 00:00:01 UTC")
		page = Status(500)
		w.check(origin, changed)
		page = HTML("two")
		equal(w.T, "after an outage and an edit", w.judged("/", changed), "passed")
		page = HTML("three")
		time.Sleep(time.Minute)
		w.read()
		equal(w.T, "after a read", w.judged("/", changed), "failed: the content hash is the same as in crawl 1")

		hash := w.check(origin, expect{}).ContentHash
		equal(w.T, "from its own hash", w.judged("/", expect{ChangedFrom: strings.ToUpper(hash)}),
			"failed: the content hash is the same as the one given")
		equal(w.T, "from another", w.judged("/", expect{ChangedFrom: strings.Repeat("0", 32)}),
			"unknown: the content hash is not the same as the one given, but too little is kept of that page to tell an edit from a nonce")
		page = HTML("four")
		equal(w.T, "from an earlier one", w.judged("/", expect{ChangedFrom: hash}), "passed")
	})
}

func TestADetourForACookieChangesNoResult(t *testing.T) {
	scenario(t, "of a check or a probe", func(w *world) {
		w.serve(Routes{"/gate": Status(302, "Location: /page", "Set-Cookie: in=1"),
			"/page": func(out http.ResponseWriter, r *http.Request) {
				if _, err := r.Cookie("in"); err != nil {
					Status(302, "Location: /gate")(out, r)
				} else {
					HTML(article)(out, r)
				}
			}})
		check := w.check(origin+"/page", expect{Status: 200})
		equal(w.T, "check", fmt.Sprint(check.URL, " ", check.Verdict), origin+"/page passed")
		equal(w.T, "probe", receptions(w.probe(origin+"/page", "GPTBot")), []string{"GPTBot yes served"})
	})
}

func TestWhatIsStoredOfChecks(t *testing.T) {
	scenario(t, "the last twenty of a URL, without what was expected or the title", func(w *world) {
		w.serve(Routes{"/robots.txt": Text("User-agent: *\nDisallow: /private"), "/": HTML(mugPage)})
		w.check(origin+"/private", expect{})
		for range 21 {
			w.check(origin, expect{})
		}
		want := *w.check(origin, expect{Title: "Mug", Description: "Cup", Canonical: "/"})
		want.Results = []verify.CheckResult{
			{Kind: verify.ExpectTitle, Verdict: verify.VerdictFailed, Why: "the page has another title"},
			{Kind: verify.ExpectDescription, Verdict: verify.VerdictFailed, Why: "the page has another description"},
			{
				Kind: verify.ExpectCanonical, Verdict: verify.VerdictFailed,
				Why: "the page has another canonical", Context: origin + "/mugs/blue",
			},
		}
		checks := collect(w.T, w.verifier().Checks(w.Context(), customer))
		equal(w.T, "checks", len(checks), 20)
		equal(w.T, "the newest", checks[0], want)
		equal(w.T, "its size", checks[0].Size, int64(len(mugPage)))
		equal(w.T, "another customer's", collect(w.T, w.verifier().Checks(w.Context(), "customer-2")), nil)
	})
}

func TestExpectationsThatCannotBeJudgedSendNothing(t *testing.T) {
	scenario(t, "and are named", func(w *world) {
		w.serve(Routes{})
		for want, expected := range map[string]expect{
			"no_text: it is blank":    {NoText: []string{" \u200b"}},
			"text: it has 2001 bytes": {Text: []string{strings.Repeat("x", 2001)}},
			"there are 101":           {Text: strings.Split(strings.Repeat("x", 101), "")},
			"canonical:":              {Canonical: "mailto:a@example.test"},
			`"Product=1" is not`:      item("Product=1"),
			`".name" is not`:          item(".name"),
			"status: 99":              {Status: 99},
			"not a content hash":      {ChangedFrom: "abc"},
		} {
			_, err := w.verifier().Check(w.Context(), customer, origin, expected)
			wantError(w.T, err, sitewalk.ErrInvalid, want)
		}
		w.wantRequests()
	})
}

func TestTextIsJudgedAsMarkupPartsIt(t *testing.T) {
	for _, test := range []struct {
		page, text string
		// want is the verdict on having the text. That on lacking it is the opposite.
		want verify.Verdict
	}{
		{"$15<sup>1</sup>", "$15", verify.VerdictPassed},
		{"$15<SUP><a href=#note>1</a></SUP>", "$15", verify.VerdictPassed},
		{"$15<sup>1</sup>", "$151", verify.VerdictFailed},
		{"<sup>1</sup>15 left", "15 left", verify.VerdictPassed},
		{"$15<sup>1</sup> a month", "$15 a month", verify.VerdictUnknown},
		{"Delivery<sup>a</sup> is free", "delivery is free", verify.VerdictUnknown},
		{"$15<sup>99</sup>", "$15.99", verify.VerdictPassed},
		{"$15<sup>00</sup>", "$15", verify.VerdictPassed},
		{"$15<sup>99</sup>", "$15", verify.VerdictUnknown},
		{"$15<sup>99</sup>", "$1599", verify.VerdictFailed},
		{"<span>$15</span><span>99</span>", "$15.99", verify.VerdictUnknown},
		{"<span>$15</span><span>20% off</span>", "$15", verify.VerdictUnknown},
		{"<span>New</span><span>Sold out</span>", "sold out", verify.VerdictUnknown},
		{"$15<span>.99</span>", "$15", verify.VerdictFailed},
		{"<b>Med</b>lar &amp; quince", "medlar & quince", verify.VerdictPassed},
		{"H<sub>2</sub>O on the 1<sup>st</sup>", "H2O on the 1st", verify.VerdictPassed},
		{"$19<sup>1</sup>", "$15", verify.VerdictFailed},
	} {
		scenario(t, test.page, func(w *world) {
			w.serve(Routes{"/": HTML("<title>Prices</title><p>From " + test.page)})
			results := w.check(origin, expect{Text: []string{test.text}, NoText: []string{test.text}}).Results
			opposite := map[verify.Verdict]verify.Verdict{"passed": "failed", "failed": "passed", "unknown": "unknown"}
			equal(w.T, "having "+test.text, results[0].Verdict, test.want)
			equal(w.T, "lacking "+test.text, results[1].Verdict, opposite[test.want])
		})
	}
}

func TestASupertypeFailsOnlyIfItIsKnownNotToApply(t *testing.T) {
	for _, test := range []struct {
		has, expected string
		want          verify.Verdict
	}{
		{"Recipe", "CreativeWork", verify.VerdictPassed},
		{"Bakery", "Place.name=Pot", verify.VerdictPassed},
		{"AggregateOffer", "Offer", verify.VerdictPassed},
		{"Volcano", "Thing", verify.VerdictPassed},
		{"Bakery", "FoodEstablishment", verify.VerdictUnknown},
		{"Volcano", "Place.name=Pot", verify.VerdictUnknown},
		{"Volcano", "Place.name=Etna", verify.VerdictFailed},
		{"Bakery", "Restaurant", verify.VerdictFailed},
		{"LocalBusiness", "Store", verify.VerdictFailed},
		{"WebPage", "FAQPage", verify.VerdictFailed},
		{"BreadcrumbList", "Product", verify.VerdictFailed},
	} {
		scenario(t, test.has+" as "+test.expected, func(w *world) {
			w.serve(Routes{"/": HTML(`<script type=application/ld+json>{"@type":"` + test.has + `","name":"Pot"}</script>`)})
			equal(w.T, "verdict", w.check(origin, item(test.expected)).Verdict, test.want)
		})
	}
}

func TestANonceOrAClockIsNoEdit(t *testing.T) {
	const page = `<title>Mugs</title><script nonce=n1></script><p>Mugs cost $15 &amp; more.<a href="/cart?t=t1">Cart</a>
<img src=/blue.png><p>Made at 9:05 am on Mon, 3 May 2027 in 0.12 s for 8f3a9c01b2d4
<script type=application/ld+json>{"@type":"Offer", "price":15.0, "name":"<b>", "validFrom":"2027-05-03T09:05:01Z"}</script>`
	baselines := map[string]func(*world) expect{
		"a check": func(w *world) expect {
			w.check(origin, expect{})
			return expect{Changed: true}
		},
		"a site read": func(w *world) expect {
			w.read()
			return expect{Changed: true}
		},
		"a hash from an audit": func(w *world) expect {
			crawler, err := sitewalk.New(w.store, sitewalk.Options{})
			w.must(err)
			crawl, err := crawler.With(w.config.Wiring).CrawlAs(w.Context(), customer, origin)
			w.must(err)
			home, err := crawl.Page(w.Context(), "/")
			w.must(err)
			return expect{ChangedFrom: home.ContentHash}
		},
	}
	for _, test := range []struct {
		from, to string
		want     verify.Verdict
	}{
		{"", "", verify.VerdictFailed},
		{"n1", "n2", verify.VerdictUnknown},
		{"t=t1", "t=t2", verify.VerdictUnknown},
		{"9:05 am on Mon, 3 May", "11:40 pm on Tue, 1 June", verify.VerdictUnknown},
		{"0.12 s", "1.3 s", verify.VerdictUnknown},
		{"8f3a9c01b2d4", "77e0c1d9aa05", verify.VerdictUnknown},
		{"05-03T09:05:01", "06-01T23:40:59", verify.VerdictUnknown},
		{"$15", "$19", verify.VerdictPassed},
		{"15.0", "19.0", verify.VerdictPassed},
		{"<title>Mugs", "<title>Cups", verify.VerdictPassed},
		{"/cart", "/basket", verify.VerdictPassed},
		{"blue.png", "red.png", verify.VerdictPassed},
	} {
		for name, baseline := range baselines {
			scenario(t, test.to+" after "+name, func(w *world) {
				w.serve(Routes{"/": InTurn(HTML(page), HTML(strings.Replace(page, test.from, test.to, 1)))})
				equal(w.T, "verdict", w.check(origin, baseline(w)).Verdict, test.want)
			})
		}
	}
}

// earlierRelease stores pages as a release with another reading did: with another text, and so another visible hash.
type earlierRelease struct{ storage.Storage }

func (s earlierRelease) Commit(ctx context.Context, batch storage.Batch) error {
	batch.Pages = slices.Clone(batch.Pages)
	for i := range batch.Pages {
		page := &batch.Pages[i]
		page.Reading--
		page.Title += "¶"
		page.VisibleHash = strings.ToUpper(page.VisibleHash)
	}
	return s.Storage.Commit(ctx, batch)
}

func TestAnotherReadingIsNoEdit(t *testing.T) {
	const page = `<title>Mugs</title><script nonce=n1></script><p>Mugs cost $15.`
	for _, test := range []struct {
		keep     sitewalk.Retention
		from, to string
		want     verify.Verdict
	}{
		{sitewalk.KeepHTML, "n1", "n2", verify.VerdictUnknown},
		{sitewalk.KeepHTML, "$15", "$19", verify.VerdictPassed},
		{sitewalk.KeepContent, "n1", "n2", verify.VerdictUnknown},
		{sitewalk.KeepMinimal, "n1", "n2", verify.VerdictUnknown},
	} {
		scenario(t, test.to+" after keeping "+string(test.keep), func(w *world) {
			w.serve(Routes{"/": InTurn(HTML(page), HTML(strings.Replace(page, test.from, test.to, 1)))})
			crawler, err := sitewalk.New(earlierRelease{w.store}, sitewalk.Options{Keep: test.keep})
			w.must(err)
			_, err = crawler.With(w.config.Wiring).CrawlAs(w.Context(), customer, origin)
			w.must(err)
			equal(w.T, "verdict", w.check(origin, expect{Changed: true}).Verdict, test.want)
		})
	}
}
