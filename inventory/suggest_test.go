package inventory_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// tradePage is a page of a plumber's site. An unlisted one is in the sitemap alone.
type tradePage struct {
	title, head, body, language string
	unlisted                    bool
}

type tradeSite map[string]tradePage

const (
	boilerText  = "<p>Our boiler servicing checks the burner, the flue and the gas pressure. Boiler servicing keeps the warranty valid.</p>"
	winterText  = "<p>A cold snap strains the burner and the flue, and low gas pressure stops the boiler.</p>"
	winterHint  = "<p>Book boiler servicing before the first frost arrives.</p>"
	winterWants = "/winter > /boilers: boiler servicing"
)

// plumber returns a site on which /boilers is an orphan, and /winter has some more HTML.
func plumber(winter string) tradeSite {
	return tradeSite{
		"/boilers":   {title: "Boiler servicing", body: boilerText, unlisted: true},
		"/winter":    {title: "Getting ready for winter", body: winterText + winter},
		"/drains":    {title: "Blocked drains", body: "<p>We clear roots and grease from blocked drains with a jet and a camera.</p>"},
		"/bathrooms": {title: "Bathroom fitting", body: "<p>Tiles, showers and basins are fitted within a fortnight.</p>"},
		"/prices":    {title: "Prices", body: "<p>Labour is charged by the half hour, and quotes cost nothing.</p>"},
		"/team":      {title: "Meet the team", body: "<p>Four engineers and an apprentice share two vans.</p>"},
	}
}

func (s tradeSite) with(path string, change func(*tradePage)) tradeSite {
	page := s[path]
	change(&page)
	s[path] = page
	return s
}

func (s tradeSite) and(path string, page tradePage) tradeSite {
	s[path] = page
	return s
}

func (s tradeSite) routes() testsite.Routes {
	routes, listed, menu := testsite.Routes{"/old": testsite.Redirect("/boilers")}, []string{}, ""
	for _, path := range slices.Sorted(maps.Keys(s)) {
		page := s[path]
		listed = append(listed, origin+path)
		if !page.unlisted {
			menu += fmt.Sprintf(`<a href=%q>%s</a> `, path, page.title)
		}
		routes[path] = page.handler()
	}
	routes["/"] = tradePage{title: "Plumbers in Leeds", body: "<nav>" + menu + "</nav>"}.handler()
	routes["/sitemap.xml"] = testsite.Sitemap(listed...)
	return routes
}

func (p tradePage) handler() http.HandlerFunc {
	if p.language == "" {
		p.language = "en"
	}
	return testsite.HTML(
		fmt.Sprintf(`<html lang=%q><meta charset="utf-8"><title>%s | Acme</title>%s<header>`+
			`<a href="/">Acme</a></header><main><h1>%[2]s</h1>%[4]s</main>`,
			p.language, p.title, p.head, p.body))
}

func (f *fixture) suggest(crawl *archive.Crawl, options inventory.SuggestOptions) *inventory.SuggestionReport {
	f.Helper()
	report, err := f.SuggestLinks(f.Context(), crawl, options)
	f.must(err)
	return report
}

func suggested(report *inventory.SuggestionReport) (lines []string) {
	for _, s := range report.Suggestions {
		lines = append(lines, strings.ReplaceAll(fmt.Sprintf("%s > %s: %s", s.Source.URL, s.Target.URL, s.Anchor), origin, ""))
	}
	return lines
}

func TestASuggestionQuotesTheSentenceThatNamesAnOrphan(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		report := f.suggest(
			f.crawl(plumber("<p>Lag the pipes, e.g. in the loft. Then book Boiler  Servicing in good time! It is cheap.</p>").routes()),
			inventory.SuggestOptions{})
		if diff := cmp.Diff([]string{"/winter > /boilers: Boiler Servicing"}, suggested(report)); diff != "" {
			f.Fatal(diff)
		}
		got := report.Suggestions[0]
		want := inventory.Suggestion{
			Source: got.Source, Target: got.Target, Need: inventory.NeedOrphan, DepthAfter: new(2), LinkScoreAfter: got.LinkScoreAfter,
			Sentence: "Then book Boiler Servicing in good time!", Anchor: "Boiler Servicing", AnchorAt: storage.Span{Start: 10, End: 26},
		}
		if diff := cmp.Diff(&inventory.SuggestionReport{
			Suggestions: []inventory.Suggestion{want}, Total: 1, Unmatched: []inventory.Page{},
		}, report); diff != "" {
			f.Error(diff)
		}
	})
}

func TestOnlyMainContentIsEmbeddedOrOfferedToLink(t *testing.T) {
	for name, around := range map[string]string{
		"a sidebar":       "<aside>" + winterHint + "</aside>",
		"a cookie notice": `<div class="cookie-consent" role="dialog">` + winterHint + "<button>Accept</button></div>",
		"a comment": `<div id="comments"><h2>1 comment</h2><ol class="comment-list">` +
			`<li class="comment">` + winterHint + "</ol></div>",
	} {
		t.Run(name, func(t *testing.T) {
			f, routes := newFixture(t, memory.New()), plumber("").routes()
			article := `<html lang="en"><title>Getting ready for winter | Acme</title><div class="post"><h1>Getting ready for winter</h1>` +
				winterText + prose("pipe") + prose("valve") + "</div>"
			routes["/winter"] = testsite.HTML(article)
			_, err := f.Embed(t.Context(), f.crawl(routes))
			f.must(err)
			routes["/winter"] = testsite.HTML(article + around)
			crawl := f.crawl(routes)
			report, err := f.Embed(t.Context(), crawl)
			f.must(err)
			if got := suggested(f.suggest(crawl, inventory.SuggestOptions{})); got != nil || report.Embedded > 0 {
				t.Errorf("it suggested %q, and embedded %d pages again", got, report.Embedded)
			}
		})
	}
}

func TestWhichLinksAreSuggested(t *testing.T) {
	head := func(html string) func(*tradePage) { return func(p *tradePage) { p.head = html } }
	titled := func(title string) func(*tradePage) { return func(p *tradePage) { p.title = title } }
	linking := func(link string) tradeSite { return plumber(winterHint + "<a " + link + ">Details</a>") }
	const canonical = `<link rel="canonical" href="/boilers">`
	var long strings.Builder
	for i := range 150 {
		fmt.Fprintf(&long, "part%d ", i)
	}
	town := func(name string) tradePage {
		return tradePage{
			title:    name + " boiler servicing",
			unlisted: true,
			body:     "<p>Ask for " + name + " boiler servicing by phone.</p>" + winterText + long.String(),
		}
	}
	for name, test := range map[string]struct {
		site tradeSite
		want string
	}{
		"a plain mention":        {plumber(winterHint), winterWants},
		"a numbered title":       {plumber(winterHint).with("/boilers", titled("Chapter 4. Boiler servicing")), winterWants},
		"a post about the thing": {plumber(winterHint).with("/winter", titled("Why boiler servicing matters")), winterWants},
		"a title after the section": {
			plumber(winterHint).with("/boilers", titled("Services: Boiler servicing")).with("/drains", titled("Services: Drains")),
			winterWants,
		},
		"an orphan on an unlike page": {plumber("").
			with("/team", func(p *tradePage) { p.body += "<p>Each apprentice gets gift cards for the vans.</p>" }).
			and("/cards", tradePage{
				title: "Gift cards", body: "<p>" + long.String() + long.String(), unlisted: true,
			}), "/team > /cards: gift cards"},
		"a title that starts as a number does": {
			plumber("<p>Ask for E. coli testing of the tank.</p>").with("/boilers", titled("E. coli testing")),
			"/winter > /boilers: E. coli testing",
		},
		"a how-to": {
			plumber("<p>Start by testing a flue with a smoke match.</p>").with("/boilers", titled("How to test a flue")),
			"/winter > /boilers: testing a flue",
		},
		"a lower-case name as such": {
			plumber("<p>Run the burner command to see the pressure.</p>").with("/boilers", titled("burner")), "/winter > /boilers: burner",
		},
		"a lower-case name as word": {
			plumber("<p>Clean the burner once a year at least.</p>").with("/boilers", titled("burner")), "",
		},
		"a near-duplicate's own name": {
			plumber("<p>We offer York boiler servicing in winter.</p>").and("/leeds", town("Leeds")).and("/york", town("York")),
			"/winter > /york: York boiler servicing",
		},
		"the words of the address": {
			plumber("<p>Ask for a flue check before the frost.</p>").and("/flue-check", tradePage{
				title: "Book your annual flue check today", body: "<p>A flue check finds gas and burner faults.</p>", unlisted: true,
			}),
			"/winter > /flue-check: flue check",
		},

		"linked already":         {linking(`href="/boilers"`), ""},
		"linked by a redirect":   {linking(`href="/old"`), ""},
		"linked with a fragment": {linking(`href="/boilers#cost"`), ""},
		"linked with nofollow":   {linking(`href="/boilers" rel="nofollow"`), ""},
		"linked to a copy":       {linking(`href="/copy"`).and("/copy", plumber("")["/boilers"]), ""},
		"linked to a canonical twin": {
			linking(`href="/print"`).and("/print", tradePage{title: "Print", head: canonical, unlisted: true}), "",
		},
		"linked by a refresh": {
			linking(`href="/moved"`).
				and("/moved", tradePage{title: "Moved", head: `<meta http-equiv="refresh" content="0; url=/boilers">`, unlisted: true}), "",
		},
		"linked to a near-duplicate": {
			plumber(`<p>We offer York boiler servicing in winter.</p><a href="/leeds">More</a>`).
				and("/leeds", town("Leeds")).and("/york", town("York")), "",
		},

		"a target that refreshes away": {
			plumber(winterHint).with("/boilers", head(`<meta http-equiv="refresh" content="0; url=https://other.example/">`)), "",
		},
		"a target that refreshes to a 404": {
			plumber(winterHint).with("/boilers", head(`<meta http-equiv="refresh" content="0; url=/gone">`)), "",
		},
		"a target that times out": {
			plumber(winterHint).with("/boilers", head(`<meta http-equiv="refresh" content="900; url=/team">`)), winterWants,
		},
		"a noindex target":       {plumber(winterHint).with("/boilers", head(`<meta name="robots" content="noindex">`)), ""},
		"a noindex source":       {plumber(winterHint).with("/winter", head(`<meta name="robots" content="noindex">`)), ""},
		"a nofollow source":      {plumber(winterHint).with("/winter", head(`<meta name="robots" content="nofollow">`)), ""},
		"a canonicalised source": {plumber(winterHint).with("/winter", head(`<link rel="canonical" href="/prices">`)), ""},
		"another language":       {plumber(winterHint).with("/winter", func(p *tradePage) { p.language = "nl" }), ""},

		"within another link": {
			plumber(`<p>Book <a href="https://other.example/">our boiler servicing plan</a> before the first frost.</p>`), "",
		},
		"in a heading":             {plumber("<h2>Book boiler servicing before the first frost arrives.</h2>"), ""},
		"in code":                  {plumber("<pre>Print(x); if (due) { book = boiler servicing } // As agreed with them all.</pre>"), ""},
		"in a line of code":        {plumber("<pre>x = 1\nBook boiler servicing before the first frost arrives.\ny = 2</pre>"), ""},
		"in a label":               {plumber("<ul><li>Boiler servicing</li></ul>"), ""},
		"in a path":                {plumber("<p>Open the file docs/boiler-servicing.pdf before the frost.</p>"), ""},
		"in a longer name":         {plumber("<p>Ask Northern Boiler Servicing Limited before the frost.</p>"), ""},
		"a title that two share":   {plumber(winterHint).with("/drains", titled("Boiler servicing")), ""},
		"a heading of the source":  {plumber("<h2>Boiler servicing</h2>" + winterHint), ""},
		"the source's own subject": {plumber(winterHint).with("/winter", titled("Boiler servicing in winter")), ""},
		"an anchor for another": {
			plumber(winterHint).with("/team", func(p *tradePage) { p.body += `<a href="/prices">boiler servicing</a>` }), "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, memory.New())
			got := strings.Join(suggested(f.suggest(f.crawl(test.site.routes()), inventory.SuggestOptions{})), "\n")
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestLinksAreSuggestedInTextWithoutSpaces(t *testing.T) {
	for language, test := range map[string]struct{ title, body, text, want string }{
		"ja": {"給湯器の点検", "給湯器の点検ではバーナーと煙突を調べます。", "冬はバーナーと煙突が傷みます。霜の前に給湯器の点検を予約してください。", "給湯器の点検"},
		"zh": {"锅炉保养", "锅炉保养包括检查燃烧器和烟道。", "冬天燃烧器和烟道容易损坏。请在霜冻之前预约锅炉保养服务。", "锅炉保养"},
		// Here the name is a piece of a longer compound.
		"ja-JP": {"給湯器の点検", "給湯器の点検ではバーナーと煙突を調べます。", "冬はバーナーと煙突が傷みます。霜の前に給湯器の点検口を閉めてください。", ""},
	} {
		t.Run(language, func(t *testing.T) {
			f := newFixture(t, memory.New())
			site := plumber("").and("/boilers", tradePage{title: test.title, body: test.body, language: language, unlisted: true}).
				and("/winter", tradePage{title: "冬", body: test.text, language: language})
			got := ""
			for _, s := range f.suggest(f.crawl(site.routes()), inventory.SuggestOptions{}).Suggestions {
				got += s.Sentence[s.AnchorAt.Start:s.AnchorAt.End]
				if strings.Count(s.Sentence, "。") != 1 {
					t.Errorf("%q is not one sentence", s.Sentence)
				}
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
