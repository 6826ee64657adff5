package inventory_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// topicSite has a sitemap of every page, so that only links in content can tell its topics apart.
type topicSite struct {
	pages [][4]string
	menu  []string
}

func (s *topicSite) add(path, language, title, body string) {
	s.pages = append(s.pages, [4]string{path, language, title, body})
}

// addSubject adds a hub at /name and pages at /name/1 and on. The hub links to some of them.
func (s *topicSite) addSubject(name, language, vocabulary string, pages, linked int) {
	links, kinds := "", strings.Fields("red green blue small large old new cheap")
	for i := 1; i <= pages; i++ {
		path := fmt.Sprintf("/%s/%d", name, i)
		s.add(path, language, kinds[i]+" "+name, fmt.Sprintf("<p>%s %s%d</p>", vocabulary, name, i))
		if i <= linked {
			links += fmt.Sprintf(`<a href="%s">%s</a> `, path, kinds[i])
		}
	}
	s.add("/"+name, language, name, "<p>"+vocabulary+" "+links+"</p>")
}

func (s *topicSite) routes() testsite.Routes {
	menu, routes := "", testsite.Routes{}
	for _, path := range s.menu {
		menu += `<a href="` + path + `">go</a> `
	}
	var listed []string
	for _, page := range s.pages {
		listed = append(listed, origin+page[0])
		routes[page[0]] = testsite.Respond(200, fmt.Sprintf(`<html lang=%q><title>%s | Acme</title>%s<nav>%s</nav>`,
			page[1], page[2], page[3], menu), "Content-Type", "text/html")
	}
	routes["/sitemap.xml"] = testsite.Sitemap(listed...)
	return routes
}

func campingSite() *topicSite {
	s := &topicSite{menu: []string{"/", "/tents", "/stoves", "/boots"}}
	s.add("/", "en", "Welcome", "<p>Greetings, stranger.</p>")
	s.addSubject("tents", "en", "canvas poles pegs groundsheet pitch", 5, 5)
	s.addSubject("stoves", "en", "burner fuel flame kettle simmer", 4, 3)
	s.addSubject("boots", "en", "leather laces soles ankle tread", 3, 1)
	return s
}

func (f *fixture) topics(crawl *archive.Crawl) *inventory.TopicMap {
	f.Helper()
	topics, err := f.Topics(f.Context(), crawl, inventory.TopicOptions{})
	f.must(err)
	return topics
}

// topicLines sums up each topic, and names the pages that are unlinked.
func topicLines(topics *inventory.TopicMap) (lines []string) {
	for _, topic := range topics.Topics {
		line := fmt.Sprintf("%d %s %s: %d pages, hub %s, %v", topic.ID, topic.Language, topic.Label,
			len(topic.Pages), strings.TrimPrefix(topic.Hub.URL, origin), topic.Linking)
		for _, page := range topic.Pages {
			if page.Unlinked && topic.Linking.Unlinked == 1 {
				line += " " + strings.TrimPrefix(page.URL, origin)
			}
		}
		lines = append(lines, line)
	}
	return append(lines, fmt.Sprintf("%d pages, %d in none", topics.Pages, topics.Unassigned))
}

func TestTopicsHaveLabelsHubsAndGrades(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		site := campingSite()
		site.add("/print", "en", "red boots",
			`<meta name="robots" content="noindex"><p>leather laces soles <a href="/boots/2">ankle</a></p>`)
		site.add("/tents/1?copy", "en", site.pages[1][2], site.pages[1][3])
		want := []string{
			"1 en tents: 6 pages, hub /tents, {strong 1 1 0}",
			"2 en stoves: 5 pages, hub /stoves, {fair 0.75 0.75 1} /stoves/4",
			"3 en boots: 4 pages, hub /boots, {weak 0.33 0.33 2}",
			"16 pages, 1 in none",
		}
		if diff := cmp.Diff(want, topicLines(f.topics(f.crawl(site.routes())))); diff != "" {
			f.Error(diff)
		}
	})
}

func TestOnlyLinksInContentTieTopics(t *testing.T) {
	f, site := newFixture(t, memory.New()), campingSite()
	site.pages[1][3] += `<a href="/boots/1">more</a> <a href="/boots/2">too</a> ` +
		`<a href="/stoves/1" rel="nofollow">ad</a> <a href="/stoves/2">Next</a>`
	ties := f.topics(f.crawl(site.routes())).Ties
	if len(ties) != 1 || ties[0].Topics[0] != 1 || ties[0].Topics[1] != 3 || ties[0].Links != 2 {
		t.Errorf("ties = %+v, want one of 2 links between tents and boots", ties)
	}
}

func TestAnIncompleteCrawlCallsNoTopicWeak(t *testing.T) {
	f, site := newFixture(t, memory.New()), campingSite()
	site.add("/zoo", "en", "Zoo", "")
	topics := f.topics(f.crawlWith(sitewalk.Options{MaxPages: 16}, site.routes()))
	var got []inventory.TopicGrade
	for _, topic := range topics.Topics {
		got = append(got, topic.Linking.Grade)
	}
	if diff := cmp.Diff([]inventory.TopicGrade{"strong", "unknown", "unknown"}, got); diff != "" ||
		topics.Unknown != "the crawl is incomplete: it reached the page limit" {
		t.Errorf("unknown %q, grades %s", topics.Unknown, diff)
	}
}

func TestEachLanguageHasItsOwnTopics(t *testing.T) {
	f, site := newFixture(t, memory.New()), campingSite()
	site.addSubject("Tents", "fr-CA", "canvas poles pegs groundsheet pitch toile", 2, 2)
	lines := topicLines(f.topics(f.crawl(site.routes())))
	if want := "4 fr Tents (fr): 3 pages, hub /Tents, {strong 1 1 0}"; len(lines) != 5 || lines[3] != want {
		t.Errorf("topics = %q, want the fourth to be %q", lines, want)
	}
}

func TestTinySitesHaveNoTopics(t *testing.T) {
	for pages, routes := range []testsite.Routes{
		{"/": testsite.HTML(`<meta name="robots" content="noindex">`)},
		{"/": testsite.HTML("")},
		{"/": testsite.HTML(`<a href="/a">apples</a>`), "/a": testsite.HTML("pears")},
		{"/": testsite.HTML(`<a href="/a">apples</a> <a href="/b">figs</a>`), "/a": testsite.HTML("pears"), "/b": testsite.HTML("plums")},
	} {
		f := newFixture(t, memory.New())
		want := &inventory.TopicMap{Topics: []inventory.Topic{}, Ties: []inventory.TopicTie{}, Pages: pages, Unassigned: pages}
		if diff := cmp.Diff(want, f.topics(f.crawl(routes))); diff != "" {
			t.Errorf("%d pages: %s", pages, diff)
		}
	}
}

func TestTopicsAreTheSameWhateverACallerDoesToThem(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(campingSite().routes())
	topic := &f.topics(crawl).Topics[0]
	topic.Label, topic.Terms[0], topic.Pages[0].URL, *topic.Pages[0].Depth, *topic.Hub.Depth = "", "", "", 9, 9
	if diff := cmp.Diff(newFixture(t, f.store).topics(crawl), f.topics(crawl)); diff != "" {
		t.Error(diff)
	}
}

func TestAParentIsNotUnlinkedThoughOnlyAMenuLeadsToIt(t *testing.T) {
	f, site := newFixture(t, memory.New()), campingSite()
	site.pages[1][3] += `<nav><a href="/tents/sale">Sale</a></nav>`
	site.add("/tents/sale", "en", "cheap tents", `<p>canvas poles pegs groundsheet pitch <a href="/tents/1">bargain</a></p>`)
	if got, want := topicLines(f.topics(f.crawl(site.routes())))[0], "1 en tents: 7 pages, hub /tents, {strong 1 0.83 0}"; got != want {
		t.Errorf("topic = %q, want %q", got, want)
	}
}

func TestAListOfTheWholeSiteLinksNoTopic(t *testing.T) {
	routes, all := testsite.Routes{}, ""
	for i, path := range testsite.Paths(120) {
		all += `<a href="` + path + `">canvas poles</a> `
		routes[path] = testsite.HTML(fmt.Sprintf("<p>%s %d", []string{"canvas poles pegs", "burner fuel flame"}[i%2], i))
	}
	routes["/"] = testsite.HTML(all)
	f := newFixture(t, memory.New())
	topics := f.topics(f.crawl(routes)).Topics
	if len(topics) != 2 || topics[0].Linking.Grade != inventory.TopicWeak || topics[1].Linking.Grade != inventory.TopicWeak {
		t.Errorf("topics = %q, want two that are weak", topicLines(&inventory.TopicMap{Topics: topics}))
	}
}

func TestTopicsHaveLabelsThoughACrawlKeptNoTitles(t *testing.T) {
	f := newFixture(t, memory.New())
	topics := f.topics(f.crawlWith(sitewalk.Options{Keep: sitewalk.KeepMinimal}, campingSite().routes())).Topics
	if len(topics) == 0 || slices.ContainsFunc(topics, func(topic inventory.Topic) bool { return topic.Label == "" }) {
		t.Errorf("topics = %q", topicLines(&inventory.TopicMap{Topics: topics}))
	}
}

func TestWhatSmallSitesHaveBesidesTheirSubjects(t *testing.T) {
	const boots = "<p>leather laces soles ankle tread "
	const previous = `<a rel=prev href="/boots">Previous</a> `
	for name, test := range map[string]struct {
		change func(*topicSite)
		want   string
	}{
		"a later page of a list links for the first": {func(s *topicSite) {
			s.add("/boots/page/2", "en", "boots, page 2", boots+previous+`<a href="/boots/2">green</a> <a href="/boots/3">blue</a>`)
		}, "3 en boots: 4 pages, hub /boots, {strong 1 1 0}"},
		"so does one with a query": {func(s *topicSite) {
			s.add("/boots?page=2", "en", "boots, page 2", boots+previous+`<a href="/boots/2">green</a>`)
		}, "3 en boots: 4 pages, hub /boots, {fair 0.66 0.66 1} /boots/3"},
		"a page in the menu is not unlinked": {
			func(s *topicSite) { s.menu = append(s.menu, "/boots/2") }, "3 en boots: 4 pages, hub /boots, {fair 0.66 0.33 1} /boots/3",
		},
		"a legal page is in no topic": {func(s *topicSite) {
			s.add("/privacy-policy", "en", "Privacy", boots)
			s.menu = append(s.menu, "/privacy-policy")
		}, "3 en boots: 4 pages, hub /boots, {weak 0.33 0.33 2}"},
	} {
		t.Run(name, func(t *testing.T) {
			f, site := newFixture(t, memory.New()), campingSite()
			test.change(site)
			if got := topicLines(f.topics(f.crawl(site.routes()))); !slices.Contains(got, test.want) {
				t.Errorf("topics = %q, want one to be %q", got, test.want)
			}
		})
	}
}

func TestAListOfSeveralTopicsNamesNone(t *testing.T) {
	f, site, list := newFixture(t, memory.New()), campingSite(), ""
	for i, title := range []string{"Mending rope", "Coiling rope", "Knots"} {
		site.add(fmt.Sprint("/post/", i), "en", title, fmt.Sprintf("<p>rope hemp splice coil fray%d</p>", i))
		list += fmt.Sprintf(`<a href="/post/%d">more</a> <a href="/tents/%d">more</a> <a href="/stoves/%[2]d">more</a> `, i, i+1)
	}
	site.add("/blog", "en", "Blog", "<p>rope hemp splice coil "+list)
	site.menu = append(site.menu, "/blog")
	lines := topicLines(f.topics(f.crawl(site.routes())))
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "en rope: 4 pages") }) {
		t.Errorf("topics = %q, want one called rope", lines)
	}
}

func TestTopicsDiscloseWhatWasNotRead(t *testing.T) {
	for want, options := range map[string]sitewalk.Options{
		"patterns left URLs out": {Exclude: []string{"/boots/1"}},
		"did not keep the text":  {Keep: sitewalk.KeepMinimal},
	} {
		f := newFixture(t, memory.New())
		topics := f.topics(f.crawlWith(options, campingSite().routes()))
		if lines := strings.Join(topicLines(topics), "\n"); !strings.Contains(topics.Unknown, want) || strings.Contains(lines, "weak") {
			t.Errorf("unknown = %q, want %q, and no topic weak:\n%s", topics.Unknown, want, lines)
		}
	}
}

func TestOneLanguageIsMappedAlone(t *testing.T) {
	f, site := newFixture(t, memory.New()), campingSite()
	site.addSubject("tentes", "fr-CA", "toile piquets arceaux", 2, 2)
	crawl := f.crawl(site.routes())
	topics, err := f.Topics(t.Context(), crawl, inventory.TopicOptions{Language: "FR_fr"})
	f.must(err)
	if diff := cmp.Diff([]string{"1 fr tentes: 3 pages, hub /tentes, {strong 1 1 0}", "3 pages, 0 in none"},
		topicLines(topics)); diff != "" {
		t.Error(diff)
	}
	if all := f.topics(crawl); len(all.Topics) != 4 {
		t.Errorf("the whole map is now %q", topicLines(all))
	}
	if _, err := f.Topics(t.Context(), crawl, inventory.TopicOptions{Language: "de"}); !errors.Is(err, storage.ErrNotFound) {
		t.Errorf("a language that no page has gave %v", err)
	}
}
