package inventory_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestSuggestionsWhereURLsAreNotRead(t *testing.T) {
	ignoring := sitewalk.Options{IgnoreRobots: true}
	for name, test := range map[string]struct {
		link, robots string
		options      sitewalk.Options
		want         string
	}{
		"the target with a query": {link: `<a href="/boilers?from=winter">Book</a>`, robots: "*\nDisallow: /*?"},
		"a link past the depth limit": {
			link: `<a href="/old">Book</a>`, options: sitewalk.Options{MaxDepth: 1},
			want: winterWants + "the source links to " + origin + "/old, which was not read and may lead to the target",
		},
		"a basket in the menu":        {link: `<nav><a href="/cart">Basket</a></nav>`, robots: "*\nDisallow: /cart", want: winterWants},
		"a link that is broken":       {link: `<a href="/gone">Book</a>`, want: winterWants},
		"a target kept from Google":   {robots: "Googlebot\nDisallow: /boilers"},
		"a target kept from everyone": {robots: "*\nDisallow: /boilers", options: ignoring},
		"a source kept from everyone": {robots: "*\nDisallow: /winter", options: ignoring},
	} {
		t.Run(name, func(t *testing.T) {
			f, routes := newFixture(t, memory.New()), plumber(winterHint+test.link).routes()
			routes["/robots.txt"] = testsite.Text("User-agent: " + test.robots)
			report := f.suggest(f.crawlWith(test.options, routes), inventory.SuggestOptions{})
			got := strings.Join(suggested(report), "")
			for _, s := range report.Suggestions {
				got += s.Unknown
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAnUnfitPageGivesItsReason(t *testing.T) {
	f, routes := newFixture(t, memory.New()), plumber("").routes()
	routes["/robots.txt"] = testsite.Text("User-agent: Googlebot\nDisallow: /boilers")
	_, err := f.SuggestLinks(t.Context(), f.crawl(routes), inventory.SuggestOptions{Target: "/boilers"})
	if unfit, ok := errors.AsType[*inventory.UnfitPageError](err); !ok || !strings.Contains(unfit.Reason, "robots.txt") {
		t.Errorf("got %v", err)
	}
}

func TestWhyThereIsNoSuggestion(t *testing.T) {
	footer := plumber(winterHint)
	for path := range footer {
		footer.with(path, func(p *tradePage) {
			p.unlisted = false
			p.body += `<footer><a href="/boilers">Book</a></footer>`
		})
	}
	linked := plumber(winterHint + `<a href="/boilers">Book</a>`)
	for want, test := range map[string]struct {
		site   tradeSite
		source string
	}{
		"every other page already links": {site: footer},
		"pages that clearly name":        {site: linked},
		"the source already links":       {linked, "/winter"},
		"no sentence was found":          {site: plumber("")},
	} {
		f := newFixture(t, memory.New())
		if got := f.suggest(f.crawl(test.site.routes()), inventory.SuggestOptions{Target: "/boilers", Source: test.source}).
			WhyNone; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWithoutTextNoSentenceIsSaidToBeMissing(t *testing.T) {
	f := newFixture(t, memory.New())
	report := f.suggest(f.crawlWith(sitewalk.Options{Keep: sitewalk.KeepMinimal}, plumber(winterHint).routes()), inventory.SuggestOptions{})
	if report.Unknown != "the crawl did not keep the text of pages" || report.UnmatchedTotal != 0 {
		t.Errorf("got %+v", report)
	}
}

func TestEachTargetHasASuggestionBeforeAnyHasTwo(t *testing.T) {
	// /winter has room for three of its four, and /team can serve any one of them.
	for spare := range 4 {
		f, site := newFixture(t, memory.New()), plumber("")
		for i := range 4 {
			site.and(fmt.Sprint("/v", i), tradePage{title: fmt.Sprint("valve_", i), body: winterText, unlisted: true})
			site.with("/winter", func(p *tradePage) { p.body += fmt.Sprintf("<p>Turn valve_%d off on day %[1]d.</p>", i) })
		}
		site.with("/team", func(p *tradePage) { p.body = winterText + fmt.Sprintf("<p>We all carry valve_%d with us.</p>", spare) })
		var targets []string
		for _, s := range f.suggest(f.crawl(site.routes()), inventory.SuggestOptions{}).Suggestions {
			targets = append(targets, s.Target.URL)
		}
		slices.Sort(targets)
		if len(slices.Compact(targets)) != 4 {
			t.Errorf("with valve_%d to spare, the targets are %q", spare, targets)
		}
	}
}
