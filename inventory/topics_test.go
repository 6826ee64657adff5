package inventory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// topicSite has a menu that links to every page, so that only links in content can tell its topics apart.
type topicSite struct{ pages [][4]string }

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
	for _, page := range s.pages {
		menu += `<a href="` + page[0] + `">go</a> `
	}
	for _, page := range s.pages {
		routes[page[0]] = testsite.Respond(200, fmt.Sprintf(`<html lang=%q><title>%s | Acme</title>%s<nav>%s</nav>`, page[1], page[2], page[3], menu), "Content-Type", "text/html")
	}
	return routes
}

func campingSite() *topicSite {
	s := &topicSite{}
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
		line := fmt.Sprintf("%d %s %s: %d pages, hub %s, %v", topic.ID, topic.Language, topic.Label, len(topic.Pages), strings.TrimPrefix(topic.Hub.URL, origin), topic.Linking)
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
		site.add("/print", "en", "red boots", `<meta name="robots" content="noindex"><p>leather laces soles <a href="/boots/2">ankle</a></p>`)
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
	site.pages[1][3] += `<a href="/boots/1">more</a> <a href="/boots/2">too</a> <a href="/stoves/1" rel="nofollow">ad</a> <a href="/stoves/2">Next</a>`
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
	if diff := cmp.Diff([]inventory.TopicGrade{"strong", "unknown", "unknown"}, got); diff != "" || topics.Unknown != "it reached the page limit" {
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
